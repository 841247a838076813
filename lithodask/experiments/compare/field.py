"""Running the experiments of each field."""

import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lithodask import __version__
from lithodask.cluster.tasks import Future, Tasks
from lithodask.config.experiments import Compare
from lithodask.config.learning import Learning
from lithodask.config.schema import merged
from lithodask.digests import digest
from lithodask.experiments.compare.protocols import (
    Experiment,
    paper_outliers,
    plan_experiments,
    run_experiment,
    score_splits,
)
from lithodask.experiments.compare.tables import FieldResults
from lithodask.experiments.compare.validation_curves import NEIGHBORS, validation_curves
from lithodask.job import Job
from lithodask.project.field import Field
from lithodask.project.train_field import training_set
from lithodask.store.array_files import StoredCheckpoints
from lithodask.training.cross_validation import CrossValidation, plan_for
from lithodask.training.samples import TrainingSet

CHECKPOINTS = "state/compare"


def _with(settings: Learning, changes: dict[str, Any]) -> Learning:
    return type(settings).model_validate(merged(settings.model_dump(), changes))


@dataclass(frozen=True)
class _View:
    """A field as one kind of model sees it."""

    settings: Learning
    data: Future[TrainingSet]
    removed: dict[str, Any]


def _view(job: Job, tasks: Tasks, field: Field, settings: Learning, ways: set[str]) -> _View:
    compare = job.config.compare
    extra = NEIGHBORS if compare.validation_curves and not settings.features.context else []
    neighbors = sorted({*settings.outliers.neighbors, compare.neighbors, *extra})
    wide = _with(settings, {"outliers": {"neighbors": neighbors}})
    data = training_set(job, tasks, field, field.labelled, wide)
    removed = {way: tasks.submit(paper_outliers, data, way, compare, settings.seed) for way in ways}
    return _View(settings, data, removed)


def _curves(tasks: Tasks, view: _View, compare: Compare) -> list[dict[str, Any]]:
    points = []
    for split in dict.fromkeys("wells" if p == "wells" else "rows" for p in compare.protocols):
        settings = _with(view.settings, {"validation": {"split": split}})
        cv = CrossValidation.of(tasks, view.data, settings)
        found = validation_curves(cv, compare, settings.search.of("extra_trees"))
        points += [{"split": cv.plan.split, **point} for point in found]
    return points


def _scores(
    tasks: Tasks, answers: dict[Experiment, Any], views: dict[str, _View], compare: Compare
) -> dict[tuple[str, str, str], dict]:
    """By model, way of removing outliers, and protocol."""
    splits = defaultdict(list)
    for experiment, answered in answers.items():
        for protocol in experiment.protocols:
            if protocol in compare.protocols and answered is not None:
                splits[experiment.model, experiment.outliers, protocol].append(answered)
    scores: dict[tuple[str, str, str], dict] = {}
    for (model, way, protocol), results in splits.items():
        skipped = views[model].removed[way] if protocol == "paper" else None
        scores[model, way, protocol] = tasks.call(score_splits, results, views[model].data, skipped)
    return scores


def compare_field(
    job: Job, field: Field, models: list[str], progress: Callable[[int, int], None]
) -> FieldResults:
    """Score each of the models under each protocol. A killed run resumes where it was."""
    compare, tasks = job.config.compare, Tasks(job.client)
    ways = {*compare.outliers, "tuned"}
    plain = _view(job, tasks, field, _with(field.settings, {"features": {"context": False}}), ways)
    views = dict.fromkeys(models, plain)
    if "lithodask" in models:
        views["lithodask"] = _view(job, tasks, field, field.settings, ways)
    by_wells, _ = tasks.call(plan_for, plain.data, "wells", compare.well_folds)
    experiments = plan_experiments(compare, models, by_wells)
    done = itertools.count(1)
    identity = digest(
        field.name, field.model_settings, field.trained_on, compare.model_dump(), __version__
    )
    checkpoints = StoredCheckpoints(job.store.folder, f"{CHECKPOINTS}/{identity}")
    resuming = Tasks(job.client, checkpoints, tasks.call(checkpoints.readable))

    def drive(experiment: Experiment) -> Any:
        view = views[experiment.model]
        removed = view.removed[experiment.outliers]
        arguments = tasks, experiment, view.data, removed, view.settings
        try:
            answers = resuming.checkpointed(digest(experiment), run_experiment, *arguments)
            tasks.call(len, answers)  # waits, and leaves the answers where they are
        except Exception as error:
            subject = f"field {field.name}, {experiment.model}, {experiment.folding.split} split"
            job.leave_out(f"{subject} {experiment.number + 1}", "not scored", error)
            answers = None
        progress(next(done), len(experiments))
        return answers

    progress(0, len(experiments))
    answers = dict(tasks.map_in_threads(drive, reversed(experiments), 2 * tasks.threads + 2))
    scores = _scores(tasks, {each: answers[each] for each in experiments}, views, compare)
    curves = _curves(tasks, plain, compare) if compare.validation_curves else []
    return FieldResults(field.name, by_wells.note, scores, curves)
