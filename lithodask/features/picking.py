"""Picking a well's tops from where its neighbours' tops align."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lithodask.arrays import Array
from lithodask.features.blocking import CELL, BlockedWell
from lithodask.features.neighbours import nearness_of
from lithodask.features.top_votes import (
    GivenTop,
    TopVotes,
    WellWithTops,
    correlates,
    likeness,
    top_votes,
)

NEIGHBOURS = 24
_NEAREST = 6  # a well that correlates with none of these gets no tops
_AGREEING = 12.0  # metres apart at which two votes support each other by half
_DOUBT = 0.6  # a weight against every top, so that one poor match is no evidence
_CLEAR = 0.095
_LIKELY = 0.07
_IN_ORDER = 0.9  # the share of neighbours that must agree that one top lies above another

Key = tuple[str, str]


@dataclass(frozen=True)
class Pick:
    top: GivenTop
    """The nearest neighbour's, at its depth in this well."""
    support: float
    """How far the neighbours that reach this level put the top there, from 0 to 1."""
    widening: float = 1.0
    """The factor on its uncertainty, where the field's picks are worse than usual."""

    @property
    def is_clear(self) -> bool:
        return self.support >= _CLEAR

    @property
    def uncertainty(self) -> float:
        """Metres within which four such tops in five lie: a fit to the errors on real wells."""
        return self.widening * max(CELL, 0.9 * self.support**-2.6)


@dataclass(frozen=True)
class _Ballot:
    """All votes for one top."""

    top: GivenTop
    depths: Array
    weights: Array
    supports: Array
    """For the top lying at each vote's depth."""

    def pick(self, above: float = -np.inf, below: float = np.inf) -> Pick | None:
        """The best supported depth between these two."""
        allowed = (self.depths > above) & (self.depths < below)
        if not allowed.any():
            return None
        best = np.where(allowed, self.supports, -1).argmax()
        close = allowed & (np.abs(self.depths - self.depths[best]) <= _AGREEING / 2)
        depth = np.quantile(
            self.depths[close], 0.5, weights=self.weights[close], method="inverted_cdf"
        )
        return Pick(replace(self.top, depth=float(depth)), float(self.supports[best]))


def _ballots(
    well: BlockedWell,
    neighbours: Sequence[WellWithTops],
    votes: Sequence[Sequence[TopVotes]],
    nearness: Array,
) -> list[_Ballot]:
    tops: dict[Key, GivenTop] = {}
    cast = defaultdict(list)
    reaching = np.zeros(len(well.depth))
    for neighbour, own, near in zip(neighbours, votes, nearness, strict=True):
        tops = {top.key: top for top in neighbour.tops} | tops
        for each in own:
            weights = near * likeness(each.misfit)
            reaching += weights
            for key, depth in each.depths.items():
                if weight := weights[well.cells_at(np.array(depth))]:
                    cast[key].append((depth, weight))
    ballots = []
    for key, pairs in cast.items():
        depths, weights = np.array(pairs).T
        agreeing = 1 / (1 + np.abs(depths[:, None] - depths) / _AGREEING) @ weights
        supports = agreeing / (
            np.maximum(reaching[well.cells_at(depths)], weights.sum()) + _DOUBT * nearness.max()
        )
        ballots.append(_Ballot(tops[key], depths, weights, supports))
    return ballots


def _lies_above(neighbours: Sequence[WellWithTops]) -> set[tuple[Key, Key]]:
    """The pairs of tops whose order the neighbours agree on, the upper first."""
    above = Counter(
        (upper.key, lower.key)
        for neighbour in neighbours
        for number, upper in enumerate(neighbour.tops)
        for lower in neighbour.tops[number + 1 :]
    )
    return {pair for pair, n in above.items() if n >= _IN_ORDER * (n + above[pair[::-1]])}


def _in_order(
    ballots: Sequence[_Ballot], lies_above: set[tuple[Key, Key]], cell: float
) -> list[Pick]:
    """The best supported tops go first, and leave each of the others its place in the order."""
    picks: list[Pick] = []
    for ballot in sorted(ballots, key=lambda each: (-each.supports.max(), each.top.key)):
        top, above, below = ballot.top, -np.inf, np.inf
        for other in (pick.top for pick in picks):
            # A group and its first formation share a top, which two units of one level cannot.
            room = -cell if (other.level == "group") != (top.level == "group") else cell / 2
            if (other.key, top.key) in lies_above:
                above = max(above, other.depth + room)
            elif (top.key, other.key) in lies_above:
                below = min(below, other.depth - room)
        if (pick := ballot.pick(above, below)) and pick.support >= _LIKELY:
            gaps = [(abs(p.top.depth - pick.top.depth), p.top) for p in picks]
            level = [other for gap, other in gaps if gap <= cell]
            if any((other.level == "group") == (top.level == "group") for other in level):
                continue
            depth = level[0].depth if level else pick.top.depth
            picks.append(replace(pick, top=replace(top, depth=depth)))
    return sorted(picks, key=lambda pick: (pick.top.depth, pick.top.level != "group"))


def pick_tops(
    well: WellWithTops, neighbours: Sequence[WellWithTops], distances: Array
) -> list[Pick]:
    """From the top down. Those that are not clear only show where the unit above may end.

    The neighbours come nearest first; an unknown distance is NaN. The well's own tops are not read.
    """
    if not any(correlates(well, neighbour) for neighbour in neighbours[:_NEAREST]):
        return []
    votes = [top_votes(well, neighbour) for neighbour in neighbours]
    ballots = _ballots(well.blocked, neighbours, votes, nearness_of(distances))
    return _in_order(ballots, _lies_above(neighbours), well.blocked.thickness)
