import numpy as np
import pytest

from lithodask.features.context import FeatureScaler, FeatureSet, describe_features, make_features
from lithodask.kernels.along_depth import running_mean
from lithodask.models.answer import Blend, answer, sharpen, smooth
from lithodask.models.base import Prediction, Wells
from lithodask.training.blending import fit_power
from lithodask.wells.classes import Classes
from lithodask.wells.logs import WellLogs

CURVES = ["GR", "RDEEP"]
CHOSEN = FeatureSet(CURVES, logarithmic=["RDEEP"])


def logs_at(depth):
    readings = np.column_stack([80 + 30 * np.sin(depth / 2), 10 ** np.cos(depth / 7)])
    return WellLogs(depth, np.full(len(depth), np.nan), readings.astype(np.float32))


@pytest.mark.parametrize("seed", range(5))
def test_running_means_equal_the_plain_weighted_mean(seed):
    rng = np.random.default_rng(seed)
    depth, weights = np.cumsum(rng.exponential(0.5, 80)), rng.uniform(0.1, 2, 80)
    values = np.where(rng.random((80, 3)) < 0.2, np.nan, rng.normal(size=(80, 3)))
    kernel = np.exp(-np.abs(depth[:, None] - depth)) * weights
    plain = kernel @ np.nan_to_num(values) / (kernel @ ~np.isnan(values)) + 0 * values
    np.testing.assert_allclose(running_mean(values, np.diff(depth), weights), plain, atol=1e-5)


def test_features_hold_across_sampling_steps():
    fine = np.arange(1000, 1400, 0.05)
    mixed = np.r_[0:4000:6, 4000 : len(fine)]  # a coarse run above a fine one
    expected, got = (
        make_features(logs_at(fine), CHOSEN)[mixed],
        make_features(logs_at(fine[mixed]), CHOSEN),
    )
    kinds = np.array([feature.kind for feature in describe_features(CHOSEN)])
    error = np.abs(got - expected)[20:-20].max(axis=0) / expected.std(axis=0)
    assert error[np.char.startswith(kinds, "mean")].max() < 0.06
    assert error[kinds == "rank"].max() < 0.15


def test_a_short_mean_does_not_reach_across_a_gap():
    depth = np.r_[np.arange(0, 5, 0.1), np.arange(300, 305, 0.1)]
    readings = np.repeat([[20, 1], [150, 1]], 50, axis=0).astype(np.float32)
    features = make_features(WellLogs(depth, depth * np.nan, readings), CHOSEN)
    np.testing.assert_allclose(features[:, 2], readings[:, 0], atol=1e-3)


def test_without_context_the_features_are_the_readings():
    logs = logs_at(np.arange(100.0))
    np.testing.assert_array_equal(
        make_features(logs, FeatureSet(CURVES, False, False, [])), logs.readings
    )


def named_features(logs, chosen):
    return {feature.name: feature.values.tolist() for feature in chosen.features(logs)}


def test_a_sample_knows_its_place_in_its_formation_and_its_group():
    chosen = FeatureSet(["GR"], coordinates=True, units=["upper", "brent", "lower"])
    bare = WellLogs(np.arange(5.0), np.full(5, np.nan), np.ones((5, 1), np.float32))
    formations = np.array(["", "Upper", "Upper", "Lower", "Lower"])
    known = WellLogs(
        bare.depth,
        bare.base,
        bare.readings,
        formations,
        np.ones((5, 2)),
        np.array(["", *["Brent"] * 4]),
    )
    found = named_features(known, chosen)
    assert found["formation order: formation"][1:] == [0, 0, 2, 2]
    assert found["position in formation: formation"][1:] == [0, 0.5, 0, 1]
    assert found["below top of group: formation"][1:] == [0, 1, 2, 3]
    assert np.isnan(make_features(known, chosen)[0, -6:]).all()
    assert np.isnan(make_features(bare, chosen)[:, -8:]).all()


