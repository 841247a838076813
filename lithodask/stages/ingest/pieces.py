"""On a worker: pieces are written and read back, named by their values."""

import numpy as np
import pyarrow as pa

from lithodask.digests import digest, digest_bytes
from lithodask.errors import DamagedFileError
from lithodask.logs.runs import METRES, Run
from lithodask.logs.splice import curves_of
from lithodask.stages.ingest.ledger import Piece, piece_file
from lithodask.store.dataset import parquet_bytes, read_parquet
from lithodask.store.files import Folder


def column_digest(column: pa.ChunkedArray) -> str:
    """Of the values alone, however they lie in memory."""
    if pa.types.is_string(column.type):
        encoded = column.combine_chunks().dictionary_encode()
        codes = encoded.indices.fill_null(-1).to_numpy()
        return digest(encoded.dictionary.to_pylist(), digest_bytes(codes.tobytes()))
    values = column.to_numpy()
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), np.nan, values + 0)  # one NaN, and no -0
    return digest_bytes(values.tobytes())


def write_piece(run: Run, is_log: bool, folder: Folder) -> Piece:
    samples, who = run.samples, run.identity
    values = {name: column_digest(samples[name]) for name in samples.column_names}
    name = digest(who.well, who.uwi, who.api, values)
    # A piece that a power cut damages fails its checksums, and its file is read again.
    folder.write(piece_file(name), parquet_bytes(samples), durable=False)
    unit = run.depth_unit or (METRES if is_log else None)
    return Piece(
        name,
        **vars(who),
        rows=len(samples),
        curves=curves_of(samples),
        depth_unit=unit.name if unit else "",
        metres_per_unit=unit.factor if unit else 1.0,
    )


def read_piece(piece: Piece, folder: Folder) -> pa.Table | None:
    """None if it is damaged or gone."""
    try:
        samples = read_parquet(folder, piece_file(piece.name))
    except (DamagedFileError, FileNotFoundError):
        return None
    is_whole = len(samples) == piece.rows and {"depth", *piece.curves} <= {*samples.column_names}
    return samples if is_whole else None
