"""A training set divided into folds, and which of its samples each fit may see."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.cluster.tasks import Future, Tasks
from lithodask.config.learning import Learning
from lithodask.digests import derive_seed
from lithodask.features.context import FeatureSet
from lithodask.features.outliers import outlying
from lithodask.kernels.sampling import draw_rows, rare_share_for, shared_cap
from lithodask.models.base import ALL_FOLDS, FitOptions, Wells
from lithodask.training.folds import FoldPlan, assign_folds, plan_folds
from lithodask.training.samples import NO_CELL, ReducedSamples, Samples, TrainingSet
from lithodask.wells.classes import Classes

_NEVER_HELD_OUT = -2
_ROWS_AT_ONCE = 1024  # they stay in the processor's cache
_MANY_SAMPLES = 10_000  # to train on; with fewer, a smaller fit saves little and is noisier


@dataclass(frozen=True)
class Removal:
    """Which outliers a fit leaves out: a share of the samples, by their LOF with this k."""

    neighbors: int | None = None
    contamination: float = 0.0


@dataclass(frozen=True)
class Split:
    """Which samples one fit may see. `Split()` is all of them."""

    fold: int = ALL_FOLDS
    """The fold that is held out."""
    removal: Removal = Removal()
    searching: bool = False
    """Use only the smaller set of samples that searches do."""
    estimating: bool = False
    """The fit only stands in for the field's model, to give its held-out answers."""


