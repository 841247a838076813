"""Depths: in metres, rising and distinct."""

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa

from lithodask.ingest.runs.cells import to_number, without_codes
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.runs.units import UnitChoice
from lithodask.wells.catalogue import Catalogue, has_pattern
from lithodask.wells.names import as_yaml, unit_key

_BESIDE = 10
"""A depth of -999.25 is a depth if another lies within this many of the file's units."""


def to_metres(depth: np.ndarray, metres_per_unit: float) -> np.ndarray:
    # Rounding makes 1500.5 ft the very number that 457.3524 m is.
    return depth if metres_per_unit == 1 else np.round(depth * metres_per_unit, 9)


def missing_depths(depth: np.ndarray, declared: list[float]) -> np.ndarray:
    """Where a null code stands in place of a depth, far from every true one."""
    coded = np.isnan(without_codes(depth, declared)[0])
    if not coded.any():
        return coded
    coded &= (depth < 0) | (depth > 1e29) | (np.isin(depth, declared) & (depth != 0))
    for code in np.unique(depth[coded & np.isfinite(depth)]):
        if (np.abs(depth[~coded] - code) <= _BESIDE).any():
            coded &= depth != code
    return coded | np.isnan(depth)


def downwards(depth: np.ndarray) -> int:
    """The sign that makes depths grow downwards: -1 where they are written as negative."""
    return -1 if np.median(depth) < 0 and -depth.min() > depth.max() else 1


def infer_depth_unit(
    heading: str,
    depth: np.ndarray,
    other_units: Iterable[str],
    items: Mapping[str, str],
    catalogue: Catalogue,
) -> UnitChoice:
    """What the step, the range, the other units and the header say of a depth that has no unit."""
    clues = catalogue.depth_clues
    steps = np.diff(np.unique(depth))
    # The mean of the usual steps undoes the rounding of 0.1524 to 0.15 and 0.16.
    usual = steps[steps < 1.5 * np.median(steps)] if len(steps) else steps
    step = usual.mean() if len(usual) else np.nan
    is_even = 2 * np.isclose(steps, step, rtol=0.08).sum() > len(steps)
    if is_even and np.isclose(step, clues.metric_steps, rtol=0.004).any():
        return UnitChoice(heading, ["m"])
    has_feet_step = is_even and np.isclose(step, clues.feet_steps, rtol=0.001).any()
    spellings = {key: unit.name for c in catalogue.curves.values() for key, unit in c.units.items()}
    stated = {unit_key(spellings.get(key, key)) for key in map(unit_key, other_units)}
    is_metric = bool(stated.intersection(map(unit_key, clues.metric_units)))
    us_kinds = sum(bool(stated.intersection(map(unit_key, kind))) for kind in clues.us_units)
    us_kinds += any(has_pattern(us, items.get(key, "")) for key, us in clues.us_items.items())
    deepest = np.abs(depth).max()
    is_deep = deepest > clues.deepest_in_metres
    has_us_units = has_feet_step and us_kinds > 0 and not is_metric
    if has_feet_step and (is_deep or (has_us_units and us_kinds > 1)):
        return UnitChoice(heading, ["ft", "m"], "likely")
    is_deep |= has_feet_step and not is_metric and deepest > clues.rare_in_metres
    why = (
        f"it reaches {deepest:.0f}, which points"
        if is_deep
        else f"its step of {step:.3g} and the file's other units or its header point"
        if has_us_units
        else "other logs of its field are in feet, which points"
    )
    question = (
        f"{heading} has no unit, and {why} to feet; set `units: {{{as_yaml(heading)}: ft}}` or m"
    )
    if is_deep or has_us_units:
        return UnitChoice(heading, ["m", "ft"], "open", question)
    units = ["m", "ft"] if has_feet_step and not is_metric else ["m"]
    return UnitChoice(heading, units, "guess", question)


def note_early_end(depth: np.ndarray, stop: str, notes: Notes) -> None:
    """Warn if the depths, in the file's order and unit, end short of the header's STOP."""
    end = without_codes(np.array([to_number(stop)]), [0])[0][0]
    if len(depth) > 1 and (span := depth[-1] - depth[0]):
        # Headers round their depths, so a few steps say nothing.
        missing_steps = (end - depth[-1]) / span * (len(depth) - 1)
        if missing_steps > 1.5 and abs(end - depth[-1]) >= 1:
            ends = f"its data end at {depth[-1]:.7g}, short of the header's STOP of {end:.7g}"
            notes.add(f"{ends}; check that the file is whole", warn=True)


def is_present(column: pa.ChunkedArray) -> np.ndarray:
    return ~column.is_null(nan_is_null=True).to_numpy()


def sorted_by_depth(samples: pa.Table, notes: Notes) -> pa.Table:
    """Sort by depth. Of rows at one depth, each column takes the first value in the file."""
    depth = samples["depth"].to_numpy()
    steps = np.diff(depth)
    if (steps > 0).all():
        return samples
    if (steps < 0).any():
        notes.add("logged upwards; sorted" if (steps <= 0).all() else "rows sorted by depth")
    order = np.argsort(depth, kind="stable")
    samples = samples.take(order)
    starts = np.flatnonzero(np.diff(depth[order], prepend=-np.inf) > 0)
    repeats = len(depth) - len(starts)
    if not repeats:
        return samples
    many = repeats > max(10, len(depth) // 4)
    doubt = " (if they are of several wells, set `columns: {well: NAME}`)" if many else ""
    notes.count(f"rows at a repeated depth merged, the first reading kept{doubt}", repeats, many)
    settled = {}
    for name in samples.column_names:
        rows = np.where(is_present(samples[name]), np.arange(len(depth)), len(depth))
        first = np.minimum.reduceat(rows, starts)
        settled[name] = samples[name].take(np.where(first < len(depth), first, starts))
    return pa.table(settled)
