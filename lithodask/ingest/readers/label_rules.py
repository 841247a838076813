"""A table of exclusions, corrections or core shifts. Each row becomes an entry of the config's."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from lithodask.config.labels import Correction, Exclusion, LabelRule
from lithodask.config.load import check_section
from lithodask.errors import ConfigError, InputError
from lithodask.ingest.readers.formats import format_of
from lithodask.ingest.readers.header import HEAD_ROWS
from lithodask.ingest.readers.matrix import Grid, grids
from lithodask.ingest.runs.cells import decimal_marks, is_number, to_number
from lithodask.wells.catalogue import built_in
from lithodask.wells.names import name_key, unit_key
from lithodask.wording import listed

_LENGTHS = ("top", "base", "shift")
_REMARKS = re.compile(r"^$|reason|why|comment|note|remark|date|^by$|author|uwi|^api$")


def _names(kind: type[LabelRule]) -> dict[str, tuple[str, ...]]:
    """The keys of the headings that each setting may have, best first."""
    usual = built_in().columns
    formations = (*usual["formation"], *usual["formation_group"])
    others = {
        "formation": tuple(name for name in formations if name not in ("name", "unit")),
        "correction": ("corrected", "newlabel", *usual["label"]),
        "shift": ("depthshift", "coreshift"),
    }
    settings = kind.model_fields.keys() - {"path"}
    return {key: (name_key(key), *others.get(key, usual.get(key, ()))) for key in settings}


def _columns(header: list[str], names: dict[str, tuple[str, ...]]) -> dict[str, list[int]]:
    keys = [name_key(built_in().split_heading(heading)[0]) for heading in header]
    found = {key: [keys.index(name) for name in own if name in keys] for key, own in names.items()}
    return {key: places for key, places in found.items() if places}


def _tables(data: bytes, kind: type[LabelRule]) -> Iterator[tuple[dict[str, list[int]], Grid]]:
    """Each sheet that has a header, from there down; or the text by the separator that fits."""
    names, found = _names(kind), []
    for grid in grids(data):
        headers = [_columns(row, names) for row in grid[:HEAD_ROWS]]
        best = max(headers, key=len, default={})
        if best.keys() & {"well", "formation"}:
            found.append((best, grid[headers.index(best) :]))
    if not found:
        raise InputError("no row names its columns; start it with one such as `well,top,base`")
    if format_of("", data) != "workbook":
        found = [max(found, key=lambda table: len(table[0]))]
    yield from found


def _with_row_of_units(table: Grid, columns: dict[str, list[int]]) -> Grid:
    """A row of units below the header becomes part of its headings."""
    header, first, *rows = table if table[1:] else [*table, []]
    cells = {at: first[at] for key in _LENGTHS for at in columns.get(key, ())[:1] if first[at:]}
    units = {at: cell.strip("()[]") for at, cell in cells.items() if unit_key(cell)}
    if not units or not built_in().depth_units.keys() >= set(map(unit_key, units.values())):
        return table
    return [
        [f"{name} ({units[at]})" if at in units else name for at, name in enumerate(header)],
        *rows,
    ]


def _heading_unit(header: list[str], columns: dict[str, list[int]]) -> str | None:
    headings = [header[columns[key][0]] for key in _LENGTHS if key in columns]
    stated = filter(None, (built_in().split_heading(heading)[1] for heading in headings))
    known = built_in().depth_units
    units = {known[key].name if key in known else key for key in map(unit_key, stated)}
    if len(units) > 1 or units - {"m", "ft"}:
        raise InputError(f"{listed(headings)} must all be in m, or all in ft")
    return units.pop() if units else None


def _check_columns(kind: type[LabelRule], table: Grid, columns: dict[str, list[int]]) -> None:
    """An exclusion whose depths or formation went unread would take out the whole well."""
    header, *rows = table
    if lacking := [key for key in kind.REQUIRED if key not in columns]:
        raise InputError(f"no {lacking[0]} column among {listed(header, 20)}")
    used = {place for places in columns.values() for place in places}
    for place, heading in enumerate(header if kind is Exclusion else ()):
        if place in used or _REMARKS.search(name_key(heading)) or {"top", "base"} <= columns.keys():
            continue
        cells = [row[place] for row in rows if row[place:] and row[place]]
        if cells and ("formation" not in columns or any(map(is_number, cells))):
            raise InputError(f"column {heading} is not known; call it top, base, formation or note")


def _settings(row: list[str], columns: dict[str, list[int]], marks: str) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, places in columns.items():
        # A row may name its group and no formation.
        cells = (row[at] for at in (places if key == "formation" else places[:1]) if row[at:])
        if cell := next(filter(None, cells), ""):
            given[key] = re.sub(r"^'(?=[=+@-])", "", cell)  # as an export guards text
    for key in given.keys() & _LENGTHS:
        if not abs(number := to_number(given[key], marks)) < float("inf"):
            raise InputError(f"'{given[key]}' is no clear number for its {key}")
        given[key] = number
    return given


@functools.lru_cache(maxsize=16)
def read_rules(data: bytes, entry: LabelRule) -> list[LabelRule]:
    """The rows of the table that an entry names. The entry's `field` and `unit` hold for all.

    A row of disputes with no correction is passed over. Raises InputError for any fault.
    """
    kind, rules = type(entry), []
    general = entry.model_dump(include={"field", "unit"}, exclude_none=True)
    for columns, table in _tables(data, kind):
        _check_columns(kind, table, columns)
        header, *rows = _with_row_of_units(table, columns)
        unit = _heading_unit(header, columns)
        marks = decimal_marks(cell for row in rows[:HEAD_ROWS] for cell in row)
        for row in (row for row in rows if row != table[0]):
            try:
                if any(row[len(header) :]):
                    raise InputError("it has more cells than the header")
                given = _settings(row, columns, marks)
                if given and (kind is not Correction or "correction" in given):
                    rules.append(check_section(kind, {"unit": unit} | given | general))
            except (ConfigError, InputError) as error:
                reason = str(error).removeprefix(": ")
                raise InputError(f"the row '{', '.join(row)[:60]}': {reason}") from None
    return rules
