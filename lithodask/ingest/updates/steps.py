"""The steps of ingest, and what they would be."""

from collections.abc import Iterator
from dataclasses import replace

from lithodask.errors import Failure
from lithodask.ingest.updates.cache import copy_out, trim_cache
from lithodask.ingest.updates.changes import fill_in_sources
from lithodask.ingest.updates.files import InputFiles
from lithodask.ingest.updates.ledger import (
    CHECKS,
    LEDGER,
    FileRecord,
    load_ledger,
)
from lithodask.ingest.updates.plan import (
    Entries,
    UpdatePlan,
    Verdicts,
    plan_wells,
    why_columns_differ,
)
from lithodask.ingest.updates.planned_well import well_subject
from lithodask.job import Job, Problem
from lithodask.store.dataset import WellKey
from lithodask.store.layout import Store
from lithodask.wording import listed

_INDEXES = (
    LEDGER,
    CHECKS,
    *(f"state/{name}.json" for name in ("wells", "predictions", "models", "report")),
)


def ingest(job: Job) -> None:
    """Bring `wells/` up to date. The store exists, and the caller holds its lock."""
    _drop_damaged_indexes(job)
    files = InputFiles.look(job)
    listing = job.store.wells.scan()
    entries = _filled_in(listing.entries, files)
    if entries != listing.entries:  # before the ledger, which is about to forget
        job.store.wells.save_index(entries.values())
    damaged = {
        *listing.unreadable,
        *(job.store.wells.file(k) for k in entries if entries[k].damaged),
    }
    job.counts.update(files_read=0, wells_written=0, wells_removed=0)
    # A damaged cached run shows only when a well is built; the next round reads its file again.
    for _ in range(3):
        job.counts["files_read"] += files.read_stale()
        plan, lost_runs = _checked_plan(files, entries)
        if not lost_runs:
            changing = [*plan.remove, *((w.field, w.well) for w in plan.new_columns)]
            built = [planned for planned, _ in plan.build]
            copy_out(files, entries, built, [*changing, *(planned.key for planned in built)])
            _remove_wells(job, plan)
            lost_runs = _write_wells(job, plan, list(files.rules.stored.curves))
            entries = plan.entries
        if not lost_runs:
            break
        files.lose(lost_runs)
    job.store.wells.save_index(entries.values())
    files.save()
    for key, entry in sorted(entries.items()) if damaged else ():
        if not entry.damaged and job.store.wells.file(key) in damaged:
            reason = "its stored file was damaged or gone, and was rebuilt from its inputs"
            job.problems.append(Problem(well_subject(key), reason, left_out=False))
    trim_cache(files, entries)
    strays = set(listing.unreadable).difference(map(job.store.wells.file, entries))
    while job.prune and strays:
        job.store.wells.remove_unreadable(strays.pop())
    job.counts["files_refused"] = sum(bool(record.refused) for record in files.ledger.values())
    job.problems += [
        *files.problems(set(), plan.kept_files),
        *plan.problems,
        *_well_problems(entries, strays),
    ]


def _drop_damaged_indexes(job: Job) -> None:
    for name in filter(job.store.folder.is_damaged_index, _INDEXES):
        job.store.folder.remove(name)
        reason = "it was damaged, and is made again from the inputs and the stored files"
        job.problems.append(Problem(name, reason, left_out=False))


def _filled_in(entries: Entries, files: InputFiles) -> Entries:
    return {entry.key: entry for entry in fill_in_sources(list(entries.values()), files)}


