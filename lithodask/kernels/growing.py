"""Single extra-trees from scikit-learn's own builder.

Its estimators check their settings and input for each tree, which on a thousand rows takes longer
than growing it. The builder is not public API, so pyproject.toml names one series of scikit-learn,
and a test holds these trees equal to the estimators'.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from lithodask.arrays import Array

UNLIMITED = 2**31 - 1


def _features_tried(max_features: float | str, width: int) -> int:
    if isinstance(max_features, str):
        return max(1, int({"sqrt": math.sqrt, "log2": math.log2}[max_features](width)))
    is_count = isinstance(max_features, int)
    return max(1, min(width, int(max_features if is_count else max_features * width)))


@njit(cache=True, nogil=True)
def by_feature(features: Array, rows: Array) -> Array:
    """`features[rows].T`, contiguous: the builder reads one feature at a time."""
    columns = np.empty((features.shape[1], len(rows)), np.float32)
    for first in range(0, len(rows), 16):
        some = rows[first : first + 16]
        for column in range(features.shape[1]):
            for at, row in enumerate(some):
                columns[column, np.uint64(first + at)] = features[np.uint64(row), column]
    return columns


class Grower:
    """The parameters are `ExtraTreeClassifier`'s, or with "squared_error" the regressor's."""

    def __init__(
        self,
        classes: int,
        *,
        max_features: float | str,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        criterion: str = "gini",
    ) -> None:
        self._classes, self._criterion, self._max_features = classes, criterion, max_features
        self._depth, self._leaf = min(max_depth or UNLIMITED, UNLIMITED), min_samples_leaf
        self._split = max(min_samples_split, 2 * min_samples_leaf)
        self._random = np.random.RandomState()  # making one costs more than a small tree

    def grow(self, columns: Array, targets: Array, seed: int) -> Any:
        """A `tree_`, from `by_feature` and each row's class, or its value for each class."""
        from sklearn.tree import _criterion, _splitter, _tree

        width, rows = columns.shape
        targets = np.ascontiguousarray(targets, float).reshape(rows, -1)
        if self._criterion == "squared_error":
            shape, judge = np.ones(self._classes, np.intp), _criterion.MSE(self._classes, rows)
        else:
            shape = np.array([self._classes], np.intp)
            judge = {"gini": _criterion.Gini, "entropy": _criterion.Entropy}[self._criterion](
                1, shape
            )
        self._random.seed(seed)
        tried = _features_tried(self._max_features, width)
        splitter = _splitter.RandomSplitter(judge, tried, self._leaf, 0.0, self._random, None)
        tree = _tree.Tree(width, shape, len(shape))
        builder = _tree.DepthFirstTreeBuilder(
            splitter, self._split, self._leaf, 0.0, self._depth, 0.0
        )
        builder.build(tree, columns.T, targets, None, None)  # this splitter finds NaN by itself
        return tree
