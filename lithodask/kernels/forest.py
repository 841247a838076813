"""Trees as flat arrays: one representation for search, prediction and storage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.kernels.traversal import Walk, add_values, lay_out

_ROWS_AT_ONCE = 1000  # their readings stay in the processor's cache
_FIRST_TREES = 25
_LARGEST = float(np.finfo(np.float32).max)


def rounded_down(thresholds: Array) -> Array:
    """So they keep each float32 reading on its side. They are finite, as infinity parts off NaN."""
    near = np.minimum(thresholds, _LARGEST).astype(np.float32)
    return np.where(near > thresholds, np.nextafter(near, np.float32(-np.inf)), near)


def laid_out(features: Array) -> Iterator[tuple[slice, Array]]:
    """Each block of the rows, with its readings as a walk takes them."""
    for start in range(0, len(features), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        yield rows, lay_out(features[rows])


@dataclass(frozen=True)
class Forest(Sized):
    """Nodes are in breadth-first order, so children need not be stored."""

    sizes: Array
    """Nodes in each tree."""
    splits: Array
    """For each node, LEAF, or twice its feature plus one if missing values go right."""
    thresholds: Array
    """For each node that is split."""
    leaf_values: Array

    @classmethod
    def join(cls, parts: Sequence["Forest"]) -> "Forest":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __reduce__(self) -> tuple:
        return Forest, tuple(getattr(self, field.name) for field in fields(self))  # no caches

    @cached_property
    def _linked(self) -> tuple[Walk, Array, int]:
        """The walk, the values that its answers name, and the last line that it reads."""
        answers, values = _shared_values(self.leaf_values)
        walk = Walk.of(self.sizes, self.splits, self.thresholds, answers)
        return walk, values, max(0, int(self.splits.max()))

    def total_of(self, readings: Array, trees: slice = slice(None)) -> Array:
        """The sum over the trees of the values of each row's leaves."""
        walk, values, last_line = self._linked
        if len(readings) <= last_line:  # the compiled walk checks no bounds
            raise ValueError("the rows have fewer features than the trees were grown on")
        sums = np.zeros((readings.shape[1], values.shape[1]), np.float32)
        add_values(values, walk.ends(readings, trees), sums)
        return sums

    def mean(self, features: Array) -> Array:
        return totals([self], features) / np.float32(len(self.sizes))

    def settled_mean(self, features: Array) -> Array:
        """`mean` of class shares, but a row asks no more trees once its class is beyond doubt.

        That is when the class has a majority by three standard errors, at `_FIRST_TREES`, at
        twice as many, and so on.
        """
        means = np.zeros((len(features), self.leaf_values.shape[1]), np.float32)
        rows, asked, count = np.arange(len(features)), 0, len(self.sizes)
        while asked < count and len(rows):
            before, asked = asked, min(count, max(2 * asked, _FIRST_TREES))
            sums = totals([self], features[rows] if before else features, slice(before, asked))
            means[rows] = own = (before * means[rows] + sums) / asked
            rows = rows[~(own > 0.5 + 1.5 / asked**0.5).any(axis=1)]
        return means


def totals(forests: Sequence[Forest], features: Array, trees: slice = slice(None)) -> Array:
    """The forests' `total_of` for each row, side by side."""
    sums = np.empty((len(features), sum(f.leaf_values.shape[1] for f in forests)), np.float32)
    for rows, readings in laid_out(features):
        sums[rows] = np.hstack([forest.total_of(readings, trees) for forest in forests])
    return sums


def _shared_values(leaf_values: Array) -> tuple[Array, Array]:
    """Each leaf's row in a table where the leaves of one class, which most are, share a row."""
    classes, answers = leaf_values.shape[1], leaf_values.argmax(axis=1)
    largest = leaf_values[np.arange(len(answers)), answers]
    mixed = np.flatnonzero((largest != 1) | (np.abs(leaf_values) @ np.ones(classes, "f4") != 1))
    answers[mixed] = classes + np.arange(len(mixed))
    return answers, np.vstack([np.eye(classes), leaf_values[mixed]], dtype=np.float32)
