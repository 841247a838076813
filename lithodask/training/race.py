"""The genetic search of a model's ranges. Candidates race the best so far, fold by fold, and those
that cannot catch it are dropped."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lithodask.arrays import Array
from lithodask.cluster.tasks import Future, Tasks
from lithodask.digests import derive_seed
from lithodask.models.base import GeneticSettings, Level, Model
from lithodask.training.cross_validation import CrossValidation, Removal
from lithodask.training.genetic import Fitness, Genome, evolve
from lithodask.training.grid import SearchFold
from lithodask.training.scoring import SearchResults

BITS = 6
FIRST_FOLDS = 2
"""Every candidate is scored on these."""
_CATCHING_UP = 0.25  # a standard error of a gap, if one answer in sixteen differs
_LEAST_GAIN = 0.002  # less is noise, and chasing it leads an SVM to a large C, which is slow to fit

Point = tuple[float, ...]
"""A value in each of the ranges."""


def point_of(genome: Genome, settings: GeneticSettings) -> Point:
    """Each gene counts along a log scale."""
    return tuple(
        float(f"{low * (high / low) ** (gene / (2**BITS - 1)):.4g}")
        for gene, (low, high) in zip(genome, settings.ranges.values(), strict=True)
    )


def is_hopeless(gaps: Array, weights_to_come: Array) -> Array:
    """From candidates by folds: the weight of right answers, less the leader's.

    A candidate's worst fold is left out. If one fold alone could drop it, that fold would choose
    the candidates that later answer it, and flatter the reported accuracy by points.
    """
    margin = _CATCHING_UP * np.linalg.norm(weights_to_come)
    return gaps.sum(axis=1) - gaps.min(axis=1) < -margin


def _score(fold: SearchFold, model: tuple, points: list[Point]) -> Array:
    kind, settings = model
    candidates = [dict(zip(settings.ranges, point, strict=True)) for point in points]
    return fold.score(kind, settings, candidates, fold.options.seed_for(kind.name))


def _race(
    folds: list[SearchFold], model: tuple, points: list, known: Array, leader: Array
) -> Array:
    tallies, running = known.copy(), np.arange(len(points))
    for number, fold in enumerate(folds):
        if number >= FIRST_FOLDS:
            gaps = tallies[running, :number, 0] - leader[:number, 0]
            to_come = np.concatenate([later.scoring.weight for later in folds[number:]])
            running = running[~is_hopeless(gaps, to_come)]
        lacking = running[np.isnan(tallies[running, number, 0])]
        tallies[lacking, number] = _score(fold, model, [points[at] for at in lacking])
    return tallies


@dataclass(frozen=True)
class Race:
    """Its results are points by folds by `tally`, with NaN from where a point was dropped."""

    tasks: Tasks
    folds: list[Future[SearchFold]]
    model: tuple[type[Model], GeneticSettings]

    @classmethod
    def of(
        cls, cv: CrossValidation, kind: type[Model], settings: Any, level: Level, removal: Removal
    ) -> Self:
        tasks, most = cv.tasks.urgent(), settings.max_samples
        folds = [tasks.submit(SearchFold.of, cv.folds, level, n, removal, most) for n in cv.numbers]
        return cls(tasks, folds, (kind, settings))

    def score(self, points: list[Point], folds: slice = slice(None)) -> Array:
        """Drops none, and so can take the folds in parallel."""
        batches = self.tasks.parts(len(points), 2 / len(self.folds[folds]))
        parts = [
            [self.tasks.submit(_score, fold, self.model, points[batch]) for batch in batches]
            for fold in self.folds[folds]
        ]
        return np.stack([np.concatenate(fold) for fold in self.tasks.result(parts)], axis=1)

    def run(self, points: list[Point], leader: Array | None) -> Array:
        """With no leader yet, the best on the first folds becomes one."""
        known = np.full((len(points), len(self.folds), 2), np.nan)
        if leader is None:
            first, rest = slice(FIRST_FOLDS), slice(FIRST_FOLDS, None)
            known[:, first] = self.score(points, first)
            best = known[:, first, 0].sum(axis=1).argmax()
            if self.folds[rest]:
                known[best, rest] = self.score([points[best]], rest)[0]
            leader = known[best]
        parts = [
            self.tasks.submit(_race, self.folds, self.model, points[batch], known[batch], leader)
            for batch in self.tasks.parts(len(points), 2)
        ]
        return np.concatenate(self.tasks.result(parts))


def _accuracy(tallies: Array) -> float:
    right, total = tallies.sum(axis=0)
    return float(right / max(total, 1e-12))


def _search_level(race: Race, name: str, seed: int) -> SearchResults:
    settings = race.model[1]
    finished: dict[Point, Array] = {}
    fitness: dict[Point, Fitness] = {}

    def score(genomes: list[Genome]) -> list[Fitness]:
        points = [point_of(genome, settings) for genome in genomes]
        if new := sorted(set(points) - fitness.keys()):
            leader = max(finished.values(), key=_accuracy) if finished else None
            raced = race.tasks.checkpointed_here(f"{name}-{len(fitness)}", race.run, new, leader)
            results = dict(zip(new, raced, strict=True))
            finished.update({p: own for p, own in results.items() if not np.isnan(own).any()})
            best = max(finished.values(), key=_accuracy)
            for point, tallies in results.items():
                # Folds differ in how hard they are, so a dropped point counts by its gap.
                scored = ~np.isnan(tallies[:, 0])
                estimate = _accuracy(tallies[scored]) + (_accuracy(best) - _accuracy(best[scored]))
                fitness[point] = float(scored.all()), max(0.0, estimate)
        return [fitness[point] for point in points]

    def named(point: Point) -> dict[str, float]:
        return dict(zip(settings.ranges, point, strict=True))

    limits = settings.population, settings.generations, settings.stall
    evolution = evolve(score, [BITS] * len(settings.ranges), *limits, seed, _LEAST_GAIN)
    tried: dict[Point, dict[str, Any]] = {}
    generations = []
    for number, genomes in enumerate(evolution.generations, start=1):
        scores = [evolution.fitness[genome] for genome in genomes]
        generations.append({"best": max(scores)[1], "mean": float(np.mean(scores, axis=0)[1])})
        for genome, (in_full, accuracy) in zip(genomes, scores, strict=True):
            found = {"accuracy": accuracy, "generation": number, "screened_out": not in_full}
            tried.setdefault(point := point_of(genome, settings), named(point) | found)
    history = {"generations": generations, "tried": list(tried.values())}
    return SearchResults([*map(named, finished)], np.array(list(finished.values())), history)


def genetic_search(
    cv: CrossValidation, kind: type[Model], settings: GeneticSettings, removal: Removal
) -> dict[str, SearchResults]:
    """For each level, the candidates that were scored on every fold, and the search's history."""
    return {
        level.name: _search_level(
            Race.of(cv, kind, settings, level, removal),
            f"{kind.name}-{number}",
            derive_seed(cv.seed, "genomes"),
        )
        for number, level in enumerate(kind.levels(cv.classes.groups))
    }
