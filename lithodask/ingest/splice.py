"""Several runs of one well become one table."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.ingest.runs.depth import is_present
from lithodask.ingest.runs.layout import OF_TOPS, VERTICAL
from lithodask.ingest.runs.table import Notes
from lithodask.wells.hole import HOLE_CURVES
from lithodask.wells.location import COORDINATES

_SAME_DEPTH = 1e-4
"""Metres: what rounding in an export moves a depth by."""
_GAP_STEPS = 1.5
"""Samples further apart than this many steps have a gap between them."""
_LABEL_REACH = 0.25
"""Metres: a label moves to another grid, but is not spread between scattered samples."""
_BESIDE_LOGS = (*COORDINATES, *HOLE_CURVES.values())
NOT_CURVES = ("depth", "base", "label", "formation", *OF_TOPS, *VERTICAL, *_BESIDE_LOGS)


def curves_of(samples: pa.Table) -> list[str]:
    return [name for name in samples.column_names if name not in NOT_CURVES]


class _Position:
    """Where some depths lie among a run's samples."""

    def __init__(self, run: pa.Table, depth: np.ndarray) -> None:
        own = run["depth"].to_numpy()
        step = float(np.median(np.diff(own))) if len(own) > 1 else 0.0
        above = np.searchsorted(own, depth + _SAME_DEPTH, side="right") - 1
        self.above = np.maximum(above, 0)
        self.below = np.minimum(above + 1, len(own) - 1)
        offset, span = depth - own[self.above], own[self.below] - own[self.above]
        exact = np.abs(offset) <= _SAME_DEPTH
        between = (span > 0) & (span <= _GAP_STEPS * step) & ~exact
        if "base" in run.column_names:
            exact |= (above >= 0) & (depth < run["base"].to_numpy()[self.above])
            between[:] = False
        self.below = np.where(between, self.below, self.above)
        self.share = np.divide(offset, span, out=np.zeros(len(depth)), where=between)
        self.inside = exact | between
        self.is_far = between & (np.minimum(offset, span - offset) > _LABEL_REACH + _SAME_DEPTH)

    def sample(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        """Numbers are interpolated; text is that of the nearer sample."""
        if pa.types.is_string(column.type):
            nearer = np.where(self.share > 0.5, self.below, self.above)
            return column.take(pa.array(nearer, mask=~self.inside | self.is_far))
        values = column.to_numpy()
        upper, lower = values[self.above], values[self.below]
        blended = np.where(self.inside, upper + self.share * (lower - upper), np.nan)
        return pa.chunked_array([blended.astype(values.dtype)])


def splice(runs: Sequence[pa.Table], notes: Notes) -> pa.Table:
    """Earlier runs win. A later one adds its own depths outside them, and fills their nulls."""
    if len(runs) == 1:
        return runs[0]
    logged = [run for run in runs if curves_of(run)] or list(runs)
    grids = []
    for number, run in enumerate(logged):
        depth = run["depth"].to_numpy()
        covered = np.zeros(len(depth), bool)
        for earlier in logged[:number]:
            covered |= _Position(earlier, depth).inside
        base = run["base"].to_numpy() if "base" in run.column_names else np.full_like(depth, np.nan)
        grids.append(pa.table({"depth": depth[~covered], "base": base[~covered]}))
    grid = pa.concat_tables(grids).sort_by("depth")
    columns = {name: grid[name] for name in grid.column_names}
    for run in runs:
        position = _Position(run, grid["depth"].to_numpy())
        for name in set(run.column_names) - set(grid.column_names):
            offered = position.sample(run[name])
            if name in columns:
                held = is_present(columns[name])
                differing = _differing(columns[name], offered, held & is_present(offered))
                what = f"samples where its runs disagree on {name}, the first run's value kept"
                notes.count(what, differing, warn=name not in _BESIDE_LOGS)
                offered = pc.if_else(held, columns[name], offered)
            columns[name] = offered
    return pa.table(columns)


def _differing(held: pa.ChunkedArray, offered: pa.ChunkedArray, both: np.ndarray) -> int:
    held, offered = held.filter(both), offered.filter(both)
    if pa.types.is_string(held.type):
        return pc.sum(pc.not_equal(held, offered)).as_py() or 0
    return int((~np.isclose(held.to_numpy(), offered.to_numpy(), rtol=0.05, atol=0.01)).sum())
