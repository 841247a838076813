"""What the exported tables share: the units of depth, and CSV that is safe in a spreadsheet."""

import codecs
import csv
import io
import math
from collections.abc import Iterable, Sequence

METRES_IN = {"m": 1.0, "ft": 0.3048}
DECIMALS = 4


def in_unit(metres: float | None, unit: str, decimals: int = DECIMALS) -> float | None:
    """None for what is unknown."""
    if metres is None or not abs(metres) < float("inf"):
        return None
    return round(float(metres) / METRES_IN[unit], decimals) + 0.0  # never -0.0


def edge_in_unit(metres: float, unit: str) -> float | None:
    """A top or a base, rounded up the hole, so that a sample on it stays below it."""
    if math.isinf(metres):
        return None
    return math.floor(round(metres / METRES_IN[unit] * 1e6, 2)) / 1e6


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def csv_rows(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode()


def csv_file(header: Sequence[str], parts: Iterable[bytes]) -> bytes:
    """From `csv_rows`. Without the mark, Excel takes UTF-8 for a Windows code page."""
    return b"".join([codecs.BOM_UTF8, csv_rows([header]), *parts])
