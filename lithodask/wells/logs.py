"""A stored well as the arrays that models take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.arrays import Array, Sized
from lithodask.wells.classes import UNLABELLED, Classes

DELIVERED = "delivered label"
"""The column that a well has beside `label` once its labels are moved or corrected."""


@dataclass(frozen=True)
class WellLogs(Sized):
    """One well, sorted by depth, in canonical units."""

    depth: Array
    base: Array
    readings: Array
    """Samples by curves; NaN where missing or padded."""
    formation: Array | None = None
    coordinates: Array | None = None
    """Samples by x and y."""
    formation_group: Array | None = None
    vertical_depth: Array | None = None
    """Below the well's datum, so that it compares with the depth of a well with no survey."""


def logs_of(table: pa.Table, curves: Sequence[str]) -> WellLogs:
    """Padding is no measurement, so it becomes missing."""

    def numbers(*names: str) -> Array:
        return np.column_stack([table[name].to_numpy() for name in names])

    def has(name: str) -> bool:
        return name in table.column_names and table[name].null_count < len(table)

    def names(name: str) -> Array | None:
        if not has(name):
            return None
        spellings, which = spellings_of(table, name)
        return np.array([*spellings, ""])[which]

    readings = numbers(*curves).astype(np.float32)
    readings[padding_of(table)] = np.nan
    depth, vertical = table["depth"].to_numpy(), table["tvd"].to_numpy() if has("tvd") else None
    if vertical is None and has("tvdss"):  # the hole above the logs is taken as upright
        subsea = table["tvdss"].to_numpy()
        vertical = subsea + (depth - subsea)[~np.isnan(subsea)][0]
    return WellLogs(
        depth,
        table["base"].to_numpy(),
        readings,
        names("formation"),
        numbers("well_x", "well_y"),
        names("formation_group"),
        vertical,
    )


def padding_of(table: pa.Table) -> Array:
    return pc.fill_null(table["padding"], False).to_numpy()


def spellings_of(table: pa.Table, column: str = "label") -> tuple[list[str], Array]:
    """The distinct labels, and each row's place among them, or -1."""
    coded = table[column].combine_chunks().dictionary_encode()
    return coded.dictionary.to_pylist(), pc.fill_null(coded.indices, -1).to_numpy()


def class_numbers(table: pa.Table, classes: Classes) -> Array:
    spellings, which = spellings_of(table)
    return np.append(classes.numbers(spellings), np.int16(UNLABELLED))[which]


def delivered_numbers(table: pa.Table, classes: Classes) -> Array:
    """As `class_numbers`, before any edit. A class that was corrected away is one past the last."""
    if DELIVERED not in table.column_names:
        return class_numbers(table, classes)
    spellings, which = spellings_of(table, DELIVERED)
    numbers = classes.numbers(spellings)
    is_class = np.array([classes.name_of(label) is not None for label in spellings], bool)
    numbers[is_class & (numbers == UNLABELLED)] = len(classes.names)
    return np.append(numbers, np.int16(UNLABELLED))[which]
