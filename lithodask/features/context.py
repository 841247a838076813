"""What a model sees of a sample. Features use one well's logs, and never its labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from lithodask.arrays import Array
from lithodask.features.stratigraphy import LEVELS, UnitRuns
from lithodask.kernels.along_depth import cells, running_mean
from lithodask.wells.logs import WellLogs

_RESISTIVITIES_BY_DEPTH = ("RDEEP", "RMED", "RSHAL", "RXO")
MEAN_LENGTHS = (1.0, 5.0)
CONTRAST_LENGTHS = (1.0, 10.0, 100.0)
CROSSPLOT_LENGTHS = (2.0, 50.0)


@dataclass(frozen=True)
class FeatureSet:
    """Which features a model has, and what it needs to know of its curves to compute them."""

    curves: list[str]
    context: bool = True
    coordinates: bool = False
    units: list[str] = field(default_factory=list)
    """The training wells' formations and groups, from the shallowest down."""
    roles: dict[str, str] = field(default_factory=dict)
    """The canonical name of each curve that the config calls by another."""
    absent: list[str] = field(default_factory=list)
    """Curves that no training well had."""
    logarithmic: list[str] = field(default_factory=list)
    """Curves that span decades, such as resistivities."""
    borehole: list[str] = field(default_factory=list)
    """Curves that describe the hole rather than the rock."""
    intervals: bool = False
    """Whether some training well has rows that are intervals rather than points."""

    @property
    def canonical(self) -> list[str]:
        return [self.roles.get(curve, curve) for curve in self.curves]

    @property
    def is_logarithmic(self) -> Array:
        return np.isin(self.curves, self.logarithmic)

    @property
    def is_of_rock(self) -> Array:
        return ~np.isin(self.curves, self.borehole)

    @property
    def is_informative(self) -> Array:
        """Which curves the models know, and are of the rock rather than only of the hole."""
        known, of_rock = ~np.isin(self.curves, self.absent), self.is_of_rock
        return known & of_rock if of_rock.any() else known

    def readable(self, readings: Array) -> Array:
        """Which samples have a reading of such a curve."""
        return np.any(~np.isnan(readings[:, self.is_informative]), axis=1)

    def features(self, logs: WellLogs) -> Iterator["Feature"]:
        """Each feature, for every sample of a well."""
        if self.context:
            yield from _context(logs, self)
        else:
            yield from _features("reading", [(curve,) for curve in self.curves], logs.readings)
        if self.coordinates:
            unknown = np.full((len(logs.depth), 2), np.nan)
            x, y = (unknown if logs.coordinates is None else logs.coordinates).T
            yield from (Feature("x", ("coordinates",), x), Feature("y", ("coordinates",), y))
        for level, runs in zip(LEVELS, UnitRuns.by_level(logs) if self.units else (), strict=False):
            kinds = f"{level} order", f"position in {level}", f"below top of {level}"
            for kind, values in zip(kinds, runs.locate(logs.depth, self.units), strict=True):
                yield Feature(kind, ("formation",), values)


def linearised(readings: Array, is_logarithmic: Array) -> Array:
    """Samples by curves, with the marked curves as their logarithms."""
    values = readings.astype(np.float32, order="F")  # most work on them goes curve by curve
    values[:, is_logarithmic] = np.log10(np.maximum(values[:, is_logarithmic], 1e-3))
    return values


def _ranks(values: Array) -> Array:
    """Each float32 reading's share of the well below it, which no tool's calibration can change."""
    ranks = np.full(values.T.shape, np.nan, np.float32)
    for own, curve in zip(ranks, values.T, strict=True):
        known = np.flatnonzero(~np.isnan(curve))
        # Sorting numbers that hold a reading and then its row is quicker than `argsort`.
        bits = (curve[known] + np.float32(0)).view(np.int32).astype(np.int64)
        keys = np.sort(np.where(bits < 0, bits ^ 0x7FFFFFFF, bits) << 32 | known)
        order, ranked = keys & 0xFFFFFFFF, keys >> 32
        starts = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1]))  # of equal readings
        counts = np.diff(starts, append=len(order))
        own[order] = ((starts + counts / 2) / max(1, len(order))).repeat(counts)
    return ranks.T


def _crossplots(log: dict[str, Array]) -> Iterator[tuple[tuple[str, ...], Array]]:
    """The separations that a petrophysicist reads; porosities are on the limestone scale."""
    if {"NPHI", "RHOB"} <= log.keys():
        yield ("NPHI", "RHOB"), log["NPHI"] - (2.71 - log["RHOB"]) / 1.71
    if {"NPHI", "DT"} <= log.keys():
        yield ("NPHI", "DT"), log["NPHI"] - (log["DT"] - 47.6) / 141.4
    if {"RHOB", "DT"} <= log.keys():
        yield ("RHOB", "DT"), log["RHOB"] / np.maximum(log["DT"], 1)
    deepest = tuple(curve for curve in _RESISTIVITIES_BY_DEPTH if curve in log)[:2]
    if len(deepest) == 2:
        yield deepest, log[deepest[0]] - log[deepest[1]]


