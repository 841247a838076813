"""What the algorithms share: the array type, and the shape of a fitted model."""

import sys
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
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


@dataclass(frozen=True)
class Votes(Sized):
    probabilities: Array
    """Samples by classes."""
    answer: Array
    """The model's own class for each sample, which need not be its likeliest."""

    @property
    def confidence(self) -> Array:
        return self.probabilities[np.arange(len(self.answer)), self.answer]


class Model(Protocol):
    """A frozen dataclass of arrays and plain values, so that `learn.packing` can store it."""

    def vote(self, features: Array) -> Votes: ...
