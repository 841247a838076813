"""Which files are stale, and what reading them does to the ledger."""

import functools
import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from lithodask.config.inputs import ROLES, FileSettings, Source
from lithodask.errors import Failure
from lithodask.ingest.readers.formats import FORMATS, suffix_of
from lithodask.ingest.runs.rules import KINDS, Rules
from lithodask.ingest.sources import FoundFiles, SourceFile, find_files
from lithodask.ingest.updates.ledger import (
    FileRecord,
    Fingerprint,
    Ledger,
    ReadResult,
    Refusal,
    as_loaded,
    fingerprint,
    load_ledger,
    save_ledger,
)
from lithodask.ingest.updates.settings import may_name, rules_of, selection_digest, settings_digest
from lithodask.job import Job, Problem
from lithodask.redaction import redacted, without_secrets
from lithodask.store.files import without_ctime
from lithodask.wells.names import name_key
from lithodask.wording import listed

_SAVE_EVERY_SECONDS = 5
_SHARE_FOR_SAVING = 0.02  # of the time: each save is of the whole ledger, which grows
_OPTIONAL_ROLES = ("label", "formation", "formationgroup", "tvd", "tvdss", "azimuth", "inclination")
_KEPT = "; what it last gave is kept and still used, until it is mended, or removed and pruned"


