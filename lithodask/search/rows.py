"""A field's labelled samples, and which of them a fit may see."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from lithodask.learn.arrays import Array, Sized
from lithodask.learn.blend import Track
from lithodask.learn.lof import outlying
from lithodask.learn.sampling import RARE_CLASS_SHARE, draw_rows

ALL_FOLDS = -1


@dataclass(frozen=True)
class Samples(Sized):
    """Rows sorted by well and depth. Unlabelled ones are there only to smooth over."""

    readings: Array
    label: Array
    well: Array
    group: Array
    """Shared by wells that have logs in common, and so must be held out together."""
    position: Array
    """The row's place in its well."""
    depth: Array
    middle: Array
    weight: Array
    """How many labelled samples a row stands for in training; 0 if it was not drawn."""
    whole: Array
    """The row's well was kept whole, so it can be predicted and scored as a new well would be."""

    @classmethod
    def join(cls, parts: Sequence["Samples"]) -> "Samples":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Removal:
    """Which outliers a fit leaves out: a share, by one column of `Rows.outlier_scores`."""

    column: int = 0
    contamination: float = 0.0


@dataclass(frozen=True)
class Split:
    fold: int = ALL_FOLDS
    """The fold that is held out."""
    removal: Removal = Removal()
    searching: bool = False
    """Use only the smaller set of rows that searches do."""


@dataclass(frozen=True)
class Rows(Sized):
    samples: Samples
    fold: Array
    search_weight: Array
    travel: Array
    outlier_scores: Array
    rare_share: float = RARE_CLASS_SHARE

    def training(self, split: Split) -> Array:
        """The only way to rows to fit on, so no fit sees the fold that it is scored on."""
        weight = self.search_weight if split.searching else self.samples.weight
        rows = np.flatnonzero((weight > 0) & (self.fold != split.fold))
        if not split.removal.contamination:
            return rows
        scores = self.outlier_scores[rows, split.removal.column]
        return rows[~outlying(scores, self.samples.label[rows], split.removal.contamination)]

    def capped(self, split: Split, cap: int, seed: int) -> Array:
        rows = self.training(split)
        return rows[draw_rows(self.samples.label[rows], cap, seed, self.rare_share)]

    def class_shares(self, classes: int, fold: int = ALL_FOLDS) -> Array:
        rows = self.training(Split(fold))
        totals = np.bincount(self.samples.label[rows], self.samples.weight[rows], classes)
        return (totals / totals.sum()).astype(np.float32)

    def scoring(self, fold: int, most: int | None = None) -> Array:
        """The rows that a search scores, by `search_weight`. Outliers are among them."""
        rows = np.flatnonzero((self.search_weight > 0) & (self.fold == fold))
        return rows if most is None else rows[:: max(1, -(-len(rows) // most))]

    def held_out(self, fold: int) -> Array:
        return np.flatnonzero(self.samples.whole & (self.fold == fold))

    def track(self, rows: Array) -> Track:
        return Track(self.samples.middle[rows], self.travel[rows], self.samples.well[rows])