def test_an_interval_is_set_against_the_beds_above_and_below():
    gamma = np.array([[100], [40], [80]], np.float32)
    beds = WellLogs(np.array([0.0, 2, 3]), np.array([2.0, 3, 7]), gamma)
    found = named_features(beds, FeatureSet(["GR"], intervals=True))
    assert (found["interval peak: GR"][1], found["interval slope: GR"][1]) == (-100, -20)


def test_shaping_tames_a_spike_keeps_order_and_drops_what_never_varies():
    values = np.r_[np.linspace(0, 1, 998), 2, 1000]
    features = np.column_stack([np.ones(1000), values, values * np.nan]).astype(np.float32)
    shaped = FeatureScaler.of(features, squeeze=True).apply(features)
    assert shaped.shape == (1000, 1)
    assert (np.diff(shaped[:, 0]) > 0).all()
    assert shaped.max() < 1.11


def test_smoothing_removes_a_flicker_but_keeps_a_thin_bed_and_stops_at_a_wells_edge():
    coal = np.zeros(120)
    coal[[20, 60, 61, 119]] = 0.9
    moves = np.isin(np.arange(120), [60, 62]) * 3.0
    track = Wells.of(
        coal, depth=np.arange(120) * 0.15, log_change=np.cumsum(moves), well=np.arange(120) == 119
    )
    smoothed = smooth(np.column_stack([1 - coal, coal]), track, 3.0)
    assert np.flatnonzero(smoothed.argmax(axis=1)).tolist() == [60, 61, 119]


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_calibration_undoes_timid_and_bold_probabilities(power):
    rng = np.random.default_rng(0)
    true = rng.dirichlet([0.5] * 4, 20_000)
    labels = (true.cumsum(axis=1) < rng.random((20_000, 1))).sum(axis=1)
    found = fit_power(Prediction.likeliest(sharpen(true, power)), labels, np.arange(20_000) % 10)
    assert found == pytest.approx(1 / power, rel=0.1)


def test_a_few_wells_that_disagree_do_not_move_the_calibration():
    sure = Prediction.likeliest(np.tile([0.7, 0.3], (300, 1)))
    labels = np.repeat([0, 1, 0, 1], [100, 90, 60, 50])  # the wells are 100%, 10% and 50% right
    assert fit_power(sure, labels, np.arange(300) // 100) == pytest.approx(1)


def test_a_rare_class_is_answered_at_lower_odds_than_a_common_one():
    found = {"a": Prediction.likeliest(np.array([[0.55, 0, 0.45], [0.55, 0.45, 0]]))}
    blend, shares = Blend({"a": 1}, rare_odds=1.5), np.array([0.6, 0.35, 0.05])
    assert answer(Wells.of(np.zeros((2, 1))), found, blend, shares).answer.tolist() == [2, 0]


def test_the_cheapest_answer_need_not_be_the_likeliest():
    found = Prediction(np.array([[0.4, 0.25, 0.35]]), np.array([0]))
    blend, costs = Blend({"a": 1}, 0, 0, False), np.array([[0, 1, 4], [1, 0, 1], [4, 1, 0]])
    assert answer(Wells.of(costs[:1]), {"a": found}, blend).answer.tolist() == [0]
    assert answer(Wells.of(costs[:1]), {"a": found}, blend, costs=costs).answer.tolist() == [1]


def test_spellings_merge_and_the_config_renames_drops_and_groups():
    counts = {"SHALE": 1, "Shale": 5, "fs": 2, "30000": 1, "?": 9}
    classes = Classes.of([counts], {"30000.0": "FS", "?": None}, {"Sand": ["30000"]})
    assert (classes.names, classes.groups) == (["FS", "Shale"], ["Sand", "Shale"])
    assert classes.numbers([" shale", "30000", "?", "Coal"]).tolist() == [1, 0, -1, -1]
