import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from deap import tools
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Features, Learning
from lithodask.experiments.library_grid import search_estimator
from lithodask.features.outliers import Reference
from lithodask.models.base import combinations
from lithodask.models.extra_trees import ExtraTrees
from lithodask.models.svm import Svm, SvmSettings
from lithodask.synthetic import UNITS, synthetic_well
from lithodask.training.blending import best_blend, blend_candidates
from lithodask.training.cross_validation import CrossValidation, Removal
from lithodask.training.genetic import evolve
from lithodask.training.grid import families, grid_search
from lithodask.training.outlier_scores import lof_on_workers
from lithodask.training.outliers import best_removal
from lithodask.training.race import Race, genetic_search, is_hopeless, point_of
from lithodask.training.scoring import SearchResults


@pytest.fixture(scope="module")
def cv():
    wells = [synthetic_well(f"w{number}", 400) for number in range(9)]
    features = np.vstack([well[list(UNITS)] for well in wells]).astype(np.float32)
    labels = np.unique(np.concatenate([w["lithology"] for w in wells]), return_inverse=True)[1]
    return CrossValidation.of_arrays(features, labels, np.repeat(range(9), 400), 3, seed=0)


def through_dask_ml(client, cv, estimator, grid, features=None):
    features = cv.folds.data.samples.features if features is None else features
    data = [client.submit(np.copy, part) for part in (features, cv.folds.data.samples.label)]
    return search_estimator(client, estimator, grid, *data, cv.folds.fold)


def test_shared_forest_scores_match_dask_mls_grid_search(client, cv):
    grid = {
        "max_depth": [3, 20],
        "max_features": [4],
        "min_samples_leaf": [1, 60],
        "min_samples_split": [2, 500],
        "n_estimators": [40],
    }
    library = through_dask_ml(client, cv, ExtraTreesClassifier(random_state=0), grid)
    candidates = [candidate | {"max_samples": 10_000} for candidate in library.candidates]
    shared = grid_search(
        replace(cv, tasks=Tasks(client)), ExtraTrees, ExtraTrees.Settings(), candidates, Removal()
    )
    assert len(families(ExtraTrees, candidates)) == 2
    assert np.ptp(library.accuracy()) > 0.1
    np.testing.assert_allclose(shared["coarse"].accuracy(), library.accuracy(), atol=0.03)


def test_dask_ml_gives_scikit_learns_scores_and_a_failing_fit_raises(client, cv):
    features, grid = cv.folds.data.samples.features[:, [0, 3]], {"C": [0.01, 1.0]}
    plain = GridSearchCV(SVC(), grid, cv=PredefinedSplit(cv.folds.fold), refit=False)
    plain.fit(features, cv.folds.data.samples.label)
    found = through_dask_ml(client, cv, SVC(), grid, features)
    np.testing.assert_allclose(found.fold_accuracy().mean(1), plain.cv_results_["mean_test_score"])
    with pytest.raises(ValueError, match="'C' parameter"):
        through_dask_ml(client, cv, SVC(), {"C": [-1.0]}, features)


def race_of(cv, cap):
    return Race.of(cv, Svm, SvmSettings(max_samples=cap), *Svm.levels(cv.classes.groups), Removal())


def hill(genomes):
    return [(-abs(x - 41) - abs(y - 9),) for x, y in genomes]


def test_the_genetic_search_climbs_keeps_its_best_and_scores_no_genome_twice():
    scored = []
    found = evolve(lambda new: scored.extend(new) or hill(new), (6, 6), 20, 25, 25, seed=0)
    best = [max(found.fitness[genome] for genome in each) for each in found.generations]
    assert len(scored) == len(set(scored)) < 400
    assert len(best) == 25
    assert best == sorted(best)
    assert best[0] < best[-1] >= (-2,)


def test_it_stops_when_it_stalls():
    assert len(evolve(lambda new: [(1,)] * len(new), (6, 6), 8, 50, 3, seed=0).generations) == 4


def test_small_gains_count_only_once_they_add_up():
    def generations(step):
        rising = itertools.count(step=step)
        found = evolve(lambda new: [(next(rising),)] * len(new), (20, 20), 20, 12, 3, 0, 1.0)
        return len(found.generations)

    assert (generations(0.3), generations(0.4)) == (4, 12)


