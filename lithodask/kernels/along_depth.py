"""Means along a well, measured in metres, so that they hold across steps, gaps and intervals."""

import numpy as np
from numba import njit

from lithodask.arrays import Array


@njit(cache=True, nogil=True)
def _two_sided_means(values: Array, weights: Array, decay: Array) -> Array:
    rows, width = values.shape
    sums, totals = np.zeros((rows, width)), np.zeros((rows, width))
    for downwards in (True, False):
        carried, carried_weight = np.zeros(width), np.zeros(width)
        for step in range(rows):
            row = step if downwards else rows - 1 - step
            kept = 0.0 if step == 0 else decay[row - 1 if downwards else row]
            for column in range(width):
                known = values[row, column] == values[row, column]
                weight = weights[row] if known else 0.0
                value = weight * values[row, column] if known else 0.0
                # Each direction counts half of the sample itself.
                sums[row, column] += kept * carried[column] + value / 2
                totals[row, column] += kept * carried_weight[column] + weight / 2
                carried[column] = kept * carried[column] + value
                carried_weight[column] = kept * carried_weight[column] + weight
    for row in range(rows):
        for column in range(width):
            known = values[row, column] == values[row, column]
            sums[row, column] = sums[row, column] / totals[row, column] if known else np.nan
    return sums


def running_mean(values: Array, steps: Array, weights: Array) -> Array:
    """Means whose weights fall by 1/e over each unit of `steps`, the distances between rows.

    Missing values count for nothing and stay missing.
    """
    return _two_sided_means(
        np.ascontiguousarray(values, np.float32),
        np.ascontiguousarray(weights, np.float64),
        np.exp(-np.asarray(steps, np.float64)),
    )


def cells(depth: Array, base: Array) -> tuple[Array, Array]:
    """Each sample's middle and thickness; a point's is the distance to its nearer neighbour."""
    gaps = np.diff(depth, prepend=-np.inf, append=np.inf)
    spacing = np.minimum(gaps[:-1], gaps[1:])
    is_interval = base > depth
    middle = np.maximum.accumulate(np.where(is_interval, (depth + base) / 2, depth))
    return middle, np.clip(np.where(is_interval, base - depth, spacing), 1e-3, 1e3)
