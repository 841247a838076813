"""Finding the files that the config names."""

import fnmatch
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import IO, Any

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from lithodask.config.inputs import Source
from lithodask.config.schema import Config
from lithodask.errors import explain
from lithodask.ingest.readers.formats import FORMATS, suffix_of
from lithodask.ingest.runs.rules import KINDS, Kind
from lithodask.ingest.updates.ledger import file_subject
from lithodask.job import Problem
from lithodask.redaction import without_secrets
from lithodask.store.files import open_location, stamp
from lithodask.store.layout import MARKER, OWN_FOLDERS
from lithodask.wording import listed

SURVEY_ENDINGS = (".dev",)
_MAY_HOLD_LOGS = (".txt", ".asc", ".dat", ".lis", ".gz", ".zip")
_READ_AHEAD = 1 << 22
_GLOB = re.compile(r"[*?\[]")
Info = dict[str, Any]


@dataclass(frozen=True)
class SourceFile:
    """A file that the config names, with its entry's settings."""

    kind: Kind
    rank: int
    """Its entry's place in the config's list."""
    source: Source = field(repr=False)
    inner_path: str = field(repr=False)
    """As the file system knows it; it may hold credentials."""
    path: str
    stamp: str
    size: int
    one_of_several: bool = False
    """Another sheet of the same workbook is an input of the same field."""

    @property
    def key(self) -> str:
        return f"{self.kind}|{self.source.sheet or ''}|{self.path}"

    @property
    def subject(self) -> str:
        return file_subject(self.path, self.source.sheet)

    def open(self, options: dict[str, Any]) -> IO[bytes]:
        fs, _ = open_location(self.source.path, options)
        return fs.open(self.inner_path, "rb", block_size=_READ_AHEAD)


@dataclass
class FoundFiles:
    """The files that the config's paths match, by their keys, and the problems of listing."""

    files: dict[str, SourceFile] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    entries: set[str] = field(default_factory=set)
    """The config's paths."""
    unlisted: set[str] = field(default_factory=set)
    """Those that match no file or could not be listed in full, as a share that is not mounted."""
    skipped: set[str] = field(default_factory=set)
    """The keys of the files that have `skip`."""


@dataclass
class FileLister:
    """Lists a file, folder or glob. A name that exists as it is written is never a pattern."""

    fs: AbstractFileSystem
    store: str = ""
    more_endings: tuple[str, ...] = ()
    passed_over: list[str] = field(default_factory=list)
    errors: list[OSError] = field(default_factory=list)
    _listed: dict[str, list[Info]] = field(default_factory=dict)

    def files(self, path: str) -> list[Info]:
        """The file system's record of each file that a path matches, sorted by name."""
        if self.fs.isfile(path):
            return [self._followed(self.fs.info(path))]
        root, parts = path.rstrip("/"), list[str]()
        while _GLOB.search(root) and "/" in root and not self.fs.isdir(root):
            root, _, last = root.rpartition("/")
            parts.insert(0, last)
        if not self.fs.isdir(root or "/"):
            return []
        found = {info["name"]: info for info in self._below(root or "/", parts or ["*"], ())}
        return [found[name] for name in sorted(found)]

    def _followed(self, info: Info) -> Info:
        if not info.get("islink") or not isinstance(self.fs, LocalFileSystem):
            return info
        return {**self.fs.info(os.path.realpath(info["name"])), "name": info["name"]}

    def _children(self, folder: str) -> Iterator[tuple[str, Info]]:
        try:
            listing = self._listed.get(folder) or self.fs.ls(folder, detail=True)
        except FileNotFoundError:  # an object store may still list a folder that was emptied
            return
        except OSError as error:
            self.errors.append(error)
            return
        named = {info["name"].rstrip("/").rpartition("/")[2]: info for info in listing}
        is_store = MARKER in named or folder == self.store
        for name, info in named.items():
            is_hidden = name.startswith((".", "~$", "__MACOSX"))
            is_itself = info["name"].rstrip("/") == folder
            if not (is_hidden or is_itself or (is_store and name in OWN_FOLDERS)):
                try:
                    yield name, self._followed(info)
                except OSError as error:
                    self.errors.append(error)

    def _list_at_once(self, folder: str) -> None:
        """On S3 a folder for each well must not cost a request for each."""
        if "s3" in self.fs.protocol and folder not in self._listed:
            self._listed[folder] = []
            for name, info in self.fs.find(folder, withdirs=True, detail=True).items():
                if name != folder:
                    self._listed.setdefault(name.rpartition("/")[0], []).append(info)

    def _below(self, folder: str, parts: list[str], above: tuple[str, ...]) -> Iterator[Info]:
        real = os.path.realpath(folder) if isinstance(self.fs, LocalFileSystem) else folder
        if real in above:  # a link back to a folder above it
            return
        any_depth = parts[0] == "**"
        pattern, *rest = (parts[1:] or ["*"]) if any_depth else parts
        children = [
            (name, info, name == pattern or fnmatch.fnmatchcase(name.lower(), pattern.lower()))
            for name, info in self._children(folder)
        ]
        entered = [any_depth or own for _, info, own in children if info["type"] == "directory"]
        if 2 * sum(entered) > len(entered):  # else it would list much that nobody asked for
            self._list_at_once(folder)
        for name, info, matches in children:
            if info["type"] == "directory":
                if any_depth:
                    yield from self._below(info["name"], parts, (*above, real))
                if matches and not (any_depth and pattern == "*" and not rest):
                    yield from self._below(info["name"], rest or ["*"], (*above, real))
            elif matches and not rest and info["type"] == "file":
                if suffix_of(name) in (*FORMATS, *self.more_endings) or not pattern.endswith("*"):
                    yield info
                elif suffix_of(name) in _MAY_HOLD_LOGS:
                    self.passed_over.append(name)


