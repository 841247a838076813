"""Pieces are grouped into a recipe for each well."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from lithodask.digests import digest
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.units import DEPTH
from lithodask.ingest.updates.ledger import FileRecord, Ledger, Piece
from lithodask.ingest.updates.units import Units, UnitVotes, in_units, stored_units
from lithodask.job import Problem
from lithodask.store.dataset import Entry, WellKey
from lithodask.store.wells import WellRecord
from lithodask.wells.identity import WellFinder, name_wells, number_key
from lithodask.wells.names import alias_line, as_yaml
from lithodask.wording import listed

DEPTH_KINDS = ("MD", "TVD", "TVDSS")
"""Best first."""


def well_subject(key: WellKey) -> str:
    return f"well {key[1]} of field {key[0]}"


Source = dict[str, Any]
"""What one file gave of one well. It is stored with the well, and so outlasts `state/`."""


def source_of(record: FileRecord, well: str) -> Source:
    names = ("kind", "entry", "size", "checksum", "last_line", "selection")
    about = {name: getattr(record, name) for name in names}
    empty = {"pieces": [], "rows": 0, "columns": [], "span": [], "readings": ""}
    return about | empty | {"path": record.subject, "well": well}


def add_piece(source: Source, piece: Piece) -> None:
    depths = [*source["span"], *piece.span]
    source["pieces"].append(piece.name)
    source["rows"] += piece.rows
    source["readings"] += piece.readings
    source["columns"] = sorted({*source["columns"], *piece.curves, *["label"] * piece.has_labels})
    source["span"] = depths and [min(depths), max(depths)]


@dataclass
class Recipe:
    key: WellKey
    pieces: dict[str, list[Piece]] = field(
        default_factory=lambda: {"inputs": [], "labels": [], "tops": []}
    )
    """By kind of file; runs are in order of priority."""
    sources: dict[str, Source] = field(default_factory=dict)
    """By the ledger's key: enough to tell, without the ledger, whether a file is gone or shrank."""
    formation_logs: list[str] = field(default_factory=list)
    curves: list[str] = field(default_factory=list)
    """The curve columns of `wells/`."""
    units: dict[str, Units] = field(default_factory=dict)
    """By the name of each run that left some in doubt."""
    fault: Problem | None = None
    """Why none of its runs can be used."""

    @property
    def depth_kind(self) -> str:
        return self.pieces["inputs"][0].depth_kind or DEPTH_KINDS[0]

    def add(self, key: str, record: FileRecord, piece: Piece) -> None:
        source = self.sources.setdefault(key, source_of(record, piece.well))
        add_piece(source, piece)
        if all(piece.name != other.name for other in self.pieces[record.kind]):
            self.pieces[record.kind].append(piece)

    @property
    def digest(self) -> str:
        made_of = [
            [(piece.name, piece.depth_unit) for piece in pieces] for pieces in self.pieces.values()
        ]
        return digest(made_of, self.formation_logs, self.curves, self.units, self.depth_kind)


def _by_priority(ledger: Ledger, present: Collection[str]) -> list[tuple[str, FileRecord, Piece]]:
    every = [(key, record, piece) for key, record in ledger.items() for piece in record.pieces]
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


_FileRun = tuple[str, FileRecord, Piece]
"""A run with its file's key and record."""


