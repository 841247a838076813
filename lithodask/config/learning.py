"""Settings that decide a field's model. A field may have its own value for any of them."""

from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, field_validator, model_validator

from lithodask.config.base import Location, Many, Scalar, Section

RESERVED_COLUMNS = {
    *("field", "well", "label", "depth", "base", "padding", "formation", "well_x", "well_y")
}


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


def _check_range(ends: tuple[float, float]) -> tuple[float, float]:
    if not 0 < ends[0] <= ends[1]:
        raise ValueError("must be [low, high], both above 0")
    return ends


Count = Annotated[int, Field(ge=1)]
LogRange = Annotated[tuple[float, float], AfterValidator(_check_range)]
ModelName = Literal["extra_trees", "svm", "boosted_trees"]


class Lithology(Section):
    NULLABLE = ("penalty",)

    groups: dict[str, Many[str]] = Field(
        {}, description="Each coarse class with its fine classes; the others stand alone."
    )
    rename: dict[str, str | None] = Field(
        {}, description="Label to class. Give two labels one name to merge them, or null to drop."
    )
    penalty: Location | None = Field(
        None, description="A table of costs, true class by answer; the cheapest answer is given."
    )

    @field_validator("groups")
    @classmethod
    def _one_group_each(cls, groups: dict[str, list[str]]) -> dict[str, list[str]]:
        seen: dict[str, str] = {}
        for group, members in groups.items():
            for member in members:
                key = member.casefold() if len(member) > 5 else member  # SH and Sh may differ
                if (first := seen.setdefault(key, group)) != group:
                    raise ValueError(f"class '{member}' is in both '{first}' and '{group}'")
        return groups


class Features(Section):
    NULLABLE = ("coordinates", "mix")

    context: bool = Field(
        True, description="False: each sample's own readings only, unsmoothed, as in the papers."
    )
    coordinates: tuple[str, str] | None = Field(
        None, description="The curves, columns or LAS header items that hold x and y."
    )
    mix: dict[ModelName, Annotated[float, Field(gt=0)]] | None = Field(
        None, min_length=1, description="Each model's weight in `lithology`; tuned if unset."
    )
    smoothing: Many[Annotated[float, Field(ge=0, le=10)]] = Field(
        [0, 0.5, 3.0],
        min_length=1,
        description="Lengths in metres over which to try smoothing the probabilities.",
    )
    balance: Many[Annotated[float, Field(ge=0, le=1)]] = Field(
        [0, 0.35],
        min_length=1,
        description="How far to try discounting the training classes' shares: 0 not, 1 wholly.",
    )


class Outliers(Section):
    neighbors: Many[Annotated[int, Field(ge=1, le=200)]] = Field(
        [3, 10, 20], min_length=1, description="LOF's k to try; the `lof` column uses the largest."
    )
    contamination: Many[Annotated[float, Field(ge=0, le=0.25)]] = Field(
        [0, 0.02, 0.05], min_length=1, description="Shares of the training rows to try removing."
    )
    flag_above: float = Field(2.0, gt=1, description="The LOF above which `outlier` is true.")
    max_reference: int = Field(50_000, ge=10, description="Most reference points for a field.")


class Validation(Section):
    split: Literal["wells", "blocks", "rows"] = Field(
        "wells", description="What a fold holds out; `rows` is the papers' random split."
    )
    folds: int = Field(5, ge=2, le=100, description="How many folds, at most.")
    max_samples: int = Field(
        250_000, ge=100, description="Labelled samples to score; whole wells are drawn past it."
    )


class ForestGrid(Section):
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


class Genetic(Section):
    population: int = Field(20, ge=2, description="Genomes in a generation.")
    generations: int = Field(10, ge=1, description="Most generations, the first included.")
    stall: int = Field(
        3, ge=1, description="Stop after this many generations that gain 0.2 points or less."
    )
    max_samples: int = Field(2000, ge=10, le=20_000, description="Rows that one SVM is fitted on.")
    sigma: LogRange = Field((0.03, 32.0), description="The range of the kernel's width σ.")
    C: LogRange = Field((0.1, 1000.0), description="The range of the penalty factor.")


class Boosting(Section):
    rounds: Count = Field(100, description="Boosting rounds; each adds one tree.")
    learning_rate: float = Field(0.1, gt=0, le=1, description="Each round's weight.")
    max_depth: Count = Field(6, description="Depth of a tree.")
    max_samples: int = Field(30_000, ge=10, description="Rows that the trees are fitted on.")


class Search(Section):
    max_samples: int = Field(
        40_000, ge=100, description="Labelled samples per field that the tree search uses."
    )
    max_training_samples: int = Field(
        200_000, ge=100, description="Labelled samples per field that the fitted models draw from."
    )
    extra_trees: ForestGrid = ForestGrid()
    svm: Genetic = Genetic()
    boosted_trees: Boosting = Boosting()


class Learning(Section):
    curves: Many[str] = Field(
        ["GR", "RHOB", "NPHI", "DT", "RDEEP", "RMED", "CALI"],
        min_length=1,
        max_length=64,
        description="What the models see.",
    )
    lithology: Lithology = Lithology()
    features: Features = Features()
    outliers: Outliers = Outliers()
    models: Many[ModelName] = Field(
        ["extra_trees", "svm", "boosted_trees"],
        min_length=1,
        description="The models to fit and blend.",
    )
    validation: Validation = Validation()
    search: Search = Search()
    seed: int = Field(0, description="Every random choice derives from it.")

    @field_validator("curves", mode="before")
    @classmethod
    def _without_brackets(cls, given: object) -> object:
        return [name.strip() for name in given.split(",")] if isinstance(given, str) else given

    @field_validator("models")
    @classmethod
    def _in_one_order(cls, models: list[str]) -> list[str]:
        return sorted(models, key=get_args(ModelName).index)

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        folded = [curve.casefold() for curve in self.curves]
        for curve in self.curves:
            if curve.casefold() in RESERVED_COLUMNS:
                raise ValueError(f"curves: '{curve}' is one of the store's own columns")
            if folded.count(curve.casefold()) > 1:
                raise ValueError(f"curves: '{curve}' is listed twice")
        if len(set(self.models)) < len(self.models):
            raise ValueError("models: a model is listed twice")
        return self


class NamedWell(Section):
    well: str = Field(description="The well's name, as `status` shows it.")
    field: str | None = Field(None, description="Its field, if several have a well of that name.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: object) -> object:
        return {"well": given} if isinstance(given, str | int) else given


class FieldSettings(Learning):
    model_from: str | None = Field(None, description="The field whose model this one borrows.")
    model_id: str | None = Field(None, description="Pins the field to one of its stored models.")
