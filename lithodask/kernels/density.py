"""The local outlier factor against one set of complete, distinct points."""

from collections.abc import Sequence

import numpy as np

from lithodask.arrays import Array
from lithodask.kernels.nearest import NeighbourIndex

_TINY = 1e-10  # as in scikit-learn
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _reach(distances: Array, nearest: Array, radius: Array) -> Array:
    """Each row's mean reachability distance, the inverse of its density."""
    return np.maximum(distances, radius[nearest]).mean(axis=1, dtype=float) + _TINY


class Neighbourhood:
    """The reference on one set of curves. A point's own neighbours are found when first needed."""

    def __init__(self, points: Array, slack: Array, most_neighbors: int) -> None:
        """A query that is within `slack` of a point on each axis is that point."""
        self.points, self.index, self.slack = points, NeighbourIndex.of(points), slack
        self.k = min(most_neighbors, len(points) - 1)
        self.distances = np.zeros((len(points), self.k), np.float32)
        self.nearest = np.zeros((len(points), self.k), np.uint32)
        self.found = np.zeros(len(points), bool)
        self.densities: dict[int, Array] = {}

    def _neighbours(self, points: Array) -> tuple[Array, Array]:
        """The distances and numbers of each query's k nearest points, not counting itself."""
        distances, nearest = self.index.query(points, self.k + 1)
        close = np.flatnonzero(distances[:, 0] <= 2 * self.slack.sum())
        selves = close[(abs(points[close] - self.points[nearest[close, 0]]) <= self.slack).all(1)]
        # Only an exact match is remembered, so that no score depends on which queries came before.
        exact = selves[distances[selves, 0] == 0]
        own = nearest[exact, 0]
        self.distances[own], self.nearest[own] = distances[exact, 1:], nearest[exact, 1:]
        self.found[own] = True
        for table in (distances, nearest):
            table[selves, :-1] = table[selves, 1:]
        return distances[:, :-1], nearest[:, :-1]

    def _complete(self, nearest: Array, lacking: Array) -> Array:
        """Find the neighbours of those `lacking` points that `nearest` names, and return them."""
        named = np.zeros(len(self.found), bool)
        named[nearest] = True
        self._neighbours(self.points[named & ~self.found])
        return np.flatnonzero(named & lacking)

    def factors(self, points: Array, neighbors: Sequence[int]) -> Array:
        """The factor of each query (rows) for each number of neighbours (columns)."""
        distances, nearest = self._neighbours(points)
        factors = np.empty((len(points), len(neighbors)), np.float32)
        for column, k in enumerate(np.minimum(neighbors, self.k).tolist()):
            density = self.densities.setdefault(k, np.zeros(len(self.found), np.float32))
            own = nearest[:, :k].astype(np.intp)
            new = self._complete(own, density == 0)
            self._complete(self.nearest[new, :k], ~self.found)
            radius = self.distances[:, k - 1].copy()
            density[new] = 1 / _reach(self.distances[new, :k], self.nearest[new, :k], radius)
            factors[:, column] = density[own].mean(axis=1) * _reach(distances[:, :k], own, radius)
        return factors


def distinct(points: Array, columns: Array) -> Array:
    """Those columns of the float32 points that have them all, with each repeated point once."""
    own = np.ascontiguousarray(points[~np.isnan(points[:, columns]).any(axis=1)][:, columns]) + 0
    # Sorting whole rows is slow, so only those that share a checksum are compared.
    checksums = own.view(np.uint32) @ (_MIXER ** np.arange(1, len(columns) + 1, dtype=np.uint64))
    order = checksums.argsort()
    is_repeat = np.diff(checksums[order]) == 0
    alike = np.union1d(order[1:][is_repeat], order[:-1][is_repeat])
    first = np.unique(own[alike].view(f"V{own.itemsize * len(columns)}"), return_index=True)[1]
    return np.delete(own, np.delete(alike, first), axis=0)
