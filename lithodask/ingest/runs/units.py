"""Units that a file leaves in doubt are settled by the units of other wells."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

DEPTH = "depth"
_AGREEMENT = 0.9
_FEWEST_TO_OVERRULE = 3


@dataclass(frozen=True)
class UnitChoice:
    """The unit that one run's depth or curve was read in, and how firmly."""

    heading: str
    units: list[str]
    """Those that fit. The samples were converted from the first."""
    certainty: Literal["sure", "likely", "guess", "open"] = "sure"
    """`likely` yields to several wells, `guess` to any, and `open` cannot stand without them."""
    question: str = ""
    """What to tell the user if nothing settles it."""

    @property
    def vote(self) -> str | None:
        return self.units[0] if self.certainty in ("sure", "likely") else None


def unit_by_vote(name: str, choice: UnitChoice, groups: Iterable[Counter[str]]) -> str | None:
    """The unit of a curve or of DEPTH; None if the user must say.

    `groups` count the votes of ever wider sets of runs, the run's own vote among them. The first
    set with a vote from another run decides.
    """
    own = None if choice.certainty == "open" else choice.units[0]
    if choice.certainty == "sure":
        return own
    for group in groups:
        votes = group - Counter([choice.vote or ""])
        if not votes or (choice.vote and votes.total() < _FEWEST_TO_OVERRULE):
            continue
        unit, count = votes.most_common(1)[0]
        if count >= _AGREEMENT * votes.total() and unit in choice.units:
            return unit
        # Metres are only assumed, so it takes no more than a lean towards feet to ask.
        if name == DEPTH and not choice.vote and 2 * votes["ft"] >= votes.total():
            return None
        break
    return own
