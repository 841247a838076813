"""Laying a well beside others by its logs and tops. No label is read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.features.blocking import COARSE_CELLS, BlockedWell
from lithodask.kernels.alignment import Costs, Items, cheapest_path
from lithodask.kernels.along_depth import running_mean

_MISFIT_LENGTH = 4.0  # metres
_MISFIT_WEIGHT = 3.0
_COARSE_COSTS = Costs(jump=Costs().jump / COARSE_CELLS)
_LEEWAY = 2  # coarse cells, by which the final path may leave the coarse one in either well


@dataclass(frozen=True)
class Correlation(Sized):
    """One well's alignment with each of its neighbours: the nearest first, then the best fit."""

    well: BlockedWell
    neighbours: Array
    """Each one's number among the labelled wells."""
    distances: Array
    """In the unit of the coordinates; NaN if unknown."""
    matches: Array
    """Neighbours by the well's cells: the neighbour's cell at the same level."""
    fits: Array
    """Like `matches`: how alike the logs and tops are around there, from 0 to 1."""

    def take(self, cells: Array) -> Self:
        matches, fits = self.matches[:, cells], self.fits[:, cells]
        return replace(self, well=self.well.take(cells), matches=matches, fits=fits)


def _band(coarse_path: Array, cells: int, other_cells: int) -> tuple[Array, Array]:
    """The other well's cells that lie near a path through coarse cells, for each of the well's."""
    own, path = np.arange(cells) // COARSE_CELLS, coarse_path.astype(np.int64)
    starts = path.take(own - _LEEWAY, mode="clip") - _LEEWAY
    ends = path.take(own + _LEEWAY, mode="clip") + _LEEWAY
    return np.maximum(starts * COARSE_CELLS, 0), np.minimum(ends * COARSE_CELLS, other_cells)


def align(well: BlockedWell, other: BlockedWell, coarse_first: bool = True) -> tuple[Array, Array]:
    """For each of the well's cells: the other's cell at the same level, and how they differ.

    `coarse_first` tries only the matches that lie near an alignment of thicker cells.
    """
    shared, band = other.units_among(well.unit_names), None
    tied = (shared >= 0).any(axis=1)  # wells with no unit in common go by their logs alone
    units, other_units = well.units[tied], shared[tied]
    if coarse_first:
        path, _ = cheapest_path(
            Items(well.coarse_logs, units[:, ::COARSE_CELLS]),
            Items(other.coarse_logs, other_units[:, ::COARSE_CELLS]),
            _COARSE_COSTS,
        )
        band = _band(path, len(well.depth), len(other.depth))
    return cheapest_path(Items(well.logs, units), Items(other.logs, other_units), Costs(), band)


def correlate(
    well: BlockedWell,
    others: Mapping[int, BlockedWell],
    distances: Array,
    most: int,
    coarse_first: bool,
) -> Correlation:
    """Align the well with each of the others, given by their numbers, and keep the `most` best."""
    matches = np.empty((len(others), len(well.depth)), np.int16)
    differences = np.empty(matches.shape, np.float32)
    for row, other in enumerate(others.values()):
        matches[row], differences[row] = align(well, other, coarse_first)
    steps = np.diff(well.depth) / _MISFIT_LENGTH
    misfits = running_mean(differences.T, steps, np.ones(len(well.depth))).T
    fits = np.exp(-_MISFIT_WEIGHT * misfits).astype(np.float16)
    best = np.lexsort((-fits.sum(axis=1, dtype=float), distances))[:most]  # NaN sorts last
    numbers = np.array([*others], int)
    return Correlation(well, numbers[best], distances[best], matches[best], fits[best])
