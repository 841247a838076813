"""What training knows of a set of wells. Its size is bounded, however many they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.config.learning import Learning
from lithodask.errors import LithodaskError
from lithodask.features.context import FeatureScaler, FeatureSet
from lithodask.features.correlation import Correlation
from lithodask.features.neighbours import Neighbours
from lithodask.features.outliers import Reference
from lithodask.store.dataset import WellKey
from lithodask.store.wells import WellRecord
from lithodask.wells.classes import Classes
from lithodask.wells.identity import number_key

FEWEST_WELLS = 3
"""To hold out whole wells."""
MOST_CLASSES = 64
NO_CELL = -1


@dataclass(frozen=True)
class _Joinable(Sized):
    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Samples(_Joinable):
    """Rows sorted by well and depth. Unlabelled ones are there only to smooth over."""

    readings: Array
    features: Array
    """Those that come from the well alone."""
    label: Array
    well: Array
    group: Array
    """Shared by wells that have logs in common, and so must be held out together."""
    cell: Array
    """The row's place among the cells of all of the correlations, or `NO_CELL`."""
    depth: Array
    middle: Array
    thickness: Array
    weight: Array
    """How many labelled samples a row stands for in training; 0 if it was not drawn."""
    whole: Array
    """The row's well was kept whole, so it can be predicted and scored as a new well would be."""
    delivered: Array
    """The label before any core shift or correction."""


@dataclass(frozen=True)
class ReducedSamples(_Joinable):
    """Some of the samples again, as they look washed out, or with some evidence removed."""

    row: Array
    """In `Samples`. A fit sees a copy only when it sees that row."""
    features: Array
    cell: Array


@dataclass(frozen=True)
class TrainingSet(Sized):
    """All that training knows before the folds are made."""

    wells: list[WellKey]
    classes: Classes
    feature_set: FeatureSet
    samples: Samples
    reduced: ReducedSamples
    scaler: FeatureScaler
    reference: Reference
    log_change: Array
    outlier_scores: dict[int, Array]
    """Each sample's LOF, by k."""
    neighbours: Neighbours | None = None
    neighbour_wells: list[int] = field(default_factory=list)
    """The place in `wells` of each of the `neighbours`."""
    correlations: list[Correlation] = field(default_factory=list)
    """Of the wells and their reduced copies. They read no label, so all folds share them."""
    pooled: int = 0
    """How many of the `wells`, the last ones, are other fields', and so are never scored."""

    @property
    def is_own(self) -> Array:
        """Which samples are not of pooled wells."""
        return self.samples.well < len(self.wells) - self.pooled

    @property
    def names(self) -> list[str]:
        """Of the wells, with their fields' if they are of several."""
        is_pooled = len({field for field, _ in self.wells}) > 1
        return [f"{field}/{well}" if is_pooled else well for field, well in self.wells]


def identifiers_of(record: WellRecord) -> list[str]:
    """What tells that two records are of one well."""
    return [f"{record.field}/{record.well}", *map(number_key, record.identifiers.values())]


def class_counts(wells: Sequence[WellRecord], settings: Learning) -> tuple[Classes, Array]:
    """The classes of the wells' labels, and how many samples each has."""
    spelled: Counter[str] = Counter()
    for record in wells:
        spelled.update(record.labels)
    if len(spelled) > 100 * MOST_CLASSES:
        raise _too_many_classes(len(spelled))
    lithology = settings.lithology
    classes = Classes.of([well.labels for well in wells], lithology.rename, lithology.groups)
    if len(classes.names) > MOST_CLASSES:
        raise _too_many_classes(len(classes.names))
    numbers = classes.numbers(spelled)
    counts = np.bincount(numbers[numbers >= 0], np.array([*spelled.values()])[numbers >= 0])
    return classes, counts.astype(int)


def _too_many_classes(count: int) -> LithodaskError:
    return LithodaskError(
        f"its labels make {count} classes, and the limit is {MOST_CLASSES}: check that `label`"
        " names the lithology, or merge classes with lithology.rename"
    )
