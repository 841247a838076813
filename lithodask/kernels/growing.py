"""The booster's regression trees."""

from typing import Any

from sklearn.tree import ExtraTreeRegressor

from lithodask.arrays import Array


def by_feature(features: Array, rows: Array) -> Array:
    """`features[rows].T`, contiguous: a tree is grown by reading one feature at a time."""
    return features[rows].T.copy()


class Grower:
    def __init__(self, classes: int, **parameters: Any) -> None:
        self._parameters = parameters

    def grow(self, columns: Array, targets: Array, seed: int) -> Any:
        """A `tree_`, from `by_feature` and each row's value for each class."""
        tree = ExtraTreeRegressor(**self._parameters, random_state=seed)
        return tree.fit(columns.T, targets).tree_
