"""A folder on any fsspec file system, whose writes are atomic."""

import contextlib
import functools
import json
import os
import re
import time
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem
from pydantic_core import from_json, to_json

from lithodask.digests import digest, digest_bytes
from lithodask.errors import DamagedFileError, StoreBusyError, import_extra
from lithodask.redaction import without_secrets
from lithodask.store.claims import is_alive

SCRATCH = "state/tmp"
_VERSION_KEYS = ("ETag", "etag", "generation", "md5Hash")
_TIME_KEYS = ("mtime", "last_modified", "LastModified", "updated", "modificationTime", "modify")
_LOCAL = LocalFileSystem()
_REQUESTS_AT_ONCE = 16
_WAITS_FOR_OPEN_FILE = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)  # seconds


def open_location(url: str, options: dict[str, Any]) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system of a path or URL, and the path within it."""
    if "://" not in url:
        return _LOCAL, url.replace(os.path.sep, "/")
    if url.startswith("s3://"):
        import_extra("s3fs", "s3")
    # Workers write while the driver lists, so a remembered listing would be wrong.
    return fsspec.core.url_to_fs(url, **{**options, "use_listings_cache": False})


def stamp(info: dict[str, Any]) -> str:
    """What changes whenever a file's content may have, from fsspec's `info`.

    It is empty where the file system tells nothing of the kind: the file must then be read.
    """
    if version := next(filter(None, map(info.get, _VERSION_KEYS)), None):
        return f"{info['size']}:{version}"
    written = next((info[key] for key in _TIME_KEYS if info.get(key)), None)
    # On a local disk `created` is the ctime, which shows a copy that put the old mtime back.
    return f"{info['size']}:({written}, {info.get('created')})" if written else ""


def without_ctime(stamp: str) -> str:
    """The part of a stamp that a change of owner or permissions leaves as it is."""
    return stamp.partition(", ")[0]


def _write_stamp(info: dict[str, Any]) -> str:
    return without_ctime(stamp(info)) or f"{info['size']}:{info.get('created')}"


def _once_closed(change: Callable[[], None], path: str) -> None:
    """Windows will not replace or remove a file that is open, as in a virus scanner: wait a bit."""
    for seconds in (*_WAITS_FOR_OPEN_FILE, None):
        try:
            change()
            break
        except PermissionError as error:
            if not os.path.isfile(path):
                raise
            if seconds is None:
                reason = "it is read-only, or open in another program; close it and run again"
                raise PermissionError(error.errno, reason, path) from error
            time.sleep(seconds)


@functools.lru_cache(maxsize=1 << 18)
def safe_name(name: str) -> str:
    """A file name for any text: distinct even where the file system ignores case."""
    return f"{re.sub(r'[^A-Za-z0-9-]+', '_', name)[:48]}-{digest(name)[:10]}"


def as_json(value: Any) -> bytes:
    """Several times as fast as `json.dumps`, which matters with a record for each well."""
    try:
        return to_json(value)
    except ValueError:  # it refuses a file's name that is not UTF-8
        return json.dumps(value).encode()


def parsed(data: bytes) -> Any:
    """From JSON. A text that recurs, as in every well's record, is in memory once."""
    try:
        return from_json(data)
    except ValueError:  # as in `as_json`
        return json.loads(data)


def _checksum_line(data: bytes | memoryview) -> bytes:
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

    def shown_path(self, name: str) -> str:
        """Where a user finds it: with `s3://` or the like, and no credentials."""
        return self.path(name) if self.is_local else f"{self.shown.rstrip('/')}/{name}"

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
        target = self.path(name)
        if not self.is_local:
            self._check_claim()
            self.fs.pipe_file(target, bytes(data))  # an object appears whole or not at all
            return
        if self.claim and not os.path.exists(self.path(self.claim)):
            self._check_claim()  # before any folder is made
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
            _once_closed(lambda: os.replace(draft, target), target)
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
        return parsed(self._checked_index(name) or b"{}")

    def is_damaged_index(self, name: str) -> bool:
        return self._checked_index(name) is None

    def _checked_index(self, name: str) -> bytes | None:
        try:
            checksum, _, data = self.read(name).partition(b"\n")
        except FileNotFoundError:
            return b""
        return data if checksum == _checksum_line(data) else None

    def write_index(
        self, name: str, index: dict[str, Any], plain: Callable[[Any], Any] = lambda value: value
    ) -> None:
        """`plain` makes JSON values of each entry, one at a time to spare memory."""
        data = bytearray(b"{")
        for number, (key, value) in enumerate(index.items()):
            data += b"," * bool(number) + as_json({key: plain(value)})[1:-1]
        data += b"}"
        data[:0] = _checksum_line(memoryview(data)) + b"\n"
        self.write(name, memoryview(data))

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, json.dumps(value).encode())

    def info(self, name: str) -> dict[str, Any]:
        return self.fs.info(self.path(name))

    def infos(self, prefix: str) -> dict[str, dict[str, Any]]:
        """fsspec's `info` of every file under `prefix`, by name, in one listing."""
        start = len(self.path()) + 1
        found = self.fs.find(self.path(prefix), detail=True)
        return {path[start:]: info for path, info in found.items()}

    def stamp(self, name: str) -> str:
        """It changes when the file is written, and not with its owner or permissions."""
        return _write_stamp(self.info(name))

    def stamps(self, prefix: str) -> dict[str, str]:
        """The `stamp` of every file under `prefix`, by name."""
        return {name: _write_stamp(info) for name, info in self.infos(prefix).items()}

    def remove(self, name: str) -> None:
        """Remove one file, and its folder if that leaves it empty."""
        self._check_claim()
        with contextlib.suppress(FileNotFoundError):
            _once_closed(lambda: self.fs.rm_file(self.path(name)), self.path(name))
        if self.is_local and "/" in name and not name.startswith(SCRATCH):  # others write there
            with contextlib.suppress(OSError):
                os.rmdir(os.path.dirname(self.path(name)))

    def remove_all(self, names: Iterable[str]) -> None:
        """Several at a time, since on an object store each takes a round trip."""
        with ThreadPoolExecutor(1 if self.is_local else _REQUESTS_AT_ONCE) as pool:
            list(pool.map(self.remove, names))

    def clear(self, prefix: str) -> None:
        """Remove all under one of the `state/` folders, which hold only lithodask's own files."""
        self.remove_all(self.infos(prefix))
