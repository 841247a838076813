"""Coarse-to-fine extra-trees: a forest for the coarse classes, and one within each of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field

from lithodask.models.base import (
    FitOptions,
    Level,
    Model,
    ModelSettings,
    Parameters,
    Prediction,
    Wells,
)
from lithodask.settings import Count, Many, Scalar

if TYPE_CHECKING:
    from lithodask.kernels.forest import Forest


def _check_max_features(value: object) -> object:
    is_count = type(value) is int and value >= 1
    is_share = type(value) is float and 0 < value <= 1
    if not (is_count or is_share or value in ("sqrt", "log2")):
        raise ValueError("must be a count, a share between 0 and 1.0, sqrt or log2")
    return value


def _check_depth(value: object) -> object:
    if value is not None and not (type(value) is int and value >= 1):
        raise ValueError("must be a whole number above 0, or none")
    return value


def _scaled(parameters: Parameters, options: FitOptions) -> Parameters:
    return parameters | {"n_estimators": options.trees(parameters["n_estimators"])}


class ExtraTreesSettings(ModelSettings):
    NULLABLE = ("max_depth",)

    n_estimators: Many[Count] = Field([100, 200], min_length=1, description="Trees in a forest.")
    max_features: Many[Annotated[Scalar, AfterValidator(_check_max_features)]] = Field(
        [0.15, 0.3], min_length=1, description="Features tried at a split: a count or a share."
    )
    max_depth: Many[Annotated[Scalar, AfterValidator(_check_depth)]] = Field(
        [15, 20, 30], min_length=1, description="Depth of a tree; `none` for no limit."
    )
    min_samples_split: Many[Annotated[int, Field(ge=2)]] = Field(
        [2, 6, 20], min_length=1, description="Fewest rows in a node that is split."
    )
    min_samples_leaf: Many[Count] = Field([1], min_length=1, description="Fewest rows in a leaf.")
    criterion: Many[Literal["gini", "entropy"]] = Field(
        ["gini"], min_length=1, description="How a split is judged."
    )
    max_samples: Many[Annotated[int, Field(ge=10)]] = Field(
        [5000], min_length=1, description="Rows that one tree is grown on."
    )


@dataclass(frozen=True)
class ExtraTrees(Model):
    name = "extra_trees"
    Settings = ExtraTreesSettings
    holds_samples = False
    # A forest grown with the loosest of these contains one for every tighter setting.
    shared_parameters = ("n_estimators", "max_depth", "min_samples_split")

    groups: list[str]
    forests: list["Forest | None"]
    """One for each level; None where training had no sample of the group."""
    stops_early: bool
    """Whether a sample whose class is beyond doubt is spared the rest of the trees."""

    @classmethod
    def levels(cls, groups: Sequence[str]) -> list[Level]:
        """The coarse level, then a fine one for each group of several classes."""
        names = list(dict.fromkeys(groups))
        coarse = np.array([names.index(group) for group in groups])
        levels = [Level("coarse", coarse)]
        for number, name in enumerate(names):
            member = coarse == number
            if member.sum() > 1:
                levels.append(Level(f"fine {name}", np.where(member, np.cumsum(member) - 1, -1)))
        return levels

    @classmethod
    def seed_of(cls, options: FitOptions, level: str) -> int:
        return options.seed_for("forest", level)

    @classmethod
    def join_levels(cls, groups: Sequence[str], levels: Sequence[Prediction | None]) -> Prediction:
        """The answer follows the coarse one, and the probabilities multiply."""
        (coarse, *fine_levels), (group, *fine_predictions) = cls.levels(groups), levels
        assert group is not None
        probabilities = group.probabilities[:, coarse.targets]
        answer = np.unique(coarse.targets, return_index=True)[1][group.answer]
        for level, within in zip(fine_levels, fine_predictions, strict=True):
            if within is not None:
                members = np.flatnonzero(level.targets >= 0)
                probabilities[:, members] *= within.probabilities
                routed = group.answer == coarse.targets[members[0]]
                answer[routed] = members[within.answer[routed]]
        return Prediction(probabilities, answer)

    @classmethod
    def fit(
        cls, wells: Wells, settings: Any, parameters: Mapping[str, Parameters], options: FitOptions
    ) -> Self:
        from lithodask.kernels.extra_trees import grow_forest

        def grow(level: Level) -> "Forest | None":
            own, seed = level.select(wells), cls.seed_of(options, level.name)
            chosen = _scaled(parameters[level.name], options)
            arguments = level.classes, chosen, seed, options.rare_share
            return grow_forest(own.features, own.label, *arguments) if len(own) else None

        return cls(list(options.groups), [*map(grow, cls.levels(options.groups))], options.context)

    @classmethod
    def predict_candidates(
        cls,
        wells: Wells,
        queries: Wells,
        settings: Any,
        candidates: Sequence[Parameters],
        options: FitOptions,
        seed: int,
    ) -> Iterator[tuple[int, Prediction]]:
        from lithodask.kernels.extra_trees import shared_forest_probabilities

        candidates = [_scaled(each, options) for each in candidates]
        arguments = options.classes, candidates, seed, queries.features, options.rare_share
        for number, shares in shared_forest_probabilities(wells.features, wells.label, *arguments):
            yield number, Prediction.likeliest(shares)

    def predict(self, wells: Wells) -> Prediction:
        def level(forest: "Forest") -> Prediction:
            mean = forest.settled_mean if self.stops_early else forest.mean
            return Prediction.likeliest(mean(wells.features))

        return self.join_levels(self.groups, [level(own) if own else None for own in self.forests])

    def save(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> Self:
        from lithodask.kernels.forest import Forest

        return cls(**{**saved, "forests": [own and Forest(**own) for own in saved["forests"]]})