@dataclass
class InputFiles:
    """The files that are there now, beside the ledger of those that were read."""

    job: Job
    rules: Rules
    found: FoundFiles
    ledger: Ledger
    saved: Ledger = field(default_factory=dict)
    _settings: dict[tuple[object, ...], str] = field(default_factory=dict)

    @classmethod
    def look(cls, job: Job) -> "InputFiles":
        """Lists the config's files, and drops from the ledger those that are gone for good."""
        ledger = load_ledger(job.store.folder)
        rules = replace(rules_of(job.config), utm_zone=job.utm_zone)
        files = cls(job, rules, find_files(job.config), ledger, dict(ledger))
        shown = functools.cache(without_secrets)
        for key, record in list(ledger.items()):
            if file := files.found.files.get(key):
                entry = shown(file.source.path)
                if (record.entry, record.rank) != (entry, file.rank):
                    ledger[key] = replace(record, entry=entry, rank=file.rank)
            elif not record.runs or files.is_given_up(key, record.kind, record.entry):
                del ledger[key]
            else:  # why it was refused no longer matters, only that its rows are kept
                settings = "" if record.refused or record.left_out else record.settings
                ledger[key] = replace(record, refused=None, left_out={}, settings=settings)
        files._forget_moved(set())
        files._compare_checksums()
        return files

    def _compare_checksums(self) -> None:
        """Where only the ctime changed, or there is no stamp, the bytes say whether a file did."""
        doubtful = [
            file
            for key, file in self.found.files.items()
            if (record := self.ledger.get(key))
            and record.checksum
            and (record.stamp != file.stamp or not file.stamp)
            and without_ctime(record.stamp) == without_ctime(file.stamp)
        ]
        with ThreadPoolExecutor(8) as pool:
            for file, checksum in zip(doubtful, pool.map(self._checksum, doubtful), strict=True):
                record = self.ledger[file.key]
                is_same = checksum == record.checksum
                self.ledger[file.key] = replace(record, stamp=file.stamp if is_same else "changed")

    def _checksum(self, file: SourceFile) -> str | None:
        try:
            with file.open(self.job.config.storage_options) as opened:
                return fingerprint(opened, file.path).checksum
        except Exception:  # each file system has errors of its own; reading it will name them
            return None

    def is_given_up(self, key: str, kind: str, entry: str) -> bool:
        """Whether a file is gone for good: skipped, pruned, or a table that left the config."""
        if key in self.found.files:
            return False
        if key in self.found.skipped or entry in self.found.unlisted:
            return key in self.found.skipped
        return self.job.prune or (kind != "inputs" and entry not in self.found.entries)

    def stale(self) -> dict[str, str]:
        """Why each file must be read, by its key."""
        reasons = {}
        for key, file in self.found.files.items():
            record = self.ledger.get(key)
            if record is None:
                reasons[key] = "not read yet"
            elif not record.settings:
                reasons[key] = "to be tried again"
            elif record.stamp != file.stamp:
                reasons[key] = "changed"
            elif not record.checksum:
                reasons[key] = "an earlier version of lithodask read it"
            elif record.settings != self._settings_digest(file, record):
                reasons[key] = "its settings changed"
        return reasons

    def _settings_digest(self, file: SourceFile, record: FileRecord) -> str:
        """Most files of an entry have the same headings, and so the same digest."""
        fields = frozenset(run.field for run in record.runs)
        is_whole = not (record.refused or record.left_out)
        alike = id(file.source), file.kind, file.one_of_several, is_whole, fields, *record.headings
        if alike not in self._settings:
            self._settings[alike] = settings_digest(file, record, self.job.config, self.rules)
        return self._settings[alike]

    def read_stale(self) -> int:
        """Read the stale files, saving the ledger as it goes so that a killed run resumes."""
        stale = [self.found.files[key] for key in self.stale()]
        new = {file.key for file in stale} - self.ledger.keys()
        next_save = time.monotonic() + _SAVE_EVERY_SECONDS
        try:
            for file, seen, result in self._results(stale):
                self.ledger[file.key] = as_loaded(self._record(file, seen, result))
                if (start := time.monotonic()) > next_save:
                    self._forget_moved(new)
                    self.save()
                    took = time.monotonic() - start
                    next_save = start + max(_SAVE_EVERY_SECONDS, took / _SHARE_FOR_SAVING)
        finally:
            self._forget_moved(new)
            self.save()
        return len(stale)

    def _results(
        self, stale: list[SourceFile]
    ) -> Iterator[tuple[SourceFile, Fingerprint, ReadResult]]:
        if not stale:
            return
        from lithodask.ingest.readers.large import LargeTable
        from lithodask.ingest.updates.read import read_source
        from lithodask.ingest.updates.split import split_table

        large = []
        # A copy leaves the cached catalogue behind; workers have their own.
        shared = (replace(self.rules), self.job.store.folder)
        for file, read in self.job.for_each("reading files", read_source, stale, *shared):
            seen, result = (Fingerprint(), read) if isinstance(read, Failure) else read
            if isinstance(result, LargeTable):
                large.append((file, seen, result))
            else:
                yield file, seen, result
        for file, seen, table in large:
            yield file, seen, split_table(self.job, file, table, self.rules)

    def _record(self, file: SourceFile, seen: Fingerprint, result: ReadResult) -> FileRecord:
        earlier = self.ledger[file.key].runs if file.key in self.ledger else []
        record = FileRecord(
            file.path,
            file.kind,
            file.source.sheet,
            runs=earlier,
            entry=without_secrets(file.source.path),
            rank=file.rank,
            stamp=file.stamp,
            size=file.size or 0,
            selection=selection_digest(file.source),
            **vars(seen),
        )
        if isinstance(result, Refusal | Failure):
            record = replace(record, refused=redacted(result.reason))
        elif not result.runs:
            well, reason = next(iter(result.left_out.items()))
            record = replace(record, refused=f"well {well}: {reason}")
        else:
            fresh = [run for run in result.runs if run.well not in result.left_out]
            record = replace(
                record,
                runs=fresh + [run for run in earlier if run.well in result.left_out],
                left_out=result.left_out,
                notes=result.notes.lines(),
                warnings=result.notes.lines(warnings_only=True),
                losses=result.notes.losses,
                headings=list(dict.fromkeys(result.headings)),
            )
        settings = self._settings_digest(file, record)
        return replace(
            record,
            wells=list(dict.fromkeys(run.well for run in record.runs)),
            settings="" if isinstance(result, Failure) else settings,
        )

    def _forget_moved(self, new: set[str]) -> None:
        """A file has not vanished if another gives the same wells: it was renamed or copied."""
        vanished = self.ledger.keys() - self.found.files.keys()
        if not vanished:
            return
        offered = {
            (record.kind, run.name, None if key in new else run.field)
            for key, record in self.ledger.items()
            if key not in vanished
            for run in record.runs
        }
        for key in vanished:
            record = self.ledger[key]
            if all(
                {(record.kind, run.name, None), (record.kind, run.name, run.field)} & offered
                for run in record.runs
            ):
                del self.ledger[key]

    def withdraw(self, key: str, names: Collection[str]) -> None:
        """Forget those cached runs of a vanished file that no well needs any more."""
        record = self.ledger.pop(key)
        if runs := [run for run in record.runs if run.name not in names]:
            wells = list(dict.fromkeys(run.well for run in runs))
            self.ledger[key] = replace(record, runs=runs, wells=wells)

    def lose(self, names: set[str]) -> None:
        """The files of damaged runs are read again, or else no longer count as giving wells."""
        for key, record in self.ledger.items():
            if any(run.name in names for run in record.runs):
                self.ledger[key] = replace(record, settings="", runs=[])
                if key in self.found.files:
                    reason = "the store's copy of it was damaged or gone, so it was read again"
                    self.job.problems.append(Problem(record.subject, reason, left_out=False))

    def save(self) -> None:
        if self.ledger != self.saved:
            save_ledger(self.job.store.folder, self.ledger)
            self.saved = dict(self.ledger)

    def problems(self, except_for: set[str], kept: set[str]) -> Iterator[Problem]:
        """All that stands, new or not. `kept` are the files whose old rows only `wells/` has."""
        yield from self.found.problems
        for key, record in sorted(self.ledger.items()):
            if key in except_for:
                continue
            if key not in self.found.files:
                yield self.vanished(record.subject, record.entry, record.wells)
                continue
            if record.refused:
                yield Problem(
                    record.subject, record.refused + _KEPT * bool(record.runs or key in kept)
                )
            for well, reason in record.left_out.items():
                yield Problem(
                    record.subject, f"well {well}: {reason}" + _KEPT * (well in record.wells)
                )
            for loss in record.losses:
                yield Problem(record.subject, loss)
            for warning in record.warnings:
                yield Problem(record.subject, warning, left_out=False)
        yield from self._unused_names(except_for)

    def vanished(self, subject: str, entry: str, wells: list[str]) -> Problem:
        what = "has vanished" if entry in self.found.entries else "is no longer an input"
        kept = f"what it gave of {listed(wells)} is kept until --prune, and is still used"
        if entry in self.found.unlisted:
            kept += f"; --prune spares it while {entry} is in the config and cannot be seen"
        return Problem(subject, f"it {what}; {kept}")

    def _unused_names(self, unread: set[str]) -> Iterator[Problem]:
        """A misspelt `label` or `units` would otherwise do nothing, unseen."""
        by_entry: dict[tuple[str, int], list[str]] = {}
        for key, file in self.found.files.items():
            by_entry.setdefault((file.kind, file.rank), []).append(key)
        for kind in KINDS:
            for rank, source in enumerate(getattr(self.job.config, kind)):
                keys = by_entry.get((kind, rank), [])
                if not keys or unread.intersection(keys):
                    continue
                records = [self.ledger[key] for key in keys]
                reasons = [*_overruled(source, records), *_unused(source, records, self.rules)]
                for name, own in source.files.items():
                    matching = [one for one in records if name in source.files_matching(one.path)]
                    reasons += _unused(own, matching, self.rules) if matching else ()
                for reason in reasons:
                    yield Problem(without_secrets(source.path), reason, left_out=False)


