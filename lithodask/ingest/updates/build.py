"""On a worker: a well's runs become a file of `wells/`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lithodask.ingest.compose import apply_units, compose, in_metres, joined_tops
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.trajectory import stations_in_metres
from lithodask.ingest.updates.cached_runs import column_digest, read_cached_run
from lithodask.ingest.updates.planned_well import PlannedWell
from lithodask.store.dataset import Entry, WellKey
from lithodask.store.layout import Store
from lithodask.store.wells import WellRecord, well_schema
from lithodask.wells.catalogue import CurveEntry, built_in
from lithodask.wells.cores import cores_of
from lithodask.wells.location import COORDINATES, in_utm_zone
from lithodask.wells.tops import zone_intervals


@dataclass(frozen=True)
class LostRuns:
    """The names of cached runs that are damaged or gone, and must be read again."""

    names: list[str]


def read_cached_runs(
    planned: PlannedWell, store: Store, additions: Mapping[str, CurveEntry], notes: Notes
) -> dict[str, pa.Table] | LostRuns:
    """The samples of each cached run by its name, in the units that were chosen for it."""
    every = {
        run.name: run for kind, runs in planned.runs.items() if kind != "well_heads" for run in runs
    }
    tables = {name: read_cached_run(run, store.folder) for name, run in every.items()}
    if lost := [name for name, table in tables.items() if table is None]:
        return LostRuns(lost)
    for name, units in planned.units.items():
        catalogue = built_in().extended({}, additions)
        tables[name] = apply_units(tables[name], every[name].units, units, catalogue, notes)
    return tables


def _intervals(planned: PlannedWell, tables: dict[str, pa.Table], kind: str) -> list[pa.Table]:
    return [in_metres(tables[run.name], run.metres_per_unit) for run in planned.runs[kind]]


def well_table(planned: PlannedWell, tables: dict[str, pa.Table], notes: Notes) -> pa.Table:
    """The well as it is stored, from the tables of its cached runs."""
    if not planned.is_on_grid:
        tables = {
            name: table.drop_columns([*set(COORDINATES).intersection(table.column_names)])
            for name, table in tables.items()
        }
    runs = [tables[run.name] for run in planned.runs["inputs"]]
    labels, tops = (_intervals(planned, tables, kind) for kind in ("labels", "tops"))
    surveys = [
        stations_in_metres(tables[r.name], r.metres_per_unit) for r in planned.runs["surveys"]
    ]
    head = planned.head
    samples = compose(
        runs,
        labels,
        tops,
        planned.formation_logs,
        notes,
        surveys=surveys,
        head=in_utm_zone(head, planned.utm_zone) if head and planned.utm_zone else head,
        elevation=planned.elevation,
        depth_kind=planned.depth_kind,
    )
    return in_schema(planned.key, samples, planned.curves)


def build_well(
    planned: PlannedWell, store: Store, additions: Mapping[str, CurveEntry]
) -> Entry[WellRecord] | LostRuns:
    """Writes one well from its cached runs, and gives its entry for the index."""
    runs, notes = planned.runs["inputs"], Notes()
    tables = read_cached_runs(planned, store, additions, notes)
    if isinstance(tables, LostRuns):
        return tables
    table = well_table(planned, tables, notes)
    labels, tops = (_intervals(planned, tables, kind) for kind in ("labels", "tops"))
    numbers = {
        role: getattr(run, role)
        for run in reversed(runs)
        for role in ("uwi", "api")
        if getattr(run, role)
    }
    record = WellRecord(
        *planned.key,
        **_summary(table, planned.curves),
        depth_unit=runs[0].depth_unit,
        metres_per_unit=runs[0].metres_per_unit,
        identifiers=numbers,
        header=planned.header,
        elevation=planned.elevation,
        utm_zone=planned.utm_zone,
        tops=zone_intervals(joined_tops(tops)) if tops else [],
        cores=[[*core] for core in cores_of(pa.concat_tables(labels))] if labels else [],
        depth_kind=planned.depth_kind,
        inferred_units={
            run: {name: unit for name, unit in units.items() if unit}
            for run, units in planned.units.items()
        },
        origin={
            "recipe": planned.digest,
            "curves": planned.curves,
            "sources": planned.sources,
            "notes": notes.lines(),
            "warnings": notes.lines(warnings_only=True),
            "losses": notes.losses,
        },
    )
    return store.wells.write(table, record)


def change_columns(record: WellRecord, curves: list[str], store: Store) -> Entry[WellRecord]:
    """Give a well that cannot be built again the columns that the others have."""
    key = (record.field, record.well)
    table = in_schema(key, store.wells.read(key), curves)
    origin = record.origin | {"recipe": "", "curves": curves}
    record = replace(record, inferred_units=record.inferred_units or {})
    return store.wells.write(table, replace(record, **_summary(table, curves), origin=origin))


def in_schema(key: WellKey, samples: pa.Table, curves: list[str]) -> pa.Table:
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
