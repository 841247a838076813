"""Grid search for any scikit-learn estimator through dask-ml, guarded against its traps."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any

import dask
import numpy as np
from dask_ml.model_selection import GridSearchCV
from distributed import Client
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import Pipeline

from lithodask.arrays import Array
from lithodask.cluster.tasks import Future
from lithodask.training.scoring import SearchResults


def search_estimator(
    client: Client,
    estimator: Any,
    grid: Mapping[str, Sequence[Any]],
    features: Future,
    labels: Future,
    fold: Array,
) -> SearchResults:
    """Score each candidate on each fold, and refit none. A fit that fails raises."""
    # Its task keys leave out the scorer, so searches on one cluster could swap results.
    step = f"search{uuid.uuid4().hex}"
    search = GridSearchCV(
        Pipeline([(step, estimator)]),
        {f"{step}__{name}": list(values) for name, values in grid.items()},
        cv=PredefinedSplit(fold),
        scoring="accuracy",
        refit=False,
        iid=False,
        error_score="raise",  # NaN would break its ranking
        # Given the Client itself, it retries a failing fit forever.
        scheduler=lambda graph, keys, **_: client.get(graph, keys),
    )
    results = search.fit(dask.delayed(features), dask.delayed(labels)).cv_results_
    candidates = [
        {name.removeprefix(f"{step}__"): value for name, value in candidate.items()}
        for candidate in results["params"]
    ]
    sizes = np.unique(fold, return_counts=True)[1]
    accuracy = np.column_stack([results[f"split{at}_test_score"] for at in range(len(sizes))])
    return SearchResults(
        candidates, np.stack(np.broadcast_arrays(accuracy * sizes, sizes), axis=-1)
    )
