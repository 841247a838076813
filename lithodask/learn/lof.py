"""The local outlier factor of any sample against a field's reference points.

A sample is scored on the curves that it has, against the reference points that have those curves
too; nothing is filled in. Repeated points count once, and a point is not its own neighbour.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pykdtree.kdtree import KDTree

from lithodask.digests import digest_bytes
from lithodask.learn.arrays import Array, Sized
from lithodask.learn.features import RESISTIVITIES, linearised

FEWEST_CURVES = 2
MOST_CURVES = 10  # a kd-tree gains nothing in more dimensions
_ESTIMATE_NEIGHBORS = 20
_TINY = 1e-10  # as in scikit-learn


@dataclass(frozen=True)
class Reference(Sized):
    digest: str
    curves: list[str] = field(compare=False)
    columns: Array = field(compare=False)
    """The curves that are used: those that vary, and the best covered of too many."""
    centre: Array = field(compare=False)
    spread: Array = field(compare=False)
    points: Array = field(compare=False)

    @classmethod
    def of(cls, readings: Array, curves: list[str]) -> "Reference":
        values = linearised(readings, curves)
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        by_coverage = np.argsort(np.isnan(values).sum(axis=0), kind="stable")
        columns = np.sort(by_coverage[varies[by_coverage]][:MOST_CURVES])
        values = values[:, columns]
        low, centre, high = np.nanpercentile(values, [10, 50, 90], axis=0).reshape(3, -1)
        spread = np.where(high > low, high - low, np.nanstd(values, axis=0))
        centre, spread = centre.astype(np.float32), spread.astype(np.float32)
        points = np.ascontiguousarray((values - centre) / spread)
        return cls(digest_bytes(points.tobytes()), curves, columns, centre, spread, points)

    def scale(self, readings: Array) -> Array:
        return (linearised(readings, self.curves)[:, self.columns] - self.centre) / self.spread

    def scores(self, readings: Array, neighbors: Sequence[int]) -> Array:
        """Samples by k; NaN for a sample with too few curves. One query serves every k."""
        scaled = self.scale(readings)
        scores = np.full((len(scaled), len(neighbors)), np.nan, np.float32)
        for has, rows in _by_curves(scaled):
            if sum(has) >= min(FEWEST_CURVES, max(1, len(has))):
                space = _neighbourhood(self, has, max(neighbors))
                scores[rows] = space.factors(scaled[rows][:, has], neighbors)
        return scores

    def estimate(self, readings: Array, curve: int) -> Array:
        """A lacking curve, from the reference points that are nearest on the other curves."""
        estimate = np.full(len(readings), np.nan, np.float32)
        if curve not in self.columns:
            return estimate
        column = list(self.columns).index(curve)
        scaled = self.scale(readings)
        for has, rows in _by_curves(scaled):
            donors = self.points[~np.isnan(self.points[:, [*np.flatnonzero(has), column]]).any(1)]
            if any(has) and len(donors):
                tree = KDTree(np.ascontiguousarray(donors[:, has]))
                count = min(_ESTIMATE_NEIGHBORS, len(donors))
                nearest = _query(tree, scaled[rows][:, has], count)[1]
                estimate[rows] = donors[nearest, column].mean(axis=1)
        estimate = estimate * self.spread[column] + self.centre[column]
        return 10**estimate if self.curves[curve] in RESISTIVITIES else estimate

    def beyond_range(self, readings: Array) -> Array:
        """Which samples have a reading past all but a thousandth of the reference, either way."""
        low, high = _ranges(self)
        scaled = self.scale(readings)
        return ((scaled < low) | (scaled > high)).any(axis=1)


def _by_curves(scaled: Array) -> Iterator[tuple[tuple[bool, ...], Array]]:
    known = ~np.isnan(scaled)
    patterns = known @ (1 << np.arange(known.shape[1]))
    for pattern in np.unique(patterns):
        rows = np.flatnonzero(patterns == pattern)
        yield tuple(known[rows[0]].tolist()), rows


def _query(tree: Any, points: Array, count: int) -> tuple[Array, Array]:
    distances, nearest = tree.query(np.ascontiguousarray(points), count)
    return distances.reshape(-1, count), nearest.reshape(-1, count)


class _Neighbourhood:
    """The reference on one set of curves. A point's own neighbours are found when first needed."""

    def __init__(self, points: Array, most_neighbors: int) -> None:
        import pandas as pd

        self.points = np.ascontiguousarray(points[~pd.DataFrame(points).duplicated().to_numpy()])
        self.k = max(0, min(most_neighbors, len(self.points) - 1))
        self.tree = KDTree(self.points, leafsize=24) if self.k else None
        self.distances = np.zeros((len(self.points), self.k), np.float32)
        self.nearest = np.zeros((len(self.points), self.k), np.uint32)
        self.found = np.zeros(len(self.points), bool)

    def _neighbours(self, points: Array) -> tuple[Array, Array]:
        distances, nearest = _query(self.tree, points, self.k + 1)
        is_reference = distances[:, 0] == 0
        own = nearest[is_reference, 0]
        self.distances[own] = distances[is_reference, :-1] = distances[is_reference, 1:]
        self.nearest[own] = nearest[is_reference, :-1] = nearest[is_reference, 1:]
        self.found[own] = True
        return distances[:, :-1], nearest[:, :-1]

    def _complete(self, wanted: Array) -> Array:
        """Find the neighbours of the reference points that `wanted` names; return those points."""
        named = np.zeros(len(self.points), bool)
        named[wanted.ravel()] = True
        if (lacking := named & ~self.found).any():
            self._neighbours(self.points[lacking])
        return np.flatnonzero(named)

    def factors(self, points: Array, neighbors: Sequence[int]) -> Array:
        factors = np.full((len(points), len(neighbors)), np.nan, np.float32)
        if not self.k:
            return factors
        distances, nearest = self._neighbours(points)
        involved = self._complete(nearest)
        their_distances, their_nearest = self.distances[involved], self.nearest[involved]
        self._complete(their_nearest)
        density = np.zeros(len(self.points), np.float32)
        for column, k in enumerate(np.minimum(neighbors, self.k)):
            radius = self.distances[:, k - 1].copy()
            density[involved] = 1 / _mean_reach(their_distances, their_nearest, radius, k)
            around = density.take(nearest[:, :k]).mean(axis=1)
            factors[:, column] = around * _mean_reach(distances, nearest, radius, k)
        return factors


def _mean_reach(distances: Array, nearest: Array, radius: Array, k: int) -> Array:
    return np.maximum(distances[:, :k], radius.take(nearest[:, :k])).mean(axis=1) + _TINY


@functools.lru_cache(maxsize=24)
def _neighbourhood(reference: Reference, has: tuple[bool, ...], k: int) -> _Neighbourhood:
    points = reference.points[:, has]
    return _Neighbourhood(points[~np.isnan(points).any(axis=1)], k)


@functools.lru_cache(maxsize=24)
def _ranges(reference: Reference) -> Array:
    return np.nanpercentile(reference.points, [0.1, 99.9], axis=0).reshape(2, -1)


def outlying(scores: Array, labels: Array, contamination: float) -> Array:
    """The top share of rows by score. No class loses more than twice that share of its own rows,
    because a rare rock such as coal is outlying by nature."""
    ranked = np.argsort(-scores, kind="stable")[: int(contamination * len(scores))]
    ranked = ranked[~np.isnan(scores[ranked])]
    removed = np.zeros(len(scores), bool)
    for label, count in enumerate(np.bincount(labels)):
        removed[ranked[labels[ranked] == label][: int(2 * contamination * count)]] = True
    return removed
