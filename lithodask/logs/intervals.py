"""Intervals of labels, laid onto a well's samples."""

import numpy as np
import pyarrow as pa

from lithodask.logs.depth import to_metres
from lithodask.logs.layout import OF_TOPS
from lithodask.logs.table import Notes


def in_metres(intervals: pa.Table, metres_per_unit: float) -> pa.Table:
    top = intervals["depth"].to_numpy()
    base = intervals["base"].to_numpy() if "base" in intervals.column_names else top * np.nan
    ends = {"depth": to_metres(top, metres_per_unit), "base": to_metres(base, metres_per_unit)}
    texts = {
        name: intervals[name] if name in intervals.column_names else pa.nulls(len(top), pa.string())
        for name in ("label", *OF_TOPS)
    }
    return pa.table(ends | texts)


def label_samples(depth: np.ndarray, intervals: pa.Table, notes: Notes) -> pa.Array:
    """The label with top <= depth < base; null in gaps and where intervals disagree."""
    intervals = intervals.filter(intervals["label"].is_valid())
    top, base = intervals["depth"].to_numpy(), intervals["base"].to_numpy()
    usable = base > top
    notes.count("label rows with no base below their top, not used", (~usable).sum(), warn=True)
    outside = usable & ((base <= depth[0]) | (top > depth[-1]))
    span = f"{depth[0]:.6g} to {depth[-1]:.6g} m"
    notes.count(f"label rows outside the logged interval of {span}", outside.sum(), warn=True)
    labels = intervals["label"].combine_chunks()
    classes = labels.dictionary_encode().indices.to_numpy()
    chosen = np.full(len(depth), -1)
    disputed = np.zeros(len(depth), bool)
    starts, stops = np.searchsorted(depth, top), np.searchsorted(depth, base)
    for row in np.flatnonzero(usable & (stops > starts)):
        covered = slice(starts[row], stops[row])
        earlier = chosen[covered]
        disputed[covered] |= (earlier >= 0) & (classes[earlier] != classes[row])
        earlier[earlier < 0] = row
    if disputed.any():
        first = f"{depth[disputed][0]:.6g} m"
        what = f"samples left unlabelled where different labels overlap, first at {first}"
        notes.count(what, disputed.sum(), warn=True)
    return labels.take(pa.array(chosen, mask=(chosen < 0) | disputed))
