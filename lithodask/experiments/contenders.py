"""The models that `compare` knows, each tuned on a study's labels and tried on other rows."""

from dataclasses import replace
from operator import attrgetter
from typing import Any

from lithodask.arrays import Array
from lithodask.cluster.tasks import Future, Tasks
from lithodask.config.learning import Learning
from lithodask.digests import derive_seed
from lithodask.kernels.sampling import draw_rows
from lithodask.models import KINDS
from lithodask.models.answer import answer, own_answer
from lithodask.models.base import ALL_FOLDS, combinations
from lithodask.models.within_beds import member_prediction
from lithodask.training.cross_validation import CrossValidation, Folds, Removal, Split
from lithodask.training.samples import TrainingSet
from lithodask.training.train import best_parameters, fit, train_model, tune

OWN_KINDS = {"coarse_to_fine": "extra_trees", "extra_trees": "extra_trees", "ga_svm": "svm"}

Answers = dict[str, Any]
"""The test `rows`, the `answer` for each, and the parameters that were `chosen`."""


def members_of(contender: str, settings: Learning) -> list[str]:
    """The production models that make up a contender; none if it is another library's."""
    if contender == "lithodask":
        return list(settings.models)
    return [OWN_KINDS[contender]] if contender in OWN_KINDS else []


def as_seen_by(contender: str, data: TrainingSet) -> TrainingSet:
    """`extra_trees` is one forest for all classes, so it gets no groups."""
    flat = replace(data.classes, groups=data.classes.names)
    return replace(data, classes=flat) if contender == "extra_trees" else data


def _own_answers(contender: str, data: TrainingSet, settings: Learning, test: Array) -> Answers:
    """One task does the whole search: with many experiments, that keeps the workers busiest."""
    here = Tasks()
    cv = CrossValidation.of(here, here.submit(as_seen_by, contender, data), settings)
    folds = here.result(cv.folds)
    wells = folds.wells(test, ALL_FOLDS)
    if contender == "lithodask":
        trained = train_model(cv, settings)
        model, chosen = here.result(trained.model)[0], trained.summary["chosen"]
        predictions = {
            name: member_prediction(member, wells, model.within_beds)
            for name, member in model.members.items()
        }
        found = answer(wells, predictions, model.blend, model.class_shares)
    else:
        kind, own = KINDS[OWN_KINDS[contender]], settings.search.of(OWN_KINDS[contender])
        chosen = best_parameters(tune(cv, kind, own, Removal()))
        found = own_answer(kind.name, wells, fit(folds, kind, own, chosen, Split()).predict(wells))
    return {"rows": test, "answer": found.answer, "chosen": chosen}


def baseline_rows(folds: Folds, contender: str, settings: Learning, split: Split) -> Array:
    """The samples that another library's model is fitted on."""
    search, rows = settings.search.model_dump(), folds.training_rows(split)
    cap = (search["svm"] if contender == "grid_svm" else search)["max_samples"]
    rare_share = folds.options(split).rare_share
    return rows[draw_rows(folds.data.samples.label[rows], cap, settings.seed, rare_share)]


def _folds_of(folds: Folds, rows: Array) -> Array:
    return folds.fold[rows]


def _refit(estimator: Any, folds: Folds, training: Array, test: Array) -> Answers:
    seen = folds.wells(training, ALL_FOLDS)
    found = estimator.fit(seen.features, seen.label).predict(folds.wells(test, ALL_FOLDS).features)
    return {"rows": test, "answer": found, "chosen": estimator.parameters}


def contender_answers(
    tasks: Tasks, contender: str, data: Future[TrainingSet], settings: Learning, test: Future[Array]
) -> Future[Answers]:
    """Tune and fit a contender, and answer the `test` rows, whose labels `data` must hide."""
    if members_of(contender, settings):
        return tasks.submit(_own_answers, contender, data, settings, test)
    from lithodask.experiments.baselines import GRIDS, Baseline
    from lithodask.experiments.library_grid import search_estimator

    assert tasks.client is not None
    folds = CrossValidation.of(tasks, data, settings).folds
    training = tasks.submit(baseline_rows, folds, contender, settings, Split())
    seen = tasks.submit(Folds.wells, folds, training, ALL_FOLDS)
    features, labels = (tasks.submit(attrgetter(name), seen) for name in ("features", "label"))
    estimator = Baseline(contender, seed=derive_seed(settings.seed, contender))
    grid = {"parameters": combinations(GRIDS[contender])}
    fold = tasks.call(_folds_of, folds, training)
    best = search_estimator(tasks.client, estimator, grid, features, labels, fold).best()
    return tasks.submit(_refit, estimator.set_params(**best), folds, training, test)
