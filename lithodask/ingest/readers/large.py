"""A table of many wells that is too large to read whole is read in independent blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from fsspec.utils import read_block

from lithodask.ingest.readers.blocks import Block
from lithodask.ingest.readers.delimited import HEAD_BYTES, Dialect, after_lines, block_table, sniff
from lithodask.ingest.readers.files import looks_like_las, partition_items
from lithodask.ingest.readers.formats import format_of, start_and_size
from lithodask.ingest.readers.parquet import damage_refused, names_at, open_parquet, parquet_table
from lithodask.ingest.runs.layout import Column, Layout, find_layout
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.run import names_wells
from lithodask.ingest.runs.table import Notes, RawTable
from lithodask.text import decode_table

_FIRST_ROWS = 2000


@dataclass(frozen=True)
class LargeTable:
    """What the start of a large table says, which serves for all of its blocks."""

    headings: list[str]
    layout: Layout
    notes: Notes
    dialect: Dialect | None
    """None for Parquet, whose blocks are its row groups."""
    blocks: int
    rows: int
    """An estimate, for text."""


def large_table(file: IO[bytes], path: str, rules: Rules) -> LargeTable | None:
    """None for a file that is read whole."""
    start, size = start_and_size(file)
    kind, dialect = format_of(path, start), None
    if rules.kind == "well_heads":
        return None
    if kind == "parquet" and size:
        parquet = open_parquet(file)
        blocks, rows = parquet.num_row_groups, parquet.metadata.num_rows
        if rows <= 2 * rules.block_rows:
            return None
        with damage_refused():
            table = parquet_table(parquet, next(parquet.iter_batches(_FIRST_ROWS)))
    elif kind == "text" and size > 2 * rules.block_bytes:
        head = file.read(HEAD_BYTES).rpartition(b"\n")[0]
        if not head or b"\0" in head:  # UTF-16 cannot be cut at a newline's byte
            return None
        text = decode_table(head, rules.source.encoding)
        if looks_like_las(text):
            return None
        dialect = sniff(text, rules)
        table = block_table(after_lines(text + b"\n", dialect.header_lines), dialect)
        blocks, rows = -(-size // rules.block_bytes), size * (head.count(b"\n") + 1) // len(head)
    else:
        return None
    notes = Notes()
    table.items = partition_items(path, rules)
    layout = find_layout(table, rules, notes)
    if not names_wells(layout, rules):
        return None
    return LargeTable(table.headings, layout, notes, dialect, blocks, rows)


def read_block_tables(
    file: IO[bytes], large: LargeTable, number: int, columns: list[Column], rules: Rules
) -> Iterator[RawTable]:
    """One block, in batches of bounded size; only `columns` may be asked of them."""
    if large.dialect is None:
        parquet = open_parquet(file)
        before = sum(parquet.metadata.row_group(group).num_rows for group in range(number))
        names = names_at(parquet, [column.position for column in columns])
        with damage_refused():
            for batch in parquet.iter_batches(rules.block_rows, [number], names, use_threads=False):
                yield parquet_table(parquet, batch, before)
                before += len(batch)
        return
    offset = number * rules.block_bytes
    text = decode_table(read_block(file, offset, rules.block_bytes, b"\n"), rules.source.encoding)

    def lines_before() -> int:
        file.seek(0)
        earlier = sum(file.read(rules.block_bytes).count(b"\n") for _ in range(number))
        return earlier + 1  # a block starts after its first newline

    rest = Block(text, 0, len(text), lines_before)
    yield block_table(
        rest if number else after_lines(text, large.dialect.header_lines), large.dialect
    )
