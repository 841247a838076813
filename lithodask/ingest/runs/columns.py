"""A table's columns, each with its name, unit and description."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lithodask.ingest.runs.cells import numbers, without_codes
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import RawTable
from lithodask.wells.names import name_key, unit_key

_ENOUGH_TO_JUDGE = 2000


@dataclass(frozen=True)
class Column:
    position: int
    heading: str
    name: str
    plain: str
    """The key of its name without a part such as `_EDIT`."""
    unit: str
    unit_given: bool
    """The unit comes from the `units` setting."""
    description: str

    @functools.cached_property
    def keys(self) -> tuple[str, str]:
        return name_key(self.heading), name_key(self.name)

    def is_called(self, key: str) -> bool:
        return key in self.keys

    @property
    def slot(self) -> str:
        """Its name among the extracted columns; headings may repeat."""
        return f"c{self.position}"


def describe(table: RawTable, rules: Rules) -> list[Column]:
    """The columns that are not ignored."""
    catalogue = rules.catalogue
    given = {name_key(name): unit for name, unit in rules.source.units.items()}
    columns = []
    for position, (heading, stated) in enumerate(zip(table.headings, table.units, strict=True)):
        name, in_heading = catalogue.split_heading(heading)
        own = given.get(name_key(heading)) or given.get(name_key(name))
        units = (u for u in (own, stated, in_heading) if u)
        unit = next((u for u in units if unit_key(u) not in catalogue.no_units), "")
        about = table.descriptions[position] if table.descriptions else ""
        column = Column(position, heading, name, catalogue.plain_name(name), unit, bool(own), about)
        if not any(column.is_called(name_key(ignored)) for ignored in rules.source.ignore):
            columns.append(column)
    return columns


def called(columns: list[Column], keys: Sequence[str]) -> list[Column]:
    """The columns with one of these names, in the order of the names."""
    by_name: dict[str, list[Column]] = {}
    for whole_heading_first in range(2):
        for column in columns:
            by_name.setdefault(column.keys[whole_heading_first], []).append(column)
    found = filter(None, map(by_name.get, keys))
    return list(dict.fromkeys(column for namesakes in found for column in namesakes))


def readings(table: RawTable, column: Column, rules: Rules) -> np.ndarray:
    """Some of a column's numbers, evenly spread, to judge it by."""
    cells = table.cells(column.position)
    spread = cells.take(np.arange(0, len(cells), 1 + len(cells) // _ENOUGH_TO_JUDGE))
    values, _ = without_codes(numbers(spread, rules.source.decimal or table.decimal), [])
    return values[np.isfinite(values)]
