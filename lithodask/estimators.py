"""The two papers' models as scikit-learn estimators, on the same code as the command line."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lithodask.arrays import Array
from lithodask.models.answer import own_answer
from lithodask.models.base import FitOptions, Model, Prediction, Wells
from lithodask.models.extra_trees import ExtraTrees, ExtraTreesSettings
from lithodask.models.svm import Svm, SvmSettings
from lithodask.training.cross_validation import CrossValidation, Removal, Split
from lithodask.training.train import fit, tune

_ARRAYS = {"dtype": np.float32, "ensure_all_finite": "allow-nan"}


class _Classifier(ClassifierMixin, BaseEstimator):
    model_: Model
    random_state: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _start_fit(self, X: Any, y: Any, fewest: int) -> tuple[Array, Array, int]:
        X, y = validate_data(self, X, y, ensure_min_samples=fewest, **_ARRAYS)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return X, labels, int(check_random_state(self.random_state).randint(2**31 - 1))

    def _prediction(self, X: Any) -> Prediction:
        check_is_fitted(self)
        wells = Wells.of(validate_data(self, X, reset=False, **_ARRAYS))
        return own_answer(self.model_.name, wells, self.model_.predict(wells))

    def predict(self, X: Any) -> Array:
        answer = self._prediction(X).answer
        return self.classes_[answer]


class CoarseToFineClassifier(_Classifier):
    """Extra-trees for the coarse classes, then for the fine classes of the coarse answer.

    `groups` maps each coarse class to its fine ones; with none it is one flat forest. The other
    parameters are scikit-learn's, but that `max_samples` draws each tree's rows without
    replacement and keeps rare classes. NaN is taken as it is.
    """

    def __init__(
        self,
        groups: Mapping[Any, Sequence[Any]] | None = None,
        *,
        n_estimators: int = 100,
        max_features: float | str = "sqrt",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_samples: int = 5000,
        random_state: Any = None,
    ) -> None:
        self.groups = groups
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels, seed = self._start_fit(X, y, fewest=1)
        given = {
            name: [np.asarray(value).item()]
            for name, value in self.get_params().items()
            if name in ExtraTreesSettings.model_fields
        }
        settings = ExtraTreesSettings.model_validate(given)
        group_of = {fine: name for name, fines in (self.groups or {}).items() for fine in fines}
        groups = [str(group_of.get(name, name)) for name in self.classes_.tolist()]
        parameters = {level.name: settings.first for level in ExtraTrees.levels(groups)}
        wells = Wells.of(X, label=labels)
        self.model_ = ExtraTrees.fit(wells, settings, parameters, FitOptions(groups, seed))
        return self

    def predict_proba(self, X: Any) -> Array:
        """Coarse times fine. With groups, `predict` follows the coarse answer, not the largest."""
        probabilities = self._prediction(X).probabilities.astype(float)
        return probabilities / probabilities.sum(axis=1, keepdims=True)


class GeneticSVMClassifier(_Classifier):
    """An RBF SVM on features scaled to [0, 1], with (σ, C) from a genetic search.

    Give `fit` each row's well as `groups`, or the search validates on random rows, which flatters
    narrow kernels. `best_params_` and `best_score_` hold what it found.
    """

    def __init__(
        self,
        *,
        population: int = 20,
        generations: int = 10,
        stall: int = 3,
        sigma: tuple[float, float] = (0.03, 32.0),
        C: tuple[float, float] = (0.1, 1000.0),
        max_samples: int = 2000,
        cv: int = 5,
        random_state: Any = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.stall = stall
        self.sigma = sigma
        self.C = C
        self.max_samples = max_samples
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X, labels, seed = self._start_fit(X, y, fewest=2)
        if self.cv < 2:
            raise ValueError("cv is a number of folds, and at least 2")
        settings = SvmSettings(**{name: getattr(self, name) for name in SvmSettings.model_fields})
        cv = CrossValidation.of_arrays(X, labels, groups, self.cv, seed)
        results = tune(cv, Svm, settings, Removal())[Svm.name]
        self.best_params_, self.best_score_ = results.best(), float(results.accuracy().max())
        self.model_ = cv.tasks.call(
            fit, cv.folds, Svm, settings, {Svm.name: self.best_params_}, Split()
        )
        return self
