"""The papers' experiments: how rows are split and removed, and how a split is scored."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lithodask.arrays import Array
from lithodask.cluster.tasks import Future, Tasks
from lithodask.config.experiments import Compare
from lithodask.config.learning import Learning, Validation
from lithodask.digests import derive_seed
from lithodask.experiments.contenders import Answers, contender_answers
from lithodask.training.folds import FoldPlan, assign_folds
from lithodask.training.samples import TrainingSet
from lithodask.training.scoring import score_answers
from lithodask.wells.classes import UNLABELLED

EIGHTY_TWENTY = FoldPlan("rows", 5)
TUNED = "tuned"
"""No removal before the model's own."""


@dataclass(frozen=True)
class Experiment:
    model: str
    outliers: str
    folding: FoldPlan
    number: int
    """Which repeat of a random split, or which fold of wells."""

    @property
    def protocols(self) -> tuple[str, ...]:
        """One fit on a random split serves two: the paper's leaves outliers out of the test too."""
        return ("paper", "rows") if self.folding == EIGHTY_TWENTY else ("wells",)


def plan_experiments(compare: Compare, models: list[str], by_wells: FoldPlan) -> list[Experiment]:
    splits = [(EIGHTY_TWENTY, repeat) for repeat in range(compare.repeats)]
    splits += [(by_wells, fold) for fold in range(by_wells.folds)]
    experiments = [
        Experiment(
            model, TUNED if (model, folding) == ("lithodask", by_wells) else way, folding, at
        )
        for model in models
        for way in compare.outliers[: None if model == "coarse_to_fine" else 1]
        for folding, at in splits
    ]
    return [e for e in experiments if set(e.protocols) & set(compare.protocols)]


def paper_outliers(data: TrainingSet, way: str, compare: Compare, seed: int) -> Array:
    """As in the paper: the top share of all labelled rows, whatever their class."""
    samples, share = data.samples, compare.contamination
    labelled = np.flatnonzero(samples.label >= 0)
    removed = np.zeros(len(samples.label), bool)
    if way in ("none", TUNED):
        return removed
    if way == "lof":
        scores = data.outlier_scores[compare.neighbors][labelled]
    else:
        from sklearn.ensemble import IsolationForest

        readings = samples.readings[labelled]
        scores = -IsolationForest(random_state=seed).fit(readings).score_samples(readings)
    removed[labelled[np.argsort(-scores, kind="stable")[: int(share * len(labelled))]]] = True
    return removed


def _test_rows(data: TrainingSet, experiment: Experiment, seed: int) -> Array:
    samples = data.samples
    if experiment.folding == EIGHTY_TWENTY:
        fold = assign_folds(samples, EIGHTY_TWENTY, derive_seed(seed, "split", experiment.number))
        return np.flatnonzero(fold == 0)
    return np.flatnonzero(assign_folds(samples, experiment.folding, seed) == experiment.number)


def _without_labels(data: TrainingSet, test: Array, removed: Array) -> TrainingSet:
    label, weight = data.samples.label.copy(), data.samples.weight.copy()
    for rows in (test, removed):
        label[rows], weight[rows] = UNLABELLED, 0
    return replace(data, samples=replace(data.samples, label=label, weight=weight))


def run_experiment(
    tasks: Tasks,
    experiment: Experiment,
    data: Future[TrainingSet],
    removed: Future,
    settings: Learning,
) -> Future:
    """The model is tuned on the training part alone, by folds of the same kind as the split."""
    test = tasks.submit(_test_rows, data, experiment, settings.seed)
    inner = Validation.model_validate(
        {**settings.validation.model_dump(), "split": experiment.folding.split}
    )
    seed = derive_seed(settings.seed, experiment.number)
    own = settings.model_copy(update={"validation": inner, "seed": seed})
    blind = tasks.submit(_without_labels, data, test, removed)
    return contender_answers(tasks, experiment.model, blind, own, test)


def score_splits(
    results: list[Answers], data: TrainingSet, skipped: Array | None
) -> dict[str, Any]:
    """Scores over all the splits together, and of each."""
    samples, classes, wells = data.samples, data.classes, data.names
    scored = samples.whole & (samples.label >= 0) & (True if skipped is None else ~skipped)

    def scores(parts: list[Answers]) -> dict[str, Any]:
        rows, answer = (np.concatenate([p[name] for p in parts]) for name in ("rows", "answer"))
        answer, rows = answer[scored[rows]], rows[scored[rows]]
        return score_answers(answer, samples.label[rows], classes, samples.well[rows], wells)

    splits = [{**scores([p]), "chosen": p["chosen"]} for p in results if scored[p["rows"]].any()]
    return {**scores(results), "splits": splits}
