"""Finding wells that share logs: one delivered twice, or a sidetrack and its upper hole."""

from collections import Counter
from collections.abc import Sequence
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

    @property
    def first_rows(self) -> Array:
        """Of overlapping stretches, the windows. One also starts after each gap."""
        is_start = (self.cells % _STRIDE == 0) | (np.diff(self.cells, prepend=-np.inf) > 1)
        return np.flatnonzero(is_start[: max(0, len(self.cells) - _WINDOW + 1)])

    @cached_property
    def windows(self) -> tuple[Array, Array, Array]:
        """Their first cells, their means by curve and cell, and their `_reach`."""
        means = _windows(self.means, rows := self.first_rows)
        return self.cells[rows], means, _reach(means)


def _windows(means: Array, first_rows: Array) -> Array:
    return means[first_rows[:, None] + np.arange(_WINDOW)].swapaxes(1, 2)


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
    return _is_enough(count, len(starts), len(other_starts))


def _is_enough(agreeing: int, windows: int, other_windows: int) -> bool:
    return bool(agreeing and agreeing >= min(_ENOUGH_WINDOWS, windows / 2, other_windows / 2))


def _pairs_that_agree(wells: Array, windows: Array) -> set[tuple[int, int]]:
    """On some curve, of wells whose windows start at one cell. It does not try every pair."""
    from scipy.spatial import KDTree

    pairs = set()
    for every, reach in zip(windows.swapaxes(0, 1), _reach(windows).T, strict=True):
        if len(usable := np.flatnonzero(~np.isnan(reach))) > 1:
            points, reach, numbers = every[usable], reach[usable], wells[usable].tolist()
            tree = KDTree(points)
            for at in np.flatnonzero(tree.query_ball_point(points, reach, return_length=True) > 1):
                near = (numbers[other] for other in tree.query_ball_point(points[at], reach[at]))
                pairs |= {(min(numbers[at], n), max(numbers[at], n)) for n in near}
    return {(one, other) for one, other in pairs if one != other}


def _possible_copies(profiles: Sequence[Profile]) -> list[tuple[int, int]]:
    """The pairs that agree on some curve in enough windows."""
    own_rows, sizes = [p.first_rows for p in profiles], [len(p.cells) for p in profiles]
    counts = [*map(len, own_rows)]
    wells = np.arange(len(profiles)).repeat(counts)
    rows = np.concatenate(own_rows) + (np.cumsum(sizes) - sizes)[wells]
    starts = np.concatenate([p.cells for p in profiles])[rows]
    means, order = np.concatenate([p.means for p in profiles]), starts.argsort()
    agreeing: Counter[tuple[int, int]] = Counter()
    for level in np.split(order, np.flatnonzero(np.diff(starts[order])) + 1):
        agreeing.update(_pairs_that_agree(wells[level], _windows(means, rows[level])))
    return [(a, b) for (a, b), count in agreeing.items() if _is_enough(count, counts[a], counts[b])]


def copy_groups(profiles: Sequence[Profile], identifiers: Sequence[Sequence[str]]) -> Array:
    """A number for each well, shared by wells with an identifier or a stretch of logs in common."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs = _possible_copies(profiles)
    links = [(one, other) for one, other in pairs if are_copies(profiles[one], profiles[other])]
    first_with: dict[str, int] = {}
    for well, numbers in enumerate(identifiers):
        links += [(first_with.setdefault(number, well), well) for number in numbers]
    ends = np.array(links, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(len(profiles),) * 2)
    return connected_components(graph, directed=False)[1]
