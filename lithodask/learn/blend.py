"""From the models' votes to one lithology: mixing, smoothing, calibration and the decision."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lithodask.learn.along_depth import running_mean
from lithodask.learn.arrays import Array, Votes

_EDGE_STRENGTH = 2.0
_POWERS = np.geomspace(0.2, 5, 57)


def log_travel(scaled_readings: Array) -> Array:
    """How far the logs have moved since the top of the well, in standard deviations or so."""
    moves = np.diff(scaled_readings, axis=0, prepend=scaled_readings[:1]) * 2.56  # P10 to P90
    known = ~np.isnan(moves)
    return np.cumsum(
        np.sqrt(np.nansum(moves**2, axis=1) / np.maximum(1, known.sum(axis=1))), dtype=float
    )


@dataclass(frozen=True)
class Track:
    """Where samples lie, for smoothing."""

    depth: Array
    travel: Array
    run: Array
    """Smoothing never crosses a change of this, such as from one well to the next."""


def smooth(probabilities: Array, track: Track, length: float) -> Array:
    """Average along depth, but not across a jump of the logs: that keeps thin beds such as coal."""
    if not length or not len(probabilities):
        return probabilities
    steps = np.diff(track.depth) / length + _EDGE_STRENGTH * np.diff(track.travel)
    steps[np.diff(track.run) != 0] = np.inf
    return running_mean(probabilities, steps, np.ones(len(probabilities))).astype(np.float32)


def sharpen(probabilities: Array, power: float) -> Array:
    raised = np.maximum(probabilities, np.float32(1e-6)) ** np.float32(power)
    return raised / raised.sum(axis=1, keepdims=True)


def fit_power(probabilities: Array, answer: Array, labels: Array) -> float:
    """The power at which the answers' mean probability is the share of them that is right."""
    rows = np.arange(0, len(labels), max(1, len(labels) // 10_000))
    right = (answer == labels).mean()
    gaps = [
        abs(sharpen(probabilities[rows], power)[np.arange(len(rows)), answer[rows]].mean() - right)
        for power in _POWERS
    ]
    return float(_POWERS[np.argmin(gaps)])


@dataclass(frozen=True)
class Blend:
    weights: dict[str, float]
    smoothing: float
    balance: float
    """The power of its share in training by which each class is discounted."""
    own_answer: bool
    """Give the one model's answer as it stands, as the papers do."""
    power: float = 1.0

    def mix(self, votes: Mapping[str, Votes], track: Track, shares: Array) -> Votes:
        """Before calibration, which changes no sample's likeliest class."""
        if self.own_answer:
            return votes[next(iter(self.weights))]
        parts = [weight * votes[name].probabilities for name, weight in self.weights.items()]
        mixed = smooth(np.sum(parts, axis=0), track, self.smoothing)
        mixed = mixed / (shares + np.float32(0.01)) ** np.float32(self.balance)
        return Votes(mixed, mixed.argmax(axis=1))

    def decide(self, mixed: Votes, costs: Array | None) -> Votes:
        """Calibrated probabilities, and the cheapest answer if `costs` (truth by answer) is set."""
        calibrated = sharpen(mixed.probabilities, self.power)
        return Votes(calibrated, mixed.answer if costs is None else (calibrated @ costs).argmin(1))
