"""Scoring an SVM's settings fold by fold, and giving up on those that cannot catch the leader."""

from dataclasses import dataclass

import numpy as np

from lithodask.cluster.tasks import Pending, Tasks
from lithodask.learn.arrays import Array, Sized
from lithodask.learn.svm import Setting, SvmRows, fit_svms
from lithodask.search.rows import Removal, Rows, Split
from lithodask.search.scoring import tally
from lithodask.search.study import Study
from lithodask.search.svm_rows import svm_rows

FIRST_FOLDS = 2
"""Every setting is scored on these."""

_TOLERANCE = 0.1  # libsvm's; it halves the time, and leaves accuracy as it is
_CATCHING_UP = 0.25  # a standard error of a gap, if one answer in sixteen differs


@dataclass(frozen=True)
class _Fold(Sized):
    training: SvmRows
    queries: Array
    truth: Array
    weights: Array


def _fold(features: Array, rows: Rows, classes: int, split: Split, cap: int, seed: int) -> _Fold:
    training = svm_rows(features, rows, classes, split, cap, seed)
    scored = rows.scoring(split.fold, cap)
    return _Fold(training, features[scored], rows.samples.label[scored], rows.search_weight[scored])


def is_hopeless(gaps: Array, weights_to_come: Array) -> Array:
    """From settings by folds: the weight of right answers, less the leader's.

    A setting's worst fold is left out. If one fold alone could drop it, that fold would choose the
    settings that later answer it, and flatter the reported accuracy by points.
    """
    margin = _CATCHING_UP * np.linalg.norm(weights_to_come)
    return gaps.sum(axis=1) - gaps.min(axis=1) < -margin


def _score(fold: _Fold, settings: list[Setting]) -> Array:
    svms = fit_svms(fold.training, settings, _TOLERANCE)
    answers = (svm.vote(fold.queries).answer for svm in svms)
    return np.reshape([tally(answer, fold.truth, fold.weights) for answer in answers], (-1, 2))


def _race(folds: list[_Fold], settings: list[Setting], known: Array, leader: Array) -> Array:
    tallies, running = known.copy(), np.arange(len(settings))
    for number, fold in enumerate(folds):
        if number >= FIRST_FOLDS:
            gaps = tallies[running, :number, 0] - leader[:number, 0]
            to_come = np.concatenate([later.weights for later in folds[number:]])
            running = running[~is_hopeless(gaps, to_come)]
        lacking = running[np.isnan(tallies[running, number, 0])]
        tallies[lacking, number] = _score(fold, [settings[at] for at in lacking])
    return tallies


@dataclass(frozen=True)
class Race:
    """Its results are settings by folds by `tally`, with NaN from where a setting was dropped."""

    tasks: Tasks
    folds: list[Pending]

    @classmethod
    def of(cls, study: Study, removal: Removal, cap: int) -> "Race":
        tasks, shared = study.tasks.urgent(), (study.table.features, study.rows, study.class_count)
        splits = [Split(fold, removal, searching=True) for fold in study.folds]
        seeds = [study.seed_for("svm", fold) for fold in study.folds]
        folds = zip(splits, seeds, strict=True)
        return cls(tasks, [tasks.submit(_fold, *shared, split, cap, seed) for split, seed in folds])

    def score(self, settings: list[Setting], folds: slice = slice(None)) -> Array:
        """Drops none, and so can take the folds side by side."""
        batches = self.tasks.parts(len(settings), 2 / len(self.folds[folds]))
        parts = [
            [self.tasks.submit(_score, f, settings[b]) for b in batches] for f in self.folds[folds]
        ]
        return np.stack([np.concatenate(fold) for fold in self.tasks.result(parts)], axis=1)

    def run(self, settings: list[Setting], leader: Array, known: Array | None = None) -> Array:
        known = self._unknown(settings) if known is None else known
        batches = self.tasks.parts(len(settings), 2)
        parts = [
            self.tasks.submit(_race, self.folds, settings[b], known[b], leader) for b in batches
        ]
        return np.concatenate(self.tasks.result(parts))

    def start(self, settings: list[Setting]) -> Array:
        """With no leader yet, the best on the first folds becomes one."""
        known, first, rest = self._unknown(settings), slice(FIRST_FOLDS), slice(FIRST_FOLDS, None)
        known[:, first] = self.score(settings, first)
        best = known[:, first, 0].sum(axis=1).argmax()
        if self.folds[rest]:
            known[best, rest] = self.score([settings[best]], rest)[0]
        return self.run(settings, known[best], known)

    def _unknown(self, settings: list[Setting]) -> Array:
        return np.full((len(settings), len(self.folds), 2), np.nan)
