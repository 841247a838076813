"""An RBF support vector machine: libsvm solves it, and blocked matrix products apply it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field

from lithodask.arrays import Array
from lithodask.models.base import (
    FitOptions,
    GeneticSettings,
    LogRange,
    Model,
    Parameters,
    Prediction,
    Wells,
)

_BLOCK = 128  # rows whose kernel values stay in the processor's cache
_LARGEST_KERNEL = 6000  # rows; past it libsvm computes kernel values as it needs them
_STEEPNESS = 2.0  # a sample on the margin counts as 88% sure
_FEW = 500  # samples, below which a search saves nothing
_ROUGH_TOLERANCE = 0.1  # libsvm's; it halves the time of a search, and leaves accuracy as it is


class SvmSettings(GeneticSettings):
    sigma: LogRange = Field((0.03, 32.0), description="The range of the kernel's width σ.")
    C: LogRange = Field((0.1, 1000.0), description="The range of the penalty factor.")


@dataclass(frozen=True)
class UnitScale:
    """Maps each feature's training range onto [0, 1]; a missing value takes the median."""

    low: Array
    span: Array
    median: Array

    @classmethod
    def of(cls, features: Array) -> "UnitScale":
        known = np.where(np.isnan(features).all(axis=0), 0, features)
        low, high = np.nanmin(known, axis=0), np.nanmax(known, axis=0)
        # A feature that never varied says nothing, whatever a new well reads.
        return cls(low, np.where(high > low, high - low, np.inf), np.nanmedian(known, axis=0))

    def apply(self, features: Array) -> Array:
        scaled = np.where(np.isnan(features), self.median, features)
        scaled -= self.low
        scaled /= self.span
        return scaled


def _kernel_blocks(points: Array, vectors: Array, sigma: float) -> Iterator[tuple[slice, Array]]:
    """exp(-d²/2σ²), where one product gives the exponent: 2 x·v - |x|² - |v|² in scaled units."""
    centre = vectors.mean(axis=0)  # small numbers lose less in float32
    points, vectors = ((part - centre) / (sigma * 2**0.5) for part in (points, vectors))
    ones = np.ones(len(points), np.float32)
    left = np.column_stack([points, np.einsum("ij,ij->i", points, points), ones])
    right = np.vstack([2 * vectors.T, -np.ones(len(vectors)), -(vectors**2).sum(axis=1)])
    left, right = left.astype(np.float32, copy=False), np.ascontiguousarray(right, np.float32)
    farthest = left[:, -2].max(initial=0) ** 0.5 + (-right[-1].min()) ** 0.5
    for start in range(0, len(points), _BLOCK):
        rows = slice(start, start + _BLOCK)
        exponent = left[rows] @ right
        if farthest**2 > 60:  # tiny results are as good as zero, and very slow to compute with
            np.maximum(exponent, np.float32(-60), out=exponent)
        yield rows, np.exp(exponent, out=exponent)


