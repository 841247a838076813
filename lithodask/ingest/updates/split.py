"""A large table is shuffled through the store, so that no worker ever holds all of it.

Each block's rows are dealt into buckets by well; then each bucket's wells become cached runs.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.errors import Failure, InputError
from lithodask.ingest.readers.files import well_named_after
from lithodask.ingest.readers.large import LargeTable, read_block_tables
from lithodask.ingest.runs.extract import Rows, extract
from lithodask.ingest.runs.layout import IDENTITY
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.run import make_runs
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.sources import SourceFile
from lithodask.ingest.updates.cached_runs import pack, unpack
from lithodask.ingest.updates.ledger import SHARDS, FileRuns, ReadResult, Refusal
from lithodask.ingest.updates.read import keep, rules_for, with_refusal
from lithodask.job import Job
from lithodask.store.files import Folder

_Range = tuple[str, int, int]
"""A file of the store, and the bytes in it that hold one bucket's rows."""


@dataclass(frozen=True)
class _Shuffle:
    file: SourceFile
    table: LargeTable
    buckets: int
    rules: Rules
    folder: Folder


@dataclass
class _BlockShares:
    ranges: list[tuple[int, _Range]]
    faults: dict[str, str]
    notes: Notes


def split_table(job: Job, file: SourceFile, table: LargeTable, rules: Rules) -> ReadResult:
    """The runs of a large table, read in blocks on the workers."""
    buckets = -(-table.rows // rules.block_rows)
    shuffle = _Shuffle(file, table, buckets, rules_for(file, rules), job.store.folder)
    whole = FileRuns(notes=table.notes, headings=table.headings)
    ranges: dict[int, list[_Range]] = {}
    faults: dict[str, str] = {}
    try:
        for shared_out in _in_order(
            job, "splitting a table", _split_block, [*range(table.blocks)], shuffle
        ):
            if isinstance(shared_out, Refusal | Failure):
                return shared_out
            for bucket, found in shared_out.ranges:
                ranges.setdefault(bucket, []).append(found)
            faults = shared_out.faults | faults
            whole.notes.merge(shared_out.notes)
        shares = [ranges[bucket] for bucket in sorted(ranges)]
        for made in _in_order(job, "gathering its wells", _gather_wells, shares, shuffle, faults):
            if isinstance(made, Refusal | Failure):
                return made
            whole.runs += made.runs
            whole.left_out |= made.left_out
            whole.notes.merge(made.notes)
    finally:
        job.store.folder.clear(SHARDS)
    return whole if ranges else Refusal("it has no data rows")


def _in_order(job: Job, step: str, task: Any, items: list[Any], *shared: Any) -> list[Any]:
    """The file's order decides among repeated depths, and which fault is named."""
    done = job.for_each(step, task, list(enumerate(items)), *shared)
    return [result for _, result in sorted(done, key=lambda pair: pair[0][0])]


@with_refusal
def _split_block(item: tuple[int, int], shuffle: _Shuffle) -> _BlockShares:
    _, block = item
    shared_out = _BlockShares([], {}, Notes())
    with shuffle.file.open(shuffle.folder.options) as file:
        tables = read_block_tables(
            file, shuffle.table, block, shuffle.table.layout.used, shuffle.rules
        )
        for batch, table in enumerate(tables):
            rows = extract(table, shuffle.table.layout, shuffle.rules, shared_out.notes)
            shared_out.faults = rows.faults | shared_out.faults
            if not len(rows.table):
                continue
            names = [rows.table[role] for role in IDENTITY[1:] if role in rows.table.column_names]
            if all(column.null_count == len(column) for column in names):
                raise InputError(f"{table.place(0)}: the row has no well")
            name, sink = f"{SHARDS}/{block}-{batch}", pa.BufferOutputStream()
            for bucket, share in _by_bucket(rows.table, names, shuffle.buckets):
                start = sink.tell()
                sink.write(pack(share))
                shared_out.ranges.append((bucket, (name, start, sink.tell())))
            shuffle.folder.write(name, memoryview(sink.getvalue()), durable=False)
    return shared_out


def _by_bucket(
    rows: pa.Table, names: list[pa.ChunkedArray], buckets: int
) -> Iterator[tuple[int, pa.Table]]:
    encoded = pc.coalesce(*names).combine_chunks().dictionary_encode(null_encoding="encode")
    hashes = [
        zlib.crc32((name or "").encode()) % buckets for name in encoded.dictionary.to_pylist()
    ]
    of_row = np.array(hashes, np.min_scalar_type(buckets))[encoded.indices.to_numpy()]
    rows = rows.take(np.argsort(of_row, kind="stable"))
    sizes = np.bincount(of_row)
    for bucket, (size, end) in enumerate(zip(sizes, np.cumsum(sizes), strict=True)):
        if size:
            yield bucket, rows.slice(end - size, size)


@with_refusal
def _gather_wells(
    item: tuple[int, list[_Range]], shuffle: _Shuffle, faults: dict[str, str]
) -> FileRuns:
    folder = shuffle.folder
    shares = [
        unpack(folder.fs.cat_file(folder.path(name), start=start, end=end))
        for name, start, end in item[1]
    ]
    rows = Rows(pa.concat_tables(shares).combine_chunks(), faults)
    del shares
    whole = FileRuns()
    name = well_named_after(shuffle.file.path, shuffle.rules)
    runs = make_runs(rows, shuffle.table.layout, shuffle.rules, name, whole.notes)
    keep(runs, whole, shuffle.rules, folder)
    return whole
