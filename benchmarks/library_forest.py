"""scikit-learn's fitted trees as a `Forest`, so that the two can answer for the very same trees."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lithodask.kernels.forest import Forest, rounded_down
from lithodask.kernels.traversal import LEAF


def _forest_of(tree: Any) -> Forest:
    levels = [np.zeros(1, int)]
    while len(inner := levels[-1][tree.children_left[levels[-1]] >= 0]):
        levels.append(
            np.column_stack([tree.children_left[inner], tree.children_right[inner]]).ravel()
        )
    order = np.concatenate(levels)
    is_leaf = tree.children_left[order] < 0
    splits = np.where(
        is_leaf, LEAF, 2 * tree.feature[order] + (tree.missing_go_to_left[order] == 0)
    )
    return Forest(
        np.array([len(order)], np.uint32),
        splits.astype(np.int16),
        rounded_down(tree.threshold[order[~is_leaf]]),
        tree.value[order[is_leaf], 0].astype(np.float32),
    )


def forest_of(estimators: Iterable[Any]) -> Forest:
    return Forest.join([_forest_of(estimator.tree_) for estimator in estimators])
