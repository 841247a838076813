from dataclasses import replace

import numpy as np

from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Learning
from lithodask.synthetic import STEP, synthetic_well
from lithodask.training.core_shifts import estimate_shifts
from lithodask.training.drawing import feature_set_of
from lithodask.training.samples import class_counts
from tests.support import stored_wells


def found_shifts(steps, relabel=lambda labels: labels):
    """Of three wells with four cores of 38 m each, delivered so many samples too shallow."""
    settings, frames, cores = Learning(), {}, {}
    for name, own in zip("ABC", np.reshape(steps, (3, 4)), strict=True):
        well = synthetic_well(name, 1300)
        true, labels, cores[name] = relabel(well["lithology"].to_numpy()), np.full(1300, None), []
        for start, step in zip(range(30, 1200, 300), own, strict=True):
            labels[start : start + 250] = true[start + step : start + step + 250]
            cores[name].append(["", well["depth"][start], well["depth"][start + 250]])
        frames[name] = well.assign(lithology=labels)
    read, wells = stored_wells(frames, settings.curves)
    wells = [replace(well, cores=cores[well.well]) for well in wells]
    chosen, classes = feature_set_of(wells, settings, {}), class_counts(wells, settings)[0]
    found = estimate_shifts(Tasks(), read, wells, chosen, classes)
    return np.array([core["shift"] for own in found.values() for core in own])


def test_known_shifts_come_back_and_cores_in_place_stay():
    steps = np.random.default_rng(0).integers(-20, 21, 12) * (np.arange(12) % 3 > 0)
    found = found_shifts(steps)
    np.testing.assert_allclose(found, steps * STEP, atol=0.3)
    assert not found[steps == 0].any()


def test_a_core_with_no_boundary_has_no_estimate():
    assert len(found_shifts([10] * 12, lambda labels: np.full(len(labels), "Shale"))) == 0


def test_labels_that_fit_the_logs_nowhere_are_seldom_moved():
    found = found_shifts([0] * 12, lambda labels: labels[::-1])
    assert len(found) >= 10 and np.count_nonzero(found) <= 3
