"""DLIS, through the optional dlisio: the scalar channels of each frame."""

import contextlib
import functools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from lithodask.errors import InputError, import_extra
from lithodask.ingest.runs.cells import cell_text
from lithodask.ingest.runs.table import NoLogsError, RawTable
from lithodask.wells.catalogue import built_in
from lithodask.wells.identity import WellHeader
from lithodask.wells.names import name_key

# The last three are what dlisio raises for a frame whose channels are lost.
_DAMAGE = (RuntimeError, EOFError, KeyError, ValueError, AttributeError)


def read_dlis(file: IO[bytes]) -> Iterator[RawTable | NoLogsError]:
    """Each frame as a table, or the reason that it is passed over."""
    dlisio = import_extra("dlisio", "dlis")
    dlisio.common.set_encodings(["cp1252"])
    # dlisio opens only local paths.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "copy.dlis")
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        with _damage_refused(), dlisio.dlis.load(str(path)) as logical_files:
            for logical in logical_files:
                items = _items(logical)
                for frame in logical.frames:
                    yield _table(frame, items)


@contextlib.contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"it cannot be read as DLIS: {reason}") from error


def _parameters(logical: Any) -> Iterator[tuple[str, list[str]]]:
    """Those with one value. None is needed to read the logs, so a damaged one is passed over."""
    for parameter in logical.parameters:
        with contextlib.suppress(*_DAMAGE, TypeError, IndexError):
            if np.size(values := parameter.values) == 1:
                about = parameter.long_name if isinstance(parameter.long_name, str) else ""
                item = parameter.attic["VALUES"].units, np.ravel(values).tolist()[0], about
                yield cell_text(parameter.name).upper(), list(map(cell_text, item))


def _items(logical: Any) -> WellHeader:
    items = dict(_parameters(logical))
    for origin in logical.origins[:1]:
        stated = {"WELL": origin.well_name, "FLD": origin.field_name, "UWI": origin.well_id}
        for name, value in (stated | {"COMP": origin.company}).items():
            items |= {name: ["", cell_text(value), ""]} if cell_text(value) else {}
    return items


def _table(frame: Any, items: WellHeader) -> RawTable | NoLogsError:
    part = f"frame {frame.name}"
    index = frame.index_type or "frame number"
    if "DEPTH" not in index.upper():
        return NoLogsError(f"{part}: it is indexed by {index.lower()}, not by depth")
    scalar = [at for at, channel in enumerate(frame.channels) if list(channel.dimension) == [1]]
    curves = functools.cache(lambda: frame.curves(strict=False))

    @_damage_refused()
    def cells(position: int) -> pa.Array:
        values = curves()[curves().dtype.names[scalar[position] + 1]]  # after the frame number
        return pa.array(np.ascontiguousarray(values))

    channels = [frame.channels[at] for at in scalar]
    about = [c.long_name if isinstance(c.long_name, str) else "" for c in channels]
    of_well = [name for name in items if items[name][1] and name_key(name) in built_in().well_items]
    return RawTable(
        [cell_text(channel.name) for channel in channels],
        [cell_text(channel.units) for channel in channels],
        cells,
        part=part,
        items={name_key(name): value for name, (_, value, _) in items.items()},
        item_units={name_key(name): items[name][0] for name in of_well},
        header={name: items[name] for name in of_well},
        indexed=True,
        descriptions=[index if "VERTICAL" in index.upper() else "".join(about[:1]), *about[1:]],
    )
