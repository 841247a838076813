"""Trials on the cluster, in batches. A member that several batches need is fitted once."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from distributed import KilledWorker

from lithodask.arrays import Sized
from lithodask.cluster.tasks import Future, Tasks
from lithodask.errors import DamagedFileError, explain
from lithodask.experiments.sweep.trials import Fit, Trial, blend_tallies, member_predictions
from lithodask.training.cross_validation import CrossValidation, Folds

_MOST_VARIANTS = 48  # each holds a fold's probabilities
_LARGEST_BATCH = 48  # so that results are saved as they come

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class _SharedFit:
    """Variants of one member that are fitted together, with a trial for each."""

    member: str
    trials: list[Trial]


@dataclass(frozen=True)
class Batch:
    """Trials of one model and seed, and the share that serves each of their members."""

    rows: Sequence[Row]
    trials: Sequence[Trial]
    shares: tuple[_SharedFit, ...]


def batches_of(waiting: Iterable[tuple[Row, Trial]]) -> Iterator[Batch]:
    """Predictions stay in memory until their last batch, so batches that share them adjoin."""
    alike = defaultdict(list)
    for row, trial in waiting:
        alike[row["seed"], trial.data].append((row, trial))
    for group in alike.values():
        share_of = _shares([trial for _, trial in group])
        variety = Counter(share.member for share in share_of.values())
        by_most_varied: dict[_SharedFit, dict] = defaultdict(lambda: defaultdict(list))
        for row, trial in group:
            shares = tuple(share_of[fit] for fit in trial.fits.values())
            largest = max(shares, key=lambda share: variety[share.member])
            by_most_varied[largest][trial.model, shares].append((row, trial))
        for by_shares in by_most_varied.values():
            for (_, shares), members in by_shares.items():
                for first in range(0, len(members), _LARGEST_BATCH):
                    rows, trials = zip(*members[first : first + _LARGEST_BATCH], strict=True)
                    yield Batch(rows, trials, shares)


def seeds_in_turn(batches: Iterable[Batch]) -> list[Batch]:
    """A trial counts only with all of its seeds. This order holds all seeds' at once."""
    by_seed = defaultdict(list)
    for batch in batches:
        by_seed[batch.rows[0]["seed"]].append(batch)
    return [batch for turn in zip_longest(*by_seed.values()) for batch in turn if batch]


def _shares(trials: list[Trial]) -> dict[Fit, _SharedFit]:
    share_of: dict[Fit, _SharedFit] = {}
    filling: dict[str, _SharedFit] = {}
    for trial in trials:
        for member, fit in trial.fits.items():
            if fit not in share_of:
                if fit.family not in filling or len(filling[fit.family].trials) == _MOST_VARIANTS:
                    filling[fit.family] = _SharedFit(member, [])
                share_of[fit] = filling[fit.family]
                share_of[fit].trials.append(trial)
    return share_of


@dataclass(frozen=True)
class _Attempt(Sized):
    value: Any
    error: str | None
    seconds: list[float]
    """Of the attempts that it builds on, and then its own."""


def may_pass(error: Exception) -> bool:
    """Whether the machines failed and not the trial, so that another try may succeed."""
    return isinstance(error, KilledWorker | MemoryError | OSError | DamagedFileError | ImportError)


def _attempt(
    work: Callable[..., Any], folds: Folds, arguments: tuple, *earlier: _Attempt
) -> _Attempt:
    """A failure of the trial itself is a result like any other."""
    start, value = time.perf_counter(), None
    error = next((each.error for each in earlier if each.error), None)
    try:
        if not error:
            value = work(folds, *arguments, *(each.value for each in earlier))
    except Exception as failure:
        if may_pass(failure):
            raise
        error = explain(failure)
    seconds = [*(each.seconds[-1] for each in earlier), time.perf_counter() - start]
    return _Attempt(value, error, seconds)


class BatchScorer:
    def __init__(self, tasks: Tasks, batches: Sequence[Batch]) -> None:
        self._tasks, self._lock = tasks, threading.Lock()
        self._users = Counter(share for b in batches for share in b.shares for _ in b.rows)
        self._to_come = self._users.copy()
        self._predictions: dict[_SharedFit, list[Future]] = {}

    def _start(self, cv: CrossValidation, batch: Batch) -> list[Future]:
        members = []
        with self._lock:
            for share in batch.shares:
                members.append(
                    self._predictions.pop(share, [])
                    or [
                        self._tasks.submit(
                            _attempt, member_predictions, cv.folds, (share.member, share.trials, f)
                        )
                        for f in cv.numbers
                    ]
                )
                self._to_come[share] -= len(batch.rows)
                if self._to_come[share]:
                    self._predictions[share] = members[-1]
        blending = self._tasks.urgent()
        return [
            blending.submit(_attempt, blend_tallies, cv.folds, (batch.trials, fold), *predictions)
            for fold, predictions in enumerate(zip(*members, strict=True))
        ]

    def results(self, cv: CrossValidation, batch: Batch) -> list[Row]:
        """The columns that each of the batch's rows gains."""
        folds = self._tasks.result(self._start(cv, batch))
        sharers = [*(self._users[share] for share in batch.shares), len(batch.rows)]
        seconds = float(np.sum([fold.seconds for fold in folds] / np.array(sharers)))
        error = next((fold.error for fold in folds if fold.error), None)
        common = {"seconds": seconds, "error": error}
        if error:
            return [common] * len(batch.rows)
        return [
            {
                **common,
                "fold_accuracy": (right / total).tolist(),
                "accuracy": right.sum() / total.sum(),
                "spread": (right / total).std(),
            }
            for right, total in np.transpose([fold.value for fold in folds], (1, 2, 0))
        ]
