"""Train as `lithodask train` does on some wells, and answer for others that it never read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Learning
from lithodask.features.context import describe_features
from lithodask.kernels.along_depth import cells
from lithodask.kernels.extra_trees import grow_forest
from lithodask.models.answer import Blend, answer
from lithodask.models.field_model import FieldModel
from lithodask.store.layout import Store
from lithodask.store.wells import WellRecord
from lithodask.training.cross_validation import CrossValidation, Split
from lithodask.training.drawing import load_training_set
from lithodask.training.label_check import contradicting_wells
from lithodask.training.penalty import cost_matrix
from lithodask.training.samples import class_counts, identifiers_of
from lithodask.training.train import train_model
from lithodask.wells.classes import Classes
from lithodask.wells.logs import WellLogs, class_numbers, logs_of

ABLATIONS = {
    "all": "^$",
    "without neighbours by logs": "^by logs",
    "without neighbours": "^by ",
    "without neighbours or tops": "^by |formation",
    "without those or coordinates": "^by |formation|coordinates",
    "without reduced copies": "^$",
    "without the beds above and below": "^interval|^log thickness",
    "readings only": "^(?!linear reading)",
}
"""The names of the features that each one leaves out."""
_FOREST = {"n_estimators": 60, "max_features": 0.2, "min_samples_split": 6, "max_samples": 5000}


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
        "without rare odds": {"rare_odds": 1},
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


def ablated(fold: Fold) -> pd.DataFrame:
    """The labelled test samples, with one fixed flat forest's answer for each of `ABLATIONS`."""
    tasks, settings, read = Tasks(), fold.settings, fold.store.wells.read
    data = load_training_set(tasks, read, fold.training, settings)
    folds = tasks.result(CrossValidation.of(tasks, data, settings).folds)
    shared = data.feature_set, data.scaler, data.classes, folds.class_shares(), data.reference
    model = FieldModel(*shared, 1, data.neighbours, {}, Blend({}), None)
    features, truth = [], []
    for record in fold.test:
        table = read((record.field, record.well))
        logs = logs_of(table, settings.curves)
        label = class_numbers(table, fold.classes)[data.feature_set.readable(logs.readings)]
        features.append(model.wells(logs, identifiers_of(record))[0].features[label >= 0])
        truth.append(label[label >= 0])
    every, seen, unseen = (
        describe_features(data.feature_set),
        folds.training(Split()),
        np.vstack(features),
    )
    names = [every[column].name for column in data.scaler.kept]
    names += ["by logs"] * (len(data.classes.names) + 1)
    names += ["by tops"] * (unseen.shape[1] - len(names))
    answers, numbers = {"truth": np.concatenate(truth)}, fold.classes.numbers(data.classes.names)
    for part, pattern in ABLATIONS.items():
        used = [not re.search(pattern, name) for name in names]
        own = seen[: len(folds.training_rows(Split()))] if "copies" in part else seen
        forest = grow_forest(own.features[:, used], own.label, len(numbers), _FOREST, 0)
        answers[part] = numbers[forest.mean(unseen[:, used]).argmax(axis=1)]
    return pd.DataFrame(answers)
