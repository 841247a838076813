"""What became of the files that a stored well was made from: replaced, changed or lost."""

from dataclasses import dataclass, field, replace

from lithodask.digests import digest
from lithodask.ingest.updates.files import InputFiles
from lithodask.ingest.updates.ledger import FileRecord
from lithodask.ingest.updates.planned_well import PlannedWell, SourceRecord, add_run, source_of
from lithodask.store.dataset import Entry
from lithodask.store.files import without_ctime
from lithodask.store.wells import WellRecord

FEW_ROWS = 10
MOST_ROWS_LOST = 0.1
"""The share of a file's rows in a well that a correction may take away."""


@dataclass(frozen=True)
class Change:
    """What a file gave of a well when it was stored, and the file that stands for it now."""

    before: SourceRecord
    key: str
    now: FileRecord


@dataclass
class WellCheck:
    """What a worker must compare before a well is written."""

    planned: PlannedWell
    changes: list[Change] = field(default_factory=list)
    namesakes: dict[str, str] = field(default_factory=dict)
    """The runs that only a name joins, each with its file."""

    @property
    def digest(self) -> str:
        changes = [(change.before, change.key, change.now.checksum) for change in self.changes]
        return digest(self.planned.key, self.planned.digest, changes, self.namesakes)


def with_sources(entry: Entry[WellRecord], sources: dict[str, SourceRecord]) -> Entry[WellRecord]:
    origin = entry.record.origin | {"sources": sources}
    return replace(entry, record=replace(entry.record, origin=origin))


def fill_in_sources(entries: list[Entry[WellRecord]], files: InputFiles) -> list[Entry[WellRecord]]:
    """A store may predate the spans and counts in its sources; its cached runs still have them."""
    runs = {}
    for key, record in files.ledger.items():
        if not all(run.span for run in record.runs):
            from lithodask.ingest.updates.cached_runs import read_cached_run, with_span

            tables = ((p, read_cached_run(p, files.job.store.folder)) for p in record.runs)
            measured = [run if table is None else with_span(run, table) for run, table in tables]
            files.ledger[key] = replace(record, runs=measured)
            runs[key] = {run.name: run for run in measured}

    def filled(key: str, source: SourceRecord) -> SourceRecord:
        if "span" in source or not runs.get(key, {}).keys() >= set(source["pieces"]):
            return source
        record = files.ledger[key]
        full = source_of(record, source["well"])
        for name in source["pieces"]:
            add_run(full, runs[key][name])
        return full if record.refused else full | {"stamp": record.stamp}

    return [
        with_sources(entry, {k: filled(k, s) for k, s in entry.record.origin["sources"].items()})
        if runs and "sources" in entry.record.origin
        else entry
        for entry in entries
    ]


def replacement(
    gone: SourceRecord, planned: PlannedWell, known: dict[str, SourceRecord], files: InputFiles
) -> str | None:
    """The present file with mostly the same depths and curves of a well as a vanished one.

    `known` are the files that the well was last made from.
    """
    if not gone.get("span"):
        return None
    wanted = set(gone["columns"]) - {"label"} or {"label"}
    for key, source in planned.sources.items():
        if key not in files.found.files or source["kind"] != gone["kind"] or not source["span"]:
            continue
        has_columns = gone["kind"] not in ("surveys", "well_heads")
        if has_columns and 2 * len(wanted.intersection(source["columns"])) <= len(wanted):
            continue
        (top, base), (new_top, new_base) = gone["span"], source["span"]
        shared = min(base, new_base) - max(top, new_top)
        if 2 * shared >= base - top:
            return key
        is_moved = "" != source["readings"] == gone["readings"] and gone["rows"] > FEW_ROWS
        is_cut = files.ledger[key].ends_in_mid_line and (new_top == top or new_base == base)
        if key not in known and gone["kind"] == "inputs" and (is_moved or is_cut):
            return key
    return None


def as_whole_well(
    source: SourceRecord, entry: Entry[WellRecord], files: InputFiles
) -> SourceRecord:
    """Where nothing says which part of a well a file gave, it may have given all of it."""
    if source.get("span") or entry.damaged:
        return source
    depth = files.job.store.wells.read(entry.key, ["depth"])["depth"]
    columns = list(entry.record.readings) if source["kind"] == "inputs" else ["label"]
    span = [depth[0].as_py(), depth[-1].as_py()]
    return source | {"span": span, "columns": columns, "rows": len(depth), "readings": ""}


def is_change_of_content(change: Change) -> bool:
    """Whether a loss would be the file's, and not that of a setting or of a newer reader."""
    before, now = change.before, change.now
    if before.get("checksum") == now.checksum:
        return False
    if before.get("stamp") and without_ctime(before["stamp"]) == without_ctime(now.stamp):
        return False
    is_reselected = before.get("selection") and before["selection"] != now.selection
    return not is_reselected or now.size < (1 - MOST_ROWS_LOST) * before["size"]


def renamed_run(well: WellRecord, change: Change, taken: set[str]) -> str | None:
    """The cached run in which a file gives a well under another name or field; none of `taken`."""
    before, runs = change.before, change.now.runs
    rows = before.get("rows") or well.rows
    for run in (run for run in runs if run.name not in taken):
        is_only_candidate = len(runs) == 1 or run.well == before["well"]
        if is_only_candidate and run.rows >= (1 - MOST_ROWS_LOST) * rows:
            return run.name
        if run.rows == rows and before.get("readings", "") in ("", run.readings):
            return run.name
    return None


def is_cut_in_last_line(change: Change) -> bool:
    """Whether a file is what it was, but for the end of its last line."""
    line, now = change.before.get("last_line", ""), change.now
    return (
        now.ends_in_mid_line
        and line.startswith(now.last_line)
        and line.strip() != now.last_line.strip()
        and change.before["size"] - now.size == len(line) - len(now.last_line)
    )
