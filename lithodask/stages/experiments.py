"""What `compare` and `sweep` share: their fields, and the tables that they show."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from lithodask.config.base import suggest
from lithodask.errors import ConfigError, LithodaskError
from lithodask.stages.fields import Field, Fields
from lithodask.stages.ingest import ingest
from lithodask.stages.job import Job, Problem
from lithodask.stages.report import report
from lithodask.stages.train.advice import advice


@dataclass(frozen=True)
class TextTable:
    field: str
    title: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Findings:
    tables: list[TextTable]
    folder: str
    notes: list[str]
    problems: list[Problem]


def labelled_fields(job: Job, names: Sequence[str], setting: str) -> list[Field]:
    """The named fields, or all that have labels, after bringing `wells/` up to date."""
    with job.timing("ingest"):
        ingest(job)
    fields = {n: f for n, f in Fields(job.config, job.store).by_name.items() if f.labelled}
    if not fields:
        raise LithodaskError("no well has labels: give an input a `label`, or add `labels` tables")
    for name in names:
        if name not in fields:
            raise ConfigError(
                f"{setting}: '{name}' is no field with labels; {suggest(name, list(fields))}"
            )
    chosen = [fields[name] for name in dict.fromkeys(names or fields)]
    job.problems += [note for field in chosen for note in advice(field)]
    return chosen


def publish(job: Job, folder: str, title: str, tables: Iterable[TextTable]) -> None:
    """Leave the tables for the report, and refresh it if there is one."""
    summary = {"title": title, "tables": [asdict(table) for table in tables]}
    job.store.folder.write_json(f"{folder}/summary.json", summary)
    if job.store.folder.exists("report/index.html"):
        report(job)
