"""k-means for rows with missing values, which count for nothing rather than as the mean."""

import numpy as np

from lithodask.arrays import Array

_MOST_ROUNDS = 60
_SETTLED = 1e-4  # of the sum of squares


def squared_distances(rows: Array, centres: Array) -> Array:
    """Rows by centres, over the values that each row has."""
    known, filled = ~np.isnan(rows), np.nan_to_num(rows)
    return (filled**2).sum(axis=1, keepdims=True) - 2 * filled @ centres.T + known @ centres.T**2


def settle(rows: Array, centres: Array, tolerance: float = _SETTLED) -> tuple[Array, float]:
    """Lloyd's algorithm from these centres: where they end, and the sum of squares there."""
    known, filled = (~np.isnan(rows)).astype(float), np.nan_to_num(rows)
    squares = np.inf
    for _ in range(_MOST_ROUNDS):
        distances = known @ centres.T**2 - 2 * filled @ centres.T
        nearest = distances.argmin(axis=1)
        before, squares = (
            squares,
            distances[np.arange(len(rows)), nearest].sum() + (filled**2).sum(),
        )
        if before - squares <= tolerance * squares:
            break
        members = np.eye(len(centres))[nearest].T
        counts = members @ known
        centres = np.where(counts > 0, members @ filled / np.maximum(counts, 1), centres)
    return centres, float(squares)


def fit_centres(rows: Array, count: int, seed: int, starts: int) -> tuple[Array, float]:
    """The best of several starts, and its sum of squares. Columns must be centred on 0."""
    from sklearn.cluster import kmeans_plusplus

    completeness = (~np.isnan(rows)).mean(axis=1) ** 4  # a start should have every value
    random, filled = np.random.RandomState(seed), np.nan_to_num(rows)
    firsts = (
        kmeans_plusplus(filled, count, sample_weight=completeness, random_state=random)[0]
        for _ in range(starts)
    )
    return min((settle(rows, first) for first in firsts), key=lambda found: found[1])
