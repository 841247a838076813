"""What became of the files that a stored well was made from: replaced, changed or lost."""

from dataclasses import dataclass, field, replace

from lithodask.digests import digest
from lithodask.ingest.updates.files import Files
from lithodask.ingest.updates.ledger import FileRecord
from lithodask.ingest.updates.recipes import Recipe, Source, add_piece, source_of
from lithodask.store.dataset import Entry
from lithodask.store.files import without_ctime
from lithodask.store.wells import WellRecord

FEW_ROWS = 10
MOST_ROWS_LOST = 0.1
"""The share of a file's rows in a well that a correction may take away."""


@dataclass(frozen=True)
class Change:
    """What a file gave of a well when it was stored, and the file that stands for it now."""

    before: Source
    key: str
    now: FileRecord


@dataclass
class Check:
    """What a worker must compare before a well is written."""

    recipe: Recipe
    changes: list[Change] = field(default_factory=list)
    namesakes: dict[str, str] = field(default_factory=dict)
    """The runs that only a name joins, each with its file."""

    @property
    def digest(self) -> str:
        changes = [(change.before, change.key, change.now.checksum) for change in self.changes]
        return digest(self.recipe.key, self.recipe.digest, changes, self.namesakes)


def with_sources(entry: Entry[WellRecord], sources: dict[str, Source]) -> Entry[WellRecord]:
    origin = entry.record.origin | {"sources": sources}
    return replace(entry, record=replace(entry.record, origin=origin))


def fill_in_sources(entries: list[Entry[WellRecord]], files: Files) -> list[Entry[WellRecord]]:
    """A store may predate the spans and counts in its sources; its pieces still have them."""
    pieces = {}
    for key, record in files.ledger.items():
        if not all(piece.span for piece in record.pieces):
            from lithodask.ingest.updates.pieces import read_piece, with_span

            tables = ((p, read_piece(p, files.job.store.folder)) for p in record.pieces)
            measured = [
                piece if table is None else with_span(piece, table) for piece, table in tables
            ]
            files.ledger[key] = replace(record, pieces=measured)
            pieces[key] = {piece.name: piece for piece in measured}

    def filled(key: str, source: Source) -> Source:
        if "span" in source or not pieces.get(key, {}).keys() >= set(source["pieces"]):
            return source
        record = files.ledger[key]
        full = source_of(record, source["well"])
        for name in source["pieces"]:
            add_piece(full, pieces[key][name])
        return full if record.refused else full | {"stamp": record.stamp}

    return [
        with_sources(entry, {k: filled(k, s) for k, s in entry.record.origin["sources"].items()})
        if pieces and "sources" in entry.record.origin
        else entry
        for entry in entries
    ]


def replacement(gone: Source, recipe: Recipe, known: dict[str, Source], files: Files) -> str | None:
    """The present file with mostly the same depths and curves of a well as a vanished one.

    `known` are the files that the well was last made from.
    """
    if not gone.get("span"):
        return None
    wanted = set(gone["columns"]) - {"label"} or {"label"}
    for key, source in recipe.sources.items():
        if key not in files.found.files or source["kind"] != gone["kind"] or not source["span"]:
            continue
        if 2 * len(wanted.intersection(source["columns"])) <= len(wanted):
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


def as_whole_well(source: Source, entry: Entry[WellRecord], files: Files) -> Source:
    """Where nothing says which part of a well a file gave, it may have given all of it."""
    if source.get("span") or entry.damaged:
        return source
    depth = files.job.store.wells.read(entry.key, ["depth"])["depth"]
    columns = list(entry.record.readings) if source["kind"] == "inputs" else ["label"]
    span = [depth[0].as_py(), depth[-1].as_py()]
    return source | {"span": span, "columns": columns, "rows": len(depth), "readings": ""}


def is_files_own_doing(change: Change) -> bool:
    """Whether a loss would be the file's, and not that of a setting or of a newer reader."""
    before, now = change.before, change.now
    if before.get("checksum") == now.checksum:
        return False
    if before.get("stamp") and without_ctime(before["stamp"]) == without_ctime(now.stamp):
        return False
    is_reselected = before.get("selection") and before["selection"] != now.selection
    return not is_reselected or now.size < (1 - MOST_ROWS_LOST) * before["size"]


def renamed_piece(well: WellRecord, change: Change, taken: set[str]) -> str | None:
    """The piece in which a file gives a well under another name or field; none of `taken`."""
    before, pieces = change.before, change.now.pieces
    rows = before.get("rows") or well.rows
    for piece in (piece for piece in pieces if piece.name not in taken):
        is_only_candidate = len(pieces) == 1 or piece.well == before["well"]
        if is_only_candidate and piece.rows >= (1 - MOST_ROWS_LOST) * rows:
            return piece.name
        if piece.rows == rows and before.get("readings", "") in ("", piece.readings):
            return piece.name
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
