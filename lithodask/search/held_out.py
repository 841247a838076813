"""Held-out votes, and the blend that they choose."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lithodask.learn.arrays import Array, Model, Sized, Votes
from lithodask.learn.blend import Blend, fit_power
from lithodask.learn.features import Recipe, Shaping, feature_sources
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

    every = feature_sources(recipe)
    sources = [every[column] for column in shaping.kept]
    intact = accuracy([False] * len(sources))
    return {
        "votes": model.vote(features[rows.held_out(fold)]),
        "importance": {
            name: intact - accuracy([name in source for source in sources])
            for name in dict.fromkeys(itertools.chain(*sources))
        },
    }


def blend_candidates(models: Sequence[str], lengths: Sequence[float], context: bool) -> list[dict]:
    """Each model alone and each even mix, at each length. The papers' method has no mixing."""
    sizes = range(len(models), 0, -1) if context else [1]
    return [
        {
            "weights": dict.fromkeys(members, 1 / size),
            "smoothing": length,
            "own_answer": not context,
        }
        for size in sizes
        for members in itertools.combinations(models, size)
        for length in (lengths if context else [0.0])
    ]


def score_blends(rows: Rows, fold: int, results: dict[str, dict], candidates: list[dict]) -> Array:
    held_out = rows.held_out(fold)
    truth, track = rows.samples.label[held_out], rows.track(held_out)
    votes = {name: result["votes"] for name, result in results.items()}
    answers = (Blend(**candidate).mix(votes, track).answer for candidate in candidates)
    return np.array([tally(answer[truth >= 0], truth[truth >= 0]) for answer in answers])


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
        votes = {name: member["votes"] for name, member in result.items()}
        mixed = Blend(**trials.best(without=fold)).mix(votes, rows.track(held_out))
        scored.append(held_out[labelled])
        mixes.append(Votes(mixed.probabilities[labelled], mixed.answer[labelled]))
        members.append({name: member.answer[labelled] for name, member in votes.items()})
    every = np.concatenate(scored)
    fold_of, truth = rows.fold[every], rows.samples.label[every]
    probabilities = np.concatenate([mixed.probabilities for mixed in mixes])
    likeliest = np.concatenate([mixed.answer for mixed in mixes])

    def calibrated(used: Array) -> Blend:
        power = fit_power(probabilities[used], likeliest[used], truth[used])
        return replace(Blend(**trials.best()), power=power)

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
