"""What `compare` and `sweep` share: their fields, and the tables that they show."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from lithodask.cluster.tasks import Tasks
from lithodask.errors import ConfigError, LithodaskError
from lithodask.ingest import ingest
from lithodask.job import Job, Problem
from lithodask.project.advice import advice, refusal
from lithodask.project.field import Field
from lithodask.project.train import with_lenders_checked
from lithodask.report.update import report
from lithodask.settings import suggest


@dataclass(frozen=True)
class TextTable:
    field: str
    title: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class ExperimentResult:
    tables: list[TextTable]
    folder: str
    notes: list[str]
    problems: list[Problem]


def labelled_fields(job: Job, names: Sequence[str], setting: str) -> list[Field]:
    """The named fields, or all that have labels, after bringing `wells/` up to date."""
    from lithodask.project.train_field import check_labels

    with job.timing("ingest"):
        ingest(job)
    found = with_lenders_checked(job)
    fields = {name: field for name, field in found.by_name.items() if field.candidates}
    if not fields:
        raise LithodaskError("no well has labels: give an input a `label`, or add `labels` tables")
    for name in names:
        if name not in fields:
            raise ConfigError(
                f"{setting}: '{name}' is no field with labels; {suggest(name, list(fields))}"
            )
    chosen = []
    for field in (fields[name] for name in dict.fromkeys(names or fields)):
        if problem := refusal(field):
            job.problems.append(problem)
            continue
        with contextlib.suppress(LithodaskError):  # the experiment meets the same fault, and says
            field, _ = check_labels(job, Tasks(job.client), found, field)
        job.problems += advice(field, job.config)
        chosen.append(field)
    return chosen


def publish(job: Job, folder: str, title: str, tables: Iterable[TextTable]) -> None:
    """Leave the tables for the report, and refresh it if there is one."""
    summary = {"title": title, "tables": [asdict(table) for table in tables]}
    job.store.folder.write_json(f"{folder}/summary.json", summary)
    if job.store.folder.exists("report/index.html"):
        report(job)
