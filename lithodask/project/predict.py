"""`lithodask predict`: a prediction for each well whose logs or model changed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lithodask.digests import digest
from lithodask.errors import ConfigError, Failure, LithodaskError
from lithodask.job import Job, Problem
from lithodask.project.fields import Field, Fields, samples_digest, well_digest
from lithodask.project.summary import model_warnings
from lithodask.store.dataset import Entry, WellKey
from lithodask.store.models import StoredModel
from lithodask.store.predictions import PREDICTION_SCHEMA, PredictionRecord
from lithodask.store.wells import WellRecord
from lithodask.wells.label_edits import LabelEdits
from lithodask.wording import listed

_NAMED_WELLS = 10


@dataclass(frozen=True)
class DueWell:
    """One well to predict."""

    key: WellKey
    model: StoredModel
    model_digest: str
    well_digest: str
    flag_above: float
    rename: dict[str, str | None] | None
    """None for a well with no labels."""
    record: WellRecord
    edits: LabelEdits
    why: str = ""


@dataclass
class PredictionPlan:
    due: list[DueWell]
    current: dict[WellKey, Entry[PredictionRecord]]
    obsolete: list[WellKey]
    unreadable: list[str]
    problems: dict[str, Problem]
    """By field."""
    without_model: dict[str, str]
    """Why not, by field."""
    damaged: list[WellKey]


def _why(entry: Entry[PredictionRecord] | None, due_well: DueWell) -> str | None:
    if entry is None:
        return "it has no prediction yet"
    record = entry.record
    if entry.damaged:
        return "its prediction is damaged or missing"
    if (record.model_field, record.model_id) != (due_well.model.field, due_well.model.model_id):
        return "its model changed"
    if record.well_digest != due_well.well_digest:
        return "it changed"
    if record.columns != len(PREDICTION_SCHEMA):  # readers expect all files to have the same
        return "its prediction lacks the newer columns"
    if record.rename != due_well.rename and not (record.rename is None and record.in_training):
        return "its labels are to be scored"
    if record.label_edits != due_well.edits.digest:
        return "its labels were moved or corrected"
    return None if record.flag_above == due_well.flag_above else "outliers.flag_above changed"


def edits_for(field: Field, well: WellRecord, card: dict[str, Any]) -> LabelEdits:
    """The edits that a model was trained with, if it saw these labels; else the config's."""
    seen = card["trained_on"].get(well.well, "") if card["field"] == field.name else ""
    if seen and samples_digest(seen) == samples_digest(
        well_digest(well, card["settings"]["curves"])
    ):
        return LabelEdits(**card.get("label_edits", {}).get(well.well, {}))
    return field.given_edits.get(well.well, LabelEdits())


def _wells_to_check(job: Job, fields: Fields, field: Field) -> list[DueWell]:
    model = fields.model_for(field)
    card = model.card()
    curves, ingested = card["settings"]["curves"], job.config.curves_for(field.name)
    if lacking := [curve for curve in curves if curve not in ingested]:
        raise LithodaskError(f"model {model.model_id} needs {', '.join(lacking)} in `curves`")
    located = job.config.settings_for(field.settings.lender or field.name).features.coordinates
    for name, given in (("coordinates", located), ("tops", job.config.tops)):
        if card["uses"][name] and not given and not field.settings.model_file:
            raise LithodaskError(
                f"model {model.model_id} needs the `{name}` that it was trained with"
            )
    files, flag_above = digest(card["files"]), field.settings.outliers.flag_above
    rename = field.settings.lithology.rename
    return [
        DueWell(
            key,
            model,
            files,
            well_digest(well, curves),
            flag_above,
            rename if well.labels else None,
            well,
            edits_for(field, well, card),
        )
        for key, well in ((entry.key, entry.record) for entry in field.wells if not entry.damaged)
    ]


