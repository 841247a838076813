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


def completed(logs: Logs, recipe: Recipe, reference: Reference, usual: list[str]) -> Logs | None:
    """The logs with an estimate of each usual curve that they lack, if they lack one."""
    lacking = np.flatnonzero(np.isin(recipe.curves, usual) & np.isnan(logs.readings).all(axis=0))
    if not len(lacking):
        return None
    readings = logs.readings.copy()
    for curve in lacking.tolist():
        readings[:, curve] = reference.estimate(logs.readings, curve)
    return replace(logs, readings=readings)


@dataclass(frozen=True)
class Queries(Sized):
    """The samples to answer. Those of a well that lacks a usual curve come again, estimated."""

    features: Array
    estimated_rows: Array | None = None
    estimated: Array | None = None

    def votes_of(self, model: Model) -> Votes:
        votes = model.vote(self.features)
        if self.estimated is not None:
            # Neither the gap nor the estimate is best for every curve; their mean is never far off.
            rows = self.estimated_rows
            mean = (votes.probabilities[rows] + model.vote(self.estimated).probabilities) / 2
            votes.probabilities[rows], votes.answer[rows] = mean, mean.argmax(axis=1)
        return votes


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
        features = self.shaping.apply(make_features(logs, self.recipe)[answered])
        queries = Queries(features)
        if whole := completed(logs, self.recipe, self.reference, self.usual_curves):
            estimated = self.shaping.apply(make_features(whole, self.recipe)[answered])
            queries = Queries(features, np.arange(len(features)), estimated)
        votes = {name: queries.votes_of(member) for name, member in self.members.items()}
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
