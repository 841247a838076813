"""A stored model applied to one well, given as a pandas DataFrame or as a file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from lithodask.config.inputs import Input
from lithodask.config.schema import Config
from lithodask.errors import InputError, explain
from lithodask.ingest.compose import compose_runs
from lithodask.ingest.readers.files import read_file
from lithodask.ingest.readers.frames import FrameWell, well_from_frame
from lithodask.ingest.runs.rules import Needs, Rules
from lithodask.models.field_model import FieldModel
from lithodask.project.predict_well import answer_columns
from lithodask.redaction import without_secrets
from lithodask.store.files import open_location
from lithodask.store.frames import as_frame
from lithodask.store.model_files import load_model
from lithodask.store.models import StoredModel
from lithodask.wells.catalogue import built_in
from lithodask.wells.location import COORDINATES
from lithodask.wells.logs import logs_of, padding_of
from lithodask.wording import listed


def _well_table(well: FrameWell, frame: pd.DataFrame) -> pa.Table:
    table = pa.Table.from_pandas(well.samples, preserve_index=False)
    for level in ("formation", "formation_group"):
        names = np.full(len(well.samples), None)
        if level in frame:
            named = frame[level].notna().to_numpy() & (well.sample_of_row >= 0)
            names[well.sample_of_row[named]] = frame[level][named].astype(str)
        table = table.append_column(level, pa.array(names, pa.string()))
    return table


def _read_well(
    rules: Rules, curves: list[str], options: dict[str, Any], utm_zone: str
) -> tuple[pa.Table, list[str]]:
    """The samples of the one well in the file that `rules` names, and how it was read."""
    shown = without_secrets(rules.source.path)
    try:
        fs, path = open_location(rules.source.path, options)
        with fs.open(path, "rb") as file:
            contents = read_file(file, path, rules)
        if contents.left_out:
            raise contents.left_out[0].error
    except (InputError, OSError, ValueError) as error:
        raise InputError(f"cannot read {shown}: {explain(error)}") from None
    if len(names := sorted({run.identity.well for run in contents.runs})) != 1:
        raise InputError(f"{shown} must hold one well, and it holds {listed(names)}")
    logs = [name for name in curves if rules.catalogue.curve(name).formation_log]
    table = compose_runs(contents.runs, logs, contents.notes, utm_zone)
    return table, contents.notes.lines()


@dataclass(frozen=True)
class TrainedModel:
    """A field's trained model."""

    model_id: str
    curves: list[str]
    classes: list[str]
    card: dict[str, Any] = field(repr=False)
    """What it was trained on, what the searches found, and its held-out scores."""
    _fitted: FieldModel = field(repr=False)
    _config: Config = field(repr=False)
    _flag_above: float = field(repr=False)
    _notes: list[str] = field(repr=False)

    @classmethod
    def load(cls, stored: StoredModel, config: Config, for_field: str, notes: list[str]) -> Self:
        fitted = load_model(stored).model
        flag_above = config.settings_for(for_field).outliers.flag_above
        curves, classes = list(fitted.feature_set.curves), list(fitted.classes.names)
        return cls(
            stored.model_id, curves, classes, stored.card(), fitted, config, flag_above, notes
        )

    def predict(
        self,
        frame: pd.DataFrame | str | os.PathLike[str],
        *,
        units: Mapping[str, str] | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """One well's answers, on the frame's own index. `attrs["notes"]` says how it was read.

        Given a file's path, the index is the depth in metres.
        `units` and `columns` are as for an input in the config.
        """
        coordinates = self.card["settings"]["features"]["coordinates"]
        utm_zone = self.card.get("utm_zone", "")
        if utm_zone and not built_in().longitude_and_latitude(coordinates):
            coordinates = ("longitude", "latitude")
        if isinstance(frame, str | os.PathLike):
            rules = Rules(
                Input(path=os.fspath(frame), units=dict(units or {}), columns=dict(columns or {})),
                Needs(tuple(self.curves), tuple(coordinates or ())),
                aliases=self._config.aliases,
                additions=self._config.catalogue,
            )
            table, notes = _read_well(rules, self.curves, self._config.storage_options, utm_zone)
            samples = table.to_pandas().drop(columns="padding")
            answers = self.predict(samples).set_axis(pd.Index(samples["depth"]))
            answers.attrs["notes"] = self._notes + notes
            return answers
        if not isinstance(frame, pd.DataFrame):
            kind = type(frame).__name__
            raise InputError(f"predict takes a pandas DataFrame or a file's path, not a {kind}")
        if coordinates and set(COORDINATES) <= set(frame.columns):  # as `read_wells` names them
            coordinates = COORDINATES
        well = well_from_frame(
            frame,
            self.curves,
            units=units,
            columns=columns,
            aliases=self._config.aliases,
            catalogue=self._config.catalogue,
            coordinates=coordinates,
            utm_zone=utm_zone,
        )
        table = _well_table(well, frame)
        prediction = self._fitted.predict(logs_of(table, self.curves), self._flag_above)
        found = answer_columns(self._fitted, prediction, padding_of(table), self._flag_above)
        rows = pa.array(well.sample_of_row, mask=well.sample_of_row < 0)
        answers = as_frame(pa.table(found).take(rows)).set_axis(frame.index)
        answers.attrs["notes"] = self._notes + well.notes
        return answers
