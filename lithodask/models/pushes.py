"""How far each input pushes a model towards a class: its Shapley value, found by sampling.

A background sample is turned into one of the interval's, an input at a time and in a random order,
and each input is credited with the change that it brings. Blanking the inputs instead would credit
even a curve of pure noise, since models learn from which curves are missing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lithodask.arrays import Array
from lithodask.models.answer import answer
from lithodask.models.base import Wells
from lithodask.models.field_model import FieldModel

BACKGROUND_SAMPLES = 64


@dataclass(frozen=True)
class Pushes:
    baseline: float
    """The class's mean probability in the background."""
    by_input: dict[str, float]
    """With the baseline, they add up to its mean probability in the interval."""


def evenly(rows: Array, count: int) -> Array:
    """So many of the rows, evenly spread; some more than once if they are too few."""
    return rows[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]


def unsmoothed_probabilities(model: FieldModel, features: Array) -> Array:
    """Of each row on its own."""
    wells, blend = Wells.of(features), replace(model.blend, smoothing=0.0)
    predictions = {name: model.members[name].predict(wells) for name in blend.weights}
    return answer(wells, predictions, blend, model.class_shares).probabilities


def pushes_towards(
    model: FieldModel,
    sources: Sequence[Sequence[str]],
    interval: Array,
    background: Array,
    lithology: int,
) -> Pushes:
    """From the features of two sets of samples, and the model's `feature_sources`.

    Each background sample takes one order, forwards and backwards. So the model answers for
    2 x BACKGROUND_SAMPLES x (inputs + 1) rows, however long the interval is.
    """
    inputs = list(dict.fromkeys(name for own in sources for name in own))
    needs = np.array([[name in own for name in inputs] for own in sources], int)
    count, rng = len(inputs), np.random.default_rng(0)
    turns = rng.permuted(np.tile(np.arange(count), (BACKGROUND_SAMPLES, 1)), axis=1)
    turns = np.vstack([turns, count - 1 - turns])
    own = np.tile(rng.permutation(evenly(interval, BACKGROUND_SAMPLES)), (2, 1))
    usual = np.tile(evenly(background, BACKGROUND_SAMPLES), (2, 1))
    # Orders by features: after how many turns each has all of its inputs.
    ready = ((turns[:, None, :] + 1) * needs).max(axis=2)
    is_own = ready[:, None, :] <= np.arange(count + 1)[:, None]
    rows = np.where(is_own, own[:, None, :], usual[:, None, :]).reshape(-1, len(sources))
    steps = unsmoothed_probabilities(model, rows)[:, lithology].reshape(len(turns), count + 1)
    gains = np.take_along_axis(np.diff(steps.astype(float)), turns, axis=1).mean(axis=0)
    return Pushes(float(steps[:, 0].mean()), dict(zip(inputs, gains.tolist(), strict=True)))
