"""Ranking wells and intervals by how much their labels would add.

The most doubtful intervals alone are a worse choice than random ones: they are all of one kind. So
each choice is the one that is like the most doubtful rock that no label, and no earlier choice,
is like. Intervals are alike in their answers, their depths and their share of outliers.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lithodask.arrays import Array
from lithodask.features.intervals import LENGTH, Intervals, evenly_drawn
from lithodask.models.kmeans import squared_distances

_DEPTH_WEIGHT = 0.7
_OUTLIER_WEIGHT = 0.6  # so that a rock that the model has never seen is not like what it answers
_LEAST_NEED = 1e-3
_REACH = 0.15  # of the field's variance: the squared distance within which intervals are alike
_PRIOR_COVER = 0.5  # intervals
_WELL_COST = 50.0  # metres' worth of work to begin on a well, so that scraps do not come first
_TARGETS = 1000
_MOST_CANDIDATES = 4000
_ROWS_AT_ONCE = 2000
_GAINS_AT_ONCE = 64


def _standardised(values: Array) -> Array:
    """Rows by columns, whose variances add up to 1 unless nothing varies."""
    centred = values - values.mean(axis=0)
    return centred / max(np.sqrt(centred.var(axis=0).sum()), 1e-3)


@dataclass(frozen=True)
class Coverage:
    """How well a field's labels cover its intervals. Memory is `_TARGETS` numbers for each well."""

    intervals: Intervals
    has_model: bool
    """Without one, the intervals' `shares` are of electrofacies."""

    @cached_property
    def need(self) -> Array:
        """How much each interval needs labels. With no model, rare electrofacies count for more."""
        own = self.intervals
        if self.has_model:
            return np.maximum(own.doubt, own.outliers) + _LEAST_NEED
        return own.shares @ (own.metres @ own.shares + LENGTH) ** -0.5

    @cached_property
    def _positions(self) -> Array:
        own = self.intervals
        depth = _DEPTH_WEIGHT * _standardised(own.vertical_depth[:, None])
        place = _standardised(np.hstack([_standardised(np.sqrt(own.shares)), depth]))
        return np.column_stack([place, _OUTLIER_WEIGHT * own.outliers])

    def _likeness(self, rows: Array, columns: Array) -> Array:
        """Between two sets of intervals, from 1 for the same down to 0."""
        squares = squared_distances(self._positions[rows], self._positions[columns])
        return np.exp(-squares.clip(0, 40 * _REACH) / _REACH)

    @cached_property
    def _targets(self) -> Array:
        """The intervals that stand for the whole field."""
        return evenly_drawn(self.intervals.metres, _TARGETS)

    def _cover(self, rows: Array, metres: Array) -> Array:
        """For each target, how many intervals like it these metres of these rows amount to."""
        cover = np.zeros(_TARGETS, np.float32)
        for part in (slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(rows), _ROWS_AT_ONCE)):
            cover += metres[part] / LENGTH @ self._likeness(rows[part], self._targets)
        return cover

    @cached_property
    def _labelled_cover(self) -> Array:
        rows = np.flatnonzero(self.intervals.labelled)
        return self._cover(rows, (self.intervals.metres * self.intervals.labelled)[rows])

    def _greedy(self, offers: Array, worth: Array, count: int) -> list[int]:
        """The best `count` rows of `offers`, which is the cover that each would give each target.

        A target's loss is its need over its cover. A gain can only fall as others are chosen, so
        only the best of the old gains are worked out again.
        """
        cover, need = _PRIOR_COVER + self._labelled_cover, self.need[self._targets]
        gains, order = np.full(len(offers), np.inf), []
        for _ in range(min(count, len(offers))):
            is_stale = gains > -np.inf
            while is_stale[best := int(gains.argmax())]:
                stale = np.flatnonzero(is_stale)
                rows = stale[np.argsort(-gains[stale], kind="stable")[:_GAINS_AT_ONCE]]
                gains[rows] = offers[rows] / (cover + offers[rows]) @ (need / cover) * worth[rows]
                is_stale[rows] = False
            order.append(best)
            cover, gains[best] = cover + offers[best], -np.inf
        return order

    def ranked_intervals(self, count: int) -> Array:
        """The row numbers of up to `count` intervals with no labels, the most useful first."""
        own, rows = self.intervals, np.flatnonzero(self.intervals.labelled == 0)
        if len(rows) > _MOST_CANDIDATES:
            rows = rows[np.unique(evenly_drawn(own.metres[rows], _MOST_CANDIDATES))]
        lengths = np.minimum(own.thickness[rows] / LENGTH, 1).astype(np.float32)
        offers = lengths[:, None] * self._likeness(rows, self._targets)
        return rows[self._greedy(offers, self.need[rows], count)]

    def ranked_wells(self, count: int) -> list[Array]:
        """For up to `count` wells, the rows with no labels; the most useful per metre first."""
        metres, rows = self.intervals.metres, np.flatnonzero(self.intervals.labelled == 0)
        starts = np.unique(self.intervals.well[rows], return_index=True)[1]
        wells = np.split(rows, starts)[1:]
        offers = np.array([self._cover(own, metres[own]) for own in wells])
        worth = [
            np.average(self.need[own], weights=metres[own]) / (metres[own].sum() + _WELL_COST)
            for own in wells
        ]
        return [wells[number] for number in self._greedy(offers, np.array(worth), count)]

    def metres_like(self, row: int) -> tuple[float, float]:
        """Of the field that are like an interval, and how many of those have labels."""
        own = self.intervals
        distances = ((self._positions - self._positions[row]) ** 2).sum(axis=1)
        alike = own.metres * (distances < _REACH)
        return float(alike.sum()), float(alike @ own.labelled)

    def unlike_labelled(self, rows: Array) -> Array:
        """Which of these intervals no labelled one is like."""
        labelled = self._positions[self.intervals.labelled > 0]
        distances = squared_distances(self._positions[rows], labelled)
        return distances.min(axis=1, initial=np.inf) >= _REACH
