"""One well's rows of `predictions/`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.arrays import Array
from lithodask.features.picking import Pick
from lithodask.models.electrofacies import MAIN_CURVES, FaciesClusters
from lithodask.models.field_model import FieldModel, WellPrediction
from lithodask.project.electrofacies import FieldFacies
from lithodask.project.fit_electrofacies import logs_of_rock
from lithodask.project.pick_tops import TopNeighbours, picked_columns
from lithodask.project.reading import missing_inputs
from lithodask.store.dataset import Entry
from lithodask.store.electrofacies import read_electrofacies
from lithodask.store.layout import Store
from lithodask.store.model_files import LoadedModel, cached_model
from lithodask.store.models import StoredModel
from lithodask.store.predictions import PREDICTION_SCHEMA, PredictionRecord
from lithodask.store.wells import WellRecord, samples_digest
from lithodask.training.samples import identifiers_of
from lithodask.wells.classes import Classes
from lithodask.wells.label_edits import excluded_rows, mended
from lithodask.wells.logs import logs_of, padding_of, spellings_of
from lithodask.wells.reprojection import reprojected

if TYPE_CHECKING:
    from lithodask.project.predict import DueWell

REASONS = ["no reading of the rock", "padding"]
_UNNAMED = "its electrofacies has no name"
_DECIMALS = 4  # more would be noise, and treble the file
_FROM_THE_WELL = (
    *("field", "well", "depth", "base", "tvd", "tvdss"),
    *("formation", "formation_group", "bad_hole"),
)
Columns = dict[str, pa.Array | pa.ChunkedArray]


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


def _held_out(
    loaded: LoadedModel, stored_field: str, due: DueWell, depth: Array
) -> tuple[Array, Array]:
    answer, confidence = np.full(len(depth), -1), np.full(len(depth), np.nan)
    field, well = due.key
    is_same = samples_digest(loaded.trained_on.get(well, "")) == samples_digest(due.well_digest)
    if is_same and (field == stored_field or "reading" in loaded.card):
        stored = loaded.held_out
        own = stored["well"] == loaded.places[well]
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


def _blank_record(due: DueWell, rows: int) -> PredictionRecord:
    return PredictionRecord(
        *due.key,
        well_digest=due.well_digest,
        curves=due.curves,
        flag_above=due.flag_above,
        model_field="",
        model_id="",
        rows=rows,
        predicted=0,
        outliers=0,
        mean_confidence=None,
        missing_curves=[c for c in due.curves if c in MAIN_CURVES and c not in due.record.readings],
        outside_training=False,
        in_training=False,
        rename=due.rename,
        label_edits=due.edits.digest,
    )


def _unanswered(due: DueWell, table: pa.Table) -> tuple[Columns, PredictionRecord]:
    """For a well with no model."""
    spellings, which = spellings_of(mended(table, due.edits))
    classes = Classes.of([dict.fromkeys(spellings, 1)], due.rename or {}, {})
    flags = dict.fromkeys(
        ("outlier", "outside_training", "in_training"), pa.repeat(False, len(table))
    )
    label = _named([*map(classes.name_of, spellings)], which)
    return {"label": label, **flags}, _blank_record(due, len(table))


def _answered(
    due: DueWell, stored: StoredModel, table: pa.Table
) -> tuple[Columns, PredictionRecord]:
    loaded = cached_model(stored, due.model_digest)
    model, (field, well) = loaded.model, due.key
    table, notes = as_model_sees(table, due.record, loaded)
    curves, classes = model.feature_set.curves, model.classes
    logs = logs_of(table, curves)
    prediction = model.predict(logs, due.flag_above, identifiers_for(loaded, due.record))

    # The same logs under another name, or in a field that borrows, prove no more than the first.
    was_seen = samples_digest(due.well_digest) in loaded.seen or (
        field == stored.field and well in loaded.trained_on
    )
    spellings, which = spellings_of(mended(table, due.edits))
    labels = _label_classes(spellings, classes, due.rename or {})
    known = np.array([*map(classes.names.__contains__, labels), False])[which]
    is_scored = prediction.answered & ~excluded_rows(table, due.edits)
    in_training = was_seen & known & is_scored
    held_out, held_out_confidence = _held_out(loaded, stored.field, due, logs.depth)
    columns = {
        **answer_columns(model, prediction, padding_of(table), due.flag_above),
        "label": _named(labels, which),
        "model_id": pa.repeat(stored.model_id, len(table)),
        "in_training": pa.array(in_training),
        "held_out": _named(classes.names, held_out),
        "held_out_confidence": _numbers(held_out_confidence),
    }
    unseen = pa.array(is_scored & (not was_seen))
    spellings, which = spellings_of(table)  # as delivered: corrections would flatter the model
    delivered = _named(_label_classes(spellings, classes, due.rename or {}), which)
    truth, answer = delivered.filter(unseen), columns["lithology"].filter(unseen)
    confidence = prediction.blended.confidence
    lacking = np.flatnonzero(np.isnan(logs.readings).all(axis=0))
    return columns, replace(
        _blank_record(due, len(table)),
        model_field=stored.field,
        model_id=stored.model_id,
        predicted=len(confidence),
        outliers=int((prediction.lof > due.flag_above).sum()),
        mean_confidence=round(float(confidence.mean()), _DECIMALS) if len(confidence) else None,
        missing_curves=[curves[column] for column in lacking],
        outside_training=prediction.outside_training,
        in_training=bool(in_training.any()),
        unseen_labels=_counts(truth),
        unseen_right=pc.sum(pc.equal(truth, answer)).as_py() or 0,
        notes=notes or None,
    )


def _named_columns(
    facies: FieldFacies, numbers: Array, texts: list[str], padding: Array
) -> Columns:
    """The lithology that the user's names give. It has no confidence: nothing has tested it."""
    lithology = _named([*map((facies.names or {}).get, texts)], numbers)
    why_not = np.where(numbers >= 0, len(REASONS), padding)
    return {
        "lithology": lithology,
        "group": _named([*map((facies.groups or {}).get, texts)], numbers),
        "reason": _named([*REASONS, _UNNAMED], np.where(lithology.is_valid(), -1, why_not)),
        "model_id": pa.repeat(f"electrofacies-{facies.fit}", len(numbers)),
    }


