"""One well's rows of `predictions/`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.arrays import Array
from lithodask.models.field_model import FieldModel, WellPrediction
from lithodask.project.fields import samples_digest
from lithodask.project.reading import missing_inputs
from lithodask.store.dataset import Entry
from lithodask.store.layout import Store
from lithodask.store.model_files import LoadedModel, cached_model
from lithodask.store.predictions import PREDICTION_SCHEMA, PredictionRecord
from lithodask.store.wells import WellRecord
from lithodask.training.samples import identifiers_of
from lithodask.wells.classes import Classes
from lithodask.wells.label_edits import excluded_rows, mended
from lithodask.wells.logs import logs_of, padding_of, spellings_of
from lithodask.wells.reprojection import reprojected

if TYPE_CHECKING:
    from lithodask.project.predict import DueWell

REASONS = ["no reading of the rock", "padding"]
_DECIMALS = 4  # more would be noise, and treble the file
_FROM_THE_WELL = (
    *("field", "well", "depth", "base", "tvd", "tvdss"),
    *("formation", "formation_group", "bad_hole"),
)


def _copied(well: pa.Table, name: str) -> pa.ChunkedArray | pa.Array:
    """A well that an earlier version stored lacks some columns until it is ingested again."""
    return well[name] if name in well.column_names else pa.nulls(len(well))


def _named(names: Sequence[str | None], numbers: Array) -> pa.Array:
    return pa.array(names, pa.string()).take(pa.array(numbers, mask=numbers < 0))


def _maps(keys: Sequence[str], values: pa.Array, present: Array) -> pa.Array:
    """A map of every key for each row that is present, and null for the rest."""
    offsets = np.concatenate([[0], np.cumsum(present)]).astype(np.int32) * len(keys)
    names = _named(keys, np.tile(np.arange(len(keys)), present.sum()))
    return pa.MapArray.from_arrays(offsets, names, values, mask=pa.array(~present))


def _on_rows(values: Array, present: Array, absent: float) -> Array:
    spread = np.full(len(present), absent, values.dtype)
    spread[present] = values
    return spread


def _numbers(values: Array) -> pa.Array:
    return pa.array(values.astype(np.float32).round(_DECIMALS), mask=np.isnan(values))


def answer_columns(
    model: FieldModel, prediction: WellPrediction, padding: Array, flag_above: float
) -> dict[str, pa.Array]:
    """The columns that come from the logs and the model alone."""
    names, answered, blended = model.classes.names, prediction.answered, prediction.blended
    answer = _on_rows(blended.answer, answered, -1)
    own_answers = np.column_stack(list(prediction.answers.values())).ravel()
    levels = prediction.neighbour_depths
    level_depths = pa.array(np.array([*levels.values()], np.float32).T.ravel())
    return {
        "lithology": _named(names, answer),
        "group": _named(model.classes.groups, answer),
        "confidence": _numbers(_on_rows(blended.confidence, answered, np.nan)),
        "reason": _named(REASONS, np.where(answered, -1, padding.astype(int))),
        "answers": _maps(list(prediction.answers), _named(names, own_answers), answered),
        "probabilities": _maps(names, _numbers(blended.probabilities.ravel()), answered),
        "lof": _numbers(prediction.lof),
        "outlier": pa.array(prediction.lof > flag_above),
        "outside_training": pa.repeat(prediction.outside_training, len(answered)),
        "neighbour_depths": _maps(list(levels), level_depths, answered),
    }


def _held_out(loaded: LoadedModel, due: DueWell, depth: Array) -> tuple[Array, Array]:
    answer, confidence = np.full(len(depth), -1), np.full(len(depth), np.nan)
    field, well = due.key
    is_same = samples_digest(loaded.trained_on.get(well, "")) == samples_digest(due.well_digest)
    if is_same and (field == due.model.field or "reading" in loaded.card):
        stored = loaded.held_out
        own = stored["well"] == list(loaded.trained_on).index(well)
        rows = np.searchsorted(depth, stored["depth"][own])
        answer[rows], confidence[rows] = stored["answer"][own], stored["confidence"][own]
    return answer, confidence


def _label_classes(
    labels: list[str], classes: Classes, rename: dict[str, str | None]
) -> list[str | None]:
    """By the field's own `rename`, which need not be the one that its model was trained with."""
    own = Classes.of([dict.fromkeys(labels, 1)], rename, {})
    found = []
    for label in labels:
        name = own.name_of(label)
        choices = (name, classes.name_of(name), classes.name_of(label)) if name else (None,)
        is_dropped = name is None or classes.name_of(label) is None
        found.append(next((n for n in choices if n in classes.names), None if is_dropped else name))
    return found


