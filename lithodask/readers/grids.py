"""A small table with no known column names, such as a matrix of penalties."""

import csv
import re

from lithodask.errors import InputError
from lithodask.logs.cells import cell_text
from lithodask.readers.delimited import sniff_separator
from lithodask.readers.formats import format_of
from lithodask.readers.workbook import sheets
from lithodask.text import decode

MOST_BYTES = 16 << 20


def read_grid(
    data: bytes, sheet: str | None = None, encoding: str | None = None
) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of a CSV file or workbook, as trimmed text of equal length.

    Titles, footnotes and empty rows and columns are left out. `logs.cells.to_number` reads a cell.
    """
    if len(data) > MOST_BYTES:
        raise InputError(f"it has {len(data) >> 20:,} MB; the limit is {MOST_BYTES >> 20} MB")
    if format_of("", data) == "workbook":
        tables = [rows for _, rows in sheets(data, sheet)]
        found = max(tables, key=lambda rows: sum(cell != "" for row in rows for cell in row))
    else:
        lines = decode(data, encoding).decode().splitlines(keepends=True)
        widest = max(lines, key=lambda line: len(re.findall("[\t;|,]", line)), default="")
        separator = sniff_separator(widest.rstrip("\n"))
        found = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    rows = [cells for row in found if any(cells := list(map(cell_text, row)))]
    if not rows:
        raise InputError("it is empty")
    filled = [sum(map(bool, row)) for row in rows]
    # A matrix's corner is often empty.
    least = min(max(filled), max(2, max(filled) - 1))
    rows = rows[next(number for number, count in enumerate(filled) if count >= least) :]
    while least > 1 and sum(map(bool, rows[-1])) == 1:
        rows.pop()
    used = sorted({at for row in rows for at, cell in enumerate(row) if cell})
    header, *body = [[row[at] if at < len(row) else "" for at in used] for row in rows]
    return header, body
