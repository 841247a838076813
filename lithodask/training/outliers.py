"""Tuning which outliers to leave out of training."""

import numpy as np

from lithodask.arrays import Array
from lithodask.models.base import Level, Parameters
from lithodask.models.extra_trees import ExtraTrees
from lithodask.training.cross_validation import CrossValidation, Folds, Removal
from lithodask.training.grid import SearchFold
from lithodask.training.scoring import SearchResults

# A small flat forest tells the candidates apart at a fraction of the real one's cost.
SMALL_FOREST: Parameters = {
    "n_estimators": 20,
    "max_features": 0.25,
    "max_depth": None,
    "min_samples_split": 5,
    "max_samples": 3000,
}


def compile_trees() -> None:
    """After an install, one worker can do this while the others compile what comes before it."""
    from lithodask.kernels.extra_trees import grow_forest

    features = np.eye(2, dtype=np.float32)
    grow_forest(features, np.arange(2), 2, SMALL_FOREST | {"n_estimators": 1}, 0).mean(features)


def _score_removals(folds: Folds, fold: int, removals: list[Removal]) -> Array:
    flat, tallies = Level("flat", np.arange(len(folds.data.classes.names))), []
    for removal in removals:
        own = SearchFold.of(folds, flat, fold, removal, None)
        seed = own.options.seed_for("outliers")
        tallies.append(own.score(ExtraTrees, ExtraTrees.Settings(), [SMALL_FOREST], seed))
    return np.vstack(tallies)


def _score_all(cv: CrossValidation, removals: list[Removal]) -> Array:
    # All else waits for this search, so its tasks are short enough to end together.
    batches = [removals[part] for part in cv.tasks.parts(len(removals), 4 / cv.plan.folds)]
    futures = [
        [cv.tasks.submit(_score_removals, cv.folds, n, b) for b in batches] for n in cv.numbers
    ]
    return np.stack([np.vstack(fold) for fold in cv.tasks.result(futures)], axis=1)


def search_outliers(
    cv: CrossValidation, neighbors: list[int], contaminations: list[float]
) -> SearchResults:
    """Score each k with each share. Removing nothing, where it is a candidate, comes first."""
    removals = [Removal()] * (0 in contaminations)
    removals += [Removal(k, share) for k in neighbors for share in contaminations if share]
    tallies = cv.tasks.checkpointed_here("outliers", _score_all, cv, removals)
    return SearchResults([vars(removal) for removal in removals], tallies)


def best_removal(results: SearchResults, without: int | None = None) -> Removal:
    """Where removing nothing is a candidate, rows are removed only for a clear gain."""
    may_keep_all = not results.candidates[0]["contamination"]
    return Removal(**(results.clear_best(without) if may_keep_all else results.best(without)))
