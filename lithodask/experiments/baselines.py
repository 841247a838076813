"""Other libraries' models, which `compare` and `sweep` set beside lithodask's own."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from lithodask.arrays import Array
from lithodask.errors import import_extra

GRIDS: dict[str, dict[str, list[Any]]] = {
    "random_forest": {"max_features": ["sqrt", 0.6], "min_samples_leaf": [1, 5]},
    "gradient_boosting": {"max_depth": [3, 6], "min_samples_leaf": [5, 20]},
    "xgboost": {"max_depth": [3, 6], "learning_rate": [0.1, 0.3]},
    "grid_svm": {"sigma": [0.03, 0.1, 0.3, 1.0], "C": [1.0, 30.0, 1000.0]},
    "neural_network": {"hidden_layer_sizes": [16, 64], "alpha": [1e-4, 0.1]},
}


def library_model(name: str, seed: int) -> Any:
    """With its library's defaults, except where they would be slow, unstable or unseeded."""
    match name:
        case "random_forest":
            return RandomForestClassifier(random_state=seed)
        case "gradient_boosting":
            return HistGradientBoostingClassifier(
                max_bins=63, l2_regularization=1, early_stopping=False, random_state=seed
            )
        case "xgboost":
            return import_extra("xgboost", "xgboost").XGBClassifier(n_jobs=1, random_state=seed)
        case "grid_svm":
            return SVC()
    return MLPClassifier(learning_rate_init=0.01, max_iter=300, tol=1e-3, random_state=seed)


def _with_its_library(name: str) -> "Baseline":
    """Unpickling a fitted model imports a part of its library first. On a worker whose task is just
    importing the whole, the two would lock each other out, and one of them would fail."""
    library_model(name, 0)
    return Baseline(name)


class Baseline(ClassifierMixin, BaseEstimator):
    """A library model that takes missing values, and folds that lack some classes."""

    def __init__(self, name: str, parameters: dict[str, Any] | None = None, seed: int = 0) -> None:
        self.name = name
        self.parameters = parameters
        self.seed = seed

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_its_library, (self.name,), vars(self)

    def fit(self, features: Array, labels: Array) -> "Baseline":
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        self.known_ = ~np.isnan(features).all(axis=0)
        features, parameters = features[:, self.known_], dict(self.parameters or {})
        if self.name == "grid_svm":
            parameters["gamma"] = 1 / (2 * parameters.pop("sigma") ** 2)
        model = library_model(self.name, self.seed).set_params(**parameters)
        if scaler := {"grid_svm": MinMaxScaler, "neural_network": StandardScaler}.get(self.name):
            filler = SimpleImputer(strategy="median")
            model = make_pipeline(filler, scaler(), model)
        model = model if len(self.classes_) > 1 else DummyClassifier()
        # A candidate that stops short of converging shows that in its score.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.model_ = model.fit(features, numbers)
        return self

    def predict(self, features: Array) -> Array:
        return self.classes_[self.model_.predict(features[:, self.known_])]
