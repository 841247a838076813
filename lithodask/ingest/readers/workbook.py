"""Excel workbooks, old and new."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lithodask.errors import InputError
from lithodask.ingest.readers.header import HEAD_ROWS, find_header, read_header
from lithodask.ingest.runs.cells import cell_text, decimal_marks
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import NoLogsError, RawTable
from lithodask.wording import listed

MOST_UNPACKED_BYTES = 1 << 30
MOST_CELLS = 30_000_000


def sheets(
    data: bytes, wanted: str | None, hidden: list[str]
) -> Iterator[tuple[str, list[list[Any]]]]:
    """The name and rows of each sheet that is not hidden, or of the one that is wanted.

    The names of the sheets that are passed over go to `hidden`.
    """
    try:
        if data.startswith(b"PK"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if unpacked > MOST_UNPACKED_BYTES:
                raise InputError(
                    f"it unpacks to {unpacked >> 20:,} MB, and the limit for a workbook is"
                    f" {MOST_UNPACKED_BYTES >> 20:,} MB; save it as CSV"
                )
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        every = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in every]
        if wanted:
            chosen = [n for n in names if n.strip().casefold() == wanted.strip().casefold()]
        else:
            chosen = [sheet.name for sheet in every if sheet.visible == SheetVisibleEnum.Visible]
            hidden += [name for name in names if name not in chosen]
        if not chosen:
            raise InputError(f"it has no sheet '{wanted}'; it has {listed(names, 20)}")
        for name in chosen:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            if (last_row + 1) * (last_column + 1) > MOST_CELLS:
                raise InputError(f"sheet '{name}' is past the limit of {MOST_CELLS:,} cells")
            yield name, sheet.to_python(skip_empty_area=False)
    except BaseException as error:
        # Some damage makes calamine panic, which is no Exception and cannot be imported.
        is_damage = isinstance(error, CalamineError | zipfile.BadZipFile | NotImplementedError)
        if not (is_damage or type(error).__name__ == "PanicException"):
            raise
        raise InputError(f"it cannot be opened as a workbook: {error}") from error


def typed_cells(values: list[Any]) -> pa.Array:
    """Numbers if all are numbers, else text."""
    if all(type(value) in (float, int) or value == "" for value in values):
        return pa.array([None if value == "" else float(value) for value in values], pa.float64())
    return pa.array(list(map(cell_text, values)), pa.string())


def _table(name: str, rows: list[list[Any]], rules: Rules) -> RawTable:
    head = [list(map(cell_text, row)) for row in rows[:HEAD_ROWS]]
    header = read_header(head, find_header(head, rules), rules)
    first = header.first_data_row
    body = rows[first:]
    return RawTable(
        header.headings,
        header.units,
        cells=lambda position: typed_cells([row[position] for row in body]),
        place=lambda row: f"row {first + row + 1}",
        part=name,
        items=header.items,
        item_units=header.item_units,
        decimal=decimal_marks(cell for row in head[first:] for cell in row),
    )


def read_workbook(data: bytes, rules: Rules) -> Iterator[RawTable | NoLogsError]:
    """Each sheet as a table, or the reason that it is passed over."""
    hidden: list[str] = []
    for name, rows in sheets(data, rules.source.sheet, hidden):
        try:
            yield _table(name, rows, rules)
        except NoLogsError as error:
            yield NoLogsError(f"{name}: {error}")
    for name in hidden:
        yield NoLogsError(f"{name}: it is a hidden sheet, which only `sheet` reads")
