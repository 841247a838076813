"""A first look at a file, with no config: what it holds and how it would be read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import IO

from lithodask.config.inputs import Input
from lithodask.errors import InputError
from lithodask.ingest.readers.files import partition_items, read_tables, well_named_after
from lithodask.ingest.readers.large import large_table, read_block_tables
from lithodask.ingest.readers.well_heads import read_well_heads
from lithodask.ingest.runs.cells import texts
from lithodask.ingest.runs.extract import extract
from lithodask.ingest.runs.layout import Layout, find_layout
from lithodask.ingest.runs.position import SMALLEST_MAP_COORDINATE
from lithodask.ingest.runs.rules import KINDS, Kind, Needs, Rules
from lithodask.ingest.runs.run import LeftOut, Run, make_runs, names_wells
from lithodask.ingest.runs.table import NoLogsError, Notes, RawTable
from lithodask.ingest.splice import curves_of
from lithodask.wells.catalogue import built_in
from lithodask.wells.identity import Identity
from lithodask.wells.names import name_key

_MOST_CLASSES = 200
_LABEL_WORDS = ("lithology", "facies", "lith")


@dataclass(frozen=True)
class FoundWell:
    """What one table gives of one well."""

    identity: Identity
    curves: list[str]
    set_aside: dict[str, str]
    classes: set[str]
    """In the likeliest column of labels."""
    has_grid: bool
    has_degrees: bool
    """Whether the file gives its x and y, and its longitude and latitude."""


@dataclass
class TableSummary:
    """Of one file, or of one sheet of a workbook."""

    kind: Kind
    sheet: str
    wells: list[FoundWell]
    names_wells: bool
    names_fields: bool
    labels: list[str] = field(default_factory=list)
    """Columns that may be the lithology, the likeliest first."""
    unused: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    """The notes on units that it does not state."""


def _rules(kind: Kind) -> Rules:
    # Every curve is stored and none is needed, so that no doubtful curve refuses the file.
    every = Needs(tuple(curve.name for curve in built_in().curves.values()), ("X", "Y"))
    return Rules(Input(path="any"), Needs((), ("X", "Y")), {"": every}, kind=kind)


def _tables(
    file: IO[bytes], path: str, rules: Rules
) -> tuple[str, Iterable[RawTable | NoLogsError]]:
    if not (large := large_table(file, path, rules)):
        return read_tables(file, path, rules)
    blocks = range(large.blocks if "field" in large.layout.roles else 1)
    columns = large.layout.columns
    return "large", (t for b in blocks for t in read_block_tables(file, large, b, columns, rules))


def inspect_file(file: IO[bytes], path: str) -> list[TableSummary]:
    """Each table as the first kind of input that it fits. Raises InputError if none is of use."""
    found: dict[int, TableSummary] = {}
    faults: list[InputError] = []
    # Each of these groups of kinds knows its header by other words.
    for kinds in (KINDS[:3], KINDS[3:4], KINDS[4:]):
        rules, earlier_faults = _rules(kinds[0]), len(faults)
        try:
            file_format, tables = _tables(file, path, rules)
            for number, table in enumerate(tables):
                if isinstance(table, NoLogsError):
                    faults.append(table)
                    continue
                table.items = partition_items(path, rules) | table.items
                sheet, name = (
                    table.part * (file_format == "workbook"),
                    well_named_after(path, rules),
                )
                for kind in kinds if number not in found else ():
                    try:
                        found[number] = _inspect(table, _rules(kind), sheet, name)
                        break
                    except NoLogsError as error:
                        faults.append(error)
        except InputError as error:
            faults.append(error)
        if len(faults) == earlier_faults:
            break
    if not found:
        raise faults[0] if faults else InputError("it holds no table")
    return [found[number] for number in sorted(found)]


def _found_wells(results: list[Run | LeftOut], kind: Kind) -> list[FoundWell]:
    wells = []
    for run in (result for result in results if isinstance(result, Run)):
        grid, curves = run.head.grid, curves_of(run.samples) if kind == "inputs" else []
        on_map = grid and (kind == "well_heads" or max(map(abs, grid)) >= SMALLEST_MAP_COORDINATE)
        located = bool(on_map), bool(run.head.degrees)
        wells.append(FoundWell(run.identity, curves, run.set_aside, _classes(run), *located))
    if not wells:
        errors = [result.error for result in results if isinstance(result, LeftOut)]
        raise errors[0] if errors else NoLogsError("it has no data rows")
    return wells


def _inspect(table: RawTable, rules: Rules, sheet: str, name: str) -> TableSummary:
    if rules.kind == "well_heads":
        heads = _found_wells(list(read_well_heads(table, rules, Notes())), rules.kind)
        return TableSummary(rules.kind, sheet, heads, names_wells=True, names_fields=False)
    layout = find_layout(table, rules, Notes())
    labels = _likely_labels(table, layout) if rules.kind == "inputs" else []
    used = {column.heading for column in layout.used} | {"", *labels}
    if labels:
        rules = replace(rules, source=Input(path="any", label=labels[0]))
    notes = Notes()
    layout = find_layout(table, rules, notes)
    results = list(make_runs(extract(table, layout, rules, notes), layout, rules, name, notes))
    return TableSummary(
        rules.kind,
        sheet,
        _found_wells(results, rules.kind),
        names_wells(layout, rules),
        "field" in layout.roles,
        labels,
        [heading for heading in table.headings if heading not in used],
        notes.guesses,
    )


def _classes(run: Run) -> set[str]:
    has_labels = "label" in run.samples.column_names
    return set(run.samples["label"].drop_null().unique().to_pylist()) if has_labels else set()


def _likely_labels(table: RawTable, layout: Layout) -> list[str]:
    usual = built_in().columns["label"]
    ranked = []
    for column in set(layout.columns) - set(layout.used):
        key = name_key(column.name)
        within = [len(usual) + rank for rank, word in enumerate(_LABEL_WORDS) if word in key]
        ranks = [usual.index(key)] if key in usual else within
        if ranks and not re.search("conf|prob", key):
            classes = texts(table.cells(column.position), True, layout.nulls).drop_null().unique()
            if 0 < len(classes) <= _MOST_CLASSES:
                ranked.append((ranks[0], column.position, column.heading))
    return [heading for *_, heading in sorted(ranked)]
