"""The array type, and the size in memory of a class that holds arrays."""

import sys
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


class Sized:
    """Counts its fields in `sys.getsizeof`, by which a cluster places work and manages memory."""

    def __sizeof__(self) -> int:
        return _size([*vars(self).values()])


def _size(part: Any) -> int:
    if isinstance(part, dict | list):
        return sum(map(_size, part.values() if isinstance(part, dict) else part))
    return getattr(part, "nbytes", None) or sys.getsizeof(part)
