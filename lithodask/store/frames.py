"""The store's tables as pandas frames."""

import pandas as pd
import pyarrow as pa

_MAY_BE_NULL = ("bad_hole", "formation_picked")
"""As plain truth values, Dask would turn their nulls into false."""


def as_frame(table: pa.Table) -> pd.DataFrame:
    """Maps stay in Arrow: as Python objects they would cost more than all other columns."""
    frame = table.to_pandas(types_mapper=lambda t: pd.ArrowDtype(t) if pa.types.is_map(t) else None)
    return frame.astype({name: "boolean" for name in _MAY_BE_NULL if name in frame})
