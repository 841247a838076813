"""How well a field's given tops are picked from its other wells, and what that says of the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lithodask.digests import derive_seed
from lithodask.features.picking import Pick
from lithodask.features.top_votes import GivenTop
from lithodask.store.predictions import PickingScore
from lithodask.store.wells import WellRecord

_MOST_HELD_OUT = 12
_WITHIN = 0.8  # the share of true tops that are to lie within a pick's uncertainty
_FEWEST_PICKS = 5  # to tell that share from
_UNTESTED_WIDENING = 5.0  # what picks from a single well needed on geolink


def wells_to_hold_out(wells: Sequence[WellRecord]) -> list[WellRecord]:
    """A draw of the wells with tops; none if there is no other to pick from."""
    drawn = sorted(wells, key=lambda well: derive_seed(well.field, well.well))
    return drawn[:_MOST_HELD_OUT] if len(wells) > 1 else []


def listed_tops(well: WellRecord) -> dict[str, float]:
    """Each unit's first depth in the table of tops, also beyond the logs, by its folded name."""
    tops: dict[str, float] = {}
    for top, _, *names in well.tops:
        tops = {name.casefold(): top for name in names if name} | tops
    return tops


@dataclass(frozen=True)
class HeldOutPicks:
    """One well's picks against its own tops."""

    given: int
    """Its tops within the logs."""
    errors: list[tuple[float, float]]
    """The error and the uncertainty of each of those that was picked."""
    errors_beyond: list[tuple[float, float]]
    """The same, for picks whose true top lies beyond the logs."""
    unlisted: int

    @classmethod
    def of(cls, picks: Sequence[Pick], well: WellRecord, within_logs: Sequence[GivenTop]) -> Self:
        given = {top.key: top.depth for top in within_logs if top.level != "base"}
        listed = listed_tops(well)
        named = {name.casefold() for name in (*well.formations, *well.formation_groups)}
        errors, beyond, unlisted = [], [], 0
        for pick in (pick for pick in picks if pick.is_clear and pick.top.level != "base"):
            key, depth = pick.top.key, pick.top.depth
            if key in given:
                errors.append((abs(depth - given[key]), pick.uncertainty))
            elif key[1] in listed:
                beyond.append((abs(depth - listed[key[1]]), pick.uncertainty))
            else:
                unlisted += key[1] not in named
        return cls(len(given), errors, beyond, unlisted)


def _widening(errors: Sequence[tuple[float, float]]) -> float:
    """Never below 1: a dozen wells are too few to promise more than usual."""
    if len(errors) < _FEWEST_PICKS:
        return _UNTESTED_WIDENING
    ratios = [error / uncertainty for error, uncertainty in errors]
    return round(max(1.0, float(np.quantile(ratios, _WITHIN, method="higher"))), 1)


def picking_score(wells: Sequence[HeldOutPicks]) -> PickingScore | None:
    """None if no well could be held out."""
    if not wells:
        return None
    pairs = [pair for well in wells for pair in well.errors]
    errors, uncertainties = np.reshape(pairs, (-1, 2)).T
    return PickingScore(
        wells=len(wells),
        given=sum(well.given for well in wells),
        picked=len(pairs),
        within_uncertainty=int((errors <= uncertainties).sum()),
        median_error=round(float(np.median(errors)), 2) if pairs else None,
        unlisted=sum(well.unlisted for well in wells),
        widening=_widening([*pairs, *(pair for well in wells for pair in well.errors_beyond)]),
    )


def widening_of(score: PickingScore | None) -> float:
    """The factor on a field's uncertainties. The usual ones hold only among many near wells."""
    return score["widening"] if score else _UNTESTED_WIDENING
