"""The local outlier factor against one set of complete, distinct points."""

from collections.abc import Sequence

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array
from lithodask.kernels.neighbours import NeighbourIndex

_TINY = 1e-10  # as in scikit-learn


@njit(cache=True, nogil=True)
def _reach(distances: Array, nearest: Array, rows: Array, radius: Array, k: int) -> Array:
    """Each row's mean reachability distance, the inverse of its density."""
    reach = np.empty(len(rows))
    for at, row in enumerate(rows):
        total = 0.0
        for rank in range(k):
            total += max(distances[row, rank], radius[nearest[row, rank]])
        reach[at] = total / k + _TINY
    return reach


class Neighbourhood:
    """The reference on one set of curves. A point's own neighbours are found when first needed."""

    def __init__(self, points: Array, slack: Array, most_neighbors: int) -> None:
        """A query that is within `slack` of a point on each axis is that point."""
        self.index, self.slack = NeighbourIndex(points), slack
        self.k = min(most_neighbors, len(points) - 1)
        self.distances = np.zeros((len(points), self.k), np.float32)
        self.nearest = np.zeros((len(points), self.k), np.uint32)
        self.found = np.zeros(len(points), bool)

    def _neighbours(self, points: Array) -> tuple[Array, Array]:
        distances, nearest = self.index.query(points, self.k + 1)
        is_self = distances[:, 0] == 0
        near = np.flatnonzero(~is_self & (distances[:, 0] <= self.slack.sum()))
        gaps = np.abs(points[near] - self.index.points[nearest[near, 0]])
        is_self[near] = (gaps <= self.slack).all(axis=1)
        _set_self_aside(is_self, distances, nearest, self.distances, self.nearest, self.found)
        return distances, nearest

    def _complete(self, nearest: Array, rows: Array) -> Array:
        """Find the neighbours of the points that these rows name, and return those points."""
        named = _named(nearest, rows, self.k, len(self.found))
        if (lacking := named & ~self.found).any():
            self._neighbours(self.index.points[lacking])
        return np.flatnonzero(named)

    def factors(self, points: Array, neighbors: Sequence[int]) -> Array:
        (distances, nearest), every = self._neighbours(points), np.arange(len(points))
        involved = self._complete(nearest, every)
        self._complete(self.nearest, involved)
        factors = np.empty((len(points), len(neighbors)), np.float32)
        density = np.zeros(len(self.found), np.float32)
        for column, k in enumerate(np.minimum(neighbors, self.k)):
            radius = self.distances[:, k - 1].copy()
            density[involved] = 1 / _reach(self.distances, self.nearest, involved, radius, k)
            around = density[nearest[:, :k]].mean(axis=1)
            factors[:, column] = around * _reach(distances, nearest, every, radius, k)
        return factors


@njit(cache=True, nogil=True)
def _set_self_aside(
    is_self: Array,
    distances: Array,
    nearest: Array,
    own_distances: Array,
    own_nearest: Array,
    found: Array,
) -> None:
    """A query that is a reference point drops itself. Only an exact one's neighbours are
    remembered, so that no score depends on which queries came before."""
    for row in range(len(distances)):
        point, is_exact = nearest[row, 0], distances[row, 0] == 0
        if is_self[row]:
            for rank in range(own_nearest.shape[1]):
                distances[row, rank] = distances[row, rank + 1]
                nearest[row, rank] = nearest[row, rank + 1]
        if is_exact:
            for rank in range(own_nearest.shape[1]):
                own_distances[point, rank] = distances[row, rank]
                own_nearest[point, rank] = nearest[row, rank]
            found[point] = True


@njit(cache=True, nogil=True)
def _named(nearest: Array, rows: Array, k: int, points: int) -> Array:
    named = np.zeros(points, np.bool_)
    for row in rows:
        for rank in range(k):
            named[nearest[row, rank]] = True
    return named


@njit(cache=True, nogil=True)
def distinct(points: Array, columns: Array) -> Array:
    """Those columns of the first of each point that has them all, by a hash table."""
    kept, count = np.empty((len(points), len(columns)), np.float32), 0
    bits, slots = kept.view(np.uint32), np.full(2 * len(points) + 1, -1, np.int32)
    for row in range(len(points)):
        mixed, is_new = uint64(0), True
        for at, column in enumerate(columns):
            kept[count, at] = points[row, column] + np.float32(0)  # no longer minus zero
            mixed = (mixed + bits[count, at]) * uint64(0x9E3779B97F4A7C15)
            is_new &= kept[count, at] == kept[count, at]
        slot = np.int64((mixed >> uint64(32)) * uint64(len(slots)) >> uint64(32))
        while is_new and slots[slot] >= 0:
            is_new = False
            for at in range(len(columns)):
                is_new |= bits[slots[slot], at] != bits[count, at]
            slot = (slot + 1) % len(slots)
        if is_new:
            slots[slot], count = count, count + 1
    return kept[:count]
