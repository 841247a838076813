"""A small table with the same names across its top and down its side, such as penalties."""

import csv
import math
from collections.abc import Callable, Iterator
from itertools import zip_longest

import pyarrow as pa

from lithodask.errors import InputError
from lithodask.ingest.readers.delimited import SEPARATORS
from lithodask.ingest.readers.formats import format_of
from lithodask.ingest.readers.header import HEAD_ROWS
from lithodask.ingest.readers.workbook import sheets
from lithodask.ingest.runs.cells import cell_text, texts, to_number
from lithodask.text import decode
from lithodask.wording import listed

MOST_BYTES = 16 << 20

Grid = list[list[str]]


def grids(data: bytes) -> Iterator[Grid]:
    """Each sheet, or the text as each separator would part it, without its empty rows."""
    if len(data) > MOST_BYTES:
        raise InputError(f"it has {len(data) >> 20:,} MB; the limit is {MOST_BYTES >> 20} MB")
    tables: Iterator
    if format_of("", data) == "workbook":
        tables = (rows for _, rows in sheets(data, None, []))
    else:
        lines = decode(data, None).decode().splitlines(keepends=True)
        tables = (csv.reader(lines, delimiter=s, skipinitialspace=True) for s in SEPARATORS)
    for table in tables:
        try:
            yield [cells for row in table if any(cells := list(map(cell_text, row)))]
        except csv.Error:  # a quote that this separator leaves open
            continue


def _names(cells: list[str]) -> list[str]:
    return texts(pa.array(cells, pa.string()), as_labels=True).fill_null("").to_pylist()


def _from_header(data: bytes, is_wanted: Callable[[str], bool]) -> Grid:
    """From the first of the rows that have most of the wanted names."""
    most, found = 0, []
    for grid in grids(data):
        for number, row in enumerate(grid[:HEAD_ROWS]):
            count = sum(map(is_wanted, set(_names(row)) - {""}))
            if count > most:
                most, found = count, grid[number:]
    if len(found) < 2:
        raise InputError("no row names the classes, with rows of numbers below it")
    return found


def read_matrix(
    data: bytes, key: Callable[[str], str], is_wanted: Callable[[str], bool]
) -> tuple[list[str], dict[tuple[str, str], float]]:
    """The header, and the numbers by the `key` of their row and column, where both are wanted."""
    header, *body = _from_header(data, is_wanted)
    if header[-1] and is_wanted(_names(header)[0]) and len(header) + 1 == min(map(len, body)):
        header = ["", *header]  # R writes no corner
    across = _names(header)
    columns = [_names(list(cells)) for cells in zip_longest(*body, fillvalue="")]
    named = set(map(key, across)) - {key("")}
    sides = [
        (len(named.intersection(map(key, down))), at)
        for at, (name, down) in enumerate(zip(across, columns, strict=False))
        if not name or not (is_wanted(name) or key(name) in map(key, down))
    ]
    if not max(sides, default=(0,))[0]:
        raise InputError(f"no column has the names of its header, {listed(header)}")
    side = max(sides)[1]  # of two alike, the first is a row number
    down = columns[side]
    square = set(map(key, down)) - {key("")}
    numbered = [at for at, name in enumerate(across) if key(name) in square]
    width = max(at for at, cell in enumerate(header) if cell) + 1
    numbers: dict[tuple[str, str], float] = {}
    for name, row in zip(down, body, strict=True):
        if not name or not is_wanted(name):
            continue
        row += [""] * (width - len(row))
        # One cell too many or too few would move the rest under other names.
        if any(math.isfinite(to_number(cell)) for cell in row[max(width, side + 1) :]):
            raise InputError(f"row {name} has more numbers than the header has names")
        if not row[numbered[-1]]:
            raise InputError(f"row {name} has no number under {across[numbered[-1]]}")
        for at in (at for at in numbered if is_wanted(across[at])):
            if not math.isfinite(number := to_number(row[at])):
                raise InputError(f"'{row[at]}' in row {name}, column {across[at]} is not a number")
            if numbers.setdefault((key(name), key(across[at])), number) != number:
                raise InputError(f"row {name}, column {across[at]} is given twice")
    return header, numbers
