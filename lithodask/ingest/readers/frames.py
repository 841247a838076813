"""One well's pandas DataFrame, read as a file would be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from lithodask.config.inputs import Input
from lithodask.errors import InputError
from lithodask.ingest.compose import compose_runs, with_own_units
from lithodask.ingest.readers.header import HEAD_ROWS
from lithodask.ingest.readers.workbook import typed_cells
from lithodask.ingest.runs.cells import cell_text, decimal_marks, depths
from lithodask.ingest.runs.depth import downwards, missing_depths, to_metres
from lithodask.ingest.runs.extract import extract
from lithodask.ingest.runs.layout import VERTICAL, find_layout
from lithodask.ingest.runs.rules import Needs, Rules
from lithodask.ingest.runs.run import METRES, LeftOut, Run, make_runs
from lithodask.ingest.runs.several_wells import check_well_column
from lithodask.ingest.runs.table import Notes, RawTable
from lithodask.wells.catalogue import CurveEntry
from lithodask.wells.location import COORDINATES
from lithodask.wording import listed


@dataclass(frozen=True)
class FrameWell:
    """A data frame's rows as the samples of a well."""

    samples: pd.DataFrame
    """By distinct rising depth: depth, base, the curves, padding, coordinates, tvd and tvdss."""
    sample_of_row: np.ndarray
    """For each row of the given frame, its position in `samples`; -1 if it has no depth."""
    notes: list[str]


def _raw_table(frame: pd.DataFrame) -> RawTable:
    frame = frame.reset_index(allow_duplicates=True)  # lasio gives the depth as the index

    def cells(position: int) -> pa.Array:
        column = frame.iloc[:, position]
        if column.dtype == np.float32:
            return pa.array(column.to_numpy())
        if pd.api.types.is_any_real_numeric_dtype(column):
            return pa.array(column.to_numpy(np.float64, na_value=np.nan))
        return typed_cells(column.astype(object).where(column.notna(), "").tolist())

    head = frame.head(HEAD_ROWS).to_numpy().ravel()
    headings = [cell_text(name) for name in frame.columns]
    marks = decimal_marks(cell for cell in head if isinstance(cell, str))
    return RawTable(headings, [""] * len(headings), cells, decimal=marks)


def well_from_frame(
    frame: pd.DataFrame,
    curves: Sequence[str],
    *,
    units: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    aliases: Mapping[str, Sequence[str]] | None = None,
    catalogue: Mapping[str, CurveEntry] | None = None,
    coordinates: Sequence[str] | None = None,
    utm_zone: str = "",
) -> FrameWell:
    """The keywords are the config's settings of those names. Raises InputError, as files do."""
    rules = Rules(
        Input(path="frame", units=dict(units or {}), columns=dict(columns or {})),
        Needs(tuple(curves), tuple(coordinates or ())),
        aliases=aliases or {},
        additions=catalogue or {},
    )
    table, notes = _raw_table(frame), Notes()
    layout = find_layout(table, rules, notes)
    runs = list(make_runs(extract(table, layout, rules, notes), layout, rules, "", notes))
    if len(runs) != 1:
        names = listed([run.identity.well for run in runs]) or "none"
        raise InputError(f"the frame must hold one well, and it holds {names}")
    run = runs[0]
    if isinstance(run, Run):
        if run.name_is_guess:
            check_well_column(table, layout, rules)
        run = with_own_units(run, rules.catalogue, notes)
    if isinstance(run, LeftOut):
        raise run.error
    logs = [name for name in curves if rules.catalogue.curve(name).formation_log]
    samples = compose_runs([run], logs, notes, utm_zone).to_pandas()
    samples = samples.reindex(
        columns=["depth", "base", *curves, "padding", *COORDINATES, *VERTICAL]
    )
    given = depths(table.cells(layout.roles["depth"].position), table.decimal)
    sign = downwards(given[~missing_depths(given, layout.null_codes)])
    depth = to_metres(sign * given, (run.depth_unit or METRES).factor)
    positions = pd.Index(samples["depth"]).get_indexer(depth)
    return FrameWell(samples.astype(dict.fromkeys(curves, np.float32)), positions, notes.lines())
