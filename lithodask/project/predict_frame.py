"""A trained model applied to one well in this process: a data frame, an object or a file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import pandas as pd
import pyarrow as pa

from lithodask.config.model_file import ReaderSettings
from lithodask.config.schema import Config
from lithodask.ingest.runs.layout import FORMATIONS
from lithodask.ingest.runs.rules import Kind
from lithodask.ingest.single_well import SingleWell, WellReader
from lithodask.models.field_model import FieldModel
from lithodask.project.predict_well import answer_columns
from lithodask.project.reading import missing_inputs, reader_settings
from lithodask.project.summary import NO_BETTER, is_no_better
from lithodask.store.frames import as_frame
from lithodask.store.model_archive import ModelArchive
from lithodask.store.model_files import LoadedModel, load_model, model_in
from lithodask.store.models import StoredModel
from lithodask.wells.identity import number_key
from lithodask.wells.logs import logs_of, padding_of

Table: TypeAlias = pd.DataFrame | str | os.PathLike[str]


def _identifiers(well: SingleWell, card: dict[str, Any]) -> list[str]:
    """As `identifiers_for` gives them for a stored well."""
    named, field = well.identity, card.get("trained_in", card["field"])
    return [f"{field}/{named.well}", *(number_key(n) for n in (named.uwi, named.api) if n)]


@dataclass(frozen=True)
class TrainedModel:
    """A field's trained model."""

    model_id: str
    curves: list[str]
    classes: list[str]
    card: dict[str, Any] = field(repr=False)
    """What it was trained on, what the searches found, and its held-out scores."""
    _fitted: FieldModel = field(repr=False)
    _reader: WellReader = field(repr=False)
    _notes: list[str] = field(repr=False)

    @classmethod
    def _of(
        cls, loaded: LoadedModel, reading: ReaderSettings, options: dict[str, Any], notes: list[str]
    ) -> Self:
        fitted, card = loaded.model, loaded.card
        reader = WellReader(reading, card.get("utm_zone", ""), options)
        curves, classes = list(fitted.feature_set.curves), list(fitted.classes.names)
        return cls(card["model_id"], curves, classes, card, fitted, reader, notes)

    @classmethod
    def load(cls, stored: StoredModel, config: Config, for_field: str, notes: list[str]) -> Self:
        loaded = load_model(stored)
        reading = reader_settings(config, for_field, loaded.card)
        return cls._of(loaded, reading, config.storage_options, notes)

    @classmethod
    def open(cls, location: str) -> Self:
        """From a file of `export --format model`."""
        archive = ModelArchive(location)
        card, reading = archive.card, ReaderSettings.model_validate(archive.card["reading"])
        notes = [f"its model, {card['model_id']}, is {NO_BETTER}"] * is_no_better(card["held_out"])
        return cls._of(model_in(archive.files(), card), reading, {}, notes)

    def _notes_on(self, well: SingleWell) -> list[str]:
        samples = well.samples
        present = [name for name in samples.column_names if samples[name].null_count < len(samples)]
        named = {unit for level in FORMATIONS for unit in samples[level].unique().to_pylist()}
        missing = missing_inputs(self._fitted.feature_set, self.card, present, named - {None})
        return [*self._notes, *well.notes, *missing]

    def predict(
        self,
        frame: Any,
        *,
        units: Mapping[str, str] | None = None,
        columns: Mapping[str, str] | None = None,
        tops: Table | Mapping[str, float] | None = None,
        surveys: Table | None = None,
        well_heads: Table | None = None,
        well: str | None = None,
    ) -> pd.DataFrame:
        """One well's answers. `attrs["notes"]` says how it was read, and what it lacks.

        The well is a pandas DataFrame, a lasio LASFile or a welly Well, whose index the result
        has; or a file's path, and then the index is the depth in metres. The keywords are as the
        config's settings of those names. Tops may also be a mapping from formation to depth.
        `well` is the name under which the tables have it, if it does not give that itself.
        """
        own = {"units": dict(units or {}), "columns": dict(columns or {})}
        tables: dict[Kind, Any] = {"tops": tops, "surveys": surveys, "well_heads": well_heads}
        tables = {kind: table for kind, table in tables.items() if table is not None}
        found = self._reader.read(frame, own, tables, well)
        table, flag_above = found.samples, self._reader.reading.flag_above
        prediction = self._fitted.predict(
            logs_of(table, self.curves), flag_above, _identifiers(found, self.card)
        )
        answers = pa.table(answer_columns(self._fitted, prediction, padding_of(table), flag_above))
        rows = pa.array(found.sample_of_row, mask=found.sample_of_row < 0)
        result = as_frame(answers.take(rows)).set_axis(found.index)
        result.attrs["notes"] = self._notes_on(found)
        return result
