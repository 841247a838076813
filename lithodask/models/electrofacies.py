"""Electrofacies: clusters of a field's logs. No label is read.

Plain k-means sorts wells as much as rocks, since tools are calibrated differently and rock compacts
with depth. So part of each log's level over the surrounding few hundred metres is taken away first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.features.context import FeatureSet, linearised
from lithodask.kernels.along_depth import cells, running_mean
from lithodask.kernels.segmentation import cheapest_states
from lithodask.models.kmeans import fit_centres, squared_distances
from lithodask.wells.logs import WellLogs

SEPARATION = "NPHI-RHOB"
_WEIGHTS = {"GR": 1.0, "RHOB": 0.5, "NPHI": 0.25, "DT": 0.5, SEPARATION: 0.5}
MAIN_CURVES = _WEIGHTS.keys() - {SEPARATION}
_RESISTIVITY_WEIGHT = 0.15  # of all together, since they show the fluid as much as the rock
_OTHER_WEIGHT = 0.3
_LEVEL_TAKEN = {"GR": 0.65, SEPARATION: 0.7, "SP": 1.0}
_OTHER_LEVEL_TAKEN = 0.65
_LEVEL_LENGTH = 400.0  # metres
_SHORT_LOG = 30.0  # metres; the level of a log this short is half the rock's and half the tool's
_FURTHEST_LEVEL = 2.0  # spreads; beyond that it is a thick salt or chalk, not a calibration
_SMOOTHING = 0.2  # metres
_TAIL = 3.0  # spreads
_BED_COST = 0.5  # of a boundary, in metres times log likelihood
_GAP = 2.0  # metres with no reading, across which a bed does not carry on
COUNTS = range(3, 16)
_LEAST_GAIN = 0.015  # of the variance: what one more cluster must explain
_ROWS_FOR_COUNT = 4000


@dataclass(frozen=True)
class FaciesSamples(Sized):
    """Samples of one or more wells. The variables are the rock's curves, then `SEPARATION`."""

    readings: Array
    """Samples by curves, as stored."""
    values: Array
    """Samples by variables."""
    levels: Array
    """Like `values`: their mean over the surrounding part of the well."""
    trust: Array
    """Like `values`: how far the log is long enough to have a level, from 0 to 1."""

    @classmethod
    def of(cls, logs: WellLogs, chosen: FeatureSet) -> Self:
        """Every sample of a well; one with no reading of the rock has only NaN in `values`."""
        linear = linearised(logs.readings, chosen.is_logarithmic)[:, chosen.is_informative]
        names = _variables(chosen)
        if SEPARATION in names:
            neutron, density = (linear[:, names.index(curve)] for curve in ("NPHI", "RHOB"))
            linear = np.column_stack([linear, neutron - (2.71 - density) / 1.71])
        middle, thickness = cells(logs.depth, logs.base)
        values, levels = (
            running_mean(linear, np.diff(middle) / length, np.minimum(thickness, length))
            for length in (_SMOOTHING, _LEVEL_LENGTH)
        )
        logged = thickness @ ~np.isnan(linear)
        trust = np.broadcast_to(logged**2 / (logged**2 + _SHORT_LOG**2), linear.shape)
        return cls(logs.readings, values, levels, trust)

    @property
    def readable(self) -> Array:
        return np.any(~np.isnan(self.values), axis=1)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    def drawn(self, most: int) -> Self:
        """Readable samples, evenly spread."""
        rows = np.flatnonzero(self.readable)
        return self[rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


def _variables(chosen: FeatureSet) -> list[str]:
    names = np.array(chosen.canonical)[chosen.is_informative].tolist()
    return names + [SEPARATION] * ({"NPHI", "RHOB"} <= set(names))


def _weights(chosen: FeatureSet) -> Array:
    names, is_resistivity = _variables(chosen), chosen.is_logarithmic[chosen.is_informative]
    weights = np.array([_WEIGHTS.get(name, _OTHER_WEIGHT) for name in names])
    weights[np.flatnonzero(is_resistivity)] = (
        _RESISTIVITY_WEIGHT / max(1, is_resistivity.sum()) ** 0.5
    )
    return weights


def _middle_and_spread(values: Array) -> Array:
    """Two rows. The spread is the standard deviation, for normal values."""
    found = np.zeros((2, values.shape[1]))
    for at, column in enumerate(values.T):
        if len(known := column[~np.isnan(column)]):
            low, middle, high = np.percentile(known, [10, 50, 90])
            found[:, at] = middle, (high - low) / 2.56 or known.std()
    # A log that never varies tells nothing, whatever it reads in a later well.
    return np.array([found[0], np.where(found[1] > 1e-6 * np.abs(found[0]), found[1], 0)])


def _standardised(values: Array, scale: Array) -> Array:
    return (values - scale[0]) / np.where(scale[1] > 0, scale[1], np.inf)


@dataclass(frozen=True)
class FaciesClusters:
    """What gives each sample of a well its electrofacies."""

    feature_set: FeatureSet
    scale: Array
    """The middle and spread of each variable."""
    level_taken: Array
    levelled_scale: Array
    """Like `scale`, once the levels are taken away."""
    weights: Array
    centres: Array
    """Electrofacies by variables, from the cleanest."""
    shares: Array
    variance: Array
    """Of one weighted variable about its cluster's centre."""

    def _levelled(self, samples: FaciesSamples) -> Array:
        level = _standardised(samples.levels, self.scale).clip(-_FURTHEST_LEVEL, _FURTHEST_LEVEL)
        return _standardised(samples.values, self.scale) - self.level_taken * samples.trust * level

    def positions(self, samples: FaciesSamples) -> Array:
        """Samples by variables, in the space of `centres`."""
        levelled = _standardised(self._levelled(samples), self.levelled_scale)
        return self.weights * _TAIL * np.tanh(levelled / _TAIL)

    def costs(self, samples: FaciesSamples) -> Array:
        """Samples by electrofacies: minus the log likelihood.

        Where curves are missing, the shares keep a rare rock from being called on little evidence.
        """
        distances = squared_distances(self.positions(samples), self.centres)
        return distances / (2 * self.variance) - np.log(self.shares)

    def numbers(self, logs: WellLogs) -> Array:
        """Each sample's electrofacies, from 0, in beds; -1 where it has no reading of the rock."""
        samples = FaciesSamples.of(logs, self.feature_set)
        readable, numbers = samples.readable, np.full(len(logs.depth), -1, np.int16)
        middle, thickness = (each[readable] for each in cells(logs.depth, logs.base))
        is_joined = np.diff(middle) - (thickness[1:] + thickness[:-1]) / 2 < _GAP
        costs = self.costs(samples[readable]) * thickness[:, None]
        numbers[readable] = cheapest_states(costs, _BED_COST * is_joined)
        return numbers

    def take(self, kept: Array) -> Self:
        return replace(self, centres=self.centres[kept], shares=self.shares[kept])

    def save(self) -> dict[str, Any]:
        arrays = {name: a.tolist() for name, a in vars(self).items() if name != "feature_set"}
        return {"feature_set": asdict(self.feature_set), **arrays}

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> Self:
        arrays = {name: np.array(a) for name, a in saved.items() if name != "feature_set"}
        return cls(FeatureSet(**saved["feature_set"]), **arrays)


def _chosen_count(positions: Array, seed: int) -> int:
    """The count past which more clusters explain too little of the logs' variance."""
    rows = positions[:: -(-len(positions) // _ROWS_FOR_COUNT)]
    counts = [count for count in COUNTS if count <= len(rows)] or [len(rows)]
    squares = np.array([fit_centres(rows, count, seed, 2)[1] for count in counts])
    return counts[np.argmin(squares + _LEAST_GAIN * np.nansum(rows**2) * np.array(counts))]


def _shaliness(samples: FaciesSamples, chosen: FeatureSet) -> Array:
    """What the electrofacies are numbered by: the best shale indicator that the field has."""
    curves, variables = chosen.canonical, _variables(chosen)
    if "GR" in variables:
        return samples.readings[:, curves.index("GR")]
    indicator = next((v for v in (SEPARATION, "SP", "NPHI", "DT") if v in variables), variables[0])
    return samples.values[:, variables.index(indicator)]


def fit_clusters(
    samples: FaciesSamples, chosen: FeatureSet, count: int | None, seed: int
) -> FaciesClusters:
    """From readable samples. A count of None is chosen; logs that vary too little give fewer."""
    taken = np.array([_LEVEL_TAKEN.get(name, _OTHER_LEVEL_TAKEN) for name in _variables(chosen)])
    scale, unset = _middle_and_spread(samples.values), np.empty(0)
    clusters = FaciesClusters(chosen, scale, taken, unset, _weights(chosen), unset, unset, unset)
    clusters = replace(clusters, levelled_scale=_middle_and_spread(clusters._levelled(samples)))
    positions = clusters.positions(samples)
    count = min(count or _chosen_count(positions, seed), len(positions))
    centres, squares = fit_centres(positions, count, seed, 6)
    nearest = squared_distances(positions, centres).argmin(axis=1)
    shares = np.bincount(nearest, minlength=count) / len(nearest)
    variance = np.array(max(squares / np.isfinite(positions).sum(), 1e-6))
    clusters = replace(clusters, centres=centres, shares=shares, variance=variance).take(shares > 0)
    numbers, shaliness = clusters.costs(samples).argmin(axis=1), _shaliness(samples, chosen)
    used = np.unique(numbers)
    members = (shaliness[(numbers == number) & ~np.isnan(shaliness)] for number in used)
    medians = [np.median(own) if len(own) else np.inf for own in members]
    return clusters.take(used[np.argsort(medians, kind="stable")])
