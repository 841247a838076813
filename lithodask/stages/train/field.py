"""Training one field and storing its model."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import numpy as np

from lithodask import __version__
from lithodask.cluster.tasks import Tasks
from lithodask.digests import digest
from lithodask.errors import LithodaskError
from lithodask.learn.field_model import FieldModel
from lithodask.search.held_out import HeldOut
from lithodask.search.label_check import contradicting_wells
from lithodask.search.rows import Samples
from lithodask.search.study import Table, open_study
from lithodask.search.training import train_field
from lithodask.stages.fields import Field, Fields
from lithodask.stages.job import Job
from lithodask.stages.model_files import save_model
from lithodask.stages.train.checkpoints import StoredCheckpoints
from lithodask.stages.train.penalty import cost_matrix
from lithodask.stages.train.samples import class_counts, gather_table
from lithodask.store.layout import CHECKPOINTS
from lithodask.store.models import StoredModel
from lithodask.store.wells import WellRecord


def _store_model(
    stored: StoredModel,
    model: FieldModel,
    held_out: HeldOut,
    samples: Samples,
    card: dict[str, Any],
) -> None:
    order = np.argsort(held_out.rows)
    answers = {
        "well": samples.well[held_out.rows[order]],
        "depth": samples.depth[held_out.rows[order]],
        "answer": held_out.answer[order].astype(np.int16),
        "confidence": held_out.confidence[order].round(4),
    }
    save_model(stored, model, answers, card)


def _gather(job: Job, tasks: Tasks, field: Field, wells: list[WellRecord]) -> Table:
    names = {well.well for well in wells}
    if lost := [e.record.well for e in field.wells if e.damaged and e.record.well in names]:
        raise LithodaskError(f"the stored file of labelled well {lost[0]} is damaged")
    return gather_table(tasks, job.store, wells, field.settings)


def check_labels(
    job: Job, tasks: Tasks, fields: Fields, field: Field
) -> tuple[Field, Table | None]:
    """The field once its labels are checked, and its samples if they are those to train on."""
    if not field.needs_check:
        return field, None
    table = _gather(job, tasks, field, field.candidates)
    found = contradicting_wells(tasks, table, field.trusted, field.settings.seed)
    field = fields.remember(field, checked=field.check_digest, contradicting=found)
    return field, None if found else table


def bring_up_to_date(
    job: Job, fields: Fields, field: Field, priority: int, advance: Callable[[], None]
) -> bool:
    """Check the field's labels, and train it if it then lacks its model. Whether it was trained."""
    tasks = Tasks(job.client, priority=priority)
    field, table = check_labels(job, tasks, fields, field)
    if is_due := fields.lacks_model(field):
        table = table or _gather(job, tasks, field, field.labelled)
        _train_and_store(job, field, table, priority, advance)
    return is_due


def _train_and_store(
    job: Job, field: Field, table: Table, priority: int, advance: Callable[[], None]
) -> None:
    folder, settings, wells = job.store.folder, field.settings, field.labelled
    classes, counts = class_counts(wells, settings)
    costs = cost_matrix(field.penalty, classes)

    stored = StoredModel(folder, field.name, field.wanted_id or "")
    checkpoints = StoredCheckpoints(folder, f"{CHECKPOINTS}/{digest(stored.prefix, __version__)}")
    saved = Tasks(job.client, priority=priority).call(checkpoints.sound)
    tasks = Tasks(job.client, checkpoints, saved, priority)

    study = open_study(tasks, table, settings)
    trained = train_field(study, settings, costs, advance)
    card = {
        "model_id": stored.model_id,
        "field": field.name,
        "created": datetime.now(UTC).isoformat(),
        "lithodask": __version__,
        "settings": field.model_settings,
        "trained_on": field.trained_on,
        "uses": {"coordinates": table.recipe.coordinates, "tops": bool(table.recipe.formations)},
        "classes": classes.names,
        "groups": classes.groups,
        "class_counts": counts.tolist(),
        "resumed_steps": len(saved),
        **trained.summary,
    }
    tasks.call(_store_model, stored, trained.model, trained.held_out, table.samples, card)
    folder.clear(checkpoints.prefix)
