"""Gradient boosting by LightGBM. Its trees are kept as arrays, like every other forest."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field

from lithodask.arrays import Array
from lithodask.models.base import FitOptions, Model, ModelSettings, Parameters, Prediction, Wells
from lithodask.settings import Count

if TYPE_CHECKING:
    from lithodask.kernels.forest import Forest


class BoostedTreesSettings(ModelSettings):
    rounds: Count = Field(80, description="Boosting rounds; each adds a tree for each class.")
    learning_rate: float = Field(0.1, gt=0, le=1, description="Each round's weight.")
    max_depth: Count = Field(12, description="Depth of a tree.")
    max_samples: int = Field(50_000, ge=10, description="Rows that the trees are fitted on.")


@dataclass(frozen=True)
class BoostedTrees(Model):
    name = "boosted_trees"
    Settings = BoostedTreesSettings
    holds_samples = False

    prior: Array
    forests: list["Forest"]
    """Side by side, their values give a score for each class."""

    @classmethod
    def fit(
        cls, wells: Wells, settings: Any, parameters: Mapping[str, Parameters], options: FitOptions
    ) -> Self:
        from lithodask.kernels.boosting import boost

        seed, rounds = options.seed_for("boosting"), options.trees(settings.rounds)
        rate = min(1, settings.learning_rate * settings.rounds / rounds)  # fewer take longer steps
        drawn = options.draw(wells, settings.max_samples, seed)
        counts = np.bincount(drawn.label, minlength=options.classes)
        prior = np.log(np.maximum(counts / len(drawn), 1e-15), dtype=np.float32)
        arguments = prior, rounds, rate, settings.max_depth, seed
        return cls(prior, boost(drawn.features, drawn.label, *arguments))

    def predict(self, wells: Wells) -> Prediction:
        from lithodask.kernels.forest import totals

        scores = self.prior + totals(self.forests, wells.features)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return Prediction.likeliest(odds / odds.sum(axis=1, keepdims=True))

    def save(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> Self:
        from lithodask.kernels.forest import Forest

        return cls(saved["prior"], [Forest(**forest) for forest in saved["forests"]])
