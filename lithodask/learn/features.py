"""What a model sees of a sample. Features use one well's logs, and never its labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lithodask.learn.along_depth import cells, running_mean
from lithodask.learn.arrays import Array, Sized

RESISTIVITIES = ("RDEEP", "RMED", "RSHAL", "RXO")
BOREHOLE_CURVES = ("CALI", "BS", "DRHO")
MEAN_LENGTHS = (1.0, 5.0)
CONTRAST_LENGTHS = (1.0, 10.0, 100.0)
CROSSPLOT_LENGTHS = (2.0, 50.0)


@dataclass(frozen=True)
class Logs(Sized):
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
    roles: dict[str, str] = field(default_factory=dict)
    """The canonical name of each curve that the config calls by another."""
    absent: list[str] = field(default_factory=list)
    """Curves that no training well had."""

    @property
    def canonical(self) -> list[str]:
        return [self.roles.get(curve, curve) for curve in self.curves]

    def readable(self, readings: Array) -> Array:
        """Which samples have a reading that the models know: of the rock, not only the hole."""
        known = ~np.isin(self.curves, self.absent)
        of_rock = ~np.isin(self.canonical, BOREHOLE_CURVES)
        return (~np.isnan(readings[:, known & of_rock if of_rock.any() else known])).sum(1) > 0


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


class Feature(NamedTuple):
    kind: str
    sources: Sequence[str]
    """The inputs that it comes from."""
    values: Array


def _features(kind: str, sources: Sequence[Sequence[str]], *tables: Array) -> Iterator[Feature]:
    for table in tables:
        yield from (Feature(kind, *column) for column in zip(sources, table.T, strict=True))


def _context(logs: Logs, curves: list[str]) -> Iterator[Feature]:
    middle, thickness = cells(logs.depth, logs.base)
    values, own = linearised(logs.readings, curves), [(curve,) for curve in curves]

    def mean(table: Array, length: float) -> Array:
        return running_mean(table, np.diff(middle) / length, np.minimum(thickness, length))

    means = {length: mean(values, length) for length in {*MEAN_LENGTHS, *CONTRAST_LENGTHS}}
    yield from _features("readings", own, values)
    yield from _features("means", own, *(means[length] for length in MEAN_LENGTHS))
    yield from _features("contrasts", own, *(values - means[length] for length in CONTRAST_LENGTHS))
    yield from _features("ranks", own, _ranks(values))
    if crossplots := dict(_crossplots(dict(zip(curves, values.T, strict=True)))):
        pairs = np.column_stack(list(crossplots.values()))
        near, far = (mean(pairs, length) for length in CROSSPLOT_LENGTHS)
        yield from _features("crossplots", list(crossplots), pairs, near, pairs - far)
    yield Feature("depth", ("depth",), middle)


def _every_feature(logs: Logs, recipe: Recipe) -> Iterator[Feature]:
    if recipe.context:
        yield from _context(logs, recipe.canonical)
    else:
        yield from _features("readings", [(curve,) for curve in recipe.canonical], logs.readings)
    absent = np.full((len(logs.depth), 2), np.nan)
    if recipe.coordinates:
        place = absent if logs.coordinates is None else logs.coordinates
        yield from _features("coordinates", [("coordinates",)] * 2, place)
    has_tops = logs.formation is not None and (logs.formation != "").any()
    for name in recipe.formations:
        inside = np.asarray(logs.formation == name) if has_tops else absent[:, 0]
        yield Feature("formation", ("formation",), inside)


def make_features(logs: Logs, recipe: Recipe) -> Array:
    """Samples by features. The first columns are the curves themselves."""
    columns = [feature.values for feature in _every_feature(logs, recipe)]
    return np.ascontiguousarray(np.array(columns, np.float32).T)


def describe_features(recipe: Recipe) -> list[Feature]:
    one_sample = Logs(np.zeros(1), np.zeros(1), np.ones((1, len(recipe.curves)), np.float32))
    return list(_every_feature(one_sample, recipe))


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
