"""Trees as flat arrays: one representation for search, prediction and storage."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from lithodask.learn.arrays import Array, Sized
from lithodask.learn.traversal import LANES, add_values, breadth_first, find_leaves

LEAF = -1
_ROWS_AT_ONCE = 2048
_TREES_AT_ONCE = 25  # their values stay in the processor's cache


def padded(values: Array) -> Array:
    """float32 values in a width that `add_values` takes."""
    wide = np.zeros((len(values), -(-values.shape[1] // 4) * 4), np.float32)
    wide[:, : values.shape[1]] = values
    return wide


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
        order = breadth_first(tree.children_left, tree.children_right)
        inner = tree.children_left[order] >= 0
        exact = tree.threshold[order[inner]]
        # Rounding down keeps every float32 reading on its side; infinity parts NaN from the rest.
        thresholds = np.minimum(exact, np.finfo(np.float32).max).astype(np.float32)
        np.nextafter(thresholds, np.float32(-np.inf), out=thresholds, where=thresholds > exact)
        splits = 2 * tree.feature + (tree.missing_go_to_left == 0)
        return cls(
            np.array([len(order)], np.uint32),
            np.where(inner, splits[order], LEAF).astype(np.int16),
            thresholds,
            node_values[order[~inner]].astype(np.float32),
        )

    @classmethod
    def join(cls, parts: Sequence["Forest"]) -> "Forest":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __reduce__(self) -> tuple:
        return Forest, tuple(getattr(self, field.name) for field in fields(self))  # no caches

    @cached_property
    def roots(self) -> Array:
        return (np.cumsum(self.sizes) - self.sizes).astype(np.uint32)

    @cached_property
    def nodes(self) -> Array:
        """The layout that `find_leaves` walks."""
        inner = self.splits != LEAF
        tree = np.repeat(np.arange(len(self.sizes)), self.sizes)
        nodes = np.zeros((len(inner), 3), np.uint32)
        nodes[:, 0] = np.float32(np.inf).view(np.uint32)
        nodes[inner, 0] = self.thresholds.view(np.uint32)
        # Before a node's children lie one root for each tree so far, and all earlier children.
        nodes[:, 1] = np.where(inner, tree + 2 * np.cumsum(inner) - 1, np.arange(len(inner)))
        nodes[inner, 2] = self.splits[inner].astype(np.uint32) * LANES
        return nodes

    @cached_property
    def _node_values(self) -> Array:
        values = padded(np.zeros((len(self.splits), self.leaf_values.shape[1]), np.float32))
        values[self.splits == LEAF] = padded(self.leaf_values)
        return values

    @cached_property
    def _features_used(self) -> int:
        return int(self.splits.max()) // 2 + 1

    def ends(self, features: Array, trees: slice = slice(None)) -> Array:
        if features.shape[1] < self._features_used:  # the compiled walk checks no bounds
            raise ValueError("the rows have fewer features than the trees were grown on")
        rows = np.ascontiguousarray(features, np.float32)
        return find_leaves(self.nodes, self.roots[trees], rows)

    def total(self, features: Array) -> Array:
        """The sum over the trees of the values of each row's leaves."""
        sums = np.zeros((len(features), self._node_values.shape[1]), np.float32)
        for first in range(0, len(self.sizes), _TREES_AT_ONCE):
            for start in range(0, len(features), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                ends = self.ends(features[rows], slice(first, first + _TREES_AT_ONCE))
                add_values(self._node_values, ends, sums[rows])
        return sums[:, : self.leaf_values.shape[1]]

    def mean(self, features: Array) -> Array:
        return self.total(features) / np.float32(len(self.sizes))
