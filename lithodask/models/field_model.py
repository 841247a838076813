"""Everything that turns one well's logs into lithology for a field."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.features.blocking import BlockedWell
from lithodask.features.context import FeatureScaler, FeatureSet, describe_features, make_features
from lithodask.features.copies import Profile
from lithodask.features.correlation import Correlation
from lithodask.features.neighbours import Neighbours
from lithodask.features.outliers import Reference
from lithodask.kernels.along_depth import cells
from lithodask.models import KINDS
from lithodask.models.answer import Blend, answer
from lithodask.models.base import Model, Prediction, Wells
from lithodask.models.within_beds import member_prediction
from lithodask.wells.classes import Classes
from lithodask.wells.logs import WellLogs

NEIGHBOURS = "neighbouring wells"
"""As an input, beside the curves."""
KEPT_NEIGHBOURS = 3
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
    neighbour_depths: dict[str, Array]
    """By neighbour, the nearest first: its depth that lies level with each answered sample."""


@dataclass(frozen=True)
class FieldModel(Sized):
    Features: ClassVar[type[FeatureSet]] = FeatureSet

    feature_set: FeatureSet
    scaler: FeatureScaler
    classes: Classes
    class_shares: Array
    reference: Reference
    lof_k: int
    neighbours: Neighbours | None
    members: dict[str, Model]
    blend: Blend
    costs: Array | None
    within_beds: bool
    """Whether the members answer by `predict_within_beds`."""

    def wells(
        self, logs: WellLogs, identifiers: Sequence[str] = ()
    ) -> tuple[Wells, Correlation | None]:
        """The well's readable samples as the models see them, and the correlation behind that.

        `identifiers` tell which of the neighbours are this very well.
        """
        chosen, neighbours, correlation = self.feature_set, self.neighbours, None
        readable = chosen.readable(logs.readings)
        features = self.scaler.apply(make_features(logs, chosen, readable))
        middle = cells(logs.depth, logs.base)[0][readable]
        if neighbours and not neighbours.wells:
            unknown = np.full((len(features), neighbours.width), np.nan, np.float32)
            features = np.hstack([features, unknown])
        elif neighbours:
            blocked = BlockedWell.of(logs, chosen)
            others = neighbours.others(blocked, Profile.of(logs, chosen), identifiers)
            correlation = neighbours.correlate(blocked, others, neighbours.count)
            lent = neighbours.features(correlation, others)[blocked.cells_at(middle)]
            features = np.hstack([features, lent])
        change = self.reference.log_change(logs.readings[readable])
        return Wells.of(features, depth=middle, log_change=change), correlation

    def feature_sources(self) -> list[Sequence[str]]:
        """For each column of `wells`, the inputs that it comes from."""
        every = describe_features(self.feature_set)
        lent = [(NEIGHBOURS,)] * (self.neighbours.width if self.neighbours else 0)
        return [*(every[column].sources for column in self.scaler.kept), *lent]

    def member_predictions(self, logs: WellLogs, wells: Wells) -> dict[str, Prediction]:
        return {
            name: member_prediction(member, wells, self.within_beds)
            for name, member in self.members.items()
        }

    def predict(
        self, logs: WellLogs, flag_above: float, identifiers: Sequence[str] = ()
    ) -> WellPrediction:
        """One well's lithology and outlier scores. A sample is odd if its LOF is `flag_above`."""
        answered = self.feature_set.readable(logs.readings)
        wells, correlation = self.wells(logs, identifiers)
        predictions, levels = self.member_predictions(logs, wells), {}
        if self.neighbours and correlation:
            levels = self.neighbours.level_depths(correlation, wells.depth, KEPT_NEIGHBOURS)
        lof = self.reference.scores(logs.readings, [self.lof_k])[:, 0]
        strange = ((lof > flag_above) | self.reference.beyond_range(logs.readings))[answered]
        return WellPrediction(
            answered,
            answer(wells, predictions, self.blend, self.class_shares, self.costs),
            {name: prediction.answer for name, prediction in predictions.items()},
            lof,
            bool(strange.sum() > OUTSIDE_SHARE * len(strange)),
            levels,
        )

    def without_samples(self, blend: Blend) -> Self:
        """The model less its neighbours, LOF's reference points and members such as the SVM.

        `blend` is of the members that stay. Nothing that the result saves is a training sample.
        """
        members = {name: own for name, own in self.members.items() if not own.holds_samples}
        lenders = self.neighbours
        return replace(
            self,
            reference=self.reference.without_points(),
            neighbours=lenders and lenders.only(np.zeros(len(lenders.wells), bool)),
            members=members,
            blend=blend,
        )

    def save(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The fitted model, and apart from it the training samples, as in docs/formats.md."""
        scale, points = self.reference.save()
        shape, labelled = self.neighbours.save() if self.neighbours else (None, None)
        fitted = {
            "features": asdict(self.feature_set),
            "scaler": self.scaler.save(self.feature_set),
            "classes": asdict(self.classes),
            "class_shares": self.class_shares,
            "outliers": {"neighbors": self.lof_k, "scale": scale},
            "neighbours": shape,
            "members": {name: member.save() for name, member in self.members.items()},
            "blend": asdict(self.blend),
            "costs": self.costs,
            "within_beds": self.within_beds,
        }
        return fitted, {"reference": points, "neighbours": labelled}

    @classmethod
    def load(cls, fitted: Mapping[str, Any], samples: Mapping[str, Any]) -> Self:
        feature_set = cls.Features(**fitted["features"])
        return cls(
            feature_set,
            FeatureScaler.load(fitted["scaler"], feature_set),
            Classes(**fitted["classes"]),
            fitted["class_shares"],
            Reference.load(fitted["outliers"]["scale"], samples["reference"]),
            fitted["outliers"]["neighbors"],
            fitted["neighbours"] and Neighbours.load(fitted["neighbours"], samples["neighbours"]),
            {name: KINDS[name].load(saved) for name, saved in fitted["members"].items()},
            Blend(**fitted["blend"]),
            fitted["costs"],
            fitted["within_beds"],
        )
