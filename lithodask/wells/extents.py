"""The stretch of a well that each row stands for, and so where its log has gaps."""

import numpy as np

TOUCHING = 1e-3
"""Rows less than this many metres apart have no gap between them."""
_GAP_STEPS = 1.5
_LONGEST_UNEVEN_STEP = 1.0  # metres; scattered samples say nothing of the rock between them
_LONE_STEP = 0.1


def _in_even_run(steps: np.ndarray) -> np.ndarray:
    """Three equal steps in a row are a logging run, even if the rest of the well has another."""
    equal = np.isclose(steps[1:], steps[:-1], rtol=0.02)
    starts = np.flatnonzero(equal[1:] & equal[:-1])
    even = np.zeros(len(steps), bool)
    even[starts[:, None] + np.arange(3)] = True
    return even


def extents(depth: np.ndarray, base: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tops and bases. A point reaches halfway to its neighbours, or half a step into a gap."""
    steps = np.diff(depth)
    usual = min(float(np.median(steps)), _LONGEST_UNEVEN_STEP) if len(steps) else _LONE_STEP
    if not (joined := steps <= _GAP_STEPS * usual).all():
        joined |= _in_even_run(steps)
    near = np.pad(np.where(joined, steps, np.nan), 1, constant_values=np.nan)
    own_step = np.nan_to_num(np.fmin(near[:-1], near[1:]), nan=usual)
    room = np.pad(steps, 1, constant_values=np.inf)
    above = np.where(np.isnan(near[:-1]), np.minimum(own_step, room[:-1]), near[:-1])
    below = np.where(np.isnan(near[1:]), np.minimum(own_step, room[1:]), near[1:])
    is_interval = base > depth
    tops = np.where(is_interval, depth, depth - above / 2)
    bases = np.where(is_interval, base, depth + below / 2)
    bases[:-1] = np.minimum(bases[:-1], tops[1:])
    return tops, bases
