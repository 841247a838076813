"""The papers' experiments: how rows are split and removed, and how a split is scored."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lithodask.cluster.tasks import Pending, Tasks
from lithodask.config.experiments import Compare
from lithodask.config.learning import Learning, Validation
from lithodask.digests import derive_seed
from lithodask.learn.arrays import Array
from lithodask.learn.classes import UNLABELLED, Classes
from lithodask.search.contenders import Answers, contender_answers
from lithodask.search.folds import Folding, assign_folds
from lithodask.search.rows import Samples
from lithodask.search.scoring import score_answers
from lithodask.search.study import Table

EIGHTY_TWENTY = Folding("rows", 5)
TUNED = "tuned"
"""No removal before the model's own."""


@dataclass(frozen=True)
class Experiment:
    model: str
    outliers: str
    folding: Folding
    number: int
    """Which repeat of a random split, or which fold of wells."""

    @property
    def protocols(self) -> tuple[str, ...]:
        """One fit on a random split serves two: the paper's leaves outliers out of the test too."""
        return ("paper", "rows") if self.folding == EIGHTY_TWENTY else ("wells",)


def plan_experiments(compare: Compare, models: list[str], by_wells: Folding) -> list[Experiment]:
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


def paper_outliers(samples: Samples, lof: Array, way: str, share: float, seed: int) -> Array:
    """As in the paper: the top share of all labelled rows, whatever their class."""
    labelled = np.flatnonzero(samples.label >= 0)
    removed = np.zeros(len(samples.label), bool)
    if way in ("none", TUNED):
        return removed
    if way == "lof":
        scores = lof[labelled]
    else:
        from sklearn.ensemble import IsolationForest

        readings = samples.readings[labelled]
        scores = -IsolationForest(random_state=seed).fit(readings).score_samples(readings)
    removed[labelled[np.argsort(-scores, kind="stable")[: int(share * len(labelled))]]] = True
    return removed


def _test_rows(samples: Samples, experiment: Experiment, seed: int) -> Array:
    if experiment.folding == EIGHTY_TWENTY:
        fold = assign_folds(samples, EIGHTY_TWENTY, derive_seed(seed, "split", experiment.number))
        return np.flatnonzero(fold == 0)
    return np.flatnonzero(assign_folds(samples, experiment.folding, seed) == experiment.number)


def _hidden(samples: Samples, test: Array, removed: Array) -> Samples:
    label, weight = samples.label.copy(), samples.weight.copy()
    for rows in (test, removed):
        label[rows], weight[rows] = UNLABELLED, 0
    return replace(samples, label=label, weight=weight)


def run_experiment(
    tasks: Tasks, experiment: Experiment, table: Table, removed: Pending, settings: Learning
) -> Pending:
    """The model is tuned on the training part alone, by folds of the same kind as the split."""
    test = tasks.submit(_test_rows, table.samples, experiment, settings.seed)
    inner = Validation.model_validate(
        {**settings.validation.model_dump(), "split": experiment.folding.split}
    )
    seed = derive_seed(settings.seed, experiment.number)
    own = settings.model_copy(update={"validation": inner, "seed": seed})
    blind = replace(table, samples=tasks.submit(_hidden, table.samples, test, removed))
    return contender_answers(tasks, experiment.model, blind, own, test)


def score_splits(
    results: list[Answers], samples: Samples, skipped: Array | None, classes: Classes, wells: list
) -> dict[str, Any]:
    """Scores over all the splits together, and of each."""
    scored = samples.whole & (samples.label >= 0) & (True if skipped is None else ~skipped)

    def scores(parts: list[Answers]) -> dict[str, Any]:
        rows, answer = (np.concatenate([p[name] for p in parts]) for name in ("rows", "answer"))
        answer, rows = answer[scored[rows]], rows[scored[rows]]
        return score_answers(answer, samples.label[rows], classes, samples.well[rows], wells)

    splits = [{**scores([p]), "chosen": p["chosen"]} for p in results if scored[p["rows"]].any()]
    return {**scores(results), "splits": splits}
