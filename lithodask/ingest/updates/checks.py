"""On a worker: whether a well would lose much of what is stored, or is really two wells."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.ingest.runs.table import Notes
from lithodask.ingest.updates.build import LostRuns, read_cached_runs, well_table
from lithodask.ingest.updates.changes import FEW_ROWS, MOST_ROWS_LOST, Change, WellCheck
from lithodask.ingest.updates.planned_well import PlannedWell
from lithodask.store.layout import Store
from lithodask.wells.catalogue import CurveEntry
from lithodask.wording import listed

_MOST_VALUES_LOST = 0.2
"""The share of a well's labels, formations or readings that a correction may take away."""
_LEAST_SHARED_SAMPLES = 20
_LEAST_CORRELATION = 0.7


def check_well(
    check: WellCheck, store: Store, additions: Mapping[str, CurveEntry]
) -> dict[str, Any] | LostRuns:
    """The `losses` in words, by the file's key, and two `contradicting` files or none."""
    tables = read_cached_runs(check.planned, store, additions, Notes())
    if isinstance(tables, LostRuns):
        return tables
    losses = {}
    if check.changes:
        old, new = store.wells.read(check.planned.key), well_table(check.planned, tables, Notes())
        for change in check.changes:
            if loss := _loss(old, new, change, check.planned) or _short_survey(check, change):
                losses[change.key] = loss
    return {"losses": losses, "contradicting": _contradicting(check, tables)}


def _loss(old: pa.Table, new: pa.Table, change: Change, planned: PlannedWell) -> str | None:
    """What a file has clearly lost of a well, from the stored table and the one to replace it."""
    before, kind, curves = change.before, change.now.kind, planned.curves
    own_rows = (kind == "inputs" and before.get("rows")) or len(old)

    def count(table: pa.Table, name: str) -> int:
        return len(table) - table[name].null_count if name in table.column_names else 0

    def has_fallen(name: str, share: float = _MOST_VALUES_LOST) -> bool:
        had, has = count(old, name), count(new, name)
        return had - has > max(FEW_ROWS, share * min(had, own_rows)) or had > has == 0

    columns = before.get("columns", old.column_names)
    if kind == "inputs":
        if has_fallen("depth", MOST_ROWS_LOST):
            return f"has {len(new):,} of its {len(old):,} rows"
        given = [curve for curve in curves if curve in columns and count(old, curve)]
        lost = [curve for curve in given if has_fallen(curve)]
        if lost and (lost == given or len(lost) >= max(2, len(given) / 2)):
            return f"has lost readings of {listed(lost)}"
    if kind in ("surveys", "well_heads"):
        lost = [name for name in ("tvd", "tvdss", "well_x") if has_fallen(name)]
        return f"has lost its {listed(lost)}" if lost else None
    if kind == "tops":
        had, has = (pc.count_distinct(table["formation"]).as_py() for table in (old, new))
        if had - has > max(1, _MOST_VALUES_LOST * had) or had > has == 0:
            return f"has {has} of its {had} formations"
    elif "label" in columns and has_fallen("label"):
        return f"has {count(new, 'label'):,} of its {count(old, 'label'):,} labelled samples"
    return _cut_value(old, new, change, planned) if change.now.ends_in_mid_line else None


def _short_survey(check: WellCheck, change: Change) -> str | None:
    """The hole would go straight on from the end of a survey that was cut."""
    now = check.planned.sources.get(change.key)
    if change.now.kind != "surveys" or not now:
        return None
    had, has = change.before["span"][1], now["span"][1]
    is_short = has < (1 - MOST_ROWS_LOST) * had and now["rows"] < change.before["rows"]
    return f"has a survey to {has:.0f} where it reached {had:.0f}" if is_short else None


def _cut_value(old: pa.Table, new: pa.Table, change: Change, planned: PlannedWell) -> str | None:
    """A last line with no line end is common, so only what it does to the well shows a cut."""
    line = change.now.last_line
    if line.strip() == change.before.get("last_line", "").strip():
        return None
    name = "formation" if change.now.kind == "tops" else "label"
    known = set(old[name].drop_null().unique().to_pylist())
    for word in set(new[name].drop_null().unique().to_pylist()) - known:
        rows = np.flatnonzero(pc.equal(new[name], word).fill_null(False).to_numpy())
        most_rows = 1 if change.now.kind == "inputs" else len(rows)
        is_stump = line.endswith(word) and any(whole.startswith(word) for whole in known)
        if is_stump and rows[-1] - rows[0] < most_rows:
            return f"ends in '{word}', which is only the start of a {name}"
    if change.now.kind != "inputs" or change.now.size >= (change.before.get("size") or np.inf):
        return None
    depth, at_old, at_new = np.intersect1d(old["depth"], new["depth"], return_indices=True)
    differs = np.zeros(len(depth), bool)
    for column in {"label", *planned.curves}.intersection(old.column_names):
        was, now = old[column].take(at_old), new[column].take(at_new)
        differs |= pc.coalesce(pc.not_equal(was, now), was.is_valid()).to_numpy()
    own = planned.sources.get(change.key, {}).get("pieces", ())
    ends = [end for run in planned.runs["inputs"] if run.name in own for end in run.span]
    if differs.sum() == 1 and depth[differs][0] in ends:
        return f"ends inside its row at {depth[differs][0]:.6g} m"
    return None


def _contradicting(check: WellCheck, tables: dict[str, pa.Table]) -> list[str]:
    runs = [run for run in check.planned.runs["inputs"] if run.name in check.namesakes]
    for one, other in itertools.combinations(runs, 2):
        paths = sorted({check.namesakes[one.name], check.namesakes[other.name]})
        if len(paths) == 1 or ((one.uwi or one.api) and (other.uwi or other.api)):
            continue
        curves = set(check.planned.formation_logs).intersection(one.curves, other.curves)
        verdicts = [_disagree(tables[one.name], tables[other.name], curve) for curve in curves]
        if verdicts.count(True) > verdicts.count(False):
            return paths
    return []


def _disagree(one: pa.Table, other: pa.Table, curve: str) -> bool | None:
    """Whether two runs' readings are of different rock; None if they share too few depths to say.

    Runs of one hole may differ in calibration, and at their ends, as where one is in casing.
    """
    logs = []
    for run in (one, other):
        values = run[curve].to_numpy()
        logs.append((run["depth"].to_numpy()[~np.isnan(values)], values[~np.isnan(values)]))
    (depth, values), (other_depth, other_values) = sorted(logs, key=lambda log: np.ptp(log[0]))
    if len(other_depth) < _LEAST_SHARED_SAMPLES:
        return None
    below = np.searchsorted(other_depth, depth).clip(1, len(other_depth) - 1)
    distance = np.minimum(abs(other_depth[below] - depth), abs(other_depth[below - 1] - depth))
    shared = distance <= np.median(np.diff(other_depth))
    if shared.sum() < max(_LEAST_SHARED_SAMPLES, len(depth) / 4):
        return None
    first, second = values[shared], np.interp(depth[shared], other_depth, other_values)
    apart = np.median(abs(first - second) / np.maximum(abs(first), abs(second)).clip(1e-9))
    if apart <= 0.02 or apart > 0.4:
        return bool(apart > 0.4)
    ranks = [np.unique(log, return_inverse=True)[1] for log in (first, second)]
    if not all(map(np.any, ranks)):  # a constant has no shape to compare
        return None
    return bool(np.min(np.corrcoef(ranks)) < _LEAST_CORRELATION)
