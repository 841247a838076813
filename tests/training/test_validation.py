from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from lithodask.training.cross_validation import CrossValidation, Removal, Split
from lithodask.training.folds import assign_folds, plan_folds
from lithodask.training.scoring import SearchResults, calibration_error, score_answers
from lithodask.wells.classes import Classes


def folds_of(sizes):
    well = np.repeat(range(len(sizes)), sizes)
    return CrossValidation.of_arrays(
        np.zeros((len(well), 1)), np.arange(len(well)) % 2, well, 3, 0
    ).folds


def test_wells_are_held_out_whole_in_balanced_folds():
    samples = folds_of([90, 50, 40, 30, 30, 30]).data.samples
    folding = plan_folds(samples, "wells", 3)
    fold = assign_folds(samples, folding, 0)
    assert (folding.split, folding.note) == ("wells", None)
    assert len(set(zip(samples.well, fold, strict=True))) == 6
    assert sorted(np.bincount(fold)) == [80, 90, 100]


def test_too_few_wells_fall_back_to_depth_blocks_and_say_so():
    samples = folds_of([100, 50]).data.samples
    folding = plan_folds(samples, "wells", 5)
    assert folding.split == "blocks"
    assert "fewer than 3 labelled wells" in folding.note
    assert assign_folds(samples, folding, 0)[:100].tolist() == np.repeat(range(5), 20).tolist()


def test_outliers_leave_training_but_are_still_scored():
    rows = folds_of([100, 100, 100])
    rows = replace(rows, data=replace(rows.data, outlier_scores={3: np.arange(300.0) % 100}))
    training = rows.training_rows(Split(0, Removal(3, 0.1)))
    assert 0 not in rows.fold[training]
    assert (len(training), (training % 100).max()) == (180, 89)
    assert len(rows.scoring(0)) == len(rows.held_out(0)) == 100


def test_a_fold_has_no_say_in_the_candidate_that_is_scored_on_it():
    right = np.array([[100, 50, 50], [0, 60, 60]])
    trials = SearchResults(
        [{"lucky": True}, {"lucky": False}], np.stack([right, right * 0 + 100], -1)
    )
    assert trials.best()["lucky"]
    assert not trials.best(without=0)["lucky"]


@pytest.mark.parametrize("seed", range(5))
def test_scores_match_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth, answer, well = (
        rng.integers(3, size=200),
        rng.integers(4, size=200),
        np.arange(200) // 100,
    )
    classes = Classes(list("abcde"), list("xxcde"), {})
    scores = score_answers(answer, truth, classes, well, ["one", "two"], costs=2 - 2 * np.eye(5))
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(truth, answer))
    assert scores["macro_f1"] == pytest.approx(metrics.f1_score(truth, answer, average="macro"))
    assert scores["confusion"] == metrics.confusion_matrix(truth, answer, labels=range(5)).tolist()
    assert scores["classes"]["b"]["recall"] == pytest.approx((answer[truth == 1] == 1).mean())
    assert scores["coarse_accuracy"] == (np.maximum(truth, 1) == np.maximum(answer, 1)).mean()
    assert scores["wells"]["two"]["accuracy"] == (truth == answer)[100:].mean()
    assert scores["penalty"] == pytest.approx(2 - 2 * scores["accuracy"])


def test_calibration_error_weighs_each_bins_gap():
    confidence, right = np.array([0.9, 0.9, 0.9, 0.3]), np.array([1, 1, 0, 1])
    assert calibration_error(confidence, right) == pytest.approx((0.7 + 0.7) / 4)
