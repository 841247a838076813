"""How well a core's beds match the logs at each depth shift.

The weights were fitted to known shifts of every other force2020 well and a few of geolink's.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy  # its parts load on first use, and the driver uses none

from lithodask.arrays import Array

STEP = 0.1
"""Metres: logs are resampled to it, and shifts are multiples of it."""
OFFSETS = np.arange(-120, 121)
"""The shifts that are tried, in steps. Those past 4 m only show how good a match chance gives."""
_MARGIN = 16.0  # metres of log on each side of a core: the largest offset, and room for means
_BACKGROUND = 100  # steps
_SLOPE_LENGTHS = 1.5, 4.0  # steps
_WEIGHTS = {
    "edges": (0.55, 1.3),  # of the sharp slopes, and of the broad ones
    "directions": (0.6, 0.35),
    "consistency": 0.9,
    "uniform beds": 10.4,
}
_DAMPING = 0.3  # a core's boundaries are not independent evidence
_SIZE = np.abs(OFFSETS)
_SPREADS = np.array(
    [_SIZE <= 2, ((_SIZE > 2) & (_SIZE <= 40)) * np.exp(-0.3 * (_SIZE - 30).clip(0)), _SIZE >= 0]
)
"""Where the best match lies for a core that is in place, is shifted, or has no true match."""
_USUAL_COUNTS = np.array([2, 1, 0.5])  # of those three, before any core is seen
_NEAR = 7  # steps; shifts within a window so wide are one answer
_LEAST_PROBABILITY = 0.4
_MOST_IN_PLACE = 0.3


@dataclass(frozen=True)
class CoreBeds:
    """A core's beds on the logs around it, which are resampled to even steps."""

    readings: Array
    """Steps by curves, with gaps bridged."""
    is_read: Array
    edges: Array
    """The step at which each bed starts, and the one at which the last ends."""
    label: Array
    """Of each bed; negative for a stretch with no label."""

    @classmethod
    def of(cls, middle: Array, readings: Array, label: Array, rows: slice) -> Self:
        """From a well's samples, of which `rows` are the core's. There must be some."""
        depth, own = middle[rows], label[rows]
        grid = np.arange(depth[0] - _MARGIN, depth[-1] + _MARGIN, STEP)
        values = np.column_stack([np.interp(grid, middle, c, np.nan, np.nan) for c in readings.T])
        is_read = ~np.isnan(values)
        for curve, known in zip(values.T, is_read.T, strict=True):
            curve[:] = np.interp(grid, grid[known], curve[known]) if known.any() else 0
        last = np.flatnonzero(np.diff(own))
        ends = [depth[0], *(depth[last] + depth[last + 1]) / 2, depth[-1] + STEP / 10]
        return cls(values, is_read, np.searchsorted(grid, ends), own[[0, *(last + 1)]])

    @property
    def boundaries(self) -> Array:
        """The number of each labelled bed that lies right below another."""
        return np.flatnonzero((self.label[:-1] >= 0) & (self.label[1:] >= 0)) + 1

    def _class_sums(self, values: Array, offsets: Array, classes: Array) -> Array:
        """Classes by offsets by curves: the sum of the values in each one's beds."""
        totals = np.cumsum(np.pad(values, [(1, 0), (0, 0)]), axis=0)
        by_bed = np.diff(totals[self.edges[:, None] + offsets], axis=0)
        return np.array([by_bed[self.label == number].sum(axis=0) for number in classes])

    def contrasts(self, offset: int, classes: int) -> Array:
        """Classes by curves: how each stands out from the rock around it, summed over its steps.

        A last column has the number of those steps.
        """
        background = scipy.ndimage.uniform_filter1d(self.readings, _BACKGROUND, axis=0)
        contrast = self.readings - background
        contrast *= self.is_read / (contrast.std(axis=0) + 1e-9)
        values = np.column_stack([contrast, np.ones(len(contrast))])
        return self._class_sums(values, np.array([offset]), np.arange(classes))[:, 0]

    def _slopes(self, length: float) -> Array:
        """Boundaries by OFFSETS by curves: each log's slope, against its usual one nearby."""
        slope = scipy.ndimage.gaussian_filter1d(self.readings, length, axis=0, order=1)
        slope = (slope[:-1] + slope[1:]) / 2 * self.is_read[1:]
        usual = scipy.ndimage.uniform_filter1d(slope**2, 2 * _BACKGROUND, axis=0).clip(0)
        slope /= np.sqrt(usual + 0.1 * (slope**2).mean(axis=0) + 1e-12)
        return slope[self.edges[self.boundaries, None] + OFFSETS - 1]

    def _explained(self) -> Array:
        """OFFSETS by curves: the share of each log's variance that lies between the classes."""
        values, classes = self.readings - self.readings.mean(axis=0), np.unique(self.label)
        counts, sums, squares = (
            self._class_sums(values**power, OFFSETS, classes[classes >= 0]) for power in range(3)
        )
        of_mean = sums.sum(axis=0) ** 2 / np.maximum(counts.sum(axis=0), 1)
        between = (sums**2 / np.maximum(counts, 1)).sum(axis=0) - of_mean
        return (between / (np.abs(squares.sum(axis=0) - of_mean) + 1e-9)).clip(0, 1)

    def evidence(self, class_contrasts: Array) -> Array:
        """The log-likelihood of each of the OFFSETS; the same for all if there is no boundary.

        At the right shift, the logs change at each boundary; they change in the direction that
        `class_contrasts`, the other wells' means, point to; they change alike wherever the same
        two classes meet; and they are uniform within a class.
        """
        if not len(self.boundaries) or not (curves := self.is_read.any(axis=0).sum()):
            return np.zeros(len(OFFSETS))
        above, below = self.label[self.boundaries - 1], self.label[self.boundaries]
        expected = class_contrasts[below] - class_contrasts[above]
        expected /= np.linalg.norm(expected, axis=1, keepdims=True) + 1e-9
        slopes = np.array([self._slopes(length) for length in _SLOPE_LENGTHS])
        turned = np.arcsinh(slopes[0]) * np.sign(below - above)[:, None, None]
        pair = np.minimum(above, below) * len(class_contrasts) + np.maximum(above, below)
        alike = [turned[pair == number] for number in np.unique(pair)]
        terms = {
            "edges": np.log(np.sqrt((slopes**2).sum(axis=3) / curves) + 0.3).sum(axis=1),
            "directions": np.arcsinh(np.einsum("lboc,bc->lbo", slopes, expected)).sum(axis=1),
            "consistency": sum((own.sum(axis=0) ** 2).sum(axis=1) / len(own) for own in alike)
            / curves,
            "uniform beds": -np.log(1 - 0.99 * self._explained()).sum(axis=1) / curves,
        }
        total = np.sum([np.dot(np.array(_WEIGHTS[n]), term) for n, term in terms.items()], axis=0)
        return total / len(above) ** _DAMPING


