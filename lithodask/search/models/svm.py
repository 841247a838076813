"""The RBF SVM, with (σ, C) from a genetic search."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lithodask.cluster.tasks import Pending
from lithodask.config.learning import Genetic, Search
from lithodask.learn.arrays import Array
from lithodask.learn.sampling import draw_rows
from lithodask.learn.svm import Svm, fit_svms
from lithodask.search.genetic import Fitness, Genome, evolve
from lithodask.search.rows import Removal, Rows, Split
from lithodask.search.scoring import Trials, tally
from lithodask.search.study import Study

Setting = tuple[float, float]

BITS = 6
SCREEN_SHARE = 1 / 3
FEWEST_ROWS_TO_SCREEN = 1500
_PROMOTED = 3
_HOPELESS_GAP = 0.01


def setting_of(genome: Genome, genetic: Genetic) -> Setting:
    """Both genes count along a log scale."""
    sigma, penalty = (
        float(f"{low * (high / low) ** (gene / (2**BITS - 1)):.4g}")
        for gene, (low, high) in zip(genome, (genetic.sigma, genetic.C), strict=True)
    )
    return sigma, penalty


def fitted_svms(
    features: Array,
    rows: Rows,
    classes: int,
    split: Split,
    settings: list[Setting],
    cap: int,
    seed: int,
) -> Iterator[Svm]:
    training = rows.training(split)
    training = training[draw_rows(rows.samples.label[training], cap, seed, rows.svm_rare_share)]
    return fit_svms(features[training], rows.samples.label[training], classes, settings)


def _score_fold(
    features: Array,
    rows: Rows,
    classes: int,
    split: Split,
    settings: list[Setting],
    cap: int,
    seed: int,
) -> list[list[float]]:
    scoring = rows.scoring(split.fold, cap)
    queries, truth = features[scoring], rows.samples.label[scoring]
    return [
        tally(svm.vote(queries).answer, truth, rows.search_weight[scoring])
        for svm in fitted_svms(features, rows, classes, split, settings, cap, seed)
    ]


def _by_setting(folds: list[list[list]]) -> Array:
    return np.stack([np.concatenate(parts) for parts in folds], axis=1)


def score_settings(study: Study, settings: list[Setting], removal: Removal, cap: int) -> Pending:
    """Settings by folds by `tally`. A task takes several settings, but every worker gets some."""
    tasks = study.tasks.urgent()
    size = -(-len(settings) * len(study.folds) // max(2 * tasks.threads, len(study.folds)))
    folds = [
        [
            tasks.submit(
                _score_fold,
                study.table.features,
                study.rows,
                study.class_count,
                Split(fold, removal, searching=True),
                settings[first : first + size],
                cap,
                study.seed_for("svm", fold),
            )
            for first in range(0, len(settings), size)
        ]
        for fold in study.folds
    ]
    return tasks.submit(_by_setting, folds)


@dataclass
class _Judge:
    """Scores each generation. On a large field, only its best on a third of the rows get all."""

    study: Study
    genetic: Genetic
    removal: Removal
    rows: int
    screened: dict[Setting, float] = field(default_factory=dict)
    scored: dict[Setting, Array] = field(default_factory=dict)
    batches: int = 0

    def _tallies(self, settings: list[Setting], cap: int) -> Array:
        self.batches += 1
        tasks, name = self.study.tasks, f"svm-{self.batches}"
        return tasks.result(
            tasks.kept(name, score_settings, self.study, settings, self.removal, cap)
        )

    def _promising(self, settings: list[Setting]) -> list[Setting]:
        # The loss is a sum over rows, so on fewer of them a larger C is the same model.
        matched = [(sigma, penalty / SCREEN_SHARE) for sigma, penalty in settings]
        tallies = self._tallies(matched, int(SCREEN_SHARE * self.rows))
        self.screened.update(zip(settings, map(_accuracy, tallies), strict=True))
        bar = max(self.screened.values()) - _HOPELESS_GAP
        ranked = sorted(settings, key=self.screened.__getitem__, reverse=True)
        return sorted(setting for setting in ranked[:_PROMOTED] if self.screened[setting] >= bar)

    def __call__(self, genomes: list[Genome]) -> list[Fitness]:
        settings = [setting_of(genome, self.genetic) for genome in genomes]
        new = sorted(set(settings) - self.scored.keys() - self.screened.keys())
        if new and self.rows >= FEWEST_ROWS_TO_SCREEN:
            new = self._promising(new)
        if new:
            self.scored.update(zip(new, self._tallies(new, self.genetic.max_samples), strict=True))
        return [self.fitness(setting) for setting in settings]

    def fitness(self, setting: Setting) -> Fitness:
        if setting in self.scored:
            return 1.0, _accuracy(self.scored[setting])
        return 0.0, self.screened[setting]


def _accuracy(tallies: Array) -> float:
    right, total = tallies.sum(axis=0)
    return float(right / max(total, 1e-12))


def _searched_rows(rows: Rows) -> int:
    return int(np.count_nonzero(rows.search_weight))


def tune(study: Study, search: Search, removal: Removal) -> dict[str, Trials]:
    genetic = search.svm
    rows = min(genetic.max_samples, study.tasks.call(_searched_rows, study.rows))
    judge = _Judge(study, genetic, removal, rows)
    evolution = evolve(
        judge,
        (BITS, BITS),
        genetic.population,
        genetic.generations,
        genetic.stall,
        study.seed_for("genomes"),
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
    candidates = [{"sigma": sigma, "C": penalty} for sigma, penalty in judge.scored]
    history = {"generations": generations, "tried": list(tried.values())}
    return {"svm": Trials(candidates, np.array(list(judge.scored.values())), history)}


def _first_svm(*arguments: Any) -> Svm:
    return next(fitted_svms(*arguments))


def fit(study: Study, search: Search, chosen: dict[str, Any], split: Split) -> Pending:
    return study.tasks.submit(
        _first_svm,
        study.table.features,
        study.rows,
        study.class_count,
        split,
        [(chosen["svm"]["sigma"], chosen["svm"]["C"])],
        search.svm.max_samples,
        study.seed_for("svm fit", split.fold),
    )
