"""`lithodask predict`: a prediction for each well whose logs, model or neighbours changed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lithodask.digests import digest
from lithodask.errors import ConfigError, Failure, LithodaskError
from lithodask.job import Job, Problem
from lithodask.project.electrofacies import (
    FieldFacies,
    expects_labels,
    field_facies,
    has_no_model,
    wants_electrofacies,
)
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.summary import model_warnings
from lithodask.project.top_sources import TopSources, lacks_tops, top_sources, trim_top_caches
from lithodask.store.dataset import Entry, Listing, WellKey
from lithodask.store.models import StoredModel
from lithodask.store.predictions import PREDICTION_SCHEMA, PredictionRecord
from lithodask.store.wells import WellRecord, samples_digest
from lithodask.wells.label_edits import LabelEdits
from lithodask.wells.names import as_yaml
from lithodask.wording import listed

_NAMED_WELLS = 10
_NO_EDITS = LabelEdits()


@dataclass(frozen=True)
class DueWell:
    """One well to predict."""

    key: WellKey
    model: StoredModel | None
    model_digest: str
    curves: list[str]
    flag_above: float
    rename: dict[str, str | None] | None
    """None for a well with no labels."""
    record: WellRecord
    well_digest: str
    """On `curves`."""
    edits: LabelEdits
    facies: FieldFacies
    facies_digest: str | None
    picked_from: str | None
    kept: PredictionRecord | None = None
    """Of the stored answers, where only the electrofacies or the picked tops are due."""
    why: str = ""


@dataclass
class PredictionPlan:
    fields: Fields
    due: list[DueWell]
    current: dict[WellKey, Entry[PredictionRecord]]
    obsolete: list[WellKey]
    unreadable: list[str]
    problems: dict[str, Problem]
    """By field."""
    without_model: dict[str, str]
    """Why not, by field. One that is meant to have only electrofacies is left out."""
    damaged: list[WellKey]
    facies_problems: dict[str, list[Problem]]
    top_sources: dict[str, TopSources]


def _why_answer(entry: Entry[PredictionRecord] | None, due_well: DueWell) -> str | None:
    if entry is None:
        return "it has no prediction yet"
    record, model = entry.record, due_well.model
    if entry.damaged:
        return "its prediction is damaged or missing"
    if (record.model_field, record.model_id) != (
        (model.field, model.model_id) if model else ("", "")
    ):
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


def edits_for(field: Field, well: WellRecord, card: dict[str, Any] | None) -> LabelEdits:
    """The edits that a model was trained with, if it saw these labels; else the config's."""
    seen = card["trained_on"].get(well.well) if card and card["field"] == field.name else None
    if card and seen:
        now = field.digest_of(well, card["settings"]["curves"])
        if samples_digest(seen) == samples_digest(now):
            edits = card.get("label_edits", {}).get(well.well)
            return LabelEdits(**edits) if edits else _NO_EDITS
    return field.given_edits.get(well.well, _NO_EDITS)


def _if_due(
    well: DueWell, entry: Entry[PredictionRecord] | None, keeps_answers: bool
) -> DueWell | None:
    """A new fit, new names or a neighbour's new tops leave a model's answers as they are."""
    if not keeps_answers and (why := _why_answer(entry, well)):
        return replace(well, why=why)
    if entry and entry.record.electrofacies_digest != well.facies_digest:
        why = "its electrofacies or their names changed"
    elif entry and entry.record.picked_from != well.picked_from:
        why = "the tops that are carried across to it changed"
    else:
        return None
    return replace(well, why=why, kept=entry.record if entry.record.has_model else None)


def _usable_model(job: Job, fields: Fields, field: Field) -> tuple[StoredModel, dict[str, Any]]:
    """And its card."""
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
    return model, card


def _wells_to_check(
    job: Job,
    field: Field,
    usable: tuple[StoredModel, dict[str, Any]] | None,
    facies: FieldFacies,
    sources: TopSources | None,
) -> Iterator[DueWell]:
    own_curves, settings = job.config.curves_for(field.name), field.settings
    model, card = usable or (None, {"files": {}, "settings": {"curves": own_curves}})
    files = digest(card["files"])
    for entry in (entry for entry in field.wells if not entry.damaged):
        well, is_picked = entry.record, sources and lacks_tops(entry.record)
        logs = field.digest_of(well, own_curves) if facies.fit or is_picked else None
        yield DueWell(
            entry.key,
            model,
            files,
            card["settings"]["curves"],
            settings.outliers.flag_above,
            settings.lithology.rename if well.labels else None,
            well,
            field.digest_of(well, card["settings"]["curves"]),
            edits_for(field, well, card if usable else None),
            facies,
            facies.fit and digest(facies.fit, facies.names, facies.groups, logs),
            digest(sources.digest, logs) if sources and is_picked else None,
        )


def _left_out(field: Field, reason: str, plan: PredictionPlan) -> Problem:
    found = (plan.current.get(entry.key) for entry in field.wells)
    answered = {entry.key for entry in found if entry and entry.record.has_model}
    kept = [entry.record.well for entry in field.wells if entry.key in answered]
    others = [entry.record.well for entry in field.wells if entry.key not in answered]
    if others:
        reason += f". Unpredicted wells: {listed(others, _NAMED_WELLS)}"
    if kept:
        reason += f". Wells that keep an earlier prediction: {listed(kept, _NAMED_WELLS)}"
    return Problem(f"field {field.name}", reason)


