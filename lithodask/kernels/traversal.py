"""The compiled walk of rows down trees that are stored as arrays.

scikit-learn has no public way to make a tree from arrays, and a stored model holds no pickle.

A node is four 32-bit words: its threshold, its left child (the right one follows it), its column
and, in a leaf, its answer. A leaf is its own child, and no reading exceeds its threshold. Every
feature has two columns: NaN stays in the first, where `>` sends it left, and is infinity in the
second, which sends it right. So a step has no branch.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array

LEAF = -1
_BLOCK = 512  # rows that stay in the processor's cache from one tree to the next
_IN_STEP = 16  # rows that walk together, and so hide each other's waits for memory


class Walk(NamedTuple):
    nodes: Array
    roots: Array


@njit(cache=True, nogil=True)
def link(sizes: Array, splits: Array, thresholds: Array, answers: Array) -> tuple[Array, Array]:
    """The parts of a `Walk`, from a `Forest`'s arrays and a number for each leaf."""
    nodes, roots = np.zeros((len(splits), 4), np.uint32), np.zeros(len(sizes), np.uint32)
    limits = nodes.view(np.float32)
    root = inner = 0
    for tree, size in enumerate(sizes):
        roots[tree], child = root, root + 1
        for node in range(root, root + size):
            if splits[node] == LEAF:
                limits[node, 0], nodes[node, 1] = np.inf, node
                nodes[node, 3] = answers[node - inner]
            else:
                limits[node, 0], nodes[node, 1] = thresholds[inner], child
                nodes[node, 2] = splits[node]
                inner, child = inner + 1, child + 2
        root += size
    return nodes, roots


@njit(cache=True, nogil=True)
def lay_out(features: Array) -> Array:
    """The rows with two columns for each feature."""
    readings = np.empty((len(features), 2 * features.shape[1]), np.float32)
    for row in range(len(features)):
        for column, value in enumerate(features[row]):
            readings[row, 2 * column] = value
            readings[row, 2 * column + 1] = np.inf if np.isnan(value) else value
    return readings


@njit(cache=True, nogil=True)
def find_answers(nodes: Array, roots: Array, readings: Array) -> Array:
    """The answer of the leaf at which each row ends in each tree: trees by rows."""
    thresholds, found = nodes.view(np.float32), np.empty((len(roots), len(readings)), np.uint32)
    for block in range(0, len(readings), _BLOCK):
        for tree, root in enumerate(roots):
            for first in range(block, min(block + _BLOCK, len(readings)), _IN_STEP):
                at, some = found[tree, first : first + _IN_STEP], readings[first : first + _IN_STEP]
                at[:], moved = root, uint64(1)
                while moved:
                    moved = uint64(0)
                    for row in range(len(at)):
                        node = at[row]
                        is_right = some[row, nodes[node, 2]] > thresholds[node, 0]
                        at[row] = child = nodes[node, 1] + uint64(is_right)
                        moved |= child ^ node
                for row in range(len(at)):
                    at[row] = nodes[at[row], 3]
    return found


@njit(cache=True, nogil=True)
def add_values(values: Array, answers: Array, sums: Array) -> None:
    """Add to each row of `sums` the rows of `values` that its answers name."""
    for row in range(len(sums)):
        for tree in range(len(answers)):
            answer = answers[tree, row]
            for column in range(values.shape[1]):
                sums[row, column] += values[answer, column]
