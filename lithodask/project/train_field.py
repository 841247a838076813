"""Training one field and storing its model."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pyarrow.compute as pc

from lithodask import __version__
from lithodask.cluster.tasks import Future, Tasks
from lithodask.config.learning import Learning
from lithodask.digests import digest
from lithodask.errors import LithodaskError
from lithodask.job import Job
from lithodask.models.field_model import FieldModel
from lithodask.project.field import METHOD, Field
from lithodask.project.fields import Fields
from lithodask.project.pooling import PooledReader, PooledWell, Read
from lithodask.store.array_files import StoredCheckpoints
from lithodask.store.dataset import WellKey
from lithodask.store.layout import CHECKPOINTS
from lithodask.store.model_files import save_model
from lithodask.store.models import StoredModel
from lithodask.store.wells import WellRecord
from lithodask.training.blending import HeldOut
from lithodask.training.core_shifts import Estimate, estimate_shifts
from lithodask.training.cross_validation import CrossValidation
from lithodask.training.drawing import feature_set_of, load_training_set
from lithodask.training.label_check import contradicting_wells
from lithodask.training.penalty import cost_matrix
from lithodask.training.samples import TrainingSet, class_counts
from lithodask.training.train import train_model
from lithodask.wells.label_edits import EditedReader, LabelEdits
from lithodask.wording import listed

_WELLS_PER_TASK = 20


def _store_model(
    stored: StoredModel, trained: tuple[FieldModel, HeldOut], data: TrainingSet, card: dict
) -> None:
    model, held_out = trained
    order = np.argsort(held_out.rows)
    answers = {
        "well": data.samples.well[held_out.rows[order]],
        "depth": data.samples.depth[held_out.rows[order]],
        "answer": held_out.answer[order].astype(np.int16),
        "confidence": held_out.confidence[order].round(4),
    }
    save_model(stored, model, answers, card)


def _check_undamaged(field: Field, keys: list[WellKey]) -> None:
    damaged = {entry.key for one in (field, *field.lenders) for entry in one.wells if entry.damaged}
    if lost := [key[1] for key in keys if key in damaged]:
        raise LithodaskError(f"the stored file of labelled well {lost[0]} is damaged")


def _labels_of(read: Read, keys: list[WellKey]) -> list[dict[str, int]]:
    counted = (pc.value_counts(read(key)["label"].drop_null()).to_pylist() for key in keys)
    return [{own["values"]: own["counts"] for own in counts} for counts in counted]


def _edited_wells(
    job: Job, tasks: Tasks, field: Field, wells: list[WellRecord], pooled: Sequence[PooledWell] = ()
) -> tuple[Read, list[WellRecord]]:
    """What reads these wells and the pooled ones with the labels that train, and their records."""
    fields = {one.name: one for one in (field, *field.lenders)}
    keys = [*((field.name, well.well) for well in wells), *(well.key for well in pooled)]
    _check_undamaged(field, keys)
    readers = {n: EditedReader(job.store.wells.read, one.label_edits) for n, one in fields.items()}
    read = PooledReader(readers, {well.record.well: well for well in pooled}, field.utm_zone)
    wells = [*wells, *(well.record for well in pooled)]
    edited = [
        (field.name, well.well)
        for well, (owner, name) in zip(wells, keys, strict=True)
        if name in fields[owner].label_edits
    ]
    parts = (edited[at : at + _WELLS_PER_TASK] for at in range(0, len(edited), _WELLS_PER_TASK))
    counted = tasks.result([tasks.submit(_labels_of, read, part) for part in parts])
    labels = dict(zip(edited, itertools.chain(*counted), strict=True))
    return read, [replace(w, labels=labels.get((field.name, w.well), w.labels)) for w in wells]


def training_set(
    job: Job,
    tasks: Tasks,
    field: Field,
    wells: list[WellRecord],
    settings: Learning,
    pooled: Sequence[PooledWell] = (),
) -> Future[TrainingSet]:
    """Load some of a field's labelled wells on the workers, and any that it pools."""
    read, records = _edited_wells(job, tasks, field, wells, pooled)
    if not any(record.labels for record in records[: len(wells)]):
        raise LithodaskError("`exclude` and `corrections` leave it no labels")
    if len(classes := class_counts(records, settings)[0].names) < 2:
        raise LithodaskError(f"every label is '{listed(classes)}'; a model needs two classes")
    return load_training_set(tasks, read, records, settings, job.config.catalogue, len(pooled))


