"""The cheapest way to lay one sequence along another, by dynamic programming."""

from typing import NamedTuple

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array

_PADDING = 3  # the shortest jump
_AT_ONCE = 5  # variables that are compared in one pass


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


def cheapest_path(first: Items, second: Items, costs: Costs) -> tuple[Array, Array]:
    """For each item of `first`, its match in `second`, and the difference between the two.

    That is the mean gap in the variables that both have, plus the cost of their ties. Matches never
    go backwards, and may start and end anywhere. Neither sequence may be empty. Time is the product
    of the two lengths, and memory four bytes times that product.
    """
    rows, columns = first.values.shape[1], second.values.shape[1]
    if (len(first.values), len(first.ties)) != (len(second.values), len(second.ties)):
        raise ValueError("the two sequences have different variables")  # the loops check no bounds
    totals, room = np.empty((rows + 1, _PADDING + columns), "f4"), np.empty((4, columns), "f4")
    totals[:, :_PADDING], totals[0] = np.inf, 0
    paid = Costs._make(np.array(costs, np.float32))
    _fill_totals(_padded(first), _padded(second), paid, room, totals)
    path, differences = np.empty(rows, np.int16), np.empty(rows, np.float32)
    _trace_back(totals, paid, int(totals[-1].argmin()), path, differences)
    return path, differences


def _padded(items: Items) -> Items:
    variables, length = items.values.shape
    values = np.full((variables + -variables % _AT_ONCE, length), np.nan, np.float32)
    values[:variables] = items.values
    return Items(values, np.ascontiguousarray(items.ties, np.int16))


@njit(cache=True, nogil=True, error_model="numpy")
def _fill_totals(first: Items, second: Items, costs: Costs, room: Array, totals: Array) -> None:
    """Below a line of zeros and after `_PADDING`: the least cost of a path to each pair of items.

    The inner loop takes a missing variable for the largest gap. `scales` and `offsets` turn that
    sum into the difference, and hold for as long as the items have the same variables and ties.
    """
    own, other, columns, zero = first.values, second.values, room.shape[1], np.float32(0)
    scales, offsets, jumps, gaps = room[0], room[1], room[2], room[3]
    for row in range(own.shape[1]):
        is_new = row == 0
        for variable in range(len(own)):
            is_new |= np.isnan(own[variable, row]) != np.isnan(own[variable, row - 1])
        for kind in range(len(first.ties)):
            is_new |= first.ties[kind, row] != first.ties[kind, row - 1]
        if is_new:
            for j in range(columns):
                known = zero
                for variable in range(len(own)):
                    known += np.float32(not np.isnan(own[variable, row] - other[variable, j]))
                scales[j] = scale = np.float32(1) / known if known else zero
                excess = (np.float32(len(own)) - known) * costs.most * scale
                offsets[j] = -excess if known else costs.unknown
            for kind in range(len(first.ties)):
                tie = first.ties[kind, row]
                for j in range(columns if tie >= 0 else 0):
                    offsets[j] += costs.tie if second.ties[kind, j] != tie else zero

        above, line, least = totals[row], totals[row + 1], np.float32(np.inf)
        for j in range(columns):
            jumps[j] = least = above[j] if above[j] < least else least
        most, skip, repeat, jump = costs.most, costs.skip, costs.repeat, costs.jump
        for start in range(0, len(own), _AT_ONCE):
            some, theirs = own[start:, row], other[start:]
            values = some[0], some[1], some[2], some[3], some[4]
            for j in range(columns):
                total = gaps[j] if start else zero
                for variable in range(_AT_ONCE):
                    gap = abs(values[variable] - theirs[variable, j])
                    total += gap if gap < most else most
                gaps[j] = total
        for j in range(columns):
            a, b = above[j + 2], above[j + 1] + skip
            c, d = above[j + 3] + repeat, jumps[j] + jump
            a, c = a if a < b else b, c if c < d else d
            line[j + _PADDING] = gaps[j] * scales[j] + offsets[j] + (a if a < c else c)


@njit(cache=True, nogil=True)
def _trace_back(totals: Array, costs: Costs, at: int, path: Array, differences: Array) -> None:
    for row in range(len(path) - 1, -1, -1):
        above, came = totals[row], at - 1
        least = above[came]
        if above[at - 2] + costs.skip < least:
            came, least = at - 2, above[at - 2] + costs.skip
        if above[at] + costs.repeat < least:
            came, least = at, above[at] + costs.repeat
        cheaper = np.int32(0)
        for j in range(at - 2):
            cheaper = np.int32(cheaper + (above[uint64(j)] + costs.jump < least))
        for j in range(at - 2 if cheaper else 0):
            if above[j] + costs.jump < least:
                came, least = j, above[j] + costs.jump
        path[row], differences[row], at = at - _PADDING, totals[row + 1, at] - least, came
