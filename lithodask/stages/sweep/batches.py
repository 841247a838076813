"""Trials on the cluster, in batches. A member that several batches need is fitted once."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lithodask.cluster.tasks import Pending, Tasks
from lithodask.digests import digest
from lithodask.errors import explain
from lithodask.learn.arrays import Sized
from lithodask.search.study import Study, Table
from lithodask.search.trials import Trial, blend_tallies, member_votes

_LARGEST_BATCH = 48  # each trial holds a fold's probabilities while its batch runs

Row = dict[str, Any]


@dataclass(frozen=True)
class Batch:
    """Trials with one seed, whose members are each of one family."""

    rows: Sequence[Row]
    trials: Sequence[Trial]

    @cached_property
    def needs(self) -> dict[str, str]:
        """For each member, a name for the votes that it must give."""
        return {
            name: digest(self.rows[0]["seed"], sorted({trial.fits[name] for trial in self.trials}))
            for name in self.trials[0].members
        }


def batches_of(waiting: Iterable[tuple[Row, Trial]]) -> list[Batch]:
    families = defaultdict(list)
    for row, trial in waiting:
        members = tuple(fit.family for fit in trial.fits.values())
        families[trial.model, row["seed"], members].append((row, trial))
    batches = [
        Batch(*zip(*family[first : first + _LARGEST_BATCH], strict=True))
        for family in families.values()
        for first in range(0, len(family), _LARGEST_BATCH)
    ]
    # Votes stay in memory until their last batch, so those of the most varied member go soonest.
    variety = Counter(
        name for name, _ in {(n, f) for b in batches for t in b.trials for n, f in t.fits.items()}
    )
    places: dict[str, int] = {}
    return sorted(
        batches,
        key=lambda b: places.setdefault(
            b.needs[max(b.needs, key=variety.__getitem__)], len(places)
        ),
    )


@dataclass(frozen=True)
class _Attempt(Sized):
    value: Any
    error: str | None
    seconds: list[float]
    """Of the attempts that it builds on, and then its own."""


def _attempt(
    work: Callable[..., Any], table: dict, study: dict, arguments: tuple, *earlier: _Attempt
) -> _Attempt:
    """A failure is a result like any other."""
    start, value = time.perf_counter(), None
    error = next((each.error for each in earlier if each.error), None)
    try:
        if not error:
            here = Study(Tasks(), Table(**table), **study)
            value = work(here, *arguments, *(each.value for each in earlier))
    except Exception as failure:
        error = explain(failure)
    seconds = [*(each.seconds[-1] for each in earlier), time.perf_counter() - start]
    return _Attempt(value, error, seconds)


class BatchScorer:
    def __init__(self, tasks: Tasks, batches: Sequence[Batch]) -> None:
        self._tasks, self._lock = tasks, threading.Lock()
        self._users = Counter(need for batch in batches for need in batch.needs.values())
        self._to_come = self._users.copy()
        self._votes: dict[str, list[Pending]] = {}

    def _start(self, study: Study, batch: Batch) -> list[Pending]:
        table = study.table.flat() if batch.trials[0].model == "extra_trees" else study.table
        parts = (
            dict(vars(table)),
            {"rows": study.rows, "folding": study.folding, "seed": study.seed},
        )
        members = []
        with self._lock:
            for name, need in batch.needs.items():
                members.append(
                    self._votes.pop(need, [])
                    or [
                        self._tasks.submit(_attempt, member_votes, *parts, (name, batch.trials, f))
                        for f in study.folds
                    ]
                )
                self._to_come[need] -= 1
                if self._to_come[need]:
                    self._votes[need] = members[-1]
        blending = self._tasks.urgent()
        return [
            blending.submit(_attempt, blend_tallies, *parts, (batch.trials, fold), *votes)
            for fold, votes in enumerate(zip(*members, strict=True))
        ]

    def results(self, study: Study, batch: Batch) -> list[Row]:
        """The columns that each of the batch's rows gains."""
        folds = self._tasks.result(self._start(study, batch))
        sharers = [*(self._users[need] for need in batch.needs.values()), 1]
        seconds = float(np.sum([fold.seconds for fold in folds] / np.array(sharers)))
        error = next((fold.error for fold in folds if fold.error), None)
        common = {"seconds": seconds / len(batch.rows), "error": error}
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
