"""`lithodask compare`: the two papers' experiments on each field's labelled wells."""

import importlib.util

from lithodask.cluster.tasks import Tasks
from lithodask.commands.run import writing
from lithodask.errors import import_extra
from lithodask.experiments.compare.field import CHECKPOINTS, compare_field
from lithodask.experiments.compare.tables import (
    FieldResults,
    headline_tables,
    result_files,
    text_tables,
)
from lithodask.experiments.results import ExperimentResult, labelled_fields, publish
from lithodask.job import Job, Problem

FOLDER = "compare"


def _available_models(job: Job) -> list[str]:
    compare = job.config.compare
    models: list[str] = list(dict.fromkeys(compare.models))
    if "xgboost" in models and not importlib.util.find_spec("xgboost"):
        if "models" in compare.model_fields_set:
            import_extra("xgboost", "xgboost")
        models.remove("xgboost")
        hint = 'not compared: in the lithodask checkout, run pip install ".[xgboost]"'
        job.problems.append(Problem("xgboost", hint, left_out=False))
    return models


def compare(job: Job) -> ExperimentResult:
    models = _available_models(job)
    with writing(job, "compare"):
        fields = labelled_fields(job, job.config.compare.fields, "compare.fields")

        def attempt(number: int) -> FieldResults | None:
            field = fields[number]
            try:
                return compare_field(
                    job,
                    field,
                    models,
                    lambda *count: job.progress(f"Comparing {field.name}", *count),
                )
            except Exception as error:
                job.leave_out(f"field {field.name}", "not compared", error)
                return None

        with job.timing("compare"):
            outcomes = dict(Tasks(job.client).map_in_threads(attempt, range(len(fields)), 2))
        results = [found for _, found in sorted(outcomes.items()) if found]
        tables = [table for found in results for table in text_tables(found)]
        if results:
            for name, data in result_files(results).items():
                job.store.folder.write(f"{FOLDER}/{name}", data)
            job.store.folder.clear(CHECKPOINTS)
            publish(job, FOLDER, "Comparison of models", tables)
    notes = ["The other scores are in the results folder, and in `lithodask report`."]
    return ExperimentResult(
        headline_tables(results),
        job.store.folder.shown_path(FOLDER),
        notes if results else [],
        job.problems,
    )
