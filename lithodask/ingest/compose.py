"""A well's runs, labels and tops become its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.errors import InputError
from lithodask.ingest.runs.curves import without_impossible
from lithodask.ingest.runs.depth import to_metres
from lithodask.ingest.runs.layout import OF_TOPS, VERTICAL
from lithodask.ingest.runs.run import METRES, LeftOut, Run
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.runs.units import DEPTH, UnitChoice, unit_by_vote
from lithodask.ingest.splice import curves_of, splice
from lithodask.ingest.trajectory import locate_samples, stations_in_metres
from lithodask.wells.catalogue import Catalogue
from lithodask.wells.hole import HOLE_CURVES, bad_hole
from lithodask.wells.location import COORDINATES, ZONE_REACH, Point, arc_from_zone, in_utm_zone
from lithodask.wells.names import name_key, unit_key
from lithodask.wells.tops import formations_of_samples

_SHORTEST_PADDING = 5
_SHORTEST_PADDING_FOR_ONE_LOG = 20
"""One log in whole numbers can stand still for a while in uniform rock."""


def apply_units(
    samples: pa.Table,
    choices: Mapping[str, UnitChoice],
    settled: Mapping[str, str | None],
    catalogue: Catalogue,
    notes: Notes,
) -> pa.Table:
    """A run's samples, given the units that were in doubt; None drops a curve."""
    columns = {name: samples[name] for name in samples.column_names}
    for name, unit in settled.items():
        if unit is None:
            del columns[name]
            continue
        curve = catalogue.curve(name)
        known = catalogue.depth_units if name == DEPTH else curve.units
        factor = known[unit_key(unit)].factor / known[unit_key(choices[name].units[0])].factor
        if name == DEPTH:
            for end in {"depth", "base", *VERTICAL} & columns.keys():
                columns[end] = to_metres(samples[end].to_numpy(), factor)
        else:
            values = samples[name].to_numpy().astype(np.float64) * factor
            columns[name] = without_impossible(curve, values, notes)
        if factor != 1 or choices[name].certainty == "open":
            notes.add(f"{choices[name].heading} states no unit, and is in {unit} as other logs are")
    return pa.table(columns)


def with_own_units(run: Run, catalogue: Catalogue, notes: Notes) -> Run | LeftOut:
    """A run that has no other wells to settle its units, and no exit status to tell of a loss."""
    settled = {n: unit_by_vote(n, c, []) for n, c in run.units.items() if c.certainty != "sure"}
    open_units = [run.units[name].question for name, unit in settled.items() if unit is None]
    if faults := [*run.set_aside.values(), *open_units, *notes.losses]:
        return LeftOut(run.identity, InputError(faults[0]))
    samples = apply_units(run.samples, run.units, settled, catalogue, notes)
    return replace(run, samples=samples)


def in_metres(intervals: pa.Table, metres_per_unit: float) -> pa.Table:
    """A run of labels or tops in metres, with null for each text column that it lacks."""
    top = intervals["depth"].to_numpy()
    base = intervals["base"].to_numpy() if "base" in intervals.column_names else top * np.nan
    ends = {"depth": to_metres(top, metres_per_unit), "base": to_metres(base, metres_per_unit)}
    texts = {
        name: intervals[name] if name in intervals.column_names else pa.nulls(len(top), pa.string())
        for name in ("label", "core", *OF_TOPS)
    }
    located = {name: intervals[name] for name in COORDINATES if name in intervals.column_names}
    return pa.table(ends | texts | located)


def label_samples(depth: np.ndarray, intervals: pa.Table, notes: Notes) -> pa.Array:
    """The label with top <= depth < base; null in gaps and where intervals disagree."""
    intervals = intervals.filter(intervals["label"].is_valid())
    top, base = intervals["depth"].to_numpy(), intervals["base"].to_numpy()
    usable = base > top
    notes.count("label rows with no base below their top, not used", (~usable).sum(), warn=True)
    outside = usable & ((base <= depth[0]) | (top > depth[-1]))
    span = f"{depth[0]:.6g} to {depth[-1]:.6g} m"
    notes.count(f"label rows outside the logged interval of {span}", outside.sum(), warn=True)
    labels = intervals["label"].combine_chunks()
    classes = labels.dictionary_encode().indices.to_numpy()
    chosen = np.full(len(depth), -1)
    disputed = np.zeros(len(depth), bool)
    starts, stops = np.searchsorted(depth, top), np.searchsorted(depth, base)
    for row in np.flatnonzero(usable & (stops > starts)):
        covered = slice(starts[row], stops[row])
        earlier = chosen[covered]
        disputed[covered] |= (earlier >= 0) & (classes[earlier] != classes[row])
        earlier[earlier < 0] = row
    if disputed.any():
        first = f"{depth[disputed][0]:.6g} m"
        what = f"samples left unlabelled where different labels overlap, first at {first}"
        notes.count(what, disputed.sum(), warn=True)
    return labels.take(pa.array(chosen, mask=(chosen < 0) | disputed))


