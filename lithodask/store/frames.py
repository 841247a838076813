"""The store's tables as pandas frames."""

import pandas as pd
import pyarrow as pa


def as_frame(table: pa.Table) -> pd.DataFrame:
    """Maps stay in Arrow: as Python objects they would cost more than all other columns."""
    return table.to_pandas(types_mapper=lambda t: pd.ArrowDtype(t) if pa.types.is_map(t) else None)