def _overruled(source: Source, records: list[FileRecord]) -> Iterator[str]:
    if source.field and "field" in map(name_key, source.columns):
        yield "`field` overrules the column that `columns` gives as the field"
    formats = (FORMATS.get(suffix_of(record.path)) for record in records)
    if (source.sheet or source.well_from == "sheet") and "workbook" not in formats:
        yield f"`{'sheet' if source.sheet else 'well_from'}` is set, but it has no workbook"


def _unused(settings: FileSettings, records: list[FileRecord], rules: Rules) -> Iterator[str]:
    names = dict.fromkeys(settings.units, "units") | dict.fromkeys(settings.ignore, "ignore")
    curves = set(map(name_key, rules.stored.curves))
    for key, name in settings.columns.items():
        if name_key(key) in {*curves, *_OPTIONAL_ROLES}:
            names[name] = "columns"
        elif key.casefold() not in {role for roles in ROLES.values() for role in roles}:
            yield f"`columns` has the key '{key}', which is neither a role nor one of `curves`"
    for curve, aliases in settings.aliases.items():
        if name_key(curve) not in curves:
            yield f"`aliases` has the key '{curve}', which is not one of `curves`"
        names |= dict.fromkeys(aliases, "aliases")
    if settings.neutron_matrix and "nphi" not in curves:
        yield "`neutron_matrix` is set, but NPHI is not one of `curves`"
    if not rules.stored.coordinates and {*map(name_key, settings.columns)} & {"x", "longitude"}:
        yield "`columns` names coordinates, but `features.coordinates` is not set"
    if label := getattr(settings, "label", None):
        names[label] = "label"
    for name, setting in names.items():
        if not any(record.refused or may_name(name, record) for record in records):
            yield f"`{setting}` names '{name}', which none of its files has"