def _with_units(
    well: WellKey,
    one: _FileRun,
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


def _recipe(
    well: WellKey,
    runs: list[_FileRun],
    units: list[Units],
    needed: Collection[str],
    problems: list[Problem],
) -> Recipe:
    """From the runs whose depth has a known unit and is of the best kind."""
    recipe, left_out = Recipe(well), []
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
            if own and all(run.name != other.name for other in recipe.pieces["inputs"]):
                recipe.units[run.name] = own
            recipe.add(key, record, in_units(run, own))
            faults = run.set_aside | {n: run.units[n].question for n in own if own[n] is None}
            problems += [
                Problem(record.subject, f"{start}: {curve} is set aside: {faults[curve]}")
                for curve in needed
                if curve in faults
            ]
    if not placed:
        recipe.fault = left_out.pop()
        for key, record, run in runs:
            recipe.add(key, record, run)
    problems += [*left_out, *_curves_not_found(recipe, needed)]
    return recipe


def _curves_not_found(recipe: Recipe, needed: Collection[str]) -> Iterator[Problem]:
    runs = recipe.pieces["inputs"]
    for curve in needed:
        alike = list(dict.fromkeys(name for run in runs for name in run.could_be.get(curve, ())))
        if alike and not any(curve in run.curves for run in runs):
            reason = f"it has no {curve}, but has {listed(alike)}, which could be it; if so, add"
            reason += f" {alias_line(curve, alike[0])}"
            yield Problem(well_subject(recipe.key), reason, left_out=False)


def make_recipes(
    ledger: Ledger,
    present: Collection[str],
    rules: Rules,
    stored: Mapping[WellKey, Entry[WellRecord]],
    problems: list[Problem],
) -> dict[WellKey, Recipe]:
    logs = [one for one in _by_priority(ledger, present) if one[1].kind == "inputs"]
    keys = name_wells(run.identity for _, _, run in logs)
    votes = UnitVotes((keys[run.identity], record, run) for _, record, run in logs)
    by_well = defaultdict(list)
    for one in logs:
        by_well[keys[one[2].identity]].append(one)
    recipes, finder = {}, WellFinder(keys)
    for well, runs in by_well.items():
        before = stored[well].record if well in stored else None
        units = [_with_units(well, one, votes, before, problems) for one in runs]
        recipes[well] = _recipe(well, runs, units, rules.needs(well[0]).curves, problems)
    for key, record in sorted(ledger.items(), key=lambda pair: (pair[1].rank, pair[0])):
        if record.kind != "inputs":
            problems += _attach_intervals(key, record, recipes, finder)
    curves = list(rules.stored.curves)
    of_rock = {name for name in curves if rules.catalogue.curve(name).formation_log}
    for (field_name, _), recipe in recipes.items():
        recipe.formation_logs = sorted(of_rock.intersection(rules.needs(field_name).curves))
        recipe.curves = curves
    problems += _shared_numbers(recipes)
    return recipes


def _attach_intervals(
    key: str, record: FileRecord, recipes: dict[WellKey, Recipe], finder: WellFinder
) -> Iterator[Problem]:
    unmatched = []
    for piece in record.pieces:
        wells = finder.find(piece.identity)
        rows = f"its {piece.rows} rows for {piece.well} are not used"
        if not wells and piece.name_is_guess and record.path == record.entry:
            why = "it has no known well column, and no well has the file's name"
            yield Problem(record.subject, f"{why}; set `columns: {{well: NAME}}`")
        elif not wells:
            similar = finder.spelled_like(piece.well)
            unmatched.append(f"{piece.well} (is it '{similar}'?)" if similar else piece.well)
        elif len(wells) > 1:
            choices = listed([well_subject(well) for well in wells])
            reason = f"{rows}: they could mean {choices}; set `field`, or add a UWI column"
            yield Problem(record.subject, reason)
        elif recipes[wells[0]].fault:
            continue
        elif piece.depth_kind not in ("", kind := recipes[wells[0]].depth_kind):
            why = f"its depths are {piece.depth_kind} and the logs' are {kind}"
            mend = f"give {kind}, or set `depth_kind: {kind}` if the two are the same here"
            yield Problem(record.subject, f"{rows}: {why}; {mend}")
        elif piece.depth_unit:
            recipes[wells[0]].add(key, record, piece)
        else:
            runs = recipes[wells[0]].pieces["inputs"]
            if len({run.depth_unit for run in runs}) > 1:
                why = "it states no depth unit, and the well's files differ in theirs; set `units`"
                yield Problem(record.subject, f"{rows}: {why}")
            else:
                unit, factor = runs[0].depth_unit, runs[0].metres_per_unit
                inherited = replace(piece, depth_unit=unit, metres_per_unit=factor)
                recipes[wells[0]].add(key, record, inherited)
    if unmatched:
        reason = f"rows that match no well are not used: {listed(unmatched, 20)}"
        yield Problem(record.subject, reason, left_out=False)


def _shared_numbers(recipes: dict[WellKey, Recipe]) -> Iterator[Problem]:
    """One well under two spellings would be in training and in validation at once."""
    names = defaultdict(set)
    for (field_name, name), recipe in recipes.items():
        for run in recipe.pieces["inputs"]:
            if number := run.uwi or run.api:
                names[field_name, number_key(number)].add(name)
    for (field_name, _), sharing in names.items():
        if len(sharing) > 1:
            first, *others = sorted(sharing)
            reason = f"it has the same UWI or API number as {listed(others)}; they are kept apart"
            yield Problem(well_subject((field_name, first)), reason, left_out=False)
