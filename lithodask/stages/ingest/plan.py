"""What must happen to each well, given the files that were read."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from lithodask.logs.names import listed
from lithodask.stages.ingest.files import Files
from lithodask.stages.ingest.recipes import Recipe, make_recipes, well_subject
from lithodask.stages.job import Problem
from lithodask.store.dataset import Entry, WellKey
from lithodask.store.wells import WellRecord

Entries = dict[WellKey, Entry[WellRecord]]


@dataclass
class Plan:
    entries: Entries
    """The wells that stay, as they are now."""
    build: list[tuple[Recipe, str]] = field(default_factory=list)
    """Each with the reason."""
    conform: list[WellRecord] = field(default_factory=list)
    """Wells that cannot be built again and have other columns than the rest."""
    remove: list[WellKey] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def plan_wells(files: Files, stored: Entries) -> Plan:
    plan = Plan(dict(stored))
    recipes = make_recipes(files.ledger, files.found.files, files.rules, plan.problems)
    held = {piece.name for record in files.ledger.values() for piece in record.pieces}
    vanished = defaultdict(list)
    for key in sorted(recipes.keys() | stored.keys()):
        recipe, entry = recipes.get(key), stored.get(key)
        lost = _lost_sources(entry.record, files, held) if entry else {}
        unknown = lost.keys() - files.ledger.keys()
        if unknown & files.found.files.keys():
            continue  # only in a dry run: one of its files has yet to be read
        for source in map(lost.__getitem__, sorted(unknown)):
            vanished[source["path"], source["entry"]].append(key[1])
        fault = recipe and (_lacks_curves(recipe, files) or _may_be_several(recipe, files))
        if fault:
            plan.problems.append(fault)
        if entry and (lost or (fault and not files.job.prune)):
            _keep(entry, files, plan)
        elif recipe is None or fault:
            if plan.entries.pop(key, None):
                plan.remove.append(key)
        elif reason := _why_build(recipe, entry):
            plan.build.append((recipe, reason))
        elif entry and entry.record.origin["sources"] != recipe.sources:
            # The same content from a file of another name: only the index need know.
            origin = entry.record.origin | {"sources": recipe.sources}
            plan.entries[key] = replace(entry, record=replace(entry.record, origin=origin))
    plan.problems += [files.vanished(*source, wells) for source, wells in vanished.items()]
    return plan


def _lost_sources(well: WellRecord, files: Files, held: set[str]) -> dict[str, dict]:
    """The files that a stored well holds data of, where that data cannot be had again."""
    lost = {}
    for key, source in well.origin.get("sources", {}).items():
        record = files.ledger.get(key)
        is_good = record and not record.refused and source["well"] not in record.left_out
        is_read = is_good and key in files.found.files
        is_given_up = files.is_given_up(key, source["kind"], source["entry"])
        if not (is_read or is_given_up or held.issuperset(source["pieces"])):
            lost[key] = source
    return lost


def _lacks_curves(recipe: Recipe, files: Files) -> Problem | None:
    needed = files.rules.needs(recipe.key[0]).curves
    if any(curve in needed for run in recipe.pieces["inputs"] for curve in run.curves):
        return None
    logs = [source["path"] for source in recipe.sources.values() if source["kind"] == "inputs"]
    reason = f"{well_subject(recipe.key)} has no reading of any of {', '.join(needed)}"
    return Problem(listed(logs), f"{reason}; see `curves` and `aliases`")


def _may_be_several(recipe: Recipe, files: Files) -> Problem | None:
    """`W1/logs.csv` and `W2/logs.csv` look just like `upper/W1.csv` and `lower/W1.csv`."""
    guessed = {run.name: run for run in recipe.pieces["inputs"] if run.name_is_guess}
    paths = {
        name: files.ledger[key].path
        for key in sorted(recipe.sources.keys() & files.found.files.keys())
        for name in recipe.sources[key]["pieces"]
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


def _keep(entry: Entry[WellRecord], files: Files, plan: Plan) -> None:
    if entry.damaged:
        file = files.job.store.wells.file(entry.key)
        reason = f"{file} is damaged or gone, and cannot be rebuilt without its inputs"
        plan.problems.append(Problem(well_subject(entry.key), reason))
    elif entry.record.origin.get("curves") != list(files.rules.stored.curves):
        plan.conform.append(entry.record)


def _why_build(recipe: Recipe, entry: Entry[WellRecord] | None) -> str | None:
    if entry is None:
        return "not stored yet"
    if entry.damaged:
        return "its file is damaged or gone"
    if entry.record.origin.get("curves") != recipe.curves:
        return "`curves` changed"
    changed = entry.record.origin.get("recipe") != recipe.digest
    return "its logs, labels or tops changed" if changed else None
