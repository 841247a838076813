"""A study of plain arrays, for searches on features that did not come from the store."""

from typing import Any

import numpy as np

from lithodask.cluster.tasks import Tasks
from lithodask.learn.arrays import Array
from lithodask.learn.classes import Classes
from lithodask.learn.features import Recipe
from lithodask.search.folds import Folding, assign_folds
from lithodask.search.rows import Rows, Samples
from lithodask.search.study import Study, Table


def plain_study(features: Array, labels: Array, wells: Any, folds: int, seed: int) -> Study:
    """Folds hold out whole `wells` if there are several, else random rows. It runs in-process."""
    count = len(labels)
    names, well = np.unique(np.zeros(count) if wells is None else wells, return_inverse=True)
    if len(well) != count:
        raise ValueError(f"groups has {len(well)} entries for {count} samples")
    order, nowhere, every = np.argsort(well, kind="stable"), np.zeros(count), np.ones(count)
    features = features[order]
    well = well[order]
    samples = Samples(
        features, labels[order], well, well, order, nowhere, nowhere, every, every > 0
    )
    by_wells = len(names) > 1
    folding = Folding(
        "wells" if by_wells else "rows", min(folds, len(names) if by_wells else count)
    )
    rows = Rows(samples, assign_folds(samples, folding, seed), every, nowhere, nowhere[:, None])
    numbered = [str(number) for number in range(labels.max() + 1)]
    table = Table(
        Recipe([], False, False, []),
        Classes(numbered, numbered, {}),
        [str(name) for name in names],
        np.zeros((len(names), 0), bool),
        samples,
        features,
        whole_wells=None,
        shaping=None,
        reference=None,
        neighbors=[],
        outlier_scores=rows.outlier_scores,
    )
    return Study(Tasks(), table, rows, folding, seed)
