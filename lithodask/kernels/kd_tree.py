"""Parting points into small boxes, for the search in `neighbours`."""

from typing import NamedTuple

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array

LEAF_POINTS = 64
"""A search takes a node with no more points than this as a whole."""

_SMALLEST = 16  # further cuts serve only to put near queries side by side
_SAMPLE = 16  # points that choose a node's cut


class KdTree(NamedTuple):
    """A node's right child follows its left one, and a leaf is its own left child."""

    spans: Array
    """Where each node's points start and end."""
    lefts: Array
    axes: Array
    cuts: Array
    boxes: Array
    """Nodes by axes by least and greatest."""


@njit(cache=True, nogil=True)
def _widest(points: Array, rows: Array) -> tuple[int, float]:
    """The axis along which the rows vary most, and their mean on it."""
    best, most, cut = 0, -1.0, 0.0
    for axis in range(points.shape[1]):
        total = squares = 0.0
        origin = np.float64(points[rows[0], axis])
        for row in rows:
            gap = points[row, axis] - origin
            total, squares = total + gap, squares + gap * gap
        spread = squares - total * total / len(rows)
        if spread > most:
            best, most, cut = axis, spread, origin + total / len(rows)
    return best, cut


@njit(cache=True, nogil=True)
def _part(points: Array) -> tuple[Array, Array, Array, Array, Array]:
    order, most = np.arange(len(points)).astype(np.uint32), 2 * len(points)
    spans, lefts = np.empty((most, 2), np.int64), np.empty(most, np.uint32)
    axes, cuts = np.empty(most, np.uint32), np.empty(most, np.float32)
    spans[0, 0], spans[0, 1], node, count = 0, len(points), 0, 1
    while node < count:
        first, end = spans[node]
        rows = order[first:end]
        lefts[node], axes[node], cuts[node] = node, 0, np.inf
        if len(rows) > _SMALLEST:
            axes[node], cuts[node] = _widest(points, rows[:: len(rows) // _SAMPLE])
            axis, cut, below = axes[node], cuts[node], uint64(0)
            for at in range(len(rows)):  # a swap for every row is quicker than a branch
                row = rows[at]
                rows[at], rows[below] = rows[below], row
                below += uint64(points[row, axis] <= cut)
            middle = first + (np.int64(below) if 0 < below < len(rows) else len(rows) // 2)
            spans[count, 0], spans[count + 1, 1] = first, end
            spans[count, 1] = spans[count + 1, 0] = middle
            lefts[node], count = count, count + 2
        node += 1
    return order, spans[:count], lefts[:count], axes[:count], cuts[:count]


@njit(cache=True, nogil=True)
def _boxes(points: Array, spans: Array, lefts: Array) -> Array:
    boxes = np.empty((len(spans), points.shape[1], 2), np.float32)
    for node in range(len(spans) - 1, -1, -1):
        left = np.int64(lefts[node])
        for axis in range(points.shape[1]):
            low, high = np.float32(np.inf), np.float32(-np.inf)
            if left != node:
                low = min(boxes[left, axis, 0], boxes[left + 1, axis, 0])
                high = max(boxes[left, axis, 1], boxes[left + 1, axis, 1])
            else:
                for at in range(spans[node, 0], spans[node, 1]):
                    low, high = min(low, points[at, axis]), max(high, points[at, axis])
            boxes[node, axis, 0], boxes[node, axis, 1] = low, high
    return boxes


def build(points: Array) -> tuple[Array, Array, KdTree]:
    """The order in which the tree holds the points, the points in that order, and the tree."""
    if not points.size:
        raise ValueError("a tree needs at least one point and one axis")
    order, *nodes = _part(points)
    spans, lefts, axes, cuts = map(np.copy, nodes)  # each had room for the worst case
    ordered = points.take(order, axis=0)
    return order, ordered, KdTree(spans, lefts, axes, cuts, _boxes(ordered, spans, lefts))


@njit(cache=True, nogil=True)
def descended(tree: KdTree, queries: Array, nodes: Array, most: int) -> Array:
    """From `nodes`, the first on each query's way with `most` points or fewer, or its leaf."""
    nodes, lefts, cuts = nodes.copy(), tree.lefts.copy(), tree.cuts.copy()
    for node in range(len(lefts)):
        if tree.spans[node, 1] - tree.spans[node, 0] <= most:
            lefts[node], cuts[node] = node, np.inf
    for first in range(0, len(queries), 16):  # in step, so that they hide each other's waits
        some, moved = nodes[first : first + 16], True
        while moved:
            moved = False
            for at in range(len(some)):
                node = some[at]
                is_right = queries[uint64(first + at), tree.axes[node]] > cuts[node]
                some[at] = lefts[node] + is_right
                moved |= lefts[node] != node
    return nodes
