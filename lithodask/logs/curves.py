"""A column's numbers become a curve in its stored unit."""

from collections.abc import Iterable

import numpy as np

from lithodask.errors import InputError
from lithodask.logs.catalogue import Curve, Unit
from lithodask.logs.layout import Column
from lithodask.logs.names import unit_key
from lithodask.logs.table import Notes

_SUSPECT_SHARE = 0.2
_ENOUGH_FOR_A_MEDIAN = 2000


class CurveError(InputError):
    """One column cannot be trusted as the curve that its name suggests."""


def _telling(curve: Curve, values: np.ndarray) -> np.ndarray:
    """The readings that say something of the unit: zeros in a density log say nothing."""
    telling = values[values > 0] if curve.possible[0] >= 0 else values[~np.isnan(values)]
    return telling[:: 1 + len(telling) // _ENOUGH_FOR_A_MEDIAN]


def fitting_units(curve: Curve, values: np.ndarray) -> list[Unit]:
    """The units in which these readings are typical of the curve."""
    telling = _telling(curve, values)
    if not len(telling):
        return []
    median, high = np.percentile(telling, [50, 90])
    fitting = {
        unit.factor: unit
        for unit in reversed(curve.guesses)
        if _within(median * unit.factor, curve.typical) and high * unit.factor <= curve.possible[1]
    }
    return list(reversed(fitting.values()))


def _within(value: float, ends: tuple[float, float]) -> bool:
    return ends[0] <= value <= ends[1]


def _choose_unit(curve: Curve, column: Column, values: np.ndarray, hint: list[Unit]) -> Unit:
    telling = _telling(curve, values)
    median = float(np.median(telling)) if len(telling) else None
    setting = f"set `units: {{{column.name}: UNIT}}`"
    if not column.unit:
        fitting = fitting_units(curve, values) if len(telling) else list(curve.guesses[:1])
        if len(fitting) > 1 and len(hint) == 1 and hint[0] in fitting:
            return hint[0]
        if len(fitting) == 1:
            return fitting[0]
        start = f"{column.heading} has no unit, and its median of {median:.4g}"
        if fitting:
            raise CurveError(f"{start} fits {_names(fitting, 'and')}; {setting}")
        raise CurveError(
            f"{start} is not typical of {curve.name} in {_names(curve.guesses, 'or')};"
            f" {setting}, or `ignore` it"
        )
    unit = curve.units.get(unit_key(column.unit))
    if unit is None:
        raise CurveError(
            f"{column.heading} is in '{column.unit}', which is no known unit of {curve.name};"
            f" {setting} to {_names(curve.units.values(), 'or')}, or add it to `catalogue`"
        )
    if median is None or _within(median * unit.factor, curve.believed):
        return unit
    start = f"{column.heading} is said to be in {column.unit}, but its median of {median:.4g}"
    others = [other for other in fitting_units(curve, values) if other.factor != unit.factor]
    is_possible = _within(median * unit.factor, curve.possible)
    if others and not (column.unit_given and is_possible):
        raise CurveError(f"{start} is typical of {_names(others, 'or')}; {setting}")
    if not is_possible:
        raise CurveError(
            f"{start} is impossible for {curve.name}; check that the columns match their names,"
            f" then {setting}, or `ignore` it"
        )
    return unit


def _names(units: Iterable[Unit], joint: str) -> str:
    return f" {joint} ".join(dict.fromkeys(unit.name for unit in units))


def convert(
    curve: Curve, column: Column, values: np.ndarray, hint: list[Unit], notes: Notes
) -> np.ndarray:
    """`hint` holds the units that fit the column over all the wells of its table."""
    taken = f"{curve.name} from {column.heading}"
    if curve.units:
        unit = _choose_unit(curve, column, values, hint)
        values = values * unit.factor if unit.factor != 1 else values
        taken += (
            f" [{unit.name}]" if column.unit else f", no unit stated, {unit.name} by its median"
        )
        taken += f", converted to {curve.unit}" if unit.factor != 1 else ""
    else:
        taken += ", as it stands"
    notes.add(taken)
    impossible = (values < curve.possible[0]) | (values > curve.possible[1])
    if count := int(np.count_nonzero(impossible)):
        many = count > _SUSPECT_SHARE * np.count_nonzero(~np.isnan(values))
        notes.count(f"{curve.name}: impossible readings made null", count, bool(many))
        values = np.where(impossible, np.nan, values)
    return values.astype(np.float32)
