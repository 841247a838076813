import numpy as np
import pytest

from lithodask.models.base import FitOptions, Wells
from lithodask.models.boosted_trees import BoostedTrees, fit_booster


@pytest.mark.parametrize("seed", range(4))
def test_the_stored_trees_give_lightgbms_own_probabilities(seed):
    rng, classes = np.random.default_rng(seed), 2 + seed
    features, queries = rng.normal(size=(2, 600, 6)).astype(np.float32).round(1)
    label = (3 * features[:, :3].sum(axis=1)).astype(int) // 4 % classes
    features[:, :2][rng.random((600, 2)) < 0.2] = np.nan
    queries[rng.random(queries.shape) < 0.2] = np.nan  # also where training had no gap
    wells, options = Wells.of(features, label=label), FitOptions(list("abcde"[:classes]), seed)
    settings = BoostedTrees.Settings(rounds=15)
    expected = fit_booster(wells, settings, classes, options.seed_for("boosting")).predict(queries)
    found = BoostedTrees.fit(wells, settings, {}, options).predict(Wells.of(queries))
    np.testing.assert_allclose(found.probabilities, expected, atol=1e-5)
