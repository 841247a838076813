"""What every reader hands over: named columns, not yet understood."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa

from lithodask.errors import InputError
from lithodask.wells.identity import WellHeader

_MOST_STRAY_LINES = 200
_FEWEST_ROWS_FOR_A_BROKEN_ONE = 20


class NoLogsError(InputError):
    """A sheet, section or frame holds something else; its file may still have logs."""


@dataclass
class Notes:
    """What was done to a file. Counts add up over its wells."""

    counts: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    """Those of the notes that deserve a look."""
    losses: list[str] = field(default_factory=list)
    """Readings that were left out of a file that was otherwise read, each with the mend."""
    guesses: list[str] = field(default_factory=list)
    """Those of the notes that tell of a unit which the file does not state."""

    def add(self, text: str, warn: bool = False, is_guess: bool = False) -> None:
        self.counts.setdefault(text, 0)
        if is_guess and text not in self.guesses:
            self.guesses.append(text)
        if warn and text not in self.warnings:
            self.warnings.append(text)

    def count(self, text: str, number: int, warn: bool = False) -> None:
        if number:
            self.counts[text] = self.counts.get(text, 0) + int(number)
            self.add(text, warn)

    def merge(self, other: "Notes") -> None:
        for text, number in other.counts.items():
            self.add(text, text in other.warnings, text in other.guesses)
            self.count(text, number)
        self.losses += other.losses

    def lines(self, warnings_only: bool = False) -> list[str]:
        return [
            f"{text}: {number:,}" if number else text
            for text, number in self.counts.items()
            if text in self.warnings or not warnings_only
        ]


@dataclass(frozen=True)
class StrayLine:
    """A line among the data that is no row of the table."""

    row: int
    """How many rows come before it."""
    place: str
    text: str
    fault: str = ""
    """What is wrong with a line of readings; empty for a remark."""


def are_few(strays: list[StrayLine], rows: int) -> bool:
    """Whether these are accidents among so many good rows, and no sign of shifted columns."""
    among = [stray for stray in strays if stray.fault or stray.row < rows]  # a footer may be long
    if len(strays) > _MOST_STRAY_LINES or len(among) > max(3, rows // 10):
        return False
    broken = sum(bool(stray.fault) for stray in strays)
    return broken <= min(rows // _FEWEST_ROWS_FOR_A_BROKEN_ONE, 1 + rows // 1000)


@dataclass
class RawTable:
    """One sheet, section or frame of a file, as it is written."""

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
    descriptions: list[str] = field(default_factory=list)
    """Of each column, where the format has them."""
    item_units: dict[str, str] = field(default_factory=dict)
    """The units of the header's items."""
    header: WellHeader = field(default_factory=dict)
    stray_lines: Callable[[], list[StrayLine]] = list
