"""Settings of electrofacies. They bear on no lithology model."""

from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from lithodask.settings import Section

MOST_ELECTROFACIES = 40
_Number = Annotated[int, Field(ge=1, le=MOST_ELECTROFACIES)]
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Electrofacies(Section):
    NULLABLE = ("enabled",)

    enabled: bool | None = Field(
        None, description="Unset: for a field with no labels and no model, or given a setting here."
    )
    count: int | None = Field(
        None, ge=2, le=MOST_ELECTROFACIES, description="How many; chosen from the logs if unset."
    )
    fit: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)] | None = Field(
        None, description="The id of the fit that `names` belong to."
    )
    names: dict[_Number, _Name | None] = Field(
        {}, description="The lithology of each electrofacies, by number."
    )

    @model_validator(mode="before")
    @classmethod
    def _given_is_asked_for(cls, given: Any) -> Any:
        """`electrofacies: true` stands for `{enabled: true}`, and so does any other setting."""
        if isinstance(given, bool | str):
            return {"enabled": given}
        return {"enabled": True} | given if isinstance(given, dict) else given

    @field_validator("names", mode="before")
    @classmethod
    def _keys_are_numbers(cls, given: Any) -> Any:
        keys = [str(key).strip() for key in given] if isinstance(given, dict) else [""]
        if not all(map(str.isdecimal, keys)) or len({*map(int, keys)}) < len(keys):
            raise ValueError(
                "give each electrofacies' number once, then a colon, a space and its name, as in"
                ' {1: Sandstone, 2: "Shale, silty"}'
            )
        return given

    @model_validator(mode="after")
    def _names_have_a_fit(self) -> Self:
        if bool(self.names) != bool(self.fit):
            raise ValueError(
                "give `names` and `fit` together: the report and `lithodask status` show the id of"
                " the fit, and its numbers mean nothing in another"
            )
        return self