def _model_or_problem(
    job: Job, fields: Fields, field: Field, plan: PredictionPlan
) -> tuple[StoredModel, dict[str, Any]] | None:
    reason = ""
    if has_no_model(field) and wants_electrofacies(field):
        if not expects_labels(job.config, fields, field):
            return None
        if any(other.candidates for other in fields.by_name.values()):
            setting = f"fields.{as_yaml(field.name)}.electrofacies"
            reason = f"; or set `{setting}: true` to accept electrofacies alone"
    try:
        return _usable_model(job, fields, field)
    except LithodaskError as error:
        plan.without_model[field.name] = f"{error}{reason}"
        plan.problems[field.name] = _left_out(field, f"{error}{reason}", plan)
        return None


def _plan_field(
    job: Job, fields: Fields, field: Field, listing: Listing[PredictionRecord], plan: PredictionPlan
) -> None:
    for well in field.wells:
        # An older model's answers stay until there are better ones, but only for the same logs.
        entry = listing.entries.get(well.key)
        if entry and entry.record.well_digest == field.digest_of(well.record, entry.record.curves):
            plan.current[well.key] = entry
    usable, facies = _model_or_problem(job, fields, field, plan), field_facies(job, field)
    plan.facies_problems[field.name] = facies.problems
    if sources := top_sources(job.config, field):
        plan.top_sources[field.name] = sources
    for due_well in _wells_to_check(job, field, usable, facies, sources):
        key, entry = due_well.key, listing.entries.get(due_well.key)
        has_answers = bool(entry and key in plan.current and entry.record.has_model)
        keeps_answers = has_answers and field.name in plan.problems
        if keeps_answers and entry and entry.damaged:
            continue
        if not (usable or keeps_answers or due_well.facies_digest or due_well.picked_from):
            if not has_answers:
                plan.current.pop(key, None)  # nothing is left to say of it
            continue
        if found := _if_due(due_well, entry, keeps_answers):
            plan.due.append(found)
        is_stray = plan.unreadable and job.store.predictions.file(key) in plan.unreadable
        if is_stray or (entry and entry.damaged):
            plan.damaged.append(key)


def plan_predictions(job: Job, fields: Fields) -> PredictionPlan:
    listing = job.store.predictions.scan()
    plan = PredictionPlan(fields, [], {}, [], listing.unreadable, {}, {}, [], {}, {})
    for field in fields.by_name.values():
        _plan_field(job, fields, field, listing, plan)
    plan.obsolete = sorted(listing.entries.keys() - plan.current.keys())
    return plan


def _with_model_files(job: Job, fields: Fields) -> Fields:
    """The fields, once the store has a copy of each model file that one borrows from."""
    lacking = {f.settings.model_file: f for f in fields.by_name.values() if fields.lacks_copy(f)}
    for field in lacking.values():
        try:
            fields.archive_of(field).copy_to(job.store.folder)
        except ConfigError as error:
            job.problems.append(Problem(f"fields.{field.name}.model_from", str(error)))
    return Fields(job.config, job.store) if lacking else fields


def _notes(plan: PredictionPlan) -> Iterator[Problem]:
    wells = defaultdict(list)
    for (field, well), entry in sorted(p for p in plan.current.items() if p[1].record.notes):
        for note in entry.record.notes or ():
            wells[field, note].append(well)
    for (field, note), names in wells.items():
        subject = f"well {names[0]}" if len(names) == 1 else f"each of {listed(names)}"
        yield Problem(f"{subject} of field {field}", note, left_out=False)


def _predict_well(*arguments: Any) -> Entry[PredictionRecord]:
    """So that only the workers import the models."""
    from lithodask.project.predict_well import predict_well

    return predict_well(*arguments)


def predict(job: Job, fields: Fields | None = None) -> PredictionPlan:
    """Returns the plan as it then stands: only the wells that failed are still due."""
    fields = _with_model_files(job, fields or Fields(job.config, job.store))
    plan, predictions = plan_predictions(job, fields), job.store.predictions
    fields.models.save_index()
    job.problems.extend(plan.problems.values())
    job.problems += [problem for own in plan.facies_problems.values() for problem in own]
    job.counts["wells_predicted"] = 0
    due, plan.due = plan.due, []
    if due:
        neighbours = {}
        for name in sorted({well.key[0] for well in due if well.picked_from}):
            from lithodask.project.pick_tops import top_neighbours

            neighbours[name] = top_neighbours(job, plan.top_sources[name])
        shared = job.store, job.sent_once(neighbours)
        for due_well, outcome in job.for_each("Predicting", _predict_well, due, *shared):
            if isinstance(outcome, Failure):
                subject = f"well {due_well.key[1]} of field {due_well.key[0]}"
                kept = "; it keeps an earlier prediction" if due_well.key in plan.current else ""
                job.problems.append(Problem(subject, f"not predicted: {outcome.reason}{kept}"))
                plan.due.append(due_well)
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
    for name in sorted(set(plan.unreadable).difference(map(predictions.file, plan.current))):
        if job.prune:
            predictions.remove_unreadable(name)
        else:
            reason = "it is damaged, and no stored well gives it; --prune removes it"
            job.problems.append(Problem(name, reason))
    trim_top_caches(job.store.folder, plan.top_sources)
    return plan
