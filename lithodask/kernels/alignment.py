"""The cheapest way to lay one sequence along another, by dynamic programming."""

from typing import NamedTuple

import numpy as np
from numba import njit

from lithodask.arrays import Array

_PADDING = 3  # the shortest jump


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


@njit(cache=True, nogil=True, error_model="numpy")
def _differences(
    first: Items, item: int, second: Items, start: int, costs: Costs, counts: Array, out: Array
) -> None:
    """Fill `out` with one item's difference from each of `second`'s, from `start` on."""
    zero, one, most = np.float32(0), np.float32(1), np.float32(costs.most)
    for j in range(len(out)):
        out[j] = counts[j] = zero
    for variable in range(len(first.values)):
        value, others = first.values[variable, item], second.values[variable, start:]
        if value == value:
            for j in range(len(out)):
                gap = abs(value - others[j])
                out[j] += (gap if gap < most else most) if gap == gap else zero
                counts[j] += one if gap == gap else zero
    unknown, penalty = np.float32(costs.unknown), np.float32(costs.tie)
    for j in range(len(out)):
        mean = out[j] / counts[j]
        out[j] = mean if counts[j] > zero else unknown
    for kind in range(len(first.ties)):
        tie, ties = first.ties[kind, item], second.ties[kind, start:]
        if tie >= 0:
            for j in range(len(out)):
                out[j] += penalty if ties[j] != tie else zero


@njit(cache=True, nogil=True)
def _running_least(values: Array, out: Array) -> None:
    so_far = values[0]
    for j in range(len(out)):
        so_far = values[j] if values[j] < so_far else so_far
        out[j] = so_far


@njit(cache=True, nogil=True)
def _add_cheapest_step(before: Array, least: Array, costs: Costs, out: Array) -> None:
    """`before` is the padded row above `out`, and `least` its running minimum."""
    repeat, skip, jump = np.float32(costs.repeat), np.float32(costs.skip), np.float32(costs.jump)
    for j in range(len(out)):
        a, b, c, d = before[j + 2], before[j + 1] + skip, before[j + 3] + repeat, least[j] + jump
        a, c = a if a < b else b, c if c < d else d
        out[j] += a if a < c else c


@njit(cache=True, nogil=True)
def _cheapest_totals(first: Items, second: Items, costs: Costs) -> Array:
    """Items of `first` by `_PADDING` and items of `second`: the least cost of a path to there."""
    rows, columns = first.values.shape[1], second.values.shape[1]
    totals = np.empty((rows, _PADDING + columns), np.float32)
    totals[:, :_PADDING] = np.inf
    least, counts = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for row in range(rows):
        _differences(first, row, second, 0, costs, counts, totals[row, _PADDING:])
        if row:
            _running_least(totals[row - 1], least)
            _add_cheapest_step(totals[row - 1], least, costs, totals[row, _PADDING:])
    return totals


@njit(cache=True, nogil=True)
def cheapest_path(first: Items, second: Items, costs: Costs) -> tuple[Array, Array]:
    """For each item of `first`, its match in `second`, and the difference between the two.

    Matches never go backwards, and may start and end anywhere. Neither sequence may be empty.
    Time is the product of the two lengths, and memory four bytes times that product.
    """
    totals, rows = _cheapest_totals(first, second, costs), first.values.shape[1]
    steps = np.array([costs.repeat, 0, costs.skip], np.float32)
    path, differences = np.empty(rows, np.int16), np.empty(rows, np.float32)
    at, count = int(np.argmin(totals[-1])), np.empty(1, np.float32)
    for row in range(rows - 1, -1, -1):
        path[row] = at - _PADDING
        _differences(first, row, second, at - _PADDING, costs, count, differences[row : row + 1])
        for back in (1, 2, 0):
            if totals[row - 1, at - back] + steps[back] + differences[row] == totals[row, at]:
                at -= back
                break
        else:
            at = int(np.argmin(totals[row - 1, : at - 2]))
    return path, differences