def choose_shifts(evidence: Array) -> tuple[Array, Array, Array]:
    """From cores by OFFSETS: each one's likeliest offset, its probability, and whether to move it.

    How many cores lie in place, and how many match nowhere, is learnt from all of them. So one
    match that could be chance moves nothing in a field whose other cores need no shift.
    """
    spreads, counts = _SPREADS / _SPREADS.sum(axis=1, keepdims=True), _USUAL_COUNTS
    likelihood = scipy.special.softmax(evidence, axis=1)
    for _ in range(30):
        joint = likelihood[:, None] * counts[:, None] * spreads
        joint /= joint.sum(axis=(1, 2), keepdims=True)
        counts = joint.sum(axis=(0, 2)) + _USUAL_COUNTS
    posterior, stays = joint[:, :2].sum(axis=1), joint[:, 0].sum(axis=1)
    nearby = _NEAR * scipy.ndimage.uniform_filter1d(posterior, _NEAR, axis=1, mode="constant")
    is_near = np.abs(OFFSETS - OFFSETS[nearby.argmax(axis=1), None]) <= _NEAR // 2
    peak = posterior * is_near + 1e-300
    best = (peak @ OFFSETS / peak.sum(axis=1)).round().astype(int)
    probability = nearby.max(axis=1).clip(0, 1)
    is_clear = (probability >= _LEAST_PROBABILITY) & (stays <= _MOST_IN_PLACE)
    return best, probability, is_clear & (np.abs(best) > 2)
