"""Parquet tables."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from lithodask.errors import InputError
from lithodask.ingest.runs.table import RawTable
from lithodask.wells.catalogue import built_in
from lithodask.wells.names import tidy

MOST_ROWS = 20_000_000
"""For a file that one worker reads whole."""


@contextlib.contextmanager
def damage_refused() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, UnicodeDecodeError, OSError) as error:
        # Arrow reports damage as a bare OSError; any other is the file system's.
        if isinstance(error, OSError) and (error.errno or type(error) is not OSError):
            raise
        raise InputError(f"it cannot be read as Parquet: {' '.join(str(error).split())}") from error


@damage_refused()
def open_parquet(file: IO[bytes]) -> pq.ParquetFile:
    return pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)


def read_parquet(file: IO[bytes]) -> list[RawTable]:
    parquet = open_parquet(file)
    if (rows := parquet.metadata.num_rows) > MOST_ROWS:
        raise InputError(f"it has {rows:,} rows and no well column; the limit is {MOST_ROWS:,}")
    return [parquet_table(parquet)]


def _plain_cells(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    cells = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    return cells.cast(pa.int8()) if pa.types.is_boolean(cells.type) else cells


def _scalar_fields(file: pq.ParquetFile) -> list[pa.Field]:
    return [field for field in file.schema_arrow if not pa.types.is_nested(field.type)]


def _unit(field: pa.Field, is_stored_well: bool) -> str:
    """A file of a store's own `wells/` has every column in its stored unit."""
    if is_stored_well:
        return (
            "m"
            if field.name in ("depth", "base", "tvd", "tvdss")
            else built_in().curve(field.name).unit
        )
    found = field.metadata or {}
    return (found.get(b"unit") or found.get(b"units", b"")).decode()


def parquet_table(
    file: pq.ParquetFile, batch: pa.RecordBatch | None = None, rows_before: int = 0
) -> RawTable:
    """The whole file, read a column at a time, or one batch of it."""
    fields = _scalar_fields(file)

    @damage_refused()
    def cells(position: int) -> pa.Array:
        name = fields[position].name
        rows = file.read([name], use_threads=False) if batch is None else batch
        return _plain_cells(rows.column(name))

    is_stored_well = b"lithodask" in (file.schema_arrow.metadata or {})
    return RawTable(
        [tidy(field.name) for field in fields],
        [_unit(field, is_stored_well) for field in fields],
        cells,
        place=lambda row: f"row {rows_before + row + 1}",
    )


def names_at(file: pq.ParquetFile, positions: Sequence[int]) -> list[str]:
    fields = _scalar_fields(file)
    return [fields[position].name for position in positions]
