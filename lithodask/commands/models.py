"""`lithodask models`: each field's stored models, accepting one, and removing old ones."""

import contextlib
from dataclasses import dataclass

from lithodask.commands.run import writing
from lithodask.errors import ConfigError, LithodaskError
from lithodask.job import Job
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.old_models import old_models
from lithodask.project.summary import is_no_better
from lithodask.settings import suggest


@dataclass(frozen=True)
class ModelSummary:
    field: str
    model_field: str
    model_id: str
    created: str
    wells: int
    accuracy: float
    commonest_class_accuracy: float
    no_better_than_commonest: bool
    state: str
    """live, pinned, borrowed or held back; empty for an earlier model."""


def _models_of(fields: Fields, field: Field) -> list[ModelSummary]:
    cards, states, settings = fields.models.cards(field.name), {}, field.settings
    with contextlib.suppress(LithodaskError):  # `status` says why it has no model
        model = fields.model_for(field)
        state = "pinned" if settings.model_id else "borrowed" if settings.model_from else "live"
        states[model.field, model.model_id] = state
        cards = [model.card(), *cards] if model.field != field.name else cards
        if held := fields.held_back(field):
            states[field.name, held.new.model_id] = "held back"
    return [
        ModelSummary(
            field.name,
            card["field"],
            card["model_id"],
            card["created"],
            len(card["trained_on"]),
            card["held_out"]["accuracy"],
            card["held_out"]["commonest_class_accuracy"],
            is_no_better(card["held_out"]),
            states.get((card["field"], card["model_id"]), ""),
        )
        for card in cards
    ]


def _check_store(job: Job) -> None:
    if not job.store.check():
        raise LithodaskError("the store has no models yet: use `lithodask run`")


def _fields(job: Job) -> Fields:
    _check_store(job)
    return Fields(job.config, job.store)


def list_models(job: Job) -> list[ModelSummary]:
    """By field, the newest first."""
    fields = _fields(job)
    return [model for field in fields.by_name.values() for model in _models_of(fields, field)]


def accept(job: Job, name: str) -> str:
    """Make a field's held-back model live, and return its id."""
    if name not in (known := _fields(job).by_name):
        raise ConfigError(f"--accept: there is no field '{name}'; {suggest(name, list(known))}")
    with writing(job, "models"):
        fields = Fields(job.config, job.store)
        if not (held := fields.held_back(fields.by_name[name])):
            raise ConfigError(f"--accept: field {name} has no model that is held back")
        fields.make_live(fields.by_name[name], held.new.model_id)
    return held.new.model_id


def prune(job: Job) -> list[tuple[str, str]]:
    """Remove the models that nothing needs, and return the field and id of each."""
    _check_store(job)
    with writing(job, "models"):
        for model in (old := old_models(job.config, job.store)):
            model.remove()
        job.counts["models_removed"] = len(old)
    return [(model.field, model.model_id) for model in old]
