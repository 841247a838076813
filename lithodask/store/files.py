"""A folder on any fsspec file system, whose writes are atomic."""

import contextlib
import json
import os
import re
import uuid
from dataclasses import dataclass, field
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from lithodask.digests import digest, digest_bytes
from lithodask.errors import DamagedFileError, StoreBusyError, import_extra
from lithodask.redaction import without_secrets
from lithodask.store.claims import is_alive

SCRATCH = "state/tmp"


def open_location(url: str, options: dict[str, Any]) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system of a path or URL, and the path within it."""
    if "://" not in url:
        return LocalFileSystem(), url
    if url.startswith("s3://"):
        import_extra("s3fs", "s3")
    # Workers write while the driver lists, so a remembered listing would be wrong.
    return fsspec.core.url_to_fs(url, **{**options, "use_listings_cache": False})


def stamp(info: dict[str, Any]) -> str:
    """What changes whenever a file's content may have, from fsspec's `info`."""
    version = info.get("ETag") or (info.get("mtime"), info.get("created"))
    return f"{info['size']}:{version}"


def safe_name(name: str) -> str:
    """A file name for any text: distinct even where the file system ignores case."""
    return f"{re.sub(r'[^A-Za-z0-9-]+', '_', name)[:48]}-{digest(name)[:10]}"


def _checksum_line(data: bytes) -> bytes:
    return json.dumps(digest_bytes(data)).encode()


@dataclass(frozen=True)
class Folder:
    """Small enough to send with any task. Names are relative and use `/`."""

    url: str = field(repr=False)
    options: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    claim: str = field(default="", compare=False)
    """The lock's file, if any: nothing is written or removed once it is gone."""

    @property
    def shown(self) -> str:
        return without_secrets(self.url)

    @property
    def fs(self) -> fsspec.AbstractFileSystem:
        return open_location(self.url, self.options)[0]

    @property
    def is_local(self) -> bool:
        return isinstance(self.fs, LocalFileSystem)

    def path(self, name: str = "") -> str:
        return f"{open_location(self.url, self.options)[1].rstrip('/')}/{name}".rstrip("/")

    def exists(self, name: str) -> bool:
        return self.fs.exists(self.path(name))

    def read(self, name: str) -> bytes:
        return self.fs.cat_file(self.path(name))

    def _check_claim(self) -> None:
        """Stops a run that lost its lock, and the workers of a run that has ended or died."""
        if self.claim and (is_alive(self.claim) is False or not self.exists(self.claim)):
            raise StoreBusyError(
                f"this run's lock on {self.shown} is gone: another run took it over, or a worker"
                " cannot see the store"
            )

    def write(self, name: str, data: bytes | memoryview, durable: bool = True) -> None:
        """Readers see the old file or the new one, whole. `durable` also outlasts a power cut."""
        self._check_claim()
        target = self.path(name)
        if not self.is_local:
            self.fs.pipe_file(target, bytes(data))  # an object appears whole or not at all
            return
        draft = self.path(f"{SCRATCH}/{uuid.uuid4().hex}")
        for path in (draft, target):
            os.makedirs(os.path.dirname(path), exist_ok=True)
        try:
            with open(draft, "wb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            self._check_claim()  # a successor that comes after this clears the draft away
            os.replace(draft, target)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.remove(draft)

    def read_json(self, name: str) -> Any:
        try:
            return json.loads(self.read(name))
        except ValueError as error:
            raise DamagedFileError(f"{name} is damaged: {error}") from error

    def read_cache(self, name: str) -> dict[str, Any]:
        """A JSON mapping that can be made again: empty where it is missing or damaged."""
        try:
            cached = self.read_json(name)
        except (FileNotFoundError, DamagedFileError):
            return {}
        return cached if isinstance(cached, dict) else {}

    def read_index(self, name: str) -> dict[str, Any]:
        """What `write_index` wrote; empty where it is missing or any byte of it has changed."""
        try:
            checksum, _, data = self.read(name).partition(b"\n")
        except FileNotFoundError:
            return {}
        return json.loads(data) if checksum == _checksum_line(data) else {}

    def write_index(self, name: str, index: dict[str, Any]) -> None:
        data = json.dumps(index).encode()
        self.write(name, _checksum_line(data) + b"\n" + data)

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, json.dumps(value).encode())

    def stamp(self, name: str) -> str:
        return stamp(self.fs.info(self.path(name)))

    def stamps(self, prefix: str) -> dict[str, str]:
        """Every file under `prefix`, by name, in one listing."""
        start = len(self.path()) + 1
        found = self.fs.find(self.path(prefix), detail=True)
        return {path[start:]: stamp(info) for path, info in found.items()}

    def remove(self, name: str) -> None:
        """Remove one file, and its folder if that leaves it empty."""
        self._check_claim()
        with contextlib.suppress(FileNotFoundError):
            self.fs.rm_file(self.path(name))
        if self.is_local and "/" in name and not name.startswith(SCRATCH):  # others write there
            with contextlib.suppress(OSError):
                os.rmdir(os.path.dirname(self.path(name)))

    def clear(self, prefix: str) -> None:
        """Remove all under one of the `state/` folders, which hold only lithodask's own files."""
        for name in self.stamps(prefix):
            self.remove(name)
