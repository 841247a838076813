"""Running the experiments of each field."""

import importlib.util
import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithodask import __version__
from lithodask.cluster.tasks import Tasks
from lithodask.config.experiments import Compare
from lithodask.config.learning import Learning
from lithodask.config.schema import merged
from lithodask.digests import digest
from lithodask.errors import import_extra
from lithodask.search.folds import plan_folds
from lithodask.search.protocols import (
    Experiment,
    paper_outliers,
    plan_experiments,
    run_experiment,
    score_splits,
)
from lithodask.search.study import Table, open_study
from lithodask.search.validation_curves import NEIGHBORS, validation_curves
from lithodask.stages.compare.tables import FieldResults, headline_tables, result_files, text_tables
from lithodask.stages.experiments import Findings, labelled_fields, publish
from lithodask.stages.fields import Field
from lithodask.stages.job import Job, Problem
from lithodask.stages.run import writing
from lithodask.stages.train.checkpoints import StoredCheckpoints
from lithodask.stages.train.samples import gather_table

FOLDER = "compare"
CHECKPOINTS = "state/compare"


def _with(settings: Learning, changes: dict[str, Any]) -> Learning:
    return type(settings).model_validate(merged(settings.model_dump(), changes))


@dataclass(frozen=True)
class _Bench:
    """A field as one kind of model sees it."""

    settings: Learning
    table: Table
    removed: dict[str, Any]


def _bench(job: Job, tasks: Tasks, field: Field, settings: Learning, ways: set[str]) -> _Bench:
    compare = job.config.compare
    extra = NEIGHBORS if compare.validation_curves and not settings.features.context else []
    neighbors = sorted({*settings.outliers.neighbors, compare.neighbors, *extra})
    wide = _with(settings, {"outliers": {"neighbors": neighbors}})
    table = gather_table(tasks, job.store, field.labelled, wide)
    lof = tasks.submit(np.take, table.outlier_scores, neighbors.index(compare.neighbors), 1)
    removed = {
        way: tasks.submit(
            paper_outliers, table.samples, lof, way, compare.contamination, settings.seed
        )
        for way in ways
    }
    return _Bench(settings, table, removed)


def _curves(tasks: Tasks, bench: _Bench, compare: Compare) -> list[dict[str, Any]]:
    points = []
    for split in dict.fromkeys("wells" if p == "wells" else "rows" for p in compare.protocols):
        study = open_study(
            tasks, bench.table, _with(bench.settings, {"validation": {"split": split}})
        )
        found = validation_curves(study, compare, bench.settings.search.extra_trees)
        points += [{"split": study.folding.split, **point} for point in found]
    return points


def _scores(
    tasks: Tasks, answers: dict[Experiment, Any], benches: dict[str, _Bench], compare: Compare
) -> dict[tuple[str, str, str], dict]:
    """By model, way of removing outliers, and protocol."""
    splits = defaultdict(list)
    for experiment, answered in answers.items():
        for protocol in experiment.protocols:
            if protocol in compare.protocols and answered is not None:
                splits[experiment.model, experiment.outliers, protocol].append(answered)
    scores: dict[tuple[str, str, str], dict] = {}
    for (model, way, protocol), results in splits.items():
        table = benches[model].table
        skipped = benches[model].removed[way] if protocol == "paper" else None
        scores[model, way, protocol] = tasks.call(
            score_splits, results, table.samples, skipped, table.classes, table.wells
        )
    return scores


def _compare_field(
    job: Job, field: Field, models: list[str], progress: Callable[[int, int], None]
) -> FieldResults:
    compare, tasks = job.config.compare, Tasks(job.client)
    ways = {*compare.outliers, "tuned"}
    plain = _bench(job, tasks, field, _with(field.settings, {"features": {"context": False}}), ways)
    benches = dict.fromkeys(models, plain)
    if "lithodask" in models:
        benches["lithodask"] = _bench(job, tasks, field, field.settings, ways)
    by_wells = tasks.call(plan_folds, plain.table.samples, "wells", compare.well_folds)
    experiments = plan_experiments(compare, models, by_wells)
    done = itertools.count(1)
    identity = digest(
        field.name, field.model_settings, field.trained_on, compare.model_dump(), __version__
    )
    checkpoints = StoredCheckpoints(job.store.folder, f"{CHECKPOINTS}/{identity}")
    resuming = Tasks(job.client, checkpoints, tasks.call(checkpoints.sound))

    def drive(experiment: Experiment) -> Any:
        bench = benches[experiment.model]
        removed = bench.removed[experiment.outliers]
        arguments = tasks, experiment, bench.table, removed, bench.settings
        try:
            answers = resuming.kept(digest(experiment), run_experiment, *arguments)
            tasks.call(len, answers)  # waits, and leaves the answers where they are
        except Exception as error:
            subject = f"field {field.name}, {experiment.model}, {experiment.folding.split} split"
            job.leave_out(f"{subject} {experiment.number + 1}", "not scored", error)
            answers = None
        progress(next(done), len(experiments))
        return answers

    progress(0, len(experiments))
    answers = dict(tasks.side_by_side(drive, reversed(experiments), 2 * tasks.threads + 2))
    scores = _scores(tasks, {each: answers[each] for each in experiments}, benches, compare)
    curves = _curves(tasks, plain, compare) if compare.validation_curves else []
    return FieldResults(field.name, by_wells.note, scores, curves)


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


def compare(job: Job) -> Findings:
    models = _available_models(job)
    with writing(job, "compare"):
        fields = labelled_fields(job, job.config.compare.fields, "compare.fields")

        def attempt(number: int) -> FieldResults | None:
            field = fields[number]
            try:
                return _compare_field(
                    job,
                    field,
                    models,
                    lambda *count: job.progress(f"Comparing {field.name}", *count),
                )
            except Exception as error:
                job.leave_out(f"field {field.name}", "not compared", error)
                return None

        with job.timing("compare"):
            outcomes = dict(Tasks(job.client).side_by_side(attempt, range(len(fields)), 2))
        results = [found for _, found in sorted(outcomes.items()) if found]
        tables = [table for found in results for table in text_tables(found)]
        if results:
            for name, data in result_files(results).items():
                job.store.folder.write(f"{FOLDER}/{name}", data)
            job.store.folder.clear(CHECKPOINTS)
            publish(job, FOLDER, "Comparison of models", tables)
    notes = ["The other scores are in the results folder, and in `lithodask report`."]
    return Findings(
        headline_tables(results),
        job.store.folder.path(FOLDER),
        notes if results else [],
        job.problems,
    )
