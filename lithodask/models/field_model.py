"""Everything that turns one well's logs into lithology for a field."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.features.context import FeatureScaler, FeatureSet, make_features
from lithodask.features.outliers import Reference
from lithodask.kernels.along_depth import cells
from lithodask.models import KINDS
from lithodask.models.answer import Blend, answer
from lithodask.models.base import Model, Prediction, Wells
from lithodask.wells.classes import Classes
from lithodask.wells.logs import WellLogs

OUTSIDE_SHARE = 0.5
"""A well lies outside the training data when more than this share of its samples does."""


@dataclass(frozen=True)
class WellPrediction:
    """`blended` and `answers` have a row for each sample that is `answered`."""

    answered: Array
    blended: Prediction
    answers: dict[str, Array]
    lof: Array
    outside_training: bool


def completed(
    logs: WellLogs, curves: list[str], reference: Reference, usual: list[str]
) -> WellLogs | None:
    """The logs with an estimate of each usual curve that they lack, if they lack one."""
    lacking = np.flatnonzero(np.isin(curves, usual) & np.isnan(logs.readings).all(axis=0))
    if not len(lacking):
        return None
    readings = logs.readings.copy()
    for curve in lacking.tolist():
        readings[:, curve] = reference.estimate(logs.readings, curve)
    return replace(logs, readings=readings)


def with_estimates(model: Model, wells: Wells, rows: Array, estimated: Array | None) -> Prediction:
    """Neither the gap nor the estimate is best for every curve; their mean is never far off."""
    found = model.predict(wells)
    if estimated is not None:
        again = model.predict(replace(wells[rows], features=estimated))
        mean = (found.probabilities[rows] + again.probabilities) / 2
        found.probabilities[rows], found.answer[rows] = mean, mean.argmax(axis=1)
    return found


@dataclass(frozen=True)
class FieldModel(Sized):
    feature_set: FeatureSet
    scaler: FeatureScaler
    classes: Classes
    class_shares: Array
    reference: Reference
    neighbors: int
    """LOF's k."""
    usual_curves: list[str]
    """Those that nearly every training well had, so the models never learnt to do without."""
    members: dict[str, Model]
    blend: Blend
    costs: Array | None

    def predict(self, logs: WellLogs, flag_above: float) -> WellPrediction:
        """One well's lithology and outlier scores. A sample is odd if its LOF is `flag_above`."""
        answered = self.feature_set.readable(logs.readings)
        wells = Wells.of(
            self.scaler.apply(make_features(logs, self.feature_set)[answered]),
            depth=cells(logs.depth, logs.base)[0][answered],
            log_change=self.reference.log_change(logs.readings[answered]),
        )
        whole = completed(logs, self.feature_set.curves, self.reference, self.usual_curves)
        estimated = (
            self.scaler.apply(make_features(whole, self.feature_set)[answered]) if whole else None
        )
        predictions = {
            name: with_estimates(member, wells, np.arange(len(wells)), estimated)
            for name, member in self.members.items()
        }
        lof = self.reference.scores(logs.readings, [self.neighbors])[:, 0]
        strange = ((lof > flag_above) | self.reference.beyond_range(logs.readings))[answered]
        return WellPrediction(
            answered,
            answer(wells, predictions, self.blend, self.class_shares, self.costs),
            {name: prediction.answer for name, prediction in predictions.items()},
            lof,
            bool(strange.sum() > OUTSIDE_SHARE * len(strange)),
        )

    def save(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The fitted model, and apart from it the training samples, as in docs/formats.md."""
        scale, points = self.reference.save()
        fitted = {
            "features": asdict(self.feature_set),
            "scaler": self.scaler.save(self.feature_set),
            "classes": asdict(self.classes),
            "class_shares": self.class_shares,
            "outliers": {"neighbors": self.neighbors, "scale": scale},
            "usual_curves": self.usual_curves,
            "members": {name: member.save() for name, member in self.members.items()},
            "blend": asdict(self.blend),
            "costs": self.costs,
        }
        return fitted, {"reference": points}

    @classmethod
    def load(cls, fitted: Mapping[str, Any], samples: Mapping[str, Any]) -> Self:
        feature_set = FeatureSet(**fitted["features"])
        return cls(
            feature_set,
            FeatureScaler.load(fitted["scaler"], feature_set),
            Classes(**fitted["classes"]),
            fitted["class_shares"],
            Reference.load(fitted["outliers"]["scale"], samples["reference"]),
            fitted["outliers"]["neighbors"],
            fitted["usual_curves"],
            {name: KINDS[name].load(saved) for name, saved in fitted["members"].items()},
            Blend(**fitted["blend"]),
            fitted["costs"],
        )
