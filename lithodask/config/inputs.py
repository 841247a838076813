"""Settings that say where wells, labels and tops are, and how to read them."""

from pydantic import Field

from lithodask.config.base import Location, Many, Section


class Source(Section):
    path: Location = Field(description="A file, folder, glob or URL.")
    field: str | None = Field(None, description="The field of these wells.")
    sheet: str | None = Field(None, description="The sheet of a workbook.")
    encoding: str | None = Field(None, description="For text not in UTF-8, UTF-16 or cp1252.")
    columns: dict[str, str] = Field({}, description="Columns whose names are not the usual ones.")
    units: dict[str, str] = Field({}, description="Units by the file's own names; they win.")


class Input(Source):
    label: str | None = Field(None, description="The curve or column with the lithology.")


class Reading(Section):
    """The top-level settings that decide what is stored in `wells/`."""

    inputs: Many[Input] = Field(min_length=1, description="Where the logs are.")
    labels: Many[Source] = Field([], description="Interval tables: well, top, base, lithology.")
    tops: Many[Source] = Field([], description="Formation tops: well, formation, top.")
    aliases: dict[str, Many[str]] = Field({}, description="Tried before the built-in names.")
