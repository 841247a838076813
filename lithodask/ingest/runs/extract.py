"""The columns that a layout uses become typed rows, and the rows are shared out to wells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.errors import InputError
from lithodask.ingest.runs import cells
from lithodask.ingest.runs.columns import Column
from lithodask.ingest.runs.layout import IDENTITY, OF_TOPS, Layout
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import Notes, RawTable, StrayLine, are_few
from lithodask.wells.names import name_key

SUMMARY = re.compile(r"(grand ?)?totals?|sum|average|mean|合计|总计|平均值?", re.I)
_TEXTS = ("label", "formation", *OF_TOPS)


@dataclass
class Rows:
    """A table's data rows, as numbers and text."""

    table: pa.Table
    """The layout's roles by name, as the file has them, and its other columns by slot."""
    faults: dict[str, str]
    """By slot, the first unreadable cell. It matters only if a curve is taken from there."""


def extract(table: RawTable, layout: Layout, rules: Rules, notes: Notes) -> Rows:
    """The layout's columns as numbers and text, without empty rows, footers and stray lines."""
    marks = rules.source.decimal or table.decimal
    columns: dict[str, np.ndarray | pa.Array] = {}
    faults = {}
    for role, column in layout.roles.items():
        found = table.cells(column.position)
        if role in ("depth", "base"):
            columns[role] = cells.depths(found, marks, layout.nulls)
        elif role not in ("well", "site") or not rules.source.well_from:
            columns[role] = cells.texts(found, role in _TEXTS, layout.nulls)
    if "site" in columns:
        named = pc.binary_join_element_wise(columns.pop("site"), columns["well"], "")
        columns["well"] = pc.coalesce(named, columns["well"])
    for column in layout.measured:
        columns[column.slot] = cells.numbers(table.cells(column.position), marks, layout.nulls)
    rows = pa.table(columns)
    keep, remarks = _data_rows(rows, table, layout, notes)
    _pass_over([*table.stray_lines(), *remarks], rows, keep, table, rules, notes)
    for column in layout.measured:
        if (unreadable := keep & (columns[column.slot] == cells.UNREADABLE)).any():
            faults[column.slot] = _fault(table, column, int(unreadable.argmax()))
    rows = _name_every_row(rows, keep, table, layout)
    return Rows(rows if keep.all() else rows.filter(keep), faults)


def _pass_over(
    strays: list[StrayLine],
    rows: pa.Table,
    keep: np.ndarray,
    table: RawTable,
    rules: Rules,
    notes: Notes,
) -> None:
    """Notes the lines that are no rows; refuses a remark that may head another well's rows."""
    if not strays:
        return
    kept = np.flatnonzero(keep)
    steps = np.abs(np.diff(rows["depth"].to_numpy()[kept]))
    longest_step = 3 * np.median(steps) if len(steps) else 0
    is_named = table.indexed or rules.source.well_from or set(rows.column_names) & {*IDENTITY[1:]}
    remarks = []
    for stray in strays:
        after = int(np.searchsorted(kept, stray.row))
        if stray.fault:
            notes.losses.append(f"{stray.fault}, so it is left out; mend or delete the line")
        elif after == len(kept):
            notes.count("header or footer rows passed over", 1)
        elif (
            after
            and not is_named
            and (rules.catalogue.says("well", stray.text) or steps[after - 1] > longest_step)
        ):
            raise InputError(
                f"{stray.place}: '{stray.text[:40]}' may start another well; give the table a well"
                " column, or set `well_from: file` if it is all one well"
            )
        else:
            remarks.append(stray)
    if remarks:
        first = f"first at {remarks[0].place} ('{remarks[0].text[:40]}')"
        notes.count(f"lines of text among the data passed over, {first}", len(remarks), warn=True)


def _cell(table: RawTable, column: Column, row: int) -> str:
    return cells.cell_text(table.cells(column.position)[row].as_py())


def _fault(table: RawTable, column: Column, row: int) -> str:
    text = _cell(table, column, row)
    start = f"{table.place(row)}: '{text[:40]}' under {column.heading}"
    if cells.is_either_way(text):
        return f"{start} may have a decimal or a thousands comma; set `decimal` to ',' or '.'"
    return f"{start} is not a number; mend it, or list it under `nulls`"


