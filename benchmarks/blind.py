"""Train as `lithodask train` does on some wells, and answer for others that it never read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lithodask.arrays import Array
from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Learning
from lithodask.features.context import (
    FeatureScaler,
    FeatureSet,
    WellLogs,
    describe_features,
    make_features,
)
from lithodask.kernels.extra_trees import grow_forest
from lithodask.models.field_model import FieldModel
from lithodask.store.layout import Store
from lithodask.store.wells import WellRecord
from lithodask.training.cross_validation import CrossValidation
from lithodask.training.label_check import contradicting_wells
from lithodask.training.penalty import cost_matrix
from lithodask.training.samples import class_counts, load_training_set
from lithodask.training.train import train_model
from lithodask.wells.classes import Classes
from lithodask.wells.logs import class_numbers, logs_of

FIXED_FOREST = {"max_features": 0.25, "min_samples_split": 5, "max_samples": 5000}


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

    def wells(self, records: list[WellRecord]) -> list[tuple[WellLogs, Array]]:
        tables = [self.store.wells.read((record.field, record.well)) for record in records]
        return [(logs_of(t, self.settings.curves), class_numbers(t, self.classes)) for t in tables]


def _variants(model: FieldModel) -> Iterator[tuple[str, FieldModel]]:
    blend = model.blend
    yield "without smoothing", replace(model, blend=replace(blend, smoothing=0))
    yield "without balance", replace(model, blend=replace(blend, balance=0))
    yield "without calibration", replace(model, blend=replace(blend, power=1))
    for name in model.members:
        yield f"{name} alone", replace(model, blend=replace(blend, weights={name: 1}))


def default_model(fold: Fold, penalty: bytes | None, in_depth: bool) -> dict:
    """For each variant, the answer (-1 for none) and confidence of each labelled test sample."""
    tasks, settings, wells = Tasks(), fold.settings, fold.wells(fold.test)
    table = load_training_set(tasks, fold.store.wells.read, fold.training, settings)
    if left_out := contradicting_wells(tasks, table, [], settings.seed):
        kept = [well for well in fold.training if well.well not in left_out]
        table = load_training_set(tasks, fold.store.wells.read, kept, settings)
    trained = train_model(CrossValidation.of(tasks, table, settings), settings)
    model, numbers = trained.model[0], fold.classes.numbers(trained.model[0].classes.names)

    def answers(variant: FieldModel, dropped: int | None = None) -> Array:
        found = []
        for logs, truth in wells:
            kept = np.arange(len(settings.curves)) != dropped
            readings = np.where(kept, logs.readings, np.float32("nan"))
            prediction = variant.predict(replace(logs, readings=readings), 2.0)
            votes, part = prediction.blended, np.tile([[-1.0], [0.0], [0.0]], len(truth))
            part[:2, prediction.answered] = numbers[votes.answer], votes.confidence
            part[2] = prediction.outside_training
            found.append(part[:, truth >= 0])
        return np.hstack(found)

    results = {"default": answers(model)}
    if penalty:
        results["least cost"] = answers(replace(model, costs=cost_matrix(penalty, model.classes)))
    if in_depth:
        model = replace(model, neighbors=1)  # the variants' LOF is not looked at
        results |= {name: answers(variant) for name, variant in _variants(model)}
        for at, curve in enumerate(settings.curves):
            results[f"lacking {curve}"] = answers(model, at)
            results[f"lacking {curve}, no estimate"] = answers(replace(model, usual_curves=[]), at)
    truth = np.concatenate([truth[truth >= 0] for _, truth in wells])
    return {
        "truth": truth,
        "answers": results,
        "reported": trained.summary["held_out"]["accuracy"],
        "blend": model.blend,
        "left_out": left_out,
    }


def _labelled(fold: Fold, records: list[WellRecord], features_of) -> tuple[Array, Array]:
    parts = [(features_of(logs)[y >= 0], y[y >= 0]) for logs, y in fold.wells(records)]
    return np.vstack([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _contest_features(logs: WellLogs) -> Array:
    """Readings, depth, both neighbours and gradients: the FORCE 2020 winners' recipe."""
    padded = np.pad(logs.readings, [(1, 1), (0, 0)], constant_values=np.nan)
    gradient = (padded[2:] - padded[1:-1]) / np.diff(logs.depth, append=np.inf)[:, None]
    return np.column_stack([logs.readings, logs.depth, padded[:-2], padded[2:], gradient])


def feature_ablation(fold: Fold) -> dict[str, Array]:
    """One fixed flat forest with each kind of feature left out, and the contest's recipe."""
    from lithodask.experiments.baselines import Baseline

    recipe = FeatureSet(fold.settings.curves, True, False, [])
    (seen, labels), (unseen, _) = (
        _labelled(fold, part, lambda logs: make_features(logs, recipe))
        for part in (fold.training, fold.test)
    )
    kinds = np.array([feature.kind for feature in describe_features(recipe)])

    def forest(used: Array, squeeze: bool = True) -> Array:
        shaping = FeatureScaler.of(seen[:, used], squeeze)
        rows, classes = np.arange(len(labels)), len(fold.classes.names)
        shaped = shaping.apply(seen[:, used])
        grown = grow_forest(shaped, rows, labels, classes, FIXED_FOREST, 0, range(100))
        return grown.mean(shaping.apply(unseen[:, used])).argmax(axis=1)

    results = {"all features": forest(kinds != ""), "readings only": forest(kinds == "readings")}
    results |= {f"without {kind}": forest(kinds != kind) for kind in dict.fromkeys(kinds[1:])}
    del results["without readings"]
    results["without pulling in tails"] = forest(kinds != "", squeeze=False)
    (seen, labels), (unseen, _) = (
        _labelled(fold, part, _contest_features) for part in (fold.training, fold.test)
    )
    results["contest recipe"] = Baseline("xgboost").fit(seen, labels).predict(unseen)
    return results
