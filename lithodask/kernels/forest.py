"""Trees as flat arrays: one representation for search, prediction and storage."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numba import njit

from lithodask.arrays import Array, Sized
from lithodask.kernels.traversal import LEAF, Walk, add_values, find_answers, lay_out, link

_ROWS_AT_ONCE = 4096
_TREES_AT_ONCE = 25  # their nodes stay in the processor's cache
_LARGEST = float(np.finfo(np.float32).max)


@njit(cache=True, nogil=True)
def rounded_down(threshold: float) -> np.float32:
    """So it keeps each float32 reading on its side. It is finite, as infinity parts off NaN."""
    near = np.float32(min(threshold, _LARGEST))
    return np.nextafter(near, np.float32(-np.inf)) if near > threshold else near


@njit(cache=True, nogil=True)
def _breadth_first(
    left: Array, right: Array, feature: Array, threshold: Array, missing_go_left: Array
) -> tuple[Array, Array, Array]:
    order, splits = np.zeros(len(left), np.int64), np.full(len(left), LEAF, np.int16)
    thresholds, inner = np.empty(len(left) // 2, np.float32), 0
    for at in range(len(left)):
        node = order[at]
        if left[node] >= 0:
            order[2 * inner + 1], order[2 * inner + 2] = left[node], right[node]
            splits[at] = 2 * feature[node] + (missing_go_left[node] == 0)
            thresholds[inner] = rounded_down(threshold[node])
            inner += 1
    return order, splits, thresholds


def flattened(tree: Any) -> tuple[Array, Array, Array]:
    """Of a scikit-learn `tree_`: its nodes in a `Forest`'s order, its splits and thresholds."""
    children = tree.children_left, tree.children_right
    return _breadth_first(*children, tree.feature, tree.threshold, tree.missing_go_to_left)


@dataclass(frozen=True)
class Queries:
    """Rows laid out for the walk, once for any number of trees."""

    readings: Array

    @classmethod
    def of(cls, features: Array) -> "Queries":
        return cls(lay_out(np.ascontiguousarray(features, np.float32)))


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
    def of_tree(cls, tree: Any, node_values: Array) -> "Forest":
        """From a fitted scikit-learn `tree_`, with a row of values for each of its nodes."""
        order, splits, thresholds = flattened(tree)
        leaf_values = node_values.take(order[splits == LEAF], axis=0).astype(np.float32)
        return cls(np.array([len(order)], np.uint32), splits, thresholds, leaf_values)

    @classmethod
    def join(cls, parts: Sequence["Forest"]) -> "Forest":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __reduce__(self) -> tuple:
        return Forest, tuple(getattr(self, field.name) for field in fields(self))  # no caches

    @cached_property
    def _linked(self) -> tuple[Walk, Array, int]:
        """The walk, the values that its answers name, and the last column that it reads."""
        answers, values = _shared_values(self.leaf_values)
        walk = Walk(*link(self.sizes, self.splits, self.thresholds, answers))
        return walk, values, max(0, int(self.splits.max()))

    def total_of(self, queries: Queries) -> Array:
        """The sum over the trees of the values of each row's leaves."""
        walk, values, last_column = self._linked
        if queries.readings.shape[1] <= last_column:  # the compiled walk checks no bounds
            raise ValueError("the rows have fewer features than the trees were grown on")
        sums = np.zeros((len(queries.readings), values.shape[1]), np.float32)
        for first in range(0, len(self.sizes), _TREES_AT_ONCE):
            roots = walk.roots[first : first + _TREES_AT_ONCE]
            add_values(values, find_answers(walk.nodes, roots, queries.readings), sums)
        return sums

    def mean(self, features: Array) -> Array:
        return totals([self], features) / np.float32(len(self.sizes))


def totals(forests: Sequence[Forest], features: Array) -> Array:
    """The forests' `total_of` for each row, side by side."""
    parts = np.split(features, range(_ROWS_AT_ONCE, len(features), _ROWS_AT_ONCE))
    return np.block([[f.total_of(rows) for f in forests] for rows in map(Queries.of, parts)])


@njit(cache=True, nogil=True)
def _shared_values(leaf_values: Array) -> tuple[Array, Array]:
    """Each leaf's row in a table where the leaves of one class, which most are, share a row."""
    leaves, classes = leaf_values.shape
    answers, table = np.empty(leaves, np.uint32), np.zeros((classes + leaves, classes), np.float32)
    for only in range(classes):
        table[only, only] = 1
    count = classes
    for leaf in range(leaves):
        others = only = 0
        for column in range(classes):
            table[count, column] = value = leaf_values[leaf, column]
            others += value != 0
            only += column * (value != 0)
        is_pure = others == 1 and leaf_values[leaf, only] == 1
        answers[leaf] = only if is_pure else count
        count += not is_pure
    return answers, table[:count].copy()
