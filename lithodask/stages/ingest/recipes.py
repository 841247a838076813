"""Pieces are grouped into a recipe for each well."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from lithodask.digests import digest
from lithodask.logs.identity import WellFinder, name_wells, number_key
from lithodask.logs.names import listed
from lithodask.logs.rules import Rules
from lithodask.stages.ingest.ledger import FileRecord, Ledger, Piece
from lithodask.stages.job import Problem
from lithodask.store.dataset import WellKey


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
        return digest(made_of, self.formation_logs, self.curves)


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


def group_runs(
    ledger: Ledger, present: Collection[str]
) -> tuple[dict[WellKey, Recipe], WellFinder]:
    runs = [one for one in _by_priority(ledger, present) if one[1].kind == "inputs"]
    keys = name_wells(piece.identity for _, _, piece in runs)
    recipes: dict[WellKey, Recipe] = {}
    for key, record, piece in runs:
        well = keys[piece.identity]
        recipes.setdefault(well, Recipe(well)).add(key, record, piece)
    return recipes, WellFinder(keys)


def make_recipes(
    ledger: Ledger, present: Collection[str], rules: Rules, problems: list[Problem]
) -> dict[WellKey, Recipe]:
    recipes, finder = group_runs(ledger, present)
    for key, record in sorted(ledger.items(), key=lambda pair: (pair[1].rank, pair[0])):
        if record.kind != "inputs":
            problems += _attach_intervals(key, record, recipes, finder)
    curves = list(rules.stored.curves)
    logs = {name for name in curves if rules.catalogue.curve(name).formation_log}
    for (field_name, _), recipe in recipes.items():
        recipe.formation_logs = sorted(logs.intersection(rules.needs(field_name).curves))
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
        if not wells:
            similar = finder.spelled_like(piece.well)
            unmatched.append(f"{piece.well} (is it '{similar}'?)" if similar else piece.well)
        elif len(wells) > 1:
            choices = listed([well_subject(well) for well in wells])
            reason = f"{rows}: they could mean {choices}; set `field`, or add a UWI column"
            yield Problem(record.subject, reason)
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
