"""From folds to a field's model: tune each kind, fit it, and score it on held-out folds."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lithodask.arrays import Array
from lithodask.cluster.tasks import Future
from lithodask.config.learning import Learning
from lithodask.features.context import describe_features
from lithodask.models import KINDS
from lithodask.models.base import (
    ALL_FOLDS,
    GeneticSettings,
    Model,
    ModelSettings,
    Parameters,
    Prediction,
    combinations,
)
from lithodask.models.field_model import NEIGHBOURS, FieldModel
from lithodask.models.within_beds import member_prediction
from lithodask.training.blending import HeldOut, blend_candidates, choose_blend, score_blends
from lithodask.training.cross_validation import CrossValidation, Folds, Removal, Split
from lithodask.training.grid import grid_search
from lithodask.training.outliers import best_removal, search_outliers
from lithodask.training.race import genetic_search
from lithodask.training.scoring import (
    SearchResults,
    score_answers,
    tally,
    thin_bed_scores,
)

_ROWS_FOR_IMPORTANCE = 1500

Searches = dict[str, SearchResults]
"""Of one model, by level."""


@dataclass(frozen=True)
class Trained:
    model: Future[tuple[FieldModel, HeldOut]]
    summary: dict[str, Any]
    """For the model's card."""


def tune(
    cv: CrossValidation, kind: type[Model], settings: ModelSettings, removal: Removal
) -> Searches:
    """Run the search that the kind's settings declare, if they declare one."""
    if isinstance(settings, GeneticSettings):
        return genetic_search(cv, kind, settings, removal)
    if settings.grid:
        return grid_search(cv, kind, settings, combinations(settings.grid), removal)
    return {}


def best_parameters(searches: Searches, without: int | None = None) -> dict[str, Parameters]:
    return {level: results.best(without) for level, results in searches.items()}


def fit(folds: Folds, kind: type[Model], settings: Any, parameters: dict, split: Split) -> Model:
    """Fit one kind of model on the samples outside the split's held-out fold."""
    return kind.fit(folds.training(split), settings, parameters, folds.options(split))


def _fit_and_save(*arguments: Any) -> dict[str, Any]:
    return fit(*arguments).save()


def _importance(model: Model, folds: Folds, fold: int) -> dict[str, float]:
    """The accuracy that is lost when each input is shuffled among the fold's samples."""
    wells, every = (
        folds.scoring(fold, _ROWS_FOR_IMPORTANCE),
        describe_features(folds.data.feature_set),
    )
    shuffled = wells.features[np.random.default_rng(fold).permutation(len(wells))]
    sources = [every[column].sources for column in folds.data.scaler.kept]
    sources += [(NEIGHBOURS,)] * (wells.features.shape[1] - len(sources))

    def accuracy(spoilt: Sequence[bool]) -> float:
        found = model.predict(replace(wells, features=np.where(spoilt, shuffled, wells.features)))
        right, total = tally(found.answer, wells.label, wells.weight)
        return right / max(total, 1e-12)

    intact = accuracy([False] * len(sources))
    return {
        name: intact - accuracy([name in source for source in sources])
        for name in dict.fromkeys(itertools.chain(*sources))
    }


def _fit_and_predict(folds: Folds, *arguments: Any) -> dict[str, Any]:
    model, fold = fit(folds, *arguments), arguments[-1].fold
    wells = folds.wells(folds.predicted_rows(fold), fold)
    predict = partial(member_prediction, model, within_beds=folds.data.feature_set.context)
    found = {"prediction": vars(predict(wells))}
    if folds.data.neighbours and not model.holds_samples:
        wells.features[:, -folds.data.neighbours.width :] = np.nan
        found["without_neighbours"] = vars(predict(wells))
    return {**found, "importance": _importance(model, folds, fold)}


def _predictions(by_model: dict[str, dict], which: str) -> dict[str, Prediction]:
    return {name: Prediction(**own.get(which, own["prediction"])) for name, own in by_model.items()}


def _search_blends(
    cv: CrossValidation, results: list[dict], candidates: list[dict], which: str = "prediction"
) -> tuple[list[Future], SearchResults]:
    """Each fold's predictions by model, and the score of each candidate blend of them."""
    tasks = cv.tasks
    predictions = [tasks.submit(_predictions, result, which) for result in results]
    scored = [
        tasks.submit(score_blends, cv.folds, n, predictions[n], candidates) for n in cv.numbers
    ]
    return predictions, SearchResults(candidates, np.stack(tasks.result(scored), axis=1))


def _field_model(
    folds: Folds,
    members: dict[str, dict],
    predictions: list[dict[str, Prediction]],
    blends: SearchResults,
    lof_k: int,
    costs: Array | None,
) -> tuple[FieldModel, HeldOut]:
    data, (blend, held_out) = folds.data, choose_blend(folds, predictions, blends, costs)
    fitted = {name: KINDS[name].load(saved) for name, saved in members.items()}
    shared = data.feature_set, data.scaler, data.classes, folds.class_shares(), data.reference
    neighbours = data.neighbours and data.neighbours.only(folds.lending())
    model = FieldModel(*shared, lof_k, neighbours, fitted, blend, costs, data.feature_set.context)
    return model, held_out


