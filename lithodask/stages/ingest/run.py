"""The steps of ingest, and what they would be."""

from collections.abc import Iterator
from dataclasses import replace

from lithodask.errors import Failure
from lithodask.logs.names import listed
from lithodask.stages.ingest.files import Files
from lithodask.stages.ingest.ledger import PIECES, SHARDS, FileRecord, load_ledger, piece_file
from lithodask.stages.ingest.plan import Entries, Plan, plan_wells
from lithodask.stages.ingest.recipes import well_subject
from lithodask.stages.job import Job, Problem
from lithodask.store.layout import Store


def ingest(job: Job) -> None:
    """Bring `wells/` up to date. The store exists, and the caller holds its lock."""
    files = Files.look(job)
    listing = job.store.wells.scan()
    entries = listing.entries
    job.counts.update(files_read=0, wells_written=0, wells_removed=0)
    # A damaged piece shows only when a well is built; the next round reads its file again.
    for _ in range(3):
        job.counts["files_read"] += files.read_stale()
        plan = plan_wells(files, entries)
        _remove_wells(job, plan)
        lost_pieces = _write_wells(job, plan, list(files.rules.stored.curves))
        entries = plan.entries
        if not lost_pieces:
            break
        files.lose(lost_pieces)
    job.store.wells.save_index(entries.values())
    _drop_unused_pieces(files)
    strays = set(listing.unreadable) - set(map(job.store.wells.file, entries))
    while job.prune and strays:
        job.store.folder.remove(strays.pop())
    job.counts["files_refused"] = sum(bool(record.refused) for record in files.ledger.values())
    job.problems += [*files.problems(set()), *plan.problems, *_well_problems(entries, strays)]


def _remove_wells(job: Job, plan: Plan) -> None:
    """Before any is written, so that a well which moves is never in two places."""
    if plan.remove:
        job.store.wells.save_index(plan.entries.values())
    for key in plan.remove:
        job.store.wells.remove(key)
    job.counts["wells_removed"] += len(plan.remove)


def _write_wells(job: Job, plan: Plan, curves: list[str]) -> set[str]:
    """The names of the pieces that turned out to be damaged."""
    if not plan.build and not plan.conform:
        return set()
    from lithodask.stages.ingest.build import LostPieces, build_well, conform_well

    recipes = [recipe for recipe, _ in plan.build]
    built = job.for_each("writing wells", build_well, recipes, job.store)
    results = [(recipe.key, result) for recipe, result in built]
    conformed = job.for_each("changing columns", conform_well, plan.conform, curves, job.store)
    results += [((record.field, record.well), result) for record, result in conformed]
    lost = set()
    for key, result in results:
        if isinstance(result, LostPieces):
            lost.update(result.names)
        elif isinstance(result, Failure):
            plan.problems.append(Problem(well_subject(key), f"not written: {result.reason}"))
        else:
            plan.entries[key] = result
            job.counts["wells_written"] += 1
    return lost


def _drop_unused_pieces(files: Files) -> None:
    folder = files.job.store.folder
    used = {piece_file(piece.name) for record in files.ledger.values() for piece in record.pieces}
    for name in folder.stamps(PIECES).keys() - used:
        folder.remove(name)
    folder.clear(SHARDS)  # what a killed run left of a large table


def _well_problems(entries: Entries, strays: set[str]) -> Iterator[Problem]:
    for key, entry in sorted(entries.items()):
        origin = entry.record.origin
        for warning in origin.get("warnings", []):
            paths = listed([source["path"] for source in origin["sources"].values()])
            yield Problem(well_subject(key), f"{warning} (from {paths})", left_out=False)
    for name in sorted(strays):
        yield Problem(name, "it is damaged, and no input gives its well; --prune removes it")


def pending(job: Job) -> list[tuple[str, str]]:
    """What `ingest` would do and why, with no cluster and no write."""
    files = Files.look(job)
    listing = job.store.wells.scan()
    stale = files.stale()
    plan = plan_wells(files, listing.entries)
    building = {job.store.wells.file(recipe.key) for recipe, _ in plan.build}
    # A file that has yet to be read may give the wells that these concern.
    strays = set() if stale else set(listing.unreadable) - building
    job.problems += files.problems(set(stale))
    job.problems += [problem for problem in plan.problems if problem.left_out or not stale]
    job.problems += _well_problems(plan.entries, strays)
    return [
        *((files.found.files[key].subject, why) for key, why in stale.items()),
        *((well_subject(recipe.key), why) for recipe, why in plan.build),
        *((well_subject((well.field, well.well)), "`curves` changed") for well in plan.conform),
        *((well_subject(key), "no input gives it, so it is removed") for key in plan.remove),
    ]


def file_records(store: Store) -> list[FileRecord]:
    """Each file's record, with its wells as they are stored and what was done to them."""
    ledger = load_ledger(store.folder)
    wells: dict[str, list[str]] = {key: [] for key in ledger}
    notes = {key: list(record.notes) for key, record in ledger.items()}
    for (_, well), entry in sorted(store.wells.scan().entries.items()):
        origin = entry.record.origin
        sources = origin.get("sources", {})
        logs = [source["path"] for source in sources.values() if source["kind"] == "inputs"]
        spliced = [f"spliced from {listed(logs)}, in that priority"] if len(logs) > 1 else []
        for key in sources.keys() & ledger.keys():
            wells[key].append(well)
            notes[key] += [f"well {well}: {note}" for note in (*spliced, *origin["notes"])]
    return [replace(ledger[key], wells=wells[key], notes=notes[key]) for key in sorted(ledger)]
