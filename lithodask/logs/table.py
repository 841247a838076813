"""What every reader hands over: named columns, not yet understood."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa

from lithodask.errors import InputError


class NoLogsError(InputError):
    """A sheet, section or frame holds something else; its file may still have logs."""


@dataclass
class Notes:
    """What was done to a file. Counts add up over its wells."""

    counts: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    """Those of the notes that deserve a look."""

    def add(self, text: str, warn: bool = False) -> None:
        self.counts.setdefault(text, 0)
        if warn and text not in self.warnings:
            self.warnings.append(text)

    def count(self, text: str, number: int, warn: bool = False) -> None:
        if number:
            self.counts[text] = self.counts.get(text, 0) + int(number)
            self.add(text, warn)

    def merge(self, other: "Notes") -> None:
        for text, number in other.counts.items():
            self.add(text, text in other.warnings)
            self.count(text, number)

    def lines(self, warnings_only: bool = False) -> list[str]:
        return [
            f"{text}: {number:,}" if number else text
            for text, number in self.counts.items()
            if text in self.warnings or not warnings_only
        ]


@dataclass
class RawTable:
    headings: list[str]
    units: list[str]
    cells: Callable[[int], pa.Array]
    """A column's text or numbers, by position; only the columns that are used are asked for."""
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    """Where a row is in the file, for messages."""
    part: str = ""
    """The name of the sheet, section or frame."""
    items: dict[str, str] = field(default_factory=dict)
    """The header's values by `name_key`."""
    indexed: bool = False
    """The format says that the first column is the index."""
    index_unit: str = ""
    """The unit that the header gives the index, apart from its column's own."""
    decimal: str = ""
    """The decimal marks that the file shows."""
