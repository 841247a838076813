"""What comes of reading one file."""

import hashlib
from dataclasses import dataclass, field
from typing import IO

from lithodask.errors import Failure
from lithodask.ingest.readers.formats import format_of, start_and_size
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.updates.ledger import CachedRun

_LINE_BYTES = 1000


@dataclass
class FileRuns:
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
