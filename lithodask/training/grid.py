"""Scoring a kind of model's candidates on a fold, and the grid search."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.digests import derive_seed
from lithodask.models.base import FitOptions, Level, Model, ModelSettings, Parameters, Wells
from lithodask.training.cross_validation import CrossValidation, Folds, Removal, Split
from lithodask.training.scoring import SearchResults, tally


@dataclass(frozen=True)
class SearchFold(Sized):
    """What a search fits on and scores on, for one fold and one level."""

    training: Wells
    scoring: Wells
    options: FitOptions

    @classmethod
    def of(cls, folds: Folds, level: Level, fold: int, removal: Removal, most: int | None) -> Self:
        split = Split(fold, removal, searching=True)
        wells = folds.training(split), folds.scoring(fold, most)
        return cls(
            level.select(wells[0]), level.select(wells[1]), level.options(folds.options(split))
        )

    def score(
        self, kind: type[Model], settings: ModelSettings, candidates: list[Parameters], seed: int
    ) -> Array:
        """For each candidate: the weight of its right answers, and of all."""
        tallies, scoring = np.zeros((len(candidates), 2)), self.scoring
        if len(self.training) and len(scoring) and candidates:
            for number, prediction in kind.predict_candidates(
                self.training, scoring, settings, candidates, self.options, seed
            ):
                tallies[number] = tally(prediction.answer, scoring.label, scoring.weight)
        return tallies


def families(kind: type[Model], candidates: Sequence[Parameters]) -> list[list[int]]:
    """The numbers of the candidates that one fit can serve."""
    by_rest: dict[str, list[int]] = {}
    for number, candidate in enumerate(candidates):
        rest = [value for name, value in candidate.items() if name not in kind.shared_parameters]
        by_rest.setdefault(repr(rest), []).append(number)
    return list(by_rest.values())


def _score(folds: Folds, level: Level, fold: int, removal: Removal, *arguments: Any) -> Array:
    return SearchFold.of(folds, level, fold, removal, None).score(*arguments)


def grid_search(
    cv: CrossValidation,
    kind: type[Model],
    settings: ModelSettings,
    candidates: list[Parameters],
    removal: Removal,
) -> dict[str, SearchResults]:
    """Score every candidate at every level: one task for each level, family and fold."""
    tasks, levels, related = cv.tasks, kind.levels(cv.classes.groups), families(kind, candidates)
    # Grids list values upwards, so the last families are the slowest. They should not end alone.
    parts = list(itertools.product(range(len(levels)), range(len(related))[::-1], cv.numbers))
    futures = [
        tasks.checkpointed(
            f"grid-{kind.name}-{level}-{family}-{fold}",
            tasks.submit,
            _score,
            *(cv.folds, levels[level], fold, removal, kind, settings),
            [candidates[number] for number in related[family]],
            derive_seed(cv.seed, "grid", level, fold),
        )
        for level, family, fold in parts
    ]
    tallies = np.zeros((len(levels), len(candidates), cv.plan.folds, 2))
    for (level, family, fold), scored in zip(parts, tasks.result(futures), strict=True):
        tallies[level, related[family], fold] = scored
    return {level.name: SearchResults(candidates, tallies[at]) for at, level in enumerate(levels)}
