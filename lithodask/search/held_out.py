"""Held-out votes, and the blend that they choose."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lithodask.config.learning import Features
from lithodask.learn.arrays import Array, Model, Sized, Votes
from lithodask.learn.blend import Blend, fit_power
from lithodask.learn.features import Recipe, Shaping, describe_features
from lithodask.search.rows import Rows
from lithodask.search.scoring import Trials, tally

_ROWS_FOR_IMPORTANCE = 1500


def vote_on_fold(
    model: Model, features: Array, rows: Rows, fold: int, recipe: Recipe, shaping: Shaping
) -> dict[str, Any]:
    """A fold's votes, and the accuracy lost when each input is shuffled among its rows."""
    scoring = rows.scoring(fold, _ROWS_FOR_IMPORTANCE)
    queries, truth = features[scoring], rows.samples.label[scoring]
    shuffled = queries[np.random.default_rng(fold).permutation(len(queries))]

    def accuracy(spoilt: Sequence[bool]) -> float:
        answer = model.vote(np.where(spoilt, shuffled, queries)).answer
        right, total = tally(answer, truth, rows.search_weight[scoring])
        return right / max(total, 1e-12)

    every = describe_features(recipe)
    sources = [every[column].sources for column in shaping.kept]
    intact = accuracy([False] * len(sources))
    return {
        "votes": model.vote(features[rows.held_out(fold)]),
        "importance": {
            name: intact - accuracy([name in source for source in sources])
            for name in dict.fromkeys(itertools.chain(*sources))
        },
    }


def blend_candidates(models: Sequence[str], features: Features) -> list[dict]:
    """Each model and each mix in thirds, in each manner. The papers' method has no mixes."""
    mixes: list[dict[str, float]]
    if features.mix:
        mixes = [{name: part / sum(features.mix.values()) for name, part in features.mix.items()}]
    else:
        # An SVM's probabilities are rough for rare classes, and mixed in they drown them.
        trees = [name for name in models if name != "svm" and features.context]
        parts: list[tuple[str, ...]] = [*itertools.combinations_with_replacement(trees, 3)]
        parts.sort(key=lambda each: len(set(each)) == 1)
        parts += [(name,) for name in models if name not in trees]
        mixes = [{name: each.count(name) / len(each) for name in each} for each in parts]
    manners = (
        [*itertools.product(features.smoothing, features.balance)]
        if features.context
        else [(0.0, 0.0)]
    )
    return [
        {
            "weights": weights,
            "smoothing": length,
            "balance": balance,
            "own_answer": not features.context and len(weights) == 1,
        }
        for weights in mixes
        for length, balance in manners
    ]


def best_blend(trials: Trials, without: int | None = None) -> dict[str, Any]:
    """The first mix unless another is clearly better, in the manner that suits it best.

    With few wells, which mix scores highest is mostly luck, and following it costs a point.
    """
    if trials.candidates[0]["own_answer"]:
        return trials.best(without)
    manners = sum(each["weights"] == trials.candidates[0]["weights"] for each in trials.candidates)
    by_mix = trials.tallies.reshape(-1, manners, *trials.tallies.shape[1:])
    mixes = Trials([{"number": number} for number in range(len(by_mix))], by_mix.mean(axis=1))
    mix = mixes.clear_best(without)["number"]
    return Trials(trials.candidates[mix * manners :][:manners], by_mix[mix]).best(without)


def _mixes(
    rows: Rows, fold: int, results: dict[str, dict], candidates: Sequence[dict]
) -> Iterator[Votes]:
    """Each candidate's votes on the fold's labelled rows."""
    held_out = rows.held_out(fold)
    track, labelled = rows.track(held_out), rows.samples.label[held_out] >= 0
    votes = {name: result["votes"] for name, result in results.items()}
    shares = rows.class_shares(next(iter(votes.values())).probabilities.shape[1], fold)
    for candidate in candidates:
        mixed = Blend(**candidate).mix(votes, track, shares)
        yield Votes(mixed.probabilities[labelled], mixed.answer[labelled])


def score_blends(rows: Rows, fold: int, results: dict[str, dict], candidates: list[dict]) -> Array:
    truth = rows.samples.label[rows.held_out(fold)]
    truth = truth[truth >= 0]
    return np.array([tally(mix.answer, truth) for mix in _mixes(rows, fold, results, candidates)])


@dataclass(frozen=True)
class HeldOut(Sized):
    """The answer for each labelled row of the whole wells, from models that never saw its fold."""

    blend: Blend
    rows: Array
    fold: Array
    answer: Array
    confidence: Array
    member_answers: dict[str, Array]
    importance: dict[str, float]


def settle_blend(
    rows: Rows, results: list[dict[str, dict]], trials: Trials, costs: Array | None
) -> HeldOut:
    """Each fold gets the blend and calibration that the other folds choose; the field, all's."""
    scored: list[Array] = []
    mixes: list[Votes] = []
    members: list[dict[str, Array]] = []
    for fold, result in enumerate(results):
        held_out = rows.held_out(fold)
        labelled = rows.samples.label[held_out] >= 0
        scored.append(held_out[labelled])
        mixes.extend(_mixes(rows, fold, result, [best_blend(trials, without=fold)]))
        members.append({name: own["votes"].answer[labelled] for name, own in result.items()})
    every = np.concatenate(scored)
    fold_of, truth = rows.fold[every], rows.samples.label[every]
    probabilities = np.concatenate([mixed.probabilities for mixed in mixes])
    likeliest = np.concatenate([mixed.answer for mixed in mixes])

    def calibrated(used: Array) -> Blend:
        power = fit_power(probabilities[used], likeliest[used], truth[used])
        return replace(Blend(**best_blend(trials)), power=power)

    decided = [calibrated(fold_of != fold).decide(mix, costs) for fold, mix in enumerate(mixes)]
    blend = calibrated(fold_of >= 0)
    importance = {
        name: sum(
            weight * float(np.mean([result[member]["importance"][name] for result in results]))
            for member, weight in blend.weights.items()
        )
        for name in next(iter(results[0].values()))["importance"]
    }
    return HeldOut(
        blend,
        every,
        fold_of,
        np.concatenate([votes.answer for votes in decided]),
        np.concatenate([votes.confidence for votes in decided]),
        {name: np.concatenate([fold[name] for fold in members]) for name in members[0]},
        importance,
    )