def _files_of(
    kind: Kind, rank: int, source: Source, config: Config, found: FoundFiles
) -> Iterator[tuple[SourceFile, bool]]:
    """Each file of one entry, and whether the entry names that very file."""
    entry = without_secrets(source.path)
    found.entries.add(entry)
    try:
        fs, path = open_location(source.path, config.storage_options)
        walk = FileLister(fs, config.store.rpartition("://")[2].rstrip("/"))
        walk.more_endings = SURVEY_ENDINGS * (kind == "surveys")
        infos, errors = walk.files(path), list[Exception](walk.errors)
    except Exception as error:  # each file system has errors of its own
        infos, errors = [], [error]
    else:
        if walk.passed_over:
            names = listed(sorted(set(walk.passed_over)), 4)
            reason = f"passed over for their endings: {names}; a glob such as *.txt reads text"
            found.problems.append(Problem(entry, reason, left_out=False))
    for failure in errors:
        if not isinstance(failure, FileNotFoundError):  # a dead link hides no other file
            found.unlisted.add(entry)
        found.problems.append(Problem(entry, f"cannot list: {explain(failure)}"))
    if not infos and not errors:
        reason = f"this path under `{kind}` matches no file; mend or mount it, or take it out"
        found.problems.append(Problem(entry, reason))
    unused_keys = set(source.files)
    for info in infos:
        name = info["name"]
        shown = without_secrets(fs.unstrip_protocol(name)) if "://" in source.path else name
        unused_keys.difference_update(source.files_matching(name))
        own = source.for_file(name)
        file = SourceFile(kind, rank, own or source, name, shown, stamp(info), info["size"])
        if own:
            yield file, name == path
        else:
            found.skipped.add(file.key)
    for key in sorted(unused_keys) if infos else ():
        reason = f"`files` names '{key}', which matches none of its files"
        found.problems.append(Problem(entry, reason, left_out=False))


def find_files(config: Config) -> FoundFiles:
    """An entry that names a file wins over folders and globs; otherwise the first one does."""
    found = FoundFiles()
    matches = [
        match
        for kind in KINDS
        for rank, source in enumerate(getattr(config, kind))
        for match in _files_of(kind, rank, source, config, found)
    ]
    named = {file.path for file, is_named in matches if is_named}
    of_logs = {source.path for source in config.inputs}  # logs may hold their own surveys
    not_logs = {file.path for file, _ in matches if file.source.path not in of_logs}
    not_logs |= {own.lithology.penalty or "" for own in (config, *config.fields.values())}
    overruled: Counter[tuple[str, str]] = Counter()
    matching: set[str] = set()
    for file, is_named in matches:
        if is_named or file.kind != "inputs" or file.path not in not_logs:
            matching.add(file.source.path)
        if is_named or not (
            file.path in named or (file.kind == "inputs" and file.path in not_logs)
        ):
            first = found.files.setdefault(file.key, file)
            if first is not file:
                overruled[f"{file.kind}.{file.rank}", f"{first.kind}.{first.rank}"] += 1
    found.unlisted |= found.entries - set(map(without_secrets, matching))
    for (later, earlier), count in overruled.items():
        reason = f"{count} of its files are read as {earlier} says, which names them too"
        found.problems.append(Problem(later, reason, left_out=False))
    sheets = Counter((file.kind, file.path, file.source.field) for file in found.files.values())
    for key, file in found.files.items():
        if sheets[file.kind, file.path, file.source.field] > 1:
            found.files[key] = replace(file, one_of_several=True)
    return found
