"""What every kind of model takes, gives and declares.

The config imports each kind's module, so those import numba and scikit-learn only where used.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, Field

from lithodask.arrays import Array, Sized
from lithodask.digests import derive_seed
from lithodask.kernels.sampling import RARE_CLASS_SHARE, draw_rows
from lithodask.settings import Section

ALL_FOLDS = -1
"""In place of a fold's number: nothing is held out."""
_FEWEST_TREES = 20

Parameters = dict[str, Any]
"""One value for each setting that a search varies."""


@dataclass(frozen=True)
class Wells(Sized):
    """Samples of one or more wells, in order of well and depth. Each array has a row for each."""

    features: Array
    label: Array
    """The number of the class; negative where there is none."""
    well: Array
    depth: Array
    log_change: Array
    """How far the logs have moved so far; a sharp step in it is the edge of a bed."""
    weight: Array
    """How much the sample counts in a score."""

    @classmethod
    def of(cls, features: Array, **known: Array) -> Self:
        """What is not `known` is as for one well with no labels and no depths."""
        zeros = np.zeros(len(features), int)
        usual = {"label": zeros - 1, "well": zeros, "depth": zeros, "log_change": zeros}
        return cls(features, **{**usual, "weight": zeros + 1, **known})

    def __len__(self) -> int:
        return len(self.label)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True)
class Prediction(Sized):
    probabilities: Array
    """Samples by classes."""
    answer: Array
    """The class of each sample, which need not be its likeliest."""

    @classmethod
    def likeliest(cls, probabilities: Array) -> Self:
        return cls(probabilities, probabilities.argmax(axis=1))

    @classmethod
    def join(cls, parts: Sequence["Prediction"]) -> Self:
        probabilities = np.concatenate([part.probabilities for part in parts])
        return cls(probabilities, np.concatenate([part.answer for part in parts]))

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(self.probabilities[rows], self.answer[rows])

    @property
    def confidence(self) -> Array:
        return self.probabilities[np.arange(len(self.answer)), self.answer]


@dataclass(frozen=True)
class FitOptions:
    """What a fit is told besides its wells and its own settings."""

    groups: Sequence[str]
    """The coarse class of each class."""
    seed: int
    fold: int = ALL_FOLDS
    rare_share: float = RARE_CLASS_SHARE
    searching: bool = False
    """The fit only ranks candidates, so it may be rough."""
    scale: float = 1.0
    """The share of its usual trees that the fit needs; in a search, of an SVM's samples too."""
    context: bool = False
    """Whether the features have context. Without it, a model keeps to the papers' method."""

    @property
    def classes(self) -> int:
        return len(self.groups)

    def trees(self, usual: int) -> int:
        """How many trees, or rounds of them, to grow in place of the usual number."""
        return max(round(self.scale * usual), min(usual, _FEWEST_TREES))

    def seed_for(self, *purpose: object) -> int:
        return derive_seed(self.seed, *purpose, self.fold)

    def draw(self, wells: Wells, cap: int, seed: int) -> Wells:
        """At most `cap` of the samples, with rare classes kept."""
        return wells[draw_rows(wells.label, cap, seed, self.rare_share)]


@dataclass(frozen=True)
class Level:
    """A part of a model that is tuned on a question of its own, such as the coarse class."""

    name: str
    targets: Array
    """For each class, what this level should answer, or -1 where it has no say."""

    @property
    def classes(self) -> int:
        return int(self.targets.max()) + 1

    def select(self, wells: Wells) -> Wells:
        """The labelled samples that it has a say on, with its targets for labels."""
        wells = replace(wells, label=self.targets[wells.label])
        return wells if wells.label.min(initial=0) >= 0 else wells[wells.label >= 0]

    def options(self, options: FitOptions) -> FitOptions:
        return replace(options, groups=[str(target) for target in range(self.classes)])


def _check_range(ends: tuple[float, float]) -> tuple[float, float]:
    if not 0 < ends[0] <= ends[1]:
        raise ValueError("must be [low, high], both above 0")
    return ends


LogRange = Annotated[tuple[float, float], AfterValidator(_check_range)]


def combinations(grid: Mapping[str, Sequence[Any]]) -> list[Parameters]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


class ModelSettings(Section):
    """A kind's section of `search` in the config. Its lists are the axes of a grid search."""

    @property
    def grid(self) -> dict[str, list[Any]]:
        return {name: values for name, values in self if isinstance(values, list)}

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return {name: ends for name, ends in self if isinstance(ends, tuple)}

    @property
    def first(self) -> Parameters:
        """The first point of the search space."""
        return {name: values[0] for name, values in {**self.grid, **self.ranges}.items()}


class GeneticSettings(ModelSettings):
    """Each `LogRange` that a kind adds to these is a gene of a genetic search."""

    population: int = Field(20, ge=2, description="Genomes in a generation.")
    generations: int = Field(10, ge=1, description="Most generations, the first included.")
    stall: int = Field(
        3, ge=1, description="Stop after this many generations that gain 0.2 points or less."
    )
    max_samples: int = Field(
        2000, ge=10, le=20_000, description="Rows that one model is fitted on, or scored on."
    )


class Model(Sized, ABC):
    """A kind of model; an instance is a fitted one. A kind needs only `fit` and `predict`."""

    name: ClassVar[str]
    Settings: ClassVar[type[ModelSettings]] = ModelSettings
    shared_parameters: ClassVar[tuple[str, ...]] = ()
    """`predict_candidates` gets together the candidates that differ only in these."""
    is_mixed: ClassVar[bool] = True
    """Whether its probabilities are good enough to average with other models'."""
    holds_samples: ClassVar[bool] = True
    """Whether what it saves may hold training samples, and so is handed over only on request."""

    @classmethod
    @abstractmethod
    def fit(
        cls, wells: Wells, settings: Any, parameters: Mapping[str, Parameters], options: FitOptions
    ) -> Self:
        """Fit on labelled samples, with the parameters that the search chose for each level."""

    @abstractmethod
    def predict(self, wells: Wells) -> Prediction:
        """Each sample's probabilities and answer, without a look at its label."""

    def save(self) -> dict[str, Any]:
        """The stored form: nested JSON values and arrays. docs/formats.md describes it."""
        return dict(vars(self))

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**saved)

    @classmethod
    def levels(cls, groups: Sequence[str]) -> list[Level]:
        return [Level(cls.name, np.arange(len(groups)))]

    @classmethod
    def seed_of(cls, options: FitOptions, level: str) -> int:
        """The seed with which `predict_candidates` gives just what `fit` does for a level."""
        return options.seed

    @classmethod
    def join_levels(cls, groups: Sequence[str], levels: Sequence[Prediction | None]) -> Prediction:
        """One prediction from that of each level; a level with no training samples has none."""
        assert levels[0] is not None
        return levels[0]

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
        """For one level: each candidate's number, and what it predicts once fitted on `wells`.

        A kind overrides this where candidates can share work.
        """
        for number, candidate in enumerate(candidates):
            model = cls.fit(wells, settings, {cls.name: candidate}, replace(options, seed=seed))
            yield number, model.predict(queries)
