"""Settings that decide a field's model. A field may have its own value for any of them."""

import copy
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from lithodask.config.electrofacies import Electrofacies
from lithodask.models import KINDS
from lithodask.models.base import ModelSettings
from lithodask.settings import Location, Many, Section, differences, located

MODEL_SUFFIX = ".lithodask"
RESERVED_COLUMNS = {
    *("field", "well", "label", "depth", "base", "padding", "formation", "well_x", "well_y"),
    *("formation_group", "bad_hole"),
}


if TYPE_CHECKING:
    ModelName = str
else:
    ModelName = Literal[*KINDS]


class Lithology(Section):
    NULLABLE = ("penalty",)

    groups: dict[str, Many[str]] = Field(
        {}, description="Each coarse class with its fine classes; the others stand alone."
    )
    rename: dict[str, str | None] = Field(
        {}, description="Label to class. Give two labels one name to merge them, or null to drop."
    )
    # It bears on no model, so it is in no dump of the settings. Read it by `Config.net_for`.
    net: Many[str] = Field(
        [], exclude=True, description="The classes or groups that count as net in the zone table."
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
        None, description="The columns or LAS header items with x and y, or longitude and latitude."
    )
    neighbours: int = Field(
        24,
        ge=0,
        le=100,
        description="How many labelled wells each well is read beside; 0 for none.",
    )
    reduced_copies: float = Field(
        0.6,
        ge=0,
        le=6,
        description="Training rows with curves or tops removed, for each complete row.",
    )
    washouts: float = Field(
        0.1,
        ge=0,
        le=1,
        description="Training rows from wells with simulated washouts, for each real row.",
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
    rare_odds: float = Field(
        1.5, ge=1, le=10, description="The factor on the odds of classes under 10% of the labels."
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


class Search(Section):
    max_samples: int = Field(
        40_000, ge=100, description="Labelled samples per field that the tree search uses."
    )
    max_training_samples: int = Field(
        200_000, ge=100, description="Labelled samples per field that the fitted models draw from."
    )

    def of(self, kind: str) -> ModelSettings:
        return getattr(self, kind)


if not TYPE_CHECKING:  # each kind of model adds its own section
    _sections = {name: (kind.Settings, kind.Settings()) for name, kind in KINDS.items()}
    Search = create_model("Search", __base__=Search, __module__=__name__, **_sections)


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
        list(KINDS),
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
        return sorted(models, key=list(KINDS).index)

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        folded = [curve.casefold() for curve in self.curves]
        for curve in self.curves:
            if curve.casefold() in RESERVED_COLUMNS or curve in ("tvd", "tvdss"):  # TVD is a curve
                raise ValueError(f"curves: '{curve}' is one of the store's own columns")
            if folded.count(curve.casefold()) > 1:
                raise ValueError(f"curves: '{curve}' is listed twice")
        if len(set(self.models)) < len(self.models):
            raise ValueError("models: a model is listed twice")
        return self


_DEFAULTS = Learning().model_dump(mode="json")


def changed_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """From `Learning` as JSON: the settings that bear on the model, and are not at their defaults.

    So a setting that a later release adds leaves every `model_id` as it is.
    """
    bearing = copy.deepcopy(settings)
    bearing["models"] = sorted(settings["models"], key=list(KINDS).index)
    bearing["outliers"].pop("flag_above", None)
    for kind in KINDS.keys() - set(settings["models"]):
        bearing["search"].pop(kind, None)
    if not settings["features"]["context"]:
        bearing["features"] = {"context": False, "mix": settings["features"]["mix"]}
    return differences(bearing, _DEFAULTS)


class NamedWell(Section):
    well: str = Field(description="The well's name, as `status` shows it.")
    field: str | None = Field(None, description="Its field, if several have a well of that name.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: object) -> object:
        return {"well": given} if isinstance(given, str | int) else given


def is_model_file(name: str) -> bool:
    return name.partition("?")[0].lower().endswith(MODEL_SUFFIX)


def _field_or_file(name: str, info: ValidationInfo) -> str:
    return located(name, info) if is_model_file(name) else name


class Interpreting(Learning):
    """With the settings that a field may have its own of, but that bear on no model."""

    electrofacies: Electrofacies = Electrofacies(enabled=None)
    pick_tops: bool = Field(
        True, description="Carry tops across to the wells of a field that have none."
    )


class FieldSettings(Interpreting):
    model_from: Annotated[str, AfterValidator(_field_or_file)] | None = Field(
        None, description="The field, or the `.lithodask` file, whose model this one borrows."
    )
    train_with: Many[str] = Field(
        [], description="Other fields whose labels it trains on too. It is scored on its own."
    )
    model_id: str | None = Field(None, description="Pins the field to one of its stored models.")

    @property
    def model_file(self) -> str | None:
        return self.model_from if is_model_file(self.model_from or "") else None

    @property
    def lender(self) -> str | None:
        """The field that `model_from` names."""
        return None if self.model_file else self.model_from
