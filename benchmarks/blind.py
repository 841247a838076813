"""Train as `lithodask train` does on some wells, and answer for others that it never read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Learning
from lithodask.kernels.along_depth import cells
from lithodask.models.answer import answer
from lithodask.models.field_model import FieldModel
from lithodask.store.layout import Store
from lithodask.store.wells import WellRecord
from lithodask.training.cross_validation import CrossValidation
from lithodask.training.drawing import load_training_set
from lithodask.training.label_check import contradicting_wells
from lithodask.training.penalty import cost_matrix
from lithodask.training.samples import class_counts, identifiers_of
from lithodask.training.train import train_model
from lithodask.wells.classes import Classes
from lithodask.wells.logs import WellLogs, class_numbers, logs_of


@dataclass(frozen=True)
class Fold:
    store: Store
    settings: Learning
    training: list[WellRecord]
    test: list[WellRecord]

    @property
    def classes(self) -> Classes:
        """Those of all wells: a class that training lacks is still scored."""
        return class_counts(self.training + self.test, self.settings)[0]


def trained_model(fold: Fold) -> tuple[FieldModel, dict]:
    """The model of the fold's training wells, and the held-out scores that `run` would report."""
    tasks, settings, read = Tasks(), fold.settings, fold.store.wells.read
    data = load_training_set(tasks, read, fold.training, settings)
    if left_out := contradicting_wells(tasks, data, [], settings.seed):
        print(f"Left out for their labels: {', '.join(left_out)}")
        kept = [well for well in fold.training if well.well not in left_out]
        data = load_training_set(tasks, read, kept, settings)
    trained = train_model(CrossValidation.of(tasks, data, settings), settings)
    return trained.model[0], trained.summary["held_out"]


def _blends(model: FieldModel, penalty: bytes | None) -> Iterator[tuple[str, FieldModel]]:
    """Other ways to an answer from the same members."""
    changes = {
        "default": {},
        "without smoothing": {"smoothing": 0},
        "without balance": {"balance": 0},
        "without calibration": {"power": 1},
        **{f"{name} alone": {"weights": {name: 1}} for name in model.members},
    }
    for name, change in changes.items():
        yield name, replace(model, blend=replace(model.blend, **change))
    if penalty:
        yield "least cost", replace(model, costs=cost_matrix(penalty, model.classes))


def _versions(logs: WellLogs, curves: list[str]) -> Iterator[tuple[str, WellLogs]]:
    yield "", logs
    suites = {
        "gamma ray only": np.isin(curves, "GR"),
        "no density or neutron": ~np.isin(curves, ["RHOB", "NPHI"]),
        "no gamma ray": ~np.isin(curves, "GR"),
    }
    for name, kept in suites.items():
        yield name, replace(logs, readings=np.where(kept, logs.readings, np.float32("nan")))


def blind_answers(fold: Fold, model: FieldModel, penalty: bytes | None) -> pd.DataFrame:
    """The labelled samples of the test wells, with each variant's answer and confidence.

    The answer is -1 where there is none.
    """
    curves, classes, wells = fold.settings.curves, fold.classes, []
    numbers = classes.numbers(model.classes.names)
    for record in fold.test:
        table = fold.store.wells.read((record.field, record.well))
        logs, truth = logs_of(table, curves), class_numbers(table, classes)
        middle, thickness = cells(logs.depth, logs.base)
        columns = {"well": record.well, "middle": middle, "thickness": thickness, "truth": truth}
        for lacking, version in _versions(logs, curves):
            samples, _ = model.wells(version, identifiers_of(record))
            predictions = model.member_predictions(version, samples)
            answered = model.feature_set.readable(version.readings)
            for name, variant in _blends(model, penalty):
                if lacking and name not in ("default", "without calibration"):
                    continue
                found = answer(
                    samples, predictions, variant.blend, model.class_shares, variant.costs
                )
                both = np.tile(np.float32([[-1], [0]]), len(truth))
                both[:, answered] = numbers[found.answer], found.confidence
                key = (
                    name if not lacking else lacking if name == "default" else f"{lacking}, {name}"
                )
                columns |= {key: both[0].astype(np.int8), f"{key}: confidence": both[1]}
        wells.append(pd.DataFrame(columns)[truth >= 0])
    return pd.concat(wells)
