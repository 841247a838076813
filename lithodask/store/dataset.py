"""A Parquet dataset with one folder per field and one file per well.

Each file carries its own record in its footer, so a file and what is known of it change in one
atomic write. The index under `state/` only saves reading the footers of unchanged files.
"""

import contextlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from lithodask.digests import digest_bytes
from lithodask.errors import DamagedFileError
from lithodask.store.files import Folder, as_json, parsed, safe_name, stamp

WellKey = tuple[str, str]
"""A field's name and a well's."""

_RECORD = b"lithodask"
# Parquet's own checksums leave out page headers and the footer, so the footer holds a digest of
# the whole file, taken with zeros in its place.
_CHECKSUM_TAG, _NO_CHECKSUM = b"lithodask-sha256:", b"0" * 24
_ROUNDED = ("confidence", "held_out_confidence", "lof")
_OWN_NAME = re.compile(r"\w+/f-[\w-]*-[0-9a-f]{10}/w-[\w-]*-[0-9a-f]{10}\.parquet")


class Described(Protocol):
    """A frozen dataclass of JSON values that names its well."""

    @property
    def field(self) -> str: ...
    @property
    def well(self) -> str: ...


Record = TypeVar("Record", bound=Described)


@dataclass(frozen=True)
class Entry(Generic[Record]):
    record: Record
    stamp: str
    damaged: bool = False
    """The file is unreadable or gone; `record` says what it held."""

    @property
    def key(self) -> WellKey:
        return self.record.field, self.record.well

    def __reduce__(self) -> tuple[Any, ...]:
        """It reaches the driver as JSON, which takes half the memory once it is `parsed`."""
        return _entry, (type(self.record), as_json(vars(self.record)), self.stamp, self.damaged)


def _entry(record_type: type[Record], record: bytes, *state: Any) -> Entry[Record]:
    return Entry(record_type(**parsed(record)), *state)


@dataclass
class Listing(Generic[Record]):
    entries: dict[WellKey, Entry[Record]]
    unreadable: list[str]
    """Damaged files that the index never knew."""
    indexed: dict[str, Entry[Record]]
    """What the index holds, by file."""


