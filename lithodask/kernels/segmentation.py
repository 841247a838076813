"""The cheapest sequence of states along a well, by the Viterbi algorithm."""

import numpy as np
from numba import njit

from lithodask.arrays import Array


@njit(cache=True, nogil=True)
def cheapest_states(costs: Array, switch: Array) -> Array:
    """A state for each row of `costs`, which is rows by states.

    `switch[row]` is paid where a row's state differs from that of the row after it.
    """
    totals, states = costs.astype(np.float64), np.empty(len(costs), np.int16)
    for row in range(1, len(totals)):
        by_switching = totals[row - 1].min() + switch[row - 1]
        for state in range(totals.shape[1]):
            totals[row, state] += min(totals[row - 1, state], by_switching)
    for row in range(len(totals) - 1, -1, -1):
        states[row] = np.argmin(totals[row])
        if row + 1 < len(totals):
            below = states[row + 1]
            if totals[row, below] <= totals[row, states[row]] + switch[row]:
                states[row] = below
    return states
