"""Forests of extra-trees, and scoring a whole grid of limits from one of them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numba import njit

from lithodask.arrays import Array
from lithodask.kernels.forest import Forest, Queries, flattened
from lithodask.kernels.sampling import RARE_CLASS_SHARE, ClassSampler
from lithodask.kernels.traversal import LEAF, Walk, add_values, find_answers, link

_TREES_CUT_AT_ONCE = 10
UNLIMITED = 2**31 - 1


def _grown(
    features: Array,
    labels: Array,
    classes: int,
    parameters: dict[str, Any],
    seed: int,
    rare_share: float,
) -> Iterator[tuple[Any, Array]]:
    """Each `tree_` with its nodes' shares of all classes. Only `seed` and its number decide it."""
    from sklearn.tree import ExtraTreeClassifier

    own = {k: v for k, v in parameters.items() if k not in ("n_estimators", "max_samples")}
    sampler = ClassSampler.of(labels, parameters["max_samples"], rare_share)
    for number in range(parameters["n_estimators"]):
        rng = np.random.default_rng([seed, number])
        tree = ExtraTreeClassifier(**own, random_state=int(rng.integers(2**31)))
        drawn = sampler.draw(rng)
        tree.fit(features[drawn], labels[drawn])
        shares = np.zeros((tree.tree_.node_count, classes), np.float32)
        shares[:, tree.classes_] = tree.tree_.value[:, 0]
        yield tree.tree_, shares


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
    return Forest.join([Forest.of_tree(tree, shares) for tree, shares in grown])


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
    limits = [(c["max_depth"] or UNLIMITED, c["min_samples_split"]) for c in candidates]
    loosest = {
        **candidates[0],
        "n_estimators": max(c["n_estimators"] for c in candidates),
        "max_depth": max(depth for depth, _ in limits),
        "min_samples_split": min(split for _, split in limits),
    }
    sizes, laid_out = sorted({c["n_estimators"] for c in candidates}), Queries.of(queries)
    sums = {limit: np.zeros((len(queries), classes), np.float32) for limit in set(limits)}
    grown = _grown(features, labels, classes, loosest, seed, rare_share)
    for done, size in itertools.pairwise([0, *sizes]):
        for first in range(done, size, _TREES_CUT_AT_ONCE):
            batch = list(itertools.islice(grown, min(_TREES_CUT_AT_ONCE, size - first)))
            _add_cut_trees(batch, laid_out, sums)
        for number, candidate in enumerate(candidates):
            if candidate["n_estimators"] == size:
                yield number, sums[limits[number]] / size


@njit(cache=True, nogil=True)
def _stops(
    nodes: Array, inner: Array, numbers: Array, samples: Array, depth: int, split: int
) -> Array:
    """The number of the node at which a row on its way to each node ends, if no node at `depth`,
    or with fewer than `split` samples, is split."""
    stops, level = numbers.copy(), np.zeros(len(nodes), np.uint32)
    for node in inner:
        left = np.uint64(nodes[node, 1])
        right = left + np.uint64(1)
        level[left] = level[right] = level[node] + 1
        # Both conditions also hold for all nodes below, which pass the stop on.
        is_cut, stop = (level[node] >= depth) | (samples[node] < split), stops[node]
        stops[left], stops[right] = (stop, stop) if is_cut else (stops[left], stops[right])
    return stops


def _add_cut_trees(grown: list[Any], queries: Queries, sums: dict[tuple[int, int], Array]) -> None:
    trees, shares = zip(*grown, strict=True)
    orders, splits, thresholds = zip(*map(flattened, trees), strict=True)
    sizes, every_split = np.array([*map(len, orders)], np.uint32), np.concatenate(splits)
    is_leaf = every_split == LEAF
    leaves, inner = (np.flatnonzero(kind).astype(np.uint32) for kind in (is_leaf, ~is_leaf))
    walk = Walk(*link(sizes, every_split, np.concatenate(thresholds), leaves))
    # Values stay in scikit-learn's order, where the upper of two nodes on a path comes first.
    numbers = np.concatenate(orders).astype(np.uint32) + walk.roots.repeat(sizes)
    samples = np.concatenate([tree.n_node_samples for tree in trees]).take(numbers)
    values, ends = np.concatenate(shares), find_answers(*walk, queries.readings)

    def stops(depth: int, split: int) -> Array:
        return _stops(walk.nodes, inner, numbers, samples, depth, split).take(ends)

    by_depth = {depth: stops(depth, 0) for depth in {depth for depth, _ in sums}}
    by_split = {split: stops(UNLIMITED, split) for split in {split for _, split in sums}}
    for (depth, split), total in sums.items():
        add_values(values, np.minimum(by_depth[depth], by_split[split]), total)
