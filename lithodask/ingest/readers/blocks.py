"""A block of rows becomes columns of text. A row of the wrong length is never shifted."""

import csv
import functools
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lithodask.errors import InputError
from lithodask.ingest.runs.cells import is_number
from lithodask.ingest.runs.table import StrayLine, are_few

SPACES = " "
"""As a separator: any run of spaces and tabs."""
_COMMENT = re.compile(rb"^[ \t]*#.*", re.M)


@dataclass(frozen=True)
class Block:
    """Some lines of a text. They are copied out of it only on demand."""

    whole: bytes
    start: int
    stop: int
    lines_before_whole: Callable[[], int] = int
    """Counted only for a message."""

    @functools.cached_property
    def text(self) -> bytes:
        return self.whole[self.start : self.stop]

    def has(self, part: bytes) -> bool:
        return self.whole.find(part, self.start, self.stop) >= 0

    def head(self, size: int) -> bytes:
        return self.whole[self.start : min(self.start + size, self.stop)]

    def _lines_before(self) -> int:
        return self.lines_before_whole() + self.whole.count(b"\n", 0, self.start)

    def place(self, line: int) -> str:
        return f"line {self._lines_before() + line + 1}"

    def edited(self, text: bytes) -> "Block":
        """The same lines with other text in them."""
        return Block(text, 0, len(text), self._lines_before)

    def without_comments(self) -> "Block":
        return self.edited(_COMMENT.sub(b"", self.text)) if self.has(b"#") else self


@dataclass(frozen=True)
class Columns:
    """A block's text by column, and each row's place in the file for messages."""

    cells: Callable[[int], pa.Array]
    place: Callable[[int], str]
    stray_lines: list[StrayLine] = field(default_factory=list)


def _wrong_length(place: str, found: int, width: int) -> InputError:
    return InputError(f"{place} has {found} values where the header names {width} columns")


def _stray(cells: list[str], row: int, place: str, width: int, is_prose: bool = False) -> StrayLine:
    """A line of the wrong length is a remark if no cell is a number, or if it reads as prose."""
    filled = [cell for cell in cells if cell.strip()] or [""]
    numbers = sum(map(is_number, filled))
    is_remark = not numbers or (
        is_prose and not is_number(filled[0]) and 2 * numbers <= len(filled)
    )
    fault = "" if is_remark else str(_wrong_length(place, len(cells), width))
    return StrayLine(row, place, " ".join(filled), fault)


def _check_strays(strays: list[StrayLine], rows: int, width: int) -> None:
    """Many lines of the wrong length mean shifted columns, and a broken last line a cut file."""
    if not are_few(strays, rows) or any(stray.fault and stray.row == rows for stray in strays):
        first = next((stray for stray in strays if stray.fault), strays[0])
        remark = f"{first.place} is no row of {width} values: '{first.text[:40]}'"
        raise InputError(first.fault or remark)


