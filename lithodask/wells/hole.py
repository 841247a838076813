"""Bad hole: where the wall is too far off or too rough for a tool's pad to read the rock."""

import numpy as np

from lithodask.arrays import Array

HOLE_CURVES = {"CALI": "hole caliper", "BS": "hole bit size", "DRHO": "hole density correction"}
"""What it is judged from, and the name that each has in a run when `curves` does not list it."""
PAD_CURVES = ("RHOB", "PEF", "NPHI")
MOST_ENLARGEMENT = 2.0
"""Inches over the bit size."""
MOST_CORRECTION = 0.15
"""g/cm3 of DRHO, either way."""

_CELL = 5.0  # metres
_SIZES = np.geomspace(2, 40, 150)  # inches, 2% apart
_TIGHT_COST = 5.0  # a caliper is often over the gauge, and seldom under it
_SECTION_COST = 5.0  # so that a washout of some tens of metres is not taken for a section


def _staircase(over: Array) -> Array:
    """The size for each cell, from the log of the caliper over each size (rows) in each cell."""
    # The cap keeps a closed caliper, or one in casing, from narrowing all of the hole below it.
    cost = np.where(over > 0, over, np.minimum(-_TIGHT_COST * over, 0.6)).cumsum(axis=1)
    wider = np.full(cost.shape, np.inf)  # the least cost down to a cell, ending in a wider size
    for size in range(len(cost) - 2, -1, -1):
        wider[size] = np.minimum(wider[size + 1], cost[size + 1])
        saving = np.minimum.accumulate(wider[size] + _SECTION_COST - cost[size])
        cost[size, 1:] += np.minimum(saving[:-1], 0)
    sizes, end = np.empty(cost.shape[1], int), cost.shape[1]
    while end:
        size = int(sizes[end]) + 1 if end < len(sizes) else 0
        size += int(cost[size:, end - 1].argmin())
        steps = np.flatnonzero(wider[size, : end - 1] + _SECTION_COST < cost[size, : end - 1])
        start = steps[-1] + 1 if len(steps) else 0
        sizes[start:end], end = size, start
    return sizes


def section_gauge(depth: Array, caliper: Array) -> Array:
    """The bit size that the caliper points to, in inches, at each depth in metres.

    It is the staircase that best follows the caliper's low side and never widens downwards.
    NaN where the caliper has no reading.
    """
    gauge, known = np.full(len(depth), np.nan), caliper > 0
    if not known.any():
        return gauge
    _, starts, cell = np.unique(depth[known] // _CELL, return_index=True, return_inverse=True)
    # One sort orders the cells, and the readings within each.
    span = 2 * float(caliper[known].max())
    ordered = caliper[known][np.argsort(cell * span + caliper[known])]
    low = ordered[starts + np.bincount(cell) // 4]
    narrowest, widest = np.searchsorted(_SIZES, [low.min(), low.max()])
    sizes = _SIZES[max(narrowest - 1, 0) : widest + 1]
    gauge[known] = sizes[_staircase(np.log(low / sizes[:, None]))][cell]
    return gauge


def bad_hole(
    depth: Array,
    caliper: Array | None = None,
    bit_size: Array | None = None,
    density_correction: Array | None = None,
) -> Array:
    """1 where the hole is bad, 0 where it is good, and NaN with neither caliper nor DRHO.

    Depths are rising metres, sizes inches, and DRHO g/cm3. The section's gauge stands in wherever
    there is no bit size.
    """
    caliper, bit_size, correction = (
        np.full(len(depth), np.nan) if log is None else log
        for log in (caliper, bit_size, density_correction)
    )
    if not (has_size := bit_size > 0).all():
        bit_size = np.where(has_size, bit_size, section_gauge(depth, caliper))
    is_bad = (caliper - bit_size > MOST_ENLARGEMENT) | (np.abs(correction) > MOST_CORRECTION)
    return np.where(np.isnan(caliper) & np.isnan(correction), np.nan, is_bad)
