"""Each stage beside its peer, on the same rows, folds and cores. Disagreement raises."""

import copy
import importlib.util
import itertools
import pickle
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
from distributed import Client
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks import usual_script
from benchmarks.library_forest import forest_of
from lithodask.arrays import Array
from lithodask.cluster.tasks import Tasks
from lithodask.experiments.library_grid import search_estimator
from lithodask.features.outliers import Reference, outlying
from lithodask.kernels.extra_trees import grow_forest
from lithodask.models.base import FitOptions, Wells, combinations
from lithodask.models.extra_trees import ExtraTrees
from lithodask.models.svm import Svm, SvmSettings
from lithodask.store.array_files import arrays_bytes
from lithodask.training.cross_validation import CrossValidation, Folds, Removal, Split
from lithodask.training.grid import grid_search
from lithodask.training.outlier_scores import lof_on_workers
from lithodask.training.race import genetic_search

CORES = usual_script.CORES
GRID_72 = {
    "n_estimators": [25, 50, 100],
    "max_features": [2, 5],
    "max_depth": [5, 10, 15, 25],
    "min_samples_split": [2, 10, 40],
}
GRID_300 = GRID_72 | {
    "n_estimators": [10, 25, 50, 75, 100],
    "max_depth": [5, 8, 10, 15, 20, 25],
    "min_samples_split": [2, 5, 10, 20, 40],
}


class Data(NamedTuple):
    readings: Array
    labels: Array
    wells: Array

    def drawn(self, rows: int) -> Array:
        return np.sort(usual_script.some(np.arange(len(self.labels)), rows))

    def thinned(self, rows: int) -> "Data":
        return Data(*(part[self.drawn(rows)] for part in self))


class Race(NamedTuple):
    work: str
    peer: str
    theirs: float
    ours: float
    agreement: str


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def _sent(client: Client, value: Any) -> Any:
    return Tasks(client).submit(copy.copy, value)


class _FullSizeFolds(Folds):
    """A search on these takes no fewer trees or samples than its peer does."""

    def options(self, split: Split) -> FitOptions:
        return replace(super().options(split), scale=1)


def _on_cluster(client: Client, cv: CrossValidation) -> CrossValidation:
    return replace(cv, tasks=Tasks(client), folds=_sent(client, _FullSizeFolds(**vars(cv.folds))))


def _grid_race(client: Client, data: Data, grid: dict) -> Race:
    local = CrossValidation.of_arrays(*data, 3, seed=0)
    cv, samples = _on_cluster(client, local), local.folds.data.samples
    features, labels = samples.features, samples.label
    forest, folds = ExtraTreesClassifier(random_state=0), PredefinedSplit(local.folds.fold)
    search = GridSearchCV(forest, grid, cv=folds, n_jobs=CORES, refit=False)
    peers = {"GridSearchCV": timed(lambda: search.fit(features, labels))[0]}
    arguments = forest, grid, _sent(client, features), _sent(client, labels), local.folds.fold
    peers["dask-ml"] = timed(lambda: search_estimator(client, *arguments))[0]
    uncapped = [each | {"max_samples": len(labels)} for each in search.cv_results_["params"]]
    ours, found = timed(
        lambda: grid_search(cv, ExtraTrees, ExtraTrees.Settings(), uncapped, Removal()), 3
    )
    gap = np.abs(found["coarse"].fold_accuracy().mean(1) - search.cv_results_["mean_test_score"])
    assert gap.mean() < 0.01
    peer = " or ".join(f"{name} ({seconds:.1f} s)" for name, seconds in peers.items())
    work = f"Extra-trees grid of {len(combinations(grid))}, {len(labels):,} rows"
    return Race(work, peer, min(peers.values()), ours, f"scores differ by {gap.mean():.4f}")


def grids(client: Client, data: Data) -> Iterator[Race]:
    yield _grid_race(client, data.thinned(40_000), GRID_72)
    yield _grid_race(client, data.thinned(40_000), GRID_300)


def outliers(client: Client, data: Data) -> Iterator[Race]:
    complete = data.readings[~np.isnan(data.readings).any(axis=1)]
    readings = complete[np.sort(np.unique(complete, axis=0, return_index=True)[1])]
    tasks, sent, runs = Tasks(client), _sent(client, readings), itertools.count()
    is_logarithmic = np.isin(usual_script.CURVES, ["RDEEP", "RMED"])
    points = Reference.of(readings, is_logarithmic).points

    def scores(neighbors: list[int]) -> Array:
        # A new digest, or the workers would remember the neighbours.
        reference = replace(Reference.of(readings, is_logarithmic), digest=str(next(runs)))
        return tasks.result(lof_on_workers(tasks, (reference, sent), len(readings), neighbors))

    peers = {"scikit-learn": LocalOutlierFactor}
    if importlib.util.find_spec("sklearnex"):
        from sklearnex.neighbors import LocalOutlierFactor as IntelFactor

        peers["scikit-learn-intelex"] = IntelFactor
    for k, (name, peer) in itertools.product((3, 20), peers.items()):
        theirs, fitted = timed(lambda peer=peer, k=k: peer(k, n_jobs=CORES).fit(points), 7)
        ours, found = timed(lambda k=k: scores([k])[:, 0], 7)
        close = np.isclose(found, -fitted.negative_outlier_factor_, rtol=1e-3).mean()
        assert close > 0.99 or name != "scikit-learn"  # the extension rounds its distances
        yield Race(
            f"LOF, k = {k}, {len(points):,} rows", name, theirs, ours, f"{close:.2%} within 0.1%"
        )

    neighbors, shares, one_class = (
        [3, 5, 10, 20],
        [0.01, 0.02, 0.05, 0.1],
        np.zeros(len(points), int),
    )
    settings = list(itertools.product(neighbors, shares))
    theirs, flags = timed(
        lambda: [
            LocalOutlierFactor(k, contamination=c, n_jobs=CORES).fit_predict(points) < 0
            for k, c in settings
        ]
    )
    ours, found = timed(
        lambda: [outlying(each, one_class, c) for each in scores(neighbors).T for c in shares], 3
    )
    same = np.mean(np.equal(flags, found))
    assert same > 0.999
    yield Race(
        "LOF, 4 k × 4 contaminations", "scikit-learn, 16 fits", theirs, ours, f"{same:.3%} alike"
    )