@dataclass(frozen=True)
class Folds(Sized):
    """A training set with each sample's fold. It lives on the workers.

    Samples reach a fit only through `training`, which leaves out the held-out fold.
    """

    data: TrainingSet
    fold: Array
    """Of each sample."""
    search_weight: Array
    """How many labelled samples each stands for in a search; 0 if it is not used there."""
    seed: int
    from_neighbours: dict[int, Array] = field(default_factory=dict)
    """By held-out fold: the features that the other folds' labels give each cell, then NO_CELL."""

    def options(self, split: Split) -> FitOptions:
        context, groups = self.data.feature_set.context, self.data.classes.groups
        is_large, scale = np.count_nonzero(self.data.samples.weight) > _MANY_SAMPLES, 1.0
        if split.searching and context:  # nearby settings score too alike to repay more
            scale = 0.25
        elif is_large and (split.searching or (split.estimating and context)):
            scale = 0.5
        rare_share = rare_share_for(context)
        return FitOptions(
            groups, self.seed, split.fold, rare_share, split.searching, scale, context
        )

    def _features(self, fold: int, *parts: tuple[Samples | ReducedSamples, Array]) -> Array:
        """Of the given rows of each part, one part after another."""
        lent, width = self.from_neighbours.get(fold), self.data.samples.features.shape[1]
        count, done = sum(len(rows) for _, rows in parts), 0
        features = np.empty((count, width + (0 if lent is None else lent.shape[1])), np.float32)
        for part, rows in parts:
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                some = rows[start : start + _ROWS_AT_ONCE]
                block, done = features[done : done + len(some)], done + len(some)
                block[:, :width] = part.features.take(some, axis=0)
                if lent is not None:
                    block[:, width:] = lent.take(part.cell[some], axis=0)
        return features

    def wells(self, rows: Array, fold: int) -> Wells:
        """The samples as they look while a fold is held out."""
        return self._with(self._features(fold, (self.data.samples, rows)), rows)

    def places(self, rows: Array) -> Wells:
        """The samples without their features, which a blend does not read."""
        return self._with(np.empty((len(rows), 0), np.float32), rows)

    def _with(self, features: Array, rows: Array) -> Wells:
        samples, change = self.data.samples, self.data.log_change
        columns = samples.label, samples.well, samples.middle, change, self.search_weight
        return Wells(features, *(column[rows] for column in columns))

    def training_rows(self, split: Split) -> Array:
        samples, removal = self.data.samples, split.removal
        weight = self.search_weight if split.searching else samples.weight
        rows = np.flatnonzero((weight > 0) & (self.fold != split.fold))
        if not (removal.contamination and removal.neighbors):
            return rows
        scores = self.data.outlier_scores[removal.neighbors][rows]
        return rows[~outlying(scores, samples.label[rows], removal.contamination)]

    def training(self, split: Split) -> Wells:
        """The labelled samples outside the held-out fold, less the outliers; then their reduced
        copies."""
        rows, reduced = self.training_rows(split), self.data.reduced
        copies = np.flatnonzero(np.isin(reduced.row, rows))
        features = self._features(split.fold, (self.data.samples, rows), (reduced, copies))
        return self._with(features, np.append(rows, reduced.row[copies]))

    def scoring(self, fold: int, most: int | None = None) -> Wells:
        """The fold's samples that a search scores. Outliers are among them."""
        rows = np.flatnonzero((self.search_weight > 0) & (self.fold == fold) & self.data.is_own)
        return self.wells(rows[:: max(1, -(-len(rows) // most)) if most else 1], fold)

    def held_out_rows(self, fold: int) -> Array:
        return np.flatnonzero(self.data.samples.whole & (self.fold == fold))

    def predicted_rows(self, fold: int) -> Array:
        """`held_out_rows`, and then a draw from the fold's other wells, if any are not whole."""
        is_drawn = (self.search_weight > 0) & ~self.data.samples.whole & self.data.is_own
        return np.append(self.held_out_rows(fold), np.flatnonzero(is_drawn & (self.fold == fold)))

    def held_out(self, fold: int) -> Wells:
        """The fold's whole wells, with the unlabelled samples that smoothing reaches."""
        return self.wells(self.held_out_rows(fold), fold)

    def class_shares(self, fold: int = ALL_FOLDS) -> Array:
        rows, samples = self.training_rows(Split(fold)), self.data.samples
        totals = np.bincount(
            samples.label[rows], samples.weight[rows], len(self.data.classes.names)
        )
        return (totals / totals.sum()).astype(np.float32)

    def lending(self, fold: int = ALL_FOLDS) -> Array:
        """Which of the neighbours lend their classes: those that the fit may see."""
        wells = self.data.samples.well[self.training_rows(Split(fold))]
        return np.isin(self.data.neighbour_wells, wells)


def _neighbour_features(folds: Folds, fold: int) -> Array:
    neighbours, lending = folds.data.neighbours, folds.lending(fold)
    assert neighbours is not None
    tables = [neighbours.features(each, lending) for each in folds.data.correlations]
    return np.vstack([*tables, np.full((1, neighbours.width), np.nan, np.float16)])


def _search_weights(data: TrainingSet, cap: int, seed: int) -> Array:
    samples, rare_share = data.samples, rare_share_for(data.feature_set.context)
    pools = [np.flatnonzero((samples.weight > 0) & part) for part in (data.is_own, ~data.is_own)]
    weights = np.zeros(len(samples.label), np.float32)
    for pool, most in zip(pools, shared_cap(cap, *map(len, pools)), strict=True):
        if not len(labels := samples.label[pool]):
            continue
        drawn = draw_rows(labels, most, seed, rare_share)
        # Rare classes are drawn more often, so scores weigh each class back to its true share.
        stands_for = np.bincount(labels, samples.weight[pool]) / np.maximum(
            1, np.bincount(labels[drawn], minlength=labels.max() + 1)
        )
        weights[pool[drawn]] = stands_for[labels[drawn]]
    return weights


def _make_folds(data: TrainingSet, plan: FoldPlan, search_cap: int, seed: int) -> Folds:
    samples, own_seed = data.samples, derive_seed(seed, "folds")
    fold_of = assign_folds(samples, plan, own_seed)
    # A pooled well is held out only with a well of the field's own that it is a near copy of.
    fold_of[~np.isin(samples.group, np.unique(samples.group[data.is_own]))] = _NEVER_HELD_OUT
    folds = Folds(data, fold_of, _search_weights(data, search_cap, own_seed), seed)
    if not data.neighbours or plan.split != "wells":  # a well would lend its held-out labels
        return replace(folds, data=replace(data, neighbours=None))
    tables = {fold: _neighbour_features(folds, fold) for fold in (ALL_FOLDS, *range(plan.folds))}
    return replace(folds, from_neighbours=tables)


def plan_for(data: TrainingSet, split: str, folds: int) -> tuple[FoldPlan, Classes]:
    return plan_folds(data.samples, split, folds, bool(data.pooled)), data.classes


@dataclass(frozen=True)
class CrossValidation:
    """What the driver knows of the folds, and its way to hand out work on them."""

    tasks: Tasks
    folds: Future[Folds]
    plan: FoldPlan
    classes: Classes
    seed: int

    @property
    def numbers(self) -> range:
        """Of the folds."""
        return range(self.plan.folds)

    @classmethod
    def of(cls, tasks: Tasks, data: Future[TrainingSet], settings: Learning) -> Self:
        validation, seed = settings.validation, settings.seed
        plan, classes = tasks.call(plan_for, data, validation.split, validation.folds)
        folds = tasks.submit(_make_folds, data, plan, settings.search.max_samples, seed)
        return cls(tasks, folds, plan, classes, seed)

    @classmethod
    def of_arrays(cls, features: Array, labels: Array, wells: Any, folds: int, seed: int) -> Self:
        """In this process, holding out whole `wells` if there are several, else random rows."""
        count = len(labels)
        names, well = np.unique(np.zeros(count) if wells is None else wells, return_inverse=True)
        if len(well) != count:
            raise ValueError(f"groups has {len(well)} entries for {count} samples")
        order, zeros, ones = np.argsort(well, kind="stable"), np.zeros(count), np.ones(count)
        features, labels, well = features[order], labels[order], well[order]
        cell = np.full(count, NO_CELL)
        samples = Samples(
            features, features, labels, well, well, cell, zeros, zeros, ones, ones, ones > 0, labels
        )
        reduced = ReducedSamples(cell[:0], features[:0], cell[:0])
        plan = FoldPlan("rows", min(folds, count))
        if len(names) > 1:
            plan = replace(plan, split="wells", folds=min(folds, len(names)))
        numbered, unused = [str(number) for number in range(labels.max() + 1)], cast(Any, None)
        classes, keys = Classes(numbered, numbered, {}), [("", str(name)) for name in names]
        data = TrainingSet(
            keys, classes, FeatureSet([]), samples, reduced, unused, unused, zeros, {}
        )
        made = Tasks().submit(Folds, data, assign_folds(samples, plan, seed), ones, seed)
        return cls(Tasks(), made, plan, classes, seed)
