"""The stage: which fields to train, side by side, and none holding up another."""

import itertools
import logging

from lithodask.config.base import suggest
from lithodask.errors import explain, stops_the_run
from lithodask.stages.fields import Field, Fields
from lithodask.stages.job import Job, Problem
from lithodask.store.layout import CHECKPOINTS

_PRIORITY_STEP = 4  # above any urgency within a field, so that fields finish and free memory


def train(job: Job) -> None:
    fields = Fields(job.config, job.store)
    for name in job.config.fields.keys() - fields.by_name.keys():
        hint = suggest(name, list(fields.by_name))
        job.problems.append(Problem(f"fields.{name}", f"no well is in it; {hint}", left_out=False))
    stale = [field for field in fields.by_name.values() if fields.why_train(field)]
    failures = _train_all(job, stale) if stale else []
    job.problems.extend(failures)
    job.counts["fields_trained"] = len(stale) - len(failures)
    if not failures:
        job.store.folder.clear(CHECKPOINTS)


def _train_all(job: Job, stale: list[Field]) -> list[Problem]:
    from lithodask.cluster.tasks import Tasks
    from lithodask.search.training import step_count
    from lithodask.stages.train.field import train_and_store

    total, done = sum(step_count(field.settings) for field in stale), itertools.count(1)
    job.progress("Training", 0, total)

    def attempt(number: int) -> Problem | None:
        try:
            train_and_store(
                job,
                stale[number],
                -number * _PRIORITY_STEP,
                lambda: job.progress("Training", next(done), total),
            )
        except Exception as error:
            if stops_the_run(error) or job.client.status != "running":
                raise
            logging.getLogger(__name__).debug("training failed", exc_info=True)
            return Problem(f"field {stale[number].name}", f"not trained: {explain(error)}")
        return None

    tasks = Tasks(job.client)
    # A field in flight holds its samples, so their number follows the size of the cluster.
    outcomes = dict(tasks.side_by_side(attempt, range(len(stale)), max(2, tasks.threads)))
    job.progress("Training", total, total)
    return [problem for _, problem in sorted(outcomes.items()) if problem]
