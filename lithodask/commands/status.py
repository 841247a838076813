"""`lithodask status` and `--dry-run`: what the store holds, and what a run would do and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lithodask.commands.run import STAGES
from lithodask.errors import ConfigError
from lithodask.ingest import FileRecord, file_records, pending
from lithodask.job import Job, Problem
from lithodask.project.advice import refusal
from lithodask.project.electrofacies import check_refits, why_fit
from lithodask.project.fields import Fields
from lithodask.project.predict import plan_predictions
from lithodask.project.summary import FieldSummary, summarise
from lithodask.project.train import training_problems
from lithodask.report.update import stale_pages
from lithodask.settings import suggest
from lithodask.wording import counted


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


def _check_lenders(job: Job, fields: Fields, is_behind: bool, dry_run: bool) -> Iterator[Problem]:
    """A `model_from` that names no field fails a dry run, unless unread files may be of it."""
    named = {source.field for source in job.config.inputs}
    known = sorted(filter(None, named | fields.by_name.keys()))
    for name, own in job.config.fields.items():
        lender, setting = own.lender, f"fields.{name}.model_from"
        if lender and lender not in known and not fields.models.ids(lender):
            if is_behind and None in named:
                reason = f"no field is called '{lender}', unless files that are not read yet are"
                yield Problem(setting, f"{reason} of it; `lithodask ingest` tells", left_out=False)
            elif dry_run:
                raise ConfigError(
                    f"{setting}: there is no field '{lender}'; {suggest(lender, known)}"
                )


def status(job: Job, stages: Sequence[str] = STAGES, dry_run: bool = False) -> Status:
    """Writes nothing and starts no cluster. What unread files will set off cannot be known yet."""
    job.store.check()
    with job.listing_once(job.store.folder):
        return _status(job, stages, dry_run)


def _status(job: Job, stages: Sequence[str], dry_run: bool) -> Status:
    stale = [Step("ingest", subject, why) for subject, why in pending(job)]
    fields = Fields(job.config, job.store, job.retrain)
    job.problems += _check_lenders(job, fields, bool(stale), dry_run)
    refusals = {name: refusal(field) for name, field in fields.by_name.items() if field.trains}
    training = {
        name: why
        for name, field in fields.by_name.items()
        if not refusals.get(name) and (why := fields.why_train(field))
    }
    stale += [Step("train", f"field {name}", why) for name, why in training.items()]
    waiting = {
        name
        for name, field in fields.by_name.items()
        if (owner := field.settings.model_from or name) in training
        and fields.lacks_model(fields.by_name[owner])
        and not field.settings.model_id
    }
    waiting |= {name for name, field in fields.by_name.items() if fields.lacks_copy(field)}
    stale += [Step("predict", f"field {name}", "it gets a new model") for name in sorted(waiting)]
    check_refits(job, fields)
    fitting = {name: why for name, field in fields.by_name.items() if (why := why_fit(job, field))}
    for name, why in fitting.items():
        stale.append(Step("train", f"the electrofacies of field {name}", why))
        stale.append(Step("predict", f"field {name}", "it gets new electrofacies"))
    plan = plan_predictions(job, fields)
    stale += [
        Step("predict", f"well {well.key[1]} of field {well.key[0]}", well.why)
        for well in plan.due
        if well.key[0] not in waiting and well.key[0] not in fitting
    ]
    if not stale and "report" in stages and (pages := stale_pages(job, plan)):
        stale.append(Step("report", counted(pages, "page"), "they are missing or out of date"))
    problems = job.problems + [p for name, p in plan.problems.items() if name not in waiting]
    problems += [
        p for name, own in plan.facies_problems.items() if name not in fitting for p in own
    ]
    problems += [*filter(None, refusals.values()), *training_problems(job, fields)]
    stale = [step for step in stale if step.stage in stages]
    return Status(summarise(fields, job.store), stale, problems, file_records(job.store))
