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
    """Where removing nothing is a candidate, rows are removed only for a clear gain."""
    may_keep_all = not trials.candidates[0]["contamination"]
    return trials.clear_best(without) if may_keep_all else trials.best(without)
