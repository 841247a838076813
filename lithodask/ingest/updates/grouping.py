"""The runs of all files are grouped by well: what each stored well should be made of."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.units import DEPTH
from lithodask.ingest.updates.heads import choose_heads
from lithodask.ingest.updates.ledger import CachedRun, FileRecord, Ledger
from lithodask.ingest.updates.planned_well import DEPTH_KINDS, PlannedWell, well_subject
from lithodask.ingest.updates.units import Units, UnitVotes, in_units, stored_units
from lithodask.job import Problem
from lithodask.store.dataset import Entry, WellKey
from lithodask.store.wells import WellRecord
from lithodask.wells.identity import WellFinder, name_wells, number_key
from lithodask.wells.names import alias_line, as_yaml
from lithodask.wording import listed


def _by_priority(
    ledger: Ledger, present: Collection[str]
) -> list[tuple[str, FileRecord, CachedRun]]:
    every = [(key, record, run) for key, record in ledger.items() for run in record.runs]
    return sorted(
        every,
        key=lambda one: (
            not one[2].curves,
            one[0] not in present,
            one[1].rank,
            -one[2].rows,
            one[0],
        ),
    )


_RunOfFile = tuple[str, FileRecord, CachedRun]
"""A run with its file's key and record."""


def _with_units(
    well: WellKey,
    one: _RunOfFile,
    votes: UnitVotes,
    stored: WellRecord | None,
    problems: list[Problem],
) -> Units:
    """The units that a run leaves in doubt: as it was stored, or else as other runs have them."""
    key, record, run = one
    units = votes.units_of(well, record, run)
    for name, unit in stored_units(stored, key, run).items():
        if units[name] not in (None, unit):
            heading = run.units[name].heading
            reason = f"well {well[1]}: {heading} states no unit and stays in {unit}, as it was"
            reason += f" stored, but other logs now point to {units[name]}; set"
            reason += f" `units: {{{as_yaml(heading)}: {unit}}}` or {units[name]}"
            problems.append(Problem(record.subject, reason, left_out=name == DEPTH))
        units[name] = unit
    return units


def _planned_well(
    well: WellKey,
    runs: list[_RunOfFile],
    units: list[Units],
    needed: Collection[str],
    problems: list[Problem],
) -> PlannedWell:
    """From the runs whose depth has a known unit and is of the best kind."""
    planned, left_out = PlannedWell(well), []
    placed = [run for (_, _, run), own in zip(runs, units, strict=True) if own.get(DEPTH, "m")]
    logged = [run for run in placed if run.curves] or placed
    kind = min((run.depth_kind or "MD" for run in logged), key=DEPTH_KINDS.index, default="")
    for (key, record, run), own in zip(runs, units, strict=True):
        start = f"well {well[1]}"
        if not own.get(DEPTH, "m"):
            left_out.append(Problem(record.subject, f"{start}: {run.units[DEPTH].question}"))
        elif (run.depth_kind or "MD") != kind:
            reason = f"{start}: its depths are {run.depth_kind}, so they are not spliced with logs"
            reason += f" in {kind}; under `files`, give it `skip: true`, or `depth_kind: {kind}` if"
            left_out.append(Problem(record.subject, f"{reason} the two are the same here"))
        else:
            if own and all(run.name != other.name for other in planned.runs["inputs"]):
                planned.units[run.name] = own
            planned.add(key, record, in_units(run, own))
            faults = run.set_aside | {n: run.units[n].question for n in own if own[n] is None}
            problems += [
                Problem(record.subject, f"{start}: {curve} is set aside: {faults[curve]}")
                for curve in needed
                if curve in faults
            ]
    if not placed:
        planned.fault = left_out.pop()
        for key, record, run in runs:
            planned.add(key, record, run)
    problems += [*left_out, *_curves_not_found(planned, needed)]
    return planned


def _curves_not_found(planned: PlannedWell, needed: Collection[str]) -> Iterator[Problem]:
    runs = planned.runs["inputs"]
    for curve in needed if any(run.could_be for run in runs) else ():
        alike = list(dict.fromkeys(name for run in runs for name in run.could_be.get(curve, ())))
        if alike and not any(curve in run.curves for run in runs):
            reason = f"it has no {curve}, but has {listed(alike)}, which could be it; if so, add"
            reason += f" {alias_line(curve, alike[0])}"
            yield Problem(well_subject(planned.key), reason, left_out=False)