def _checked_plan(files: InputFiles, entries: Entries) -> tuple[UpdatePlan, set[str]]:
    """The plan once workers have made its checks, and the cached runs that they found damaged.

    Verdicts are saved, so that a run with nothing new starts no cluster.
    """
    job = files.job
    saved = job.store.folder.read_index(CHECKS)
    plan = plan_wells(files, entries, saved)
    checks = {check.digest: check for check in plan.checks.values()}
    verdicts: Verdicts = {name: saved[name] for name in checks.keys() & saved.keys()}
    failures: Verdicts = {}
    lost: set[str] = set()
    if unmade := [check for name, check in checks.items() if name not in saved]:
        from lithodask.ingest.updates.build import LostRuns
        from lithodask.ingest.updates.checks import check_well

        copy_out(files, entries, (check.planned for check in unmade), ())
        for check, result in job.for_each(
            "comparing wells", check_well, unmade, job.store, job.config.catalogue
        ):
            if isinstance(result, LostRuns):
                lost.update(result.names)
            elif isinstance(result, Failure):
                failures[check.digest] = {"failure": result.reason}
            else:
                verdicts[check.digest] = result
        plan = plan_wells(files, entries, verdicts | failures)
    built = {planned.key for planned, _ in plan.build}
    for name in [name for name in verdicts if checks[name].planned.key in built]:
        # Once the well is written it has nothing to lose, and only its namesakes are checked.
        verdict = {"contradicting": verdicts.pop(name)["contradicting"]}
        if checks[name].namesakes:
            verdicts[replace(checks[name], changes=[]).digest] = verdict
    if verdicts != saved:
        job.store.folder.write_index(CHECKS, verdicts)
    return plan, lost


def _remove_wells(job: Job, plan: UpdatePlan) -> None:
    """Before any is written, so that a well which moves is never in two places."""
    if plan.remove:
        job.store.wells.save_index(plan.entries.values())
    for key in plan.remove:
        job.store.wells.remove(key)
    job.counts["wells_removed"] += len(plan.remove)


def _write_wells(job: Job, plan: UpdatePlan, curves: list[str]) -> set[str]:
    """The names of the cached runs that turned out to be damaged."""
    if not plan.build and not plan.new_columns:
        return set()
    from lithodask.ingest.updates.build import LostRuns, build_well, change_columns

    planned_wells = [planned for planned, _ in plan.build]
    built = job.for_each(
        "writing wells", build_well, planned_wells, job.store, job.config.catalogue
    )
    results = [(planned.key, result) for planned, result in built]
    changed = job.for_each("changing columns", change_columns, plan.new_columns, curves, job.store)
    results += [((record.field, record.well), result) for record, result in changed]
    lost = set()
    for key, result in results:
        if isinstance(result, LostRuns):
            lost.update(result.names)
        elif isinstance(result, Failure):
            plan.problems.append(Problem(well_subject(key), f"not written: {result.reason}"))
            _look_again(job, plan, key)
        else:
            plan.entries[key] = result
            job.counts["wells_written"] += 1
    return lost


def _look_again(job: Job, plan: UpdatePlan, key: WellKey) -> None:
    """A worker may have died just after it wrote the well."""
    if entry := job.store.wells.as_stored(key, plan.entries.get(key)):
        plan.entries[key] = entry


def _well_problems(entries: Entries, strays: set[str]) -> Iterator[Problem]:
    for key, entry in sorted(entries.items()):
        origin = entry.record.origin
        for loss in origin.get("losses", []):
            yield Problem(well_subject(key), loss)
        for warning in origin.get("warnings", []):
            paths = listed([*dict.fromkeys(each["path"] for each in origin["sources"].values())])
            yield Problem(well_subject(key), f"{warning} (from {paths})", left_out=False)
    for name in sorted(strays):
        yield Problem(name, "it is damaged, and no input gives its well; --prune removes it")


def pending(job: Job) -> list[tuple[str, str]]:
    """What `ingest` would do and why, with no cluster and no write."""
    files = InputFiles.look(job)
    listing = job.store.wells.scan()
    stale = files.stale()
    plan = plan_wells(
        files, _filled_in(listing.entries, files), job.store.folder.read_index(CHECKS)
    )
    building = {job.store.wells.file(planned.key) for planned, _ in plan.build}
    # A file that has yet to be read may give the wells that these concern.
    strays = set() if stale else set(listing.unreadable) - building
    job.problems += files.problems(set(stale), plan.kept_files)
    unread = {files.found.files[key].subject for key in stale}
    standing = [problem for problem in plan.problems if problem.subject not in unread]
    job.problems += [problem for problem in standing if problem.left_out or not stale]
    job.problems += _well_problems(plan.entries, strays)
    return [
        *((files.found.files[key].subject, why) for key, why in stale.items()),
        *((well_subject(planned.key), why) for planned, why in plan.build),
        *(
            (well_subject((well.field, well.well)), why_columns_differ(well))
            for well in plan.new_columns
        ),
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
