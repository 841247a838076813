"""Tuning which outliers to leave out of training."""

from typing import Any

import numpy as np

from lithodask.learn.arrays import Array
from lithodask.learn.coarse_to_fine import Level
from lithodask.search.grid import score_family
from lithodask.search.rows import Removal, Rows, Split
from lithodask.search.scoring import Trials
from lithodask.search.study import Study

# A small flat forest tells the candidates apart at a fraction of the real one's cost.
PROBE: dict[str, Any] = {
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


def _probe_all(study: Study, removals: list[Removal]) -> Array:
    tasks, shared = study.tasks, (study.table.features, study.rows, study.class_count)
    # All else waits for this search, so its tasks are short enough to end together.
    batches = [removals[part] for part in tasks.parts(len(removals), 4 / len(study.folds))]
    pending = [
        [tasks.submit(_probe, *shared, fold, b, study.seed_for("outliers", fold)) for b in batches]
        for fold in study.folds
    ]
    return np.stack([np.vstack(fold) for fold in tasks.result(pending)], axis=1)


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
    return Trials(candidates, study.tasks.kept_here("outliers", _probe_all, study, removals))


def best_removal(trials: Trials, without: int | None = None) -> dict:
    """Where removing nothing is a candidate, rows are removed only for a clear gain."""
    may_keep_all = not trials.candidates[0]["contamination"]
    return trials.clear_best(without) if may_keep_all else trials.best(without)
