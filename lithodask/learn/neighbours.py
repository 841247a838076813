"""Exact nearest neighbours. SciPy orders the points; queries walk its kd-tree in groups.

Queries that are near each other need nearly the same leaves, so a group takes each step together,
in vector instructions and without branches. Ties go to the earlier point, so no result depends on
which queries share a group.
"""

import numpy as np
from numba import njit, uint64

from lithodask.learn.arrays import Array
from lithodask.learn.lanes import (
    WIDTH,
    any_at_most,
    in_order,
    larger,
    load,
    minus,
    plus_square,
    repeat,
    store,
)

_LEAF = 32


@njit(cache=True, nogil=True)
def _boxes(points: Array, leaves: int) -> tuple[Array, Array, Array]:
    """Node 1 is the root and node n's children are 2n and 2n + 1; each has half of its points."""
    spans = np.zeros((2 * leaves, 2), np.int64)
    spans[1, 1] = len(points)
    for node in range(1, leaves):
        spans[2 * node, 0], spans[2 * node + 1, 1] = spans[node, 0], spans[node, 1]
        spans[2 * node, 1] = spans[2 * node + 1, 0] = (spans[node, 0] + spans[node, 1]) // 2
    boxes = np.empty((2 * leaves, points.shape[1], 2), np.float32)
    for node in range(2 * leaves - 1, 0, -1):
        for axis in range(points.shape[1]):
            low, high = np.float32(np.inf), np.float32(-np.inf)
            if node < leaves:
                low = min(boxes[2 * node, axis, 0], boxes[2 * node + 1, axis, 0])
                high = max(boxes[2 * node, axis, 1], boxes[2 * node + 1, axis, 1])
            else:
                for point in range(spans[node, 0], spans[node, 1]):
                    low, high = min(low, points[point, axis]), max(high, points[point, axis])
            boxes[node, axis, 0], boxes[node, axis, 1] = low, high
    cuts = np.zeros(leaves, np.int64)
    for node in range(1, leaves):  # the axis along which its children overlap least
        cuts[node] = np.argmax(boxes[2 * node + 1, :, 0] - boxes[2 * node, :, 1])
    return spans, boxes, cuts


@njit(cache=True, nogil=True)
def _homes(boxes: Array, cuts: Array, queries: Array) -> Array:
    """The leaf that each query falls in."""
    homes = np.ones(len(queries), np.int64)
    while len(homes) and homes[0] < len(cuts):
        for row in range(len(queries)):
            node = uint64(homes[row])
            axis = uint64(cuts[node])
            homes[row] = 2 * homes[row] + (queries[row, axis] > boxes[node + node, axis, 1])
    return homes


@njit(cache=True, nogil=True)
def _search(
    points: Array,
    spans: Array,
    boxes: Array,
    cuts: Array,
    queries: Array,
    homes: Array,
    order: Array,
    count: int,
) -> tuple[Array, Array]:
    axes, leaves = points.shape[1], len(spans) // 2
    distances = np.empty((len(queries), count), np.float32)
    nearest = np.empty((len(queries), count), np.uint32)
    group = np.empty((axes, WIDTH), np.float32)
    best, owners = np.empty((count, WIDTH), np.float32), np.zeros((count, WIDTH), np.uint32)
    stack, visited = np.empty(128, np.int64), np.full(len(spans), -1)
    zeros = repeat(np.float32(0))
    for first in range(0, len(queries), WIDTH):
        for lane in range(WIDTH):
            for axis in range(axes):
                group[axis, lane] = queries[order[min(first + lane, len(order) - 1)], axis]
        worst = repeat(np.float32(np.inf))
        for rank in range(count):
            store(best, rank, worst)
        # Each query's own leaf goes first, since near neighbours rule out most other leaves.
        stack[0], waiting = 1, 1
        for lane in range(WIDTH):
            home = homes[order[min(first + lane, len(order) - 1)]]
            if home != stack[waiting - 1]:
                stack[waiting] = home
                waiting += 1
        while waiting:
            waiting -= 1
            node, squares = uint64(stack[waiting]), zeros
            for axis in range(axes):
                below = minus(repeat(boxes[node, axis, 0]), load(group, axis))
                above = minus(load(group, axis), repeat(boxes[node, axis, 1]))
                squares = plus_square(squares, larger(larger(below, above), zeros))
            if not any_at_most(squares, worst) or visited[node] == first:
                continue
            visited[node] = first
            if node < leaves:
                left, axis = 2 * np.int64(node), cuts[node]
                is_right = group[axis, WIDTH // 2] > boxes[left, axis, 1]
                stack[waiting], stack[waiting + 1] = left + 1 - is_right, left + is_right
                waiting += 2
                continue
            for point in range(spans[node, 0], spans[node, 1]):
                squares = zeros
                for axis in range(axes):
                    gap = minus(load(group, axis), repeat(points[uint64(point), axis]))
                    squares = plus_square(squares, gap)
                if any_at_most(squares, worst):
                    owner = repeat(np.uint32(point))
                    for rank in range(count):
                        worst, holder, squares, owner = in_order(
                            squares, owner, load(best, rank), load(owners, rank)
                        )
                        store(best, rank, worst)
                        store(owners, rank, holder)
        for lane in range(min(WIDTH, len(queries) - first)):
            for rank in range(count):
                distances[order[first + lane], rank] = np.sqrt(best[rank, lane])
                nearest[order[first + lane], rank] = owners[rank, lane]
    return distances, nearest


class NeighbourIndex:
    """Over finite points, which it keeps as `points`, in an `order` of its own."""

    def __init__(self, points: Array) -> None:
        from scipy.spatial import KDTree

        self.order = KDTree(points, leafsize=_LEAF // 2, compact_nodes=False).indices
        self.points = np.ascontiguousarray(points[self.order], np.float32)
        leaves = 1 << (len(points) // _LEAF).bit_length()
        self._spans, self._boxes, self._cuts = _boxes(self.points, leaves)

    def query(self, queries: Array, count: int) -> tuple[Array, Array]:
        """Distances, and places in `points`, nearest first."""
        if not 0 < count <= len(self.points):
            raise ValueError(f"cannot find {count} neighbours among {len(self.points)} points")
        queries = np.ascontiguousarray(queries, np.float32)
        homes = _homes(self._boxes, self._cuts, queries)
        tree = self.points, self._spans, self._boxes, self._cuts
        return _search(*tree, queries, homes, np.argsort(homes), count)
