"""What to describe next: each field's wells and intervals, by how much their labels would add."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.arrays import Array
from lithodask.errors import LithodaskError
from lithodask.exports.describe_reasons import Reasons
from lithodask.exports.selection import PredictedWell, on_workers, predicted_wells
from lithodask.exports.tables import csv_file, csv_rows, in_unit
from lithodask.features.intervals import Intervals
from lithodask.ingest.updates.planned_well import well_subject
from lithodask.job import Job, Problem
from lithodask.models.coverage import Coverage
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.label_rules import LabelRules
from lithodask.store.layout import Store
from lithodask.store.predictions import PREDICTION_SCHEMA
from lithodask.wells.extents import extents
from lithodask.wells.label_edits import LabelEdits, excluded_rows

FILES = {"wells": "describe-wells.csv", "intervals": "describe-intervals.csv"}
MOST_WELLS = 100
MOST_INTERVALS = 200
_DRAWN_OF_FIELD = 40_000  # intervals, shared among its wells
_DRAWN_OF_WELL = 4  # at least
_COLUMNS = "depth", "base", "tvd", "tvdss", "formation", "formation_group", "outlier", "bad_hole"


@dataclass(frozen=True)
class _Summary:
    """What the driver gets of one well."""

    intervals: Intervals
    names: list[str]
    """Of the columns of its `shares`."""
    formations: list[str | None]
    """At the middle of each interval."""


def _shares(answers: pa.ChunkedArray) -> tuple[list[str], Array]:
    """The classes, and samples by classes, from `probabilities` or `electrofacies`; no nulls."""
    own = answers.combine_chunks()
    if isinstance(own, pa.MapArray):  # every row has the same keys
        return own[0].values.field(0).to_pylist(), own.items.to_numpy().reshape(len(own), -1)
    coded = own.dictionary_encode()
    return coded.dictionary.to_pylist(), np.eye(len(coded.dictionary))[coded.indices.to_numpy()]


def _summary(well: PredictedWell, store: Store, rules: LabelRules, most: int) -> _Summary | None:
    """None if the well has no answer that a label could improve."""
    answers = "probabilities" if well.prediction.has_model else "electrofacies"
    schema = pa.schema(map(PREDICTION_SCHEMA.field, [*_COLUMNS, answers]))
    # An older store lacks some columns, which this leaves null.
    parts = schema.empty_table(), well.samples(store, schema.names)
    table = pa.concat_tables(parts, promote_options="default")
    # As delivered: rock whose label is dropped by `lithology.rename` has been described already.
    given = store.wells.read(well.key, [*_COLUMNS, "label"])
    is_excluded = excluded_rows(given, LabelEdits(exclusions=rules.exclusions(well.logs)))
    used = table[answers].is_valid().to_numpy() & ~is_excluded
    if not used.any():
        return None
    depth = table["depth"].to_numpy()
    tops, bases = (edges[used] for edges in extents(depth, table["base"].to_numpy()))
    table, is_labelled = table.filter(used), given["label"].is_valid().to_numpy()[used]
    names, shares = _shares(table[answers])
    # A washout is odd, but no new rock.
    is_outlier = pc.and_not(table["outlier"], table["bad_hole"].fill_null(False)).to_numpy()
    vertical = pc.coalesce(table["tvd"], table["tvdss"], table["depth"]).to_numpy()
    about = vertical, shares, is_outlier, is_labelled, is_excluded.cumsum()[used]
    intervals = Intervals.of(tops, bases, *about).drawn(most)
    middles = np.searchsorted(bases[:-1], (intervals.top + intervals.base) / 2)
    formations = pc.coalesce(table["formation"], table["formation_group"]).take(middles)
    return _Summary(intervals, names, formations.to_pylist())


def _rankable(job: Job, field: Field, wells: Sequence[PredictedWell]) -> list[PredictedWell]:
    """Those that are not excluded, and whose answers can be compared."""
    wells = [well for well in wells if not field.label_rules.excludes(well.logs)]
    models = Counter(well.model for well in wells)
    usual = max(models, key=models.__getitem__, default=None)
    reason = "not ranked: another model answered for the field's other wells; use `lithodask run`"
    job.problems += [Problem(well_subject(w.key), reason) for w in wells if w.model != usual]
    return [well for well in wells if well.model == usual]


def _joined(summaries: Sequence[_Summary]) -> tuple[Intervals, list[str]]:
    """With the same columns of `shares`: a well names only the electrofacies that it has."""
    names = np.array(sorted({name for own in summaries for name in own.names}))
    parts = []
    for own in summaries:
        shares = np.zeros((len(own.intervals), len(names)), np.float32)
        shares[:, np.searchsorted(names, own.names)] = own.intervals.shares
        parts.append(replace(own.intervals, shares=shares))
    return Intervals.joined(parts), names.tolist()


def _field_rows(
    job: Job, field: Field, wells: Sequence[PredictedWell], unit: str
) -> Iterator[tuple[str, tuple]]:
    """Each row with the name of its table."""
    most = max(_DRAWN_OF_WELL, _DRAWN_OF_FIELD // max(len(wells), 1))
    found = dict(on_workers(job, _summary, wells, field.label_rules, most))
    if not (summaries := {key: own for key in sorted(found) if (own := found[key])}):
        return
    keys, (intervals, names) = [*summaries], _joined([*summaries.values()])
    formations = [name for own in summaries.values() for name in own.formations]
    coverage = Coverage(intervals, wells[0].prediction.has_model)
    reasons = Reasons(coverage, names, unit)
    for rank, rows in enumerate(coverage.ranked_wells(MOST_WELLS), start=1):
        length = in_unit(intervals.metres[rows].sum(), unit, 0)
        yield "wells", (*keys[intervals.well[rows[0]]], rank, length, reasons.of_well(rows))
    for rank, row in enumerate(coverage.ranked_intervals(MOST_INTERVALS), start=1):
        depths = (in_unit(edges[row], unit, 2) for edges in (intervals.top, intervals.base))
        about = formations[row], reasons.of_interval(row)
        yield "intervals", (*keys[intervals.well[row]], rank, *depths, *about, None)


def tables_to_describe(
    job: Job, fields: Fields, unit: str
) -> dict[str, tuple[list[str], list[tuple]]]:
    """The header and rows of `wells` and of `intervals`, by field and then rank.

    Once its empty `lithology` is filled in, the second is a table of labels.
    """
    rows: dict[str, list[tuple]] = {name: [] for name in FILES}
    for name, wells in itertools.groupby(predicted_wells(job, fields), lambda well: well.key[0]):
        field = fields.by_name[name]
        for table, row in _field_rows(job, field, _rankable(job, field, [*wells]), unit):
            rows[table].append(row)
    if not rows["wells"] and not any(problem.left_out for problem in job.problems):
        raise LithodaskError(
            "there is nothing to describe: all the logs have labels or are excluded"
        )
    own = {
        "wells": [f"unlabelled ({unit})", "reason"],
        "intervals": [f"top ({unit})", f"base ({unit})", "formation", "reason", "lithology"],
    }
    return {name: (["field", "well", "rank", *own[name]], rows[name]) for name in FILES}


def describe_files(job: Job, fields: Fields, unit: str) -> Iterator[tuple[str, bytes]]:
    for name, (header, rows) in tables_to_describe(job, fields, unit).items():
        if rows:  # else every well is among the problems, and an earlier table is worth more
            yield FILES[name], csv_file(header, [csv_rows(rows)])
