"""A well's answers, summed up in intervals of about the length of a core."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lithodask.arrays import Array, Sized

LENGTH = 10.0  # metres
_ROUNDING = 0.16  # metres, or about a sample, by which an end may move out to a round depth


def evenly_drawn(sizes: Array, count: int) -> Array:
    """`count` row numbers, evenly spread in proportion to the rows' sizes; some may repeat."""
    total = np.cumsum(sizes)
    return np.searchsorted(total, (np.arange(count) + 0.5) * total[-1] / count)


@dataclass(frozen=True)
class Intervals(Sized):
    """Of one or more wells, by well and then depth. Lengths are in metres."""

    well: Array
    top: Array
    base: Array
    vertical_depth: Array
    thickness: Array
    """Of its samples."""
    weight: Array
    """How many intervals it stands for, where only some of a well's were drawn."""
    shares: Array
    """Intervals by classes: the mean probability, or the share of each electrofacies."""
    doubt: Array
    """From 0 where one class is certain, to 1 where the two likeliest are level."""
    outliers: Array
    """The share of it that the training wells have nothing like."""
    labelled: Array
    """The share of it that has labels."""

    @classmethod
    def of(
        cls,
        tops: Array,
        bases: Array,
        vertical_depth: Array,
        probabilities: Array,
        is_outlier: Array,
        is_labelled: Array,
        stretch: Array | int = 0,
    ) -> Self:
        """From at least one sample of a well, in order. `probabilities` is samples by classes.

        `stretch` rises at each sample that must begin an interval, as after excluded depths.
        """
        numbers = (tops + bases) / 2 // LENGTH
        first = np.unique(numbers + stretch, return_index=True)[1]
        last, thickness = np.append(first[1:], len(tops)) - 1, bases - tops
        total = np.add.reduceat(thickness, first)

        def mean(values: Array) -> Array:
            return (np.add.reduceat(values.T * thickness, first, -1) / total).T.astype(np.float32)

        ranked = np.sort(np.pad(probabilities, [(0, 0), (1, 0)]), axis=1)
        round_top, round_base = numbers[first] * LENGTH, (numbers[first] + 1) * LENGTH
        return cls(
            well=np.zeros(len(first), int),
            top=np.where(tops[first] < round_top + _ROUNDING, round_top, tops[first]),
            base=np.where(bases[last] > round_base - _ROUNDING, round_base, bases[last]),
            vertical_depth=mean(vertical_depth),
            thickness=total,
            weight=np.ones(len(first)),
            shares=mean(probabilities),
            doubt=mean(1 - ranked[:, -1] + ranked[:, -2]),
            outliers=mean(is_outlier),
            labelled=mean(is_labelled),
        )

    def __len__(self) -> int:
        return len(self.well)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    @property
    def metres(self) -> Array:
        """That each stands for."""
        return self.thickness * self.weight

    def drawn(self, most: int) -> Self:
        """At most this many of a well's intervals with labels, and as many of those without."""
        weight = np.zeros(len(self))
        for rows in map(np.flatnonzero, (self.labelled > 0, self.labelled == 0)):
            if len(rows) <= most:
                weight[rows] = self.weight[rows]
            else:
                kept = rows[evenly_drawn(self.metres[rows], most)]
                np.add.at(weight, kept, self.metres[rows].sum() / most / self.thickness[kept])
        return replace(self, weight=weight)[weight > 0]

    @classmethod
    def joined(cls, wells: Sequence[Self]) -> Self:
        """With the wells numbered in this order."""
        whole = cls(*map(np.concatenate, zip(*(vars(w).values() for w in wells), strict=True)))
        return replace(whole, well=np.repeat(np.arange(len(wells)), [*map(len, wells)]))
