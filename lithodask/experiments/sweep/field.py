"""One field's trials: run what is missing, and save each result as it comes."""

import json
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lithodask import __version__
from lithodask.cluster.tasks import Future, Tasks
from lithodask.config.learning import Learning
from lithodask.digests import digest
from lithodask.errors import ConfigError, LithodaskError, explain, stops_the_run
from lithodask.experiments.sweep.batches import (
    Batch,
    BatchScorer,
    Row,
    batches_of,
    may_pass,
    seeds_in_turn,
)
from lithodask.experiments.sweep.space import Point, Space, make_trial
from lithodask.experiments.sweep.trials import BLEND_SETTINGS, Trial
from lithodask.job import Job
from lithodask.project.field import Field
from lithodask.project.train_field import training_set
from lithodask.store.sweeps import TrialTable
from lithodask.training.cross_validation import CrossValidation
from lithodask.training.samples import TrainingSet


@dataclass
class FieldSweep:
    tasks: Tasks
    job: Job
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
        self._basis = digest(self.source.name, self.source.trained_on, __version__)
        self._data: dict[str, Future[TrainingSet]] = {}
        self._validations: dict[tuple[str, int], CrossValidation] = {}
        self._opening = threading.Lock()

    def score(self, points: list[Point]) -> list[float] | None:
        planned = [self._plan(point) for point in points]
        waiting: dict[str, tuple[Row, Trial]] = {}
        for rows, trial in planned:
            for row in (row for row in rows if row["trial"] not in self.saved):
                if trial is None:
                    self.count(0, 1)
                    self._save([row])
                else:
                    waiting[row["trial"]] = row, trial
        self.count(0, len(waiting))
        batches = list(batches_of(waiting.values()))
        if self.deadline < math.inf:
            batches = seeds_in_turn(batches)
        scorer, at_once = BatchScorer(self.tasks, batches), 1 + self.tasks.threads
        numbers = range(len(batches))
        list(self.tasks.map_in_threads(lambda at: self._run(scorer, batches[at]), numbers, at_once))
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
                "trial": digest(self._basis, model, identity, seed),
                "seed": seed,
                "error": error,
            }
            for seed in self.seeds
        ], trial

    def _cross_validation(self, settings: Learning, seed: int) -> CrossValidation:
        """Trials with the same features share their samples, and one LOF query serves every k."""
        features = settings.features.model_dump(exclude=BLEND_SETTINGS)
        key = digest(settings.curves, features, settings.outliers.max_reference)
        with self._opening:
            if key not in self._data:
                source, widened = self.source, self._widened(settings)
                self._data[key] = training_set(
                    self.job, self.tasks, source, source.labelled, widened, source.pooled
                )
            if (key, seed) not in self._validations:
                seeded = settings.model_copy(update={"seed": seed})
                self._validations[key, seed] = CrossValidation.of(
                    self.tasks, self._data[key], seeded
                )
        return self._validations[key, seed]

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

    def _run(self, scorer: BatchScorer, batch: Batch) -> None:
        if time.monotonic() > self.deadline:
            return
        try:
            cv = self._cross_validation(batch.trials[0].settings, batch.rows[0]["seed"])
            results = scorer.results(cv, batch)
        except Exception as failure:
            if stops_the_run(failure) or (
                self.tasks.client and self.tasks.client.status != "running"
            ):
                raise
            results = [{"error": explain(failure), "seconds": 0.0, "retry": may_pass(failure)}]
            results *= len(batch.rows)
        self._save([row | result for row, result in zip(batch.rows, results, strict=True)])

    def _save(self, rows: list[Row]) -> None:
        if not rows[0].get("retry"):
            self.table.add(rows)
        self.saved.update({row["trial"]: {"accuracy": None, **row} for row in rows})
        self.count(len(rows), 0)
