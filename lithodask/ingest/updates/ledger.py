"""What is known of each file that was read. It is a cache: without it, files are read again."""

import dataclasses
import functools
import hashlib
from dataclasses import dataclass, field
from typing import IO, Annotated

from pydantic import Field, TypeAdapter, ValidationError, WrapValidator

from lithodask.errors import Failure
from lithodask.ingest.readers.formats import format_of, start_and_size
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.runs.units import UnitChoice
from lithodask.store.files import Folder, as_json, parsed
from lithodask.wells.identity import Identity, WellHeader
from lithodask.wells.location import WellHead

LEDGER = "state/files.json"
CHECKS = "state/checks.json"
CACHED_RUNS = "state/pieces"
SHARDS = "state/shards"
_LINE_BYTES = 1000
_NO_HEAD = WellHead()
_Units = dict[str, UnitChoice]
_UNITS = TypeAdapter(_Units)


@functools.lru_cache(maxsize=256)
def _units(saved: bytes) -> _Units:
    """Most runs have the same units, which would otherwise be half of the ledger's memory."""
    return _UNITS.validate_python(parsed(saved))


@dataclass(frozen=True)
class CachedRun:
    """One well's samples, labels or tops from one file. `cache.py` says where the values are."""

    name: str
    """A digest of the well's name and the values."""
    field: str
    well: str
    uwi: str
    api: str
    rows: int
    curves: list[str]
    depth_unit: str
    """Empty for intervals whose table states none."""
    metres_per_unit: float
    name_is_guess: bool = False
    span: list[float] = dataclasses.field(default_factory=list)
    """Its least and greatest depth."""
    has_labels: bool = False
    readings: str = ""
    """A digest of the curves alone, which a corrected name or depth leaves as it is."""
    depth_kind: str = ""
    """MD, TVD or TVDSS; empty where that is not known."""
    units: Annotated[_Units, WrapValidator(lambda raw, _: _units(as_json(raw)))] = (
        dataclasses.field(default_factory=dict)
    )
    set_aside: dict[str, str] = dataclasses.field(default_factory=dict)
    could_be: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    header: WellHeader = dataclasses.field(default_factory=dict)
    head: WellHead = _NO_HEAD
    """These are as in a `Run`."""
    columns: list[str] = dataclasses.field(default_factory=list)
    """Of a run of logs: those that a stored well may hold as they are."""
    logs: str = ""
    """A digest of these columns, which names their file."""
    has_rest: bool = False
    """Whether it has other columns too, in a second file."""

    @property
    def files(self) -> list[str]:
        if not self.logs:
            return [self.name]
        return [self.logs, f"{self.name}-rest"] if self.has_rest else [self.logs]

    @property
    def identity(self) -> Identity:
        return Identity(self.field, self.well, self.uwi, self.api)


def cache_file(name: str) -> str:
    return f"{CACHED_RUNS}/{name}"


@dataclass
class FileRuns:
    """What a worker found in one file: its runs, and why any well was left out."""

    runs: list[CachedRun] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    headings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Refusal:
    """The file's own fault: unlike a Failure, it stands until the file or the settings change."""

    reason: str


@dataclass(frozen=True)
class Fingerprint:
    """What is noted of a file's bytes, to tell later whether it changed or was cut."""

    checksum: str = ""
    last_line: str = ""


def fingerprint(file: IO[bytes], path: str) -> Fingerprint:
    """Reads the file to its end, and leaves it at its start."""
    start, size = start_and_size(file)
    checksum = hashlib.sha256()
    while block := file.read(1 << 22):
        checksum.update(block)
    lines = []
    if format_of(path, start) in ("las", "text"):
        file.seek(max(0, size - _LINE_BYTES))
        lines = file.read().replace(b"\0", b"").splitlines(keepends=True)
    file.seek(0)
    return Fingerprint(checksum.hexdigest()[:24], b"".join(lines[-1:]).decode(errors="ignore"))


ReadResult = FileRuns | Refusal | Failure


@dataclass(frozen=True)
class FileRecord:
    """What one file gave when it was last read, and what tells whether it has changed since."""

    path: str
    kind: str = "inputs"
    """The config's list that names it, such as inputs or tops."""
    sheet: str | None = None
    wells: list[str] = field(default_factory=list)
    refused: str | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    """The wells that a table could not give, with the reasons."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """Those of the notes that deserve a look."""
    losses: list[str] = field(default_factory=list)
    """Lines of readings that were left out."""
    headings: list[str] = field(default_factory=list)
    runs: Annotated[list[CachedRun], Field(alias="pieces")] = field(default_factory=list)
    """The last good ones, which a refused or vanished file keeps."""
    entry: str = ""
    """The path in the config that led to it."""
    rank: int = 0
    stamp: str = ""
    settings: str = ""
    """Empty where it must be read again, as after a failure that was not the file's fault."""
    size: int = 0
    checksum: str = ""
    """A digest of its bytes."""
    last_line: str = ""
    """Of a text file, with its line end if it has one."""
    selection: str = ""
    """A digest of the settings that choose what is taken from it."""

    @property
    def ends_in_mid_line(self) -> bool:
        return bool(self.last_line) and self.last_line[-1] not in "\r\n"

    @property
    def subject(self) -> str:
        return file_subject(self.path, self.sheet)


def file_subject(path: str, sheet: str | None) -> str:
    return f"{path} (sheet {sheet})" if sheet else path


Ledger = dict[str, FileRecord]


_RECORD = TypeAdapter(FileRecord)
_plain = functools.partial(_RECORD.dump_python, by_alias=True, exclude_defaults=True)


def load_ledger(folder: Folder) -> Ledger:
    saved = folder.read_index(LEDGER)
    try:
        # One at a time, so that the ledger is never in memory twice.
        return {key: _RECORD.validate_python(saved.pop(key)) for key in list(saved)}
    except ValidationError:
        return {}


def save_ledger(folder: Folder, ledger: Ledger) -> None:
    folder.write_index(LEDGER, ledger, _plain)


def as_loaded(record: FileRecord) -> FileRecord:
    """An equal record that shares its texts with the others, and so takes half the memory."""
    return _RECORD.validate_python(parsed(as_json(_plain(record))))
