"""Gradient boosting with one extra-tree a round for all classes: a Forest like any other."""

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

_ROWS_PER_ROUND = 3000
_LEAF_PENALTY = 5.0


def _softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class BoostedTreesSettings(ModelSettings):
    rounds: Count = Field(100, description="Boosting rounds; each adds one tree.")
    learning_rate: float = Field(0.1, gt=0, le=1, description="Each round's weight.")
    max_depth: Count = Field(6, description="Depth of a tree.")
    max_samples: int = Field(30_000, ge=10, description="Rows that the trees are fitted on.")


@dataclass(frozen=True)
class BoostedTrees(Model):
    name = "boosted_trees"
    Settings = BoostedTreesSettings

    prior: Array
    forest: "Forest"

    @classmethod
    def fit(
        cls, wells: Wells, settings: Any, parameters: Mapping[str, Parameters], options: FitOptions
    ) -> Self:
        from lithodask.kernels.forest import Forest, Queries
        from lithodask.kernels.growing import Grower, by_feature

        seed, classes = options.seed_for("boosting"), options.classes
        wells = options.draw(wells, settings.max_samples, seed)
        rng, queries = np.random.default_rng(seed), Queries.of(wells.features)
        grower = Grower(
            classes,
            max_features=0.3,
            max_depth=settings.max_depth,
            min_samples_leaf=5,
            criterion="squared_error",
        )
        truth = np.eye(classes, dtype=np.float32)[wells.label]
        prior = np.log(truth.mean(axis=0) + np.float32(1e-6))
        scores = np.tile(prior, (len(wells), 1))
        trees = []
        for _ in range(settings.rounds):
            rows = rng.choice(len(wells), min(_ROWS_PER_ROUND, -(-len(wells) // 2)), replace=False)
            drawn, shares = by_feature(wells.features, rows), _softmax(scores[rows])
            tree = grower.grow(drawn, truth[rows] - shares, int(rng.integers(2**31)))
            curvature = np.full((tree.node_count, classes), _LEAF_PENALTY)
            np.add.at(curvature, tree.apply(drawn.T), shares * (1 - shares))
            newton_step = tree.value[:, :, 0] * tree.n_node_samples[:, None] / curvature
            trees.append(Forest.of_tree(tree, settings.learning_rate * newton_step))
            scores += trees[-1].total_of(queries)
        return cls(prior, Forest.join(trees))

    def predict(self, wells: Wells) -> Prediction:
        return Prediction.likeliest(_softmax(self.prior + self.forest.total(wells.features)))

    def save(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> Self:
        from lithodask.kernels.forest import Forest

        return cls(saved["prior"], Forest(**saved["forest"]))
