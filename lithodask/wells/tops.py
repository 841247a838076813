"""Tops of groups, formations and members, laid onto a well's samples."""

import functools
import itertools
import math
import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from lithodask.wells.catalogue import built_in
from lithodask.wells.names import name_key

_GROUP, _UNMARKED, _FORMATION, _MEMBER = range(4)
_LEVELS = {"member": _MEMBER, "formation": _FORMATION, "group": _GROUP}
_TOP_OR_BASE = re.compile(r"^(top|base)[\W_]|[\W_](top|base)$", re.I)


@dataclass(frozen=True)
class _Top:
    depth: float
    base: float
    """Infinite where the table gives none."""
    name: str | None
    level: int
    group: str | None
    """From a column of groups."""


def _level(*texts: str | None) -> int:
    """By the first of the texts that has a word such as `Fm.` or `Group`."""
    says = built_in().says
    marked = (level for text in texts for word, level in _LEVELS.items() if says(word, text or ""))
    return next(marked, _UNMARKED)


@functools.lru_cache(maxsize=16384)
def names_unit(typed: str, unit: str) -> bool:
    """Whether a name means a unit. `Zechstein` means `ZECHSTEIN GP.`, and `Tor Fm` no group."""

    def plain(name: str) -> str:
        words = _TOP_OR_BASE.sub("", name).replace("_", " ").split()
        return name_key("".join(word for word in words if _level(word) == _UNMARKED) or name)

    levels = {_level(name.replace("_", " ")) for name in (typed, unit)} - {_UNMARKED}
    return plain(typed) == plain(unit) and len(levels) < 2


def _with_base_picks(tops: list[_Top]) -> list[_Top]:
    """A pick such as `Tor Fm. Base` is no unit: it ends the one of that name above it."""
    kept: list[_Top] = []
    latest: dict[str, int] = {}
    for top in tops:
        unit = name_key(_TOP_OR_BASE.sub("", top.name or ""))
        pick = _TOP_OR_BASE.search(top.name or "")
        if pick and "base" in pick[0].casefold() and unit in latest:
            kept[latest[unit]] = replace(kept[latest[unit]], base=top.depth)
        else:
            latest[unit] = len(kept)
            kept.append(top)
    return kept


def _coarse_to_fine(together: list[_Top]) -> list[_Top]:
    """Of tops at one depth with no word for their level, the thicker is the group, or else the
    one in capitals, or else the first."""
    first, *rest = sorted(
        together, key=lambda top: (top.level, -top.base, not (top.name or "").isupper())
    )
    if first.level == _UNMARKED and any(top.name != first.name for top in rest) and not first.group:
        first = replace(first, level=_GROUP)
    return [first, *rest]


def _paint(depth: np.ndarray, spans: list[tuple[float, float, str | None]]) -> pa.Array:
    """The name of the last span with top <= depth < base."""
    chosen = np.full(len(depth), -1)
    for number, (top, base, _) in enumerate(spans):
        chosen[np.searchsorted(depth, top) : np.searchsorted(depth, base)] = number
    names = pa.array([name for *_, name in spans], pa.string())
    return names.take(pa.array(chosen, mask=chosen < 0))


def _ends(tops: list[_Top]) -> list[float]:
    """Each one's base, or else the next top below it among these."""
    depths = np.array([*(top.depth for top in tops), math.inf])
    below = depths[np.searchsorted(depths, depths[:-1], side="right")]
    return [t.base if t.base < math.inf else end for t, end in zip(tops, below, strict=True)]


def formations_of_samples(depth: np.ndarray, table: pa.Table) -> dict[str, pa.Array]:
    """`formation`, the finest unit that each sample is in, and `formation_group`.

    A group reaches to its base or else to the next group, and any other unit to its base or else
    to the next top of any level. `table` has depth, base, label and the columns OF_TOPS.
    """
    rows = zip(*table.sort_by("depth").to_pydict().values(), strict=True)
    tops = [
        _Top(top, base if base > top else math.inf, name or group, _level(level, name), group)
        for top, base, name, group, level in rows
    ]
    by_depth = itertools.groupby(_with_base_picks(tops), lambda top: top.depth)
    tops = [top for _, together in by_depth for top in _coarse_to_fine(list(together))]
    groups = [top for top in tops if top.level == _GROUP]
    ends = dict(zip(tops, _ends(tops), strict=True)) | dict(zip(groups, _ends(groups), strict=True))
    of_group = [top for top in tops if top.group or top.level == _GROUP]
    return {
        "formation": _paint(depth, [(top.depth, ends[top], top.name) for top in tops]),
        "formation_group": _paint(depth, [(t.depth, ends[t], t.group or t.name) for t in of_group]),
    }


def zone_intervals(table: pa.Table) -> list[list]:
    """Top, base, formation and group of each stretch that the same tops name, from the top down.

    The base is None where nothing ends it.
    """
    edges = np.unique([table["depth"].to_numpy(), table["base"].to_numpy()])
    edges = edges[np.isfinite(edges)]
    names = zip(
        *(own.to_pylist() for own in formations_of_samples(edges, table).values()), strict=True
    )
    runs = itertools.groupby(zip(edges.tolist(), names, strict=True), lambda edge: edge[1])
    starts = [*(next(run) for _, run in runs), (None, ())]
    return [[top, base, *own] for (top, own), (base, _) in itertools.pairwise(starts) if any(own)]
