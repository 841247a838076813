"""Choosing the blend and its calibration from the models' held-out predictions."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.config.learning import Features
from lithodask.models import KINDS
from lithodask.models.answer import Blend, answer, sharpen
from lithodask.models.base import Prediction
from lithodask.training.cross_validation import Folds
from lithodask.training.scoring import (
    SearchResults,
    accuracy_interval,
    mean_and_error,
    tally,
    weighted_means,
)

_POWERS = np.geomspace(0.2, 5, 57)
# An average of trees is usually less sure than it has reason to be.
_USUAL_GAP, _SPREAD_OF_GAPS = 0.05, 0.03
_MOST_LOSS = 0.01  # of accuracy, for favouring rare classes

Predictions = Mapping[str, Prediction]
"""Of one fold's `predicted_rows`, by model."""


def blend_candidates(models: Sequence[str], features: Features) -> list[dict]:
    """Each model and each even mix of two, with each smoothing and balance.

    The papers' method has none of these. The first is taken unless another is clearly better.
    """
    mixes: list[dict[str, float]]
    if features.mix:
        given = {name: features.mix[name] for name in models if name in features.mix}
        mixes = [{name: part / sum(given.values()) for name, part in given.items()}]
    else:
        mixable = [name for name, kind in KINDS.items() if kind.is_mixed and features.context]
        mixed = [name for name in models if name in mixable]
        parts: list[tuple[str, ...]] = [*itertools.combinations_with_replacement(mixed, 2)]
        parts.sort(key=lambda each: len(set(each)) == 1)
        parts += [(name,) for name in models if name not in mixed]
        mixes = [{name: each.count(name) / len(each) for name in each} for each in parts]
    adjustments = (
        [*itertools.product(sorted(set(features.smoothing)), sorted(set(features.balance)))]
        if features.context
        else [(0.0, 0.0)]
    )
    return [
        {
            "weights": weights,
            "smoothing": length,
            "balance": balance,
            "rare_odds": features.rare_odds if features.context else 1.0,
            "own_answer": not features.context and len(weights) == 1,
        }
        for weights in mixes
        for length, balance in adjustments
    ]


def best_blend(results: SearchResults, without: int | None = None) -> dict[str, Any]:
    """The first mix with the least smoothing and balance, but for what is clearly better.

    With few wells, which candidate scores highest is mostly luck, and following it costs points.
    """
    left = list(range(len(results.candidates)))
    for setting in ("weights", "smoothing", "balance"):
        by_value: dict[str, list[int]] = {}
        for number in left:
            by_value.setdefault(repr(results.candidates[number][setting]), []).append(number)
        tallies = np.array([results.tallies[numbers].mean(axis=0) for numbers in by_value.values()])
        choices = [{"numbers": numbers} for numbers in by_value.values()]
        left = SearchResults(choices, tallies).clear_best(without)["numbers"]
    return results.candidates[left[0]]


def score_blends(
    folds: Folds, fold: int, predictions: Predictions, candidates: list[dict]
) -> Array:
    """For each candidate blend: how many of the fold's answers are right, and of how many."""
    return np.array(tally_blends(folds, fold, [(predictions, Blend(**c)) for c in candidates]))


def tally_blends(
    folds: Folds, fold: int, blends: Sequence[tuple[Predictions, Blend]]
) -> list[list[float]]:
    """The same, for blends that each have predictions of their own."""
    wells, shares = folds.places(folds.held_out_rows(fold)), folds.class_shares(fold)
    labelled, tallies = wells.label >= 0, []
    for predictions, blend in blends:
        own = {name: each[: len(wells)] for name, each in predictions.items()}
        found = answer(wells, own, blend, shares).answer
        tallies.append(tally(found[labelled], wells.label[labelled]))
    return tallies


