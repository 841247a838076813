"""`lithodask status` and `--dry-run`: what the store holds, and what a run would do and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from lithodask.stages.fields import Fields
from lithodask.stages.ingest import FileRecord, file_records, pending
from lithodask.stages.job import Job, Problem
from lithodask.stages.predict import plan_predictions
from lithodask.stages.report import stale_pages
from lithodask.stages.run import STAGES
from lithodask.stages.summary import FieldSummary, summarise


@dataclass(frozen=True)
class Step:
    stage: str
    subject: str
    why: str


@dataclass(frozen=True)
class Status:
    fields: list[FieldSummary]
    stale: list[Step]
    problems: list[Problem]
    files: list[FileRecord]


def status(job: Job, stages: Sequence[str] = tuple(STAGES)) -> Status:
    """Writes nothing and starts no cluster. What unread files will set off cannot be known yet."""
    job.store.check()
    stale = [Step("ingest", subject, why) for subject, why in pending(job)]
    fields = Fields(job.config, job.store)
    training = {name: why for name, f in fields.by_name.items() if (why := fields.why_train(f))}
    stale += [Step("train", f"field {name}", why) for name, why in training.items()]
    waiting = {
        name
        for name, field in fields.by_name.items()
        if (field.settings.model_from or name) in training and not field.settings.model_id
    }
    stale += [Step("predict", f"field {name}", "it gets a new model") for name in sorted(waiting)]
    plan = plan_predictions(job, fields)
    stale += [
        Step("predict", f"well {order.key[1]} of field {order.key[0]}", order.why)
        for order in plan.orders
        if order.key[0] not in waiting
    ]
    if not stale and "report" in stages and (pages := stale_pages(job, fields)):
        stale.append(Step("report", f"{pages:,} pages", "they are missing or out of date"))
    passing = {f"field {name}" for name in waiting}
    problems = job.problems + [p for p in plan.problems if p.subject not in passing]
    stale = [step for step in stale if step.stage in stages]
    return Status(summarise(fields, job.store), stale, problems, file_records(job.store))
