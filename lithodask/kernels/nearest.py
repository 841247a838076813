"""Exact nearest neighbours in a few dimensions, several times quicker than SciPy's `KDTree`.

The points are divided as in a kd-tree, but only two of its levels are kept: leaves of points, and
branches of leaves. A query then measures a whole leaf, or all leaves of a branch, in one loop that
the processor runs eight at a time.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array

_WIDTH = 64  # points in a leaf, and leaves in a branch
_AXES = 8  # measured in one pass; the boxes have no others
_FAR = 1e18  # where padding lies
_ANYWHERE = np.float32(_FAR**2 / 4)
_FURTHER = np.float32(1.6)  # in squared distance than the query before, which is usually much alike
_BOXES = 2**12 - 1  # bits of a distance that give way to the box's place; any order is exact
_PLACES = 2**29 - 1  # the bits that a float32 leaves free in a float64


@dataclass(frozen=True)
class NeighbourIndex:
    axes: int
    numbers: Array
    """For each place in the leaves, the point's row in what was given."""
    points: Array
    """Leaves by axes by places."""
    leaves: Array
    """Their boxes: branches by axes by (low, high) by places."""
    branches: Array
    """Their boxes, as if all were of one branch."""

    @classmethod
    def of(cls, points: Array) -> "NeighbourIndex":
        """From rows of finite float32 coordinates, none of them beyond a billion."""
        numbers = _divided(np.ascontiguousarray(points.T[:_AXES]))
        leaves = _in_parts(_padded(points[numbers]).T)
        low, high = (_in_parts(end.reduce(leaves[:_AXES], axis=2)) for end in (np.fmin, np.fmax))
        boxes = np.stack([low, high], axis=1).transpose(2, 0, 1, 3)
        outer = np.stack([np.fmin.reduce(low, axis=2), np.fmax.reduce(high, axis=2)], axis=1)
        parts = leaves.transpose(1, 0, 2), boxes, outer[None]
        filled = (np.ascontiguousarray(np.fmin(part, _FAR)) for part in parts)
        return cls(points.shape[1], numbers.astype(np.uint32), *filled)

    def query(self, queries: Array, count: int) -> tuple[Array, Array]:
        """The distances and rows of each query's `count` nearest points, the nearest first."""
        if not 0 < count <= len(self.numbers):
            raise ValueError(f"cannot find {count} neighbours among {len(self.numbers)} points")
        if queries.shape[1] != self.axes:  # the compiled search checks no bounds
            raise ValueError("the queries and the points have different axes")
        found, best = np.empty((len(queries), count)), np.zeros((2, 1 + -(-count // 8) * 8))
        squares = np.empty((3, max(_WIDTH, self.branches.shape[3])), np.float32)
        room = squares[0], squares[1], squares[2], np.empty((2, _WIDTH + 1), np.int64), best
        _search(self.points, self.leaves, self.branches, _padded(queries), *room, found)
        bits = found.view(np.int64)
        numbers = self.numbers.take(bits & _PLACES)
        bits &= ~_PLACES
        return np.sqrt(found, dtype=np.float32), numbers


def _padded(points: Array) -> Array:
    padded = np.zeros((len(points), max(_AXES, points.shape[1])), np.float32)
    padded[:, : points.shape[1]] = points
    return padded


def _in_parts(lines: Array) -> Array:
    padded = np.pad(lines, [(0, 0), (0, -lines.shape[1] % _WIDTH)], constant_values=np.nan)
    return padded.reshape(len(lines), -1, _WIDTH)


def _divided(lines: Array) -> Array:
    """The points in an order in which each leaf and each branch is compact."""
    order, waiting = np.arange(lines.shape[1]), [(0, lines.shape[1])]
    while waiting:
        start, end = waiting.pop()
        if end - start > _WIDTH:
            unit, own = _WIDTH if end - start <= _WIDTH**2 else _WIDTH**2, order[start:end]
            half = -(-(end - start) // unit) // 2 * unit
            some = lines.take(own[:: 1 + len(own) // 256], axis=1)
            some -= some.sum(axis=1, keepdims=True) / some.shape[1]
            own[:] = own[lines[np.abs(some).sum(axis=1).argmax()].take(own).argpartition(half)]
            waiting += [(start, start + half), (start + half, end)]
    return order


@njit(nogil=True, fastmath={"contract"})
def _measure_boxes(boxes: Array, parent: Any, query: tuple, squares: Array) -> int:
    """Fill in the squared distances to a parent's boxes, and return which is the nearest."""
    least, zero = np.int32(2**31 - 1), np.float32(0)
    for place in range(boxes.shape[3]):
        total = zero
        for axis in range(_AXES):
            below = boxes[uint64(parent), axis, 0, place] - query[axis]
            above = query[axis] - boxes[uint64(parent), axis, 1, place]
            gap = below if below > above else above
            gap = gap if gap > zero else zero
            total += gap * gap
        squares[place] = total
        bits = np.int32(np.float32(total).view(np.int32) & ~_BOXES | place & _BOXES)
        least = bits if bits < least else least  # a positive float's bits rise with it
    return int(least & _BOXES)


@njit(cache=True, nogil=True, fastmath={"contract"})
def _search(
    points: Array,
    leaves: Array,
    branches: Array,
    queries: Array,
    to_branches: Array,
    to_leaves: Array,
    to_points: Array,
    waiting: Array,
    best: Array,
    found: Array,
) -> None:
    """Fill in `found`: each entry is a squared distance, with the point's place in its last bits.

    The arrays before it are room. `best` has two lines of such entries in order, after a zero. An
    insertion copies from one `side` to the other, since only that can run several at a time.
    """
    wanted, width, count = found.shape[1], points.shape[2], branches.shape[3]
    row, limit = 0, _ANYWHERE
    while row < len(queries):
        own, worst, side = queries[row], limit, uint64(0)
        query = own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]  # kept in registers
        for rank in range(1, best.shape[1]):
            best[0, rank] = worst
        # The nearest go first, since near neighbours rule out most of the rest.
        home = _measure_boxes(branches, np.int64(0), query, to_branches)
        for turn in range(count):
            branch = home + turn if home + turn < count else count - 1 - turn  # up, then down
            if to_branches[branch] > worst:
                continue
            first, listed = _measure_boxes(leaves, branch, query, to_leaves), uint64(0)
            for step in range(width):  # this lists its twin next, then their twins, and so on
                waiting[1, listed] = own_place = first ^ step
                listed += uint64(to_leaves[uint64(own_place)] <= worst)
            for step in range(listed):
                leaf, close = uint64(branch * width + waiting[1, step]), np.int32(0)
                if to_leaves[uint64(waiting[1, step])] > worst or leaf >= len(points):
                    continue
                # Measure the leaf's points, and list those that may be among the best.
                for place in range(width):
                    total = np.float32(0)
                    for axis in range(_AXES):
                        gap = points[leaf, axis, place] - query[axis]
                        total += gap * gap
                    to_points[place] = total
                    close = np.int32(close + (total <= worst))
                if not close:
                    continue
                for axis in range(_AXES, len(own)):
                    for place in range(width):
                        to_points[place] += (points[leaf, axis, place] - own[axis]) ** 2
                kept = uint64(0)
                for place in range(width):
                    waiting[0, kept] = place
                    kept += uint64(to_points[place] <= worst)
                for at in range(kept):  # a sorted insertion with no branch
                    place = waiting[0, at]
                    bits = np.float64(to_points[uint64(place)]).view(np.int64)
                    entry = np.int64(bits | np.int64(leaf) * width + place).view(np.float64)
                    other = uint64(1) - side
                    for rank in range(best.shape[1] - 1):
                        before, held = best[side, rank], best[side, rank + 1]
                        later = before if before > entry else entry
                        best[other, rank + 1] = held if held < later else later
                    side = other
                worst = np.float32(best[side, wanted])
        if worst >= limit and limit < _ANYWHERE:  # too few were within it, so search again
            limit = _ANYWHERE
            continue
        for rank in range(wanted):
            found[row, rank] = best[side, rank + 1]
        row, limit = row + 1, min(_ANYWHERE, worst * _FURTHER)
