"""A well's runs, labels and tops become its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.errors import InputError
from lithodask.logs.catalogue import Catalogue
from lithodask.logs.curves import without_impossible
from lithodask.logs.depth import to_metres
from lithodask.logs.formations import formations_of_samples
from lithodask.logs.inferred import DEPTH, UnitChoice, settle_unit
from lithodask.logs.intervals import label_samples
from lithodask.logs.names import unit_key
from lithodask.logs.padding import find_padding
from lithodask.logs.runs import COORDINATES, LeftOut, Run
from lithodask.logs.splice import fill_along, splice
from lithodask.logs.table import Notes


def in_settled_units(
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
            for end in {"depth", "base"} & columns.keys():
                columns[end] = to_metres(samples[end].to_numpy(), factor)
        else:
            values = samples[name].to_numpy().astype(np.float64) * factor
            columns[name] = without_impossible(curve, values, notes)
        if factor != 1 or choices[name].certainty == "open":
            notes.add(f"{choices[name].heading} states no unit, and is in {unit} as other logs are")
    return pa.table(columns)


def on_its_own(run: Run, catalogue: Catalogue, notes: Notes) -> Run | LeftOut:
    """A run that has no other wells to settle its units, and no exit status to tell of a loss."""
    settled = {n: settle_unit(n, c, []) for n, c in run.units.items() if c.certainty != "sure"}
    open_units = [run.units[name].question for name, unit in settled.items() if unit is None]
    if faults := [*run.set_aside.values(), *open_units, *notes.losses]:
        return LeftOut(run.identity, InputError(faults[0]))
    samples = in_settled_units(run.samples, run.units, settled, catalogue, notes)
    return replace(run, samples=samples)


def compose(
    runs: Sequence[pa.Table],
    labels: Sequence[pa.Table],
    tops: Sequence[pa.Table],
    formation_logs: Sequence[str],
    notes: Notes,
) -> pa.Table:
    """Everything is in metres, and `runs` are in order of priority. A missing number is NaN."""
    samples = splice(runs, notes)
    columns = {name: samples[name] for name in samples.column_names}
    depth = samples["depth"].to_numpy()
    if labels:
        from_tables = label_samples(depth, pa.concat_tables(labels), notes)
        own = columns.get("label", from_tables)
        differing = pc.sum(pc.not_equal(own, from_tables)).as_py()
        notes.count("samples where a label table overrules the file's label", differing, warn=True)
        columns["label"] = pc.coalesce(from_tables, own)
    if tops:
        for level, names in formations_of_samples(depth, pa.concat_tables(tops)).items():
            columns[level] = pc.coalesce(names, columns.get(level, names))
    for name in set(COORDINATES) & set(columns):
        columns[name] = fill_along(depth, samples[name].to_numpy())
    logs = [samples[name].to_numpy() for name in formation_logs if name in columns]
    columns["padding"] = find_padding(logs, len(depth))
    notes.count("samples flagged as padding", columns["padding"].sum())
    return pa.table(columns)
