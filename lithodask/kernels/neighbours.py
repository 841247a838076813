"""Exact nearest neighbours, by queries that walk a kd-tree in groups.

Queries that are near each other need nearly the same leaves, so a group takes each step together,
in vector instructions and without branches. Ties go to the earlier point, so no result depends on
which queries share a group.
"""

from typing import Any

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array
from lithodask.kernels.kd_tree import LEAF_POINTS, KdTree, build, descended
from lithodask.kernels.lanes import (
    WIDTH,
    any_at_most,
    key_of,
    larger,
    load,
    minus,
    plus_square,
    repeat,
    smaller,
    store,
    with_number,
)


@njit(inline="always")
def _plus_gap(squares: Any, group: Any, boxes: Array, node: int, axis: int) -> Any:
    nearest = smaller(larger(group, repeat(boxes[node, axis, 0])), repeat(boxes[node, axis, 1]))
    return plus_square(squares, minus(group, nearest))


@njit(inline="always")
def _find_close(
    points: Array, start: int, end: int, group: Array, worst: Any, close: Array, owners: Array
) -> int:
    """List the points that some query of the group may want, with their squared distances."""
    found = 0
    for point in range(start, end, 4):
        a = b = c = d = repeat(np.float32(0))
        for axis in range(len(group)):
            own = load(group, axis)
            a = plus_square(a, minus(own, repeat(points[uint64(point), axis])))
            b = plus_square(b, minus(own, repeat(points[uint64(point + 1), axis])))
            c = plus_square(c, minus(own, repeat(points[uint64(point + 2), axis])))
            d = plus_square(d, minus(own, repeat(points[uint64(point + 3), axis])))
        for offset, squares in enumerate((a, b, c, d)):
            store(close, found, squares)
            owners[uint64(found)] = point + offset
            found += any_at_most(squares, worst) & (point + offset < end)
    return found


@njit(cache=True, nogil=True)
def _search(
    points: Array, tree: KdTree, queries: Array, homes: Array, order: Array, count: int
) -> tuple[Array, Array]:
    axes, (spans, lefts, _, _, boxes) = points.shape[1], tree
    distances = np.empty((len(queries), count), np.float32)
    nearest = np.empty((len(queries), count), np.uint32)
    group, best = np.empty((axes, WIDTH), np.float32), np.empty((count, WIDTH))
    squares, best_bits = np.empty((count, WIDTH), np.float32), best.view(np.uint64)
    owners = np.empty(LEAF_POINTS + 4, np.uint32)
    close = np.empty((len(owners), WIDTH), np.float32)
    stack = np.empty(len(spans) + WIDTH + 2, np.uint32)
    gaps = np.empty((len(stack), WIDTH), np.float32)  # squared, from each query to the node's box
    visited = np.full(len(spans), -1)
    zeros, far = repeat(np.float32(0)), repeat(np.float32(np.inf))
    for first in range(0, len(queries), WIDTH):
        worst = far
        for rank in range(count):
            store(best, rank, with_number(far, np.uint32(0)))
        # Each query's own leaf goes first, since near neighbours rule out most other leaves.
        stack[0], waiting = 0, 1
        store(gaps, 0, zeros)
        for lane in range(WIDTH):
            row = order[min(first + lane, len(order) - 1)]
            for axis in range(axes):
                group[axis, lane] = queries[row, axis]
            stack[waiting] = homes[row]
            store(gaps, waiting, zeros)
            waiting += homes[row] != stack[waiting - 1]
        while waiting:
            waiting -= 1
            node = stack[waiting]
            if not any_at_most(load(gaps, waiting), worst) or visited[node] == first:
                continue
            start, end = spans[node, 0], spans[node, 1]
            if end - start > LEAF_POINTS:
                left = uint64(lefts[node])
                right, to_left, to_right = left + uint64(1), zeros, zeros
                for axis in range(axes):
                    to_left = _plus_gap(to_left, load(group, axis), boxes, left, axis)
                    to_right = _plus_gap(to_right, load(group, axis), boxes, right, axis)
                # The nearer child goes on top, and one that is out of reach not at all.
                has_left, has_right = any_at_most(to_left, worst), any_at_most(to_right, worst)
                if group[tree.axes[node], WIDTH // 2] > tree.cuts[node]:
                    left, right, to_left, to_right = right, left, to_right, to_left
                    has_left, has_right = has_right, has_left
                stack[waiting] = right
                store(gaps, waiting, to_right)
                waiting += has_right
                stack[waiting] = left
                store(gaps, waiting, to_left)
                waiting += has_left
                continue
            visited[node] = first
            for at in range(_find_close(points, start, end, group, worst, close, owners)):
                entry = with_number(load(close, at), owners[at])
                for rank in range(count):
                    held = load(best, rank)
                    store(best, rank, smaller(held, entry))
                    entry = larger(held, entry)
            worst = key_of(load(best, count - 1))
        for rank in range(count):
            store(squares, rank, key_of(load(best, rank)))
        for lane in range(min(WIDTH, len(queries) - first)):
            row = uint64(order[first + lane])
            for rank in range(count):
                distances[row, rank] = np.sqrt(squares[rank, lane])
                nearest[row, rank] = best_bits[rank, lane]
    return distances, nearest


class NeighbourIndex:
    """Over finite points, which it keeps as `points`, in an `order` of its own."""

    def __init__(self, points: Array) -> None:
        self.order, ordered, self._tree = build(np.ascontiguousarray(points, np.float32))
        self._padded = np.pad(ordered, [(0, 3), (0, 0)])  # the search reads four at a time
        self.points = self._padded[: len(points)]

    def query(self, queries: Array, count: int) -> tuple[Array, Array]:
        """Distances, and places in `points`, nearest first."""
        if not 0 < count <= len(self.points):
            raise ValueError(f"cannot find {count} neighbours among {len(self.points)} points")
        queries = np.ascontiguousarray(queries, np.float32)
        homes = descended(self._tree, queries, np.zeros(len(queries), np.uint32), LEAF_POINTS)
        order = np.argsort(self._tree.spans[descended(self._tree, queries, homes, 0), 0])
        return _search(self._padded, self._tree, queries, homes, order, count)
