"""A table with one row for each well: its coordinates, and the elevation of its depth datum."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.errors import InputError
from lithodask.ingest.runs import cells
from lithodask.ingest.runs.columns import Column, called, describe
from lithodask.ingest.runs.extract import SUMMARY
from lithodask.ingest.runs.layout import IDENTITY, role_names
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.run import LeftOut, Run
from lithodask.ingest.runs.table import NoLogsError, Notes, RawTable
from lithodask.wells.identity import Identity
from lithodask.wells.location import Point, WellHead, parse_degrees
from lithodask.wells.names import as_yaml, name_key, unit_key, unless_placeholder
from lithodask.wording import listed

_PAIRS = (("x", "y"), ("longitude", "latitude"))


def _has_digits(table: RawTable, column: Column) -> bool:
    texts = cells.texts(table.cells(column.position))
    return bool(pc.any(pc.match_substring_regex(texts, r"\d")).as_py())


def _find_columns(table: RawTable, rules: Rules) -> dict[str, Column]:
    columns, found = describe(table, rules), dict[str, Column]()
    headings = listed([column.heading for column in columns if column.heading], 20)
    wanted = {role: role_names(role, rules) for role in IDENTITY}
    wanted["well"] += () if rules.given_name("well") else (*rules.catalogue.columns["hole"], "name")
    wanted |= {role: rules.position_names(role) for role in (*_PAIRS[0], *_PAIRS[1], "elevation")}
    if len(own := rules.stored.coordinates) >= 2:
        in_degrees = rules.catalogue.longitude_and_latitude(own[:2])
        for role, name in zip(_PAIRS[bool(in_degrees)], in_degrees or own, strict=False):
            wanted[role] = (name_key(name),) * (not rules.given_name(role)) + wanted[role]
    for role in sorted(wanted, key=lambda role: not rules.given_name(role)):
        alike = called([c for c in columns if c not in found.values()], wanted[role])
        if role == "elevation":  # `Datum` may head either a height or the word KB
            alike = [column for column in alike if _has_digits(table, column)]
        if alike:
            found[role] = alike[0]
        elif given := rules.given_name(role):
            raise InputError(f"`columns` gives '{given}' as the {role}, but it has {headings}")
    if "x" in found and unit_key(found["x"].unit).startswith(("deg", "°")) and "y" in found:
        found |= {"longitude": found.pop("x"), "latitude": found.pop("y")}
    for pair in _PAIRS:
        if len(lacking := set(pair) - found.keys()) == 1:
            role = lacking.pop()
            raise NoLogsError(f"no {role} column among {headings}; set `columns: {{{role}: NAME}}`")
    if not found.keys() & IDENTITY[1:]:
        raise NoLogsError(f"no well column among {headings}; set `columns: {{well: NAME}}`")
    return found


def _numbers(role: str, column: Column, table: RawTable, rules: Rules) -> np.ndarray:
    """In metres or degrees; NaN for no value, and UNREADABLE for a cell that cannot be one."""
    found, nulls = table.cells(column.position), rules.source.nulls
    if role in _PAIRS[1]:
        texts = cells.texts(found, as_labels=True, nulls=nulls).to_pylist()
        angles = [parse_degrees(text, role == "latitude") if text else math.inf for text in texts]
        return np.nan_to_num(angles, nan=cells.UNREADABLE, posinf=np.nan)
    raw = cells.numbers(found, rules.source.decimal or table.decimal, nulls)
    values = cells.without_codes(raw, [cells.to_number(code) for code in nulls])[0]
    unit = rules.catalogue.length_unit(column.unit)
    return np.where(raw == cells.UNREADABLE, raw, values * (unit.factor if unit else 1))


def _check_not_degrees(columns: dict[str, Column], numbers: dict[str, np.ndarray]) -> None:
    if "x" not in columns or "longitude" in columns or columns["x"].unit:
        return
    pairs = np.column_stack([numbers["x"], numbers["y"]])
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    if (np.abs(pairs) <= (180, 90)).all() and (pairs.round(2) != pairs).any():
        x, y = (as_yaml(columns[role].name) for role in "xy")
        raise InputError(
            f"{x} and {y} may be degrees; set `units: {{{x}: deg, {y}: deg}}`, or m or km for both"
        )


def read_well_heads(table: RawTable, rules: Rules, notes: Notes) -> Iterator[Run | LeftOut]:
    """A run with a `head` and no readings for each well. Rows that repeat a well must agree."""
    columns = _find_columns(table, rules)
    names = {r: cells.texts(table.cells(c.position)) for r, c in columns.items() if r in IDENTITY}
    numbers = {r: _numbers(r, c, table, rules) for r, c in columns.items() if r not in IDENTITY}
    _check_not_degrees(columns, numbers)
    notes.add(f"well heads from {', '.join(column.heading for column in columns.values())}")
    notes.losses += [
        f"{stray.fault}, so it is left out; mend or delete the line"
        for stray in table.stray_lines()
        if stray.fault
    ]
    unit = "elevation" in columns and rules.catalogue.length_unit(columns["elevation"].unit)
    heads: dict[Identity, WellHead | InputError] = {}
    for row, named in enumerate(pa.table(names).to_pylist()):
        field, uwi, api = (unless_placeholder(named.get(r) or "") for r in ("field", "uwi", "api"))
        identity = Identity(rules.source.field or field, named.get("well") or uwi or api, uwi, api)
        own = {role: float(values[row]) for role, values in numbers.items()}
        if not identity.well or identity.well in table.headings or SUMMARY.fullmatch(identity.well):
            continue
        head = WellHead(
            _point(own, _PAIRS[0]),
            _point(own, _PAIRS[1]),
            own["elevation"] if math.isfinite(own.get("elevation", math.nan)) else None,
            elevation_in_metres=bool(unit),
        )
        if wrong := [role for role, value in own.items() if value == cells.UNREADABLE]:
            column = columns[wrong[0]]
            cell = cells.cell_text(table.cells(column.position)[row].as_py())[:40]
            fault = f"'{cell}' under {column.heading} is not a valid {wrong[0]}; mend it"
            heads[identity] = InputError(f"{table.place(row)}: {fault}, or list it under `nulls`")
        elif head != WellHead(elevation_in_metres=bool(unit)):
            earlier = heads.setdefault(identity, head)
            if isinstance(earlier, WellHead) and earlier != head:
                fault = "an earlier row gives it another head; delete one of the two"
                heads[identity] = InputError(f"{table.place(row)}: {fault}")
    if not heads:
        raise NoLogsError("no row has both a well's name, and coordinates or an elevation")
    for identity, found in heads.items():
        if isinstance(found, InputError):
            yield LeftOut(identity, found)
        else:
            yield Run(identity, pa.table({"depth": [0.0]}), unit or None, depth_kind="", head=found)


def _point(numbers: dict[str, float], pair: tuple[str, str]) -> Point | None:
    first, second = (numbers.get(role, math.nan) for role in pair)
    return (first, second) if math.isfinite(first + second) and (first or second) else None
