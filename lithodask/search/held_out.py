"""Held-out votes, and the blend that they choose."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lithodask.config.learning import Features
from lithodask.learn.arrays import Array, Model, Sized, Votes
from lithodask.learn.blend import Blend, fit_power
from lithodask.learn.features import (
    BOREHOLE_CURVES,
    Recipe,
    Shaping,
    describe_features,
    make_features,
)
from lithodask.learn.field_model import Queries, completed
from lithodask.search.rows import ALL_FOLDS, Rows, Split
from lithodask.search.scoring import Trials, tally
from lithodask.search.study import Table

USUAL_SHARE = 0.8
_ROWS_FOR_IMPORTANCE = 1500


def usual_curves(has_curve: Array, recipe: Recipe, rows: Rows, fold: int = ALL_FOLDS) -> list[str]:
    """Those that most training wells have. `has_curve` is wells by curves.

    Wells are counted against the best covered curve of the rock, as some have none at all.
    """
    wells = np.unique(rows.samples.well[rows.training(Split(fold))])
    having = has_curve[slice(None) if fold == ALL_FOLDS else wells].sum(axis=0)
    most = having[~np.isin(recipe.canonical, BOREHOLE_CURVES)].max(initial=1)
    return [
        curve for curve, n in zip(recipe.curves, having, strict=True) if n >= USUAL_SHARE * most
    ]


def fold_queries(parts: dict[str, Any], rows: Rows, fold: int) -> Queries:
    """A fold's held-out rows, as its wells would come to a model if they were new."""
    table, held_out = Table(**parts), rows.held_out(fold)
    usual = usual_curves(table.has_curve, table.recipe, rows, fold)
    wells, places, estimated = rows.samples.well[held_out], [], []
    for well in np.unique(wells).tolist():
        if whole := completed(table.whole_wells[well], table.recipe, table.reference, usual):
            places.append(np.flatnonzero(wells == well))
            own = rows.samples.position[held_out[places[-1]]]
            estimated.append(table.shaping.apply(make_features(whole, table.recipe)[own]))
    if not places:
        return Queries(table.features[held_out])
    return Queries(table.features[held_out], np.concatenate(places), np.concatenate(estimated))


def vote_on_fold(
    model: Model,
    held_out: Queries,
    features: Array,
    rows: Rows,
    fold: int,
    recipe: Recipe,
    shaping: Shaping,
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
        "votes": held_out.votes_of(model),
        "importance": {
            name: intact - accuracy([name in source for source in sources])
            for name in dict.fromkeys(itertools.chain(*sources))
        },
    }


def blend_candidates(models: Sequence[str], features: Features) -> list[dict]:
    """Each model and each mix in thirds, in each manner. The papers' method has no mixes."""
    mixes: list[dict[str, float]]
    if features.mix:
        given = {name: features.mix[name] for name in models if name in features.mix}
        mixes = [{name: part / sum(given.values()) for name, part in given.items()}]
    else:
        # An SVM's probabilities are rough for rare classes, and mixed in they drown them.
        trees = [name for name in models if name != "svm" and features.context]
        parts: list[tuple[str, ...]] = [*itertools.combinations_with_replacement(trees, 3)]
        parts.sort(key=lambda each: len(set(each)) == 1)
        parts += [(name,) for name in models if name not in trees]
        mixes = [{name: each.count(name) / len(each) for name in each} for each in parts]
    manners = (
        [*itertools.product(sorted(set(features.smoothing)), sorted(set(features.balance)))]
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
    """The first mix with the least smoothing and balance, but for what is clearly better.

    With few wells, which candidate scores highest is mostly luck, and following it costs points.
    """
    left = list(range(len(trials.candidates)))
    for setting in ("weights", "smoothing", "balance"):
        by_value: dict[str, list[int]] = {}
        for number in left:
            by_value.setdefault(repr(trials.candidates[number][setting]), []).append(number)
        tallies = np.array([trials.tallies[numbers].mean(axis=0) for numbers in by_value.values()])
        choices = [{"numbers": numbers} for numbers in by_value.values()]
        left = Trials(choices, tallies).clear_best(without)["numbers"]
    return trials.candidates[left[0]]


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
