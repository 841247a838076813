"""Means along a well, measured in metres, so that they hold across steps, gaps and intervals."""

import numpy as np
from numba import njit, uint64

from lithodask.arrays import Array


@njit(cache=True, nogil=True, error_model="numpy")
def _two_sided_means(values: Array, weights: Array, decay: Array, above: Array, out: Array) -> None:
    """Of each line of `values`. `decay` is from the row before."""
    rows = len(weights)
    for line in range(len(values)):
        total = weight = 0.0
        for row in range(rows):
            value = values[line, row]
            total = decay[row] * total + (weights[row] * value if value == value else 0.0)
            weight = decay[row] * weight + (weights[row] if value == value else 0.0)
            above[0, row], above[1, row] = total, weight
        total = weight = 0.0  # of the rows below
        for step in range(rows):
            at = uint64(rows - 1 - step)
            value = values[line, at]
            mean = (above[0, at] + total) / (above[1, at] + weight)
            out[line, at] = mean if value == value else np.nan
            total = decay[at] * (total + (weights[at] * value if value == value else 0.0))
            weight = decay[at] * (weight + (weights[at] if value == value else 0.0))


def running_mean(values: Array, steps: Array, weights: Array) -> Array:
    """Means whose weights fall by 1/e over each unit of `steps`, the distances between rows.

    Missing values count for nothing and stay missing.
    """
    lines, decay = np.ascontiguousarray(values.T, np.float32), np.zeros(len(values))
    decay[1:], means = np.exp(-np.asarray(steps, np.float64)), np.empty(lines.shape)
    _two_sided_means(lines, np.array(weights, np.float64), decay, np.empty((2, len(decay))), means)
    return means.T


def cells(depth: Array, base: Array) -> tuple[Array, Array]:
    """Each sample's middle and thickness; a point's is the distance to its nearer neighbour."""
    gaps = np.diff(depth, prepend=-np.inf, append=np.inf)
    spacing = np.minimum(gaps[:-1], gaps[1:])
    is_interval = base > depth
    middle = np.maximum.accumulate(np.where(is_interval, (depth + base) / 2, depth))
    return middle, np.clip(np.where(is_interval, base - depth, spacing), 1e-3, 1e3)
