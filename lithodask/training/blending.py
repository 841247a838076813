"""Choosing the blend and its calibration from the models' held-out predictions."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.config.learning import Features
from lithodask.models import KINDS
from lithodask.models.answer import Blend, answer, sharpen
from lithodask.models.base import Prediction
from lithodask.training.cross_validation import Folds
from lithodask.training.scoring import SearchResults, mean_and_error, means_by_well, tally

_POWERS = np.geomspace(0.2, 5, 57)
# An average of trees is usually less sure than it has reason to be.
_USUAL_GAP, _SPREAD_OF_GAPS = 0.05, 0.03

Predictions = Mapping[str, Prediction]
"""Of one fold's held-out samples, by model."""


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


def held_out_answers(
    folds: Folds,
    fold: int,
    predictions: Predictions,
    blends: Sequence[Blend],
    costs: Array | None = None,
) -> Iterator[tuple[Prediction, Array]]:
    """Each blend's answers for the fold's labelled samples, with their labels."""
    wells, shares = folds.held_out(fold), folds.class_shares(fold)
    labelled = wells.label >= 0
    for blend in blends:
        found = answer(wells, predictions, blend, shares, costs)
        yield (
            Prediction(found.probabilities[labelled], found.answer[labelled]),
            wells.label[labelled],
        )


def score_blends(
    folds: Folds, fold: int, predictions: Predictions, candidates: list[dict]
) -> Array:
    """Candidates by `tally`."""
    answers = held_out_answers(folds, fold, predictions, [Blend(**each) for each in candidates])
    return np.array([tally(found.answer, truth) for found, truth in answers])


def fit_power(prediction: Prediction, labels: Array, well: Array) -> float:
    """The power that brings the answers' mean probability towards the share that is right.

    The less the wells agree on the gap between the two, the more the usual gap counts. Nothing is
    changed if they hardly agree at all, or if the measured and the usual gap would cancel.
    """
    rows = slice(None, None, max(1, len(labels) // 10_000))
    probabilities, answers = prediction.probabilities[rows], prediction.answer[rows]
    gaps = (prediction.answer == labels) - prediction.confidence
    measured, error = mean_and_error(*means_by_well(gaps, well))
    if error > _USUAL_GAP:
        return 1.0
    trust = 1 / (1 + np.nan_to_num(error / _SPREAD_OF_GAPS, nan=1) ** 2)
    gap = trust * measured + (1 - trust) * _USUAL_GAP
    wanted = prediction.confidence[rows].mean() + (gap if gap * measured > 0 else 0)
    confidence = [Prediction(sharpen(probabilities, p), answers).confidence.mean() for p in _POWERS]
    return float(_POWERS[np.abs(confidence - wanted).argmin()])


@dataclass(frozen=True)
class HeldOut(Sized):
    """The answer for each labelled row of the whole wells, from models that never saw its fold."""

    rows: Array
    answer: Array
    confidence: Array
    member_answers: dict[str, Array]
    as_delivered: dict[str, float] | None
    """The `samples` and `accuracy` against the delivered labels, if some have been changed."""


def _as_delivered(
    folds: Folds, predictions: Sequence[Predictions], blends: Sequence[Blend], costs: Array | None
) -> dict[str, float] | None:
    samples, hits = folds.data.samples, []
    if (samples.delivered == samples.label).all():
        return None
    for fold, (own, blend) in enumerate(zip(predictions, blends, strict=True)):
        found = answer(folds.held_out(fold), own, blend, folds.class_shares(fold), costs)
        truth = samples.delivered[folds.held_out_rows(fold)]
        hits.append((found.answer == truth)[truth >= 0])
    right = np.concatenate(hits)
    return {"samples": len(right), "accuracy": float(right.mean())}


def choose_blend(
    folds: Folds, predictions: Sequence[Predictions], results: SearchResults, costs: Array | None
) -> tuple[Blend, HeldOut]:
    """The field's blend, and each fold's answers by the blend that the other folds choose."""
    numbers, label = range(len(predictions)), folds.data.samples.label
    rows = np.concatenate([folds.held_out_rows(fold) for fold in numbers])
    scored = rows[label[rows] >= 0]
    blends = [Blend(**best_blend(results, without=fold)) for fold in numbers]

    def answers(chosen: list[Blend], costs: Array | None) -> Prediction:
        parts = [
            next(held_out_answers(folds, n, predictions[n], [chosen[n]], costs)) for n in numbers
        ]
        return Prediction.join([prediction for prediction, _ in parts])

    uncalibrated = answers(blends, None)

    def calibrated(blend: Blend, without: int | None) -> Blend:
        if not (used := folds.fold[scored] != without).any():  # a pooling field's only well
            return blend
        others = Prediction(uncalibrated.probabilities[used], uncalibrated.answer[used])
        well = folds.data.samples.group[scored[used]]
        return replace(blend, power=fit_power(others, label[scored[used]], well))

    blends = [calibrated(blend, fold) for fold, blend in enumerate(blends)]
    final, delivered = answers(blends, costs), _as_delivered(folds, predictions, blends, costs)
    members = {
        name: np.concatenate([fold[name].answer for fold in predictions])[label[rows] >= 0]
        for name in predictions[0]
    }
    held_out = HeldOut(scored, final.answer, final.confidence, members, delivered)
    return calibrated(Blend(**best_blend(results)), None), held_out
