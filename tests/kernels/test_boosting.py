import lightgbm
import numpy as np
import pytest
from sklearn.metrics import log_loss

from lithodask.kernels.boosting import PARAMETERS, forest_of
from lithodask.kernels.forest import totals
from lithodask.models.base import FitOptions, Wells
from lithodask.models.boosted_trees import BoostedTrees


def fitted(features, label, classes, **settings):
    wells, options = Wells.of(features, label=label), FitOptions(list("abcdefg"[:classes]), 0)
    return BoostedTrees.fit(wells, BoostedTrees.Settings(**settings), {}, options)


@pytest.mark.parametrize("seed", range(4))
def test_the_stored_trees_give_lightgbms_own_scores(seed):
    rng = np.random.default_rng(seed)
    features, queries = rng.normal(size=(2, 600, 6)).astype(np.float32).round(1)
    label = features[:, :3].sum(axis=1) > 0
    features[:, :2][rng.random((600, 2)) < 0.2] = np.nan
    queries[rng.random(queries.shape) < 0.2] = np.nan  # also where training had no gap
    booster = lightgbm.train(PARAMETERS | {"seed": seed}, lightgbm.Dataset(features, label), 15)
    found = totals([forest_of(booster)], queries)[:, 0]
    np.testing.assert_allclose(found, booster.predict(queries, raw_score=True), atol=1e-5)


@pytest.mark.parametrize("classes", [2, 4, 7])
def test_it_is_as_good_as_lightgbms_multiclass_objective_on_every_row(classes):
    rng = np.random.default_rng(classes)
    label = rng.choice(classes, 8000, p=(shares := 0.6 ** np.arange(classes)) / shares.sum())
    features = (rng.normal(size=(classes, 6))[label] + rng.normal(size=(8000, 6))).astype("f4")
    plain = PARAMETERS | {"objective": "multiclass", "num_class": classes}
    booster = lightgbm.train(plain, lightgbm.Dataset(features[:4000], label[:4000]), 80)
    found = fitted(features[:4000], label[:4000], classes).predict(Wells.of(features[4000:]))
    expected = log_loss(label[4000:], booster.predict(features[4000:]))
    assert log_loss(label[4000:], found.probabilities) < expected + 0.01


@pytest.mark.parametrize("rounds", [1, 3, 200])
@pytest.mark.parametrize("varies", [True, False])
def test_a_class_that_training_lacks_is_never_answered(rounds, varies):
    label = np.tile([0, 0, 2], 40)
    features = np.float32(varies) * np.column_stack([label, label]).astype("f4")
    model = fitted(features, label, 4, rounds=rounds, learning_rate=1)
    found = model.predict(Wells.of(features))
    assert found.probabilities[:, [1, 3]].max() < 1e-6
    np.testing.assert_allclose(found.probabilities[:, 0].mean(), 2 / 3, atol=0.05)
