import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.tree import ExtraTreeClassifier

from benchmarks.library_forest import forest_of
from lithodask.kernels.extra_trees import _grown, grow_forest, shared_forest_probabilities
from lithodask.kernels.growing import Limits
from lithodask.kernels.sampling import class_quotas, draw_rows
from lithodask.kernels.traversal import LEAF
from lithodask.models.base import Prediction, combinations
from lithodask.models.extra_trees import ExtraTrees

FULL = {
    "n_estimators": 13,
    "max_features": 0.5,
    "max_depth": None,
    "min_samples_split": 2,
    "max_samples": 10_000,
}


def noisy_rows(rng, count, width=6, classes=4, missing=0.15):
    features = rng.normal(size=(count, width)).astype(np.float32)
    labels = (features[:, 0] + rng.normal(size=count) * 0.4 > 0) + 2 * (features[:, -1] > 0.3)
    features[rng.random(features.shape) < missing] = np.nan
    return features, labels % classes


@pytest.mark.parametrize("seed", range(12))
def test_traversal_gives_scikit_learns_probabilities(seed):
    rng = np.random.default_rng(seed)
    width, classes = rng.integers(1, 9), rng.integers(2, 5)
    # With none missing in training, a missing value follows the larger child.
    features, labels = noisy_rows(rng, 400, width, classes, missing=0.2 * (seed % 2))
    library = ExtraTreesClassifier(30, min_samples_split=rng.integers(2, 9), random_state=seed)
    library.fit(features, labels)
    forest = forest_of(library)
    queries = np.vstack([noisy_rows(rng, rng.integers(1, 2600), width)[0], features])
    np.testing.assert_allclose(forest.mean(queries), library.predict_proba(queries), atol=1e-5)


@pytest.mark.parametrize("max_features", [2, 99, 0.01, 0.7, "sqrt"])
def test_a_class_that_training_lacks_keeps_its_column(max_features):
    features, labels = noisy_rows(np.random.default_rng(0), 300, missing=0)
    labels, parameters = np.array([0, 2, 3, 5])[labels], FULL | {"max_features": max_features}
    forest = grow_forest(features, labels, 7, parameters, 0)
    np.testing.assert_allclose(forest.mean(features), np.eye(7)[labels])


@pytest.mark.parametrize("classes", [16, 17, 40])
@pytest.mark.parametrize("count", [0, 1, 513, 4097])
def test_any_number_of_classes_and_rows_is_walked(classes, count):
    rng = np.random.default_rng(classes)
    features, labels = noisy_rows(rng, 4097)[0], np.arange(4097) % classes
    library = ExtraTreesClassifier(3, min_samples_split=4, random_state=0).fit(features, labels)
    forest = forest_of(library)
    expected = library.predict_proba(features)[:count]
    np.testing.assert_allclose(forest.mean(features[:count]), expected, atol=1e-6)


def test_readings_next_to_a_threshold_stay_on_their_side():
    features, labels = noisy_rows(np.random.default_rng(0), 300, width=1, missing=0)
    tree = ExtraTreeClassifier(random_state=0).fit(features, labels)
    near = tree.tree_.threshold.astype(np.float32)
    queries = np.concatenate([near, np.nextafter(near, 9), np.nextafter(near, -9)])[:, None]
    forest = forest_of([tree])
    np.testing.assert_allclose(forest.mean(queries), tree.predict_proba(queries), atol=1e-6)


def test_too_few_features_are_refused_before_the_unchecked_walk():
    features, labels = noisy_rows(np.random.default_rng(0), 200)
    forest = grow_forest(features, labels, 4, FULL, 0)
    with pytest.raises(ValueError, match="fewer features"):
        forest.mean(features[:, :2])


