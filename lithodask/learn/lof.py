"""The local outlier factor of any sample against a field's reference points.

A sample is scored on the curves that it has, against the reference points that have those curves
too; nothing is filled in. Repeated points count once, and a point is not its own neighbour.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numba import njit

from lithodask.digests import digest_bytes
from lithodask.learn.arrays import Array, Sized
from lithodask.learn.features import RESISTIVITIES, linearised
from lithodask.learn.neighbours import NeighbourIndex

FEWEST_CURVES = 2
MOST_CURVES = 10  # a kd-tree gains nothing in more dimensions
_ESTIMATE_NEIGHBORS = 20
_FARTHEST = 1e9  # its square must fit in float32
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
        points = np.ascontiguousarray(np.clip((values - centre) / spread, -_FARTHEST, _FARTHEST))
        return cls(digest_bytes(points.tobytes()), curves, columns, centre, spread, points)

    def scale(self, readings: Array) -> Array:
        scaled = (linearised(readings, self.curves)[:, self.columns] - self.centre) / self.spread
        return np.clip(scaled, -_FARTHEST, _FARTHEST)

    def scores(self, readings: Array, neighbors: Sequence[int]) -> Array:
        """Samples by k; NaN for a sample with too few curves. One query serves every k."""
        scaled = self.scale(readings)
        scores = np.full((len(scaled), len(neighbors)), np.nan, np.float32)
        for has, rows in _by_curves(scaled):
            is_enough = sum(has) >= min(FEWEST_CURVES, max(1, len(has)))
            if is_enough and (space := _neighbourhood(self, has, max(neighbors))):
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
                index = NeighbourIndex(donors[:, has])
                _, nearest = index.query(
                    scaled[rows][:, has], min(_ESTIMATE_NEIGHBORS, len(donors))
                )
                estimate[rows] = donors[index.order, column][nearest].mean(axis=1)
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


class _Neighbourhood:
    """The reference on one set of curves. A point's own neighbours are found when first needed."""

    def __init__(self, points: Array, most_neighbors: int) -> None:
        self.index = NeighbourIndex(points)
        self.k = min(most_neighbors, len(points) - 1)
        self.distances = np.zeros((len(points), self.k), np.float32)
        self.nearest = np.zeros((len(points), self.k), np.uint32)
        self.found = np.zeros(len(points), bool)

    def _neighbours(self, points: Array) -> tuple[Array, Array]:
        distances, nearest = self.index.query(points, self.k + 1)
        _set_self_aside(distances, nearest, self.distances, self.nearest, self.found)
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
    distances: Array, nearest: Array, own_distances: Array, own_nearest: Array, found: Array
) -> None:
    """A query that is a reference point drops itself, and its neighbours are remembered."""
    for row in range(len(distances)):
        if distances[row, 0] == 0:
            point = nearest[row, 0]
            for rank in range(own_nearest.shape[1]):
                own_distances[point, rank] = distances[row, rank] = distances[row, rank + 1]
                own_nearest[point, rank] = nearest[row, rank] = nearest[row, rank + 1]
            found[point] = True


@njit(cache=True, nogil=True)
def _named(nearest: Array, rows: Array, k: int, points: int) -> Array:
    named = np.zeros(points, np.bool_)
    for row in rows:
        for rank in range(k):
            named[nearest[row, rank]] = True
    return named


@functools.lru_cache(maxsize=48)
def _neighbourhood(reference: Reference, has: tuple[bool, ...], k: int) -> _Neighbourhood | None:
    import pandas as pd

    points = pd.DataFrame(reference.points[:, has]).dropna().drop_duplicates().to_numpy()
    return _Neighbourhood(points, k) if len(points) > 1 else None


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
