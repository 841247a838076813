"""`lithodask run`, and what every command that writes to the store does around its work."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lithodask.commands.record import recording
from lithodask.errors import LithodaskError
from lithodask.ingest import ingest
from lithodask.job import Job, Problem
from lithodask.project.field import penalty_bytes
from lithodask.project.fields import Fields
from lithodask.project.predict import plan_predictions, predict
from lithodask.project.summary import FieldSummary, summarise
from lithodask.project.train import train
from lithodask.report.update import report
from lithodask.store.files import SCRATCH

STAGES = ("ingest", "train", "predict", "report")


@dataclass(frozen=True)
class RunResult:
    fields: list[FieldSummary]
    problems: list[Problem]
    counts: dict[str, int]
    seconds: dict[str, float]


@contextlib.contextmanager
def writing(job: Job, command: str) -> Iterator[None]:
    """Hold the store, and leave a record of the run."""
    config = job.config
    for settings in (config, *config.fields.values()):
        penalty_bytes(config, settings)  # a wrong path is a fault of the config: touch nothing
    # The work stops first, so that the record has the reason and no task outlives the lock.
    with job.holding_store(command), recording(job, command), job:
        job.store.folder.clear(SCRATCH)
        yield


def run(job: Job, stages: Sequence[str] = STAGES) -> RunResult:
    if "ingest" not in stages and not job.store.check():
        raise LithodaskError(
            "the store has no wells yet: use `lithodask run` or `lithodask ingest`"
        )
    with writing(job, stages[0] if len(stages) == 1 else "run"):
        fields = plan = None  # each stage hands on what it has worked out
        if "ingest" in stages:
            with job.timing("ingest"):
                ingest(job)
        if "train" in stages:
            with job.timing("train"):
                fields = train(job)
        if "predict" in stages:
            with job.timing("predict"):
                plan = predict(job, fields)
                fields = plan.fields
        fields = fields or Fields(job.config, job.store)
        if "report" in stages:
            with job.timing("report"):
                report(job, plan or plan_predictions(job, fields))
        summaries = summarise(fields, job.store)
    return RunResult(summaries, job.problems, job.counts, job.seconds)
