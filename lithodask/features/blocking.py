"""A well averaged in cells of depth: small enough to store, and to compare with other wells."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.features.context import FeatureSet, linearised
from lithodask.features.stratigraphy import UnitRuns
from lithodask.wells.logs import WellLogs

CELL = 2.0  # metres
MOST_CELLS = 3000
PARTS = 3  # of a unit, from its top down
SCALES = {"GR": 25.0, "RHOB": 0.12, "NPHI": 0.08, "DT": 15.0, "RDEEP": 0.35}
"""The change in each curve, once linearised, that suggests another rock."""


@dataclass(frozen=True)
class BlockedWell(Sized):
    """The cells of one well that hold a reading, from the top down."""

    thickness: float
    """Of every cell: `CELL`, or more in a well that would otherwise have over `MOST_CELLS`."""
    depth: Array
    """The middle of each cell."""
    logs: Array
    """Curves by cells, scaled; NaN where missing."""
    unit_names: list[str]
    units: Array
    """Each cell's formation (row 0) and group (row 1) as its place in `unit_names`, or -1."""
    parts: Array
    """Like `units`: in which of the unit's `PARTS` each cell lies."""
    location: Array
    """x and y; NaN if unknown."""

    @classmethod
    def of(cls, logs: WellLogs, chosen: FeatureSet) -> Self:
        compared = compared_curves(chosen)
        values = linearised(logs.readings, chosen.is_logarithmic)[:, compared]
        known = ~np.isnan(values)
        read = known.any(axis=1) | (not known.any())  # a well always has a cell
        depth, base = logs.depth[read], logs.base[read]
        thickness = max(CELL, float(np.fmax(depth, base).max() - depth[0]) / (MOST_CELLS - 2))
        middles, overlaps = _overlaps(depth, base, thickness)
        weights = overlaps @ known[read]
        means = overlaps @ np.nan_to_num(values[read]) / np.where(weights, weights, np.nan)
        scaled = [_scaled(means[:, at], chosen.canonical[c]) for at, c in enumerate(compared)]

        levels = UnitRuns.by_level(logs)
        names = sorted({name for level in levels for name in level.names if name})
        place, position, _ = np.stack([level.locate(middles, names) for level in levels], axis=1)
        places = logs.coordinates if chosen.coordinates else None
        places = np.empty((0, 2)) if places is None else places[~np.isnan(places).any(axis=1)]
        return cls(
            thickness,
            middles,
            np.clip(scaled, -1e3, 1e3).astype(np.float16),
            names,
            np.nan_to_num(place, nan=-1).astype(np.int16),
            np.minimum(np.nan_to_num(position) * PARTS, PARTS - 1).astype(np.int8),
            np.median(places, axis=0) if len(places) else np.full(2, np.nan),
        )

    def cells_at(self, depth: Array) -> Array:
        """The number of the cell that is nearest to each depth."""
        return np.searchsorted((self.depth[1:] + self.depth[:-1]) / 2, depth)

    def take(self, cells: Array) -> Self:
        by_cell = ("depth", "logs", "units", "parts")
        return replace(self, **{name: getattr(self, name)[..., cells] for name in by_cell})

    def units_among(self, names: Sequence[str]) -> Array:
        """`units` as places in `names`; -1 also for a unit that is not among them."""
        place = {name: number for number, name in enumerate(names)}
        return np.array([*(place.get(n, -1) for n in self.unit_names), -1], np.int16)[self.units]

    def class_shares(self, logs: WellLogs, label: Array, classes: int) -> Array:
        """Cells by classes: the share of a cell's labelled samples, in 255ths; 0 if it has none."""
        labelled = label >= 0
        middles, overlaps = _overlaps(logs.depth[labelled], logs.base[labelled], self.thickness)
        totals = overlaps @ np.eye(classes, dtype=np.float32)[label[labelled]]
        _, own, found = np.intersect1d(self.depth, middles, return_indices=True)
        shares = np.zeros((len(self.depth), classes), np.uint8)
        shares[own] = np.round(255 * totals[found] / totals[found].sum(axis=1, keepdims=True))
        return shares


def _overlaps(depth: Array, base: Array, thickness: float) -> tuple[Array, Any]:
    """The middles of the cells that the samples touch, and a sparse matrix of cells by samples."""
    from scipy.sparse import csr_array

    is_interval = base > depth
    top, bottom = depth / thickness, np.where(is_interval, base, depth) / thickness
    counts = np.maximum(1, np.ceil(bottom) - np.floor(top)).astype(int)
    sample = np.repeat(np.arange(len(depth)), counts)
    cell = np.floor(top)[sample] + np.arange(len(sample)) - (np.cumsum(counts) - counts)[sample]
    inside = np.minimum(bottom[sample], cell + 1) - np.maximum(top[sample], cell)
    touched, row = np.unique(cell, return_inverse=True)
    weights = np.where(is_interval[sample], inside, 1)
    matrix = csr_array((weights, (row, sample)), shape=(len(touched), len(depth)))
    return ((touched + 0.5) * thickness).astype(np.float32), matrix


def compared_curves(chosen: FeatureSet) -> list[int]:
    """Those of `SCALES`, made up to as many from the other curves of the rock."""
    usable = np.flatnonzero(chosen.is_informative).tolist() or [0]
    return sorted(usable, key=lambda at: chosen.canonical[at] not in SCALES)[: len(SCALES)]


def _scaled(means: Array, curve: str) -> Array:
    """A curve with no known scale is measured against its own level and spread in the well."""
    if curve in SCALES or np.isnan(means).all():
        return means / SCALES.get(curve, 1)
    return (means - np.nanmedian(means)) / (np.nanstd(means) or np.nan)


def stratigraphic_order(wells: Sequence[BlockedWell]) -> list[str]:
    """The wells' units, from the shallowest down."""
    depths = defaultdict(list)
    for well in wells:
        for number in np.unique(well.units[well.units >= 0]):
            inside = (well.units == number).any(axis=0)
            depths[well.unit_names[number]].append(np.median(well.depth[inside]))
    return sorted(depths, key=lambda name: (np.median(depths[name]), name))
