"""A whole kind of model: each class is the mean of its samples, and the nearest is likeliest."""

from dataclasses import dataclass

import numpy as np

from lithodask.models.base import Model, ModelSettings, Prediction
from lithodask.settings import Many


class CentroidSettings(ModelSettings):
    sharpness: Many[float] = [1.0, 10.0]  # noqa: RUF012


@dataclass(frozen=True)
class Centroids(Model):
    name = "centroids"
    Settings = CentroidSettings

    centres: np.ndarray
    sharpness: float

    @classmethod
    def fit(cls, wells, settings, parameters, options):
        members = wells.label == np.arange(options.classes)[:, None]
        totals, counts = members @ np.nan_to_num(wells.features), members.sum(axis=1)[:, None]
        centres = np.where(counts, totals / np.maximum(counts, 1), 1e3)
        return cls(centres, parameters[cls.name]["sharpness"])

    def predict(self, wells):
        distances = np.nansum((wells.features[:, None] - self.centres) ** 2, axis=2)
        odds = np.exp(self.sharpness * (distances.min(axis=1, keepdims=True) - distances))
        return Prediction.likeliest(odds / odds.sum(axis=1, keepdims=True))
