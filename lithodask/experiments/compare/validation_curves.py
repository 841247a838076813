"""The first paper's validation curves: LOF's two settings and the forests' four, one at a time."""

from collections.abc import Iterator
from typing import Any

from lithodask.config.experiments import Compare
from lithodask.models.base import ModelSettings
from lithodask.models.extra_trees import ExtraTrees
from lithodask.training.cross_validation import CrossValidation, Removal
from lithodask.training.grid import grid_search
from lithodask.training.outliers import search_outliers
from lithodask.training.scoring import SearchResults

NEIGHBORS = [2, 3, 5, 10, 20, 50]
CONTAMINATIONS = [0.0, 0.01, 0.02, 0.05, 0.1, 0.2]
_FOREST_BASE = {"n_estimators": 100, "max_features": 0.4, "max_depth": 25, "min_samples_split": 2}
_FOREST_VALUES: dict[str, list[Any]] = {
    "n_estimators": [5, 10, 25, 50, 100, 200],
    "max_features": [0.15, 0.4, 0.7, 1.0],
    "max_depth": [3, 5, 10, 15, 20, 25],
    "min_samples_split": [2, 5, 10, 20, 40],
}


def _points(part: str, names: list[str], trials: SearchResults) -> Iterator[dict[str, Any]]:
    accuracy, spread = trials.accuracy(), trials.fold_accuracy().std(axis=1)
    for at, (name, candidate) in enumerate(zip(names, trials.candidates, strict=True)):
        point = {"part": part, "parameter": name, "value": float(candidate[name])}
        yield {**point, "accuracy": float(accuracy[at]), "spread": float(spread[at])}


def validation_curves(
    cv: CrossValidation, compare: Compare, forest: ModelSettings
) -> list[dict[str, Any]]:
    points: list[dict[str, Any]] = []
    for name, trials in (
        ("neighbors", search_outliers(cv, NEIGHBORS, [compare.contamination])),
        ("contamination", search_outliers(cv, [compare.neighbors], CONTAMINATIONS)),
    ):
        points += _points("LOF", [name] * len(trials.candidates), trials)
    base = {**forest.first, **_FOREST_BASE}
    varied = [(name, value) for name, values in _FOREST_VALUES.items() for value in values]
    candidates = [{**base, name: value} for name, value in varied]
    for part, trials in grid_search(cv, ExtraTrees, forest, candidates, Removal()).items():
        points += _points(part, [name for name, _ in varied], trials)
    return points
