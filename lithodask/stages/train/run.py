"""The stage: which fields to train, side by side, and none holding up another."""

import itertools

from lithodask.config.base import suggest
from lithodask.stages.fields import Field, Fields
from lithodask.stages.job import Job, Problem
from lithodask.stages.train.advice import advice
from lithodask.store.layout import CHECKPOINTS

_PRIORITY_STEP = 4  # above any urgency within a field, so that fields finish and free memory


def train(job: Job) -> None:
    fields = Fields(job.config, job.store)
    for name in job.config.fields.keys() - fields.by_name.keys():
        hint = suggest(name, list(fields.by_name))
        job.problems.append(Problem(f"fields.{name}", f"no well is in it; {hint}", left_out=False))
    job.problems.extend(note for field in fields.by_name.values() for note in advice(field))
    stale = [field for field in fields.by_name.values() if fields.why_train(field)]
    job.counts["fields_trained"] = _train_all(job, stale) if stale else 0
    if job.counts["fields_trained"] == len(stale):
        job.store.folder.clear(CHECKPOINTS)


def _train_all(job: Job, stale: list[Field]) -> int:
    from lithodask.cluster.tasks import Tasks
    from lithodask.search.training import step_count
    from lithodask.stages.train.field import train_and_store

    total, done = sum(step_count(field.settings) for field in stale), itertools.count(1)
    job.progress("Training", 0, total)

    def attempt(number: int) -> bool:
        try:
            train_and_store(
                job,
                stale[number],
                -number * _PRIORITY_STEP,
                lambda: job.progress("Training", next(done), total),
            )
        except Exception as error:
            job.leave_out(f"field {stale[number].name}", "not trained", error)
            return False
        return True

    tasks = Tasks(job.client)
    # A field in flight holds its samples, so their number follows the size of the cluster.
    outcomes = dict(tasks.side_by_side(attempt, range(len(stale)), max(2, tasks.threads)))
    job.progress("Training", total, total)
    return sum(outcomes.values())
