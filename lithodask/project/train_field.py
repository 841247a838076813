"""Training one field and storing its model."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

import numpy as np

from lithodask import __version__
from lithodask.cluster.tasks import Future, Tasks
from lithodask.config.learning import Learning
from lithodask.digests import digest
from lithodask.errors import LithodaskError
from lithodask.job import Job
from lithodask.models.field_model import FieldModel
from lithodask.project.fields import METHOD, Field, Fields
from lithodask.project.pooling import PooledReader, PooledWell
from lithodask.store.array_files import StoredCheckpoints
from lithodask.store.layout import CHECKPOINTS
from lithodask.store.model_files import save_model
from lithodask.store.models import StoredModel
from lithodask.store.wells import WellRecord
from lithodask.training.blending import HeldOut
from lithodask.training.cross_validation import CrossValidation
from lithodask.training.drawing import load_training_set
from lithodask.training.label_check import contradicting_wells
from lithodask.training.penalty import cost_matrix
from lithodask.training.samples import TrainingSet, class_counts
from lithodask.training.train import train_model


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


def training_set(
    job: Job,
    tasks: Tasks,
    field: Field,
    wells: list[WellRecord],
    settings: Learning,
    pooled: Sequence[PooledWell] = (),
) -> Future[TrainingSet]:
    """Load some of a field's labelled wells on the workers, and any that it pools."""
    keys = {(field.name, well.well) for well in wells} | {well.key for well in pooled}
    entries = (entry for one in (field, *field.lenders) for entry in one.wells)
    if lost := [entry.record.well for entry in entries if entry.damaged and entry.key in keys]:
        raise LithodaskError(f"the stored file of labelled well {lost[0]} is damaged")
    wells = [*wells, *(well.record for well in pooled)]
    if len(classes := class_counts(wells, settings)[0].names) < 2:
        raise LithodaskError(f"every label is '{classes[0]}'; a model needs two classes")
    readers = {one.name: job.store.wells.read for one in (field, *field.lenders)}
    read = PooledReader(readers, {well.record.well: well for well in pooled}, field.utm_zone)
    return load_training_set(tasks, read, wells, settings, job.config.catalogue, len(pooled))


def check_labels(
    job: Job, tasks: Tasks, fields: Fields, field: Field
) -> tuple[Field, Future[TrainingSet] | None]:
    """The field once its labels are checked, and its samples if they are those to train on."""
    if not field.needs_check:
        return field, None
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
    folder, settings, wells = job.store.folder, field.settings, field.training_wells
    classes, counts = class_counts(wells, settings)
    costs = cost_matrix(field.penalty, classes)

    stored = StoredModel(folder, field.name, field.wanted_id or "")
    checkpoints = StoredCheckpoints(folder, f"{CHECKPOINTS}/{digest(stored.prefix, __version__)}")
    saved = Tasks(job.client, priority=priority).call(checkpoints.readable)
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
        "class_counts": counts.tolist(),
        "utm_zone": field.utm_zone,
        "resumed_steps": len(saved),
        **trained.summary,
    }
    tasks.call(_store_model, stored, trained.model, data, card)
    folder.clear(checkpoints.prefix)
