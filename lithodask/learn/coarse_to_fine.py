"""One forest for the coarse classes, and one for the fine classes of each group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lithodask.learn.arrays import Array, Sized, Votes
from lithodask.learn.forest import Forest

COARSE = "coarse"


@dataclass(frozen=True)
class Level:
    """One forest's task."""

    name: str
    targets: Array
    """For each class, what this forest should answer, or -1 where it has no say."""

    @property
    def classes(self) -> int:
        return int(self.targets.max()) + 1


def levels_of(groups: Sequence[str]) -> list[Level]:
    """The coarse level, then a fine one for each group of several; `groups` has each class's."""
    names = list(dict.fromkeys(groups))
    coarse = np.array([names.index(group) for group in groups])
    levels = [Level(COARSE, coarse)]
    for number, name in enumerate(names):
        member = coarse == number
        if member.sum() > 1:
            levels.append(Level(f"fine {name}", np.where(member, np.cumsum(member) - 1, -1)))
    return levels


def route(groups: Sequence[str], shares: Sequence[Array | None]) -> Votes:
    """From each level's shares: the answer follows the coarse one, and probabilities multiply."""
    (coarse, *fine_levels), (group_shares, *fine_shares) = levels_of(groups), shares
    assert group_shares is not None
    group = group_shares.argmax(axis=1)
    probabilities = group_shares[:, coarse.targets]
    answer = np.unique(coarse.targets, return_index=True)[1][group]
    for level, within in zip(fine_levels, fine_shares, strict=True):
        if within is not None:
            members = np.flatnonzero(level.targets >= 0)
            probabilities[:, members] *= within
            routed = group == coarse.targets[members[0]]
            answer[routed] = members[within[routed].argmax(axis=1)]
    return Votes(probabilities, answer)


@dataclass(frozen=True)
class CoarseToFine(Sized):
    groups: list[str]
    forests: list[Forest | None]
    """One for each level; None where training had no sample of the group."""

    def vote(self, features: Array) -> Votes:
        return route(self.groups, [f.mean(features) if f else None for f in self.forests])
