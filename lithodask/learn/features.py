"""What a model sees of a sample. Features use one well's logs, and never its labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lithodask.learn.along_depth import cells, running_mean
from lithodask.learn.arrays import Array

RESISTIVITIES = ("RDEEP", "RMED", "RSHAL", "RXO")
BOREHOLE_CURVES = ("CALI", "BS", "DRHO")
MEAN_LENGTHS = (1.0, 5.0)
CONTRAST_LENGTHS = (1.0, 10.0, 100.0)


@dataclass(frozen=True)
class Logs:
    """One well, sorted by depth, in canonical units."""

    depth: Array
    base: Array
    readings: Array
    """Samples by the recipe's curves; NaN where missing or padded."""
    formation: Array | None = None
    coordinates: Array | None = None
    """Samples by x and y."""


@dataclass(frozen=True)
class Recipe:
    curves: list[str]
    context: bool
    coordinates: bool
    formations: list[str]

    def readable(self, readings: Array) -> Array:
        """Which samples have a reading of the rock, not only of the hole."""
        of_rock = [curve not in BOREHOLE_CURVES for curve in self.curves]
        return (~np.isnan(readings[:, of_rock] if any(of_rock) else readings)).sum(axis=1) > 0


def linearised(readings: Array, curves: Sequence[str]) -> Array:
    """Readings with resistivities, which span decades, as their logarithms."""
    values = readings.astype(np.float32)
    logarithmic = np.isin(curves, RESISTIVITIES)
    values[:, logarithmic] = np.log10(np.maximum(values[:, logarithmic], 1e-3))
    return values


def _ranks(values: Array) -> Array:
    """Each reading's share of the well below it, which no tool's calibration can change."""
    ranks = np.full(values.shape, np.nan, np.float32)
    for column, curve in enumerate(values.T):
        known = ~np.isnan(curve)
        _, which, counts = np.unique(curve[known], return_inverse=True, return_counts=True)
        ranks[known, column] = (np.cumsum(counts) - counts / 2)[which] / max(1, known.sum())
    return ranks


def _crossplots(log: dict[str, Array]) -> Iterator[tuple[tuple[str, ...], Array]]:
    """The separations that a petrophysicist reads; porosities are on the limestone scale."""
    if {"NPHI", "RHOB"} <= log.keys():
        yield ("NPHI", "RHOB"), log["NPHI"] - (2.71 - log["RHOB"]) / 1.71
    if {"NPHI", "DT"} <= log.keys():
        yield ("NPHI", "DT"), log["NPHI"] - (log["DT"] - 47.6) / 141.4
    if {"RHOB", "DT"} <= log.keys():
        yield ("RHOB", "DT"), log["RHOB"] / np.maximum(log["DT"], 1)
    deepest = tuple(curve for curve in RESISTIVITIES if curve in log)[:2]
    if len(deepest) == 2:
        yield deepest, log[deepest[0]] - log[deepest[1]]


def _columns(logs: Logs, recipe: Recipe) -> Iterator[tuple[Sequence[str], Array]]:
    """Each feature, with the names of the inputs that it comes from."""
    own = [(curve,) for curve in recipe.curves]
    if not recipe.context:
        yield from zip(own, logs.readings.T, strict=True)
    else:
        values = linearised(logs.readings, recipe.curves)
        middle, thickness = cells(logs.depth, logs.base)
        means = {
            length: running_mean(values, np.diff(middle) / length, np.minimum(thickness, length))
            for length in {*MEAN_LENGTHS, *CONTRAST_LENGTHS}
        }
        contrasts = [values - means[length] for length in CONTRAST_LENGTHS]
        for table in (values, *map(means.__getitem__, MEAN_LENGTHS), *contrasts, _ranks(values)):
            yield from zip(own, table.T, strict=True)
        yield from _crossplots(dict(zip(recipe.curves, values.T, strict=True)))
        yield ("depth",), middle
    absent = np.full(len(logs.depth), np.nan)
    if recipe.coordinates:
        for axis in range(2):
            yield (
                ("coordinates",),
                absent if logs.coordinates is None else logs.coordinates[:, axis],
            )
    has_tops = logs.formation is not None and (logs.formation != "").any()
    for name in recipe.formations:
        yield ("formation",), np.asarray(logs.formation == name) if has_tops else absent


def make_features(logs: Logs, recipe: Recipe) -> Array:
    """Samples by features. The first columns are the curves themselves."""
    columns = [column for _, column in _columns(logs, recipe)]
    return np.ascontiguousarray(np.array(columns, np.float32).T)


def feature_sources(recipe: Recipe) -> list[Sequence[str]]:
    one_sample = Logs(np.zeros(1), np.zeros(1), np.ones((1, len(recipe.curves)), np.float32))
    return [sources for sources, _ in _columns(one_sample, recipe)]


@dataclass(frozen=True)
class Shaping:
    """Drops features that never vary in training, and pulls in the tails of the rest.

    Extra-trees draw thresholds evenly over a feature's range and the SVM scales by it, so one
    spike would waste both. Order is kept: a rare rock in the tail can still be split off.
    """

    kept: Array
    low: Array | None
    span: Array | None

    @classmethod
    def of(cls, features: Array, squeeze: bool) -> "Shaping":
        varies = np.fmax.reduce(features) > np.fmin.reduce(features)
        kept = np.flatnonzero(varies) if varies.any() else np.arange(1)
        if not squeeze or not varies.any():
            return cls(kept, None, None)
        sample = features[:: max(1, len(features) // 20_000), kept]
        sample = np.vstack([sample, np.fmin.reduce(features)[kept], np.fmax.reduce(features)[kept]])
        least, low, high, most = np.nanpercentile(sample, [0, 1, 99, 100], axis=0)
        low, high = np.where(high > low, [low, high], [least, most]).astype(np.float32)
        return cls(kept, low, high - low)

    def apply(self, features: Array) -> Array:
        shaped = features.take(self.kept, axis=1)
        if self.low is None or self.span is None:
            return shaped
        for start in range(0, len(shaped), 1024):  # in place and in the cache
            block = shaped[start : start + 1024]
            block -= self.low
            block /= self.span
            beyond = block - np.clip(block, 0, 1)
            block += beyond * (1 / (1 + 10 * np.abs(beyond)) - 1)
        return shaped
