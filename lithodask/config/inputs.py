"""Settings that say where wells, labels and tops are, and how to read them."""

import codecs
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from lithodask.config.base import Location, Many, Section, suggest

INTERVAL_COLUMNS = ["well", "field", "uwi", "api", "top", "base", "label", "formation"]


class Source(Section):
    path: Location = Field(description="A file, folder, glob or URL.")
    field: str | None = Field(None, description="The field of these wells.")
    sheet: str | None = Field(None, description="The sheet of a workbook; else all that fit.")
    encoding: str | None = Field(None, description="For text not in UTF-8, UTF-16 or cp1252.")
    columns: dict[str, str] = Field({}, description="Columns whose names are not the usual ones.")
    units: dict[str, str] = Field({}, description="Units by the file's own names; they win.")
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, where numbers such as 1,234 leave it open."
    )
    nulls: Many[str] = Field([], description="More codes or words that stand for no value.")
    ignore: Many[str] = Field([], description="Curves or columns to pass over, by their own names.")
    well_from: Literal["file", "folder", "sheet"] | None = Field(
        None, description="Name each well after its file, folder or sheet, whatever is inside."
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            return codecs.lookup(encoding).name
        except LookupError:
            raise ValueError(f"'{encoding}' is not an encoding, as gbk or cp1251 is") from None


class Input(Source):
    label: str | None = Field(None, description="The curve or column with the lithology.")


class CurveEntry(Section):
    unit: str | None = Field(None, description="The unit that a new curve is stored in.")
    units: dict[str, Annotated[float, Field(gt=0)]] = Field(
        {}, description="More units, each with its factor to the stored unit."
    )
    possible: tuple[float, float] | None = Field(
        None, description="Readings outside this range become null."
    )
    typical: tuple[float, float] | None = Field(
        None, description="The range of a well's median; it settles a missing unit."
    )
    formation_log: bool | None = Field(
        None, description="Whether it measures the rock, and so counts in finding padding."
    )

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        if any(ends and ends[0] >= ends[1] for ends in (self.possible, self.typical)):
            raise ValueError("a range is written [low, high]")
        return self


class Reading(Section):
    """The top-level settings that decide what is stored in `wells/`."""

    inputs: Many[Input] = Field(min_length=1, description="Where the logs are.")
    labels: Many[Source] = Field([], description="Interval tables: well, top, base, lithology.")
    tops: Many[Source] = Field([], description="Formation tops: well, formation, top.")
    aliases: dict[str, Many[str]] = Field({}, description="Tried before the built-in names.")
    catalogue: dict[str, CurveEntry] = Field(
        {}, description="New curves, or changes to the built-in ones, by name."
    )

    @field_validator("labels", "tops")
    @classmethod
    def _known_columns(cls, sources: list[Source]) -> list[Source]:
        for role in (role for source in sources for role in source.columns):
            if role not in INTERVAL_COLUMNS:
                raise ValueError(
                    f"columns: unknown key '{role}'; {suggest(role, INTERVAL_COLUMNS)}"
                )
        return sources
