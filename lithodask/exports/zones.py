"""A well's zones, and the thickness of its samples that lies in each."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.arrays import Array
from lithodask.store.wells import WellRecord
from lithodask.wells.extents import extents

ZONE_COLUMNS = ["depth", "base", "formation", "formation_group", "formation_picked", "tvd", "tvdss"]
LEVELS = ("formation", "group", "well")


@dataclass(frozen=True)
class ZoneInterval:
    """A stretch of a well with one formation and one group, in metres."""

    top: float
    base: float
    """Infinite where nothing ends it."""
    formation: str | None
    group: str | None
    picked: bool = False


@dataclass(frozen=True)
class Zone:
    level: str
    name: str | None
    group: str | None
    spans: list[tuple[float, float]]
    """Tops and bases: several where a member, a fault or the well's path interrupts the zone."""
    picked: bool = False


def coded(samples: pa.Table, column: str) -> tuple[list[str], Array]:
    """A text column's distinct values, and each sample's place among them; -1 for null."""
    if column not in samples.column_names or samples[column].null_count == len(samples):
        return [], np.full(len(samples), -1)
    encoded = samples[column].combine_chunks().dictionary_encode()
    return encoded.dictionary.to_pylist(), pc.fill_null(encoded.indices, -1).to_numpy()


def _texts(samples: pa.Table, column: str) -> Array:
    names, which = coded(samples, column)
    return np.array([*names, None], object)[which]


class WellPath:
    """The stretch that each sample of a well stands for, along the hole and vertically."""

    def __init__(self, samples: pa.Table, record: WellRecord) -> None:
        """`samples` has those of ZONE_COLUMNS that are known."""
        self.samples, self.depth = samples, samples["depth"].to_numpy()
        self.tops, self.bases = extents(self.depth, samples["base"].to_numpy())
        self._is_vertical, self._given = record.depth_kind != "MD", record.tops
        self._paths = {}
        for name in ("tvd", "tvdss"):
            values = samples[name].to_numpy() if name in samples.column_names else np.zeros(0)
            if (known := np.isfinite(values)).sum() > 1:
                self._paths[name] = self._reaching_ends(known, values[known].astype(float))

    def _reaching_ends(self, known: Array, values: Array) -> tuple[Array, Array]:
        """Carried on straight to the top of the first sample and the base of the last."""
        depth = self.depth[known]
        ends = np.array([self.tops[known][0], self.bases[known][-1]])
        slopes = (np.diff(values) / np.diff(depth))[[0, -1]]
        above, below = values[[0, -1]] + slopes * (ends - depth[[0, -1]])
        return np.r_[ends[0], depth, ends[1]], np.r_[above, values, below]

    def vertical_depth(self, name: str, depth: float) -> float:
        """`tvd` or `tvdss`; NaN where it is not known."""
        if name not in self._paths:
            return np.nan
        return float(np.interp(depth, *self._paths[name], np.nan, np.nan))

    def vertical_thickness(self, tops: Array, bases: Array) -> Array:
        """The height that the well travels, down or up; NaN where it is not known."""
        if self._is_vertical or not self._paths:
            return (bases - tops) * (1 if self._is_vertical else np.nan)
        depth, vertical = next(iter(self._paths.values()))
        travelled = np.append(0, np.cumsum(np.abs(np.diff(vertical))))
        at_tops, at_bases = (np.interp(d, depth, travelled, np.nan, np.nan) for d in (tops, bases))
        return at_bases - at_tops

    def within(self, zone: Zone) -> tuple[Array, Array, Array]:
        """The rows that reach into a zone, with their tops and bases cut to it."""
        parts = []
        for top, base in zone.spans:
            first, last = (
                np.searchsorted(self.bases, top, "right"),
                np.searchsorted(self.tops, base),
            )
            rows = np.arange(first, last)
            parts.append((rows, self.tops[rows].clip(min=top), self.bases[rows].clip(max=base)))
        rows, tops, bases = map(np.concatenate, zip(*parts, strict=True))
        return rows, tops, bases

    def intervals(self) -> list[ZoneInterval]:
        """Those of the tops table, if the samples bear them out; else those that the samples have.

        Given tops are exact, and reach past the logs. A formation column or a pick has no others.
        """
        names = np.column_stack([_texts(self.samples, c) for c in ("formation", "formation_group")])
        units = [
            ZoneInterval(top, np.inf if base is None else base, *rest)
            for top, base, *rest in self._given
        ]
        painted = np.full(names.shape, None)
        for unit in units:
            rows = slice(*np.searchsorted(self.depth, [unit.top, unit.base]))
            painted[rows] = unit.formation, unit.group
        if (painted == names).all():
            return units
        picked = np.zeros(len(names), bool)
        if "formation_picked" in self.samples.column_names:
            picked = pc.fill_null(self.samples["formation_picked"], False).to_numpy()
        starts = np.flatnonzero(np.append(True, (names[1:] != names[:-1]).any(axis=1)))
        intervals = []
        for first, stop in zip(starts, [*starts[1:], len(names)], strict=True):
            formation, group = names[first]
            if formation or group:
                ends = self.tops[first], self.bases[stop - 1]
                intervals.append(ZoneInterval(*ends, formation, group, any(picked[first:stop])))
        return intervals

    def zones(self) -> list[Zone]:
        """Each formation and group that the logs reach into, from the top; then the whole well."""
        top, base = self.tops[0], self.bases[-1]
        members: dict[tuple[str, str, str | None], list[ZoneInterval]] = defaultdict(list)
        for unit in self.intervals():
            if unit.formation:
                members["formation", unit.formation, unit.group].append(unit)
            if unit.group:
                members["group", unit.group, unit.group].append(unit)
        zones = []
        for key, units in members.items():
            spans = [(u.top, base if u.base == np.inf else u.base) for u in units]
            spans = [span for span in spans if span[0] < span[1]]
            if spans and spans[0][0] < base and spans[-1][1] > top:
                zones.append(Zone(*key, spans, any(unit.picked for unit in units)))
        zones.sort(key=lambda zone: LEVELS.index(zone.level))
        return [*zones, Zone("well", None, None, [(top, base)])]
