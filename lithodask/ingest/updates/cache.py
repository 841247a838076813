"""Which cached runs have files under `state/`.

Most wells are one run, and hold its logs exactly. The well is then the only copy that the store
keeps, and the logs are copied out of it again before it changes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from lithodask.digests import digest
from lithodask.errors import Failure, LithodaskError
from lithodask.ingest.updates.files import InputFiles
from lithodask.ingest.updates.ledger import CACHED_RUNS, SHARDS, CachedRun, cache_file
from lithodask.ingest.updates.planned_well import PlannedWell, well_subject
from lithodask.store.dataset import Entry, WellKey
from lithodask.store.wells import WellRecord

Entries = Mapping[WellKey, Entry[WellRecord]]


def run_names(entry: Entry[WellRecord]) -> list[str]:
    """Of the runs that a stored well was made from."""
    sources = entry.record.origin.get("sources", {}).values()
    return [name for source in sources for name in source["pieces"]]


def _holders(runs: Collection[CachedRun], entries: Entries) -> Iterator[tuple[CachedRun, WellKey]]:
    """Each run that has one, with a sound well whose columns equal its logs."""
    made_from = defaultdict(list)
    for entry in entries.values() if runs else ():
        for name in () if entry.damaged else run_names(entry):
            made_from[name].append(entry)
    for run in runs:
        for entry in made_from.get(run.name, ()):
            if run.logs == digest({name: entry.record.digests.get(name) for name in run.columns}):
                yield run, entry.key
                break


def _runs(files: InputFiles) -> Iterator[CachedRun]:
    return (run for record in files.ledger.values() for run in record.runs)


def copy_out(
    files: InputFiles, entries: Entries, wells: Iterable[PlannedWell], changing: Iterable[WellKey]
) -> None:
    """Give files to the runs that `wells` are made of, and to those that `changing` wells hold."""
    names = {run.name for planned in wells for run in planned.runs["inputs"]}
    names.update(name for key in changing if key in entries for name in run_names(entries[key]))
    if not names:
        return
    job = files.job
    present = job.store.folder.infos(CACHED_RUNS)
    wanted = (run for run in _runs(files) if run.name in names and run.logs)
    lacking = [run for run in wanted if cache_file(run.logs) not in present]
    if held := list(_holders(lacking, entries)):
        from lithodask.ingest.updates.cached_runs import copy_from_well

        for (_, key), result in job.for_each("copying logs", copy_from_well, held, job.store):
            if isinstance(result, Failure):  # to go on could lose the rows of a vanished file
                raise LithodaskError(f"{well_subject(key)} cannot be read: {result.reason}")


def trim_cache(files: InputFiles, entries: Entries) -> None:
    """Remove the files that no run needs, and those whose logs a well holds."""
    folder = files.job.store.folder
    if present := folder.infos(CACHED_RUNS).keys():
        runs = [run for run in _runs(files) if any(cache_file(n) in present for n in run.files)]
        of_logs = [run for run in runs if run.logs and cache_file(run.logs) in present]
        held = {run.name for run, _ in _holders(of_logs, entries)}
        needed = (n for run in runs for n in run.files if not (n == run.logs and run.name in held))
        folder.remove_all(present - set(map(cache_file, needed)))
    folder.clear(SHARDS)  # what a killed run left of a large table
