"""A table's rows become runs: one well's samples from one file, in canonical names and units."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from lithodask.errors import InputError
from lithodask.logs.catalogue import Unit
from lithodask.logs.cells import UNREADABLE, is_number, to_number, without_codes
from lithodask.logs.curves import CurveError, convert, fitting_units
from lithodask.logs.depth import missing_depths, note_early_end, settle, to_metres
from lithodask.logs.extract import Rows, by_well
from lithodask.logs.identity import DEFAULT_FIELD, Identity
from lithodask.logs.layout import IDENTITY, Column, Layout, role_names
from lithodask.logs.names import name_key, unless_placeholder
from lithodask.logs.rules import Rules
from lithodask.logs.table import NoLogsError, Notes

METRES = Unit("m", 1.0)
COORDINATES = ("well_x", "well_y")
_Hints = dict[tuple[str, str], list[Unit]]


@dataclass(frozen=True)
class Run:
    identity: Identity
    samples: pa.Table
    """`depth`, and those of `base`, `label`, the curves and COORDINATES that it has.

    A missing number is NaN. Intervals of labels or tops keep their file's depth unit.
    """
    depth_unit: Unit | None
    name_is_guess: bool = False
    """Neither the file nor the config says which well it is, so it has the file's name."""


@dataclass(frozen=True)
class LeftOut:
    """A well that its table cannot give; the table's other wells are not affected."""

    identity: Identity
    error: InputError


def make_runs(
    rows: Rows, layout: Layout, rules: Rules, fallback_name: str, notes: Notes
) -> Iterator[Run | LeftOut]:
    """`fallback_name` is for a well that neither the rows nor the header name."""
    hints = _unit_hints(rows.table, layout, rules) if names_wells(layout, rules) else {}
    for named, own in by_well(rows.table):
        stated = _identify(named, layout, rules)
        is_guess = not stated.well and not rules.source.well_from
        identity = replace(stated, well=stated.well or fallback_name)
        own_notes = Notes()
        try:
            if rules.kind == "inputs":
                field = identity.field or DEFAULT_FIELD
                samples = _samples(Rows(own, rows.faults), layout, rules, field, hints, own_notes)
            else:
                samples = _intervals(own, layout, own_notes)
        except InputError as error:
            yield LeftOut(identity, error)
        else:
            notes.merge(own_notes)
            yield Run(identity, samples, layout.depth_unit, is_guess)


def names_wells(layout: Layout, rules: Rules) -> bool:
    """Whether a column says which well each row is of."""
    return not rules.source.well_from and any(role in layout.roles for role in IDENTITY[1:])


def _identify(named: dict[str, str], layout: Layout, rules: Rules) -> Identity:
    def value(role: str) -> str:
        stated = (unless_placeholder(layout.items.get(key, "")) for key in role_names(role, rules))
        return named.get(role) or next(filter(None, stated), "")

    field, uwi, api = (unless_placeholder(value(role)) for role in ("field", "uwi", "api"))
    uwi, api = (number if name_key(number).strip("0") else "" for number in (uwi, api))
    well = "" if rules.source.well_from else value("well") or uwi or api
    return Identity(rules.source.field or field, well, uwi, api)


def _unit_hints(rows: pa.Table, layout: Layout, rules: Rules) -> _Hints:
    hints = {}
    for name, columns in layout.candidates.items():
        curve = rules.catalogue.curve(name)
        for column in columns:
            if not column.unit and len(curve.guesses) > 1:
                values, _ = without_codes(rows[column.slot].to_numpy(), layout.null_codes)
                hints[name, column.slot] = fitting_units(curve, values)
    return hints


def _placed(rows: pa.Table, layout: Layout, notes: Notes) -> tuple[pa.Table, dict[str, np.ndarray]]:
    """The rows that have a depth, and their depth and base in the file's unit."""
    missing = missing_depths(rows["depth"].to_numpy(), layout.null_codes)
    notes.count("rows with no depth dropped", int(missing.sum()), warn=True)
    rows = rows.filter(~missing) if missing.any() else rows
    if not len(rows):
        raise NoLogsError("it has no data rows")
    ends = {"depth": rows["depth"].to_numpy()}
    if "base" in layout.roles:
        base = rows["base"].to_numpy()
        ends["base"] = np.where(missing_depths(base, layout.null_codes), np.nan, base)
    return rows, ends


