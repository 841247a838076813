"""The local outlier factor against one set of complete, distinct points."""

from collections.abc import Sequence

import numpy as np

from lithodask.arrays import Array

_TINY = 1e-10  # as in scikit-learn


def _reach(distances: Array, nearest: Array, radius: Array) -> Array:
    """Each row's mean reachability distance, the inverse of its density."""
    return np.maximum(distances, radius[nearest]).mean(axis=1, dtype=float) + _TINY


class Neighbourhood:
    """The reference on one set of curves. A point's own neighbours are found when first needed."""

    def __init__(self, points: Array, slack: Array, most_neighbors: int) -> None:
        """A query that is within `slack` of a point on each axis is that point."""
        from scipy.spatial import KDTree

        self.tree, self.slack = KDTree(points, leafsize=32, balanced_tree=False), slack
        self.k = min(most_neighbors, len(points) - 1)
        self.distances = np.zeros((len(points), self.k), np.float32)
        self.nearest = np.zeros((len(points), self.k), np.uint32)
        self.found = np.zeros(len(points), bool)

    def _neighbours(self, points: Array) -> tuple[Array, Array]:
        """The distances and numbers of each query's k nearest points, not counting itself."""
        distances, nearest = self.tree.query(points, self.k + 1)
        distances, nearest = distances.astype(np.float32), nearest.astype(np.uint32)
        is_self = (np.abs(points - self.tree.data[nearest[:, 0]]) <= self.slack).all(axis=1)
        # Only an exact match is remembered, so that no score depends on which queries came before.
        exact = distances[:, 0] == 0
        own = nearest[exact, 0]
        self.distances[own], self.nearest[own] = distances[exact, 1:], nearest[exact, 1:]
        self.found[own] = True
        for table in (distances, nearest):
            table[is_self, :-1] = table[is_self, 1:]
        return distances[:, :-1], nearest[:, :-1]

    def _complete(self, nearest: Array) -> Array:
        """Find the neighbours of the points that `nearest` names, and return those points."""
        named = np.zeros(len(self.found), bool)
        named[nearest] = True
        self._neighbours(self.tree.data[named & ~self.found])
        return np.flatnonzero(named)

    def factors(self, points: Array, neighbors: Sequence[int]) -> Array:
        """The factor of each query (rows) for each number of neighbours (columns)."""
        distances, nearest = self._neighbours(points)
        involved = self._complete(nearest)
        their_distances, their_nearest = self.distances[involved], self.nearest[involved]
        self._complete(their_nearest)
        factors = np.empty((len(points), len(neighbors)), np.float32)
        density = np.zeros(len(self.found), np.float32)
        for column, k in enumerate(np.minimum(neighbors, self.k)):
            radius = self.distances[:, k - 1].copy()
            density[involved] = 1 / _reach(their_distances[:, :k], their_nearest[:, :k], radius)
            around = density[nearest[:, :k]].mean(axis=1)
            factors[:, column] = around * _reach(distances[:, :k], nearest[:, :k], radius)
        return factors


def distinct(points: Array, columns: Array) -> Array:
    """Those columns of the points that have them all, with each repeated point once."""
    import pandas as pd

    return pd.DataFrame(points[:, columns]).dropna().drop_duplicates().to_numpy()
