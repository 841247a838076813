"""The local outlier factor of any sample against a field's reference points.

A sample is scored on the curves that it has, against the reference points that have those curves
too; nothing is filled in. Repeated points count once, and a point is not its own neighbour.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.digests import digest_bytes
from lithodask.features.context import linearised
from lithodask.kernels.density import Neighbourhood, distinct

FEWEST_CURVES = 2
MOST_CURVES = 10  # a kd-tree gains nothing in more dimensions
_LOG_ROUNDING = 4e-6  # the processor that made the reference may have rounded logarithms otherwise
FARTHEST = 1e9  # its square must fit in float32


@dataclass(frozen=True)
class Reference(Sized):
    digest: str
    is_logarithmic: Array = field(compare=False)
    columns: Array = field(compare=False)
    """The curves that are used: those that vary, and the best covered of too many."""
    centre: Array = field(compare=False)
    spread: Array = field(compare=False)
    points: Array = field(compare=False)
    ranges: Array | None = field(default=None, compare=False)
    """For `beyond_range`, where the points have been taken out."""

    @classmethod
    def of(cls, readings: Array, is_logarithmic: Array) -> "Reference":
        values = linearised(readings, is_logarithmic)
        known = [np.sort(curve[~np.isnan(curve)]) for curve in values.T]
        varying = [at for at, curve in enumerate(known) if len(curve) and curve[0] < curve[-1]]
        columns = np.array(
            sorted(sorted(varying, key=lambda at: -len(known[at]))[:MOST_CURVES]), int
        )
        scales = [_centre_and_spread(known[at]) for at in columns]
        centre, spread = np.array(scales, np.float32).reshape(-1, 2).T.copy()
        points = np.ascontiguousarray(_scaled(values[:, columns], centre, spread))
        return cls(digest_bytes(points.tobytes()), is_logarithmic, columns, centre, spread, points)

    def save(self) -> tuple[dict[str, Array], Array]:
        """How readings are scaled, and the points, which are training samples."""
        scale = {"columns": self.columns, "centre": self.centre, "spread": self.spread}
        scale |= {} if self.ranges is None else {"ranges": self.ranges}
        return {"is_logarithmic": self.is_logarithmic, **scale}, self.points

    def without_points(self) -> "Reference":
        """It scales readings and knows their ranges, but gives no scores."""
        ranges = _ranges(self) if self.ranges is None else self.ranges
        return replace(self, digest="", points=self.points[:0].copy(), ranges=ranges)

    @classmethod
    def load(cls, scale: Mapping[str, Array], points: Array) -> "Reference":
        return cls(digest_bytes(points.tobytes()), points=points, **scale)

    def scale(self, readings: Array) -> Array:
        values = linearised(readings, self.is_logarithmic)
        return _scaled(values[:, self.columns], self.centre, self.spread)

    def log_change(self, readings: Array) -> Array:
        """How far the logs have moved since the first sample, in standard deviations or so."""
        scaled = self.scale(readings)
        moves = np.diff(scaled, axis=0, prepend=scaled[:1]) * 2.56  # P10 to P90
        mean_square = np.nansum(moves**2, axis=1) / np.maximum(1, (~np.isnan(moves)).sum(axis=1))
        return np.cumsum(np.sqrt(mean_square), dtype=float)

    def slab(self, readings: Array, number: int, slabs: int) -> Array:
        """The rows of one of about equal parts. They share their curves and their neighbours as far
        as they can, so that little of the work for one part is done again for another."""
        scaled = self.scale(readings)
        place = 8.0 * _patterns(scaled) + np.nan_to_num(scaled[:, :1]).clip(-3, 3).sum(axis=1)
        ranked = np.sort(place[:: 1 + len(place) // 5000])
        edges = [-np.inf, *ranked[np.arange(1, slabs) * len(ranked) // slabs], np.inf]
        return np.flatnonzero((edges[number] <= place) & (place < edges[number + 1]))

    def scores(self, readings: Array, neighbors: Sequence[int]) -> Array:
        """Samples by k; NaN for a sample with too few curves. One query serves every k."""
        scaled = self.scale(readings)
        scores = np.full((len(scaled), len(neighbors)), np.nan, np.float32)
        for has, rows in by_curves(scaled) if len(self.points) else ():
            is_enough = sum(has) >= min(FEWEST_CURVES, max(1, len(has)))
            if is_enough and (space := _neighbourhood(self, has, max(neighbors))):
                scores[rows] = space.factors(scaled[rows][:, has], neighbors)
        return scores

    def beyond_range(self, readings: Array) -> Array:
        """Which samples have a reading past all but a thousandth of the reference, either way."""
        low, high = _ranges(self) if self.ranges is None else self.ranges
        scaled = self.scale(readings)
        return ((scaled < low) | (scaled > high)).any(axis=1)


def _centre_and_spread(ranked: Array) -> tuple[float, float]:
    places = np.multiply([0.1, 0.5, 0.9], len(ranked) - 1)
    low, centre, high = np.interp(places, np.arange(len(ranked)), ranked)
    return centre, high - low or ranked.std()


def _scaled(values: Array, centre: Array, spread: Array) -> Array:
    return np.clip((values - centre) / spread, -FARTHEST, FARTHEST)


def _patterns(scaled: Array) -> Array:
    """A bit for each curve that a sample has."""
    patterns = np.zeros(len(scaled), np.uint16)
    for bit, curve in enumerate(scaled.T):
        patterns += ~np.isnan(curve) * np.uint16(1 << bit)
    return patterns


def by_curves(scaled: Array) -> Iterator[tuple[tuple[bool, ...], Array]]:
    patterns = _patterns(scaled)
    for pattern in np.flatnonzero(np.bincount(patterns)):
        rows = np.flatnonzero(patterns == pattern)
        yield tuple((~np.isnan(scaled[rows[0]])).tolist()), rows


@functools.lru_cache(maxsize=48)
def _neighbourhood(reference: Reference, has: tuple[bool, ...], k: int) -> Neighbourhood | None:
    points = distinct(reference.points, np.flatnonzero(has))
    is_logarithm = reference.is_logarithmic[reference.columns]
    slack = (is_logarithm * _LOG_ROUNDING / reference.spread)[list(has)]
    return Neighbourhood(points, slack, k) if len(points) > 1 else None


@functools.lru_cache(maxsize=24)
def _ranges(reference: Reference) -> Array:
    return np.nanpercentile(reference.points, [0.1, 99.9], axis=0).reshape(2, -1)


def outlying(scores: Array, labels: Array, contamination: float) -> Array:
    """The top share of rows by score. No class loses more than twice that share of its own rows,
    because a rare rock such as coal is outlying by nature."""
    most, known = int(contamination * len(scores)), np.sort(scores[~np.isnan(scores)])
    highest = np.flatnonzero(scores >= known[-most:].min(initial=np.inf))
    ranked = highest[np.argsort(-scores[highest], kind="stable")[:most]]
    removed = np.zeros(len(scores), bool)
    for label, count in enumerate(np.bincount(labels)):
        removed[ranked[labels[ranked] == label][: int(2 * contamination * count)]] = True
    return removed
