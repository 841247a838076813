"""The cheapest way to lay one sequence along another, by dynamic programming.

Costs are whole numbers of 16 bits, so that the processor works on sixteen pairs at once. For that,
the second sequence is cut into `_LANES` stretches, which are interleaved: the item before any item
then lies `_LANES` places before it, and a running minimum no longer waits for its last step.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy import int16, uint16, uint32

from lithodask.arrays import Array

STEPS = 60
"""Costs are counted in steps, so many to the unit, and values in quarters of a step."""
LARGEST = 40.0
"""A value further from zero counts as this."""
_LANES = 16
_BEFORE = 2 * _LANES  # places that repeat the last two items of each earlier stretch
_AT_ONCE = 5  # variables that are compared in one pass
_MISSING = 2**14 - 1  # the two sequences take opposite signs, so it is far from everything
_BEHIND = 60_000  # a path that trails the best by more steps is taken to trail by these
_NEVER = 64_000


class Costs(NamedTuple):
    """What a path pays, in the units of the values. None may exceed 5."""

    repeat: float = 0.25
    """For matching an item to the same one as the item before it."""
    skip: float = 0.15
    """For passing over one item."""
    jump: float = 3.0
    """For passing over any more. It is at least as much as each of the two above."""
    most: float = 3.0
    """The largest difference that one variable can add."""
    unknown: float = 1.0
    """The difference between two items with no variable in common."""
    tie: float = 0.25
    """For each of an item's ties that its match does not share."""


class Items(NamedTuple):
    """A sequence of fewer than 2**15 items."""

    values: Array
    """At most 25 variables by items; NaN where missing."""
    ties: Array
    """Kinds of tie by items, int16; negative for none."""


