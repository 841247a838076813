"""A well's suite of logs is taken from its columns. One bad curve costs that curve only."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from lithodask.errors import InputError
from lithodask.ingest.runs.cells import UNREADABLE, without_codes
from lithodask.ingest.runs.columns import Column
from lithodask.ingest.runs.curves import (
    Conversion,
    CurveError,
    Logs,
    choose_unit,
    median_of,
    on_stored_scale,
    within,
    without_impossible,
)
from lithodask.ingest.runs.extract import Rows
from lithodask.ingest.runs.layout import Layout
from lithodask.ingest.runs.matching import scale_of
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.runs.units import UnitChoice
from lithodask.wells.catalogue import Curve
from lithodask.wells.hole import HOLE_CURVES
from lithodask.wells.names import name_key, unit_key
from lithodask.wording import listed

_FEWEST_TO_JUDGE = 3


@dataclass
class Suite:
    """The curves of one run, and what is in doubt about them."""

    curves: dict[str, np.ndarray] = field(default_factory=dict)
    """In their stored units. One whose unit is not sure still has its impossible readings."""
    units: dict[str, UnitChoice] = field(default_factory=dict)
    set_aside: dict[str, str] = field(default_factory=dict)
    trusted: dict[str, str] = field(default_factory=dict)
    """The curves that others may be judged by: the catalogue's name for each, and the job's."""


@dataclass
class _CurveResult:
    """What came of one curve's columns."""

    notes: Notes
    column: Column | None = None
    values: np.ndarray | None = None
    conversion: Conversion | None = None
    fault: str = ""
    is_trusted: bool = False


class _Reader:
    """Tries each curve's candidate columns in turn."""

    def __init__(self, rows: Rows, layout: Layout, rules: Rules) -> None:
        self.rows, self.layout, self.rules = rows, layout, rules
        self.attempts: dict[str, _CurveResult] = {}
        self._numbers: dict[Column, tuple[np.ndarray, int]] = {}

    def numbers(self, column: Column) -> tuple[np.ndarray, int]:
        """With NaN for null codes, and the count of those that were not declared."""
        if column not in self._numbers:
            raw = self.rows.table[column.slot].to_numpy()
            self._numbers[column] = without_codes(raw, self.layout.null_codes)
        return self._numbers[column]

    def attempt(self, curve: Curve) -> None:
        """Takes the first column that can be trusted, judged by the curves taken so far."""
        self.attempts.pop(curve.name, None)
        trusted = {name.upper(): one for name, one in self.attempts.items() if one.is_trusted}
        logs = {name: one.values for name, one in trusted.items() if one.values is not None}
        units = {name: one.conversion.unit.name for name, one in trusted.items() if one.conversion}
        taken = {other.column for other in self.attempts.values()}
        attempt = _CurveResult(Notes())
        for column in self.layout.candidates[curve.name]:
            if column in taken and any(map(column.is_called, curve.borrows)):
                continue
            try:
                if self._take(curve, column, logs, units, attempt):
                    break
            except CurveError as error:
                attempt.fault = attempt.fault or str(error)
        self.attempts[curve.name] = attempt

    def _take(
        self, curve: Curve, column: Column, logs: Logs, units: dict[str, str], attempt: _CurveResult
    ) -> bool:
        """Whether the column serves as the curve. Raises CurveError if it cannot be trusted."""
        values, undeclared = self.numbers(column)
        fault = self.rows.faults.get(column.slot)
        if fault and (self.rows.table[column.slot].to_numpy() == UNREADABLE).any():
            raise CurveError(fault)
        present = values[~np.isnan(values)]
        if not len(present):
            attempt.notes.add(f"{column.heading} holds no numbers")
            return False
        if curve.zero_fill and len(present) >= _FEWEST_TO_JUDGE and not present.any():
            raise CurveError(f"{column.heading} holds only zeros; `ignore` it")
        is_named_by_user = any(map(column.is_called, self.rules.own_names(curve)))
        if column.plain in curve.also_mud and not is_named_by_user and _is_mud(values, logs):
            attempt.notes.add(
                f"{column.heading} varies as little as the mud does, so it is not used"
            )
            return False
        conversion = choose_unit(curve, column, values, logs, units) if curve.units else None
        own_notes = Notes()
        values = self._converted(curve, column, values, conversion, own_notes)
        if np.isnan(values).all():
            raise CurveError(
                f"no reading of {column.heading} is possible for {curve.name}; `ignore` it"
            )
        attempt.notes.merge(own_notes)
        attempt.notes.count(f"{curve.name}: undeclared null codes and words made null", undeclared)
        attempt.column, attempt.values, attempt.conversion = column, values, conversion
        if conversion and (conversion.choice is None or conversion.choice.vote):
            attempt.is_trusted = within(median_of(curve, values) or 0, curve.typical)
        return True

    def _converted(
        self,
        curve: Curve,
        column: Column,
        values: np.ndarray,
        conversion: Conversion | None,
        notes: Notes,
    ) -> np.ndarray:
        how = conversion.note if conversion else ", as it stands"
        if conversion and conversion.unit.factor != 1:
            values = values * conversion.unit.factor
            how += f", converted to {curve.unit}" * (conversion.unit not in curve.mistakes)
        scale = scale_of(curve, column, self.layout.items, self.rules) if curve.scales else None
        if scale and scale.points:
            # A zero may fill a gap, and must stay one to be known for it.
            values = np.where(values == 0, 0, on_stored_scale(values, scale))
            how += f", moved from the {scale.name} scale to the {curve.scales[0].name} scale"
        elif scale:
            how += f", on the {scale.name} scale"
        is_guess = conversion is not None and not column.unit
        notes.add(f"{curve.name} from {column.heading}{how}", is_guess=is_guess)
        if conversion and conversion.doubt:
            notes.add(conversion.doubt, warn=True)
        if conversion and conversion.choice and conversion.choice.certainty != "sure":
            return values.astype(np.float32)
        return without_impossible(curve, values, notes)

    def misfits(self, curves: list[Curve]) -> Iterator[tuple[Curve, Column, float, float]]:
        """Each first column whose median does not suit its heading, with that and its factor."""
        for curve in curves:
            column = self.layout.candidates[curve.name][0]
            attempt = self.attempts[curve.name]
            if curve.units and not (attempt.is_trusted and not attempt.notes.warnings):
                stated = curve.units.get(unit_key(column.unit))
                median = median_of(curve, self.numbers(column)[0])
                factors = [unit.factor for unit in ([stated] if stated else curve.guesses)]
                if median and not any(within(median * f, curve.believed) for f in factors):
                    yield curve, column, median, factors[0]


