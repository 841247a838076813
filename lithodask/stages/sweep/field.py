"""One field's trials: run what is missing, and save each result as it comes."""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from distributed import KilledWorker

from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Learning
from lithodask.digests import digest
from lithodask.errors import ConfigError, LithodaskError
from lithodask.search.study import Study, Table, open_study
from lithodask.search.trials import Trial, score_trials
from lithodask.stages.fields import Field
from lithodask.stages.sweep.space import Point, Space, make_trial
from lithodask.stages.train.samples import gather_table
from lithodask.store.layout import Store
from lithodask.store.sweeps import TrialTable

_LARGEST_FAMILY = 48  # each trial holds a fold's probabilities while its family runs

Row = dict[str, Any]


def _score_fold(table: dict, study: dict, trials: list[Trial], fold: int) -> Row:
    return score_trials(Study(Tasks(), Table(**table), **study), trials, fold)


@dataclass
class FieldSweep:
    tasks: Tasks
    store: Store
    source: Field
    space: Space
    seeds: list[int]
    table: TrialTable
    saved: dict[str, Row]
    deadline: float
    count: Callable[[int, int], None]
    """Told how many more trials are finished, and how many more are planned."""
    tried: dict[str, list[Row]] = field(default_factory=dict)
    """Each distinct choice of model and parameters, with its row for each seed."""

    def __post_init__(self) -> None:
        self._wells = digest(self.source.name, self.source.trained_on)
        self._tables: dict[str, Table] = {}
        self._studies: dict[tuple[str, int], Study] = {}
        self._opening = threading.Lock()

    def score(self, points: list[Point]) -> list[float] | None:
        planned = [self._plan(point) for point in points]
        families: dict[tuple, dict[str, tuple[Row, Trial]]] = defaultdict(dict)
        for rows, trial in planned:
            for row in (row for row in rows if row["trial"] not in self.saved):
                if trial is None:
                    self.count(0, 1)
                    self._save([row])
                else:
                    families[trial.family(), row["seed"]][row["trial"]] = row, trial
        batches = [
            members[first : first + _LARGEST_FAMILY]
            for members in (list(family.values()) for family in families.values())
            for first in range(0, len(members), _LARGEST_FAMILY)
        ]
        self.count(0, sum(map(len, batches)))
        at_once = 1 + self.tasks.threads
        list(
            self.tasks.side_by_side(lambda at: self._run(batches[at]), range(len(batches)), at_once)
        )
        scores = []
        for rows, _ in planned:
            if all(row["trial"] in self.saved for row in rows):
                # The row's own parameters: an earlier sweep may have named fewer of them.
                done = [{**self.saved[r["trial"]], "parameters": r["parameters"]} for r in rows]
                self.tried[rows[0]["trial"]] = done
                scores.append(float(np.mean([row["accuracy"] or 0 for row in done])))
        return scores if len(scores) == len(points) else None

    def _plan(self, point: Point) -> tuple[list[Row], Trial | None]:
        settings, model = self.source.settings, self.space.models[point[0]]
        parameters = self.space.parameters(point, settings)
        identity: Any
        try:
            trial, error = make_trial(model, parameters, settings), None
            identity = trial.settings.model_dump(), trial.library
        except ConfigError as refusal:
            trial, error, identity = None, str(refusal), parameters
        row = {"field": self.source.name, "model": model, "parameters": json.dumps(parameters)}
        return [
            {
                **row,
                "trial": digest(self._wells, model, identity, seed),
                "seed": seed,
                "error": error,
            }
            for seed in self.seeds
        ], trial

    def _study(self, settings: Learning, seed: int) -> Study:
        """Trials with the same features share a table, whose one neighbour query serves every k."""
        features = settings.features
        key = digest(
            settings.curves, features.context, features.coordinates, settings.outliers.max_reference
        )
        with self._opening:
            if key not in self._tables:
                self._tables[key] = gather_table(
                    self.tasks, self.store, self.source.labelled, self._widened(settings)
                )
            if (key, seed) not in self._studies:
                seeded = settings.model_copy(update={"seed": seed})
                self._studies[key, seed] = open_study(self.tasks, self._tables[key], seeded)
        return self._studies[key, seed]

    def _widened(self, settings: Learning) -> Learning:
        if lacking := set(settings.curves) - set(self.source.settings.curves):
            raise LithodaskError(f"{', '.join(sorted(lacking))} must be in the config's `curves`")

        if settings.features.coordinates not in (None, self.source.settings.features.coordinates):
            raise LithodaskError("features.coordinates can be only the config's own, or null")

        def every(name: str, own: list, most: float) -> list:
            swept = self.space.values.get(name, [])
            return sorted({*own, *(v for v in swept if type(v) in (int, float) and 0 < v <= most)})

        own = self.source.settings
        neighbors = [int(k) for k in every("outliers.neighbors", own.outliers.neighbors, 200)]
        smoothing = every("features.smoothing", own.features.smoothing, 10)
        return settings.model_copy(
            update={
                "lithology": own.lithology,
                "outliers": settings.outliers.model_copy(update={"neighbors": neighbors}),
                "features": settings.features.model_copy(update={"smoothing": smoothing}),
            }
        )

    def _folds(self, trials: list[Trial], seed: int) -> list[Row]:
        study = self._study(trials[0].settings, seed)
        table = study.table.flat() if trials[0].model == "extra_trees" else study.table
        parts = {"rows": study.rows, "folding": study.folding, "seed": seed}
        return self.tasks.result(
            [
                self.tasks.submit(_score_fold, dict(vars(table)), parts, trials, f)
                for f in study.folds
            ]
        )

    def _run(self, batch: list[tuple[Row, Trial]]) -> None:
        if time.monotonic() > self.deadline:
            return
        rows = [row for row, _ in batch]
        try:
            folds = self._folds([trial for _, trial in batch], rows[0]["seed"])
        except (LithodaskError, KilledWorker) as failure:
            folds = [{"error": str(failure), "seconds": 0.0}]
        seconds = sum(fold["seconds"] for fold in folds) / len(rows)
        error = next((fold["error"] for fold in folds if fold["error"]), None)
        for at, row in enumerate(rows):
            row |= {"seconds": seconds, "error": error}
            if not error:
                right, total = np.array([fold["tallies"][at] for fold in folds]).T
                row["fold_accuracy"] = (right / total).tolist()
                row |= {"accuracy": right.sum() / total.sum(), "spread": (right / total).std()}
        self._save(rows)

    def _save(self, rows: list[Row]) -> None:
        self.table.add(rows)
        self.saved.update({row["trial"]: {"accuracy": None, **row} for row in rows})
        self.count(len(rows), 0)
