import numpy as np
import pytest
from sklearn.neighbors import LocalOutlierFactor

from lithodask.features.outliers import Reference, outlying

LINEAR = np.zeros(4, bool)


def cloud(rng, count):
    return (rng.standard_t(4, size=(count, 4)) * [30, 0.2, 0.1, 20]).astype(np.float32)


@pytest.mark.parametrize("seed", range(5))
def test_scores_match_scikit_learn_for_reference_points_and_new_ones(seed):
    rng = np.random.default_rng(seed)
    known, new, neighbors = cloud(rng, 800), cloud(rng, 60), [1, 3, 20]
    reference = Reference.of(known, LINEAR)
    of_new, of_known = reference.scores(new, neighbors), reference.scores(known, neighbors)
    for column, k in enumerate(neighbors):
        library = LocalOutlierFactor(k, novelty=True).fit(reference.scale(known).astype(float))
        expected = -library.score_samples(reference.scale(new).astype(float))
        np.testing.assert_allclose(of_new[:, column], expected, rtol=1e-4)
        np.testing.assert_allclose(
            of_known[:, column], -library.negative_outlier_factor_, rtol=1e-4
        )


@pytest.mark.parametrize("seed", range(3))
def test_a_point_is_not_its_own_neighbour_when_another_processor_rounds_its_logarithm(seed):
    rng = np.random.default_rng(seed)
    known = cloud(rng, 500)
    known[:, 3] = 10 ** rng.uniform(-1, 4, 500)
    reference = Reference.of(known, np.arange(4) == 3)
    rounded, moved = known.copy(), known.copy()
    rounded[:, 3] *= 1 + rng.uniform(-2e-6, 2e-6, 500)
    moved[:, 3] *= 1.001
    assert (reference.scale(rounded) != reference.scale(known)).any(axis=1).mean() > 0.5
    scores = [reference.scores(each, [3])[:, 0] for each in (rounded, known, moved)]
    library = LocalOutlierFactor(3, novelty=True).fit(reference.scale(known).astype(float))
    np.testing.assert_allclose(scores[0], scores[1], rtol=1e-4)
    np.testing.assert_allclose(scores[1], -library.negative_outlier_factor_, rtol=1e-4)
    expected = -library.score_samples(reference.scale(moved).astype(float))
    np.testing.assert_allclose(scores[2], expected, rtol=1e-4)


def test_repeated_points_count_once():
    known = cloud(np.random.default_rng(0), 300)
    padded = np.vstack([known, np.repeat(known[:1], 50, axis=0)])
    reference = Reference.of(padded, LINEAR)
    library = LocalOutlierFactor(3).fit(reference.scale(known).astype(float))
    scores = reference.scores(padded, [3])[:, 0]
    np.testing.assert_allclose(scores[:300], -library.negative_outlier_factor_, rtol=1e-4)
    assert (scores[300:] == scores[0]).all()


def test_curves_are_scaled_by_their_percentiles_or_else_their_spread():
    known = cloud(np.random.default_rng(0), 333)
    known[:40, 0], known[:, 1], known[10:, 2] = np.nan, 2.5, 0.25
    reference = Reference.of(known, LINEAR)
    low, centre, high = np.nanpercentile(known, [10, 50, 90], axis=0)
    assert reference.columns.tolist() == [0, 2, 3]
    np.testing.assert_allclose(reference.centre, centre[[0, 2, 3]], rtol=1e-5)
    spread = [high[0] - low[0], known[:, 2].std(), high[3] - low[3]]
    np.testing.assert_allclose(reference.spread, spread, rtol=1e-5)


@pytest.mark.parametrize("slabs", [1, 2, 7])
@pytest.mark.parametrize("steady", [False, True])
def test_each_sample_is_in_one_slab(slabs, steady):
    rng = np.random.default_rng(slabs)
    readings = np.ones((500, 4), np.float32) if steady else cloud(rng, 500)
    readings[rng.random(readings.shape) < 0.2] = np.nan
    parts = [Reference.of(readings, LINEAR).slab(readings, at, slabs) for at in range(slabs)]
    assert np.sort(np.concatenate(parts)).tolist() == list(range(500))


def test_a_sample_is_scored_on_the_curves_that_it_has():
    rng = np.random.default_rng(0)
    known, new = cloud(rng, 500), cloud(rng, 40)
    known[:100, 0] = new[:, 2:] = new[0, 1] = np.nan
    reference = Reference.of(known, LINEAR)
    library = LocalOutlierFactor(5, novelty=True).fit(reference.scale(known)[100:, :2])
    scores = reference.scores(new, [5])[:, 0]
    assert np.isnan(scores[0])
    expected = -library.score_samples(reference.scale(new)[1:, :2])
    np.testing.assert_allclose(scores[1:], expected, rtol=1e-4)


def test_a_reference_with_nothing_to_compare_gives_no_scores():
    steady = np.ones((30, 4), np.float32)
    assert np.isnan(Reference.of(steady, LINEAR).scores(steady, [3])).all()


def test_removal_cannot_wipe_out_a_rare_class():
    labels = np.repeat([0, 1], [960, 40])
    scores = np.concatenate([np.linspace(1, 2, 960), np.linspace(5, 9, 40)])
    removed = outlying(scores, labels, 0.05)
    assert np.flatnonzero(removed).tolist() == [*range(950, 960), *range(996, 1000)]
