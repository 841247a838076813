"""Everything that turns one well's logs into lithology for a field."""

from dataclasses import dataclass, replace

import numpy as np

from lithodask.learn.along_depth import cells
from lithodask.learn.arrays import Array, Model, Sized, Votes
from lithodask.learn.blend import Blend, Track, log_travel
from lithodask.learn.classes import Classes
from lithodask.learn.features import Logs, Recipe, Shaping, make_features
from lithodask.learn.lof import Reference

OUTSIDE_SHARE = 0.5
"""A well lies outside the training data when more than this share of its samples does."""


@dataclass(frozen=True)
class Prediction:
    """The votes have a row for each sample that is `answered`."""

    answered: Array
    blended: Votes
    answers: dict[str, Array]
    lof: Array
    outside_training: bool


@dataclass(frozen=True)
class FieldModel(Sized):
    recipe: Recipe
    classes: Classes
    class_shares: Array
    shaping: Shaping
    reference: Reference
    neighbors: int
    usual_curves: list[str]
    """Those that nearly every training well had, so the models never learnt to do without."""
    members: dict[str, Model]
    blend: Blend
    costs: Array | None

    def predict(self, logs: Logs, flag_above: float) -> Prediction:
        answered = self.recipe.readable(logs.readings)
        votes = self._votes(logs, answered)
        if (completed := self._completed(logs)) is not None:
            # Neither the gap nor the estimate is best for every curve; their mean is never far off.
            for name, other in self._votes(completed, answered).items():
                mean = (votes[name].probabilities + other.probabilities) / 2
                votes[name] = Votes(mean, mean.argmax(axis=1))
        travel = log_travel(self.reference.scale(logs.readings[answered]))
        middle = cells(logs.depth, logs.base)[0][answered]
        mixed = self.blend.mix(
            votes, Track(middle, travel, np.zeros(len(travel))), self.class_shares
        )
        lof = self.reference.scores(logs.readings, [self.neighbors])[:, 0]
        strange = ((lof > flag_above) | self.reference.beyond_range(logs.readings))[answered]
        return Prediction(
            answered,
            self.blend.decide(mixed, self.costs),
            {name: member.answer for name, member in votes.items()},
            lof,
            bool(strange.sum() > OUTSIDE_SHARE * len(strange)),
        )

    def _votes(self, logs: Logs, answered: Array) -> dict[str, Votes]:
        features = self.shaping.apply(make_features(logs, self.recipe)[answered])
        return {name: member.vote(features) for name, member in self.members.items()}

    def _completed(self, logs: Logs) -> Logs | None:
        """The logs with an estimate of each usual curve that they lack, if there is one."""
        usual = np.isin(self.recipe.curves, self.usual_curves)
        lacking = np.flatnonzero(usual & np.isnan(logs.readings).all(axis=0))
        if not len(lacking):
            return None
        readings = logs.readings.copy()
        for curve in lacking.tolist():
            readings[:, curve] = self.reference.estimate(logs.readings, curve)
        return replace(logs, readings=readings)