@dataclass(frozen=True)
class Svm(Model):
    name = "svm"
    Settings = SvmSettings
    shared_parameters = ("C",)  # they share a kernel
    is_mixed = False  # its probabilities are rough for rare classes, and would drown them

    scale: UnitScale
    sigma: float
    classes: int
    seen: Array
    """The classes that training had; libsvm's pairs are pairs of these."""
    vectors: Array
    weights: Array
    """Support vectors by pairs of classes."""
    intercepts: Array

    @classmethod
    def fit(
        cls, wells: Wells, settings: Any, parameters: Mapping[str, Parameters], options: FitOptions
    ) -> "Svm":
        drawn = options.draw(wells, settings.max_samples, cls.seed_of(options, cls.name))
        return next(_fit_each(drawn, [parameters[cls.name]], options))

    @classmethod
    def seed_of(cls, options: FitOptions, level: str) -> int:
        return options.seed_for("svm fit")

    @classmethod
    def predict_candidates(
        cls,
        wells: Wells,
        queries: Wells,
        settings: Any,
        candidates: Sequence[Parameters],
        options: FitOptions,
        seed: int,
    ) -> Iterator[tuple[int, Prediction]]:
        cap = max(round(options.scale * settings.max_samples), min(settings.max_samples, _FEW))
        svms = _fit_each(options.draw(wells, cap, seed), candidates, options)
        return enumerate(svm.predict(queries) for svm in svms)

    def save(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**{**saved, "scale": UnitScale(**saved["scale"])})

    def decisions(self, features: Array) -> Array:
        """libsvm's one-against-one values: positive for the first class of a pair."""
        decisions = np.empty((len(features), len(self.intercepts)), np.float32)
        for rows, kernel in _kernel_blocks(self.scale.apply(features), self.vectors, self.sigma):
            np.matmul(kernel, self.weights, out=decisions[rows])
        return decisions + self.intercepts

    def predict(self, wells: Wells) -> Prediction:
        """The answer is libsvm's vote; probabilities come from each pair's odds."""
        decisions = self.decisions(wells.features)
        first, second = (
            np.eye(len(self.seen), dtype=np.float32)[side]
            for side in np.triu_indices(len(self.seen), 1)
        )
        wins = (decisions > 0).astype(np.float32) @ (first - second) + second.sum(axis=0)
        odds = np.exp(np.clip(_STEEPNESS * decisions, -30, 30))
        shares = 1 / (1 + (1 / odds) @ first + odds @ second)
        probabilities = np.zeros((len(wells), self.classes), np.float32)
        probabilities[:, self.seen] = shares / shares.sum(axis=1, keepdims=True)
        return Prediction(probabilities, self.seen[wins.argmax(axis=1)])


def _fit_each(wells: Wells, candidates: Sequence[Parameters], options: FitOptions) -> Iterator[Svm]:
    """An SVM for each candidate. Neighbouring candidates with one σ share their kernel."""
    from sklearn import config_context
    from sklearn.svm import SVC

    scale, classes, seen = UnitScale.of(wells.features), options.classes, np.unique(wells.label)
    order = np.argsort(wells.label, kind="stable")  # libsvm reads one pair of classes at a time
    points, labels = scale.apply(wells.features[order]).astype(np.float32), wells.label[order]
    tolerance = _ROUGH_TOLERANCE if options.searching else 1e-3
    precomputed = len(points) <= _LARGEST_KERNEL
    kernel, kernel_sigma = np.empty((len(points),) * 2 if precomputed else 0), None
    for sigma, penalty in ((each["sigma"], each["C"]) for each in candidates):
        if len(seen) == 1:
            no_pairs = np.zeros((1, 0), np.float32)
            yield Svm(scale, sigma, classes, seen, points[:1], no_pairs, no_pairs[0])
            continue
        if not precomputed:
            solved = SVC(C=penalty, gamma=1 / (2 * sigma**2), tol=tolerance).fit(points, labels)
        else:
            if sigma != kernel_sigma:
                for rows, block in _kernel_blocks(points, points, sigma):
                    kernel[rows] = block
                kernel_sigma = sigma
            with config_context(assume_finite=True, skip_parameter_validation=True):
                solved = SVC(C=penalty, kernel="precomputed", tol=tolerance).fit(kernel, labels)
        # scikit-learn turns libsvm's signs round when there are only two classes.
        sign = -1 if len(seen) == 2 else 1
        weights = _pair_weights(sign * solved.dual_coef_, solved.n_support_)
        intercepts = (sign * solved.intercept_).astype(np.float32)
        yield Svm(scale, sigma, classes, seen, points[solved.support_], weights, intercepts)


def _pair_weights(dual: Array, counts: Array) -> Array:
    ends = np.cumsum(counts)
    of_class = [slice(end - count, end) for end, count in zip(ends, counts, strict=True)]
    pairs = list(zip(*np.triu_indices(len(counts), 1), strict=True))
    weights = np.zeros((ends[-1], len(pairs)), np.float32)
    for pair, (first, second) in enumerate(pairs):
        weights[of_class[first], pair] = dual[second - 1, of_class[first]]
        weights[of_class[second], pair] = dual[first, of_class[second]]
    return weights
