"""From the models' predictions to one lithology: mix, smooth, balance, calibrate and decide."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lithodask.arrays import Array
from lithodask.kernels.along_depth import running_mean
from lithodask.models.base import Prediction, Wells

_EDGE_STRENGTH = 2.0
RARE_SHARE = 0.1
"""A class is rare if it has less than this share of the labelled samples."""


@dataclass(frozen=True)
class Blend:
    """How the models' probabilities become one answer: their `weights`, then these adjustments."""

    weights: dict[str, float]
    smoothing: float = 0.0
    """The length in metres over which probabilities are averaged."""
    balance: float = 0.0
    """The power of its share in training by which each class is discounted."""
    own_answer: bool = False
    """Give the one model's answer as it stands, as the papers do."""
    power: float = 1.0
    """Probabilities are raised to it, so that confidence matches accuracy."""
    rare_odds: float = 1.0
    """The factor on the odds of rare classes, whose beds averaging tends to lose."""


def smooth(probabilities: Array, wells: Wells, length: float) -> Array:
    """Average along depth, but not across a jump of the logs: that keeps thin beds such as coal."""
    if not length or not len(probabilities):
        return probabilities
    steps = np.diff(wells.depth) / length + _EDGE_STRENGTH * np.diff(wells.log_change)
    steps[np.diff(wells.well) != 0] = np.inf
    return running_mean(probabilities, steps, np.ones(len(probabilities))).astype(np.float32)


def sharpen(probabilities: Array, power: float) -> Array:
    """Each row raised to a power, and scaled to add up to 1."""
    raised = np.maximum(probabilities, np.float32(1e-6))
    raised = raised if power == 1 else np.exp(float(power) * np.log(raised))  # quicker than **
    return raised / np.einsum("ij->i", raised)[:, None]


def answer(
    wells: Wells,
    predictions: Mapping[str, Prediction],
    blend: Blend,
    class_shares: Array | None = None,
    costs: Array | None = None,
) -> Prediction:
    """The calibrated probabilities and the lithology of each sample, from each model's prediction.

    Every answer comes from here: a new well's, a held-out fold's, an experiment's, an estimator's.
    With `costs` (true class by answer), the answer is the cheapest rather than the likeliest.
    """
    if blend.own_answer:
        mixed = predictions[next(iter(blend.weights))]
    else:
        parts = [weight * predictions[name].probabilities for name, weight in blend.weights.items()]
        shares = smooth(np.sum(parts, axis=0), wells, blend.smoothing)
        if class_shares is not None:
            shares = shares / (class_shares + np.float32(0.01)) ** np.float32(blend.balance)
            shares *= np.where(class_shares < RARE_SHARE, blend.rare_odds, 1).astype(np.float32)
        mixed = Prediction.likeliest(shares)
    calibrated = sharpen(mixed.probabilities, blend.power)
    return Prediction(calibrated, mixed.answer if costs is None else (calibrated @ costs).argmin(1))


def own_answer(name: str, wells: Wells, prediction: Prediction) -> Prediction:
    """The answer of one model alone."""
    return answer(wells, {name: prediction}, Blend({name: 1}, own_answer=True))
