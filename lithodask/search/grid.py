"""Grid search for extra-trees by shared forests."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lithodask.learn.arrays import Array
from lithodask.learn.coarse_to_fine import Level
from lithodask.learn.extra_trees import NESTED, shared_forest_votes
from lithodask.search.rows import Removal, Rows, Split
from lithodask.search.scoring import Trials, tally
from lithodask.search.study import Study

Candidate = dict[str, Any]


def combinations(grid: Mapping[str, Sequence[Any]]) -> list[Candidate]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def families(candidates: Sequence[Candidate]) -> list[list[int]]:
    """The numbers of the candidates that one forest can serve."""
    by_rest: dict[str, list[int]] = {}
    for number, candidate in enumerate(candidates):
        rest = {name: value for name, value in candidate.items() if name not in NESTED}
        by_rest.setdefault(repr(rest), []).append(number)
    return list(by_rest.values())


def level_rows(rows: Rows, chosen: Array, level: Level) -> tuple[Array, Array]:
    """Those of the chosen rows that the level has a say on, and their targets."""
    targets = level.targets[rows.samples.label[chosen]]
    return chosen[targets >= 0], targets[targets >= 0]


def score_family(
    features: Array, rows: Rows, level: Level, split: Split, family: list[Candidate], seed: int
) -> Array:
    training, targets = level_rows(rows, rows.training(split), level)
    scoring, truth = level_rows(rows, rows.scoring(split.fold), level)
    tallies = np.zeros((len(family), 2))
    if len(training) and len(scoring):
        queries = features[scoring]
        for number, shares in shared_forest_votes(
            features, training, targets, level.classes, family, seed, queries, rows.rare_share
        ):
            tallies[number] = tally(shares.argmax(axis=1), truth, rows.search_weight[scoring])
    return tallies


def search_forests(
    study: Study, levels: Sequence[Level], candidates: list[Candidate], removal: Removal
) -> dict[str, Trials]:
    """Score every candidate at every level: one task for each level, family and fold."""
    tasks, related = study.tasks, families(candidates)
    # Grids list values upwards, so the last families are the slowest. They should not end alone.
    parts = list(itertools.product(range(len(levels)), range(len(related))[::-1], study.folds))
    pending = [
        tasks.kept(
            f"grid-{level}-{family}-{fold}",
            tasks.submit,
            score_family,
            study.table.features,
            study.rows,
            levels[level],
            Split(fold, removal, searching=True),
            [candidates[number] for number in related[family]],
            study.seed_for("grid", level, fold),
        )
        for level, family, fold in parts
    ]
    tallies = np.zeros((len(levels), len(candidates), len(study.folds), 2))
    for (level, family, fold), scored in zip(parts, tasks.result(pending), strict=True):
        tallies[level, related[family], fold] = scored
    return {level.name: Trials(candidates, t) for level, t in zip(levels, tallies, strict=True)}