def genetic(client: Client, data: Data) -> Iterator[Race]:
    local = CrossValidation.of_arrays(*data.thinned(2250), 3, seed=0)
    features, labels = local.folds.data.samples.features, local.folds.data.samples.label
    cv, folds = _on_cluster(client, local), list(PredefinedSplit(local.folds.fold).split())
    search, results = SvmSettings(max_samples=len(labels)), []

    wells = np.array(local.folds.data.names, int)[local.folds.data.samples.well]
    fresh = np.setdiff1d(np.arange(0, len(data.labels), 10), data.drawn(2250))
    fresh_fold = [np.isin(data.wells[fresh], wells[test]) for _, test in folds]

    def judged(model: Any) -> tuple[float, float]:
        """On the rows that both searches scored, and on other rows of each fold's wells."""
        scores = []
        for (training, test), in_fold in zip(folds, fresh_fold, strict=True):
            model.fit(features[training], labels[training])
            others = data.readings[fresh[in_fold]], data.labels[fresh[in_fold]]
            scores.append((model.score(features[test], labels[test]), model.score(*others)))
        return tuple(np.mean(scores, axis=0))

    for seed in range(5):
        theirs, model = timed(lambda s=seed: usual_script.evolve_svm(features, labels, folds, s))
        ours, found = timed(
            lambda s=seed: genetic_search(replace(cv, seed=s), Svm, search, Removal())
        )
        reached, best = judged(model), found["svm"].best()
        model.set_params(svc__C=best["C"], svc__gamma=1 / (2 * best["sigma"] ** 2))
        results.append(((theirs, *reached), (ours, *judged(model))))
    (theirs, *expected), (ours, *accuracy) = np.median(results, axis=0)
    assert (np.subtract(accuracy, expected) > -0.005).all()
    agreement = "; on other rows ".join(
        f"{own:.4f} against {peer:.4f}" for own, peer in zip(accuracy, expected, strict=True)
    )
    yield Race("Genetic search, median of 5 seeds", "eaSimple", theirs, ours, agreement)


def prediction(client: Client, data: Data) -> Iterator[Race]:
    """On one core each: both sides divide rows among cores in the same way."""
    seen, queries = data.thinned(40_000), data.readings
    with threadpool_limits(1):
        for work, limits in {
            "full trees": {},
            "trees on 5,000 rows": {
                "bootstrap": True,
                "max_samples": 5000,
                "min_samples_split": 10,
            },
        }.items():
            library = ExtraTreesClassifier(100, **limits, random_state=0)
            theirs, _ = timed(lambda model=library: model.fit(*seen[:2]))
            own = {"n_estimators": 100, "max_features": "sqrt", "max_samples": len(seen.labels)}
            arguments = *seen[:2], data.labels.max() + 1, own | limits, 0, 0
            ours, grown = timed(lambda arguments=arguments: grow_forest(*arguments), 3)
            right = (grown.mean(queries).argmax(axis=1) == data.labels).mean()
            accuracy = f"accuracy {right:.3f} against {library.score(queries, data.labels):.3f}"
            yield Race(f"Growing 100 {work}", "scikit-learn", theirs, ours, accuracy)
            forest = forest_of(library)
            theirs, expected = timed(lambda model=library: model.predict_proba(queries), 3)
            ours, found = timed(lambda model=forest: model.mean(queries), 3)
            np.testing.assert_allclose(found, expected, atol=1e-5)
            yield Race(f"Forest prediction, {work}", "scikit-learn", theirs, ours, "within 1e-5")
            sizes = len(pickle.dumps(library)), len(arrays_bytes(asdict(forest)))
            yield Race(f"Model size in MB, {work}", "pickle", *np.divide(sizes, 1e6), "")

        seen, queries = data.thinned(3000), data.thinned(50_000).readings
        options = FitOptions([*map(str, range(data.labels.max() + 1))], seed=0)
        chosen, wells = (
            {"svm": {"sigma": 0.3, "C": 10.0}},
            Wells.of(seen.readings, label=seen.labels),
        )
        model = Svm.fit(wells, SvmSettings(max_samples=3000), chosen, options)
        library = SVC(C=10, gamma=1 / (2 * 0.3**2)).fit(
            model.scale.apply(seen.readings), seen.labels
        )
        theirs, expected = timed(lambda: library.predict(model.scale.apply(queries)), 3)
        ours, found = timed(lambda: model.predict(Wells.of(queries)).answer, 3)
        same = (found == expected).mean()
        assert same > 0.995
        yield Race("SVM prediction", "scikit-learn", theirs, ours, f"{same:.2%} alike")
