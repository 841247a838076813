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


def section_gauge(depth: Array, caliper: Array) -> Array:
    """The bit size that the caliper points to, in inches, at each depth in metres.

    It is the staircase that best follows the caliper's low side and never widens downwards.
    NaN where the caliper has no reading.
    """
    gauge, known = np.full(len(depth), np.nan), caliper > 0
    if not known.any():
        return gauge
    _, starts, cell = np.unique(depth[known] // _CELL, return_index=True, return_inverse=True)
    ordered = caliper[known][np.lexsort((caliper[known], cell))]
    low = ordered[starts + np.bincount(cell) // 4]
    over = np.log(low[:, None] / _SIZES)
    # The cap keeps a closed caliper, or one in casing, from narrowing all of the hole below it.
    cost = np.where(over > 0, over, np.minimum(-_TIGHT_COST * over, 0.6))
    for at in range(1, len(cost)):
        from_wider = np.minimum.accumulate(cost[at - 1, ::-1])[::-1] + _SECTION_COST
        cost[at] += np.minimum(cost[at - 1], from_wider)
    size = np.full(len(cost), cost[-1].argmin())
    for at in range(len(cost) - 2, -1, -1):
        own = size[at + 1]
        wider = own + cost[at, own:].argmin()
        size[at] = wider if cost[at, wider] + _SECTION_COST < cost[at, own] else own
    gauge[known] = _SIZES[size][cell]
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
