"""The compiled walk of rows down trees that are stored as arrays.

scikit-learn has no public way to make a tree from arrays, and a stored model holds no pickle.

A leaf is its own child, and no reading exceeds its threshold. Every feature has two lines of
readings: NaN stays in the first, where `>` sends it left, and is infinity in the second, which
sends it right. So a step has no branch.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, uint32, uint64

from lithodask.arrays import Array

LEAF = -1
_UPPER_NODES = 48  # so many rows pass these that testing all rows at once is quicker than walking
_STEPS = 3  # between looks at which rows have reached a leaf


class Walk(NamedTuple):
    """All but `roots` have an entry for each node."""

    roots: Array
    """The first node of each tree, and then the number of nodes."""
    children: Array
    """The left one; the right one follows it."""
    lines: Array
    thresholds: Array
    answers: Array

    @classmethod
    def of(cls, sizes: Array, splits: Array, thresholds: Array, answers: Array) -> "Walk":
        """From a `Forest`'s arrays, and a number for each leaf."""
        inner, leaves = np.flatnonzero(splits != LEAF), np.flatnonzero(splits == LEAF)
        children, lines, numbers = np.zeros((3, len(splits)), np.uint32)
        limits = np.full(len(splits), np.inf, np.float32)
        # Before a node's children come those of all earlier nodes, and the roots so far.
        children[inner] = 2 * np.arange(len(inner)) + np.arange(len(sizes)).repeat(sizes // 2) + 1
        children[leaves], numbers[leaves] = leaves, answers
        lines[inner], limits[inner] = splits[inner], thresholds
        return cls(np.append(0, sizes.cumsum()).astype(np.uint32), children, lines, limits, numbers)

    def ends(self, readings: Array, trees: slice = slice(None)) -> Array:
        """The answer of the leaf at which each row ends in each tree: trees by rows."""
        first, last, _ = trees.indices(len(self.roots) - 1)
        found = np.empty((last - first + 1, readings.shape[1]), np.uint32)
        _walk(self.roots[first:], *self[1:], readings, _STEPS, found[0], found[1:])
        return found[1:]


def lay_out(features: Array) -> Array:
    """Two lines of readings for each feature, with a column for each row."""
    readings = np.empty((2 * features.shape[1], len(features)), np.float32)
    readings[::2] = features.T
    np.fmin(readings[::2], np.inf, out=readings[1::2])
    return readings


@njit(cache=True, nogil=True)
def _walk(
    roots: Array,
    children: Array,
    lines: Array,
    thresholds: Array,
    answers: Array,
    readings: Array,
    steps: int,
    walking: Array,
    found: Array,
) -> None:
    rows = len(walking)
    for tree in range(len(found)):
        root, at = roots[tree], found[tree]
        for row in range(rows):
            at[row], walking[row] = root, row
        is_small = roots[tree + 1] - root <= _UPPER_NODES
        for number in range(root, roots[tree + 1] if is_small else root + _UPPER_NODES):
            node, left = uint32(number), children[number]
            if left != node:
                threshold, line = thresholds[node], readings[lines[node]]
                for row in range(rows):
                    step = uint32(left - node + uint32(line[row] > threshold))
                    at[row] += step * uint32(at[row] == node)  # a masked store would be far slower
        still = uint64(0 if is_small else rows)
        while still:
            for _ in range(steps):
                for place in range(still):
                    own = walking[place]
                    node = at[own]
                    at[own] = children[node] + (readings[lines[node], own] > thresholds[node])
            before, still = still, uint64(0)
            for place in range(before):
                walking[still] = own = walking[place]
                still += uint64(children[at[own]] != at[own])
        for row in range(rows):
            at[row] = answers[at[row]]


@njit(cache=True, nogil=True)
def add_values(values: Array, answers: Array, sums: Array) -> None:
    """Add to each row of `sums` the rows of `values` that its answers name."""
    for tree in range(len(answers)):
        if values.shape[1] == 1:  # as for boosted trees; it saves most of the loop's cost
            for row in range(len(sums)):
                sums[row, 0] += values[answers[tree, row], 0]
            continue
        for row in range(len(sums)):
            answer = answers[tree, row]
            for column in range(values.shape[1]):
                sums[row, column] += values[answer, column]
