"""Finding wells that share logs: one delivered twice, or a sidetrack and its upper hole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lithodask.arrays import Array, Sized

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
    def of(cls, depth: Array, values: Array) -> "Profile":
        cells, starts = np.unique((depth // _CELL).astype(np.int64), return_index=True)
        known = ~np.isnan(values)
        counts = np.add.reduceat(known, starts, dtype=np.float32)
        sums = np.add.reduceat(np.where(known, values, 0), starts)
        return cls(cells, sums / np.where(counts, counts, np.nan))

    def windows(self) -> Iterator[tuple[int, Array]]:
        """The first cell and the means of overlapping stretches, which also start after gaps."""
        is_start = (self.cells % _STRIDE == 0) | (np.diff(self.cells, prepend=-np.inf) > 1)
        for at in np.flatnonzero(is_start[: max(0, len(self.cells) - _WINDOW + 1)]):
            yield int(self.cells[at]), self.means[at : at + _WINDOW]


def _matching_pairs(windows: Array) -> Iterator[tuple[int, int]]:
    """From wells by cells by curves: the pairs that agree on most of the curves that both have."""
    from scipy.spatial import KDTree

    change = np.sqrt((np.diff(windows, axis=1) ** 2).mean(axis=1))
    usable = change > 0  # neither missing nor flat
    agreeing: Counter[tuple[int, int]] = Counter()
    for curve in range(windows.shape[2]):
        if len(wells := np.flatnonzero(usable[:, curve])) > 1:
            points = windows[wells, :, curve]
            reach = _TOLERANCE * np.sqrt(_WINDOW) * change[wells, curve]
            for one, near in zip(
                wells.tolist(), KDTree(points).query_ball_point(points, reach), strict=True
            ):
                if len(near) > 1:
                    agreeing.update((one, other) for other in wells[near].tolist() if other > one)
    for (one, other), count in agreeing.items():
        if 2 * count > (usable[one] & usable[other]).sum():
            yield one, other


def copy_groups(profiles: Sequence[Profile], identifiers: Sequence[Sequence[str]]) -> Array:
    """A number for each well, shared by wells with an identifier or a stretch of logs in common."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    by_start, window_counts = defaultdict(list), Counter[int]()
    for well, profile in enumerate(profiles):
        for start, means in profile.windows():
            by_start[start].append((well, means))
            window_counts[well] += 1
    shared: Counter[tuple[int, int]] = Counter()
    for found in by_start.values():
        wells, windows = zip(*found, strict=True)
        shared.update((wells[a], wells[b]) for a, b in _matching_pairs(np.stack(windows)))
    links = [
        pair
        for pair, count in shared.items()
        if count >= min(_ENOUGH_WINDOWS, *(window_counts[well] / 2 for well in pair))
    ]
    first_with: dict[str, int] = {}
    for well, numbers in enumerate(identifiers):
        links += [(first_with.setdefault(number, well), well) for number in numbers]
    ends = np.array(links, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(len(profiles),) * 2)
    return connected_components(graph, directed=False)[1]
