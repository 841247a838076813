"""Laying a well beside others by its logs and tops. No label is read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.features.blocking import BlockedWell
from lithodask.kernels.alignment import Costs, Items, cheapest_path
from lithodask.kernels.along_depth import running_mean

_MISFIT_LENGTH = 4.0  # metres
_MISFIT_WEIGHT = 3.0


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


def align(well: BlockedWell, other: BlockedWell) -> tuple[Array, Array]:
    """For each of the well's cells: the other's cell at the same level, and how they differ."""
    shared = other.units_among(well.unit_names)
    tied = (shared >= 0).any(axis=1)  # wells with no unit in common go by their logs alone
    return cheapest_path(
        Items(well.logs, well.units[tied]), Items(other.logs, shared[tied]), Costs()
    )


def correlate(
    well: BlockedWell, others: Mapping[int, BlockedWell], distances: Array, most: int
) -> Correlation:
    """Align the well with each of the others, given by their numbers, and keep the `most` best."""
    matches = np.empty((len(others), len(well.depth)), np.int16)
    differences = np.empty(matches.shape, np.float32)
    for row, other in enumerate(others.values()):
        matches[row], differences[row] = align(well, other)
    steps = np.diff(well.depth) / _MISFIT_LENGTH
    misfits = running_mean(differences.T, steps, np.ones(len(well.depth))).T
    fits = np.exp(-_MISFIT_WEIGHT * misfits).astype(np.float16)
    best = np.lexsort((-fits.sum(axis=1, dtype=float), distances))[:most]  # NaN sorts last
    numbers = np.array([*others], int)
    return Correlation(well, numbers[best], distances[best], matches[best], fits[best])
