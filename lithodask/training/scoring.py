"""Scoring answers against labels, and keeping the scores of a search's candidates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lithodask.arrays import Array
from lithodask.models.answer import RARE_SHARE
from lithodask.wells.classes import Classes

CALIBRATION_BINS = 15
THIN_BED = 2.0  # metres


def tally(answer: Array, truth: Array, weights: Array | None = None) -> list[float]:
    """The weight of the right answers, and of all."""
    weights = np.ones(len(truth)) if weights is None else weights.astype(float)
    return [float(weights[answer == truth].sum()), float(weights.sum())]


@dataclass(frozen=True)
class SearchResults:
    candidates: list[dict[str, Any]]
    tallies: Array
    """Of shape (candidates, folds, 2): the weight of the right answers, and of all."""
    history: dict[str, Any] = field(default_factory=dict)

    def accuracy(self, without: int | None = None) -> Array:
        """Each candidate's, over all folds but the one numbered `without`."""
        used = np.arange(self.tallies.shape[1]) != without
        right, total = self.tallies[:, used].sum(axis=1).T
        return right / np.maximum(total, 1e-12)

    def fold_accuracy(self) -> Array:
        return self.tallies[..., 0] / np.maximum(self.tallies[..., 1], 1e-12)

    def best(self, without: int | None = None) -> dict[str, Any]:
        """The first of the best. A fold's own score must have no say in what is scored on it."""
        return self.candidates[int(self.accuracy(without).argmax())]

    def clear_best(self, without: int | None = None) -> dict[str, Any]:
        """The first candidate, unless the best one's gain stands clear of its spread over folds."""
        accuracy = self.fold_accuracy()[:, np.arange(self.tallies.shape[1]) != without]
        gains = accuracy[self.accuracy(without).argmax()] - accuracy[0]
        is_clear = len(gains) > 1 and gains.mean() > 2 * gains.std(ddof=1) / len(gains) ** 0.5
        return self.best(without) if is_clear else self.candidates[0]

    def summary(self) -> dict[str, Any]:
        return {
            "candidates": self.candidates,
            "accuracy": self.accuracy().round(5).tolist(),
            "fold_accuracy": self.fold_accuracy().round(5).tolist(),
            **self.history,
        }


def calibration_error(confidence: Array, right: Array) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def mean_and_error(values: Array, weights: Array) -> tuple[float, float]:
    """The weighted mean of one value for each well, and its standard error; NaN for one well."""
    shares = weights / weights.sum()
    mean, count = shares @ values, len(values)
    variance = shares**2 @ (values - mean) ** 2 * count / (count - 1) if count > 1 else np.nan
    return float(mean), float(np.sqrt(variance))


def weighted_means(values: Array, part: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """The mean of the values in each part, such as a well, and that part's total weight."""
    which = np.unique(part, return_inverse=True)[1]
    totals = np.bincount(which, weights)
    return np.bincount(which, values if weights is None else values * weights) / totals, totals


def accuracy_interval(
    right: Array, well: Array, weights: Array | None = None
) -> list[float] | None:
    """Where the accuracy on many such wells lies, with 90% confidence; None for one well.

    The samples of a well err together, so the wells are what is counted.
    """
    from scipy.special import stdtrit

    accuracies, counts = weighted_means(right, well, weights)
    if len(counts) < 2:
        return None
    mean, error = mean_and_error(accuracies, counts)
    reach = float(stdtrit(len(counts) - 1, 0.95)) * error
    return [max(0.0, mean - reach), min(1.0, mean + reach)]


def thin_bed_scores(
    answer: Array, truth: Array, well: Array, middle: Array, thickness: Array
) -> dict[str, int]:
    """From samples in order of well and depth: counts of the thin beds of rare classes.

    A labelled bed is `found`, and a predicted one `confirmed`, if the two agree anywhere in it.
    """
    shares = np.bincount(truth, minlength=answer.max() + 1) / len(truth)
    is_apart = (np.diff(well) != 0) | (np.diff(middle) > thickness[1:] + thickness[:-1])

    def count(classes: Array) -> tuple[int, int]:
        tops = np.flatnonzero(np.append(True, is_apart | (np.diff(classes) != 0)))
        is_thin = np.add.reduceat(thickness, tops) <= THIN_BED
        counted = is_thin & (shares[classes[tops]] < RARE_SHARE) & (classes[tops] >= 0)
        return int(counted.sum()), int(np.logical_or.reduceat(answer == truth, tops)[counted].sum())

    names = ("labelled", "found", "predicted", "confirmed")
    return dict(zip(names, (*count(truth), *count(answer)), strict=True))


def score_answers(
    answer: Array,
    truth: Array,
    classes: Classes,
    well: Array,
    well_names: Sequence[str],
    confidence: Array | None = None,
    costs: Array | None = None,
) -> dict[str, Any]:
    """As JSON values. Macro-F1 is over the classes that are true or answered somewhere."""
    count = len(classes.names)
    pairs = truth.astype(int) * count + answer
    confusion = np.bincount(pairs, minlength=count**2).reshape(count, count)
    hits, support, answered = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    f1 = 2 * hits / np.maximum(1, support + answered)
    group = np.unique(classes.groups, return_inverse=True)[1]
    right = answer == truth
    well_samples, well_hits = np.bincount(well), np.bincount(well, right)
    return {
        "samples": len(truth),
        "accuracy": float(right.mean()),
        "commonest_class_accuracy": float(support.max() / len(truth)),
        "macro_f1": float(f1[support + answered > 0].mean()),
        "coarse_accuracy": float((group[answer] == group[truth]).mean()),
        "calibration_error": None if confidence is None else calibration_error(confidence, right),
        "penalty": None if costs is None else float(costs[truth, answer].mean()),
        "confusion": confusion.tolist(),
        "classes": {
            name: {
                "samples": int(support[at]),
                "recall": float(hits[at] / support[at]) if support[at] else None,
                "precision": float(hits[at] / answered[at]) if answered[at] else None,
                "f1": float(f1[at]),
            }
            for at, name in enumerate(classes.names)
        },
        "wells": {
            well_names[at]: {
                "samples": int(well_samples[at]),
                "accuracy": float(well_hits[at] / well_samples[at]),
            }
            for at in np.flatnonzero(well_samples).tolist()
        },
    }
