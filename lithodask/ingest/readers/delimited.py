"""CSV, TSV and other tables in text."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from lithodask.errors import InputError
from lithodask.ingest.readers.blocks import SPACES, Block, split_block, split_line
from lithodask.ingest.readers.header import HEAD_ROWS, find_header, read_header, units_in_titles
from lithodask.ingest.runs.cells import decimal_marks
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import NoLogsError, RawTable
from lithodask.wells.names import name_key

SEPARATORS = ["\t", ";", "|", ",", SPACES]
HEAD_BYTES = 1 << 20


@dataclass(frozen=True)
class Dialect:
    """What the start of a file says about all of its rows."""

    separator: str
    headings: list[str]
    units: list[str]
    decimal: str
    header_lines: int
    item_units: dict[str, str]
    items: dict[str, str] = field(default_factory=dict)


def _sniff_separator(header_line: str) -> str:
    """From the header alone, which has no decimal commas to mislead."""
    sniffer = csv.Sniffer()
    sniffer.preferred = SEPARATORS
    # The sniffer takes the space before a quoted name for the separator.
    unquoted = re.sub(r'"[^"]*"', "x", header_line[:10_000]).strip(" ")
    try:
        return sniffer.sniff(unquoted, "".join(SEPARATORS)).delimiter
    except csv.Error:
        return ","


def _loose_cells(line: str) -> list[str]:
    """Enough to know the header by, before the separator is known."""
    cells = re.split(r"[\t;|,]", line.replace('"', ""))
    return cells if len(cells) > 1 else [line, *split_line(line, SPACES)]


def _head_lines(text: bytes) -> list[tuple[int, str]]:
    """The first rows, each with the number of lines up to its end; a cell may hold line breaks."""
    lines = text[:HEAD_BYTES].decode(errors="ignore").split("\n")[: 2 * HEAD_ROWS]
    rows: list[tuple[int, str]] = []
    number = 0
    while number < len(lines) and len(rows) < HEAD_ROWS:
        row = lines[number]
        number += 1
        while number < len(lines) and row.count('"') % 2 and re.search(r'(^|[\t;|,])"[^"]*$', row):
            row += " " + lines[number]
            number += 1
        rows.append((number, row[: csv.field_size_limit()]))
    return rows


def _listed_header(lines: list[str]) -> Dialect | None:
    """Petrel lists the headings one to a line, between BEGIN HEADER and END HEADER."""
    keys = [name_key(line[:40]) for line in lines]
    if "beginheader" not in keys or "endheader" not in keys:
        return None
    begin, end = keys.index("beginheader"), keys.index("endheader")
    headings = [line.rpartition(",")[2].strip() for line in lines[begin + 1 : end] if line.strip()]
    titles = units_in_titles(lines[:begin])
    return Dialect(SPACES, headings, [""] * len(headings), ",.", end + 1, titles)


def _without_remarks(rows: list[list[str]], lines: Sequence[str]) -> list[list[str]]:
    """A remark may name the columns too, but has another number of words than the rows below."""

    def words(line: str) -> int:
        return len(split_line(line.lstrip("# "), SPACES))

    width = words(next((line for line in reversed(lines) if line.strip()), ""))
    return [
        [] if line.startswith("#") and row[:1] == [line] and words(line) != width else row
        for row, line in zip(rows, lines, strict=True)
    ]


def sniff(text: bytes, rules: Rules) -> Dialect:
    """The separator, header and decimal mark, from a table's first rows."""
    ends, lines = zip(*_head_lines(text), strict=True)
    if dialect := _listed_header(list(lines)):
        return dialect
    # Rows of numbers cannot be the header, and a wide table has very many cells.
    worded = [_loose_cells(line) if re.search(r"[^\W\d_]{2}", line) else [] for line in lines]
    try:
        at = find_header(_without_remarks(worded, lines), rules)
    except NoLogsError:
        at = find_header(worded if any(worded) else [_loose_cells(lines[0])], rules)
    separator = _sniff_separator(lines[at])
    rows = [
        split_line(line.lstrip("# ") if separator == SPACES else line, separator) for line in lines
    ]
    header = read_header(rows, at, rules)
    width = len(header.headings)
    if separator == SPACES and any(header.units) and not all(header.units):
        raise InputError(f"line {ends[at] + 1} has fewer units than there are columns")
    # A separator at the end of the header makes no column.
    while width > 1 and not any("".join(row[width - 1 : width]).strip() for row in rows[at:]):
        if all(len(row) >= width for row in rows[at:-1] if any(row)):
            break
        width -= 1
    marks = decimal_marks(cell for row in rows[header.first_data_row :] for cell in row[:200])
    header_lines = ends[header.first_data_row - 1]
    headings, units = header.headings[:width], header.units[:width]
    return Dialect(separator, headings, units, marks, header_lines, header.item_units, header.items)


def after_lines(text: bytes, count: int) -> Block:
    start = 0
    for _ in range(count):
        start = text.find(b"\n", start) + 1 or len(text)
    return Block(text, start, len(text))


def block_table(block: Block, dialect: Dialect) -> RawTable:
    columns = split_block(block, dialect.separator, len(dialect.headings))
    return RawTable(
        dialect.headings,
        dialect.units,
        columns.cells,
        columns.place,
        decimal=dialect.decimal,
        items=dialect.items,
        item_units=dialect.item_units,
        stray_lines=lambda: columns.stray_lines,
    )


def _table(text: bytes, rules: Rules, lines_before: int = 0) -> RawTable:
    dialect = sniff(text, rules)
    rows = after_lines(text, dialect.header_lines)
    return block_table(replace(rows, lines_before_whole=lambda: lines_before), dialect)


def read_delimited(text: bytes, rules: Rules) -> Iterator[RawTable | NoLogsError]:
    """One table, or one for each group of an AGS 4 file."""
    if not text.startswith(b'"GROUP","'):
        yield _table(text, rules)
        return
    for group in re.finditer(rb'(?ms)^"GROUP","(\w+)".*?(?=^"GROUP",|\Z)', text):
        name = f"group {group[1].decode()}"
        try:
            yield replace(_table(group[0], rules, text.count(b"\n", 0, group.start())), part=name)
        except NoLogsError as error:
            yield NoLogsError(f"{name}: {error}")