def group_runs(
    ledger: Ledger,
    present: Collection[str],
    rules: Rules,
    stored: Mapping[WellKey, Entry[WellRecord]],
    problems: list[Problem],
) -> dict[WellKey, PlannedWell]:
    """Each well's runs, units and head. `present` are the keys of the files that still exist."""
    logs = [one for one in _by_priority(ledger, present) if one[1].kind == "inputs"]
    keys = name_wells(run.identity for _, _, run in logs)
    votes = UnitVotes(placed := [(keys[run.identity], record, run) for _, record, run in logs])
    by_well = defaultdict(list)
    for one, (well, *_) in zip(logs, placed, strict=True):
        by_well[well].append(one)
    planned_wells = {}
    for well, runs in by_well.items():
        before = stored[well].record if well in stored else None
        units = [_with_units(well, one, votes, before, problems) for one in runs]
        planned_wells[well] = _planned_well(
            well, runs, units, rules.needs(well[0]).curves, problems
        )
    if tables := sorted((one.rank, key) for key, one in ledger.items() if one.kind != "inputs"):
        finder = WellFinder(keys)
        for _, key in tables:
            problems += _attach_table(key, ledger[key], planned_wells, finder)
    curves = list(rules.stored.curves)
    of_rock = {name for name in curves if rules.catalogue.curve(name).formation_log}
    for (field_name, _), planned in planned_wells.items():
        planned.formation_logs = sorted(of_rock.intersection(rules.needs(field_name).curves))
        planned.curves = curves
    problems += [*choose_heads(planned_wells, rules, stored), *_shared_numbers(planned_wells)]
    return planned_wells


def _attach_table(
    key: str, record: FileRecord, planned_wells: dict[WellKey, PlannedWell], finder: WellFinder
) -> Iterator[Problem]:
    """Adds each run of a table of labels, tops, surveys or heads to its well, or says why not."""
    unmatched = []
    for run in record.runs:
        wells = finder.find(run.identity)
        if not wells and record.kind in ("surveys", "well_heads"):
            wells = finder.find_loosely(run.identity, run.name_is_guess)
        rows = f"its {run.rows} rows for {run.well} are not used"
        if not wells and run.name_is_guess and record.path == record.entry:
            why = "it has no known well column, and no well has the file's name"
            yield Problem(record.subject, f"{why}; set `columns: {{well: NAME}}`")
        elif not wells:
            similar = finder.spelled_like(run.well)
            unmatched.append(f"{run.well} (is it '{similar}'?)" if similar else run.well)
        elif len(wells) > 1:
            choices = listed([well_subject(well) for well in wells])
            reason = f"{rows}: they could mean {choices}; set `field`, or add a UWI column"
            yield Problem(record.subject, reason)
        elif planned_wells[wells[0]].fault:
            continue
        elif run.depth_kind not in ("", kind := planned_wells[wells[0]].depth_kind):
            why = f"its depths are {run.depth_kind} and the logs' are {kind}"
            mend = f"give {kind}, or set `depth_kind: {kind}` if the two are the same here"
            yield Problem(record.subject, f"{rows}: {why}; {mend}")
        elif run.depth_unit or (record.kind == "well_heads" and run.head.elevation is None):
            planned_wells[wells[0]].add(key, record, run)
        else:
            runs = planned_wells[wells[0]].runs["inputs"]
            if len({run.depth_unit for run in runs}) > 1:
                why = "it states no depth unit, and the well's files differ in theirs; set `units`"
                yield Problem(record.subject, f"{rows}: {why}")
            else:
                unit, factor = runs[0].depth_unit, runs[0].metres_per_unit
                inherited = replace(run, depth_unit=unit, metres_per_unit=factor)
                planned_wells[wells[0]].add(key, record, inherited)
    if unmatched:
        reason = f"rows that match no well are not used: {listed(unmatched, 20)}"
        yield Problem(record.subject, reason, left_out=False)


def _shared_numbers(planned_wells: dict[WellKey, PlannedWell]) -> Iterator[Problem]:
    """One well under two spellings would be in training and in validation at once."""
    names = defaultdict(set)
    for (field_name, name), planned in planned_wells.items():
        for run in planned.runs["inputs"]:
            if number := run.uwi or run.api:
                names[field_name, number_key(number)].add(name)
    for (field_name, _), sharing in names.items():
        if len(sharing) > 1:
            first, *others = sorted(sharing)
            reason = f"it has the same UWI or API number as {listed(others)}; they are kept apart"
            yield Problem(well_subject((field_name, first)), reason, left_out=False)
