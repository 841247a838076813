"""Labelled intervals with their mean logs, and which of them are most like another interval."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.kernels.along_depth import cells
from lithodask.wells.logs import WellLogs

LONGEST = 10.0
"""Metres. A thicker bed counts as several intervals, since its logs may change along it."""
_UNMATCHED = 0.5  # the difference that a curve counts for where the labelled interval lacks it


def mean_logs(scaled: Array, starts: Array) -> Array:
    """Of the stretches of samples that begin at these rows; NaN where a curve has no reading."""
    counts = np.add.reduceat(~np.isnan(scaled), starts, dtype=np.float32)
    return np.add.reduceat(np.nan_to_num(scaled), starts) / np.where(counts, counts, np.nan)


@dataclass(frozen=True)
class LabelledIntervals(Sized):
    """Those of one well. Each array has a row for each."""

    top: Array
    base: Array
    label: Array
    means: Array

    @classmethod
    def of(cls, logs: WellLogs, scaled: Array, label: Array) -> Self:
        """From each sample's `scaled` readings, and its label's number, or -1."""
        thickness = cells(logs.depth, logs.base)[1]
        base = np.where(logs.base > logs.depth, logs.base, logs.depth + thickness)
        is_apart = logs.depth[1:] - base[:-1] > thickness[:-1]
        is_top = np.append(True, is_apart | (np.diff(label) != 0))
        piece = (logs.depth - logs.depth[is_top][np.cumsum(is_top) - 1]) // LONGEST
        starts = np.flatnonzero(is_top | np.append(False, np.diff(piece) != 0))
        ends, kept = np.append(starts[1:], len(label)) - 1, label[starts] >= 0
        columns = logs.depth[starts], base[ends], label[starts], mean_logs(scaled, starts)
        return cls(*(column[kept] for column in columns))

    def nearest(self, means: Array) -> tuple[int, float] | None:
        """The interval most like these mean logs, and the root mean square of their differences.

        None if no interval has half of the curves that `means` has.
        """
        gaps = (self.means - means)[:, ~np.isnan(means)]
        usable = np.flatnonzero(2 * (~np.isnan(gaps)).sum(axis=1) >= max(1, gaps.shape[1]))
        if not len(usable):
            return None
        differences = np.sqrt((np.nan_to_num(gaps[usable], nan=_UNMATCHED) ** 2).mean(axis=1))
        return int(usable[differences.argmin()]), float(differences.min())
