"""A column's numbers become a curve in its stored unit, judged beside the well's other curves."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lithodask.errors import InputError
from lithodask.ingest.runs.columns import Column
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.runs.units import UnitChoice
from lithodask.wells.catalogue import Curve, NeutronScale, Range, Unit
from lithodask.wells.names import as_yaml, unit_key

_SUSPECT_SHARE = 0.2
_ENOUGH_FOR_A_MEDIAN = 2000
_SHORTEST_FILL = 5
_SHORTEST_RUN = 15

Logs = Mapping[str, np.ndarray]
"""A well's other curves on the same rows, in their stored units."""
Verdict = Literal["for", "against", "split", "none"]


class CurveError(InputError):
    """One column cannot be trusted as the curve that its name suggests."""


@dataclass(frozen=True)
class Conversion:
    """The unit that a column is read in, with the words for its note."""

    unit: Unit
    note: str
    choice: UnitChoice | None = None
    """None where the file's unit was wrong, so that it says nothing of other wells."""
    doubt: str = ""
    """A warning, where the readings contradict the unit that was stated."""


def within(value: float, ends: Range) -> bool:
    return ends[0] <= value <= ends[1]


def _median(values: np.ndarray) -> float:
    """Of numbers with no NaN. On so few, `np.median` takes several times as long."""
    ordered = np.sort(values)
    return float((ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2)


def _telling_rows(curve: Curve, values: np.ndarray) -> np.ndarray:
    """The rows that say something of the unit: zeros say nothing."""
    rows = np.flatnonzero(values > 0 if curve.possible[0] >= 0 else np.abs(values) > 0)
    return rows[:: 1 + len(rows) // _ENOUGH_FOR_A_MEDIAN]


def median_of(curve: Curve, values: np.ndarray) -> float | None:
    rows = _telling_rows(curve, values)
    return _median(values[rows]) if len(rows) else None


def _verdict(curve: Curve, values: np.ndarray, logs: Logs) -> Verdict:
    """What the other logs say of these readings, each over the rows that it shares with them."""
    median = _median(values)
    expected = list(curve.near.items())
    for rock in curve.rock:
        if within(median, rock["median"]):
            ranges = [(name, ends) for name, ends in rock.items() if name != "median"]
            expected += [ranges[0], *ranges]
    agreeing = []
    for name, ends in expected:
        if name in logs and (both := ~np.isnan(logs[name])).any():
            theirs = _median(logs[name][both])
            if name in curve.near:
                theirs = _median(values[both]) / theirs
            elif not abs(_median(values[both]) - median) <= 0.01 + 0.25 * abs(median):
                continue  # that log covers other rock than most of this one
            agreeing.append(within(theirs, ends))
    lead = 2 * sum(agreeing) - len(agreeing)
    return "none" if not agreeing else "for" if lead > 0 else "against" if lead < 0 else "split"


class _Readings:
    """A column's numbers, tried in one unit after another."""

    def __init__(self, curve: Curve, values: np.ndarray, rows: np.ndarray, logs: Logs) -> None:
        self.curve, self.values = curve, values[rows]
        self.logs = {name: logs[name][rows] for name in curve.judged_by & logs.keys()}
        self.median = _median(self.values)

    @functools.cached_property
    def high(self) -> float:
        return float(np.percentile(self.values, 90))

    def verdict(self, unit: Unit) -> Verdict:
        faintest = self.curve.faintest
        if faintest and np.percentile(np.abs(self.values), 90) * unit.factor < faintest:
            return "against"
        return _verdict(self.curve, self.values * unit.factor, self.logs)

    def is_in(self, ends: Range, unit: Unit) -> bool:
        return within(self.median * unit.factor, ends)

    def is_telltale(self, unit: Unit) -> bool:
        """Whether the median is one that only a certain kind of rock gives."""
        return any(self.is_in(rock["median"], unit) for rock in self.curve.rock)

    def fitting(self, units: Iterable[Unit], ends: Range) -> list[Unit]:
        """The units that put the median in a range, one for each factor."""
        by_factor: dict[float, Unit] = {}
        for unit in units:
            if self.is_in(ends, unit) and self.high * unit.factor <= self.curve.possible[1]:
                by_factor.setdefault(unit.factor, unit)
        return list(by_factor.values())

    def credible(self, units: Sequence[Unit]) -> list[Unit]:
        """The typical units that the other logs allow; failing those, any that they speak for."""
        verdicts = {unit: self.verdict(unit) for unit in self.fitting(units, self.curve.possible)}
        vouched = [unit for unit, verdict in verdicts.items() if verdict == "for"]
        allowed = ("for", "none") if vouched else ("for", "none", "split")
        typical = self.fitting(verdicts, self.curve.typical)
        return [unit for unit in typical if verdicts[unit] in allowed] or vouched

    def mistakes(self, unit: Unit) -> list[Unit]:
        """The double conversions that fit, unless nothing speaks against unusual rock."""
        if self.is_telltale(unit) and self.verdict(unit) == "none":
            return []
        return self.credible(self.curve.mistakes)


def _names(units: Iterable[Unit], joint: str) -> str:
    return f" {joint} ".join(dict.fromkeys(unit.name for unit in units))


def _mend(column: Column) -> str:
    return f"set `units: {{{as_yaml(column.name)}: UNIT}}`, or `ignore` it"


def choose_unit(
    curve: Curve, column: Column, values: np.ndarray, logs: Logs, units: Mapping[str, str]
) -> Conversion:
    """The unit of a column's numbers. `units` are those that the other `logs` came in.

    Raises CurveError if no unit fits, or if the stated one is wrong and several others fit.
    """
    stated = curve.units.get(unit_key(column.unit)) if column.unit else None
    if column.unit and stated is None:
        raise CurveError(
            f"{column.heading} is in '{column.unit}', which is no known unit of {curve.name};"
            f" {curve.name} may be in {_names(curve.units.values(), 'or')}: add the unit to"
            f" `catalogue`, {_mend(column)}"
        )
    if not len(rows := _telling_rows(curve, values)):
        unit = stated or curve.guesses[0]
        return Conversion(unit, ", as it stands")
    readings = _Readings(curve, values, rows, logs)
    return _check(readings, column, stated) if stated else _infer(readings, column, units)


def _check(readings: _Readings, column: Column, stated: Unit) -> Conversion:
    curve = readings.curve
    verdict = readings.verdict(stated) if readings.is_telltale(stated) else "none"
    is_believed = readings.is_in(curve.believed, stated)
    is_possible = readings.is_in(curve.possible, stated)
    others = []
    if verdict != "for" and not (is_believed and verdict == "none"):
        others = readings.credible([u for u in curve.guesses if u.factor != stated.factor])
        others = others or readings.mistakes(stated)
        others = [unit for unit in others if not is_believed or readings.verdict(unit) == "for"]
    if is_possible and not others:
        return Conversion(stated, f" [{stated.name}]", UnitChoice(column.name, [stated.name]))
    start = f"{column.heading} is said to be in {column.unit}, but its median of"
    start += f" {readings.median:.4g}" + (", beside the other logs," if verdict != "none" else "")
    if not others:
        raise CurveError(f"{start} is impossible for {curve.name}; {_mend(column)}")
    fits = f"{start} fits readings {_described(others, curve)}"
    if column.unit_given and is_possible:
        return Conversion(stated, f" [{stated.name}]", doubt=f"{fits}; `units` is followed")
    if column.unit_given or others[1:] or verdict == "split":
        raise CurveError(f"{fits}; {_mend(column)}")
    return _corrected(others[0], fits, curve)


def _described(units: list[Unit], curve: Curve) -> str:
    return " or ".join(unit.name if unit in curve.mistakes else f"in {unit.name}" for unit in units)


def _corrected(unit: Unit, why: str, curve: Curve) -> Conversion:
    return Conversion(
        unit, f", corrected as readings {_described([unit], curve)}", doubt=f"{why}; it is read so"
    )


def _infer(readings: _Readings, column: Column, units: Mapping[str, str]) -> Conversion:
    """The unit of a column that states none, and how firmly it is known."""
    curve = readings.curve
    start = f"{column.heading} has no unit, and its median of {readings.median:.4g}"
    typical = readings.fitting(curve.guesses, curve.typical)
    credible = readings.credible(curve.guesses)
    mistakes = [] if credible else readings.mistakes(curve.guesses[0])
    if len(mistakes) == 1 and readings.verdict(curve.guesses[0]) != "split":
        return _corrected(mistakes[0], f"{start} fits readings {mistakes[0].name}", curve)
    credible = credible or typical
    beside = {pairs.get(units.get(name, "")) for name, pairs in curve.goes_with.items()}
    rare = [
        unit
        for unit in readings.fitting(curve.guesses, curve.rare if credible else curve.believed)
        if unit not in (*credible, *typical)
        and (not credible or unit.name in beside or readings.verdict(unit) == "for")
    ]
    options = sorted(credible, key=lambda unit: unit.name not in beside) + rare
    if not options:
        raise CurveError(
            f"{start} is not typical of {curve.name} in {_names(curve.guesses, 'or')};"
            f" {_mend(column)}"
        )
    names = [unit.name for unit in options]
    if len(credible) == 1:
        choice = UnitChoice(column.name, names, "likely" if rare else "sure")
        reason = "its median" if credible == typical else "the well's other logs"
        return Conversion(options[0], f", no unit stated, {names[0]} by {reason}", choice)
    fits = f"fits {_names(options, 'and')}" if options[1:] else f"is unusual in {names[0]}"
    question = f"{start} {fits}; {_mend(column)}"
    choice = UnitChoice(column.name, names, "guess" if names[0] in beside else "open", question)
    return Conversion(options[0], f", no unit stated, and its median {fits}", choice)


def on_stored_scale(values: np.ndarray, scale: NeutronScale) -> np.ndarray:
    """Beyond the scale's points, readings move by as much as the nearest point does."""
    own, stored = np.transpose(scale.points)
    return values + np.interp(values, own, stored - own)


def without_impossible(curve: Curve, values: np.ndarray, notes: Notes) -> np.ndarray:
    impossible = (values < curve.possible[0]) | (values > curve.possible[1])
    if count := int(np.count_nonzero(impossible)):
        many = count > _SUSPECT_SHARE * np.count_nonzero(~np.isnan(values))
        notes.count(f"{curve.name}: impossible readings made null", count, bool(many))
        values = np.where(impossible, np.nan, values)
    return values.astype(np.float32)


def _stretches(flags: np.ndarray, shortest: int) -> np.ndarray:
    """The start and stop of each stretch of so many true flags, or more."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return edges[edges[:, 1] - edges[:, 0] >= shortest]


def without_false_stretches(
    curve: Curve, values: np.ndarray, logs: Logs, notes: Notes
) -> np.ndarray:
    """Null where zeros fill a gap, and where a spliced run is 100 times smaller than the rest.

    Both are kept if the other logs show rock that reads so little.
    """
    values = values.copy()

    def verdict(start: int, stop: int) -> Verdict:
        return _verdict(curve, values[start:stop], {n: log[start:stop] for n, log in logs.items()})

    for start, stop in _stretches(values == 0, _SHORTEST_FILL):
        if verdict(start, stop) != "for":
            values[start:stop] = np.nan
            notes.count(f"{curve.name}: zeros that fill a gap made null", stop - start)
    if curve.faintest:
        is_faint = (values > 0) & (values < curve.typical[1] / 100)
        for start, stop in _stretches(is_faint, _SHORTEST_RUN):
            if verdict(start, stop) == "against" and np.median(values[start:stop]) > curve.faintest:
                values[start:stop] = np.nan
                what = "readings 100 times smaller than the other logs allow made null"
                notes.count(f"{curve.name}: {what}", stop - start, warn=True)
    return values
