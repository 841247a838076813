import pytest

from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Learning
from lithodask.features.context import FeatureSet, make_features
from lithodask.features.washouts import can_wash_out
from lithodask.kernels.extra_trees import grow_forest
from lithodask.synthetic import synthetic_well
from lithodask.training.cross_validation import CrossValidation, Split
from lithodask.training.drawing import load_training_set
from tests.support import logs_of_frame, stored_wells

CURVES = Learning().curves
FOREST = {"n_estimators": 30, "max_features": 0.2, "min_samples_split": 6, "max_samples": 5000}
WELLS = {name: synthetic_well(name, 2500) for name in "ABCD"}


def folds_with(**features):
    tasks, (read, records) = Tasks(), stored_wells(WELLS, CURVES)
    features |= {"neighbours": 0, "reduced_copies": 0}
    settings = Learning(curves=CURVES, features=features, outliers={"max_reference": 50})
    data = load_training_set(tasks, read, records, settings)
    return tasks.result(CrossValidation.of(tasks, data, settings).folds)


def coal_calls(folds):
    """The shares of washed-out rock and of coal that are called coal, in a new well."""
    well = synthetic_well("new", 6000).dropna()
    is_coal, washed = well["lithology"] == "Coal", well["depth"] % 15 < 1.5
    well.loc[washed & ~is_coal, ["RHOB", "NPHI"]] = 1.5, 0.55
    well.loc[washed, "CALI"] += 6
    data, seen = folds.data, folds.training(Split())
    features = data.scaler.apply(make_features(logs_of_frame(well, CURVES), data.feature_set))
    forest = grow_forest(seen.features, seen.label, 6, FOREST, 0)
    called = forest.mean(features).argmax(axis=1) == data.classes.names.index("Coal")
    return called[washed & ~is_coal].mean(), called[is_coal].mean()


def test_a_washout_is_not_called_coal_and_coal_is_still_found():
    false, found = coal_calls(folds_with())
    assert false < 0.01 and found > 0.7
    assert coal_calls(folds_with(washouts=0))[0] > 0.04


def test_the_papers_method_sees_only_real_rows():
    assert len(folds_with(context=False).data.reduced.row) == 0


@pytest.mark.parametrize("curves", [["GR", "RHOB"], ["GR", "CALI"], ["RHOB", "CAL"]])
def test_washouts_need_a_caliper_and_a_pad_curve_in_known_units(curves):
    assert not can_wash_out(FeatureSet(curves, roles={"CAL": "CALI"}))