def _is_mud(values: np.ndarray, logs: Logs) -> bool:
    """The mud's resistivity drifts with temperature, while the rock's follows the deep log."""

    def spread(log: np.ndarray) -> float:
        return float(np.ptp(np.log(np.percentile(log, [5, 95]))))

    deep = logs.get("RDEEP", np.full(len(values), np.nan))
    both = (values > 0) & (deep > 0)
    own = values[both] if both.sum() >= _FEWEST_TO_JUDGE else values[values > 0]
    if len(own) < _FEWEST_TO_JUDGE or spread(own) > np.log(3):
        return False
    if both.sum() >= _FEWEST_TO_JUDGE:
        is_far_below = np.median(own) < np.median(deep[both]) / 2 or not spread(own)
        return bool(is_far_below and spread(own) < spread(deep[both]) / 4)
    steps = np.diff(own)
    return bool(np.median(own) < 5 and spread(own) < 0.2 and (steps.min() >= 0 or steps.max() <= 0))


def _check_not_shifted(reader: _Reader, curves: list[Curve]) -> None:
    """Refuses the run if curves are unreadable where they stand, and fit each other's headings."""
    if not any(attempt.fault for attempt in reader.attempts.values()):
        return
    misfits = list(reader.misfits(curves))
    moved = [
        column
        for _, column, median, _ in misfits
        if any(c != column and within(median * f, other.believed) for other, c, _, f in misfits)
    ]
    if len(moved) > 1 or (moved and len(misfits) > 2):
        names = listed(list(dict.fromkeys(column.heading for _, column, *_ in misfits)))
        raise InputError(
            f"the readings under {names} suit each other's names better than their own, so the"
            " columns seem shifted; mend the header, or `ignore` those columns"
        )


def read_suite(
    rows: Rows, layout: Layout, rules: Rules, needed: Collection[str], notes: Notes
) -> Suite:
    """The curves of one well's rows; those that are `needed` have first choice of the columns."""
    reader = _Reader(rows, layout, rules)
    curves = [rules.catalogue.curve(name) for name in layout.candidates]
    order = sorted(curves, key=lambda c: (bool(c.also_mud), c.name not in needed, bool(c.borrows)))
    # The curves that are judged by others may be judged by each other, so they are read twice.
    judged = [curve for curve in order if curve.judged_by]
    for curve in [curve for curve in order if not curve.judged_by] + 2 * judged:
        reader.attempt(curve)
    _check_not_shifted(reader, curves)
    suite = Suite()
    for curve in curves:
        attempt = reader.attempts[curve.name]
        notes.merge(attempt.notes)
        if attempt.values is not None:
            suite.curves[curve.name] = attempt.values
            if attempt.fault:
                notes.add(f"another column is used for {curve.name}: {attempt.fault}")
        elif attempt.fault:
            suite.set_aside[curve.name] = attempt.fault
            notes.add(f"{curve.name} is set aside: {attempt.fault}")
        choice = attempt.conversion and attempt.conversion.choice
        if choice and (curve.guesses[1:] or choice.certainty != "sure"):
            suite.units[curve.name] = choice
        if attempt.is_trusted:
            suite.trusted[name_key(curve.name).upper()] = curve.name
    return suite


def read_hole_curves(
    rows: Rows, layout: Layout, rules: Rules, notes: Notes
) -> dict[str, np.ndarray]:
    """The curves that tell bad hole, of those that the job does not store.

    Nobody asked for them, so they bear on no other curve, and one in doubt is only noted.
    """
    stored = set(map(name_key, rules.stored.curves))  # under another name, a curve keeps its unit
    if not (wanted := [name for name in layout.of_hole if name_key(name) not in stored]):
        return {}
    reader, found = _Reader(rows, replace(layout, candidates=layout.of_hole), rules), {}
    for name in 2 * list(layout.of_hole):
        reader.attempt(rules.catalogue.curve(name))
    for name in wanted:
        attempt = reader.attempts[name]
        choice = attempt.conversion and attempt.conversion.choice
        if doubt := choice.question if choice and choice.certainty == "open" else attempt.fault:
            notes.add(f"bad hole is judged without {name}: {doubt}")
        elif attempt.values is not None:
            found[HOLE_CURVES[name]] = attempt.values
    return found