def path_of(tree, row):
    nodes = [0]
    while (split := tree.splits[nodes[-1]]) != LEAF:
        reading, left = row[split // 2], 1 + 2 * (tree.splits[: nodes[-1]] != LEAF).sum()
        nodes.append(
            left + (split % 2 if np.isnan(reading) else reading > tree.thresholds[nodes[-1]])
        )
    return nodes


def walked_to_the_cut(tree, row, depth, split):
    path = path_of(tree, row)
    node = next((n for n in path[:depth] if tree.sizes[n] < split), path[: depth + 1][-1])
    return tree.counts[node] / tree.sizes[node]


@pytest.mark.parametrize("seed", range(8))
def test_each_node_counts_the_rows_that_reach_it_and_keeps_the_limits(seed):
    rng = np.random.default_rng(seed)
    features, labels = noisy_rows(rng, 150, width=rng.integers(4, 9), missing=0.3 * (seed % 2))
    features[:, 0] = features[:, 0].round()  # many equal readings
    limits = {"max_depth": 6, "min_samples_split": 7, "min_samples_leaf": 1 + seed % 3}
    tree = next(_grown(features, labels, 4, FULL | limits, seed, 0.05))
    reached = np.zeros_like(tree.counts)
    for row, label in zip(features, labels, strict=True):
        path = path_of(tree, row)
        reached[path, label] += 1
        assert tree.depths[path].tolist() == list(range(len(path)))
    np.testing.assert_array_equal(tree.counts, reached)
    np.testing.assert_array_equal(tree.sizes, reached.sum(axis=1))
    assert tree.depths.max() <= 6
    assert tree.sizes[tree.splits != LEAF].min() >= 7
    assert tree.sizes.min() >= limits["min_samples_leaf"]


@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize(
    "parameters",
    [
        {"max_features": 1},
        {"max_features": "sqrt", "min_samples_leaf": 3},
        {"max_features": 0.7, "criterion": "entropy", "min_samples_split": 9},
        {"max_features": 6, "max_depth": 4},
    ],
)
def test_trees_are_distributed_as_scikit_learns(parameters, missing):
    rng = np.random.default_rng(0)
    (features, labels), (queries, _) = noisy_rows(rng, 200, missing=missing), noisy_rows(rng, 200)
    forest = grow_forest(features, labels, 4, FULL | parameters | {"n_estimators": 300}, 0)
    library = ExtraTreesClassifier(300, **parameters, random_state=0).fit(features, labels)
    sizes = np.array([tree.tree_.node_count for tree in library])
    assert forest.sizes.mean() == pytest.approx(sizes.mean(), abs=4 * sizes.std() / 150**0.5)
    assert Limits.of(parameters, 6).features == library[0].max_features_
    # Two forests of one kind differ by this much, by chance alone.
    chance = np.std([tree.predict_proba(queries) for tree in library], axis=0).mean() / 150**0.5
    assert np.abs(forest.mean(queries) - library.predict_proba(queries)).mean() < 1.2 * chance


@pytest.mark.parametrize("trees", [10, 25, 130])
def test_stopping_early_keeps_the_answer_and_only_touches_clear_samples(trees):
    rng = np.random.default_rng(trees)
    (features, labels), (queries, _) = noisy_rows(rng, 600), noisy_rows(rng, 2500)
    forest = grow_forest(features, labels, 4, FULL | {"n_estimators": trees}, 0)
    whole, settled = forest.mean(queries), forest.settled_mean(queries)
    is_spared = np.abs(whole - settled).max(axis=1) > 1e-5
    assert is_spared.any() == (trees > 25)
    assert (settled[is_spared].max(axis=1) > 0.65).all()
    assert (whole.argmax(axis=1) == settled.argmax(axis=1))[is_spared].all()
    np.testing.assert_array_equal(forest.settled_mean(queries[700:1900]), settled[700:1900])


@pytest.mark.parametrize("seed", range(3))
def test_each_shared_candidate_is_the_full_forest_cut_at_its_limits(seed):
    rng = np.random.default_rng(seed)
    (features, labels), (queries, _) = noisy_rows(rng, 300), noisy_rows(rng, 25)
    grid = {"n_estimators": [3, 13], "max_depth": [1, 4, None], "min_samples_split": [2, 30]}
    candidates = [FULL | limits for limits in combinations(grid)]
    trees = list(_grown(features, labels, 4, FULL, seed, 0.05))
    votes = dict(shared_forest_probabilities(features, labels, 4, candidates, seed, queries))
    for number, candidate in enumerate(candidates):
        limits = candidate["max_depth"] or 99, candidate["min_samples_split"]
        plain = [
            [walked_to_the_cut(tree, row, *limits) for row in queries]
            for tree in trees[: candidate["n_estimators"]]
        ]
        np.testing.assert_allclose(votes[number], np.mean(plain, axis=0), atol=1e-5)


def test_the_row_cap_bounds_a_tree():
    features, labels = noisy_rows(np.random.default_rng(1), 5000)
    assert grow_forest(features, labels, 4, FULL | {"max_samples": 100}, 7).sizes.max() < 2 * 100


def test_the_answer_follows_the_coarse_forest_even_against_the_likeliest_class():
    groups = ["sand", "mud", "sand"]
    assert [level.targets.tolist() for level in ExtraTrees.levels(groups)] == [
        [0, 1, 0],
        [0, -1, 1],
    ]
    shares = np.array([[[0.6, 0.4], [0.3, 0.7]], [[0.45, 0.55], [1, 0]]])
    votes = ExtraTrees.join_levels(groups, [*map(Prediction.likeliest, shares)])
    assert votes.answer.tolist() == [2, 1]
    np.testing.assert_allclose(votes.probabilities, [[0.27, 0.4, 0.33], [0.3, 0.7, 0]])


@pytest.mark.parametrize("seed", range(20))
def test_a_cap_is_nearly_filled_never_passed_and_keeps_every_class(seed):
    rng = np.random.default_rng(seed)
    counts = (10 ** rng.uniform(0, 5, rng.integers(2, 30))).astype(int)
    cap = int(rng.integers(100, 5000))
    quotas = class_quotas(counts, cap)
    assert min(cap, counts.sum()) - len(counts) <= quotas.sum() <= cap
    assert ((quotas >= 1) & (quotas <= counts)).all()


def test_a_rare_class_is_drawn_whole():
    labels = np.repeat([0, 2], [99_960, 40])
    drawn = draw_rows(labels, 1000, seed=0)
    assert np.bincount(labels[drawn]).tolist() == [960, 0, 40]
    assert len(set(drawn)) == 1000
