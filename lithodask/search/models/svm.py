"""The RBF SVM, with (σ, C) from a genetic search."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lithodask.cluster.tasks import Pending
from lithodask.config.learning import Genetic, Search
from lithodask.learn.arrays import Array
from lithodask.learn.svm import Setting, Svm, fit_svms
from lithodask.search.genetic import Fitness, Genome, evolve
from lithodask.search.rows import Removal, Split
from lithodask.search.scoring import Trials
from lithodask.search.study import Study
from lithodask.search.svm_race import Race
from lithodask.search.svm_rows import svm_rows

BITS = 6
_LEAST_GAIN = 0.002  # less is noise, and chasing it leads to a large C, which is slow to fit


def setting_of(genome: Genome, genetic: Genetic) -> Setting:
    """Both genes count along a log scale."""
    sigma, penalty = (
        float(f"{low * (high / low) ** (gene / (2**BITS - 1)):.4g}")
        for gene, (low, high) in zip(genome, (genetic.sigma, genetic.C), strict=True)
    )
    return sigma, penalty


@dataclass
class _Judge:
    """Races each generation's new settings against the best so far."""

    race: Race
    genetic: Genetic
    finished: dict[Setting, Array] = field(default_factory=dict)
    fitness: dict[Setting, Fitness] = field(default_factory=dict)
    generation: Iterator[int] = field(default_factory=itertools.count)

    def _leader(self) -> Array:
        return max(self.finished.values(), key=_accuracy)

    def _score(self, settings: list[Setting]) -> None:
        tasks, name = self.race.tasks, f"svm-{next(self.generation)}"
        if self.finished:
            raced = tasks.kept_here(name, self.race.run, settings, self._leader())
        else:
            raced = tasks.kept_here(name, self.race.start, settings)
        results = dict(zip(settings, raced, strict=True))
        self.finished |= {
            s: tallies for s, tallies in results.items() if not np.isnan(tallies).any()
        }
        leader = self._leader()
        for setting, tallies in results.items():
            # Folds differ in how hard they are, so a dropped setting counts by its gap.
            scored = ~np.isnan(tallies[:, 0])
            estimate = _accuracy(tallies[scored]) + (_accuracy(leader) - _accuracy(leader[scored]))
            self.fitness[setting] = float(scored.all()), max(0.0, estimate)

    def __call__(self, genomes: list[Genome]) -> list[Fitness]:
        settings = [setting_of(genome, self.genetic) for genome in genomes]
        if new := sorted(set(settings) - self.fitness.keys()):
            self._score(new)
        return [self.fitness[setting] for setting in settings]


def _accuracy(tallies: Array) -> float:
    right, total = tallies.sum(axis=0)
    return float(right / max(total, 1e-12))


def tune(study: Study, search: Search, removal: Removal) -> dict[str, Trials]:
    genetic = search.svm
    judge = _Judge(Race.of(study, removal, genetic.max_samples), genetic)
    evolution = evolve(
        judge,
        (BITS, BITS),
        genetic.population,
        genetic.generations,
        genetic.stall,
        study.seed_for("genomes"),
        _LEAST_GAIN,
    )
    tried: dict[Setting, dict[str, Any]] = {}
    generations = []
    for number, genomes in enumerate(evolution.generations, start=1):
        fitness = [evolution.fitness[genome] for genome in genomes]
        generations.append({"best": max(fitness)[1], "mean": float(np.mean(fitness, axis=0)[1])})
        for genome, (in_full, accuracy) in zip(genomes, fitness, strict=True):
            sigma, penalty = setting = setting_of(genome, genetic)
            point = {"sigma": sigma, "C": penalty, "accuracy": accuracy, "generation": number}
            tried.setdefault(setting, {**point, "screened_out": not in_full})
    candidates = [{"sigma": sigma, "C": penalty} for sigma, penalty in judge.finished]
    history = {"generations": generations, "tried": list(tried.values())}
    return {"svm": Trials(candidates, np.array(list(judge.finished.values())), history)}


def _fit_svm(setting: Setting, *arguments: Any) -> Svm:
    return next(fit_svms(svm_rows(*arguments), [setting]))


def fit(study: Study, search: Search, chosen: dict[str, Any], split: Split) -> Pending:
    return study.tasks.submit(
        _fit_svm,
        (chosen["svm"]["sigma"], chosen["svm"]["C"]),
        study.table.features,
        study.rows,
        study.class_count,
        split,
        search.svm.max_samples,
        study.seed_for("svm fit", split.fold),
    )