def without_stray_lines(
    block: Block, width: int, wrapped: bool = False
) -> tuple[Block, list[StrayLine]]:
    """Blanks the lines that are no rows of cells parted by spaces."""
    lines, strays, cells_before = block.text.split(b"\n"), list[StrayLine](), 0
    for number, line in enumerate(lines):
        count = len(re.findall(rb'"[^"]*"|\S+', line) if b'"' in line else line.split())
        if count and count != width and not (wrapped and re.match(rb"\s*[-+.]?\d", line)):
            if not are_few(strays, len(lines)):
                break
            cells = split_line(line.decode(), SPACES)
            stray = _stray(cells, cells_before // width, block.place(number), width, True)
            if not wrapped or (not stray.fault and len(cells) > 1 and not cells_before % width):
                strays.append(stray)
                lines[number] = b""
                continue
        cells_before += count
    _check_strays(strays, cells_before // width, width)
    return block.edited(b"\n".join(lines)), strays


def split_on_spaces(block: Block, width: int, wrapped: bool = False) -> Columns:
    """Arrow's CSV reader cannot merge runs of spaces, so the cells are found in place."""
    return _split_aligned(block, width) or _split_ragged(block, width, wrapped)


def _split_aligned(block: Block, width: int) -> Columns | None:
    """The usual case, and the cheapest: lines of one length, with right-aligned columns."""
    blank_lines = len(block.head(1000)) - len(block.head(1000).lstrip(b"\n"))
    start = block.start + blank_lines
    length = block.whole.find(b"\n", start, block.stop) + 1 - start
    if length <= 0 or (block.stop - start) % length or block.has(b'"'):
        return None
    grid = np.frombuffer(block.whole, np.uint8, block.stop - start, start).reshape(-1, length)
    lowest, highest = grid.min(axis=0), grid.max(axis=0)
    starts, ends = (
        np.flatnonzero(np.diff(highest > ord(" "), prepend=False, append=False)).reshape(-1, 2).T
    )
    if not (
        len(starts) == width == len(grid[0].tobytes().split())
        and lowest[-1] == highest[-1] == ord("\n")
        and (lowest[:-1] > ord("\n")).all()
        and (lowest[ends - 1] > ord(" ")).all()
    ):
        return None

    def cells(position: int) -> pa.Array:
        size = ends[position] - starts[position]
        padded = pa.allocate_buffer(len(grid) * size)  # Arrow's pool reuses its pages
        in_place = np.ndarray(len(grid), f"V{size}", grid, starts[position], length)
        np.frombuffer(padded, in_place.dtype)[:] = in_place
        offsets = np.arange(len(grid) + 1, dtype=np.int32) * np.int32(size)
        found = pa.StringArray.from_buffers(len(grid), pa.py_buffer(offsets), padded)
        return pc.ascii_ltrim_whitespace(found)

    return Columns(cells, lambda row: block.place(blank_lines + row))


def _split_ragged(block: Block, width: int, wrapped: bool) -> Columns:
    """Cells parted by any spaces. Raises InputError at the first row of another width."""
    text = np.frombuffer(block.text, np.uint8)
    filled = np.zeros(len(text) + 2, bool)
    np.greater(text, ord(" "), out=filled[1:-1])
    newlines = np.flatnonzero(text == ord("\n"))
    has_quotes = b'"' in block.text
    if has_quotes:
        for quoted in re.finditer(rb'(?<!\S)"[^"\n]*"(?!\S)', block.text):
            filled[quoted.start() + 1 : quoted.end() + 1] = True
    edges = np.flatnonzero(filled[1:] != filled[:-1])
    # How many cells come before each line, and last of all how many there are.
    before = np.concatenate(
        [[0], np.searchsorted(edges, newlines, "right") // 2, [len(edges) // 2]]
    )
    counts = np.diff(before)
    if wrapped:
        wrong = before[:-1] % width + counts > width
        if wrong.any() or before[-1] % width:
            line = wrong.argmax() if wrong.any() else np.flatnonzero(counts)[-1]
            raise InputError(
                f"{block.place(int(line))}: the wrapped rows do not each have {width} values"
            )
    elif (wrong := (counts != width) & (counts != 0)).any():
        line = wrong.argmax()
        raise _wrong_length(block.place(int(line)), counts[line], width)
    # The edges are the offsets of an Arrow array in which cells and gaps alternate.
    buffers = [None, pa.py_buffer(edges if len(edges) else bytes(8)), pa.py_buffer(block.text)]
    cells_and_gaps = pa.Array.from_buffers(pa.large_string(), max(len(edges) - 1, 0), buffers)

    def cells(position: int) -> pa.Array:
        found = cells_and_gaps.take(np.arange(2 * position, len(edges), 2 * width))
        return pc.utf8_trim(found, '"') if has_quotes else found

    def place(row: int) -> str:
        return block.place(int(np.searchsorted(before, row * width, "right")) - 1)

    return Columns(cells, place)


def split_line(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+(?: [(\[]\S*[)\]])?', line)]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def split_block(block: Block, separator: str, width: int) -> Columns:
    """A block's `width` columns. A few other lines are passed over; many raise InputError."""
    strays: list[StrayLine] = []
    if separator == SPACES:
        block = block.without_comments()
        try:
            return split_on_spaces(block, width)
        except InputError:
            block, strays = without_stray_lines(block, width)
            return replace(split_on_spaces(block, width), stray_lines=strays)
    table = _split_regular(block.text, separator, width)
    if table is None:
        rows = [row for _, row in _irregular_rows(block, separator, width, strays)]
        _check_strays(strays, len(rows), width)
        columns = [pa.array([row[at] for row in rows], pa.string()) for at in range(width)]
        table = pa.table(columns, names=list(map(str, range(width))))

    @functools.cache
    def lines() -> list[int]:
        return [line for line, _ in _irregular_rows(block, separator, width, [])]

    return Columns(
        lambda position: table.column(position).combine_chunks(),
        lambda row: block.place(lines()[row]),
        strays,
    )


def _split_regular(text: bytes, separator: str, width: int) -> pa.Table | None:
    """None unless each line is a whole row with plain quoting."""
    has_quotes = b'"' in text
    if has_quotes and (f'{separator} "'.encode() in text or text.count(b'"') % 2):
        return None
    names = list(map(str, range(width)))
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None


def _irregular_rows(
    block: Block, separator: str, width: int, strays: list[StrayLine]
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line, past comments and spare separators. Other lines go to `strays`."""
    lines = io.TextIOWrapper(io.BytesIO(block.text), "utf-8", newline="\n")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line, most_rows = 0, 0, block.text.count(b"\n")
    try:
        for row in reader:
            start, line = line, reader.line_num
            if row and line - start > 1 and row[-1].count(separator) >= width - 1:
                raise InputError(f"{block.place(start)}: a quotation mark is never closed")
            if len(row) == width or (len(row) > width and not "".join(row[width:]).strip()):
                rows += 1
                yield start, row
            elif "".join(row).strip() and not row[0].lstrip().startswith("#"):
                strays.append(_stray(row, rows, block.place(start), width))
                if not are_few(strays, most_rows):
                    _check_strays(strays, rows, width)
    except csv.Error as error:
        raise InputError(f"{block.place(line)}: a quotation mark is never closed") from error
