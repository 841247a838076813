"""The cheapest way to lay one sequence along another, by dynamic programming."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array

_PADDING = 3  # the shortest jump
_MOST_VARIABLES, _MOST_TIES = 5, 2


class Costs(NamedTuple):
    """What a path pays, in the units of the values."""

    repeat: float = 0.25
    """For matching an item to the same one as the item before it."""
    skip: float = 0.15
    """For passing over one item."""
    jump: float = 3.0
    """For passing over any more."""
    most: float = 3.0
    """The largest difference that one variable can add."""
    unknown: float = 1.0
    """The difference between two items with no variable in common."""
    tie: float = 0.25
    """For each of an item's ties that its match does not share."""


class Items(NamedTuple):
    """A sequence of fewer than 2**15 items."""

    values: Array
    """Variables by items, float32; NaN where missing."""
    ties: Array
    """Kinds of tie by items, int16; negative for none."""


def cheapest_path(
    first: Items, second: Items, costs: Costs, band: tuple[Array, Array] | None = None
) -> tuple[Array, Array]:
    """For each item of `first`, its match in `second`, and the difference between the two.

    Matches never go backwards, and may start and end anywhere. Neither sequence may be empty.
    `band` has the first match that each item may have, and the one after its last; neither falls.
    Time is the number of such pairs, and memory four bytes times the product of the two lengths.
    """
    (variables, rows), columns = first.values.shape, second.values.shape[1]
    if variables > _MOST_VARIABLES or len(first.ties) > _MOST_TIES:
        raise ValueError("too many variables or ties to align")
    starts, ends = band or (np.zeros(rows, np.int64), np.full(rows, columns))
    totals = np.empty((rows + 3, _PADDING + columns), np.float32)
    totals[2] = 0  # a path may start anywhere
    path, differences = np.empty(rows, np.int16), np.empty(rows, np.float32)
    sequences = _plain(first), _plain(second), Costs._make(np.array(costs, np.float32))
    _fill_path(*sequences, starts, ends, totals[0], totals[1], totals[2:], path, differences)
    return path, differences


def _plain(items: Items) -> Items:
    """Of one type and layout, so that the loops are compiled once, and with a line of ties."""
    ties = items.ties if len(items.ties) else np.full(items.values[:1].shape, -1)
    return Items(np.ascontiguousarray(items.values, "f4"), np.ascontiguousarray(ties, np.int16))


@njit(nogil=True, forceinline=True)
def _add_gap(total: Any, count: Any, value: Any, other: Any, most: float) -> tuple[Any, Any]:
    """All are float32."""
    gap, zero = abs(value - other), np.float32(0)
    total += (gap if gap < most else most) if gap == gap else zero
    return total, count + (np.float32(1) if gap == gap else zero)


@njit(nogil=True, error_model="numpy", forceinline=True)
def _differences(
    first: Items, item: int, second: Items, costs: Costs, start: int, count: Any, out: Array
) -> None:
    """Fill `out` with one item's difference from `count` of `second`'s, from `start` on."""
    own, other, zero, absent = first.values, second.values, np.float32(0), np.float32(np.nan)
    n, lower = len(own), uint64(len(first.ties) - 1)
    a, b, c = own[0, item], own[1, item] if n > 1 else absent, own[2, item] if n > 2 else absent
    d, e = own[3, item] if n > 3 else absent, own[4, item] if n > 4 else absent
    tie, lower_tie = first.ties[0, item], first.ties[lower, item]
    penalty = np.float32(costs.tie if tie >= 0 else 0)
    lower_penalty = np.float32(costs.tie if lower_tie >= 0 and lower else 0)
    for place in range(count):
        at = uint64(start + place)
        total, known = _add_gap(zero, zero, a, other[0, at], costs.most)
        total, known = _add_gap(total, known, b, other[uint64(n > 1), at], costs.most)
        total, known = _add_gap(total, known, c, other[uint64(2 * (n > 2)), at], costs.most)
        total, known = _add_gap(total, known, d, other[uint64(3 * (n > 3)), at], costs.most)
        total, known = _add_gap(total, known, e, other[uint64(4 * (n > 4)), at], costs.most)
        mean = total / known
        mean = mean if known > zero else costs.unknown
        mean += penalty if second.ties[0, at] != tie else zero
        out[place] = mean + (lower_penalty if second.ties[lower, at] != lower_tie else zero)


@njit(cache=True, nogil=True)
def _fill_path(
    first: Items,
    second: Items,
    costs: Costs,
    starts: Array,
    ends: Array,
    own: Array,
    jumps: Array,
    totals: Array,
    path: Array,
    differences: Array,
) -> None:
    """Below a line of zeros, `totals` gets the least cost of a path to each pair, after `_PADDING`.

    `own` and `jumps` are room for one item's differences, and for its cheapest jumps.
    """
    rows, never = len(path), np.float32(np.inf)
    for row in range(rows):
        start, count, above, line = (
            starts[row],
            ends[row] - starts[row],
            totals[row],
            totals[row + 1],
        )
        _differences(first, row, second, costs, start, count, own)
        least = never
        for j in range(starts[max(row - 1, 0)], start):
            least = above[uint64(j)] if above[uint64(j)] < least else least
        for j in range(count):
            least = above[uint64(start + j)] if above[uint64(start + j)] < least else least
            jumps[j] = least
        for j in range(count):
            a, b = above[uint64(start + j + 2)], above[uint64(start + j + 1)] + costs.skip
            c, d = above[uint64(start + j + 3)] + costs.repeat, jumps[j] + costs.jump
            a, c = a if a < b else b, c if c < d else d
            line[uint64(start + j + _PADDING)] = own[j] + (a if a < c else c)
        for j in range(_PADDING):
            line[uint64(start + j)] = never
        for j in range(start + count, ends[min(row + 1, rows - 1)]):
            line[uint64(j + _PADDING)] = never

    at, is_jump = ends[rows - 1] + _PADDING + 2, True
    for row in range(rows - 1, -1, -1):
        above, line = totals[row], totals[row + 1]
        if is_jump:
            limit, at = at - 2, starts[row] + _PADDING
            for j in range(at, limit):
                at = j if line[j] < line[at] else at
        path[row] = at - _PADDING
        _differences(first, row, second, costs, at - _PADDING, np.int64(1), own)
        differences[row], total, is_jump = own[0], line[at], False
        if above[at - 1] + own[0] == total:
            at -= 1
        elif above[at - 2] + costs.skip + own[0] == total:
            at -= 2
        else:
            is_jump = above[at] + costs.repeat + own[0] != total
