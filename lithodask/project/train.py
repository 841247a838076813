"""`lithodask train`: find the fields whose model is out of date, and train them in parallel."""

import contextlib
import itertools
from collections.abc import Iterator

from lithodask.errors import LithodaskError
from lithodask.job import Job, Problem
from lithodask.project.advice import advice, refusal, unknown_names
from lithodask.project.electrofacies import check_refits, fit_due_electrofacies
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.store.layout import CHECKPOINTS

_PRIORITY_STEP = 4  # above any urgency within a field, so that fields finish and free memory


def train(job: Job) -> Fields:
    """Give each field the model and the electrofacies that its labels and settings call for.

    Returns the fields as they then are.
    """
    fields = with_lenders_checked(job)
    check_refits(job, fields)
    job.problems += unknown_names(job.config, fields)
    fit_due_electrofacies(job, fields)
    stale = []
    for field in [field for field in fields.by_name.values() if field.trains]:
        if problem := refusal(field):
            job.problems.append(problem)
        elif fields.why_train(field):
            stale.append(_with_history(fields, field))
            if damage := fields.damage(field):
                note = f"{damage}, so it was trained again"
                job.problems.append(Problem(f"field {field.name}", note, left_out=False))
    outcomes = _train_all(job, fields, stale) if stale else []
    job.counts["fields_trained"] = outcomes.count(True)
    if None not in outcomes:
        job.store.folder.clear(CHECKPOINTS)
    fields = Fields(job.config, job.store) if stale else fields
    for field in list(fields.by_name.values()):
        with contextlib.suppress(LithodaskError):  # prediction names a model that cannot be read
            if field.wanted_id and not (fields.lacks_model(field) or fields.held_back(field)):
                fields.make_live(field, field.wanted_id)
    job.problems += training_problems(job, fields)
    return Fields(job.config, job.store) if job.retrain else fields


def with_lenders_checked(job: Job) -> Fields:
    """The store's fields, once those that `train_with` names have had their labels checked.

    Only then is it known which wells they lend.
    """
    fields = Fields(job.config, job.store, job.retrain)
    pooling = [field for field in fields.by_name.values() if field.trains and field.lenders]
    lenders = {one.name: one for field in pooling if not refusal(field) for one in field.lenders}
    unchecked = [lender for lender in lenders.values() if lender.needs_check]
    for lender in unchecked:
        from lithodask.cluster.tasks import Tasks
        from lithodask.project.train_field import check_labels

        try:
            check_labels(job, Tasks(job.client), fields, lender)
        except Exception as error:
            job.leave_out(f"field {lender.name}", "its labels were not checked", error)
    return Fields(job.config, job.store, job.retrain) if unchecked else fields


def training_problems(job: Job, fields: Fields) -> Iterator[Problem]:
    """All that stands, whether or not it arose in this run."""
    for field in fields.by_name.values():
        yield from advice(field, job.config)
        with contextlib.suppress(LithodaskError):
            if held := fields.held_back(field):
                yield Problem(
                    f"field {field.name}",
                    f"the new data gives a clearly worse model, {held.new.model_id}: on the same"
                    f" {held.loss.wells} wells, held-out accuracy is {held.loss.after:.3f} against"
                    f" {held.loss.before:.3f}. Model {held.live.model_id} goes on answering. Mend"
                    " the new data, or accept the new model with `lithodask models CONFIG --accept"
                    f" {field.name}`",
                )


def _with_history(fields: Fields, field: Field) -> Field:
    """Which model answers must be on record before a newer one is stored."""
    with contextlib.suppress(LithodaskError):
        if not field.history.live and (model := fields.last_live(field.name)):
            return fields.make_live(field, model.model_id)
    return field


def _train_all(job: Job, fields: Fields, stale: list[Field]) -> list[bool | None]:
    """For each field, whether it got a new model; None if it failed."""
    from lithodask.cluster.tasks import Tasks
    from lithodask.project.train_field import bring_up_to_date
    from lithodask.training.outliers import compile_trees
    from lithodask.training.train import step_count

    total, done = sum(step_count(field.settings) for field in stale), itertools.count(1)
    job.progress("Training", 0, total)

    def attempt(number: int) -> bool | None:
        try:
            return bring_up_to_date(
                job,
                fields,
                stale[number],
                -number * _PRIORITY_STEP,
                lambda: job.progress("Training", next(done), total),
            )
        except Exception as error:
            job.leave_out(f"field {stale[number].name}", "not trained", error)
            return None

    tasks = Tasks(job.client)
    compiled = tasks.urgent().submit(compile_trees)
    # A field in flight holds its samples, so their number follows the size of the cluster.
    outcomes = dict(tasks.map_in_threads(attempt, range(len(stale)), max(2, tasks.threads)))
    del compiled  # it is held until now, since Dask drops a task that nobody holds
    job.progress("Training", total, total)
    return list(outcomes.values())
