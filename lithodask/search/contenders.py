"""The models that `compare` knows, each tuned on a study's labels and tried on other rows."""

from typing import Any

import numpy as np

from lithodask.cluster.tasks import Pending, Tasks
from lithodask.config.learning import Learning
from lithodask.learn.arrays import Array
from lithodask.search.grid import combinations
from lithodask.search.models import KINDS
from lithodask.search.rows import Removal, Rows, Split
from lithodask.search.study import Study, Table, open_study
from lithodask.search.training import train_field

OWN_KINDS = {"coarse_to_fine": "extra_trees", "extra_trees": "extra_trees", "ga_svm": "svm"}

Answers = dict[str, Any]
"""The test `rows`, the `answer` for each, and the parameters that were `chosen`."""


def members_of(contender: str, settings: Learning) -> list[str]:
    """The production models that make up a contender; none if it is another library's."""
    if contender == "lithodask":
        return list(settings.models)
    return [OWN_KINDS[contender]] if contender in OWN_KINDS else []


def _own_answers(contender: str, parts: dict[str, Any], settings: Learning, test: Array) -> Answers:
    """One task does the whole search: with many experiments, that keeps the workers busiest."""
    table = Table(**parts).flat() if contender == "extra_trees" else Table(**parts)
    study = open_study(Tasks(), table, settings)
    if contender == "lithodask":
        trained = train_field(study, settings, None)
        model, chosen = trained.model, trained.summary["chosen"]
        votes = {name: member.vote(table.features[test]) for name, member in model.members.items()}
        answer = model.blend.mix(votes, study.rows.track(test), model.class_shares).answer
    else:
        kind = KINDS[OWN_KINDS[contender]]
        chosen = {n: t.best() for n, t in kind.tune(study, settings.search, Removal()).items()}
        answer = kind.fit(study, settings.search, chosen, Split()).vote(table.features[test]).answer
    return {"rows": test, "answer": answer, "chosen": chosen}


def baseline_rows(rows: Rows, contender: str, settings: Learning, split: Split) -> Array:
    search = settings.search
    cap = search.svm.max_samples if contender == "grid_svm" else search.max_samples
    return rows.capped(split, cap, settings.seed)


def _labels_of(rows: Rows, chosen: Array) -> Array:
    return rows.samples.label[chosen]


def _folds_of(rows: Rows, chosen: Array) -> Array:
    return rows.fold[chosen]


def _refit(estimator: Any, seen: Array, labels: Array, features: Array, test: Array) -> Answers:
    answer = estimator.fit(seen, labels).predict(features[test])
    return {"rows": test, "answer": answer, "chosen": estimator.parameters}


def _library_answers(contender: str, study: Study, settings: Learning, test: Pending) -> Pending:
    from lithodask.learn.baselines import GRIDS, Baseline
    from lithodask.search.library_grid import search_estimator

    tasks, features = study.tasks, study.table.features
    assert tasks.client is not None
    training = tasks.submit(baseline_rows, study.rows, contender, settings, Split())
    seen = tasks.submit(np.take, features, training, 0)
    labels = tasks.submit(_labels_of, study.rows, training)
    estimator = Baseline(contender, seed=study.seed_for(contender))
    grid = {"parameters": combinations(GRIDS[contender])}
    fold = tasks.call(_folds_of, study.rows, training)
    best = search_estimator(tasks.client, estimator, grid, seen, labels, fold).best()
    return tasks.submit(_refit, estimator.set_params(**best), seen, labels, features, test)


def contender_answers(
    tasks: Tasks, contender: str, table: Table, settings: Learning, test: Pending
) -> Pending:
    """`table` must already hide the labels of the `test` rows."""
    if members_of(contender, settings):
        return tasks.submit(_own_answers, contender, dict(vars(table)), settings, test)
    return _library_answers(contender, open_study(tasks, table, settings), settings, test)