class Feature(NamedTuple):
    kind: str
    sources: Sequence[str]
    """The inputs that it comes from."""
    values: Array

    @property
    def name(self) -> str:
        """By which a stored model finds it, as in `mean 5 m: GR`."""
        return f"{self.kind}: {', '.join(self.sources)}"


def _features(kind: str, sources: Sequence[Sequence[str]], table: Array) -> Iterator[Feature]:
    return (Feature(kind, *column) for column in zip(sources, table.T, strict=True))


def _interval_features(
    logs: WellLogs, values: Array, sources: Sequence[Sequence[str]]
) -> Iterator[Feature]:
    """An interval is a bed, so how it stands against the beds above and below it tells much."""
    thickness = np.where(logs.base > logs.depth, logs.base - logs.depth, np.nan)
    values = np.where(np.isnan(thickness)[:, None], np.nan, values)
    padded = np.pad(values, [(1, 1), (0, 0)], mode="edge")
    yield from _features("interval peak", sources, 2 * values - padded[:-2] - padded[2:])
    yield from _features("interval slope", sources, padded[2:] - padded[:-2])
    yield Feature("log thickness", ("depth",), np.log(thickness))


def _context(logs: WellLogs, chosen: FeatureSet) -> Iterator[Feature]:
    middle, thickness = cells(logs.depth, logs.base)
    values, own = linearised(logs.readings, chosen.is_logarithmic), [(c,) for c in chosen.curves]

    def mean(table: Array, length: float) -> Array:
        return running_mean(table, np.diff(middle) / length, np.minimum(thickness, length))

    means = {length: mean(values, length) for length in {*MEAN_LENGTHS, *CONTRAST_LENGTHS}}
    yield from _features("linear reading", own, values)
    for length in MEAN_LENGTHS:
        yield from _features(f"mean {length:g} m", own, means[length])
    for length in CONTRAST_LENGTHS:
        yield from _features(f"contrast {length:g} m", own, values - means[length])
    yield from _features("rank", own, _ranks(values))
    if crossplots := dict(_crossplots(dict(zip(chosen.canonical, values.T, strict=True)))):
        called = dict(zip(chosen.canonical, chosen.curves, strict=True))
        sources = [[called[curve] for curve in pair] for pair in crossplots]
        pairs, (near, far) = np.column_stack(list(crossplots.values())), CROSSPLOT_LENGTHS
        yield from _features("crossplot", sources, pairs)
        yield from _features(f"crossplot mean {near:g} m", sources, mean(pairs, near))
        yield from _features(f"crossplot contrast {far:g} m", sources, pairs - mean(pairs, far))
    if chosen.intervals:
        yield from _interval_features(logs, values, own)
    shift = 0 if logs.vertical_depth is None else np.nan_to_num(logs.vertical_depth - logs.depth)
    yield Feature("middle", ("depth",), middle + shift)


def make_features(logs: WellLogs, chosen: FeatureSet, rows: Array | None = None) -> Array:
    """Samples, or those that `rows` marks, by features. The first columns are the curves."""
    wanted = slice(None) if rows is None or rows.all() else np.flatnonzero(rows)
    columns = [feature.values[wanted] for feature in chosen.features(logs)]
    return np.ascontiguousarray(np.array(columns, np.float32).T)


def describe_features(chosen: FeatureSet) -> list[Feature]:
    """The columns of `make_features`, for their names and sources."""
    one_sample = WellLogs(np.zeros(1), np.zeros(1), np.ones((1, len(chosen.curves)), np.float32))
    return list(chosen.features(one_sample))


@dataclass(frozen=True)
class FeatureScaler:
    """Drops features that never vary in training, and pulls in the tails of the rest.

    Extra-trees draw thresholds evenly over a feature's range and the SVM scales by it, so one
    spike would waste both. Order is kept: a rare rock in the tail can still be split off.
    """

    kept: Array
    low: Array | None
    span: Array | None

    @classmethod
    def of(cls, features: Array, squeeze: bool) -> "FeatureScaler":
        varies = np.fmax.reduce(features) > np.fmin.reduce(features)
        kept = np.flatnonzero(varies) if varies.any() else np.arange(1)
        if not squeeze or not varies.any():
            return cls(kept, None, None)
        sample = features[:: max(1, len(features) // 20_000), kept]
        sample = np.vstack([sample, np.fmin.reduce(features)[kept], np.fmax.reduce(features)[kept]])
        least, low, high, most = np.nanpercentile(sample, [0, 1, 99, 100], axis=0)
        low, high = np.where(high > low, [low, high], [least, most]).astype(np.float32)
        return cls(kept, low, high - low)

    def save(self, chosen: FeatureSet) -> dict[str, Any]:
        names = [feature.name for feature in describe_features(chosen)]
        return {"features": [names[at] for at in self.kept], "low": self.low, "span": self.span}

    @classmethod
    def load(cls, saved: Mapping[str, Any], chosen: FeatureSet) -> Self:
        place = {feature.name: at for at, feature in enumerate(describe_features(chosen))}
        return cls(np.array([place[n] for n in saved["features"]]), saved["low"], saved["span"])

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
