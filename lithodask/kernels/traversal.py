"""The compiled walk of rows down trees.

A node is four 32-bit words: its threshold, its left child (the right one follows it), where its
feature lies and, in a leaf, its answer. A leaf is its own child, and no reading exceeds its
threshold. Every feature is laid out twice: NaN stays in the first copy, where `>` sends it left,
and is infinity in the second, which sends it right. So a step has no branch.

The few nodes that many rows pass are applied to all rows, in vector instructions. From there,
rows that walk in step hide each other's waits.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array
from lithodask.kernels.lanes import WIDTH, descend, load, plus, repeat, store

LEAF = -1
BLOCK = 32 * WIDTH
_STRIDE = BLOCK + WIDTH  # at a power of two, a row's features would compete for one cache line
_BUSY_SHARE = 0.06  # of a tree's nodes that lie below one: it stands for the share of rows


class Walk(NamedTuple):
    nodes: Array
    roots: Array
    busy: Array
    busy_starts: Array
    """Where each tree's nodes start in `busy`, and the end."""


@njit(cache=True, nogil=True)
def link(sizes: Array, splits: Array, thresholds: Array, answers: Array) -> tuple:
    """The parts of a `Walk`, from a `Forest`'s arrays and a number for each leaf."""
    nodes = np.zeros((len(splits), 4), np.uint32)
    limits = nodes.view(np.float32)
    roots, busy = np.zeros(len(sizes), np.uint32), np.zeros(len(splits), np.uint32)
    busy_starts, below = np.zeros(len(sizes) + 1, np.int64), np.ones(len(splits), np.uint32)
    root = inner = count = 0
    for tree, size in enumerate(sizes):
        roots[tree], child = root, root + 1
        for node in range(root, root + size):
            if splits[node] == LEAF:
                limits[node, 0], nodes[node, 1] = np.inf, node
                nodes[node, 3] = answers[node - inner]
            else:
                limits[node, 0], nodes[node, 1] = thresholds[inner], child
                nodes[node, 2] = splits[node] * _STRIDE
                inner, child = inner + 1, child + 2
        for node in range(root + size - 1, root - 1, -1):
            if splits[node] != LEAF:
                below[node] += below[nodes[node, 1]] + below[nodes[node, 1] + 1]
        for node in range(root, root + size):
            if below[node] > max(1, _BUSY_SHARE * size):
                busy[count], count = node, count + 1
        busy_starts[tree + 1], root = count, root + size
    return nodes, roots, busy[:count].copy(), busy_starts


@njit(cache=True, nogil=True)
def lay_out(features: Array) -> Array:
    """Blocks of rows, each feature by feature."""
    rows, width = features.shape
    blocks = np.zeros((-(-rows // BLOCK), 2 * width * _STRIDE), np.float32)
    for first in range(0, rows, WIDTH):
        block, some = blocks[first // BLOCK], features[first : first + WIDTH]
        for column in range(width):
            at = uint64(2 * column * _STRIDE + first % BLOCK)
            for lane in range(len(some)):
                value = block[at + uint64(lane)] = some[lane, column]
                block[at + uint64(_STRIDE + lane)] = value if value == value else np.inf
    return blocks


@njit(cache=True, nogil=True)
def find_answers(
    nodes: Array, roots: Array, busy: Array, busy_starts: Array, blocks: Array, rows: int
) -> Array:
    """The answer of the leaf at which each row ends in each tree: trees by rows."""
    thresholds = nodes.view(np.float32)
    found = np.empty((len(roots), rows + WIDTH), np.uint32)
    reached, lanes = np.empty((BLOCK // WIDTH, WIDTH), np.uint32), np.empty(WIDTH, np.uint64)
    for start in range(0, rows, BLOCK):
        block, groups = blocks[start // BLOCK], -(-min(BLOCK, rows - start) // WIDTH)
        for tree in range(len(roots)):
            for group in range(0, groups, 4):  # four at once, or each step waits for the last
                a = b = c = d = repeat(roots[tree])
                for place in range(busy_starts[tree], busy_starts[tree + 1]):
                    busy_node = busy[uint64(place)]
                    here, left = repeat(busy_node), repeat(nodes[busy_node, 1])
                    limit = repeat(thresholds[busy_node, 0])
                    row = np.int64(nodes[busy_node, 2] // WIDTH) + group
                    a = descend(a, here, left, load(block, row), limit)
                    b = descend(b, here, left, load(block, row + 1), limit)
                    c = descend(c, here, left, load(block, row + 2), limit)
                    d = descend(d, here, left, load(block, row + 3), limit)
                for offset, part in enumerate((a, b, c, d)):
                    store(reached, group + offset, part)
            for group in range(groups):
                at = uint64(group * WIDTH)
                for lane in range(WIDTH):
                    lanes[lane] = reached[group, lane]
                moved = uint64(1)
                while moved:
                    moved = uint64(0)
                    for lane in range(WIDTH):
                        node = lanes[lane]
                        reading = block[at + uint64(lane) + uint64(nodes[node, 2])]
                        child = uint64(nodes[node, 1]) + uint64(reading > thresholds[node, 0])
                        moved |= child ^ node
                        lanes[lane] = child
                for lane in range(WIDTH):
                    found[tree, uint64(start + lane) + at] = nodes[lanes[lane], 3]
    return found[:, :rows].copy()


def padded(*tables: Array) -> Array:
    """The tables' rows, as float32 in a width that `add_values` takes."""
    width = tables[0].shape[1]
    wide = np.zeros((sum(map(len, tables)), -(-width // WIDTH) * WIDTH), np.float32)
    np.concatenate(tables, out=wide[:, :width])
    return wide


@njit(cache=True, nogil=True)
def add_values(values: Array, answers: Array, sums: Array) -> None:
    """Add to each row of `sums` the rows of `values` that its answers name. Both are `padded`."""
    parts = values.shape[1] // WIDTH
    for row in range(len(sums)):
        for part in range(parts):
            total = repeat(np.float32(0))
            for tree in range(len(answers)):
                total = plus(total, load(values, answers[tree, row] * parts + part))
            store(sums, row * parts + part, plus(load(sums, row * parts + part), total))
