"""Gradient boosting with one extra-tree a round for all classes: a Forest like any other."""

from dataclasses import dataclass

import numpy as np

from lithodask.learn.arrays import Array, Sized, Votes
from lithodask.learn.forest import Forest, Queries
from lithodask.learn.growing import Grower, by_feature

_ROWS_PER_ROUND = 3000
_LEAF_PENALTY = 5.0


def _softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class BoostedTrees(Sized):
    prior: Array
    forest: Forest

    def vote(self, features: Array) -> Votes:
        probabilities = _softmax(self.prior + self.forest.total(features))
        return Votes(probabilities, probabilities.argmax(axis=1))


def boost(
    features: Array,
    labels: Array,
    classes: int,
    seed: int,
    *,
    rounds: int,
    learning_rate: float,
    max_depth: int,
) -> BoostedTrees:
    rng, queries = np.random.default_rng(seed), Queries.of(features)
    grower = Grower(
        classes,
        max_features=0.3,
        max_depth=max_depth,
        min_samples_leaf=5,
        criterion="squared_error",
    )
    truth = np.eye(classes, dtype=np.float32)[labels]
    prior = np.log(truth.mean(axis=0) + np.float32(1e-6))
    scores = np.tile(prior, (len(labels), 1))
    trees = []
    for _ in range(rounds):
        rows = rng.choice(len(labels), min(_ROWS_PER_ROUND, -(-len(labels) // 2)), replace=False)
        drawn, shares = by_feature(features, rows), _softmax(scores[rows])
        tree = grower.grow(drawn, truth[rows] - shares, int(rng.integers(2**31)))
        curvature = np.full((tree.node_count, classes), _LEAF_PENALTY)
        np.add.at(curvature, tree.apply(drawn.T), shares * (1 - shares))
        newton_step = tree.value[:, :, 0] * tree.n_node_samples[:, None] / curvature
        trees.append(Forest.of_tree(tree, learning_rate * newton_step))
        scores += trees[-1].total_of(queries)
    return BoostedTrees(prior, Forest.join(trees))