def _intervals(rows: pa.Table, layout: Layout, notes: Notes) -> pa.Table:
    rows, ends = _placed(rows, layout, notes)
    unit = layout.depth_unit.name if layout.depth_unit else "the unit of each well's own file"
    taken = ", ".join(layout.roles[role].heading for role in (*ends, "label"))
    notes.add(f"intervals from {taken}, in {unit}")
    return pa.table({**ends, "label": rows["label"]})


def _samples(
    rows: Rows, layout: Layout, rules: Rules, field: str, hints: _Hints, notes: Notes
) -> pa.Table:
    table, ends = _placed(rows.table, layout, notes)
    if layout.part in ("", "section 1"):  # STOP describes a LAS file's first section only
        note_early_end(ends["depth"], layout.items.get("stop", ""), notes)
    unit = layout.depth_unit or METRES
    stated = f" [{unit.name}]" if layout.depth_unit else ", no unit stated, assumed to be m"
    converted = ", converted to m" if unit.factor != 1 else ""
    notes.add(f"depth from {layout.roles['depth'].heading}{stated}{converted}")
    columns = {name: to_metres(values, unit.factor) for name, values in ends.items()}
    if "base" in columns:
        upside_down = columns["base"] < columns["depth"]
        notes.count("bases above their top made null", int(upside_down.sum()), warn=True)
        columns["base"] = np.where(upside_down, np.nan, columns["base"])
    curves = _curves(Rows(table, rows.faults), layout, rules, field, hints, notes)
    if "label" in layout.roles and table["label"].null_count < len(table):
        columns["label"] = table["label"]
        notes.add(f"label from {layout.roles['label'].heading}")
    elif not curves:
        needed = ", ".join(rules.needs(field).curves or rules.stored.curves)
        why = "".join(f"; {line}" for line in notes.lines() if not line.startswith("depth "))
        raise NoLogsError(f"it has no reading of any of {needed}{why}")
    elif label := rules.given_name("label"):
        notes.add(f"no labels: {label} is absent or empty")
    for role, name in zip(COORDINATES, rules.needs(field).coordinates, strict=False):
        if name in layout.coordinates:
            values = table[layout.coordinates[name].slot].to_numpy()
        else:
            item = layout.items.get(name_key(name), "")
            values = np.full(len(table), to_number(item) if is_number(item) else np.nan)
        columns[role], _ = without_codes(values, layout.null_codes)
        found = np.isfinite(columns[role]).any()
        notes.add(f"{role} from {name}" if found else f"no {role}: {name} holds no number")
    return settle(pa.table(columns | dict(sorted(curves.items()))), notes)


def _curves(
    rows: Rows, layout: Layout, rules: Rules, field: str, hints: _Hints, notes: Notes
) -> dict[str, np.ndarray]:
    needed = rules.needs(field).curves
    found = {}
    taken: set[Column] = set()
    curves = [rules.catalogue.curve(name) for name in layout.candidates]
    for curve in sorted(curves, key=lambda curve: (curve.name not in needed, bool(curve.borrows))):
        for column in layout.candidates[curve.name]:
            if column in taken and any(map(column.is_called, curve.borrows)):
                continue
            raw = rows.table[column.slot].to_numpy()
            values, undeclared = without_codes(raw, layout.null_codes)
            try:
                if (raw == UNREADABLE).any():
                    raise CurveError(rows.faults[column.slot])
                if np.isnan(values).all():
                    notes.add(f"{column.heading} holds no numbers")
                    continue
                hint = hints.get((curve.name, column.slot), [])
                converted = convert(curve, column, values, hint, notes)
            except CurveError as error:
                if curve.name in needed:
                    raise
                notes.add(f"{curve.name} left empty: {error}")
                break
            notes.count(f"{curve.name}: undeclared null codes and words made null", undeclared)
            if not np.isnan(converted).all():
                found[curve.name] = converted
                taken.add(column)
                break
    return found
