"""Settings of `lithodask compare` and `lithodask sweep`."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from lithodask.settings import Many, Section

Contender = Literal[
    "coarse_to_fine",
    "extra_trees",
    "random_forest",
    "gradient_boosting",
    "xgboost",
    "ga_svm",
    "grid_svm",
    "neural_network",
    "lithodask",
]
CONTENDERS: tuple[Contender, ...] = get_args(Contender)


class Compare(Section):
    models: Many[Contender] = Field(
        list(CONTENDERS), min_length=1, description="What to compare; xgboost needs its extra."
    )
    fields: Many[str] = Field([], description="The fields to use; all with labels if empty.")
    protocols: Many[Literal["paper", "rows", "wells"]] = Field(
        ["paper", "rows", "wells"], min_length=1, description="How test rows are chosen."
    )
    outliers: Many[Literal["lof", "none", "isolation_forest"]] = Field(
        ["lof", "none", "isolation_forest"],
        min_length=1,
        description="Every model gets the first kind of removal, and coarse_to_fine gets all.",
    )
    neighbors: int = Field(3, ge=1, le=200, description="LOF's k; the first paper's.")
    contamination: float = Field(0.05, gt=0, le=0.25, description="The share removed.")
    repeats: int = Field(5, ge=1, le=1000, description="Random 80/20 splits.")
    well_folds: int = Field(10, ge=2, description="Most folds of wells; one well each if fewer.")
    validation_curves: bool = Field(True, description="Also vary LOF's and the forests' settings.")


class Range(Section):
    low: float = Field(description="The least value.")
    high: float = Field(description="The greatest value.")
    log: bool = Field(False, description="Space the values on a log scale.")
    steps: int | None = Field(
        None, ge=2, le=1024, description="How many values: 5 in a grid, else 64."
    )

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("`low` must be below `high`, and above 0 on a log scale")
        return self


def _values_or_range(given: Any) -> Range | list[Any]:
    if isinstance(given, dict | Range):
        return Range.model_validate(given)
    if given == []:
        raise ValueError("needs at least one value")
    return given if isinstance(given, list) else [given]


_Choices = Annotated[Any, BeforeValidator(_values_or_range)]


def _dotted(given: Any) -> Any:
    """`svm: {C: 1}`, which is also what `--set` makes, means `svm.C: 1`."""
    if not isinstance(given, dict):
        return given
    flat: dict[str, Any] = {}
    for name, value in given.items():
        is_section = isinstance(value, dict) and ("." not in str(name).removeprefix("search."))
        inner = {f"{name}.{key}": own for key, own in value.items()} if is_section else {}
        flat |= _dotted(inner) or {name: value}
    return flat


def _check_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name):
        raise ValueError("must be up to 64 lower-case letters, digits, - and _")
    return name


class Sweep(Section):
    name: Annotated[str, AfterValidator(_check_name)] = Field(
        "default", description="Its folder under sweeps/."
    )
    models: Many[Contender] = Field(["coarse_to_fine"], min_length=1, description="What to try.")
    parameters: Annotated[dict[str, _Choices], BeforeValidator(_dotted)] = Field(
        {}, description="For each setting, a list of values or {low, high, log, steps}."
    )
    fields: Many[str] = Field([], description="The fields to use; all with labels if empty.")
    seeds: Many[int] = Field([], description="Each trial runs with each; `seed` if empty.")
    strategy: Literal["grid", "random", "genetic"] = Field("grid", description="How to choose.")
    trials: int | None = Field(None, ge=1, description="Most settings to try on each field.")
    minutes: float | None = Field(None, gt=0, description="Start no trial after this long.")
    population: int = Field(16, ge=2, description="Trials in a generation of the genetic strategy.")

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if self.strategy == "random" and not (self.trials or self.minutes):
            raise ValueError("the random strategy needs a budget: `trials` or `minutes`")
        return self
