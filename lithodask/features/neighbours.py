"""The labelled wells that a well is read beside, and the features that their classes give it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.features.blocking import PARTS, BlockedWell
from lithodask.features.copies import Profile, are_copies
from lithodask.features.correlation import Correlation, correlate

_SHORTLIST = 1.5  # wells aligned for each that is kept, where coordinates cannot choose
_DEPTH_SCALE = 500.0  # metres of depth that count as much as one unit of a scaled log
_FULL_WEIGHT = 10.0  # metres of labels in a part of a unit, past which a well counts for no more
_LEVEL_WEIGHTS = (1.0, 0.03)  # of the same formation, and of the same group
_OTHER_PARTS = 0.15  # the weight of the rest of the unit, beside the same part


@dataclass(frozen=True)
class LabelledWell(Sized):
    name: str
    identifiers: list[str]
    """Its field and name, and its UWI or API number."""
    blocked: BlockedWell
    profile: Profile
    shares: Array
    """Cells by classes, in 255ths."""

    @cached_property
    def unit_shares(self) -> Array:
        """Units by levels by parts by classes. A part sums to less than 1 if little is labelled."""
        well = self.blocked
        metres = np.zeros((len(well.unit_names) + 1, 2, PARTS, self.shares.shape[1]), np.float32)
        for level, (units, parts) in enumerate(zip(well.units, well.parts, strict=True)):
            np.add.at(metres, (units, level, parts), self.shares * (well.thickness / 255))
        return (metres / np.maximum(metres.sum(axis=3, keepdims=True), _FULL_WEIGHT))[:-1]

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> Self:
        parts = {"blocked": BlockedWell(**saved["blocked"]), "profile": Profile(**saved["profile"])}
        return cls(**{**saved, **parts})


@dataclass(frozen=True)
class Neighbours(Sized):
    """The labelled wells that a model keeps, whose classes it carries across to other wells."""

    count: int
    """How many of them lend their classes to one well."""
    classes: int
    by_units: bool
    """Whether classes are also carried across by tops."""
    wells: list[LabelledWell]
    groups: Array
    """A number for each well, which its near copies share."""

    @property
    def width(self) -> int:
        """Of `features`."""
        return (self.classes + 1) * (1 + self.by_units)

    @cached_property
    def _locations(self) -> Array:
        return np.reshape([well.blocked.location for well in self.wells], (-1, 2))

    @cached_property
    def _outlines(self) -> Array:
        return np.array([outline_of(well.blocked) for well in self.wells])

    def _nearest(self, well: BlockedWell, allowed: Array, most: int) -> tuple[Array, Array]:
        return nearest_wells(well, self._locations, self._outlines, allowed, most)

    def correlate(self, well: BlockedWell, allowed: Array, most: int) -> Correlation:
        """With at most `most` of the wells that are `allowed`."""
        numbers, distances = self._nearest(well, allowed, most)
        tried = {number: self.wells[number].blocked for number in numbers.tolist()}
        return correlate(well, tried, distances, most)

    def others(self, well: BlockedWell, profile: Profile, identifiers: Collection[str]) -> Array:
        """Which of the wells are neither this one nor a near copy of it."""
        own = set(identifiers)
        is_same = [not own.isdisjoint(other.identifiers) for other in self.wells]
        allowed, checked = ~np.isin(self.groups, self.groups[is_same]), set[int]()
        while new := set(self._nearest(well, allowed, self.count)[0].tolist()) - checked:
            copies = [number for number in new if are_copies(profile, self.wells[number].profile)]
            allowed &= ~np.isin(self.groups, self.groups[copies])
            checked |= new
        return allowed

    def features(self, correlation: Correlation, allowed: Array) -> Array:
        """The well's cells by `width`: its neighbours' classes there, and the support for them.

        Only the first `count` that are `allowed` are read, and they are weighed among themselves,
        as if the rest did not exist. A cell for which none has a label is all NaN.
        """
        rows = np.flatnonzero(allowed[correlation.neighbours])[: self.count]
        well, nearness = correlation.well, nearness_of(correlation.distances[rows])
        lenders = [self.wells[number] for number in correlation.neighbours[rows]]
        weights = correlation.fits[rows] * (nearness[:, None] / 255).astype(np.float32)
        by_logs = np.zeros((len(well.depth), self.classes), np.float32)
        for lender, matches, weight in zip(
            lenders, correlation.matches[rows], weights, strict=True
        ):
            by_logs += weight[:, None] * lender.shares[matches]
        votes = [by_logs, *([self._by_units(well, lenders, nearness)] if self.by_units else [])]
        return np.hstack([*map(_shares_and_support, votes)]).astype(np.float16)

    def _by_units(self, well: BlockedWell, lenders: Sequence[LabelledWell], near: Array) -> Array:
        """The same part of the same formation counts most, then the rest of it, then the group."""
        place = {name: number for number, name in enumerate(well.unit_names)}
        found = np.zeros((len(place) + 1, 2, PARTS, self.classes))
        for lender, weight in zip(lenders, near**2, strict=True):
            units = np.array([place.get(name, -1) for name in lender.blocked.unit_names], int)
            found[units] += weight * lender.unit_shares
        found[-1] = 0  # for the units of other wells only, and cells in no unit
        found += _OTHER_PARTS * found.sum(axis=2, keepdims=True)
        return np.tensordot(_LEVEL_WEIGHTS, found[well.units, [[0], [1]], well.parts], 1)

    def level_depths(self, correlation: Correlation, depth: Array, most: int) -> dict[str, Array]:
        """For each of the first neighbours, by name: its depths that lie level with the well's."""
        cells, first = correlation.well.cells_at(depth), correlation.neighbours[:most]
        return {
            self.wells[number].name: self.wells[number].blocked.depth[matches[cells]]
            for number, matches in zip(first, correlation.matches, strict=False)
        }

    def only(self, kept: Array) -> Self:
        wells = [well for well, is_kept in zip(self.wells, kept, strict=True) if is_kept]
        return replace(self, wells=wells, groups=self.groups[kept])

    def save(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What the features are, and the wells, which are training samples."""
        shape = {"count": self.count, "classes": self.classes, "by_units": self.by_units}
        return shape, {"wells": [*map(asdict, self.wells)], "groups": self.groups}

    @classmethod
    def load(cls, shape: Mapping[str, Any], samples: Mapping[str, Any]) -> Self:
        wells = [*map(LabelledWell.load, samples["wells"])]
        return cls(**shape, wells=wells, groups=samples["groups"])


def nearest_wells(
    well: BlockedWell, locations: Array, outlines: Array, allowed: Array, most: int
) -> tuple[Array, Array]:
    """Of the other wells that are `allowed`: the numbers of those to align, and their distances.

    Likeness of outline stands in for an unknown distance.
    """
    distances = np.hypot(*(locations - well.location).T)
    placed = np.flatnonzero(allowed & ~np.isnan(distances))
    chosen = placed[np.argsort(distances[placed], kind="stable")[:most]]
    if len(chosen) < most and len(rest := np.flatnonzero(allowed & np.isnan(distances))):
        gaps = np.nan_to_num(np.abs(outlines[rest] - outline_of(well)), nan=1).sum(axis=1)
        wanted = round(_SHORTLIST * (most - len(chosen)))
        chosen = np.append(chosen, rest[np.argsort(gaps, kind="stable")[:wanted]])
    return chosen, distances[chosen]


def outline_of(well: BlockedWell) -> Array:
    """The top, the base and the mean of each log, on one scale."""
    counts = (~np.isnan(well.logs)).sum(axis=1)
    means = np.nansum(well.logs, axis=1, dtype=float) / np.where(counts, counts, np.nan)
    return np.append(well.depth[[0, -1]] / _DEPTH_SCALE, means)


def nearness_of(distances: Array) -> Array:
    """Weights that fall from 1 with distance. They suit any unit and any spacing of wells.

    An unknown distance counts as the median one.
    """
    known = distances[~np.isnan(distances)]
    usual = (np.median(known) if len(known) else 0) or 1.0
    return 1 / (1 + 3 * np.nan_to_num(distances / usual, nan=1))


def _shares_and_support(votes: Array) -> Array:
    """From weighted votes by class to their shares and the log of their sum; NaN for no votes."""
    totals = votes.sum(axis=1, keepdims=True)
    totals = np.where(totals > 0, totals, np.nan)
    return np.hstack([votes / totals, np.log(totals)])