def cheapest_path(first: Items, second: Items, costs: Costs) -> tuple[Array, Array]:
    """For each item of `first`, its match in `second`, and the difference between the two.

    That is the mean gap in the variables that both have, plus the cost of their ties, rounded to
    `STEPS`. Matches never go backwards, and may start and end anywhere. Neither sequence may be
    empty. Time is the product of the two lengths, and memory two bytes times that product. A path
    that trails the best so far by over 1,000 is forgiven the excess, and so may be chosen wrongly.
    """
    rows, columns = first.values.shape[1], second.values.shape[1]
    if (len(first.values), len(first.ties)) != (len(second.values), len(second.ties)):
        raise ValueError("the two sequences have different variables")  # the loops check no bounds
    length = max(2, -(-columns // _LANES))
    items = np.arange(length * _LANES, dtype="u2").reshape(_LANES, length).T.ravel()  # by place
    own = _rounded(first, _MISSING)
    other = Items(*(part.take(items, 1, mode="clip") for part in _rounded(second, -_MISSING)))
    totals = np.empty((rows + 1, _BEFORE + len(items)), "u2")
    totals[0], room = 0, np.zeros((6, _LANES + len(items)), "u2")
    paid, lowered = Costs._make(round(STEPS * cost) for cost in costs), np.empty(rows, "u2")
    _fill_totals(own, other, items < columns, paid, room, totals, lowered)
    path, steps = np.empty(rows, np.int16), np.empty(rows, np.float32)
    _trace_back(totals, lowered, items, paid, int(totals[-1, _BEFORE:].argmin()), path, steps)
    return path, steps / STEPS


def _rounded(items: Items, missing: int) -> Items:
    variables, length = items.values.shape
    values = np.full((variables + -variables % _AT_ONCE, length), missing, np.int16)
    scaled = np.rint(items.values.astype(np.float32).clip(-LARGEST, LARGEST) * (4 * STEPS))
    np.copyto(values[:variables], scaled, "unsafe", where=~np.isnan(scaled))
    return Items(values, np.ascontiguousarray(items.ties, np.int16))


@njit(cache=True, nogil=True, error_model="numpy")
def _fill_totals(
    first: Items,
    second: Items,
    is_item: Array,
    costs: Costs,
    room: Array,
    totals: Array,
    lowered: Array,
) -> None:
    """Below a line of zeros: the least cost of a path to each pair, less all `lowered` so far.

    The inner loop takes a missing variable for the largest gap. `starts`, `scales` and `offsets`
    turn that sum into the difference, for as long as the items have the same variables and ties.
    """
    own, other, places = first.values, second.values, len(is_item)
    starts, scales, offsets, gaps = room[0], room[1], room[2], room[3]
    jumps, least = room[4], room[5]  # running minima, of the line above and of this one
    most, skip = int16(4 * costs.most), uint16(costs.skip)
    repeat, jump = uint16(costs.repeat), uint16(costs.jump)
    for row in range(own.shape[1]):
        is_new = row == 0
        for variable in range(len(own)):
            is_new |= (own[variable, row] == _MISSING) != (own[variable, row - 1] == _MISSING)
        for kind in range(len(first.ties)):
            is_new |= first.ties[kind, row] != first.ties[kind, row - 1]
        if is_new:
            counts = gaps  # of the variables that both have; the room is free here
            for i in range(places):
                counts[i] = 0
            for variable in range(len(own)):
                for i in range(places if own[variable, row] != _MISSING else 0):
                    counts[i] += other[variable, i] != -_MISSING
            for i in range(places):
                known = counts[i]
                starts[i] = 2 * known - (len(own) - known) * most  # the first part rounds
                # To divide by 4 x `known`, a sum is multiplied by this and loses its last 16 bits.
                scales[i] = uint16(np.float32(2**14) / np.float32(known) + 0.99) if known else 0
                offsets[i] = (0 if known else costs.unknown) if is_item[i] else _NEVER - _BEHIND
            for kind in range(len(first.ties)):
                tie = first.ties[kind, row]
                for i in range(places if tie >= 0 else 0):
                    offsets[i] += costs.tie if second.ties[kind, i] != tie else 0

        above, line, lowest = totals[row], totals[row + 1], uint16(_NEVER)
        for i in range(_BEFORE):
            above[i] = above[places + i - 1]
        above[0] = above[_LANES] = _NEVER if row else 0  # a path may start anywhere
        for lane in range(_LANES):
            jumps[lane], lowest = lowest, min(lowest, least[places + lane])
            least[lane] = _NEVER
        lowered[row], sums = lowest, starts
        for start in range(0, len(own) - _AT_ONCE, _AT_ONCE):
            values, theirs = _five(own, start, row), other[start:]
            for i in range(places):
                gaps[i] = _added(sums[i], values, theirs, i, most)
            sums = gaps
        values, theirs = _five(own, len(own) - _AT_ONCE, row), other[len(own) - _AT_ONCE :]
        for i in range(places):
            summed = _added(sums[i], values, theirs, i, most)
            difference = uint16(uint32(uint32(summed) * uint32(scales[i])) >> 16) + offsets[i]
            same = above[i + _BEFORE]
            jumps[i + _LANES] = earlier = min(jumps[i], same)
            near = min(above[i + _LANES], uint16(above[i] + skip))
            far = min(uint16(same + repeat), uint16(earlier + jump))
            total = uint16(min(uint16(min(near, far) - lowest), uint16(_BEHIND)) + difference)
            line[i + _BEFORE], least[i + _LANES] = total, min(least[i], total)


@njit(nogil=True)
def _five(values: Array, start: int, row: int) -> tuple:
    some = values[start:, row]
    return some[0], some[1], some[2], some[3], some[4]


@njit(nogil=True)
def _added(total: Any, values: tuple, others: Array, place: int, most: Any) -> Any:
    """The total with the gaps of five variables."""
    for variable in range(_AT_ONCE):
        gap = int16(values[variable] - others[variable, place])
        total = uint16(total + min(max(gap, int16(-gap)), most))
    return total


@njit(cache=True, nogil=True)
def _trace_back(
    totals: Array, lowered: Array, items: Array, costs: Costs, place: int, path: Array, steps: Array
) -> None:
    """From a `place` in the last line. `items` is the item at each place."""
    length, at = len(items) // _LANES, np.int64(items[place])
    for row in range(len(path) - 1, -1, -1):
        above, here = totals[row], _BEFORE + at % length * _LANES + at // length
        came, least = at - 1, np.int64(above[here - _LANES])
        if above[here - _BEFORE] + costs.skip < least:
            came, least = at - 2, above[here - _BEFORE] + costs.skip
        if above[here] + costs.repeat < least:
            came, least = at, above[here] + costs.repeat
        if lowered[row] + costs.jump < least:
            total, item = divmod(_cheapest_before(at - 2, above, items), 2**16)
            if total + costs.jump < least:
                came, least = item, total + costs.jump
        behind = min(least - np.int64(lowered[row]), _BEHIND)
        path[row], steps[row], at = at, totals[row + 1, here] - behind, came


@njit(nogil=True)
def _cheapest_before(item: Any, line: Array, items: Array) -> Any:
    """The least total among the earlier items, with its item in the last 16 bits."""
    best = none = uint32(2**32 - 1)
    for i in range(len(items)):
        both = uint32(uint32(line[i + _BEFORE]) << 16 | items[i])
        best = min(best, both if np.int32(items[i]) < np.int32(item) else none)
    return np.int64(best)
