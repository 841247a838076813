import numpy as np
import pytest
from scipy import stats

from lithodask.training.scoring import accuracy_interval, thin_bed_scores


def test_the_interval_counts_wells_and_not_samples():
    accuracies = np.array([0.5, 0.6, 0.7, 0.9])
    right = (np.arange(1000) < 1000 * accuracies[:, None]).ravel()
    expected = stats.t.interval(0.9, 3, accuracies.mean(), stats.sem(accuracies))
    assert accuracy_interval(right, np.arange(4000) // 1000) == pytest.approx(expected)
    assert accuracy_interval(right, np.zeros(4000, int)) is None


def test_thin_beds_of_rare_classes_are_counted_as_beds():
    truth, answer = np.zeros((2, 1000), int)
    truth[10:13] = truth[50:52] = truth[100:140] = 1  # the last is thick
    truth[498:502] = 2  # two beds, in two wells
    answer[12:14] = answer[70:71] = answer[100:140] = 1
    found = thin_bed_scores(
        answer, truth, np.arange(1000) // 500, np.arange(1000) / 2, np.full(1000, 0.5)
    )
    assert found == {"labelled": 4, "found": 1, "predicted": 2, "confirmed": 1}
