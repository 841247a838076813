"""Forests of extra-trees, and scoring a whole grid of limits from one of them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from lithodask.arrays import Array
from lithodask.kernels.forest import Forest, laid_out
from lithodask.kernels.growing import Limits, Tree, grow_tree
from lithodask.kernels.sampling import RARE_CLASS_SHARE, ClassSampler
from lithodask.kernels.traversal import LEAF, Walk, add_values

_TREES_CUT_AT_ONCE = 10


def _grown(
    features: Array,
    labels: Array,
    classes: int,
    parameters: dict[str, Any],
    seed: int,
    rare_share: float,
) -> Iterator[Tree]:
    """Only `seed` and its number decide a tree, so a smaller forest is the start of a larger."""
    features = np.ascontiguousarray(features, np.float32)
    sampler = ClassSampler.of(labels, parameters["max_samples"], rare_share)
    counts = np.pad(sampler.quotas, (0, classes - len(sampler.quotas)))
    limits, rng = Limits.of(parameters, features.shape[1]), np.random.default_rng(seed)
    for _ in range(parameters["n_estimators"]):
        yield grow_tree(features, sampler.draw(rng), counts, limits, int(rng.integers(2**31)))


def _shares(tree: Tree, nodes: Array | slice) -> Array:
    return np.divide(tree.counts[nodes], tree.sizes[nodes, None], dtype=np.float32)


def _as_forest(tree: Tree) -> Forest:
    sizes, is_leaf = np.array([len(tree.splits)], np.uint32), tree.splits == LEAF
    return Forest(sizes, tree.splits, tree.thresholds[~is_leaf], _shares(tree, is_leaf))


def grow_forest(
    features: Array,
    labels: Array,
    classes: int,
    parameters: dict[str, Any],
    seed: int,
    rare_share: float = RARE_CLASS_SHARE,
) -> Forest:
    """A forest with scikit-learn's parameters, but that `max_samples` keeps rare classes."""
    grown = _grown(features, labels, classes, parameters, seed, rare_share)
    return Forest.join([*map(_as_forest, grown)])


def shared_forest_probabilities(
    features: Array,
    labels: Array,
    classes: int,
    candidates: Sequence[dict[str, Any]],
    seed: int,
    queries: Array,
    rare_share: float = RARE_CLASS_SHARE,
) -> Iterator[tuple[int, Array]]:
    """Each candidate's number and class probabilities for `queries`, from one forest.

    The candidates differ only in `n_estimators`, `max_depth` and `min_samples_split`. The first n
    trees of a forest are a forest of n trees, and a full tree cut at a limit is distributed as a
    tree grown with that limit. Memory is one table of queries by classes for each pair of limits.
    """
    limits = [(own.depth, own.split) for own in (Limits.of(c, 1) for c in candidates)]
    loosest = {
        **candidates[0],
        "n_estimators": max(c["n_estimators"] for c in candidates),
        "max_depth": max(depth for depth, _ in limits),
        "min_samples_split": min(split for _, split in limits),
    }
    sizes, blocks = sorted({c["n_estimators"] for c in candidates}), [*laid_out(queries)]
    sums = {limit: np.zeros((len(queries), classes), np.float32) for limit in set(limits)}
    grown = _grown(features, labels, classes, loosest, seed, rare_share)
    for done, size in itertools.pairwise([0, *sizes]):
        for first in range(done, size, _TREES_CUT_AT_ONCE):
            batch = list(itertools.islice(grown, min(_TREES_CUT_AT_ONCE, size - first)))
            _add_cut_trees(batch, blocks, sums)
        for number, candidate in enumerate(candidates):
            if candidate["n_estimators"] == size:
                yield number, sums[limits[number]] / size


def _stops(walk: Walk, cut: Array) -> Array:
    """For each node, the one at which a row on its way there ends, if those `cut` are not split."""
    stops, left = np.arange(len(walk.children), dtype=np.uint32), walk.children[cut]
    stops[left] = stops[left + 1] = cut
    while not np.array_equal(stops, further := stops.take(stops)):
        stops = further
    return stops


def _add_cut_trees(
    grown: list[Tree], blocks: Iterable[tuple[slice, Array]], sums: dict[tuple[int, int], Array]
) -> None:
    trees = Tree(*map(np.concatenate, zip(*grown, strict=True)))
    sizes, is_inner = np.array([len(tree.splits) for tree in grown]), trees.splits != LEAF
    walk = Walk.of(sizes, trees.splits, trees.thresholds[is_inner], np.flatnonzero(~is_inner))

    def stops(is_cut: Array) -> Array:
        return _stops(walk, np.flatnonzero(is_inner & is_cut))

    by_depth = {depth: stops(trees.depths >= depth) for depth in {depth for depth, _ in sums}}
    by_split = {split: stops(trees.sizes < split) for split in {split for _, split in sums}}
    # Of two nodes on a path, the upper one comes first.
    by_both = {limits: np.minimum(by_depth[limits[0]], by_split[limits[1]]) for limits in sums}
    values = _shares(trees, slice(None))
    for rows, readings in blocks:
        ends = walk.ends(readings)
        for limits, total in sums.items():
            add_values(values, by_both[limits].take(ends), total[rows])
