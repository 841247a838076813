"""A well's columns as text for a page, which `scripts/pages/load.js` unpacks."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithodask.arrays import Array

_DECADES = 50  # on each side of 1, which covers float32
_NO_VALUE = 1 << 24
_POWERS = 10.0 ** np.arange(-2 * _DECADES, 2 * _DECADES)


def _power(exponents: Array) -> Array:
    return _POWERS[exponents + 2 * _DECADES]


@dataclass(frozen=True)
class Rounded:
    """Numbers to the significant digits that a page shows, each as its rank among all such."""

    ranks: Array
    digits: int

    @classmethod
    def of(cls, values: Array, digits: int) -> "Rounded":
        known = np.isfinite(values)
        size, first = np.abs(values), 10 ** (digits - 1)
        size[~known | (size == 0)] = 1
        decade = np.floor(np.log10(size))
        ranks = np.rint(size * _power(digits - 1 - decade.astype(np.intp)))
        ranks += decade * (9 * first) + (_DECADES * 9 - 1) * first
        ranks *= np.sign(values)
        ranks[~known] = _NO_VALUE
        return cls(ranks.astype("<i4"), digits)

    def values(self) -> Array:
        known, first = self.ranks != _NO_VALUE, 10 ** (self.digits - 1)
        decade, figures = np.divmod(np.abs(self.ranks) * known, 9 * first)
        size = (figures + first) * _power(decade - _DECADES - self.digits + 1)
        return np.where(known, np.sign(self.ranks) * size, np.nan).astype("<f4")

    def steps(self) -> Array:
        """From each rank to the next, with the sign in the last bit: small for a smooth log."""
        steps = np.diff(self.ranks, prepend=np.int32(0))
        return (steps << 1) ^ (steps >> 31)


Columns = Mapping[str, Array | Rounded]


def packed(columns: Columns) -> dict[str, Any]:
    """A column's first bytes, then its second bytes: alike bytes deflate better."""
    deflater, parts, described = zlib.compressobj(strategy=zlib.Z_RLE), [], []
    for name, column in columns.items():
        values = column.steps() if isinstance(column, Rounded) else column
        described.append([name, values.dtype.name, getattr(column, "digits", 0)])
        for plane in values.view(np.uint8).reshape(len(values), values.itemsize).T:
            # Each has a block to itself, and so a code that suits it.
            parts += [deflater.compress(plane.tobytes()), deflater.flush(zlib.Z_BLOCK)]
    data = b"".join([*parts, deflater.flush()])
    return {"columns": described, "bytes": base64.b64encode(data).decode()}


def plain(columns: Columns) -> dict[str, Any]:
    """For the interpreter, which cannot inflate."""
    arrays = {name: c.values() if isinstance(c, Rounded) else c for name, c in columns.items()}
    return {
        "columns": [
            [name, values.dtype.name, base64.b64encode(values.tobytes()).decode()]
            for name, values in arrays.items()
        ]
    }
