"""On a worker: runs are written under `state/` and read back, named by their values."""

import contextlib
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from lithodask.digests import digest, digest_bytes
from lithodask.errors import DamagedFileError
from lithodask.ingest.runs.run import METRES, Run
from lithodask.ingest.splice import curves_of
from lithodask.ingest.updates.ledger import CachedRun, cache_file
from lithodask.store.dataset import WellKey
from lithodask.store.files import Folder
from lithodask.store.layout import Store
from lithodask.wells.hole import HOLE_CURVES
from lithodask.wells.location import COORDINATES

_CHECK_BYTES = 24
_NOT_KEPT = {*HOLE_CURVES.values(), *COORDINATES, "tvd", "tvdss"}
"""The columns of a run that a well leaves out, or works out anew."""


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


def _write(name: str, table: pa.Table, folder: Folder, durable: bool = False) -> None:
    """A file that a power cut damages fails its check, and its input is read again."""
    packed = pack(table)
    folder.write(cache_file(name), _check(name, packed) + packed, durable)


def _read(name: str, folder: Folder) -> pa.Table | None:
    try:
        data = memoryview(folder.read(cache_file(name)))
    except FileNotFoundError:
        return None
    check, packed = data[:_CHECK_BYTES], data[_CHECK_BYTES:]
    return unpack(packed) if check == _check(name, packed) else None


def write_cached_run(run: Run, kind: str, folder: Folder) -> CachedRun:
    """A well's head needs no file: the ledger holds all of it."""
    samples, who = run.samples, run.identity
    values = {name: column_digest(samples[name]) for name in samples.column_names}
    name = digest(who.well, who.uwi, who.api, vars(run.head) if kind == "well_heads" else values)
    columns = [column for column in values if column not in _NOT_KEPT] if kind == "inputs" else []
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
        columns=columns,
        logs=digest({column: values[column] for column in columns}) if columns else "",
        has_rest=0 < len(columns) < len(values),
    )
    parts = [samples.select(columns), samples.drop_columns(columns)] if columns else [samples]
    for file, part in zip(cached.files, parts, strict=False) if kind != "well_heads" else ():
        _write(file, part, folder)
    return with_span(cached, samples)


def with_span(run: CachedRun, samples: pa.Table) -> CachedRun:
    """The cached run with the depths that its samples cover, and whether they have labels."""
    ends = pc.min_max(samples["depth"]).as_py()
    bases = pc.max(samples["base"]).as_py() if "base" in samples.column_names else ends["max"]
    span = [ends["min"], max(ends["max"], bases)]
    return replace(run, span=span, has_labels="label" in samples.column_names)


def read_cached_run(run: CachedRun, folder: Folder) -> pa.Table | None:
    """None if it is damaged or gone."""
    parts = [part for name in run.files if (part := _read(name, folder)) is not None]
    if len(parts) < len(run.files):
        return None
    return pa.table({name: part[name] for part in parts for name in part.column_names})


def copy_from_well(held: tuple[CachedRun, WellKey], store: Store) -> None:
    """Write the file of a run's logs from the well that holds them, unless that is damaged."""
    run, key = held
    with contextlib.suppress(DamagedFileError, FileNotFoundError):
        well = store.wells.read(key, run.columns)
        if run.logs == digest({name: column_digest(well[name]) for name in well.column_names}):
            # A run has NaN where a well has null.
            logs = {
                name: well[name].to_numpy() if pa.types.is_floating(well[name].type) else well[name]
                for name in run.columns
            }
            _write(run.logs, pa.table(logs), store.folder, durable=True)
