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
from lithodask.project.predict import predict
from lithodask.project.summary import FieldSummary, summarise
from lithodask.project.train import train
from lithodask.report.update import report
from lithodask.store.files import SCRATCH

STAGES = {"ingest": ingest, "train": train, "predict": predict, "report": report}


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


def run(job: Job, stages: Sequence[str] = tuple(STAGES)) -> RunResult:
    if "ingest" not in stages and not job.store.check():
        raise LithodaskError(
            "the store has no wells yet: use `lithodask run` or `lithodask ingest`"
        )
    with writing(job, stages[0] if len(stages) == 1 else "run"):
        for stage in stages:
            with job.timing(stage):
                STAGES[stage](job)
        fields = summarise(Fields(job.config, job.store), job.store)
    return RunResult(fields, job.problems, job.counts, job.seconds)
