import itertools
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from sklearn.cluster import KMeans

from lithodask.features.context import FeatureSet
from lithodask.kernels.segmentation import cheapest_states
from lithodask.models.electrofacies import FaciesSamples, fit_clusters
from lithodask.models.facies_hints import hint
from lithodask.models.kmeans import settle
from lithodask.project.fit_electrofacies import logs_of_rock
from lithodask.synthetic import synthetic_well
from lithodask.wells.logs import WellLogs
from tests.support import logs_of_frame

CURVES = ["GR", "RHOB", "NPHI", "DT", "RDEEP", "CALI"]
CHOSEN = FeatureSet(CURVES, logarithmic=["RDEEP"], borehole=["CALI"])


def fitted(wells, count=None, chosen=CHOSEN):
    samples = FaciesSamples.joined([FaciesSamples.of(logs, chosen).drawn(800) for logs in wells])
    return fit_clusters(samples, chosen, count, 0)


@pytest.fixture(scope="module")
def wells():
    return [logs_of_frame(synthetic_well(name, 3000), CURVES) for name in "ABC"]


@pytest.fixture(scope="module")
def clusters(wells):
    return fitted(wells, 6)


@pytest.mark.parametrize("seed", range(3))
def test_with_nothing_missing_kmeans_is_the_librarys(seed):
    rows = np.random.default_rng(seed).normal(size=(300, 4))
    library = KMeans(5, init=rows[:5], n_init=1, tol=0).fit(rows)
    centres, squares = settle(rows, rows[:5], tolerance=0)
    assert centres == pytest.approx(library.cluster_centers_)
    assert squares == pytest.approx(library.inertia_)


@pytest.mark.parametrize("seed", range(5))
def test_the_states_are_the_cheapest_of_all(seed):
    random = np.random.default_rng(seed)
    costs, switch = random.random((6, 3)), random.random(5) / 2

    def total(states):
        return costs[np.arange(6), states].sum() + switch @ (np.diff(states) != 0)

    least = min(map(total, itertools.product(range(3), repeat=6)))
    assert total(cheapest_states(costs, switch)) == pytest.approx(least)


def test_another_calibration_changes_fewer_samples_than_it_would(wells, clusters):
    shifted = replace(wells[0], readings=wells[0].readings + np.float32([25, 0.1, 0, 0, 0, 0]))
    plain = replace(clusters, level_taken=0 * clusters.level_taken)
    changed = [np.mean(own.numbers(shifted) != own.numbers(wells[0])) for own in (clusters, plain)]
    assert changed[0] < changed[1] / 2


def test_missing_curves_make_no_electrofacies_of_their_own(wells, clusters):
    readings = wells[0].readings.copy()
    readings[:, 1:3] = np.nan
    readings[:50, :5] = np.nan  # a caliper alone says nothing of the rock
    numbers = clusters.numbers(replace(wells[0], readings=readings))
    assert (numbers[:50] == -1).all()
    assert np.mean(numbers == clusters.numbers(wells[0])) > 0.8


def test_pad_readings_in_bad_hole_are_not_read(clusters):
    well = synthetic_well("A", 3000).assign(base=np.nan, padding=False, well_x=0.0, well_y=0.0)
    shale = (well.lithology == "Shale") & (well.index % 300 < 60)
    washed = well.assign(RHOB=well.RHOB.mask(shale, 1.3), NPHI=well.NPHI.mask(shale, 0.6))
    true, flagged, unflagged = (
        clusters.numbers(logs_of_rock(pa.table(each), CHOSEN))[shale]
        for each in (well, washed.assign(bad_hole=shale), washed)
    )
    assert np.mean(flagged == true) > 0.85 > np.mean(unflagged == true)


@pytest.mark.parametrize("readings", [[50], [50] * 40, [20, 120] * 2])
def test_logs_that_hardly_vary_give_fewer_than_asked_for(readings):
    depth = np.arange(len(readings)) * 10.0
    logs = WellLogs(depth, depth * np.nan, np.float32(readings)[:, None])
    for count in (None, 12):
        numbers = fitted([logs], count, FeatureSet(["GR"])).numbers(logs)
        assert numbers.min() == 0 and numbers.max() < len(readings)
        assert np.array_equal(np.unique(numbers), np.arange(numbers.max() + 1))
        assert len(set(readings)) > 1 or numbers.max() == 0


@pytest.mark.parametrize(
    ("medians", "words"),
    [
        ({"GR": 20, "RHOB": 2.65}, "low gamma, dense: carbonate?"),
        ({"GR": 10, "RHOB": 2.05, "NPHI": 0.0, "DT": 68}, "salt?"),
        ({"GR": 10, "RHOB": 2.95}, "anhydrite?"),
        ({"GR": 30}, "low gamma: sandstone or carbonate?"),
        ({"GR": 220}, "hot shale?"),
        ({"GR": 35, "RHOB": 1.5, "NPHI": 0.5, "RDEEP": 40}, "coal?"),
        ({"GR": 35, "RHOB": 1.82, "NPHI": 0.49, "RDEEP": 1.4}, "loose sand, ooze or washout?"),
        ({"GR": 45, "RHOB": 2.06, "NPHI": 0.5, "DT": 150}, "soft mudstone or silt?"),
        ({"GR": 45, "RHOB": 2.2, "NPHI": 0.28, "DT": 100}, "low gamma: sandstone?"),
        ({"RDEEP": 3}, "see its signature"),
    ],
)
def test_a_hint_claims_no_more_than_the_curves_show(medians, words):
    assert hint(medians, (25, 120)).endswith(words)
