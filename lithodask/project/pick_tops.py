"""Carrying tops across to the wells of a field that have none."""

import functools
import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from lithodask.arrays import Array
from lithodask.config.learning import Learning
from lithodask.digests import digest
from lithodask.errors import Failure
from lithodask.features.blocking import BlockedWell
from lithodask.features.context import FeatureSet
from lithodask.features.neighbours import nearest_wells, outline_of
from lithodask.features.picking import NEIGHBOURS, Pick, pick_tops
from lithodask.features.top_votes import WellWithTops, given_tops
from lithodask.job import Job, Problem
from lithodask.project.picking_score import (
    HeldOutPicks,
    picking_score,
    wells_to_hold_out,
    widening_of,
)
from lithodask.project.top_sources import CACHES, TopSources
from lithodask.store.dataset import WellKey
from lithodask.store.files import safe_name
from lithodask.store.layout import Store
from lithodask.store.predictions import PickedTop, PickingScore
from lithodask.store.wells import WellRecord
from lithodask.training.drawing import feature_set_of
from lithodask.wells.logs import logs_of
from lithodask.wells.tops import formations_of_samples


@dataclass(frozen=True)
class TopNeighbours:
    """Enough of a field's wells with tops to choose among them. Workers read the chosen ones."""

    feature_set: FeatureSet
    wells: list[tuple[WellKey, str]]
    """Each with a digest of what is read of it."""
    locations: Array
    outlines: Array
    score: PickingScore | None = None
    widening: float = 1.0
    """The factor on each uncertainty."""

    def scored(self, score: PickingScore | None) -> Self:
        return replace(self, score=score, widening=widening_of(score))

    def pick(self, store: Store, table: pa.Table, without: WellKey | None = None) -> list[Pick]:
        """The tops of a well of the field, which is given as it is in `wells/`."""
        chosen = self.feature_set
        well = WellWithTops(BlockedWell.of(logs_of(table, chosen.curves), chosen), [])
        allowed = np.array([key != without for key, _ in self.wells])
        numbers, distances = nearest_wells(
            well.blocked, self.locations, self.outlines, allowed, NEIGHBOURS
        )
        features = json.dumps(asdict(chosen))
        neighbours = [_with_tops(store, *self.wells[number], features) for number in numbers]
        picks = pick_tops(well, neighbours, distances)
        return [replace(pick, widening=self.widening) for pick in picks]


@functools.lru_cache(maxsize=256)
def _with_tops(store: Store, key: WellKey, well_digest: str, features: str) -> WellWithTops:
    """A worker reads a neighbour once for many wells, and again if it has changed."""
    chosen = FeatureSet(**json.loads(features))
    return WellWithTops.of(logs_of(store.wells.read(key), chosen.curves), chosen)


def _place(key: WellKey, store: Store, chosen: FeatureSet) -> list[float]:
    blocked = BlockedWell.of(logs_of(store.wells.read(key), chosen.curves), chosen)
    return [*blocked.location.tolist(), *outline_of(blocked).tolist()]


def top_neighbours(job: Job, sources: TopSources) -> TopNeighbours | None:
    """Where each well lies is kept under `state/`, so that one new well does not read them all."""
    chosen = feature_set_of(sources.wells, Learning(curves=sources.curves), job.config.catalogue)
    chosen, file = replace(chosen, coordinates=True), f"{CACHES}/{safe_name(sources.field)}.json"
    wanted = {(sources.field, w): digest(own, asdict(chosen)) for w, own in sources.digests.items()}
    known = job.store.folder.read_index(file)
    places = {own: known[own] for own in wanted.values() if own in known}
    unknown = [key for key, own in wanted.items() if own not in known]
    for key, found in job.for_each("Reading tops", _place, unknown, job.store, chosen):
        if isinstance(found, Failure):
            reason = f"no tops are picked, since well {key[1]} cannot be read: {found.reason}"
            job.problems.append(Problem(f"field {sources.field}", reason))
        else:
            places[wanted[key]] = found
    if places != known:
        job.store.folder.write_index(file, places)
    if not all(own in places for own in wanted.values()):
        return None
    table = np.array([places[own] for own in wanted.values()])
    neighbours = TopNeighbours(chosen, list(wanted.items()), table[:, :2], table[:, 2:])
    return neighbours.scored(_score(job, sources, neighbours))


def held_out_picks(well: WellRecord, store: Store, neighbours: TopNeighbours) -> HeldOutPicks:
    """Of a well with tops, from the other wells' tops."""
    key = well.field, well.well
    table = store.wells.read(key)
    within_logs = given_tops(logs_of(table, neighbours.feature_set.curves))
    return HeldOutPicks.of(neighbours.pick(store, table, without=key), well, within_logs)


def _score(job: Job, sources: TopSources, neighbours: TopNeighbours) -> PickingScore | None:
    """It is kept under `state/` until the wells with tops change."""
    file, own = f"{CACHES}/{safe_name(sources.field)}.score.json", digest(neighbours.wells)
    if known := job.store.folder.read_index(file).get(own):
        return known
    wells, tested = wells_to_hold_out(sources.wells), []
    for well, found in job.for_each("Testing picks", held_out_picks, wells, job.store, neighbours):
        if isinstance(found, Failure):
            reason = f"its picked tops could not be tested on well {well.well}: {found.reason}"
            job.problems.append(Problem(f"field {sources.field}", reason))
            return None
        tested.append(found)
    score = picking_score(tested)
    job.store.folder.write_index(file, {own: score})
    return score


def _base(upper: Pick, below: Sequence[Pick]) -> float:
    """A unit also ends at a top that is likely but not clear, rather than swallow the next."""
    for top in (pick.top for pick in below if pick.top.depth > upper.top.depth):
        is_of_other_group = top.group and top.group.casefold() != upper.top.name.casefold()
        ends_group = top.level == "group" or is_of_other_group
        if upper.top.level != "group" or ends_group or top.key == ("base", upper.top.key[1]):
            return top.depth
    return math.nan


def picked_columns(
    depth: Array, picks: Sequence[Pick]
) -> tuple[dict[str, pa.Array], list[PickedTop]]:
    """`formation` and `formation_group` for samples at these depths, and the tops behind them."""
    clear = [pick for pick in picks if pick.is_clear and pick.top.level != "base"]
    table = pa.table(
        {
            "depth": pa.array([pick.top.depth for pick in clear], pa.float64()),
            "base": pa.array([_base(pick, picks) for pick in clear], pa.float64()),
            "label": [pick.top.name for pick in clear],
            "formation_group": [None] * len(clear),
            "formation_level": [pick.top.level for pick in clear],
        }
    )
    tops = [
        PickedTop(name=top.name, level=top.level, depth=round(top.depth, 2), uncertainty=round(by))
        for top, by in ((pick.top, pick.uncertainty) for pick in clear)
    ]
    return formations_of_samples(depth, table), tops
