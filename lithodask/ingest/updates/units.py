"""The units that files leave in doubt are settled by the other runs of the job."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from lithodask.ingest.runs.units import DEPTH, unit_by_vote
from lithodask.ingest.updates.ledger import CachedRun, FileRecord
from lithodask.store.dataset import WellKey
from lithodask.store.wells import WellRecord
from lithodask.wells.catalogue import built_in
from lithodask.wells.names import unit_key

Units = dict[str, str | None]
"""By curve or DEPTH; None where the user must say."""


def _voting_groups(well: WellKey, record: FileRecord) -> list[tuple[object, ...]]:
    """The sets of runs that a run is in, from the closest company to the loosest."""
    field = well[0]
    return [
        ("well", well),
        ("file", record.subject, field),
        ("input", record.rank, field),
        ("field", field),
        ("input", record.rank),
    ]


class UnitVotes:
    """The units that the runs of each well, file, input and field are known to be in."""

    def __init__(self, runs: Sequence[tuple[WellKey, FileRecord, CachedRun]]) -> None:
        doubted = {n for *_, run in runs for n, c in run.units.items() if c.certainty != "sure"}
        self._votes: dict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
        for well, record, run in runs if doubted else ():
            for name, choice in run.units.items():
                for group in (
                    _voting_groups(well, record) if choice.vote and name in doubted else ()
                ):
                    self._votes[name, group][choice.vote or ""] += 1

    def units_of(self, well: WellKey, record: FileRecord, run: CachedRun) -> Units:
        """For each unit that the run leaves in doubt."""
        units: Units = {}
        for name, choice in run.units.items():
            if choice.certainty != "sure":
                votes = [self._votes[name, group] for group in _voting_groups(well, record)]
                units[name] = unit_by_vote(name, choice, votes)
                # Other fields may raise a doubt about a depth, but never overrule it.
                if name == DEPTH and unit_by_vote(name, choice, votes[:-1]) not in (
                    None,
                    units[name],
                ):
                    units[name] = None
        return units


def stored_units(well: WellRecord | None, key: str, run: CachedRun) -> dict[str, str]:
    """The units still in doubt that this run, or else an earlier one of its file, was stored in."""
    if well is None or not well.inferred_units:
        return {}
    names = [run.name, *well.origin["sources"].get(key, {}).get("pieces", [])]
    units = next(filter(None, map(well.inferred_units.get, names)), {})
    doubts = {name: c.units for name, c in run.units.items() if c.certainty != "sure"}
    return {name: unit for name, unit in units.items() if unit in doubts.get(name, ())}


def in_units(run: CachedRun, units: Units) -> CachedRun:
    """The run as it is once its units are applied."""
    if not units:
        return run
    run = replace(run, curves=[curve for curve in run.curves if units.get(curve, curve)])
    if not (name := units.get(DEPTH)) or name == run.depth_unit:
        return run
    factor = built_in().depth_units[unit_key(name)].factor
    span = [end * factor / run.metres_per_unit for end in run.span]
    return replace(run, depth_unit=name, metres_per_unit=factor, span=span)
