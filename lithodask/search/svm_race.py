"""Scoring an SVM's settings fold by fold, and giving up on those that cannot catch the leader."""

from dataclasses import dataclass, replace

import numpy as np

from lithodask.cluster.tasks import Pending, Tasks
from lithodask.learn.arrays import Array, Sized
from lithodask.learn.sampling import draw_rows
from lithodask.learn.svm import Setting, SvmRows, fit_svms
from lithodask.search.rows import Removal, Rows, Split
from lithodask.search.scoring import tally
from lithodask.search.study import Study

FIRST_FOLDS = 2
"""Every setting is scored on these."""

_TOLERANCE = 0.1  # libsvm's; it halves the time, and leaves accuracy as it is
_CATCHING_UP = 0.25  # a standard error of a gap, if one answer in sixteen differs


def svm_rows(
    features: Array, rows: Rows, classes: int, split: Split, cap: int, seed: int
) -> SvmRows:
    training = rows.training(split)
    training = training[draw_rows(rows.samples.label[training], cap, seed, rows.svm_rare_share)]
    return SvmRows.of(features[training], rows.samples.label[training], classes)


@dataclass(frozen=True)
class _Fold(Sized):
    training: SvmRows
    queries: Array
    truth: Array
    weights: Array


def _fold(features: Array, rows: Rows, classes: int, split: Split, cap: int, seed: int) -> _Fold:
    training, scored = (
        svm_rows(features, rows, classes, split, cap, seed),
        rows.scoring(split.fold, cap),
    )
    return _Fold(training, features[scored], rows.samples.label[scored], rows.search_weight[scored])


def is_hopeless(gaps: Array, weights_to_come: Array) -> Array:
    """From settings by folds: the weight of right answers, less the leader's.

    A setting's worst fold is left out. If one fold could drop it, that fold would have chosen the
    settings that later answer it, and the reported accuracy would be flattered.
    """
    margin = _CATCHING_UP * np.linalg.norm(weights_to_come)
    return gaps.sum(axis=1) - gaps.min(axis=1) < -margin


def _score(
    folds: list[_Fold], settings: list[Setting], known: Array, leader: Array | None
) -> Array:
    tallies, running = known.copy(), np.arange(len(settings))
    for number, fold in enumerate(folds):
        if number >= FIRST_FOLDS and leader is not None:
            gaps = tallies[running, :number, 0] - leader[:number, 0]
            running = running[
                ~is_hopeless(gaps, np.concatenate([f.weights for f in folds[number:]]))
            ]
        lacking = running[np.isnan(tallies[running, number, 0])]
        svms = fit_svms(fold.training, [settings[at] for at in lacking], _TOLERANCE)
        for at, svm in zip(lacking, svms, strict=True):
            tallies[at, number] = tally(svm.vote(fold.queries).answer, fold.truth, fold.weights)
    return tallies


@dataclass(frozen=True)
class Race:
    """Its results are settings by folds by `tally`, with NaN from where a setting was dropped."""

    tasks: Tasks
    folds: list[Pending]

    @classmethod
    def of(cls, study: Study, removal: Removal, cap: int) -> "Race":
        tasks = study.tasks.urgent()
        shared = study.table.features, study.rows, study.class_count
        splits = [Split(fold, removal, searching=True) for fold in study.folds]
        return cls(
            tasks,
            [tasks.submit(_fold, *shared, s, cap, study.seed_for("svm", s.fold)) for s in splits],
        )

    def run(
        self, settings: list[Setting], leader: Array | None = None, known: Array | None = None
    ) -> Pending:
        """With no `leader`, nothing is dropped. `known` has the results on some first folds."""
        tallies = np.full((len(settings), len(self.folds), 2), np.nan)
        if known is not None:
            tallies[:, : known.shape[1]] = known
        size = -(-len(settings) // (2 * self.tasks.threads))
        batches = [slice(first, first + size) for first in range(0, len(settings), size)]
        parts = [
            self.tasks.submit(_score, self.folds, settings[b], tallies[b], leader) for b in batches
        ]
        return self.tasks.submit(np.concatenate, parts)

    def start(self, settings: list[Setting]) -> Pending:
        """With no leader yet, the best on the first folds becomes one."""
        known = self.tasks.result(replace(self, folds=self.folds[:FIRST_FOLDS]).run(settings))
        best = int(known[..., 0].sum(axis=1).argmax())
        (leader,) = self.tasks.result(self.run([settings[best]], known=known[[best]]))
        known = np.pad(
            known, [(0, 0), (0, len(leader) - known.shape[1]), (0, 0)], constant_values=np.nan
        )
        known[best] = leader
        return self.run(settings, leader, known)
