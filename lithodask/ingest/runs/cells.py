"""Cells become numbers or text, the same way for every format."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.wells.names import is_null_code, tidy

# Marks that travel with the numbers, so that each well of a table counts its own.
WORD = math.inf
"""A cell such as `#N/A` or `ERR`: no reading."""
UNREADABLE = -math.inf
"""A cell such as `12.5.3` or `>2000`: perhaps a reading."""

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
_NO_VALUE = re.compile(r"-*|nan?|n/a|\(?null\)?|none|#[\w/]+[!?]?|[+-]?(1\.#\w+|inf(inity)?)", re.I)
_NEGATIVE_CODES = [
    *(-(nines + end) for nines in (999, 9999, 99999, 999999) for end in (0, 0.25, 0.9, 0.99)),
    *(-32767, -32768, -9999999),
]
_POSITIVE_CODES = (999.25, 9999, 9999.25, 9999.99, 99999, 99999.25, 999999)


def says_nothing(text: str) -> bool:
    return bool(_NO_VALUE.fullmatch(text))


def decimal_marks(cells: Iterable[str]) -> str:
    """The marks that some cell can only be using as its decimal mark."""
    marks = set()
    for cell in map(str.strip, cells):
        found = re.fullmatch(r"[+-]?[\d\s'\u2019.,]*([.,])\d+([eE][+-]?\d+)?", cell)
        if found and cell.count(found[1]) == 1 and not _EITHER_WAY.fullmatch(cell):
            marks.add(found[1])
    return "".join(sorted(marks))


def is_either_way(text: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(text))


def to_number(text: str, marks: str = ",.") -> float:
    """NaN for an empty cell. `marks` settles 1,234 and 1.234."""
    text = unicodedata.normalize("NFKC", tidy(text))
    text = text.replace("\N{MINUS SIGN}", "-").replace("–", "-")
    if not text:
        return math.nan
    if _EITHER_WAY.fullmatch(text):
        mark = text[-4]
        if not marks and mark == ",":
            return UNREADABLE
        if marks and mark not in marks:
            text = text.replace(mark, "")
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    spelled = re.sub(r"(?<=\d)[dD](?=[+-]\d)", "e", text.replace(",", "."))  # Fortran's 1.5D+03
    if _PLAIN.fullmatch(spelled):
        return float(spelled)
    return WORD if says_nothing(text) or not re.search(r"\d", text) else UNREADABLE


def is_number(text: str) -> bool:
    return math.isfinite(to_number(text))


def numbers(cells: pa.Array, marks: str = "", nulls: Sequence[str] = ()) -> np.ndarray:
    """A column as float64, with NaN, WORD and UNREADABLE where it has no number."""
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        return _cast(cells)
    cells = cells.cast(pa.string())
    if marks != ",":
        try:
            return _cast(cells)
        except pa.ArrowInvalid:
            pass
    # Arrow converts the ordinary cells; each distinct odd one is looked at once.
    cells = pc.utf8_trim_whitespace(cells)
    mark = "," if marks == "," else r"\."
    ordinary = pc.match_substring_regex(cells, rf"^-?[0-9]+({mark}[0-9]+)?$").fill_null(False)
    values = _cast(pc.replace_substring(pc.if_else(ordinary, cells, None), ",", "."))
    odd = pc.invert(ordinary)
    encoded = cells.filter(odd).fill_null("").dictionary_encode()
    texts = encoded.dictionary.to_pylist()
    marks = marks or decimal_marks(texts)
    found = np.array([WORD if text in nulls else to_number(text, marks) for text in texts])
    values[odd.to_numpy(zero_copy_only=False)] = found[encoded.indices.to_numpy()]
    return values


def depths(cells: pa.Array, marks: str = "", nulls: Sequence[str] = ()) -> np.ndarray:
    """As `numbers`, but single precision's 1500.1 does not become 1500.0999755859375."""
    if pa.types.is_float32(cells.type):
        cells = cells.cast(pa.string()).cast(pa.float64())
    return numbers(cells, marks, nulls)


def _cast(cells: pa.Array) -> np.ndarray:
    values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False, writable=True)
    values[values == UNREADABLE] = WORD
    return values


def without_codes(values: np.ndarray, declared: Sequence[float]) -> tuple[np.ndarray, int]:
    """NaN for every null code and word, and how many of them the file did not declare."""
    values = values.copy()
    for code in declared:
        values[values == code] = np.nan
    suspects = np.flatnonzero((values >= 999) | (values <= -999))
    if not len(suspects):
        return values, 0
    # A binary file may hold a code in single precision.
    found = np.clip(values[suspects], -1e30, 1e30).astype(np.float32)
    is_huge = np.abs(found) >= 1e29
    # 9999 is a possible resistivity: it is a code only where no reading lies above it.
    highest = found[~is_huge].max(initial=0)
    codes = [*declared, *_NEGATIVE_CODES]
    codes += [code for code in _POSITIVE_CODES if np.float32(code) == highest]
    coded = suspects[is_huge | np.isin(found, np.clip(codes, -1e30, 1e30).astype(np.float32))]
    values[coded] = np.nan
    return values, len(coded)


def cell_text(value: object) -> str:
    """A typed cell as its owner sees it: 42.0 is `42`."""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    return "" if value is None else tidy(str(value))


def texts(cells: pa.Array, as_labels: bool = False, nulls: Sequence[str] = ()) -> pa.Array:
    """A column as trimmed text, null where it is empty."""
    if pa.types.is_null(cells.type) or pa.types.is_float32(cells.type):
        cells = cells.cast(pa.string())
    encoded = cells.dictionary_encode()
    names = [cell_text(value) for value in encoded.dictionary.to_pylist()]
    # An export puts an apostrophe before text that a spreadsheet would run.
    names = [re.sub(r"^'(?=[=+@-])", "", name) for name in names]
    if as_labels:
        codes = {to_number(code) for code in nulls if is_number(code)}
        names = ["" if name in nulls else _label(name, codes) for name in names]
    return pa.array([name or None for name in names], pa.string()).take(encoded.indices)


def _label(text: str, codes: set[float]) -> str:
    if is_number(text):
        if to_number(text) in codes:
            return ""
        # Exports write the code 65000 as 65000.000 or 6.5E+04; 007 and 1.10 stay as they are.
        if re.fullmatch(r"[+-]?\d+([.,]0*|[.,]\d+[eE][+-]?\d+)", text):
            text = cell_text(float(text.replace(",", ".")))
    return "" if says_nothing(text) or is_null_code(text) else text
