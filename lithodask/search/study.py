"""One field's samples on the cluster, ready for any search: shaped, folded and scored by LOF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from lithodask.cluster.tasks import Pending, Tasks
from lithodask.config.learning import Learning
from lithodask.digests import derive_seed
from lithodask.learn.arrays import Array, Sized
from lithodask.learn.blend import log_travel
from lithodask.learn.classes import Classes
from lithodask.learn.copies import Profile
from lithodask.learn.features import Logs, Recipe, Shaping
from lithodask.learn.lof import Reference
from lithodask.learn.sampling import draw_rows, rare_share_for
from lithodask.search.folds import Folding, assign_folds, plan_folds
from lithodask.search.rows import Rows, Samples

_FEWEST_QUERIES_PER_TASK = 10_000


@dataclass(frozen=True)
class Piece(Sized):
    """What some wells add to their field's study."""

    samples: Samples
    features: Array
    reference_readings: Array
    profiles: list[Profile]
    whole_wells: dict[int, Logs]

    @classmethod
    def join(cls, pieces: Sequence["Piece"]) -> "Piece":
        return cls(
            Samples.join([piece.samples for piece in pieces]),
            np.concatenate([piece.features for piece in pieces]),
            np.concatenate([piece.reference_readings for piece in pieces]),
            [profile for piece in pieces for profile in piece.profiles],
            {number: logs for piece in pieces for number, logs in piece.whole_wells.items()},
        )


@dataclass(frozen=True)
class Table:
    """The part of a study that does not depend on labels or folds."""

    recipe: Recipe
    classes: Classes
    wells: list[str]
    has_curve: Array
    """Wells by curves."""
    samples: Pending
    features: Pending
    whole_wells: Pending
    """The logs of the wells that are scored, by their numbers."""
    shaping: Pending
    reference: Pending
    neighbors: list[int]
    outlier_scores: Pending

    def flat(self) -> "Table":
        """With no groups, so that one forest takes all classes."""
        return replace(self, classes=replace(self.classes, groups=self.classes.names))


@dataclass(frozen=True)
class Study:
    tasks: Tasks
    table: Table
    rows: Pending
    folding: Folding
    seed: int

    @property
    def folds(self) -> range:
        return range(self.folding.folds)

    @property
    def class_count(self) -> int:
        return len(self.table.classes.names)

    def seed_for(self, *identity: object) -> int:
        return derive_seed(self.seed, *identity)


def _shaping(piece: Piece, recipe: Recipe) -> Shaping:
    return Shaping.of(piece.features, squeeze=recipe.context)


def _shaped(piece: Piece, shaping: Shaping) -> Array:
    return shaping.apply(piece.features)


def _reference(piece: Piece, recipe: Recipe) -> Reference:
    return Reference.of(piece.reference_readings, recipe.canonical)


def _score_slab(
    reference: Reference, readings: Array, neighbors: list[int], slab: int, slabs: int
) -> tuple[Array, Array]:
    rows = reference.slab(readings, slab, slabs)
    return rows, reference.scores(readings.take(rows, axis=0), neighbors)


def _join_slabs(slabs: list[tuple[Array, Array]]) -> Array:
    rows, scores = (np.concatenate(part) for part in zip(*slabs, strict=True))
    in_order = np.empty_like(scores)
    in_order[rows] = scores
    return in_order


def spread_lof(
    tasks: Tasks, reference: Pending, readings: Pending, count: int, neighbors: list[int]
) -> Pending:
    """LOF of `count` readings, over the workers. The result is the same however it is divided."""
    slabs = max(1, min(tasks.threads, count // _FEWEST_QUERIES_PER_TASK))
    parts = [
        tasks.submit(_score_slab, reference, readings, neighbors, slab, slabs)
        for slab in range(slabs)
    ]
    return tasks.submit(_join_slabs, parts)


def make_table(
    tasks: Tasks,
    piece: Pending,
    recipe: Recipe,
    classes: Classes,
    wells: list[str],
    has_curve: Array,
    neighbors: list[int],
) -> Table:
    samples = tasks.submit(attrgetter("samples"), piece)
    shaping = tasks.submit(_shaping, piece, recipe)
    reference = tasks.submit(_reference, piece, recipe)
    readings = tasks.submit(attrgetter("readings"), samples)
    features = tasks.submit(_shaped, piece, shaping)
    scores = spread_lof(tasks, reference, readings, tasks.call(len, readings), neighbors)
    whole = tasks.submit(attrgetter("whole_wells"), piece)
    return Table(
        recipe,
        classes,
        wells,
        has_curve,
        samples,
        features,
        whole,
        shaping,
        reference,
        neighbors,
        scores,
    )


def _make_rows(
    samples: Samples,
    reference: Reference,
    outlier_scores: Array,
    folding: Folding,
    search_cap: int,
    rare_share: float,
    seed: int,
) -> Rows:
    pool = np.flatnonzero(samples.weight > 0)
    labels = samples.label[pool]
    drawn = draw_rows(labels, search_cap, seed, rare_share)
    # Rare classes are drawn more often, so scores weigh each class back to its true share.
    stands_for = np.bincount(labels, samples.weight[pool]) / np.maximum(
        1, np.bincount(labels[drawn], minlength=labels.max() + 1)
    )
    search_weight = np.zeros(len(samples.label), np.float32)
    search_weight[pool[drawn]] = stands_for[labels[drawn]]
    travel = log_travel(reference.scale(samples.readings))
    fold = assign_folds(samples, folding, seed)
    return Rows(samples, fold, search_weight, travel, outlier_scores, rare_share)


def open_study(tasks: Tasks, table: Table, settings: Learning) -> Study:
    validation = settings.validation
    folding = tasks.call(plan_folds, table.samples, validation.split, validation.folds)
    rows = tasks.submit(
        _make_rows,
        table.samples,
        table.reference,
        table.outlier_scores,
        folding,
        settings.search.max_samples,
        rare_share_for(table.recipe.context),
        derive_seed(settings.seed, "folds"),
    )
    return Study(tasks, table, rows, folding, settings.seed)
