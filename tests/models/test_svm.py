import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from lithodask.models import svm
from lithodask.models.base import FitOptions, Wells


def fitted(features, labels, classes, settings):
    candidates = [{"sigma": sigma, "C": penalty} for sigma, penalty in settings]
    return svm._fit_each(Wells.of(features, label=labels), candidates, FitOptions("x" * classes, 0))


@pytest.mark.parametrize("seed", range(12))
def test_blocked_products_agree_with_libsvm(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(svm, "_LARGEST_KERNEL", 6000 * (seed % 3 > 0))
    classes = 2 + seed % 4
    labels = rng.integers(classes, size=1000)
    features = (rng.normal(size=(1000, 4)) + rng.normal(size=(classes, 4))[labels]) * 50 + 900
    features = features.astype(np.float32)
    sigma, penalty = 10 ** rng.uniform(-1.2, 0.5), 10 ** rng.uniform(-0.5, 2)
    scaled = MinMaxScaler().fit(features[:300]).transform(features)
    library = SVC(C=penalty, gamma=1 / (2 * sigma**2), decision_function_shape="ovo")
    library.fit(scaled[:300], labels[:300])
    # Classes 0, 2, 4...: the gaps stand for classes that a fold lacks.
    (model,) = fitted(features[:300], 2 * labels[:300], 2 * classes, [(sigma, penalty)])
    expected = library.decision_function(scaled).reshape(1000, -1) * (-1 if classes == 2 else 1)
    np.testing.assert_allclose(model.decisions(features), expected, atol=0.03)
    votes = model.predict(Wells.of(features))
    assert (votes.answer == 2 * library.predict(scaled)).mean() >= 0.995
    np.testing.assert_allclose(votes.probabilities.sum(axis=1), 1, atol=1e-5)


def test_a_shared_kernel_changes_no_model():
    rng = np.random.default_rng(0)
    features, labels = rng.normal(size=(200, 3)).astype(np.float32), rng.integers(3, size=200)
    settings = [(0.2, 1.0), (0.2, 30.0), (1.0, 1.0)]
    for setting, shared in zip(settings, fitted(features, labels, 3, settings), strict=True):
        (alone,) = fitted(features, labels, 3, [setting])
        np.testing.assert_array_equal(shared.decisions(features), alone.decisions(features))


def test_one_class_missing_values_and_constant_features():
    features = np.array([[1, 5, np.nan], [2, 5, np.nan], [np.nan, 5, np.nan]], np.float32)
    (model,) = fitted(features, np.array([1, 1, 1]), 3, [(1.0, 1.0)])
    assert model.predict(Wells.of(features)).probabilities.tolist() == [[0, 1, 0]] * 3
    assert model.scale.apply(np.array([[np.nan, 80, 3]])).tolist() == [[0.5, 0, 0]]