def as_model_sees(
    table: pa.Table, record: WellRecord, loaded: LoadedModel
) -> tuple[pa.Table, list[str]]:
    """A stored well with its coordinates in the model's system, and what there is to say of it."""
    card, fault = loaded.card, None
    if card["uses"]["coordinates"]:
        table, fault = reprojected(table, record.utm_zone, card.get("utm_zone", ""))
    units, chosen = [*record.formations, *record.formation_groups], loaded.model.feature_set
    # Nobody here chose what a model from a file reads.
    missing = missing_inputs(chosen, card, record.digests, units) if "reading" in card else ()
    return table, [*missing, *filter(None, [fault])]


def identifiers_for(loaded: LoadedModel, record: WellRecord) -> list[str]:
    """By which the model knows the well among its neighbours.

    Away from its store a well may have lost its field, so for a model file its name is enough.
    """
    field = loaded.card.get("trained_in", record.field)
    return identifiers_of(replace(record, field=field))


def predict_well(due: DueWell, store: Store) -> Entry[PredictionRecord]:
    loaded, table = cached_model(due.model, due.model_digest), store.wells.read(due.key)
    model, (field, well) = loaded.model, due.key
    table, notes = as_model_sees(table, due.record, loaded)
    curves, classes = model.feature_set.curves, model.classes
    logs = logs_of(table, curves)
    prediction = model.predict(logs, due.flag_above, identifiers_for(loaded, due.record))

    # The same logs under another name, or in a field that borrows, prove no more than the first.
    was_seen = samples_digest(due.well_digest) in map(
        samples_digest, loaded.trained_on.values()
    ) or (field == due.model.field and well in loaded.trained_on)
    spellings, which = spellings_of(mended(table, due.edits))
    labels = _label_classes(spellings, classes, due.rename or {})
    known = np.array([*map(classes.names.__contains__, labels), False])[which]
    is_scored = prediction.answered & ~excluded_rows(table, due.edits)
    in_training = was_seen & known & is_scored
    held_out, held_out_confidence = _held_out(loaded, due, logs.depth)
    columns = {
        **{name: _copied(table, name) for name in _FROM_THE_WELL},
        **answer_columns(model, prediction, padding_of(table), due.flag_above),
        "label": _named(labels, which),
        "model_id": pa.repeat(due.model.model_id, len(table)),
        "in_training": pa.array(in_training),
        "held_out": _named(classes.names, held_out),
        "held_out_confidence": _numbers(held_out_confidence),
        **dict.fromkeys(("electrofacies", "formation_picked"), pa.nulls(len(table))),
    }
    unseen = pa.array(is_scored & (not was_seen))
    spellings, which = spellings_of(table)  # as delivered: corrections would flatter the model
    delivered = _named(_label_classes(spellings, classes, due.rename or {}), which)
    truth, answer = delivered.filter(unseen), columns["lithology"].filter(unseen)
    confidence = prediction.blended.confidence
    lacking = np.flatnonzero(np.isnan(logs.readings).all(axis=0))
    record = PredictionRecord(
        field=field,
        well=well,
        well_digest=due.well_digest,
        curves=curves,
        flag_above=due.flag_above,
        model_field=due.model.field,
        model_id=due.model.model_id,
        rows=len(table),
        predicted=len(confidence),
        outliers=int((prediction.lof > due.flag_above).sum()),
        mean_confidence=round(float(confidence.mean()), _DECIMALS) if len(confidence) else None,
        missing_curves=[curves[column] for column in lacking],
        outside_training=prediction.outside_training,
        in_training=bool(in_training.any()),
        rename=due.rename,
        label_edits=due.edits.digest,
        unseen_labels={
            n["values"]: n["counts"] for n in pc.value_counts(truth.drop_null()).to_pylist()
        },
        unseen_right=pc.sum(pc.equal(truth, answer)).as_py() or 0,
        columns=len(PREDICTION_SCHEMA),
        notes=notes or None,
    )
    return store.predictions.write(pa.Table.from_pydict(columns, PREDICTION_SCHEMA), record)
