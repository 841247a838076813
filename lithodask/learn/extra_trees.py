"""Forests of extra-trees, and scoring a whole grid of limits from one of them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numba import njit

from lithodask.learn.arrays import Array
from lithodask.learn.forest import Forest, Queries, flattened
from lithodask.learn.growing import UNLIMITED, Grower, by_feature
from lithodask.learn.sampling import ClassSampler
from lithodask.learn.traversal import LEAF, Walk, add_values, link, padded

NESTED = ("n_estimators", "max_depth", "min_samples_split")
"""A forest grown with the loosest of these contains one for every tighter setting."""

_TREES_AT_ONCE = 10


def _grown(
    features: Array,
    rows: Array,
    labels: Array,
    classes: int,
    parameters: dict[str, Any],
    seed: int,
    trees: range,
) -> Iterator[Any]:
    """A tree depends only on `seed` and its number."""
    own = {k: v for k, v in parameters.items() if k not in ("n_estimators", "max_samples")}
    grower, sampler = Grower(classes, **own), ClassSampler.of(labels, parameters["max_samples"])
    takes_all = sampler.quotas.sum() == len(rows)
    whole = (by_feature(features, rows), labels.astype(float)) if takes_all else None
    for number in trees:
        rng = np.random.default_rng([seed, number])
        tree_seed = int(rng.integers(2**31))
        if whole:
            yield grower.grow(*whole, tree_seed)
        else:
            drawn = sampler.draw(rng)
            yield grower.grow(by_feature(features, rows[drawn]), labels[drawn], tree_seed)


def grow_forest(
    features: Array,
    rows: Array,
    labels: Array,
    classes: int,
    parameters: dict[str, Any],
    seed: int,
    trees: range,
) -> Forest:
    """Some of the trees of a forest on `features[rows]`, whose classes are `labels`."""
    grown = _grown(features, rows, labels, classes, parameters, seed, trees)
    return Forest.join([Forest.of_tree(tree, tree.value[:, 0]) for tree in grown])


def shared_forest_votes(
    features: Array,
    rows: Array,
    labels: Array,
    classes: int,
    candidates: Sequence[dict[str, Any]],
    seed: int,
    queries: Array,
) -> Iterator[tuple[int, Array]]:
    """Each candidate's number and class probabilities for `queries`, from one forest.

    The candidates differ only in NESTED. The first n trees of a forest are a forest of n trees,
    and a full tree cut at a limit is distributed as a tree grown with that limit. Memory is one
    table of queries by classes for each pair of limits.
    """
    limits = [(c["max_depth"] or UNLIMITED, c["min_samples_split"]) for c in candidates]
    loosest = {
        **candidates[0],
        "max_depth": max(depth for depth, _ in limits),
        "min_samples_split": min(split for _, split in limits),
    }
    sizes, laid_out = sorted({c["n_estimators"] for c in candidates}), Queries.of(queries)
    sums = {limit: padded(np.zeros((len(queries), classes))) for limit in set(limits)}
    grown = _grown(features, rows, labels, classes, loosest, seed, range(sizes[-1]))
    for done, size in itertools.pairwise([0, *sizes]):
        for first in range(done, size, _TREES_AT_ONCE):
            batch = list(itertools.islice(grown, min(_TREES_AT_ONCE, size - first)))
            _add_cut_trees(batch, laid_out, sums)
        for number, candidate in enumerate(candidates):
            if candidate["n_estimators"] == size:
                yield number, sums[limits[number]][:, :classes] / size


@njit(cache=True, nogil=True)
def _stops(nodes: Array, samples: Array, depth: int, split: int) -> Array:
    """Where a row on its way to each node ends, if no node at `depth`, or with fewer than `split`
    samples, is split."""
    stops, level = np.arange(len(nodes)).astype(np.uint32), np.zeros(len(nodes), np.uint32)
    for node in range(len(nodes)):
        left = nodes[node, 1]
        if left != node:
            level[left] = level[left + 1] = level[node] + 1
            # Both conditions also hold for all nodes below, which pass the stop on.
            if level[node] >= depth or samples[node] < split:
                stops[left] = stops[left + 1] = stops[node]
    return stops


def _add_cut_trees(trees: list[Any], queries: Queries, sums: dict[tuple[int, int], Array]) -> None:
    orders, splits, thresholds = zip(*map(flattened, trees), strict=True)
    sizes, every_split = np.array([*map(len, orders)], np.uint32), np.concatenate(splits)
    leaves = np.flatnonzero(every_split == LEAF).astype(np.uint32)
    walk = Walk(*link(sizes, every_split, np.concatenate(thresholds), leaves))
    ordered = list(zip(trees, orders, strict=True))
    samples = np.concatenate([tree.n_node_samples[order] for tree, order in ordered])
    shares = [tree.value[:, 0].astype(np.float32).take(order, axis=0) for tree, order in ordered]
    values, ends = padded(np.concatenate(shares)), queries.answers(walk)
    depths, least = map(set, zip(*sums, strict=True))
    by_depth = {depth: _stops(walk.nodes, samples, depth, 0).take(ends) for depth in depths}
    by_split = {split: _stops(walk.nodes, samples, UNLIMITED, split).take(ends) for split in least}
    for (depth, split), total in sums.items():
        # Of two nodes on one path, the upper one has the lower number.
        add_values(values, np.minimum(by_depth[depth], by_split[split]), total)
