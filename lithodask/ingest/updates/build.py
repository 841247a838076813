"""On a worker: a recipe becomes a file of `wells/`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lithodask.ingest.compose import compose, in_metres, in_settled_units
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.updates.pieces import column_digest, read_piece
from lithodask.ingest.updates.recipes import Recipe
from lithodask.store.dataset import Entry, WellKey
from lithodask.store.layout import Store
from lithodask.store.wells import WellRecord, well_schema
from lithodask.wells.catalogue import CurveEntry, built_in
from lithodask.wells.tops import zone_intervals


@dataclass(frozen=True)
class LostPieces:
    names: list[str]


def read_pieces(
    recipe: Recipe, store: Store, additions: Mapping[str, CurveEntry], notes: Notes
) -> dict[str, pa.Table] | LostPieces:
    """The samples of each piece by its name, with the recipe's units applied."""
    every = {piece.name: piece for pieces in recipe.pieces.values() for piece in pieces}
    tables = {name: read_piece(piece, store.folder) for name, piece in every.items()}
    if lost := [name for name, table in tables.items() if table is None]:
        return LostPieces(lost)
    for name, units in recipe.units.items():
        catalogue = built_in().extended({}, additions)
        tables[name] = in_settled_units(tables[name], every[name].units, units, catalogue, notes)
    return tables


def _intervals(recipe: Recipe, tables: dict[str, pa.Table], kind: str) -> list[pa.Table]:
    return [in_metres(tables[piece.name], piece.metres_per_unit) for piece in recipe.pieces[kind]]


def well_table(recipe: Recipe, tables: dict[str, pa.Table], notes: Notes) -> pa.Table:
    """The well as it is stored, from the tables of its pieces."""
    runs = [tables[run.name] for run in recipe.pieces["inputs"]]
    labels, tops = (_intervals(recipe, tables, kind) for kind in ("labels", "tops"))
    samples = compose(runs, labels, tops, recipe.formation_logs, notes)
    return _in_schema(recipe.key, samples, recipe.curves)


def build_well(
    recipe: Recipe, store: Store, additions: Mapping[str, CurveEntry]
) -> Entry[WellRecord] | LostPieces:
    runs, notes = recipe.pieces["inputs"], Notes()
    tables = read_pieces(recipe, store, additions, notes)
    if isinstance(tables, LostPieces):
        return tables
    table = well_table(recipe, tables, notes)
    tops = _intervals(recipe, tables, "tops")
    numbers = {
        role: getattr(run, role)
        for run in reversed(runs)
        for role in ("uwi", "api")
        if getattr(run, role)
    }
    record = WellRecord(
        *recipe.key,
        **_summary(table, recipe.curves),
        depth_unit=runs[0].depth_unit,
        metres_per_unit=runs[0].metres_per_unit,
        identifiers=numbers,
        tops=zone_intervals(pa.concat_tables(tops)) if tops else [],
        depth_kind=recipe.depth_kind,
        inferred_units={
            run: {name: unit for name, unit in units.items() if unit}
            for run, units in recipe.units.items()
        },
        origin={
            "recipe": recipe.digest,
            "curves": recipe.curves,
            "sources": recipe.sources,
            "notes": notes.lines(),
            "warnings": notes.lines(warnings_only=True),
        },
    )
    return store.wells.write(table, record)


def conform_well(record: WellRecord, curves: list[str], store: Store) -> Entry[WellRecord]:
    """Give a well that cannot be built again the columns that the others have."""
    key = (record.field, record.well)
    table = _in_schema(key, store.wells.read(key), curves)
    origin = record.origin | {"recipe": "", "curves": curves}
    record = replace(record, inferred_units=record.inferred_units or {})
    return store.wells.write(table, replace(record, **_summary(table, curves), origin=origin))


def _in_schema(key: WellKey, samples: pa.Table, curves: list[str]) -> pa.Table:
    schema = well_schema(curves)
    columns = [pa.repeat(name, len(samples)) for name in key]
    for column in list(schema)[len(key) :]:
        if column.name not in samples.column_names:
            columns.append(pa.nulls(len(samples), column.type))
        elif pa.types.is_floating(column.type):
            columns.append(pa.array(samples[column.name].to_numpy(), from_pandas=True))
        else:
            columns.append(samples[column.name])
    return pa.table(columns, schema=schema)


def _summary(table: pa.Table, curves: list[str]) -> dict[str, Any]:
    present = {name: len(table) - table[name].null_count for name in table.column_names[2:]}
    labels = pc.value_counts(table["label"].drop_null()).to_pylist()
    return {
        "rows": len(table),
        "labels": {entry["values"]: entry["counts"] for entry in labels},
        "formations": table["formation"].drop_null().unique().to_pylist(),
        "formation_groups": table["formation_group"].drop_null().unique().to_pylist(),
        "readings": {curve: present[curve] for curve in curves if present[curve]},
        "digests": {name: column_digest(table[name]) for name, count in present.items() if count},
    }
