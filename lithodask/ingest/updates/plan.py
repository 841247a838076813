"""What must happen to each well, given the files that were read."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from lithodask.ingest.updates.cache import run_names
from lithodask.ingest.updates.changes import (
    Change,
    WellCheck,
    as_whole_well,
    is_change_of_content,
    is_cut_in_last_line,
    renamed_run,
    replacement,
    with_sources,
)
from lithodask.ingest.updates.files import InputFiles
from lithodask.ingest.updates.grouping import group_runs
from lithodask.ingest.updates.planned_well import PlannedWell, SourceRecord, well_subject
from lithodask.job import Problem
from lithodask.store.dataset import Entry, WellKey
from lithodask.store.wells import WellRecord
from lithodask.wording import listed

Entries = dict[WellKey, Entry[WellRecord]]
Verdicts = dict[str, dict[str, Any]]
"""What `check_well` found, by the digest of the check."""


@dataclass
class UpdatePlan:
    """The wells to write, keep and remove."""

    entries: Entries
    """The wells that stay, as they are now."""
    build: list[tuple[PlannedWell, str]] = field(default_factory=list)
    """Each with the reason."""
    new_columns: list[WellRecord] = field(default_factory=list)
    """Wells that cannot be built again and have other columns than the rest."""
    remove: list[WellKey] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    checks: dict[WellKey, WellCheck] = field(default_factory=dict)
    """The plan holds only once each of these has its verdict."""
    kept_files: set[str] = field(default_factory=set)
    """The files whose earlier rows stay, though they cannot be had again."""


@dataclass
class _FileChanges:
    """The files of a stored well that no longer give what it holds, by their keys."""

    lost: dict[str, SourceRecord] = field(default_factory=dict)
    """Refused or vanished, and `state/` has lost its record."""
    changes: list[Change] = field(default_factory=list)
    """Read since, and so perhaps with less."""


def plan_wells(files: InputFiles, stored: Entries, verdicts: Verdicts) -> UpdatePlan:
    """Decide for each well whether it is built, kept as it is, or removed."""
    plan = UpdatePlan(dict(stored))
    planned_wells = _wells_without_replaced_files(files, stored, plan)
    held = {run.name for record in files.ledger.values() for run in record.runs}
    histories = {key: _history(e, planned_wells.get(key), files, held) for key, e in stored.items()}
    plan.checks = _checks(planned_wells, stored, histories, files)
    found = {key: verdicts.get(check.digest, {}) for key, check in plan.checks.items()}
    shrunk = _shrunk_files(stored, planned_wells, histories, found)
    plan.problems += [_shrinkage(files.ledger[key].subject, shrunk[key]) for key in sorted(shrunk)]
    cut = {key for key in shrunk if files.ledger[key].ends_in_mid_line}
    vanished = defaultdict(list)
    for key in sorted(planned_wells.keys() | stored.keys()):
        planned, entry = planned_wells.get(key), stored.get(key)
        history, verdict = histories.get(key, _FileChanges()), found.get(key, {})
        plan.kept_files.update(history.lost)
        unknown = {name for name in history.lost if name not in files.ledger}
        if any(name in files.found.files for name in unknown):
            continue  # only in a dry run: one of its files has yet to be read
        for source in map(history.lost.__getitem__, sorted(unknown)):
            vanished[source["path"], source["entry"]].append(key[1])
        fault = planned and (
            planned.fault
            or _lacks_curves(planned, files)
            or _may_be_several(planned, files)
            or _two_wells(key, verdict)
        )
        if fault:
            plan.problems.append(fault)
        has_shrunk = any(change.key in shrunk for change in history.changes)
        is_disputed = fault and (verdict.get("contradicting") or not files.job.prune)
        if "failure" in verdict:
            plan.problems.append(Problem(well_subject(key), f"not written: {verdict['failure']}"))
        elif entry and (history.lost or has_shrunk or is_disputed):
            _keep(entry, files, plan)
        elif planned is None or fault or (not entry and cut & planned.sources.keys()):
            if plan.entries.pop(key, None):
                plan.remove.append(key)
        elif reason := _why_build(planned, entry):
            plan.build.append((planned, reason))
        elif entry and entry.record.origin["sources"] != planned.sources:
            # The same content from a file of another name: only the index need know.
            plan.entries[key] = with_sources(entry, planned.sources)
    plan.problems += [files.vanished(*source, wells) for source, wells in vanished.items()]
    return plan


def _stored_runs(stored: Entries) -> set[str]:
    return {name for entry in stored.values() for name in run_names(entry)}


def _wells_without_replaced_files(
    files: InputFiles, stored: Entries, plan: UpdatePlan
) -> dict[WellKey, PlannedWell]:
    problems: list[Problem] = []
    planned_wells = group_runs(files.ledger, files.found.files, files.rules, stored, problems)
    has_vanished = files.ledger.keys() - files.found.files.keys()
    replaced, in_store = defaultdict(set), _stored_runs(stored if has_vanished else {})
    for well, planned in planned_wells.items() if has_vanished else ():
        known = stored[well].record.origin.get("sources", {}) if well in stored else {}
        for key, source in planned.sources.items():
            if key in files.found.files:
                continue
            was_never_used = known and key not in known and in_store.isdisjoint(source["pieces"])
            if was_never_used or replacement(source, planned, known, files):
                replaced[key].update(source["pieces"])
    if not replaced:
        plan.problems += problems
        return planned_wells
    for key, names in replaced.items():
        files.withdraw(key, names)
    return group_runs(files.ledger, files.found.files, files.rules, stored, plan.problems)


def _history(
    entry: Entry[WellRecord], planned: PlannedWell | None, files: InputFiles, held: set[str]
) -> _FileChanges:
    history, known = _FileChanges(), entry.record.origin.get("sources", {})
    for key, source in known.items():
        if held.issuperset(source["pieces"]) or files.is_given_up(
            key, source["kind"], source["entry"]
        ):
            continue
        successor: str | None = key
        if key not in files.found.files:
            successor = (
                replacement(as_whole_well(source, entry, files), planned, known, files)
                if planned
                else None
            )
        record = files.ledger.get(successor or "")
        if not successor or not record or record.refused or source["well"] in record.left_out:
            history.lost[key] = source
        elif not files.job.prune and is_change_of_content(
            change := Change(source, successor, record)
        ):
            history.changes.append(change)
    return history


def _checks(
    planned_wells: dict[WellKey, PlannedWell],
    stored: Entries,
    histories: dict[WellKey, _FileChanges],
    files: InputFiles,
) -> dict[WellKey, WellCheck]:
    checks = {}
    for key, planned in planned_wells.items():
        changes = histories[key].changes if key in stored and not stored[key].damaged else []
        if not planned.fault and ((namesakes := _namesakes(planned, files)) or changes):
            # A table's record has all of its wells, and would go to a worker with each of them.
            own = [replace(c, now=replace(c.now, runs=[], wells=[], left_out={})) for c in changes]
            checks[key] = WellCheck(planned, own, namesakes)
    return checks


def _shrunk_files(
    stored: Entries,
    planned_wells: dict[WellKey, PlannedWell],
    histories: dict[WellKey, _FileChanges],
    verdicts: dict[WellKey, dict[str, Any]],
) -> dict[str, list[str]]:
    """What each file has clearly lost, in words, by its key."""
    shrunk = defaultdict(list)
    changed = sorted(pair for pair in histories.items() if pair[1].changes)
    taken = _stored_runs(stored if changed else {})
    for well, history in changed:
        for change in history.changes:
            if loss := verdicts.get(well, {}).get("losses", {}).get(change.key):
                if change.before["path"] != change.now.subject:
                    loss += f" from {change.before['path']}, which has vanished"
                shrunk[change.key].append(f"{well[1]} {loss}")
            elif well not in planned_wells and change.now.kind == "inputs":
                if run := renamed_run(stored[well].record, change, taken):
                    taken.add(run)
                else:
                    shrunk[change.key].append(f"{well[1]} is gone")
            elif is_cut_in_last_line(change) and change.key not in shrunk:
                shrunk[change.key].append("its last line is cut short")
    return shrunk


def _shrinkage(subject: str, losses: list[str]) -> Problem:
    return Problem(
        subject,
        f"it gives less than before ({listed(losses, 4)}), so the last good wells are kept and"
        " still used; deliver it whole, or accept the loss with --prune",
    )


def _namesakes(planned: PlannedWell, files: InputFiles) -> dict[str, str]:
    """The runs that may be of different wells, with their files. `well_from` says they are not."""
    runs = planned.runs["inputs"]
    if len(runs) == 1 or all(run.uwi or run.api for run in runs):
        return {}
    present = [
        files.found.files[key] for key in sorted(planned.sources) if key in files.found.files
    ]
    logs = [file for file in present if file.kind == "inputs"]
    if len(logs) < 2 or all(file.source.well_from for file in logs):
        return {}
    return {name: file.subject for file in logs for name in planned.sources[file.key]["pieces"]}


def _two_wells(key: WellKey, verdict: dict[str, Any]) -> Problem | None:
    if not verdict.get("contradicting"):
        return None
    return Problem(
        listed(verdict["contradicting"]),
        f"they both name {well_subject(key)}, but their logs contradict each other, so they are"
        " not spliced; remove the one that is out of date, set `well_from: file` if they are two"
        " wells, or give both one UWI if they are one",
    )


def _lacks_curves(planned: PlannedWell, files: InputFiles) -> Problem | None:
    needed = files.rules.needs(planned.key[0]).curves
    if any(curve in needed for run in planned.runs["inputs"] for curve in run.curves):
        return None
    logs = [source["path"] for source in planned.sources.values() if source["kind"] == "inputs"]
    reason = f"{well_subject(planned.key)} has no reading of any of {', '.join(needed)}"
    return Problem(listed(logs), f"{reason}; see `curves` and `aliases`")


def _may_be_several(planned: PlannedWell, files: InputFiles) -> Problem | None:
    """`W1/logs.csv` and `W2/logs.csv` look just like `upper/W1.csv` and `lower/W1.csv`."""
    guessed = {run.name: run for run in planned.runs["inputs"] if run.name_is_guess}
    if len(guessed) < 2:
        return None
    paths = {
        name: files.ledger[key].path
        for key in sorted(planned.sources.keys() & files.found.files.keys())
        for name in planned.sources[key]["pieces"]
        if name in guessed
    }
    folders = defaultdict(set)
    for name, path in paths.items():
        for curve in guessed[name].curves:
            folders[curve].add(PurePosixPath(path).parent)
    if all(len(having) == 1 for having in folders.values()):
        return None
    return Problem(
        listed(sorted(set(paths.values()))),
        "they name no well, and have one file name and the same curves; set `well_from: folder` if"
        " each folder is a well, or `well_from: file` if they are runs of one",
    )


def _keep(entry: Entry[WellRecord], files: InputFiles, plan: UpdatePlan) -> None:
    if entry.damaged:
        file = files.job.store.wells.file(entry.key)
        reason = f"{file} is damaged or gone, and cannot be rebuilt without its inputs"
        reason += "; deliver them again, or give it up with --prune"
        plan.problems.append(Problem(well_subject(entry.key), reason))
    elif _has_other_columns(entry.record, list(files.rules.stored.curves)):
        plan.new_columns.append(entry.record)


def _has_other_columns(well: WellRecord, curves: list[str]) -> bool:
    return well.inferred_units is None or well.origin.get("curves") != curves


def why_columns_differ(well: WellRecord) -> str:
    return "an earlier version wrote it" if well.inferred_units is None else "`curves` changed"


def _why_build(planned: PlannedWell, entry: Entry[WellRecord] | None) -> str | None:
    if entry is None:
        return "not stored yet"
    if entry.damaged:
        return "its file is damaged or gone"
    if _has_other_columns(entry.record, planned.curves):
        return why_columns_differ(entry.record)
    changed = entry.record.origin.get("recipe") != planned.digest
    return "what its files give of it changed" if changed else None
