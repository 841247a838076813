"""Finding wells that share logs: one delivered twice, or a sidetrack and its upper hole."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lithodask.arrays import Array, Sized
from lithodask.features.context import FeatureSet, linearised
from lithodask.wells.logs import WellLogs

_CELL = 3.0  # metres; means over it hide rounding and the sampling step
_WINDOW = 8  # cells
_STRIDE = 4
_TOLERANCE = 0.2  # of a curve's usual change from one cell to the next
_ENOUGH_WINDOWS = 3


@dataclass(frozen=True)
class Profile(Sized):
    """A well's mean readings in cells of depth that are the same for all wells."""

    cells: Array
    means: Array
    """Cells by curves; NaN where a cell has no reading."""

    @classmethod
    def of(cls, logs: WellLogs, chosen: FeatureSet) -> "Profile":
        values = linearised(logs.readings, chosen.is_logarithmic)[:, chosen.is_of_rock]
        cells, starts = np.unique((logs.depth // _CELL).astype(np.int32), return_index=True)
        known = ~np.isnan(values)
        counts = np.add.reduceat(known, starts, dtype=np.float32)
        sums = np.add.reduceat(np.where(known, values, 0), starts)
        return cls(cells, sums / np.where(counts, counts, np.nan))

    @cached_property
    def windows(self) -> tuple[Array, Array, Array]:
        """Of overlapping stretches: the first cells, the means by curve and cell, and `_reach`.

        A stretch also starts after each gap.
        """
        is_start = (self.cells % _STRIDE == 0) | (np.diff(self.cells, prepend=-np.inf) > 1)
        starts = np.flatnonzero(is_start[: max(0, len(self.cells) - _WINDOW + 1)])
        means = self.means[starts[:, None] + np.arange(_WINDOW)].swapaxes(1, 2)
        return self.cells[starts], means, _reach(means)


def _reach(windows: Array) -> Array:
    """How far another well's means may lie from each window's; NaN where it is missing or flat."""
    change = np.sqrt((np.diff(windows) ** 2).mean(axis=-1))
    return np.where(change > 0, _TOLERANCE * np.sqrt(_WINDOW) * change, np.nan)


def are_copies(one: Profile, other: Profile) -> bool:
    """Whether enough stretches of two wells agree on most of the curves that both have."""
    (starts, windows, reach), (other_starts, other_windows, other_reach) = (
        one.windows,
        other.windows,
    )
    _, own, theirs = np.intersect1d(starts, other_starts, assume_unique=True, return_indices=True)
    reach = np.maximum(reach[own], other_reach[theirs])
    agreeing = np.linalg.norm(windows[own] - other_windows[theirs], axis=-1) <= reach
    count = (2 * agreeing.sum(axis=1) > (~np.isnan(reach)).sum(axis=1)).sum()
    return bool(count and count >= min(_ENOUGH_WINDOWS, len(starts) / 2, len(other_starts) / 2))


def _possible_copies(profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    """The pairs that agree on some curve somewhere, found without trying every pair."""
    from scipy.spatial import KDTree

    by_start = defaultdict(list)
    for well, profile in enumerate(profiles):
        for start, window in zip(*profile.windows[:2], strict=True):
            by_start[start].append((well, window))
    for found in by_start.values():
        numbers, windows = (np.array(part) for part in zip(*found, strict=True))
        for points, reach in zip(windows.swapaxes(0, 1), _reach(windows).T, strict=True):
            if (usable := ~np.isnan(reach)).sum() > 1:
                wells, points = numbers[usable].tolist(), points[usable]
                near = KDTree(points).query_ball_point(points, reach[usable])
                for one, others in zip(wells, near, strict=True):
                    yield from ((one, wells[at]) for at in others if wells[at] != one)


def copy_groups(profiles: Sequence[Profile], identifiers: Sequence[Sequence[str]]) -> Array:
    """A number for each well, shared by wells with an identifier or a stretch of logs in common."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs = {(min(pair), max(pair)) for pair in _possible_copies(profiles)}
    links = [(one, other) for one, other in pairs if are_copies(profiles[one], profiles[other])]
    first_with: dict[str, int] = {}
    for well, numbers in enumerate(identifiers):
        links += [(first_with.setdefault(number, well), well) for number in numbers]
    ends = np.array(links, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(len(profiles),) * 2)
    return connected_components(graph, directed=False)[1]
