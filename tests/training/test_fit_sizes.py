"""Only the fits that stand in for a large field's model are smaller than it."""

import numpy as np
import pytest

from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Learning
from lithodask.models import KINDS
from lithodask.synthetic import synthetic_well
from lithodask.training.cross_validation import CrossValidation, Split
from lithodask.training.drawing import load_training_set
from lithodask.training.train import fit
from tests.support import stored_wells

CURVES = ["GR", "RHOB"]


def folds_of(wells, samples, **features):
    frames = {f"W{number}": synthetic_well(f"W{number}", samples) for number in range(wells)}
    settings = Learning(curves=CURVES, features={"neighbours": 0, **features})
    data = load_training_set(Tasks(), *stored_wells(frames, CURVES), settings)
    return CrossValidation.of(Tasks(), data, settings).folds


@pytest.mark.parametrize(
    ("samples", "context", "held_out"), [(3500, True, 25), (3000, True, 50), (3500, False, 50)]
)
def test_the_stored_model_has_all_of_its_trees(samples, context, held_out):
    folds = folds_of(3, samples, context=context)
    for name, own in (("extra_trees", {"n_estimators": [50]}), ("boosted_trees", {"rounds": 50})):
        settings = KINDS[name].Settings(**own, max_samples=1000)
        sizes = [
            len(fit(folds, KINDS[name], settings, {"coarse": settings.first}, s).forests[0].sizes)
            for s in (Split(), Split(0, estimating=True))
        ]
        assert sizes == pytest.approx([50, held_out], abs=5)  # a round may find no split


def test_many_wells_give_the_asked_number_of_copied_rows_from_some_of_the_wells():
    data = folds_of(240, 40, reduced_copies=0.5, washouts=0).data
    assert len(data.reduced.row) / len(data.samples.label) == pytest.approx(0.5, abs=0.1)
    assert len(np.unique(data.samples.well[data.reduced.row])) < 160
