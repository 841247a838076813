from dataclasses import replace

import numpy as np
import pytest

from lithodask.models.base import Prediction, Wells
from lithodask.models.within_beds import member_prediction


class ByThreshold:
    """Its second class grows likelier with the one feature."""

    def __init__(self, is_mixed=True):
        self.is_mixed, self.asked = is_mixed, 0

    def predict(self, wells):
        self.asked += len(wells)
        return Prediction.likeliest(np.hstack([1 - wells.features, wells.features]))


def well_of(readings, step=0.15):
    change = 10 * np.cumsum(np.abs(np.diff(readings, prepend=readings[:1])))
    features = np.array(readings, np.float32)[:, None]
    return Wells.of(features, depth=step * np.arange(len(readings)), log_change=change)


@pytest.mark.parametrize("is_mixed", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_a_bed_that_the_logs_show_keeps_its_edges_however_thin_it_is(seed, is_mixed):
    rng = np.random.default_rng(seed)
    readings = np.tile([0.2, 0.8], 20).repeat(rng.choice([1, 2, 3, 60], 40))
    wells, model = (
        well_of(readings + 0.1 * np.sin(np.arange(len(readings)) / 40)),
        ByThreshold(is_mixed),
    )
    found, expected = member_prediction(model, wells, True), ByThreshold().predict(wells)
    np.testing.assert_array_equal(found.answer, expected.answer)
    np.testing.assert_allclose(found.probabilities, expected.probabilities, atol=1e-3)
    assert model.asked < len(wells) / 2


@pytest.mark.parametrize("rows", [0, 1, 2, 5, 50])
def test_samples_that_lie_far_apart_are_all_asked(rows):
    model = ByThreshold()
    assert len(member_prediction(model, well_of(np.zeros(rows), step=0.5), True).answer) == rows
    assert model.asked == rows


def test_a_well_gets_the_same_answer_beside_others_as_alone():
    wells = well_of(np.random.default_rng(0).uniform(0.495, 0.505, 100))
    wells = replace(wells, well=np.repeat([3, 8], [41, 59]))
    together, alone = (member_prediction(ByThreshold(), own, True) for own in (wells, wells[41:]))
    np.testing.assert_array_equal(together.probabilities[41:], alone.probabilities)