def fit_power(prediction: Prediction, labels: Array, well: Array) -> float:
    """The power that brings the answers' mean probability towards the share that is right.

    The less the wells agree on the gap between the two, the more the usual gap counts. Nothing is
    changed if they hardly agree at all, or if the measured and the usual gap would cancel.
    """
    rows = slice(None, None, max(1, len(labels) // 10_000))
    probabilities, answers = prediction.probabilities[rows], prediction.answer[rows]
    gaps = (prediction.answer == labels) - prediction.confidence
    measured, error = mean_and_error(*weighted_means(gaps, well))
    if error > _USUAL_GAP:
        return 1.0
    trust = 1 / (1 + np.nan_to_num(error / _SPREAD_OF_GAPS, nan=1) ** 2)
    gap = trust * measured + (1 - trust) * _USUAL_GAP
    wanted = prediction.confidence[rows].mean() + (gap if gap * measured > 0 else 0)

    @functools.cache
    def miss(at: int) -> float:
        sharpened = Prediction(sharpen(probabilities, _POWERS[at]), answers)
        return abs(sharpened.confidence.mean() - wanted)

    # Confidence need not rise with the power, since an answer need not be the likeliest class.
    best = min(range(0, len(_POWERS), 8), key=miss)
    for step in (4, 2, 1):
        best = min(
            np.clip([best - step, best, best + step], 0, len(_POWERS) - 1).tolist(), key=miss
        )
    return float(_POWERS[best])


@dataclass(frozen=True)
class HeldOut(Sized):
    """The answer for each labelled row of the whole wells, from models that never saw its fold."""

    rows: Array
    answer: Array
    confidence: Array
    member_answers: dict[str, Array]
    accuracies: dict[str, Any]
    """Over all wells, whole or not."""


def _right(found: Array, unsmoothed: Array, truth: Array, is_whole: Array) -> Array:
    """A draw of samples cannot be smoothed, so it is given what smoothing gains in whole wells."""
    right, plain = found == truth, unsmoothed == truth
    gains = (right.astype(int) - plain)[is_whole & (truth >= 0)]
    return np.where(is_whole, right, plain + gains.sum() / max(1, len(gains)))


def _share(right: Array, weights: Array) -> float:
    return float(np.average(right, weights=weights).clip(0, 1))


def _accuracies(folds: Folds, rows: Array, found: Array, unsmoothed: Array) -> dict[str, Any]:
    """Wells differ so much that the whole ones alone can be points off, so the others count too,
    each by a draw of its samples. `as_delivered` is there if some labels have been changed."""
    samples, is_whole = folds.data.samples, folds.data.samples.whole[rows]
    stands_for = np.where(samples.whole, 1, folds.search_weight.astype(float))[rows]
    delivered, as_delivered = samples.delivered[rows], None
    if (samples.delivered != samples.label).any():
        weights = stands_for * (delivered >= 0)
        right = _right(found, unsmoothed, delivered, is_whole)
        as_delivered = {"samples": round(weights.sum()), "accuracy": _share(right, weights)}
    is_labelled = samples.label[rows] >= 0
    right = _right(found, unsmoothed, samples.label[rows], is_whole)[is_labelled]
    rows, weights = rows[is_labelled], stands_for[is_labelled]
    truth = samples.label[rows]
    return {
        "accuracy": _share(right, weights),
        "commonest_class_accuracy": float(np.bincount(truth, weights).max() / weights.sum()),
        "interval": accuracy_interval(right, samples.group[rows], weights),
        "fold_accuracy": weighted_means(right, folds.fold[rows], weights)[0].tolist(),
        "as_delivered": as_delivered,
    }


def choose_blend(
    folds: Folds, predictions: Sequence[Predictions], results: SearchResults, costs: Array | None
) -> tuple[Blend, HeldOut]:
    """The field's blend, and each fold's answers by the blend that the other folds choose."""
    samples, numbers = folds.data.samples, range(len(predictions))
    parts = [*map(folds.predicted_rows, numbers)]
    wells, shares = [*map(folds.places, parts)], [*map(folds.class_shares, numbers)]
    rows = np.concatenate(parts)
    is_scored = samples.whole[rows] & (samples.label[rows] >= 0)
    scored = rows[is_scored]
    truth, fold_of = samples.label[scored], folds.fold[scored]

    def answers(chosen: list[Blend], costs: Array | None = None) -> Prediction:
        found = [answer(wells[n], predictions[n], chosen[n], shares[n], costs) for n in numbers]
        return Prediction.join(found)

    blends = [Blend(**best_blend(results, without=fold)) for fold in numbers]
    evened = [replace(blend, rare_odds=1.0) for blend in blends]
    uncalibrated = answers(blends)[is_scored]
    even = uncalibrated if evened == blends else answers(evened)[is_scored]
    lost = (even.answer == truth).astype(int) - (uncalibrated.answer == truth)

    def afforded(blend: Blend, without: int | None) -> Blend:
        own = lost[fold_of != without]
        return replace(blend, rare_odds=1.0) if own.sum() > _MOST_LOSS * len(own) else blend

    if (checked := [afforded(blend, fold) for fold, blend in enumerate(blends)]) != blends:
        blends, uncalibrated = checked, answers(checked)[is_scored]

    def calibrated(blend: Blend, without: int | None) -> Blend:
        if not (used := fold_of != without).any():  # a pooling field's only well
            return blend
        well = samples.group[scored[used]]
        return replace(blend, power=fit_power(uncalibrated[used], truth[used], well))

    blends = [calibrated(blend, fold) for fold, blend in enumerate(blends)]
    final, plain = answers(blends, costs), [replace(blend, smoothing=0.0) for blend in blends]
    unsmoothed = final if plain == blends or samples.whole[rows].all() else answers(plain, costs)
    members = {
        name: np.concatenate([own[name].answer for own in predictions])[is_scored]
        for name in predictions[0]
    }
    accuracies, final = _accuracies(folds, rows, final.answer, unsmoothed.answer), final[is_scored]
    held_out = HeldOut(scored, final.answer, final.confidence, members, accuracies)
    return calibrated(afforded(Blend(**best_blend(results)), None), None), held_out
