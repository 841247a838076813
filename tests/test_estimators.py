import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from lithodask.estimators import CoarseToFineClassifier, GeneticSVMClassifier
from lithodask.synthetic import UNITS, synthetic_well

SMALL_SEARCH = {"population": 4, "generations": 2, "cv": 2, "sigma": (0.1, 1), "C": (1, 100)}


@parametrize_with_checks(
    [CoarseToFineClassifier(n_estimators=5), GeneticSVMClassifier(**SMALL_SEARCH)]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_both_predict_a_new_well_in_a_pipeline():
    known = pd.concat({name: synthetic_well(name, 600) for name in "abcdef"})
    new, curves = synthetic_well("new", 600), list(UNITS)
    groups = {"Sandstone": ["Fine sandstone", "Coarse sandstone"]}
    forest = make_pipeline(
        RobustScaler(), CoarseToFineClassifier(groups, n_estimators=20, random_state=0)
    )
    forest.fit(known[curves], known["lithology"])
    svm = make_pipeline(GeneticSVMClassifier(**SMALL_SEARCH, random_state=0))
    wells = known.index.get_level_values(0)
    svm.fit(known[curves], known["lithology"], geneticsvmclassifier__groups=wells)
    assert len(forest[-1].model_.forests) == 2
    np.testing.assert_allclose(forest.predict_proba(new[curves]).sum(axis=1), 1)
    assert forest.score(new[curves], new["lithology"]) > 0.75
    assert svm.score(new[curves], new["lithology"]) > 0.75