class Listings(dict[str, Listing]):
    """What one command has found of each dataset, so that it lists each of them once."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # it stays on the driver


def parquet_bytes(table: pa.Table) -> memoryview:
    sink = pa.BufferOutputStream()
    # Measured values seldom repeat, but their leading bytes do. Rounded ones repeat.
    measured = [
        c.name for c in table.schema if pa.types.is_floating(c.type) and c.name not in _ROUNDED
    ]
    repeated = [
        path
        for name in table.column_names
        if name not in measured
        for path in (name, f"{name}.key_value.key", f"{name}.key_value.value")
    ]
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd",
        use_dictionary=repeated,
        use_byte_stream_split=measured,
        write_statistics=[c.name for c in table.schema if not pa.types.is_map(c.type)],
    ) as file:
        file.write_table(table)
        file.add_key_value_metadata({"checksum": _CHECKSUM_TAG + _NO_CHECKSUM})
    data = bytearray(sink.getvalue())
    data[_checksum_place(data)] = digest_bytes(memoryview(data)).encode()
    return memoryview(data)


def _checksum_place(data: bytes | bytearray) -> slice:
    start = data.rfind(_CHECKSUM_TAG) + len(_CHECKSUM_TAG)
    return slice(start, start + len(_NO_CHECKSUM))


def read_parquet(folder: Folder, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    data = folder.read(name)
    place = _checksum_place(data)
    if (
        digest_bytes(data[: place.start] + _NO_CHECKSUM + data[place.stop :]).encode()
        != data[place]
    ):
        raise DamagedFileError(f"{name} is damaged: its checksum differs")
    return pq.ParquetFile(pa.BufferReader(data)).read(columns, use_threads=False)


@dataclass(frozen=True)
class Dataset(Generic[Record]):
    folder: Folder
    name: str
    record_type: type[Record]
    listings: Listings | None = field(default=None, compare=False, repr=False)
    """With these, the dataset may change only as `save_index` is told."""

    def file(self, key: WellKey) -> str:
        # The prefixes keep names from starting with `_` or `.`, which readers skip.
        return f"{self.name}/f-{safe_name(key[0])}/w-{safe_name(key[1])}.parquet"

    def write(self, table: pa.Table, record: Record) -> Entry[Record]:
        name = self.file((record.field, record.well))
        described = table.replace_schema_metadata({_RECORD: json.dumps(vars(record))})
        self.folder.write(name, parquet_bytes(described))
        return Entry(record, stamp(self.folder.info(name)))

    def read(self, key: WellKey, columns: Sequence[str] | None = None) -> pa.Table:
        return read_parquet(self.folder, self.file(key), columns)

    def remove(self, key: WellKey) -> None:
        self.folder.remove(self.file(key))

    def remove_unreadable(self, name: str) -> None:
        self.folder.remove(name)
        if self.listings and (found := self.listings.get(self.name)):
            found.unreadable = [other for other in found.unreadable if other != name]

    def scan(self) -> Listing[Record]:
        """What the dataset holds. Files changed since `save_index` are read and checked whole."""
        if self.listings and self.name in self.listings:
            return self.listings[self.name]
        present = {name: stamp(info) for name, info in self.folder.infos(self.name).items()}
        known = self._load_index()
        listing: Listing[Record] = Listing({}, [], known)
        for name in filter(_OWN_NAME.fullmatch, sorted(present.keys() | known.keys())):
            entry = known.get(name)
            if entry is None or entry.damaged or entry.stamp != (present.get(name) or None):
                try:
                    # A network share's listing may lack a file that is there, or name a gone one.
                    entry = Entry(self._read_record(name), present.get(name, ""))
                except (DamagedFileError, FileNotFoundError) as error:
                    if entry is None:
                        if isinstance(error, DamagedFileError):
                            listing.unreadable.append(name)
                        continue
                    entry = replace(entry, damaged=True)
            listing.entries[entry.key] = entry
        if self.listings is not None:
            self.listings[self.name] = listing
        return listing

    def as_stored(self, key: WellKey, known: Entry[Record] | None) -> Entry[Record] | None:
        """One well's entry if its file has changed and can be read; else `known`."""
        with contextlib.suppress(DamagedFileError, OSError):
            now = stamp(self.folder.info(self.file(key)))
            if not known or known.stamp != now:
                return Entry(self._read_record(self.file(key)), now)
        return known

    def save_index(self, entries: Iterable[Entry[Record]]) -> None:
        """Write the index if it differs. Call it before `remove`, or the file counts as lost."""
        index = {self.file(entry.key): entry for entry in entries}
        found = self.listings.get(self.name) if self.listings else None
        if index != (found.indexed if found else self._load_index()):
            self.folder.write_index(
                self._index, index, lambda e: [vars(e.record), e.stamp, e.damaged]
            )
        if self.listings and found:
            unreadable = [name for name in found.unreadable if name not in index]
            by_key = {entry.key: entry for _, entry in sorted(index.items())}
            self.listings[self.name] = Listing(by_key, unreadable, index)

    @property
    def _index(self) -> str:
        return f"state/{self.name}.json"

    def _load_index(self) -> dict[str, Entry[Record]]:
        index = self.folder.read_index(self._index)
        try:
            for name, (record, *state) in index.items():  # in place, to hold each record once
                index[name] = Entry(self.record_type(**record), *state)
        except (TypeError, ValueError):
            return {}
        return index

    def _read_record(self, name: str) -> Record:
        metadata = read_parquet(self.folder, name).schema.metadata or {}
        try:
            record = self.record_type(**json.loads(metadata[_RECORD]))
        except (KeyError, TypeError, ValueError) as error:
            raise DamagedFileError(f"{name} has lost its record") from error
        if self.file((record.field, record.well)) != name:
            raise DamagedFileError(f"{name} holds another well")
        return record
