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


@dataclass(frozen=True)
class CoarseToFine(Sized):
    groups: list[str]
    forests: list[Forest | None]
    """One for each level; None where training had no sample of the group."""

    def vote(self, features: Array) -> Votes:
        """The answer follows the coarse forest; a probability is coarse times fine."""
        coarse, *fine_levels = levels_of(self.groups)
        assert self.forests[0] is not None
        group_shares = self.forests[0].mean(features)
        group = group_shares.argmax(axis=1)
        probabilities = group_shares[:, coarse.targets]
        answer = np.unique(coarse.targets, return_index=True)[1][group]
        for level, forest in zip(fine_levels, self.forests[1:], strict=True):
            if forest is None:
                continue
            members = np.flatnonzero(level.targets >= 0)
            shares = forest.mean(features)
            probabilities[:, members] *= shares
            routed = group == coarse.targets[members[0]]
            answer[routed] = members[shares[routed].argmax(axis=1)]
        return Votes(probabilities, answer)
