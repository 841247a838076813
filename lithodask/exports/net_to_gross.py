"""Which classes are net, and how far a zone's net-to-gross may be from the truth.

A model errs over whole beds and whole formations, so the errors of samples do not average out.
The range therefore comes from whole zones of held-out wells, whose true net-to-gross is known.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from lithodask.arrays import Array
from lithodask.exports.zones import WellPath, coded
from lithodask.wells.classes import Classes

HELD_OUT_COLUMNS = ["label", "held_out", "held_out_confidence"]
PERCENTILES = (10, 50, 90)
_CONFIDENCE_EDGES = (0.4, 0.55, 0.7, 0.85)
_PRIOR_METRES = 20
"""A band of confidence with less rock than this leans on its class as a whole."""
_ENOUGH_ZONES = 100
_FEWEST_LIKE = 20
_THICKNESS_WEIGHT = 0.1
"""Ten times the thickness counts as much as a net-to-gross of 0.72 against 0.5."""
_PARTS = (2, 4, 8, 16)


def net_classes(name: str, classes: Classes) -> set[str]:
    """The classes that a name stands for: a class, a label that is renamed to one, or a group."""
    groups = Classes(sorted(set(classes.groups)), [], {})
    meant = name if name in classes.names + classes.groups else classes.name_of(name)
    wanted = {meant, groups.name_of(meant or name)}
    return {
        fine
        for fine, group in zip(classes.names, classes.groups, strict=True)
        if wanted & {fine, group}
    }


def is_among(samples: pa.Table, column: str, classes: Collection[str]) -> Array:
    names, which = coded(samples, column)
    return np.array([*(name in classes for name in names), False])[which]


def _bands(confidence: pa.ChunkedArray) -> Array:
    return np.digitize(confidence.to_numpy(), _CONFIDENCE_EDGES)


def _chances(wells: Sequence[WellPath], net: Collection[str]) -> dict[str, Array]:
    """By held-out answer and band of confidence: the share of the rock that is truly net."""
    totals: dict[str, Array] = {}
    for well in wells:
        names, which = coded(well.samples, "held_out")
        bands, thickness = _bands(well.samples["held_out_confidence"]), _scored_thickness(well)
        parts = thickness * is_among(well.samples, "label", net), thickness
        for number, name in enumerate(names):
            own = which == number
            sums = [np.bincount(bands[own], p[own], len(_CONFIDENCE_EDGES) + 1) for p in parts]
            totals[name] = totals.get(name, 0) + np.array(sums)
    return {
        name: (is_net + _PRIOR_METRES * is_net.sum() / whole.sum()) / (whole + _PRIOR_METRES)
        for name, (is_net, whole) in totals.items()
        if whole.any()
    }


def _scored_thickness(well: WellPath) -> Array:
    is_scored = (coded(well.samples, "held_out")[1] >= 0) & (coded(well.samples, "label")[1] >= 0)
    return (well.bases - well.tops) * is_scored


def _chance_of_net(
    samples: pa.Table, columns: tuple[str, str], chances: Mapping[str, Array], net: Collection[str]
) -> Array:
    """Of each sample, from its answer and confidence. An answer never held out is believed."""
    names, which = coded(samples, columns[0])
    believed = np.ones(len(_CONFIDENCE_EDGES) + 1)
    table = np.array([*(chances.get(n, believed * (n in net)) for n in names), 0 * believed])
    return table[which, _bands(samples[columns[1]])]


def _zone_rows(well: WellPath) -> Iterator[Array]:
    for zone in well.zones():
        yield well.within(zone)[0]


def _part_rows(well: WellPath) -> Iterator[Array]:
    """The scored samples in halves, quarters and so on."""
    scored = np.flatnonzero(_scored_thickness(well))
    for count in _PARTS:
        yield from np.array_split(scored, count)


def _angle(share: Array) -> Array:
    """On this scale a share's errors are about as large near 0 and 1 as in between."""
    return np.arcsin(np.sqrt(np.clip(share, 0, 1)))


@dataclass(frozen=True)
class HeldOutZones:
    """Zones of labelled wells, as answered by models that had not seen those wells."""

    net: frozenset[str]
    chances: dict[str, Array]
    thickness: Array
    expected: Array
    """The mean chance of being net, of each zone's samples."""
    true: Array

    @classmethod
    def of(cls, wells: Sequence[WellPath], net: Collection[str]) -> Self | None:
        """From wells with HELD_OUT_COLUMNS; None if they have too little that was scored.

        Where the wells have few zones or none, even parts of them stand in.
        """
        chances = _chances(wells, net)
        columns = "held_out", "held_out_confidence"
        sums = [
            _scored_thickness(well)
            * np.array(
                [
                    np.ones(len(well.depth)),
                    _chance_of_net(well.samples, columns, chances, net),
                    is_among(well.samples, "label", net),
                ]
            )
            for well in wells
        ]
        found: list[Array] = []
        for rows_of in (_zone_rows, _part_rows):
            if len(found) < _ENOUGH_ZONES:
                for well, own in zip(wells, sums, strict=True):
                    # A group with one formation is the same rock, and counts once.
                    distinct = {rows.tobytes(): rows for rows in rows_of(well)}.values()
                    found += [own[:, rows].sum(axis=1) for rows in distinct if own[0, rows].any()]
        if len(found) < _FEWEST_LIKE:
            return None
        thickness, expected, true = np.array(found).T
        return cls(frozenset(net), chances, thickness, expected / thickness, true / thickness)

    def chance_of_net(self, samples: pa.Table) -> Array:
        """Of each predicted sample."""
        return _chance_of_net(samples, ("lithology", "confidence"), self.chances, self.net)

    def percentiles(self, thickness: float, expected: float) -> Array:
        """PERCENTILES of a zone's true net-to-gross, from its metres and its mean chance of net.

        They are those of the held-out zones that are most like it in both. Each one's truth is
        moved by the difference in what was expected, unless it was all net or had none.
        """
        offset = _angle(np.array(expected)) - _angle(self.expected)
        unlike = np.hypot(offset, _THICKNESS_WEIGHT * np.log(thickness / self.thickness))
        count = max(_FEWEST_LIKE, round(2 * len(unlike) ** 0.5))
        like = np.argsort(unlike, kind="stable")[:count]
        true = self.true[like].round(9)
        moved = np.sin(np.clip(_angle(true) + offset[like], 0, np.pi / 2)) ** 2
        return np.percentile(np.where((true > 0) & (true < 1), moved, true), PERCENTILES)