def _held_out_scores(held_out: HeldOut, folds: Folds, costs: Array | None) -> dict[str, Any]:
    data = folds.data
    truth = data.samples.label[held_out.rows]
    well, names = data.samples.well[held_out.rows], data.names
    scores = score_answers(
        held_out.answer, truth, data.classes, well, names, held_out.confidence, costs
    )
    members, order = held_out.member_answers, np.argsort(held_out.rows)
    along = data.samples.label, data.samples.well, data.samples.middle, data.samples.thickness
    beds = thin_bed_scores(held_out.answer[order], *(part[held_out.rows[order]] for part in along))
    return {
        **scores,
        **held_out.accuracies,
        "thin_beds": beds,
        "model_accuracy": {name: float((own == truth).mean()) for name, own in members.items()},
    }


def _blend_and_scores(
    folds: Folds, predictions: list[dict], blends: SearchResults, costs: Array | None
) -> dict[str, Any]:
    blend, held_out = choose_blend(folds, predictions, blends, costs)
    return {"blend": vars(blend), "held_out": _held_out_scores(held_out, folds, costs)}


def _without_samples(
    cv: CrossValidation, results: list[dict], settings: Learning, costs: Array | None
) -> dict[str, Any] | None:
    """The blend and the scores of the model as it is handed over; None if it cannot answer so."""
    mix = settings.features.mix
    names = [name for name in settings.models if not KINDS[name].holds_samples]
    if not any(name in (mix or names) for name in names):
        return None
    results = [{name: result[name] for name in names} for result in results]
    candidates = blend_candidates(names, settings.features)
    found = _search_blends(cv, results, candidates, "without_neighbours")
    return cv.tasks.call(_blend_and_scores, cv.folds, *found, costs)


def _summary(
    trained: tuple[FieldModel, HeldOut], folds: Folds, results: list[dict], removal: Removal
) -> dict[str, Any]:
    (model, held_out), data = trained, folds.data
    training = len(folds.training_rows(Split()))
    return {
        "uses": {
            "coordinates": data.feature_set.coordinates,
            "tops": bool(data.feature_set.units),
            "neighbours": len(model.neighbours.wells) if model.neighbours else 0,
        },
        "classes": data.classes.names,
        "groups": data.classes.groups,
        "chosen": {"outliers": vars(removal), "blend": vars(model.blend)},
        "training_samples": training,
        "outliers_removed": training - len(folds.training_rows(Split(removal=removal))),
        "importance": {
            name: sum(
                weight * float(np.mean([result[member]["importance"][name] for result in results]))
                for member, weight in model.blend.weights.items()
            )
            for name in next(iter(results[0].values()))["importance"]
        },
        "held_out": _held_out_scores(held_out, folds, model.costs),
    }


def step_count(settings: Learning) -> int:
    """How often `train_model` calls `advance`."""
    return len(settings.models) + 2


def train_model(
    cv: CrossValidation,
    settings: Learning,
    costs: Array | None = None,
    advance: Callable[[], None] = lambda: None,
) -> Trained:
    """Search for the outliers to remove, then for each model's parameters, then for the blend."""
    tasks, names = cv.tasks, settings.models
    outliers = search_outliers(cv, settings.outliers.neighbors, settings.outliers.contamination)
    advance()

    def train_member(name: str) -> tuple[Searches, list[Future], Future]:
        kind, own = KINDS[name], settings.search.of(name)
        searches = tune(cv, kind, own, best_removal(outliers))

        def start(fold: int, work: Callable[..., Any]) -> Future:
            # A fold's parameters come from the others, or the best of many would flatter it.
            split = Split(fold, best_removal(outliers, fold), estimating=fold != ALL_FOLDS)
            chosen = best_parameters(searches, fold), split
            step = f"held-out-{name}-{fold}" if fold != ALL_FOLDS else f"model-{name}"
            return tasks.checkpointed(step, tasks.submit, work, cv.folds, kind, own, *chosen)

        final = start(ALL_FOLDS, _fit_and_save)
        return searches, [start(n, _fit_and_predict) for n in cv.numbers], final

    searched, by_fold, saved = {}, {}, {}
    for name, found in tasks.map_in_threads(train_member, names):
        searched[name], by_fold[name], saved[name] = found
        advance()

    results = [{name: by_fold[name][fold] for name in names} for fold in cv.numbers]
    predictions, blends = _search_blends(cv, results, blend_candidates(names, settings.features))
    members, lof_k = {name: saved[name] for name in names}, max(settings.outliers.neighbors)
    model = tasks.submit(_field_model, cv.folds, members, predictions, blends, lof_k, costs)

    summary = tasks.call(_summary, model, cv.folds, results, best_removal(outliers))
    summary["without_samples"] = _without_samples(cv, results, settings, costs)
    summary["validation"] = vars(cv.plan)
    summary["chosen"] |= {name: best_parameters(searched[name]) for name in names}
    summary["searches"] = {"outliers": outliers.summary(), "blend": blends.summary()} | {
        name: {level: own.summary() for level, own in searched[name].items()} for name in names
    }
    advance()
    return Trained(model, summary)
