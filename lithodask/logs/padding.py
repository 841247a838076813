"""Stretches where a tool repeats its last reading."""

from collections.abc import Sequence

import numpy as np

_SHORTEST = 5
_SHORTEST_FOR_ONE_LOG = 20
"""One log in whole numbers can stand still for a while in uniform rock."""


def find_padding(formation_logs: Sequence[np.ndarray], rows: int) -> np.ndarray:
    """True where all the logs that have readings stand still together."""
    changes = np.zeros(rows, bool)
    changes[0] = True
    present = np.zeros(rows, np.uint8)
    for log in formation_logs:
        missing = np.isnan(log)
        changes[1:] |= (log[1:] != log[:-1]) & ~(missing[1:] & missing[:-1])
        present += ~missing
    lengths = np.diff(np.flatnonzero(changes), append=rows)
    length = np.repeat(lengths, lengths)
    return (present > 0) & (length >= np.where(present > 1, _SHORTEST, _SHORTEST_FOR_ONE_LOG))
