"""On a worker: runs are written under `state/` and read back, named by their values."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from lithodask.digests import digest, digest_bytes
from lithodask.ingest.runs.run import METRES, Run
from lithodask.ingest.splice import curves_of
from lithodask.ingest.updates.ledger import CachedRun, cache_file
from lithodask.store.files import Folder

_CHECK_BYTES = 24


def pack(table: pa.Table) -> memoryview:
    """An Arrow stream: several times cheaper than Parquet, for files that only ingest reads."""
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return memoryview(sink.getvalue())


def unpack(data: bytes | memoryview) -> pa.Table:
    return pa.ipc.open_stream(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def _check(name: str, packed: memoryview) -> bytes:
    return digest(name, digest_bytes(packed)).encode().ljust(_CHECK_BYTES)[:_CHECK_BYTES]


def column_digest(column: pa.ChunkedArray) -> str:
    """Of the values alone, however they lie in memory."""
    if pa.types.is_string(column.type):
        encoded = column.combine_chunks().dictionary_encode()
        codes = encoded.indices.fill_null(-1).to_numpy()
        return digest(encoded.dictionary.to_pylist(), digest_bytes(codes.data))
    if pa.types.is_boolean(column.type) and column.null_count:
        column = column.cast(pa.float32())
    return digest_bytes(column.to_numpy().data)


def write_cached_run(run: Run, kind: str, folder: Folder) -> CachedRun:
    """A well's head needs no file: the ledger holds all of it."""
    samples, who = run.samples, run.identity
    values = {name: column_digest(samples[name]) for name in samples.column_names}
    name = digest(who.well, who.uwi, who.api, vars(run.head) if kind == "well_heads" else values)
    if kind != "well_heads":
        packed = pack(samples)
        # A run that a power cut damages fails its check, and its file is read again.
        folder.write(cache_file(name), _check(name, packed) + packed, durable=False)
    unit = run.depth_unit or (METRES if kind == "inputs" else None)
    curves = curves_of(samples) if kind == "inputs" else []
    cached = CachedRun(
        name,
        **vars(who),
        rows=len(samples),
        curves=curves,
        depth_unit=unit.name if unit else "",
        metres_per_unit=unit.factor if unit else 1.0,
        name_is_guess=run.name_is_guess,
        readings=digest([values[curve] for curve in curves]) if curves else "",
        depth_kind=run.depth_kind,
        units=run.units,
        set_aside=run.set_aside,
        could_be=run.could_be,
        header=run.header,
        head=run.head,
    )
    return with_span(cached, samples)


def with_span(run: CachedRun, samples: pa.Table) -> CachedRun:
    """The cached run with the depths that its samples cover, and whether they have labels."""
    ends = pc.min_max(samples["depth"]).as_py()
    bases = pc.max(samples["base"]).as_py() if "base" in samples.column_names else ends["max"]
    span = [ends["min"], max(ends["max"], bases)]
    return replace(run, span=span, has_labels="label" in samples.column_names)


def read_cached_run(run: CachedRun, folder: Folder) -> pa.Table | None:
    """None if it is damaged or gone."""
    try:
        data = memoryview(folder.read(cache_file(run.name)))
    except FileNotFoundError:
        return None
    check, packed = data[:_CHECK_BYTES], data[_CHECK_BYTES:]
    return unpack(packed) if check == _check(run.name, packed) else None
