"""A table with no known well column is one well only if nothing in it speaks of several."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.errors import InputError
from lithodask.ingest.runs import cells
from lithodask.ingest.runs.columns import Column, readings
from lithodask.ingest.runs.depth import missing_depths
from lithodask.ingest.runs.layout import Layout
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import RawTable
from lithodask.wells.names import as_yaml

_GAP_STEPS = 20
_SHARED_SHARE = 0.2
"""Of the shorter stretch: runs of one well overlap by less."""
_NOT_WELLS = ("label", "formation", "formation_group", "time")
_ONE_WELL = "set `well_from: file` if it is all one well"


def _depths(table: RawTable, layout: Layout, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have a depth, and those depths."""
    marks = rules.source.decimal or table.decimal
    depth = cells.depths(table.cells(layout.roles["depth"].position), marks, layout.nulls)
    depth = np.where(np.isfinite(depth), depth, np.nan)
    rows = np.flatnonzero(~missing_depths(depth, layout.null_codes))
    return rows, depth[rows]


def _parts_wells(names: pa.Array, depth: np.ndarray, is_text: bool, is_named: bool) -> bool:
    """Whether the rows of each name look like a well of their own."""
    codes = pc.fill_null_forward(names).dictionary_encode().indices.fill_null(-1).to_numpy()
    sizes = np.bincount(codes + 1)[1:]
    if len(sizes) < 2 or np.median(sizes) < 2:
        return False
    order = np.argsort(codes, kind="stable")
    same_name = np.diff(codes[order]) == 0
    own_steps = np.diff(depth[order])[same_name]
    if max((own_steps > 0).mean(), (own_steps < 0).mean()) < 0.95:
        return is_named and is_text
    repeats = len(depth) - len(np.unique(depth))
    own_repeats = len(depth) - np.unique(np.c_[codes, depth], axis=0).shape[0]
    if is_named or (repeats >= _SHARED_SHARE * len(depth) and 10 * own_repeats < repeats):
        return is_named or is_text
    # Formations follow each other down a well; between wells the depth jumps.
    steps, step = np.diff(depth)[np.diff(codes) != 0], np.median(own_steps)
    jumps = (steps / step <= 0) | (steps / step > _GAP_STEPS)
    return is_text and len(steps) < 2 * len(sizes) and 2 * jumps.sum() > len(steps)


def _well_column(table: RawTable, layout: Layout, rules: Rules) -> Column | None:
    catalogue, used = rules.catalogue, layout.used
    unknown = [
        column
        for column in layout.columns
        if column not in used
        and not column.unit
        and (catalogue.role_of(column.name) not in _NOT_WELLS or column.is_called("name"))
    ]
    if not unknown:
        return None
    rows, depth = _depths(table, layout, rules)
    for column in sorted(unknown, key=lambda column: not catalogue.says("well", column.name)):
        numbers = readings(table, column, rules)
        is_named = catalogue.says("well", column.name) and not (numbers % 1).any()
        if is_named or not len(numbers):
            names = cells.texts(table.cells(column.position)).take(rows)
            if _parts_wells(names, depth, not len(numbers), is_named):
                return column
    return None


def check_well_column(table: RawTable, layout: Layout, rules: Rules) -> None:
    """Raises InputError if an unknown column seems to name wells."""
    if column := _well_column(table, layout, rules):
        raise InputError(
            f"{column.heading or 'a column with no heading'} seems to part its rows into wells;"
            f" set `columns: {{well: {as_yaml(column.heading)}}}`, or {_ONE_WELL}"
        )


def check_one_well(table: RawTable, layout: Layout, rules: Rules) -> None:
    """Raises InputError if a column seems to name wells, or if the depths start again."""
    check_well_column(table, layout, rules)
    rows, depth = _depths(table, layout, rules)
    if (np.diff(depth) > 0).all() or (np.diff(depth) < 0).all():
        return
    marks = rules.source.decimal or table.decimal
    logs = [cells.numbers(table.cells(c.position), marks, layout.nulls) for c in layout.measured]
    values = np.nan_to_num(np.column_stack([depth, *(log[rows] for log in logs)]))
    distinct = np.sort(np.unique(values, axis=0, return_index=True)[1])  # a copied row says nothing
    rows, depth = rows[distinct], depth[distinct]
    if (row := _start_again(depth)) is not None:
        raise InputError(
            f"{table.place(int(rows[row]))}: the depths start again, and no column is known to name"
            f" the well; set `columns: {{well: NAME}}`, or {_ONE_WELL}"
        )


def _start_again(depth: np.ndarray) -> int | None:
    """The first row at which the depths go over old ground, as shuffled rows do not."""
    steps = np.diff(depth)
    if not len(steps):
        return None
    way = 1 if (steps > 0).sum() >= (steps < 0).sum() else -1
    starts = np.flatnonzero(way * steps < 0) + 1
    _, first = np.unique(depth, return_index=True)
    if len(depth) - len(first) > max(1, len(depth) // 3):
        return int(np.setdiff1d(np.arange(len(depth)), first)[0])
    if 4 * len(starts) > len(depth):
        return None
    stretches = np.split(way * depth, starts)
    for start, before, after in zip(starts, stretches, stretches[1:], strict=False):
        shorter = min(np.ptp(before), np.ptp(after))
        if min(len(before), len(after)) > 2 and before[-1] - after[0] > _SHARED_SHARE * shorter:
            # Rows that were only moved leave one even log when sorted.
            gaps = np.diff(np.sort(np.r_[before, after]))
            if not np.allclose(gaps, np.median(np.diff(before)), rtol=0.1):
                return int(start)
    return None
