"""Caps on rows that keep rare classes."""

from dataclasses import dataclass

import numpy as np

from lithodask.arrays import Array

RARE_CLASS_SHARE = 0.05


def rare_share_for(context: bool) -> float:
    """On own readings alone rare classes overlap the rest, and more of them would cost accuracy."""
    return RARE_CLASS_SHARE if context else 0.01


def shared_cap(cap: int, first: int, second: int) -> tuple[int, int]:
    """The rows that each of two sets may have: half of `cap`, and what the other leaves."""
    return cap - min(second, cap // 2), cap - min(first, cap - cap // 2)


def class_quotas(counts: Array, cap: int, rare_share: float = RARE_CLASS_SHARE) -> Array:
    """Rows to take of each class: in proportion, but at least `rare_share` of `cap`, or all."""
    if counts.sum() <= cap:
        return counts
    floor = np.minimum(counts, max(1, cap * min(rare_share, 0.5 / np.count_nonzero(counts))))
    lifted = np.zeros(len(counts), bool)
    while True:
        rate = (cap - floor[lifted].sum()) / max(1, counts[~lifted].sum())
        short = ~lifted & (rate * counts < floor)
        if not short.any():
            return np.where(lifted, floor, rate * counts + 1e-6).astype(int)
        lifted |= short


@dataclass(frozen=True)
class ClassSampler:
    """Draws many capped sets of rows, without replacement, from one set of labels."""

    members: list[Array]
    quotas: Array

    @classmethod
    def of(cls, labels: Array, cap: int, rare_share: float = RARE_CLASS_SHARE) -> "ClassSampler":
        counts = np.bincount(labels)
        members = np.split(np.argsort(labels, kind="stable"), np.cumsum(counts)[:-1])
        return cls(members, class_quotas(counts, cap, rare_share))

    def draw(self, rng: np.random.Generator) -> Array:
        """The rows of each class in turn."""
        drawn = [
            rows if quota == len(rows) else rng.choice(rows, quota, replace=False, shuffle=False)
            for rows, quota in zip(self.members, self.quotas, strict=True)
        ]
        return np.concatenate(drawn)


def draw_rows(labels: Array, cap: int, seed: int, rare_share: float = RARE_CLASS_SHARE) -> Array:
    return np.sort(ClassSampler.of(labels, cap, rare_share).draw(np.random.default_rng(seed)))
