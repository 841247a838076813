import numpy as np
import pytest

from lithodask.features.intervals import Intervals
from lithodask.models.coverage import Coverage

SURE, TORN, OTHER = [0.98, 0.01, 0.01, 0], [0.05, 0.5, 0.45, 0], [0.45, 0, 0.05, 0.5]


def well(*beds, labelled=False, outlier=False):
    """Each bed is its metres and its probabilities. All lie at one vertical depth."""
    shares = np.vstack([np.tile(own, (metres, 1)) for metres, own in beds])
    tops, flags = np.arange(len(shares), dtype=float), np.ones(len(shares), bool)
    return Intervals.of(tops, tops + 1, 0 * tops, shares, flags & outlier, flags & labelled)


def ranked_wells(*wells):
    coverage = Coverage(Intervals.joined(wells), True)
    return [coverage.intervals.well[rows[0]] for rows in coverage.ranked_wells(9)]


def test_intervals_are_means_of_their_samples_and_end_with_the_log():
    own = well((15, SURE), (9, TORN))
    assert (own.top.tolist(), own.base.tolist()) == ([0, 10, 20], [10, 20, 24])
    assert own.shares[1] == pytest.approx(np.mean([SURE, TORN], axis=0))
    assert own.doubt == pytest.approx([0.03, 0.49, 0.95])


def test_a_draw_is_bounded_and_keeps_the_metres_and_a_short_core():
    whole = well((3004, SURE))
    whole.labelled[77] = 1
    drawn = whole.drawn(4)
    assert len(drawn) == 5 and drawn.metres.sum() == pytest.approx(3004)
    assert drawn.top[drawn.labelled > 0].tolist() == [770]


def test_doubt_comes_first_and_a_second_of_the_same_kind_waits():
    wells = [well((100, own)) for own in (SURE, TORN, TORN, OTHER)]
    assert ranked_wells(*wells)[:2] == [1, 3]
    coverage = Coverage(Intervals.joined(wells), True)
    ranked = coverage.ranked_intervals(99)
    assert coverage.intervals.well[ranked[:2]].tolist() == [1, 3]
    assert sorted(ranked) == list(range(40))


def test_rock_like_the_labelled_waits_and_the_labelled_is_never_asked_for():
    wells = well((200, TORN), labelled=True), well((100, TORN)), well((100, OTHER))
    assert ranked_wells(*wells) == [2, 1]
    coverage = Coverage(Intervals.joined(wells), True)
    assert sorted(coverage.ranked_intervals(99)) == list(range(20, 40))
    assert (coverage.metres_like(25), coverage.metres_like(35)) == ((300, 200), (100, 0))
    assert coverage.unlike_labelled(np.array([25, 35])).tolist() == [False, True]


def test_a_rock_that_the_model_never_saw_comes_first_however_sure_it_is():
    labelled = well((100, SURE), (100, TORN), labelled=True)
    assert ranked_wells(labelled, well((100, TORN)), well((100, SURE), outlier=True)) == [2, 1]


def test_with_no_model_a_rare_electrofacies_is_covered_early():
    own = well(*zip((1000, 600, 300, 50), np.eye(4), strict=True))
    first = Coverage(own, False).ranked_intervals(6)
    assert set(own.shares[first].argmax(axis=1)) == {0, 1, 2, 3}
