"""Where one neighbour's tops lie in another well, by aligning their logs. No label is read."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lithodask.arrays import Array
from lithodask.features.blocking import BlockedWell
from lithodask.features.context import FeatureSet
from lithodask.kernels.alignment import Costs, Items, cheapest_path
from lithodask.kernels.along_depth import running_mean
from lithodask.wells.logs import WellLogs

# Tops lie at breaks in the logs, so a log's shape counts for more here than its level, and a path
# is kept stiffer than one that only looks for like rock.
_COSTS = Costs(repeat=0.45, skip=0.35, jump=4.0, most=1.5)
_SHAPE_WEIGHT = 1.75
_SHAPE_LENGTH = 100.0  # metres
_MISFIT_LENGTH = 15.0  # metres
_MISFIT_WEIGHT = 3.0
_BEYOND_CHANCE = 1.2  # times as good a match as the well gets upside down
_SQUEEZED = 0.1  # of a unit's thickness in the neighbour; with less, the well lacks the unit
_WIDEST_GAP = 5.0  # metres; a top within a wider gap of the logs has no known depth


@dataclass(frozen=True)
class GivenTop:
    name: str
    level: str
    """`group` or `formation`; or `base`, where the named unit ends and no other begins."""
    depth: float
    group: str | None = None
    """That a formation belongs to."""

    @property
    def key(self) -> tuple[str, str]:
        return self.level, self.name.casefold()


def given_tops(logs: WellLogs) -> list[GivenTop]:
    """The first top of each unit that begins within the logs, from the top down."""
    formation, group = (
        np.full(len(logs.depth), "") if names is None else names
        for names in (logs.formation, logs.formation_group)
    )
    formation = np.where(formation == "", group, formation)
    ends = np.fmax(logs.depth, logs.base)
    tops: dict[tuple[str, str], GivenTop | None] = {}
    changes = (formation[1:] != formation[:-1]) | (group[1:] != group[:-1])
    for row in np.flatnonzero(np.append(True, changes)):
        depth, above, own = float(logs.depth[row]), str(formation[row - 1]), str(group[row])
        found = [GivenTop(own, "group", depth)]
        if formation[row] != own:
            found.append(GivenTop(str(formation[row]), "formation", depth, own or None))
        elif row and own in ("", group[row - 1]):
            found.append(GivenTop(above, "base", depth))
        is_seen = row > 0 and depth - ends[row - 1] < _WIDEST_GAP
        for top in found:
            tops.setdefault(top.key, top if is_seen and top.name else None)
    return [top for top in tops.values() if top]


@dataclass(frozen=True)
class WellWithTops:
    blocked: BlockedWell
    tops: list[GivenTop]

    @classmethod
    def of(cls, logs: WellLogs, chosen: FeatureSet) -> Self:
        return cls(BlockedWell.of(logs, chosen), given_tops(logs))

    @cached_property
    def items(self) -> Items:
        """Each log, and its departure from its surroundings."""
        logs, depth = self.blocked.logs.astype(np.float32), self.blocked.depth
        level = running_mean(logs.T, np.diff(depth) / _SHAPE_LENGTH, np.ones(len(depth))).T
        values = np.vstack([logs, _SHAPE_WEIGHT * (logs - level)]).astype(np.float32, order="C")
        return Items(values, np.empty((0, len(depth)), np.int16))


@dataclass(frozen=True)
class TopVotes:
    """What one alignment of a neighbour says of a well."""

    depths: dict[tuple[str, str], float]
    """By the top's key. A top beyond the well's logs, or of a unit that it lacks, is left out."""
    misfit: Array
    """For each of the well's cells; infinite where the neighbour has nothing level with it."""
    absent: set[tuple[str, str]]
    """The units that the well lacks."""


def likeness(misfit: Array) -> Array:
    """From 1 for logs that are the same, down to 0."""
    return np.exp(-_MISFIT_WEIGHT * misfit)


def correlates(well: WellWithTops, neighbour: WellWithTops) -> bool:
    """Whether they share an order of beds: any two wells of like rocks can be made to align."""
    upside_down = well.items._replace(values=np.ascontiguousarray(well.items.values[:, ::-1]))
    own, by_chance = (
        likeness(cheapest_path(items, neighbour.items, _COSTS)[1]).mean()
        for items in (well.items, upside_down)
    )
    return bool(own > _BEYOND_CHANCE * by_chance)


def _misfit(differences: Array, depth: Array) -> Array:
    steps = np.diff(depth) / _MISFIT_LENGTH
    return running_mean(differences[:, None], steps, np.ones(len(depth)))[:, 0]


def _votes(
    well: BlockedWell, neighbour: WellWithTops, own: Array, other: Array, misfit: Array
) -> TopVotes:
    """From a path: the well's cells `own` lie level with the neighbour's cells `other`."""
    cells, tops = neighbour.blocked, neighbour.tops
    given = np.array([top.depth for top in tops])
    below = np.searchsorted(cells.depth, given)
    step = np.searchsorted(other, below)  # the first that lies below each top
    at = step.clip(0, len(own) - 1)
    depths = well.depth[own[at]] + given - cells.depth[below.clip(0, len(cells.depth) - 1)]
    votes, absent = {}, set()
    for number, top in enumerate(tops):
        is_inside = 0 < step[number] < len(own) and 0 < own[at[number]] < len(well.depth) - 1
        ends = (n for n in range(number + 1, len(tops)) if below[n] > below[number] + 1)
        end = next((n for n in ends if top.level != "group" or tops[n].level == "group"), None)
        is_squeezed_out = end is not None and (
            own[at[end]] - own[at[number]] <= _SQUEEZED * (below[end] - below[number])
        )
        if is_inside and is_squeezed_out and top.level != "base":
            absent.add(top.key)
        elif is_inside:
            votes[top.key] = float(depths[number])
    # A path waits at the end of the shorter log for as long as the other goes on.
    shared = own[(other > 0) & (other < len(cells.depth) - 1)]
    if not len(shared):
        return TopVotes({}, np.full(len(well.depth), np.inf), set())
    by_cell = np.interp(well.depth, well.depth[own], misfit)
    by_cell[: shared[0]] = by_cell[shared[-1] + 1 :] = np.inf
    return TopVotes(votes, by_cell, absent)


def top_votes(well: WellWithTops, neighbour: WellWithTops) -> list[TopVotes]:
    """From two alignments, each well along the other.

    Only the first can jump a section that the well lacks, so it decides which units those are.
    """
    own, other = well.blocked, neighbour.blocked
    down, differences = cheapest_path(well.items, neighbour.items, _COSTS)
    cells = np.arange(len(down))
    first = _votes(own, neighbour, cells, down, _misfit(differences, own.depth))
    back, differences = cheapest_path(neighbour.items, well.items, _COSTS)
    cells = np.arange(len(back))
    second = _votes(own, neighbour, back, cells, _misfit(differences, other.depth))
    present = {key: depth for key, depth in second.depths.items() if key not in first.absent}
    return [first, replace(second, depths=present)]
