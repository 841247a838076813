"""The compiled walk of rows down trees, and the loops that reshape a tree.

A node is three 32-bit words: its threshold, its left child (the right one follows it) and where
its feature lies. A leaf is its own child, and no reading exceeds its threshold. Every feature is
laid out twice: NaN stays in the first copy, where `>` sends it left, and is infinity in the second,
which sends it right. So a step has no branch, and rows that walk in step hide each other's waits.
"""

import numpy as np
from numba import njit, uint64

from lithodask.learn.arrays import Array

LANES = 16
_BLOCK = 32 * LANES


@njit(cache=True, nogil=True)
def find_leaves(nodes: Array, roots: Array, features: Array) -> Array:
    """The node at which each row ends in each tree: trees by rows, with spare columns."""
    rows, width = features.shape
    thresholds = nodes.view(np.float32)
    found = np.empty((len(roots), rows + LANES), np.uint32)
    block = np.zeros(_BLOCK * 2 * width, np.float32)
    lanes = np.empty(LANES, np.uint64)
    for start in range(0, rows, _BLOCK):
        count = min(_BLOCK, rows - start)
        for row in range(count):
            at = uint64(row // LANES * LANES * 2 * width + row % LANES)
            for column in range(width):
                value = features[uint64(start + row), uint64(column)]
                block[at + uint64(2 * column * LANES)] = value
                block[at + uint64((2 * column + 1) * LANES)] = value if value == value else np.inf
        for tree in range(len(roots)):
            for first in range(0, count, LANES):
                at = uint64(first * 2 * width)
                for lane in range(LANES):
                    lanes[lane] = roots[tree]
                moved = uint64(1)
                while moved:
                    moved = uint64(0)
                    for lane in range(LANES):
                        node = lanes[lane]
                        reading = block[at + uint64(lane) + uint64(nodes[node, 2])]
                        child = uint64(nodes[node, 1]) + uint64(reading > thresholds[node, 0])
                        moved |= child ^ node
                        lanes[lane] = child
                for lane in range(LANES):
                    found[tree, uint64(start + first + lane)] = lanes[lane]
    return found


@njit(cache=True, nogil=True)
def add_values(values: Array, ends: Array, sums: Array) -> None:
    """Add to each row of `sums` the values of its nodes in `ends`. The width is a multiple of 4."""
    for row in range(len(sums)):
        for column in range(0, values.shape[1], 4):
            at = uint64(column)
            a = b = c = d = np.float32(0)  # four named sums compile to one vector register
            for tree in range(len(ends)):
                node = uint64(ends[tree, row])
                a += values[node, at]
                b += values[node, at + uint64(1)]
                c += values[node, at + uint64(2)]
                d += values[node, at + uint64(3)]
            for offset, total in enumerate((a, b, c, d)):
                sums[row, at + uint64(offset)] += total


@njit(cache=True, nogil=True)
def breadth_first(left: Array, right: Array) -> Array:
    """A scikit-learn tree's nodes in the order that puts each pair of children side by side."""
    order = np.zeros(len(left), np.int64)
    count = 1
    for at in range(len(left)):
        if left[order[at]] >= 0:
            order[count], order[count + 1] = left[order[at]], right[order[at]]
            count += 2
    return order


@njit(cache=True, nogil=True)
def cut_values(nodes: Array, samples: Array, values: Array, depth: int, split: int) -> Array:
    """Node values as if no node at `depth`, or with fewer than `split` samples, had been split."""
    cut = values.copy()
    level = np.zeros(len(nodes), np.int64)
    for node in range(len(nodes)):
        left = nodes[node, 1]
        if left != node:
            level[left] = level[left + 1] = level[node] + 1
            # Both conditions also hold for all nodes below, which pass the value on.
            if level[node] >= depth or samples[node] < split:
                for column in range(cut.shape[1]):
                    cut[left, column] = cut[left + 1, column] = cut[node, column]
    return cut
