"""Settings that say where wells, labels, tops and surveys are, and how to read them."""

import codecs
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from lithodask.settings import Location, Many, Section, suggest
from lithodask.wells.catalogue import CurveEntry

_WELL_ROLES = ["well", "field", "uwi", "api"]
_COORDINATES = ["x", "y", "longitude", "latitude"]
_INTERVAL = [*_WELL_ROLES, "depth", "top", "base"]
_FORMATIONS = ["formation", "formation_group"]
ROLES = {
    "inputs": [*_INTERVAL, "label", *_FORMATIONS, "tvd", "tvdss", *_COORDINATES],
    "labels": [*_INTERVAL, "label", "core"],
    "tops": [*_INTERVAL, *_FORMATIONS, *_COORDINATES],
    "surveys": [*_WELL_ROLES, "depth", "inclination", "azimuth", "tvd", "tvdss"],
    "well_heads": [*_WELL_ROLES, *_COORDINATES, "elevation"],
}
"""The keys of `columns` in each kind of entry; an input's may be curves too."""
_UPPER = BeforeValidator(lambda word: word.upper() if isinstance(word, str) else word)
_LOWER = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)


class FileSettings(Section):
    """What may be set for a whole entry, or for single files of it."""

    encoding: str | None = Field(None, description="For text not in UTF-8, UTF-16 or cp1252.")
    columns: dict[str, str] = Field({}, description="Columns whose names are not the usual ones.")
    units: dict[str, str] = Field({}, description="Units by the file's own names; they win.")
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, where numbers such as 1,234 leave it open."
    )
    nulls: Many[str] = Field([], description="More codes or words that stand for no value.")
    ignore: Many[str] = Field([], description="Curves or columns to pass over, by their own names.")
    aliases: dict[str, Many[str]] = Field(
        {}, description="As the general `aliases`, and before them."
    )
    depth_kind: Annotated[Literal["MD", "TVD", "TVDSS"] | None, _UPPER] = Field(
        None, description="What the depths measure, whatever their heading says."
    )
    neutron_matrix: Annotated[Literal["limestone", "sandstone", "dolomite"] | None, _LOWER] = Field(
        None, description="The scale of the neutron log, whatever the file says."
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            return codecs.lookup(encoding).name
        except LookupError:
            raise ValueError(f"'{encoding}' is not an encoding, as gbk or cp1251 is") from None


class SingleFile(FileSettings):
    skip: bool = Field(False, description="Pass over this file.")


class Source(FileSettings):
    path: Location = Field(description="A file, folder, glob or URL.")
    field: str | None = Field(None, description="The field of these wells.")
    sheet: str | None = Field(None, description="The sheet of a workbook; else all that fit.")
    well_from: Annotated[Literal["file", "folder", "sheet"] | None, _LOWER] = Field(
        None, description="Name each well after its file, folder or sheet, whatever is inside."
    )
    files: dict[Annotated[str, Field(pattern=r"[^./\\]")], SingleFile] = Field(
        {}, description="More settings for single files, by name or pattern."
    )

    def files_matching(self, path: str) -> list[str]:
        """The keys of `files` that match the end of a path."""
        if not self.files:
            return []
        file = PurePosixPath(path.casefold())
        ends = {key: key.casefold().replace("\\", "/") for key in self.files}
        return [k for k, end in ends.items() if f"/{file}".endswith(f"/{end}") or file.match(end)]

    def for_file(self, path: str) -> Self | None:
        """The entry with one file's own settings added; None if the file is skipped."""
        if not self.files:
            return self
        changes: dict[str, Any] = {"files": {}}
        for key in self.files_matching(path):
            if self.files[key].skip:
                return None
            own = self.files[key].model_dump(exclude_defaults=True)
            for name, value in own.items():
                general = changes.get(name, getattr(self, name))
                if isinstance(value, dict):
                    value = general | value
                changes[name] = general + value if isinstance(value, list) else value
        return self.model_copy(update=changes)


class Input(Source):
    label: str | None = Field(None, description="The curve or column with the lithology.")


class Reading(Section):
    """The top-level settings that decide what is stored in `wells/`."""

    inputs: Many[Input] = Field(min_length=1, description="Where the logs are.")
    labels: Many[Source] = Field([], description="Interval tables: well, top, base, lithology.")
    tops: Many[Source] = Field([], description="Formation tops: well, formation, top.")
    surveys: Many[Source] = Field(
        [], description="Deviation surveys: measured depth, with inclination and azimuth or TVD."
    )
    well_heads: Many[Source] = Field(
        [], description="Tables of wells, with their coordinates and the elevation of their datum."
    )
    aliases: dict[str, Many[str]] = Field({}, description="Tried before the built-in names.")
    catalogue: dict[str, CurveEntry] = Field(
        {}, description="New curves, or changes to the built-in ones, by name."
    )

    @property
    def sources(self) -> list[Source]:
        """The entries of every kind."""
        return [source for kind in ROLES for source in getattr(self, kind)]

    @model_validator(mode="after")
    def _every_setting_has_a_use(self) -> Self:
        curves = [*getattr(self, "stored_curves", ()), *self.aliases, *self.catalogue]
        for kind in ROLES:
            for number, source in enumerate(getattr(self, kind)):
                for settings in (source, *source.files.values()):
                    if fault := _useless(settings, source, kind, curves):
                        raise ValueError(f"{kind}.{number}.{fault}")
        return self


def _useless(settings: FileSettings, source: Source, kind: str, curves: list[str]) -> str | None:
    """Why one of these settings could do nothing."""
    roles = ROLES[kind]
    known = [*roles, *curves] if kind == "inputs" else roles
    for key in settings.columns:
        # A name in capitals may be a curve that only another job uses.
        may_be_curve = kind == "inputs" and key.isupper()
        if not may_be_curve and key.casefold() not in map(str.casefold, known):
            return f"columns: unknown key '{key}'; {suggest(key, known)}"
    named = set(map(str.casefold, settings.columns))
    rivals = {
        "label": getattr(source, "label", None) and "label",
        "well": source.well_from and "well_from",
        "top": "depth" in named and "columns.depth",
    }
    for role, rival in rivals.items():
        if rival and role in named:
            return f"columns.{role}: `{rival}` overrules it; give one of the two"
    for name in ("aliases", "neutron_matrix"):
        if kind != "inputs" and getattr(settings, name):
            return f"{name}: a table under `{kind}` has no curves"
    if kind == "well_heads" and (settings.depth_kind or source.well_from):
        name = "depth_kind" if settings.depth_kind else "well_from"
        return f"{name}: a table of well heads has no depths, and names a well in each row"
    return None
