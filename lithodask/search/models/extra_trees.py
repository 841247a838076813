"""Coarse-to-fine extra-trees, each forest tuned on its own task."""

from typing import Any

from lithodask.cluster.tasks import Pending
from lithodask.config.learning import Search
from lithodask.learn.arrays import Array
from lithodask.learn.coarse_to_fine import CoarseToFine, Level, levels_of
from lithodask.learn.extra_trees import grow_forest
from lithodask.learn.forest import Forest
from lithodask.search.grid import Candidate, combinations, level_rows, search_forests
from lithodask.search.rows import Removal, Rows, Split
from lithodask.search.scoring import Trials
from lithodask.search.study import Study

_TREES_PER_TASK = 50


def tune(study: Study, search: Search, removal: Removal) -> dict[str, Trials]:
    levels = levels_of(study.table.classes.groups)
    return search_forests(study, levels, combinations(search.extra_trees.model_dump()), removal)


def _grow(
    features: Array,
    rows: Rows,
    level: Level,
    split: Split,
    chosen: Candidate,
    seed: int,
    first: int,
) -> Forest | None:
    training, targets = level_rows(rows, rows.training(split), level)
    if not len(training):
        return None
    trees = range(first, min(first + _TREES_PER_TASK, chosen["n_estimators"]))
    return grow_forest(
        features, training, targets, level.classes, chosen, seed, trees, rows.rare_share
    )


def _assemble(groups: list[str], batches: list[list[Any]]) -> CoarseToFine:
    return CoarseToFine(groups, [level[0] and Forest.join(level) for level in batches])


def fit(study: Study, search: Search, chosen: dict[str, Any], split: Split) -> Pending:
    groups = study.table.classes.groups
    batches = [
        [
            study.tasks.submit(
                _grow,
                study.table.features,
                study.rows,
                level,
                split,
                chosen[level.name],
                study.seed_for("forest", level.name, split.fold),
                first,
            )
            for first in range(0, chosen[level.name]["n_estimators"], _TREES_PER_TASK)
        ]
        for level in levels_of(groups)
    ]
    return study.tasks.submit(_assemble, groups, batches)