def _left_out(field: Field, reason: str, plan: PredictionPlan) -> Problem:
    kept = [entry.record.well for entry in field.wells if entry.key in plan.current]
    others = [entry.record.well for entry in field.wells if entry.key not in plan.current]
    if others:
        reason += f". Unpredicted wells: {listed(others, _NAMED_WELLS)}"
    if kept:
        reason += f". Wells that keep an earlier prediction: {listed(kept, _NAMED_WELLS)}"
    return Problem(f"field {field.name}", reason)


def plan_predictions(job: Job, fields: Fields) -> PredictionPlan:
    listing = job.store.predictions.scan()
    found, plan = listing.entries, PredictionPlan([], {}, [], listing.unreadable, {}, {}, [])
    for field in fields.by_name.values():
        for well in field.wells:
            # An older model's answers stay until there are better ones, but only for the same logs.
            entry = found.get(well.key)
            if entry and entry.record.well_digest == well_digest(well.record, entry.record.curves):
                plan.current[well.key] = entry
        try:
            wells = _wells_to_check(job, fields, field)
        except LithodaskError as error:
            plan.without_model[field.name] = str(error)
            plan.problems[field.name] = _left_out(field, str(error), plan)
            continue
        for due_well in wells:
            if why := _why(found.get(due_well.key), due_well):
                plan.due.append(replace(due_well, why=why))
            entry = found.get(due_well.key)
            is_stray = (
                plan.unreadable and job.store.predictions.file(due_well.key) in plan.unreadable
            )
            if is_stray or (entry and entry.damaged):
                plan.damaged.append(due_well.key)
    plan.obsolete = sorted(found.keys() - plan.current.keys())
    return plan


def _with_model_files(job: Job) -> Fields:
    """The fields, once the store has a copy of each model file that one borrows from."""
    fields = Fields(job.config, job.store)
    lacking = {f.settings.model_file: f for f in fields.by_name.values() if fields.lacks_copy(f)}
    for field in lacking.values():
        try:
            fields.archive_of(field).copy_to(job.store.folder)
        except ConfigError as error:
            job.problems.append(Problem(f"fields.{field.name}.model_from", str(error)))
    return Fields(job.config, job.store) if lacking else fields


def _notes(plan: PredictionPlan) -> Iterator[Problem]:
    wells = defaultdict(list)
    for (field, well), entry in sorted(plan.current.items()):
        for note in entry.record.notes or ():
            wells[field, note].append(well)
    for (field, note), names in wells.items():
        subject = f"well {names[0]}" if len(names) == 1 else f"each of {listed(names)}"
        yield Problem(f"{subject} of field {field}", note, left_out=False)


def predict(job: Job) -> None:
    fields = _with_model_files(job)
    plan, predictions = plan_predictions(job, fields), job.store.predictions
    fields.models.save_index()
    job.problems.extend(plan.problems.values())
    job.counts["wells_predicted"] = 0
    if plan.due:
        from lithodask.project.predict_well import predict_well

        for due_well, outcome in job.for_each("Predicting", predict_well, plan.due, job.store):
            if isinstance(outcome, Failure):
                subject = f"well {due_well.key[1]} of field {due_well.key[0]}"
                kept = "; it keeps an earlier prediction" if due_well.key in plan.current else ""
                job.problems.append(Problem(subject, f"not predicted: {outcome.reason}{kept}"))
            else:
                plan.current[due_well.key] = outcome
                job.counts["wells_predicted"] += 1
    predictions.save_index(plan.current.values())
    mended = [
        key[1] for key in plan.damaged if key in plan.current and not plan.current[key].damaged
    ]
    if mended:
        note = f"the files of {listed(mended)} were damaged or missing, and were made again"
        job.problems.append(Problem("predictions/", note, left_out=False))
    job.problems += [*_notes(plan), *model_warnings(fields, job.store).values()]
    for key in plan.obsolete:
        if key not in plan.current:
            predictions.remove(key)
    rewritten = {predictions.file(key) for key in plan.current}
    for name in sorted(set(plan.unreadable) - rewritten):
        if job.prune:
            job.store.folder.remove(name)
        else:
            reason = "it is damaged, and no stored well gives it; --prune removes it"
            job.problems.append(Problem(name, reason))
