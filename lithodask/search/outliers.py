"""Tuning which outliers to leave out of training."""

import numpy as np

from lithodask.learn.arrays import Array
from lithodask.learn.coarse_to_fine import Level
from lithodask.search.grid import score_family
from lithodask.search.rows import Removal, Rows, Split
from lithodask.search.scoring import Trials
from lithodask.search.study import Study

# A small flat forest tells the candidates apart at a fraction of the real one's cost.
PROBE = {
    "n_estimators": 20,
    "max_features": 0.25,
    "max_depth": None,
    "min_samples_split": 5,
    "max_samples": 3000,
}
_STANDARD_ERRORS = 2


def _probe(
    features: Array, rows: Rows, classes: int, fold: int, removals: list[Removal], seed: int
) -> Array:
    flat = Level("flat", np.arange(classes))
    splits = [Split(fold, removal, searching=True) for removal in removals]
    return np.vstack([score_family(features, rows, flat, split, [PROBE], seed) for split in splits])


def removal_of(study: Study, candidate: dict) -> Removal:
    if not candidate["contamination"]:
        return Removal()
    return Removal(study.table.neighbors.index(candidate["neighbors"]), candidate["contamination"])


def search_outliers(study: Study, neighbors: list[int], contaminations: list[float]) -> Trials:
    """Removing nothing, where it is a candidate, comes first."""
    candidates: list[dict] = [{"neighbors": None, "contamination": 0.0}] * (0 in contaminations)
    candidates += [
        {"neighbors": k, "contamination": share}
        for k in neighbors
        for share in contaminations
        if share
    ]
    removals = [removal_of(study, candidate) for candidate in candidates]
    pending = [
        study.tasks.kept(
            f"outliers-{fold}",
            study.tasks.submit,
            _probe,
            study.table.features,
            study.rows,
            study.class_count,
            fold,
            removals,
            study.seed_for("outliers", fold),
        )
        for fold in study.folds
    ]
    return Trials(candidates, np.stack(study.tasks.result(pending), axis=1))


def best_removal(trials: Trials, without: int | None = None) -> dict:
    """Rows are removed only for a gain that stands clear of its spread over the folds."""
    best, first = trials.best(without), trials.candidates[0]
    if first["contamination"]:
        return best
    accuracy = trials.fold_accuracy()[:, np.arange(trials.tallies.shape[1]) != without]
    gains = accuracy[trials.candidates.index(best)] - accuracy[0]
    if len(gains) < 2:
        return first
    error = gains.std(ddof=1) / len(gains) ** 0.5
    return best if gains.mean() > _STANDARD_ERRORS * error else first
