"""Growing extra-trees with scikit-learn, and scoring a whole grid of limits from one forest."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lithodask.learn.arrays import Array
from lithodask.learn.forest import Forest, padded
from lithodask.learn.sampling import ClassSampler
from lithodask.learn.traversal import add_values, breadth_first, cut_values

NESTED = ("n_estimators", "max_depth", "min_samples_split")
"""A forest grown with the loosest of these contains one for every tighter setting."""

_UNLIMITED = 2**31


def fit_quietly(estimator: Any, features: Array, targets: Array) -> Any:
    """Fit one of many small trees: checking its settings again would take a tenth of the time."""
    import sklearn

    with sklearn.config_context(skip_parameter_validation=True):
        return estimator.fit(np.asfortranarray(features), targets)


def _grown(
    features: Array,
    rows: Array,
    labels: Array,
    classes: int,
    parameters: dict[str, Any],
    seed: int,
    trees: range,
) -> Iterator[tuple[Any, Array]]:
    """Each tree with its nodes' class shares. A tree depends only on `seed` and its number."""
    from sklearn.tree import ExtraTreeClassifier

    own = {k: v for k, v in parameters.items() if k not in ("n_estimators", "max_samples")}
    if isinstance(own.get("max_features"), int):
        own["max_features"] = min(own["max_features"], features.shape[1])
    sampler = ClassSampler.of(labels, parameters["max_samples"])
    takes_all = sampler.quotas.sum() == len(rows)
    whole = np.asfortranarray(features[rows]) if takes_all else None
    for number in trees:
        rng = np.random.default_rng([seed, number])
        tree = ExtraTreeClassifier(**own, random_state=int(rng.integers(2**31)))
        if whole is None:
            drawn = sampler.draw(rng)
            fit_quietly(tree, features[rows[drawn]], labels[drawn])
        else:
            fit_quietly(tree, whole, labels)
        shares = np.zeros((tree.tree_.node_count, classes), np.float32)
        shares[:, tree.classes_] = tree.tree_.value[:, 0]
        yield tree.tree_, shares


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
    return Forest.join([Forest.of_tree(tree, shares) for tree, shares in grown])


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
    limits = [(c["max_depth"] or _UNLIMITED, c["min_samples_split"]) for c in candidates]
    loosest = {
        **candidates[0],
        "max_depth": max(depth for depth, _ in limits),
        "min_samples_split": min(split for _, split in limits),
    }
    sizes = sorted({candidate["n_estimators"] for candidate in candidates})
    sums = {limit: padded(np.zeros((len(queries), classes))) for limit in limits}
    grown = _grown(features, rows, labels, classes, loosest, seed, range(sizes[-1]))
    for done, size in itertools.pairwise([0, *sizes]):
        for first in range(done, size, 10):
            batch = list(itertools.islice(grown, min(10, size - first)))
            _add_cut_trees(batch, queries, sums)
        for number, candidate in enumerate(candidates):
            if candidate["n_estimators"] == size:
                yield number, sums[limits[number]][:, :classes] / size


def _add_cut_trees(
    batch: list[tuple[Any, Array]], queries: Array, sums: dict[tuple[int, int], Array]
) -> None:
    forest = Forest.join([Forest.of_tree(tree, shares) for tree, shares in batch])
    samples, values = [], []
    for tree, shares in batch:
        order = breadth_first(tree.children_left, tree.children_right)
        samples.append(tree.n_node_samples[order])
        values.append(shares[order])
    all_samples, all_values = np.concatenate(samples), padded(np.concatenate(values))
    ends = forest.ends(queries)
    for (depth, split), total in sums.items():
        add_values(cut_values(forest.nodes, all_samples, all_values, depth, split), ends, total)