def _core_shifts(job: Job, tasks: Tasks, field: Field) -> dict[str, list[Estimate]]:
    """From the labels as delivered, less those that are excluded."""
    if not field.estimates_shifts:
        return {}
    _check_undamaged(field, [(field.name, well.well) for well in field.candidates])
    edits = {well: LabelEdits(exclusions=own.exclusions) for well, own in field.given_edits.items()}
    read, wells = EditedReader(job.store.wells.read, edits), field.candidates
    chosen = feature_set_of(wells, field.settings, job.config.catalogue)
    return estimate_shifts(tasks, read, wells, chosen, class_counts(wells, field.settings)[0])


def check_labels(
    job: Job, tasks: Tasks, fields: Fields, field: Field
) -> tuple[Field, Future[TrainingSet] | None]:
    """The field once its cores are in place and its labels checked, and its samples if they are
    those to train on."""
    if not field.needs_check:
        return field, None
    shifts = _core_shifts(job, tasks, field)
    field = fields.remember(field, checked="", core_shifts=shifts)
    data = training_set(job, tasks, field, field.candidates, field.settings)
    found = contradicting_wells(tasks, data, field.trusted, field.settings.seed)
    field = fields.remember(field, checked=field.check_digest, contradicting=found)
    return field, None if found or field.pooled else data


def bring_up_to_date(
    job: Job, fields: Fields, field: Field, priority: int, advance: Callable[[], None]
) -> bool:
    """Check the field's labels, and train it if it then lacks its model. Whether it was trained."""
    tasks = Tasks(job.client, priority=priority)
    field, data = check_labels(job, tasks, fields, field)
    if is_due := fields.lacks_model(field):
        data = data or training_set(job, tasks, field, field.labelled, field.settings, field.pooled)
        _train_and_store(job, field, data, priority, advance)
    return is_due


def _train_and_store(
    job: Job, field: Field, data: Future[TrainingSet], priority: int, advance: Callable[[], None]
) -> None:
    folder, settings, tasks = job.store.folder, field.settings, Tasks(job.client, priority=priority)
    wells = _edited_wells(job, tasks, field, field.labelled, field.pooled)[1]
    classes, counts = class_counts(wells, settings)
    costs = cost_matrix(field.penalty, classes)

    stored = StoredModel(folder, field.name, field.wanted_id or "")
    checkpoints = StoredCheckpoints(folder, f"{CHECKPOINTS}/{digest(stored.prefix, __version__)}")
    saved = tasks.call(checkpoints.readable)
    tasks = Tasks(job.client, checkpoints, saved, priority)

    trained = train_model(CrossValidation.of(tasks, data, settings), settings, costs, advance)
    card = {
        "model_id": stored.model_id,
        "field": field.name,
        "created": datetime.now(UTC).isoformat(),
        "lithodask": __version__,
        "method": METHOD,
        "settings": field.model_settings,
        "changed_settings": field.changed_settings,
        "trained_on": field.trained_on,
        "label_edits": {
            w: vars(own) for w, own in field.label_edits.items() if w in field.trained_on
        },
        "core_shifts": field.core_shifts,
        "class_counts": counts.tolist(),
        "utm_zone": field.utm_zone,
        "resumed_steps": len(saved),
        **trained.summary,
    }
    tasks.call(_store_model, stored, trained.model, data, card)
    folder.clear(checkpoints.prefix)
