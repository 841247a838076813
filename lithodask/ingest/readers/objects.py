"""A data frame, a lasio file or a welly well as a table. Neither library is imported here."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from lithodask.errors import InputError
from lithodask.ingest.readers.header import HEAD_ROWS
from lithodask.ingest.readers.workbook import typed_cells
from lithodask.ingest.runs.cells import cell_text, decimal_marks
from lithodask.ingest.runs.table import RawTable
from lithodask.wells.names import name_key


def table_of_frame(frame: pd.DataFrame) -> RawTable:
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


def _text(value: object) -> str:
    return "" if pd.isna(value) else str(value).strip()


def _with_header(frame: pd.DataFrame, curves: list[tuple], items: list[tuple]) -> RawTable:
    """From the name, unit and description of each column, and each header item's name, unit and
    value."""
    headings, units, descriptions = ([*map(_text, part)] for part in zip(*curves, strict=True))
    return replace(
        table_of_frame(frame),
        headings=headings,
        units=units,
        descriptions=descriptions,
        indexed=True,
        items={name_key(name): _text(value) for name, _, value in items if _text(value)},
        item_units={name_key(name): _text(unit) for name, unit, _ in items},
    )


def _of_lasio(las: Any) -> tuple[RawTable, pd.DataFrame]:
    if not las.curves:
        raise InputError("the lasio file has no curves")
    index, *others = las.curves
    frame = pd.DataFrame({c.mnemonic: c.data for c in others}, pd.Index(index.data))
    curves = [(curve.original_mnemonic, curve.unit, curve.descr) for curve in las.curves]
    items = [(item.original_mnemonic, item.unit, item.value) for item in (*las.params, *las.well)]
    return _with_header(frame, curves, items), frame.rename_axis(index.mnemonic)


def _of_welly(well: Any) -> tuple[RawTable, pd.DataFrame]:
    """Curves on different depths are joined as they are: `Well.df` would resample them all."""
    logs = {name: curve for name, curve in well.data.items() if hasattr(curve, "df")}
    logs = {name: curve for name, curve in logs.items() if curve.df.shape[1] == 1}
    units = {_text(curve.index_units).lower() for curve in logs.values()} - {""}
    if not logs or len(units) > 1:
        raise InputError("the welly well must have curves, with their depths in one unit")
    frame = pd.concat({name: curve.df.iloc[:, 0] for name, curve in logs.items()}, axis=1)
    curves = [(frame.index.name or "DEPT", min(units, default=""), "")]
    curves += [(name, curve.units, curve.description) for name, curve in logs.items()]
    header = well.header.reindex(columns=["section", "mnemonic", "unit", "value"])
    header = header[header["section"].isin(["Well", "Parameter"])].sort_values("section")
    items = [*header.drop(columns="section").itertuples(index=False, name=None)]
    return _with_header(frame, curves, items), frame


def table_of(well: Any) -> tuple[RawTable, pd.DataFrame]:
    """The table of any of the three, and a frame with the same rows."""
    libraries = {kind.__module__.partition(".")[0]: kind.__name__ for kind in type(well).__mro__}
    if isinstance(well, pd.DataFrame):
        return table_of_frame(well), well
    if libraries.get("lasio") == "LASFile":
        return _of_lasio(well)
    if libraries.get("welly") == "Well":
        return _of_welly(well)
    raise InputError(
        "predict takes a pandas DataFrame or a file's path, a lasio LASFile or a welly Well, not a"
        f" {type(well).__name__}"
    )
