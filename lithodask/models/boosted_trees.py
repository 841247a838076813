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

_SAMPLES_PER_TREE = 20_000
_FEATURES_PER_TREE = 8  # or a quarter of them, if that is more
# Samples of one well are much alike, so the trees are held back far more than is usual.
_PARAMETERS = {
    "objective": "multiclass",
    "num_leaves": 24,
    "extra_trees": True,
    "lambda_l2": 50,
    "max_delta_step": 2,
    "bagging_freq": 4,
    "max_bin": 63,
    "bin_construct_sample_cnt": 5000,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class BoostedTreesSettings(ModelSettings):
    rounds: Count = Field(80, description="Boosting rounds; each adds a tree for each class.")
    learning_rate: float = Field(0.1, gt=0, le=1, description="Each round's weight.")
    max_depth: Count = Field(12, description="Depth of a tree.")
    max_samples: int = Field(50_000, ge=10, description="Rows that the trees are fitted on.")


def fit_booster(wells: Wells, settings: Any, classes: int, seed: int) -> Any:
    """LightGBM's own `Booster`."""
    import lightgbm

    own = {"learning_rate": settings.learning_rate, "max_depth": settings.max_depth}
    parameters = _PARAMETERS | own | {"num_class": classes, "seed": seed % 2**31}
    parameters["bagging_fraction"] = min(1, _SAMPLES_PER_TREE / len(wells))
    parameters["feature_fraction"] = np.clip(_FEATURES_PER_TREE / wells.features.shape[1], 0.25, 1)
    data = lightgbm.Dataset(wells.features, wells.label)
    return lightgbm.train(parameters, data, settings.rounds, keep_training_booster=True)


def _as_forest(tree: dict[str, Any]) -> "Forest":
    """From one tree of LightGBM's `dump_model`."""
    from lithodask.kernels.forest import Forest, rounded_down
    from lithodask.kernels.traversal import LEAF

    nodes, splits, thresholds, values = [tree["tree_structure"]], [], [], []
    for node in nodes:  # it grows as it is read, which gives breadth-first order
        if "leaf_value" in node:
            splits.append(LEAF)
            values.append([node["leaf_value"]])
            continue
        # A feature that was never missing in training is taken as zero where it is.
        goes_left = (
            node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
        )
        splits.append(2 * node["split_feature"] + (not goes_left))
        thresholds.append(float(node["threshold"]))
        nodes += [node["left_child"], node["right_child"]]
    sizes, splits_array = np.array([len(nodes)], np.uint32), np.array(splits, np.int16)
    return Forest(
        sizes, splits_array, rounded_down(np.array(thresholds)), np.array(values, np.float32)
    )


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
        from lithodask.kernels.forest import Forest

        seed, classes = options.seed_for("boosting"), options.classes
        rounds = options.trees(settings.rounds)  # fewer rounds take longer steps
        rate = min(1, settings.learning_rate * (settings.rounds / rounds))
        own = settings.model_copy(update={"rounds": rounds, "learning_rate": rate})
        booster = fit_booster(options.draw(wells, settings.max_samples, seed), own, classes, seed)
        trees = [*map(_as_forest, booster.dump_model()["tree_info"])]
        forests = [Forest.join(trees[number::classes]) for number in range(classes)]
        return cls(np.zeros(classes, np.float32), forests)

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
