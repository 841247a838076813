"""The wells' tops as a table that reads back as `tops`."""

from collections.abc import Iterator, Sequence

from lithodask.errors import LithodaskError
from lithodask.exports.selection import StoredWell, on_workers, stored_wells
from lithodask.exports.tables import csv_file, csv_rows, edge_in_unit, in_unit
from lithodask.exports.zones import ZONE_COLUMNS, WellPath, ZoneInterval
from lithodask.features.blocking import CELL
from lithodask.job import Job
from lithodask.project.fields import Fields
from lithodask.store.layout import Store
from lithodask.store.predictions import PickedTop


def _uncertainty(interval: ZoneInterval, picked: Sequence[PickedTop]) -> float | None:
    """Of the pick that begins an interval; one that only resumes its group has none."""
    begun = (
        top
        for top in picked
        if top["name"] == interval.formation and abs(top["depth"] - interval.top) <= CELL
    )
    return next((top["uncertainty"] for top in begun), None)


def _top_rows(well: StoredWell, store: Store, unit: str) -> bytes:
    path = WellPath(well.samples(store, ZONE_COLUMNS), well.logs)
    return csv_rows(
        (
            *(*well.key, well.logs.identifiers.get("uwi"), each.formation, each.group),
            *(edge_in_unit(each.top, unit), edge_in_unit(each.base, unit)),
            *(in_unit(path.vertical_depth(name, each.top), unit, 2) for name in ("tvd", "tvdss")),
            "picked" if each.picked else "given",
            in_unit(_uncertainty(each, well.picked_tops), unit, 0),
        )
        for each in path.intervals()
    )


def tops_files(job: Job, fields: Fields, unit: str) -> Iterator[tuple[str, bytes]]:
    rows = [own for _, own in sorted(on_workers(job, _top_rows, stored_wells(job, fields), unit))]
    if not any(rows):
        raise LithodaskError("no stored well has tops: add a table under `tops`, then run again")
    depths = [f"{name} ({unit})" for name in ("top", "base", "top_tvd", "top_tvdss")]
    header = ["field", "well", "uwi", "formation", "formation_group", *depths, "source"]
    header.append(f"uncertainty ({unit})")
    yield "tops.csv", csv_file(header, rows)
