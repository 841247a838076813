"""Intervals where a confident answer, from a model that never saw them, contradicts the label."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.config.labels import Correction
from lithodask.errors import LithodaskError
from lithodask.exports.selection import PredictedWell, on_workers, predicted_wells
from lithodask.exports.tables import csv_file, csv_rows, edge_in_unit, in_unit
from lithodask.exports.zones import coded
from lithodask.job import Job, Problem
from lithodask.project.fields import Fields
from lithodask.project.label_rules import LabelRules, interval
from lithodask.store.layout import Store
from lithodask.store.wells import WellRecord
from lithodask.wells.extents import TOUCHING, extents
from lithodask.wells.label_edits import rows_between
from lithodask.wording import counted, listed

_COLUMNS = (
    *("depth", "base", "formation", "bad_hole", "label"),
    *("lithology", "confidence", "held_out", "held_out_confidence"),
)

Dispute = tuple[float, float, str | None, str, str, float, float]
"""Top, base, formation, label, answer, mean confidence, and the share that is bad hole."""


def find_disputes(
    samples: pa.Table, reviewed: list[tuple], min_confidence: float
) -> Iterator[Dispute]:
    """Each unbroken stretch with one label and one other `answer`, from the top down.

    Those whose mean `confidence` is too low are left out, and so are the `reviewed` intervals.
    """
    depth, confidence = samples["depth"].to_numpy(), samples["confidence"].to_numpy()
    tops, bases = extents(depth, samples["base"].to_numpy())
    (labels, label), (answers, answer) = coded(samples, "label"), coded(samples, "answer")
    differs = pc.not_equal(samples["label"], samples["answer"]).fill_null(False).to_numpy().copy()
    for top, base in reviewed:
        differs[rows_between(depth, top, base)] = False
    joins = (label[1:] == label[:-1]) & (answer[1:] == answer[:-1]) & (differs[1:] == differs[:-1])
    starts = np.flatnonzero(np.append(True, ~(joins & (tops[1:] - bases[:-1] < TOUCHING))))
    is_bad = samples["bad_hole"].fill_null(False).to_numpy()
    for start, stop in np.c_[starts, np.append(starts[1:], len(depth))][differs[starts]].tolist():
        if (mean := float(confidence[start:stop].mean())) >= min_confidence:
            formation = samples["formation"][(start + stop) // 2].as_py()
            named = formation, labels[label[start]], answers[answer[start]]
            yield tops[start], bases[stop - 1], *named, mean, float(is_bad[start:stop].mean())


def reviewed_intervals(well: WellRecord, rules: LabelRules) -> list[tuple]:
    return [interval(rule, well) for rule in rules.of_well(well, Correction)]


def disputes_in(
    table: pa.Table, in_training: bool, reviewed: list[tuple], min_confidence: float
) -> list[Dispute] | None:
    """From a well's predictions. None if the model saw it, and has no held-out answers for it."""
    own = ("held_out", "held_out_confidence") if in_training else ("lithology", "confidence")
    if table[own[0]].null_count == len(table):
        return None
    columns = {name: table[name] for name in table.column_names}
    columns.setdefault("bad_hole", pa.nulls(len(table), pa.bool_()))
    samples = pa.table(columns | {"answer": table[own[0]], "confidence": table[own[1]]})
    return list(find_disputes(samples, reviewed, min_confidence))


def _well_disputes(
    well: PredictedWell, store: Store, rules: LabelRules, min_confidence: float
) -> list[Dispute] | None:
    table, reviewed = well.samples(store, _COLUMNS), reviewed_intervals(well.logs, rules)
    return disputes_in(table, well.prediction.in_training, reviewed, min_confidence)


def dispute_files(
    job: Job, fields: Fields, min_confidence: float, unit: str
) -> Iterator[tuple[str, bytes]]:
    """Worst first: by thickness times confidence."""
    if not (wells := [well for well in predicted_wells(job, fields) if well.logs.labels]):
        raise LithodaskError("no predicted well has labels, so none can be disputed")
    by_well = dict(on_workers(job, _well_disputes, wells, fields.label_rules, min_confidence))
    if unchecked := sorted(key[1] for key, found in by_well.items() if found is None):
        reason = f"no held-out answers for {counted(len(unchecked), 'well')} ({listed(unchecked)})"
        mend = "raise validation.max_samples to check them all"
        job.problems.append(Problem("disputes.csv", f"{reason}; {mend}", left_out=False))
    found = [(key, *dispute) for key, own in sorted(by_well.items()) for dispute in own or ()]
    found.sort(key=lambda row: -(row[2] - row[1]) * row[6])
    rows = (
        (
            *(*key, edge_in_unit(top, unit), edge_in_unit(base, unit), in_unit(base - top, unit)),
            *(*named, round(confidence, 3), round(bad, 2), None),
        )
        for key, top, base, *named, confidence, bad in found
    )
    depths = [f"{name} ({unit})" for name in ("top", "base", "thickness")]
    others = ["formation", "label", "answer", "confidence", "bad_hole_share", "correction"]
    yield "disputes.csv", csv_file(["field", "well", *depths, *others], [csv_rows(rows)])