def find_padding(formation_logs: Sequence[np.ndarray], rows: int) -> np.ndarray:
    """True where all the logs that have readings stand still together."""
    changes = np.zeros(rows, bool)
    changes[0] = True
    present = np.zeros(rows, np.uint8)
    for log in formation_logs:
        missing = np.isnan(log)
        changes[1:] |= (log[1:] != log[:-1]) & ~(missing[1:] & missing[:-1])
        present += ~missing
    lengths = np.diff(np.flatnonzero(changes), append=rows)
    length = np.repeat(lengths, lengths)
    return (present > 0) & (
        length >= np.where(present > 1, _SHORTEST_PADDING, _SHORTEST_PADDING_FOR_ONE_LOG)
    )


def _bad_hole(samples: pa.Table) -> pa.Array:
    called = {name_key(name): name for name in curves_of(samples)}
    names = (called.get(name_key(curve), own) for curve, own in HOLE_CURVES.items())
    logs = (samples[name].to_numpy() if name in samples.column_names else None for name in names)
    found = bad_hole(samples["depth"].to_numpy(), *logs)
    return pa.array(found == 1, mask=np.isnan(found))


def joined_tops(tops: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(table.select(["depth", "base", "label", *OF_TOPS]) for table in tops)


def compose(
    runs: Sequence[pa.Table],
    labels: Sequence[pa.Table],
    tops: Sequence[pa.Table],
    formation_logs: Sequence[str],
    notes: Notes,
    *,
    surveys: Sequence[pa.Table] = (),
    head: Point | None = None,
    elevation: float | None = None,
    depth_kind: str = "MD",
) -> pa.Table:
    """One well's columns, from its runs in order of priority and its other tables.

    Everything is in metres, and a missing number is NaN. The keywords are for `locate_samples`.
    """
    samples = splice(runs, notes)
    columns = {
        name: samples[name] for name in samples.column_names if name not in HOLE_CURVES.values()
    }
    depth = samples["depth"].to_numpy()
    if labels:
        from_tables = label_samples(depth, pa.concat_tables(labels), notes)
        own = columns.get("label", from_tables)
        differing = pc.sum(pc.not_equal(own, from_tables)).as_py()
        notes.count("samples where a label table overrules the file's label", differing, warn=True)
        columns["label"] = pc.coalesce(from_tables, own)
    if tops:
        for level, names in formations_of_samples(depth, joined_tops(tops)).items():
            columns[level] = pc.coalesce(names, columns.get(level, names))
    by_depth = [table.sort_by("depth") for table in tops]
    columns |= locate_samples(samples, surveys, by_depth, notes, head, elevation, depth_kind)
    logs = [samples[name].to_numpy() for name in formation_logs if name in columns]
    columns["padding"] = find_padding(logs, len(depth))
    notes.count("samples flagged as padding", columns["padding"].sum())
    return pa.table(columns | {"bad_hole": _bad_hole(samples)})


def compose_runs(
    runs: Sequence[Run],
    formation_logs: Sequence[str],
    notes: Notes,
    utm_zone: str = "",
    tables: Mapping[str, Sequence[Run]] | None = None,
) -> pa.Table:
    """As `compose`, for one well's runs outside a store, with its other `tables` by kind.

    Latitude and longitude count only given the `utm_zone` of the wells that it will be set beside.
    """
    tops, surveys, heads = ((tables or {}).get(k, ()) for k in ("tops", "surveys", "well_heads"))

    def factor(run: Run) -> float:
        return (run.depth_unit or runs[0].depth_unit or METRES).factor

    degrees = next(filter(None, (run.head.degrees for run in (*heads, *runs, *tops))), None)
    if utm_zone and degrees and arc_from_zone(degrees, utm_zone) > ZONE_REACH:
        notes.add(f"it lies far outside the model's UTM zone, {utm_zone}", warn=True)
        degrees = None
    on_grid = next(filter(None, (run.head.grid for run in heads)), None)
    heights = (run.head.elevation_metres(factor(run)) for run in (*heads, *surveys, *runs))
    return compose(
        [run.samples for run in runs],
        [],
        [in_metres(run.samples, factor(run)) for run in tops],
        formation_logs,
        notes,
        surveys=[stations_in_metres(run.samples, factor(run)) for run in surveys],
        head=degrees and in_utm_zone(degrees, utm_zone) if utm_zone else on_grid,
        elevation=next((height for height in heights if height is not None), None),
        depth_kind=runs[0].depth_kind,
    )