def _counts(values: pa.Array) -> dict[str, int]:
    return dict(
        sorted((n["values"], n["counts"]) for n in pc.value_counts(values.drop_null()).to_pylist())
    )


def _with_electrofacies(
    columns: Columns, record: PredictionRecord, due: DueWell, store: Store, table: pa.Table
) -> tuple[Columns, PredictionRecord]:
    fitted = due.facies.fit and read_electrofacies(store.folder, record.field)
    if not fitted:
        return columns, record
    clusters, texts = FaciesClusters.load(fitted.clusters), [each.number for each in fitted.facies]
    numbers = clusters.numbers(logs_of_rock(table, clusters.feature_set))
    columns = columns | {"electrofacies": _named(texts, numbers)}
    if due.facies.names and not record.has_model:
        columns |= _named_columns(due.facies, numbers, texts, padding_of(table))
        named = len(table) - columns["lithology"].null_count
        record = replace(record, electrofacies_names=due.facies.names, predicted=named)
    labels = (_counts(columns["label"].filter(numbers == number)) for number in range(len(texts)))
    return columns, replace(
        record,
        electrofacies_fit=fitted.fit,
        electrofacies_digest=due.facies_digest,
        electrofacies_samples=_counts(columns["electrofacies"]),
        electrofacies_labels={text: own for text, own in zip(texts, labels, strict=True) if own},
    )


def _with_tops(
    columns: Columns, record: PredictionRecord, picks: list[Pick] | None
) -> tuple[Columns, PredictionRecord]:
    """`picks` is None for a well that keeps the tops that it was given, if any."""
    if picks is not None:
        formations, tops = picked_columns(columns["depth"].to_numpy(), picks)
        columns = columns | formations
        record = replace(record, picked_tops=tops)
    has_unit = pc.or_(columns["formation"].is_valid(), columns["formation_group"].is_valid())
    return columns | {"formation_picked": pc.if_else(has_unit, picks is not None, None)}, record


def _kept(record: PredictionRecord, store: Store) -> tuple[Columns, PredictionRecord]:
    """A model's stored answers, less the electrofacies and the picked tops."""
    stored = store.predictions.read((record.field, record.well))
    columns = {name: stored[name] for name in stored.column_names if name != "electrofacies"}
    own = [name for name in vars(record) if name.startswith(("electrofacies_", "picked_"))]
    cleared: dict[str, Any] = dict.fromkeys(own)
    return columns, replace(record, **cleared)


def predict_well(
    due: DueWell, store: Store, neighbours: Mapping[str, TopNeighbours | None]
) -> Entry[PredictionRecord]:
    """The model reads the well as it is stored, so no picked top can reach it."""
    table, picker = store.wells.read(due.key), neighbours.get(due.key[0])
    if due.kept:
        columns, record = _kept(due.kept, store)
    else:
        columns, record = _answered(due, due.model, table) if due.model else _unanswered(due, table)
    columns |= {name: _copied(table, name) for name in _FROM_THE_WELL}
    columns, record = _with_electrofacies(columns, record, due, store, table)
    picks = None
    if picker and due.picked_from:
        picks = picker.pick(store, table)
        record = replace(record, picked_from=due.picked_from, picked_score=picker.score)
    columns, record = _with_tops(columns, record, picks)
    whole = {name: columns.get(name, pa.nulls(len(table))) for name in PREDICTION_SCHEMA.names}
    record = record if due.kept else replace(record, columns=len(PREDICTION_SCHEMA))
    return store.predictions.write(pa.Table.from_pydict(whole, PREDICTION_SCHEMA), record)
