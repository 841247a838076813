"""Which wells an export takes, and their samples. The wells that it cannot take become problems."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa

from lithodask.errors import DamagedFileError, Failure, LithodaskError
from lithodask.ingest.updates.planned_well import well_subject
from lithodask.job import Job, Problem, Result
from lithodask.project.electrofacies import NAMED
from lithodask.project.fields import Fields
from lithodask.project.predict import plan_predictions
from lithodask.project.summary import NO_BETTER, model_warnings
from lithodask.store.dataset import WellKey
from lithodask.store.layout import Store
from lithodask.store.models import StoredModel
from lithodask.store.predictions import PickedTop, PredictionRecord
from lithodask.store.wells import WellRecord
from lithodask.wells.classes import Classes

ModelKey = tuple[str, str]
"""A model's field and its id."""

_FEW_WELLS, _FEW_SAMPLES = 100, 1_000_000  # workers would take as long to start
_DAMAGED = "its stored file is damaged; use `lithodask run`"


@dataclass(frozen=True)
class StoredWell:
    key: WellKey
    logs: WellRecord
    is_predicted: bool
    picked_tops: Sequence[PickedTop] = dataclasses.field(default=(), kw_only=True)

    def samples(self, store: Store, columns: Sequence[str]) -> pa.Table:
        """Each column from `predictions/`, else from `wells/`. One that neither has is left out."""
        found: dict[str, pa.ChunkedArray] = {}
        for dataset in [store.predictions] * self.is_predicted + [store.wells]:
            if wanted := [name for name in columns if name not in found]:
                table = dataset.read(self.key, wanted)
                found |= zip(table.column_names, table.columns, strict=True)
        return pa.table(found)


@dataclass(frozen=True)
class PredictedWell(StoredWell):
    prediction: PredictionRecord
    warning: str | None
    stamps: tuple[str, str]
    """Of its files in `wells/` and `predictions/`."""

    @property
    def model(self) -> ModelKey:
        """With no model, the well's field and the fit of its electrofacies stand in."""
        own = self.prediction
        if own.has_model:
            return own.model_field, own.model_id
        return own.field, f"electrofacies-{own.electrofacies_fit}"


Selected = TypeVar("Selected", bound=StoredWell)


def fields_to_export(job: Job) -> Fields:
    """The store's fields. If they are small and on this machine, the job will start no cluster."""
    fields = Fields(job.config, job.store)
    rows = [entry.record.rows for field in fields.by_name.values() for entry in field.wells]
    is_small = len(rows) <= _FEW_WELLS and sum(rows) <= _FEW_SAMPLES
    job.in_process |= is_small and "://" not in job.config.store and not job.given_client
    return fields


def stored_wells(job: Job, fields: Fields) -> list[StoredWell]:
    """Every well that can be read, predicted or not."""
    current, wells = plan_predictions(job, fields).current, []
    for entry in (entry for field in fields.by_name.values() for entry in field.wells):
        if entry.damaged:
            job.problems.append(Problem(well_subject(entry.key), _DAMAGED))
        else:
            is_predicted = entry.key in current and not current[entry.key].damaged
            picked = current[entry.key].record.picked_tops if is_predicted else None
            wells.append(
                StoredWell(entry.key, entry.record, is_predicted, picked_tops=picked or ())
            )
    return wells


def predicted_wells(job: Job, fields: Fields) -> list[PredictedWell]:
    """Those whose prediction is of their present logs."""
    plan, wells = plan_predictions(job, fields), []
    due = {well.key: well.why for well in plan.due}
    warnings, named = model_warnings(fields, job.store), set()
    job.problems += warnings.values()
    for entry in (entry for field in fields.by_name.values() for entry in field.wells):
        found, subject = plan.current.get(entry.key), well_subject(entry.key)
        if entry.damaged:
            job.problems.append(Problem(subject, _DAMAGED))
        elif (
            found is None
            or found.damaged
            or not (found.record.has_model or found.record.electrofacies_fit)
        ):
            why = due.get(entry.key, "it has no prediction, and its field has no model")
            job.problems.append(Problem(subject, f"not exported: {why}"))
        else:
            if entry.key in due:
                reason = f"exported as it was last predicted, though {due[entry.key]}"
                job.problems.append(Problem(subject, reason, left_out=False))
            warning = f"The model is {NO_BETTER}" if entry.key[0] in warnings else None
            if found.record.electrofacies_names:
                warning = f"The lithology is {NAMED}"
                named.add(entry.key[0])
            stamps = entry.stamp, found.stamp
            wells.append(
                PredictedWell(entry.key, entry.record, True, found.record, warning, stamps)
            )
    job.problems += [
        Problem(f"field {n}", f"its lithology is {NAMED}", False) for n in sorted(named)
    ]
    for name in sorted({well.key[0] for well in wells if not well.prediction.has_model}):
        job.problems += filter(None, [plan.problems.get(name), *plan.facies_problems[name]])
    if not wells:
        raise LithodaskError("the store has no predictions to export: use `lithodask run`")
    return wells


def model_cards(job: Job, wells: Sequence[PredictedWell]) -> dict[ModelKey, dict[str, Any]]:
    """Of the wells' models. The wells of a model whose card cannot be read become problems.

    Electrofacies have a card with only their named `classes`, and the `groups` of those.
    """
    predicted, cards = defaultdict(list), {}
    for well in wells:
        predicted[well.model].append(well)
    for model, own in sorted(predicted.items()):
        if not own[0].prediction.has_model:
            names = {name: 1 for well in own for name in well.prediction.named_classes}
            classes = Classes.of([names], {}, job.config.settings_for(model[0]).lithology.groups)
            cards[model] = {"classes": classes.names, "groups": classes.groups}
            continue
        try:
            cards[model] = StoredModel(job.store.folder, *model).card()
        except (LithodaskError, OSError) as error:
            is_lost = isinstance(error, DamagedFileError | FileNotFoundError)
            reason = f"not exported: {error}" + "; use `lithodask run`" * is_lost
            job.problems += [Problem(well_subject(well.key), reason) for well in own]
    return cards


def on_workers(
    job: Job, function: Callable[..., Result], wells: Sequence[Selected], *shared: object
) -> Iterator[tuple[WellKey, Result]]:
    """`function(well, store, *shared)` for each well, as results come."""
    for well, outcome in job.for_each("Exporting", function, wells, job.store, *shared):
        if isinstance(outcome, Failure):
            job.problems.append(Problem(well_subject(well.key), f"not exported: {outcome.reason}"))
        else:
            yield well.key, outcome