def _data_rows(
    rows: pa.Table, table: RawTable, layout: Layout, notes: Notes
) -> tuple[np.ndarray, list[StrayLine]]:
    """False for empty rows, repeated headers, a footer and stray lines; and those stray lines."""
    depth, column = rows["depth"].to_numpy(), layout.roles["depth"]
    keep = np.isfinite(depth)
    last = int(np.flatnonzero(keep)[-1]) if keep.any() else len(depth)
    filled = np.zeros(len(depth), bool)
    if not keep.all():
        for name in set(rows.column_names) - {"depth", *IDENTITY}:
            values = rows[name]
            present = values.is_valid() if name in _TEXTS else pc.is_finite(values)
            filled |= present.to_numpy()
    strays = []
    worded = np.flatnonzero(np.isinf(depth))
    found = table.cells(column.position).take(worded).to_pylist() if len(worded) else []
    for row, text in zip(worded.tolist(), map(cells.cell_text, found), strict=True):
        is_header = text in (column.heading, table.units[column.position])
        if is_header or SUMMARY.fullmatch(text.rstrip(":")) or (row > last and not filled[row]):
            filled[row] = False
            notes.count("header or footer rows passed over", 1)
        elif not cells.says_nothing(text) and text not in layout.nulls:
            fault = f"{table.place(row)}: '{text[:40]}' under {column.heading} is not a number"
            strays.append(StrayLine(row, table.place(row), text, fault if filled[row] else ""))
            filled[row] = False
            if cells.is_either_way(text) or not are_few(strays, int(keep.sum())):
                raise InputError(_fault(table, column, row))
    if "well" in rows.column_names and last < len(depth):
        names = rows["well"]
        name = names[last].as_py() or ""
        if SUMMARY.fullmatch(name_key(name)) and pc.sum(pc.equal(names, name)).as_py() == 1:
            keep[last] = filled[last] = False
            notes.count("header or footer rows passed over", 1)
    if "base" in layout.roles:
        unreadable = keep & (rows["base"].to_numpy() == cells.UNREADABLE)
        if unreadable.any():
            raise InputError(_fault(table, layout.roles["base"], int(unreadable.argmax())))
    notes.count("rows with no depth dropped", int((filled & ~keep).sum()), warn=True)
    return keep, strays


def _name_every_row(rows: pa.Table, keep: np.ndarray, table: RawTable, layout: Layout) -> pa.Table:
    """Merged cells name a well on its first row only; any other missing name is refused."""
    role = next((role for role in IDENTITY[1:] if role in rows.column_names), None)
    if role is None or rows[role].null_count == len(rows):
        return rows
    numbered = [
        rows[other].is_null().to_numpy() for other in IDENTITY[1:] if other in rows.column_names
    ]
    nameless = keep & rows[role].is_null().to_numpy()
    if not nameless.any():
        return rows
    names = rows[role].drop_null()
    if len(names.unique()) == len(names) and not nameless[keep.argmax()]:
        starts = np.where(rows[role].is_valid().to_numpy(), np.arange(len(rows)), 0)
        for name in (name for name in IDENTITY if name in rows.column_names):
            from_start = rows[name].take(np.maximum.accumulate(starts))
            filled = pc.coalesce(rows[name], from_start)
            if name == "field":
                filled = pc.fill_null_forward(filled)
            rows = rows.set_column(rows.column_names.index(name), name, filled)
    elif (unknown := np.logical_and.reduce([keep, *numbered])).any():
        place = table.place(int(unknown.argmax()))
        raise InputError(f"{place}: {layout.roles[role].heading} is empty, so the row has no well")
    return rows


def by_well(rows: pa.Table) -> Iterator[tuple[dict[str, str], pa.Table]]:
    """Each well's identity as the rows give it, and its rows in the file's order."""
    keys = [role for role in IDENTITY if role in rows.column_names]
    if not keys:
        yield {}, rows
        return
    numbered = rows.select(keys).append_column("row", pa.array(np.arange(len(rows))))
    groups = numbered.group_by(keys, use_threads=False).aggregate([("row", "list")])
    readings = rows.drop_columns(keys).combine_chunks()
    for identity, members in zip(groups.select(keys).to_pylist(), groups["row_list"], strict=True):
        yield {role: name for role, name in identity.items() if name}, readings.take(members.values)