def test_it_neither_uses_nor_disturbs_the_global_random_state():
    def meddling(genomes):
        random.random()
        return hill(genomes)

    before = random.getstate()
    calm = evolve(hill, (6, 6), 10, 6, 6, seed=3)
    assert random.getstate() == before
    assert evolve(meddling, (6, 6), 10, 6, 6, seed=3) == calm


def test_searches_in_threads_give_what_each_gives_alone():
    def search(seed):
        return evolve(hill, (6, 6), 40, 60, 60, seed)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(search, range(6))) == [search(seed) for seed in range(6)]


def test_a_draw_by_another_thread_in_mid_generation_changes_nothing(monkeypatch):
    calm = evolve(hill, (6, 6), 10, 6, 6, seed=3)
    calls, mutate = itertools.count(), tools.mutFlipBit

    def interrupted(*arguments, **options):
        if next(calls) % 37 == 0:
            random.random()
        return mutate(*arguments, **options)

    monkeypatch.setattr(tools, "mutFlipBit", interrupted)
    assert evolve(hill, (6, 6), 10, 6, 6, seed=3) == calm
    assert next(calls) > 37


def test_the_ranges_hold_both_readings_of_the_papers_optimum():
    low, high = point_of((0, 0), SvmSettings()), point_of((63, 63), SvmSettings())
    assert max(low) < 4.4169 < 23.679 < min(high)


def test_the_raced_svm_search_ends_near_an_exhaustive_grid(cv):
    search = SvmSettings(max_samples=1500)
    trials = genetic_search(cv, Svm, search, Removal())["svm"]
    grid = [point_of((x, y), search) for x in range(0, 64, 12) for y in range(0, 64, 12)]
    exhaustive = SearchResults([], race_of(cv, 1500).score(grid))
    assert any(point["screened_out"] for point in trials.history["tried"])
    assert trials.accuracy().max() > exhaustive.accuracy().max() - 0.01


def test_a_race_gives_the_full_scores_up_to_where_it_drops_a_setting(cv, client):
    settings = [(sigma, penalty) for sigma in (0.03, 0.5, 30.0) for penalty in (0.1, 30.0)]
    race = race_of(replace(cv, tasks=Tasks(client)), 500)
    full = race.score(settings)
    raced = race.run(settings, None)
    scored = ~np.isnan(raced)
    assert not scored.all()
    assert scored[full[..., 0].sum(axis=1).argmax()].all()
    np.testing.assert_array_equal(raced[scored], full[scored])


def test_no_one_fold_can_drop_a_setting():
    gaps = np.array([[-90, 0, 0], [0, -90, -1], [-9, -9, 0]])
    assert is_hopeless(gaps, np.ones(400)).tolist() == [False, False, True]


def test_lof_spread_over_workers_is_exact(client):
    readings = synthetic_well("w", 21_000)[list(UNITS)].to_numpy(np.float32)
    reference, tasks = Reference.of(readings[::5], np.zeros(len(UNITS), bool)), Tasks(client)
    spread = tasks.result(lof_on_workers(tasks, (reference, readings), len(readings), [3, 10]))
    np.testing.assert_array_equal(spread, reference.scores(readings, [3, 10]))


@pytest.mark.parametrize(
    ("svm_right", "expected"),
    [([75, 74, 76], {"svm": 1}), ([90, 65, 69], {"extra_trees": 0.5, "boosted_trees": 0.5})],
)
def test_the_usual_mix_gives_way_only_to_a_steadily_better_one(svm_right, expected):
    blends = blend_candidates(Learning().models, Features(smoothing=[0, 1], balance=[0]))
    right = [
        np.add(svm_right if "svm" in b["weights"] else [70] * 3, b["smoothing"]) for b in blends
    ]
    chosen = best_blend(
        SearchResults(blends, np.stack([right, np.full((len(blends), 3), 100)], axis=-1))
    )
    assert (chosen["weights"], chosen["smoothing"]) == (expected, 1)


def test_outliers_are_removed_only_for_a_steady_gain():
    candidates = combinations({"neighbors": [3], "contamination": [0, 0.05]})

    def chosen(right):
        tallies = np.stack([[[70] * 4, right], np.full((2, 4), 100)], axis=-1)
        return best_removal(SearchResults(candidates, tallies)).contamination

    assert chosen([72, 73, 72, 71]) == 0.05
    assert chosen([85, 66, 70, 67]) == 0
