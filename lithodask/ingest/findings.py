"""A first look at a file, with no config: what it holds and how it would be read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import IO

from lithodask.config.inputs import Input
from lithodask.errors import InputError
from lithodask.ingest.readers.files import partition_items, read_tables, well_named_after
from lithodask.ingest.readers.large import read_block_tables, survey
from lithodask.ingest.runs.cells import texts
from lithodask.ingest.runs.extract import extract
from lithodask.ingest.runs.layout import Layout, find_layout
from lithodask.ingest.runs.rules import Kind, Needs, Rules
from lithodask.ingest.runs.run import Run, make_runs, names_wells
from lithodask.ingest.runs.table import NoLogsError, Notes, RawTable
from lithodask.ingest.sources import KINDS
from lithodask.ingest.splice import curves_of
from lithodask.wells.catalogue import built_in
from lithodask.wells.identity import Identity
from lithodask.wells.names import name_key

_MOST_CLASSES = 200
_LABEL_WORDS = ("lithology", "facies", "lith")


@dataclass(frozen=True)
class FoundWell:
    identity: Identity
    curves: list[str]
    set_aside: dict[str, str]
    classes: set[str]
    """In the likeliest column of labels."""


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
    every = Needs(tuple(curve.name for curve in built_in().curves.values()))
    return Rules(Input(path="any"), Needs(()), {"": every}, kind=kind)


def inspect_file(file: IO[bytes], path: str) -> list[TableSummary]:
    """Raises InputError if nothing in it is of use."""
    rules = _rules("inputs")
    tables: Iterable[RawTable | NoLogsError]
    if large := survey(file, path, rules):
        kind = "large"
        tables = (
            table
            for block in range(large.blocks if "field" in large.layout.roles else 1)
            for table in read_block_tables(file, large, block, large.layout.columns, rules)
        )
    else:
        kind, tables = read_tables(file, path, rules)
    findings, faults = [], list[InputError]()
    for table in tables:
        if isinstance(table, NoLogsError):
            faults.append(table)
            continue
        table.items = partition_items(path, rules) | table.items
        name = well_named_after(path, rules)
        for role in KINDS:
            try:
                sheet = table.part if kind == "workbook" else ""
                findings.append(_inspect(table, _rules(role), sheet, name))
                break
            except NoLogsError as error:
                faults.append(error)
    if not findings:
        raise faults[0] if faults else InputError("it holds no table")
    return findings


def _inspect(table: RawTable, rules: Rules, sheet: str, name: str) -> TableSummary:
    layout = find_layout(table, rules, Notes())
    labels = _likely_labels(table, layout) if rules.kind == "inputs" else []
    used = {column.heading for column in layout.used} | {"", *labels}
    if labels:
        rules = replace(rules, source=Input(path="any", label=labels[0]))
    notes = Notes()
    layout = find_layout(table, rules, notes)
    results = list(make_runs(extract(table, layout, rules, notes), layout, rules, name, notes))
    runs = [result for result in results if isinstance(result, Run)]
    wells = [
        FoundWell(run.identity, curves_of(run.samples), run.set_aside, _classes(run))
        for run in runs
    ]
    if not wells:
        errors = [result.error for result in results if not isinstance(result, Run)]
        raise errors[0] if errors else NoLogsError("it has no data rows")
    return TableSummary(
        rules.kind,
        sheet,
        wells,
        names_wells(layout, rules),
        "field" in layout.roles,
        labels,
        [heading for heading in table.headings if heading not in used and rules.kind == "inputs"],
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
