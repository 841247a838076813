"""A stored model applied to a pandas DataFrame, by the steps that a file goes through."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from lithodask.config.schema import Config
from lithodask.learn.field_model import FieldModel
from lithodask.logs.runs import COORDINATES
from lithodask.readers.frames import FrameWell, well_from_frame
from lithodask.stages.model_files import load_model
from lithodask.stages.predict_well import answer_columns
from lithodask.stages.well_logs import logs_of, padding_of
from lithodask.store.frames import as_frame
from lithodask.store.models import StoredModel


def _well_table(well: FrameWell, frame: pd.DataFrame) -> pa.Table:
    formation = np.full(len(well.samples), None)
    if "formation" in frame:
        named = frame["formation"].notna().to_numpy() & (well.sample_of_row >= 0)
        formation[well.sample_of_row[named]] = frame["formation"][named].astype(str)
    table = pa.Table.from_pandas(well.samples, preserve_index=False)
    return table.append_column("formation", pa.array(formation, pa.string()))


@dataclass(frozen=True)
class Model:
    """A field's trained model."""

    model_id: str
    curves: list[str]
    classes: list[str]
    card: dict[str, Any] = field(repr=False)
    """What it was trained on, what the searches found, and its held-out scores."""
    _fitted: FieldModel = field(repr=False)
    _config: Config = field(repr=False)
    _flag_above: float = field(repr=False)

    @classmethod
    def load(cls, stored: StoredModel, config: Config, for_field: str) -> Self:
        fitted = load_model(stored).model
        flag_above = config.settings_for(for_field).outliers.flag_above
        curves, classes = list(fitted.recipe.curves), list(fitted.classes.names)
        return cls(stored.model_id, curves, classes, stored.card(), fitted, config, flag_above)

    def predict(
        self,
        frame: pd.DataFrame,
        *,
        units: Mapping[str, str] | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """One well's answers, on the frame's own index. `attrs["notes"]` says how it was read.

        `units` and `columns` are as for an input in the config.
        """
        coordinates = self.card["settings"]["features"]["coordinates"]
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
        )
        table = _well_table(well, frame)
        prediction = self._fitted.predict(logs_of(table, self.curves), self._flag_above)
        found = answer_columns(self._fitted, prediction, padding_of(table), self._flag_above)
        rows = pa.array(well.sample_of_row, mask=well.sample_of_row < 0)
        answers = as_frame(pa.table(found).take(rows)).set_axis(frame.index)
        answers.attrs["notes"] = well.notes
        return answers
