"""Each well's head is chosen among its files, in one system of coordinates for its field."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.updates.planned_well import PlannedWell, well_subject
from lithodask.job import Problem
from lithodask.store.dataset import Entry, WellKey
from lithodask.store.wells import WellRecord
from lithodask.wells.location import ZONE_REACH, Point, arc_from_zone, choose_utm_zone
from lithodask.wording import listed


def _degrees(well: PlannedWell) -> Point | None:
    runs = (run for kind in ("well_heads", "inputs", "tops") for run in well.runs[kind])
    return next((run.head.degrees for run in runs if run.head.degrees), None)


def _stored_zones(
    points: Mapping[str, Mapping[WellKey, Point]], stored: Mapping[WellKey, Entry[WellRecord]]
) -> dict[str, str]:
    """The zone that each field was stored in, unless most of its wells were since moved from it."""
    zones, lead = {}, Counter[str]()
    for key, entry in stored.items():
        if zone := entry.record.utm_zone:
            point = points.get(key[0], {}).get(key)
            zones[key[0]] = zone
            lead[key[0]] += -1 if point and arc_from_zone(point, zone) > ZONE_REACH else 1
    return {field: zone for field, zone in zones.items() if lead[field] >= 0}


def _other_system(field: str, wells: list[PlannedWell], in_degrees: bool) -> Iterator[Problem]:
    """The wells whose row of `well_heads` has only the kind of coordinates that is not used."""
    names = [
        well.key[1]
        for well in wells
        if not well.head and any(r.head.grid or r.head.degrees for r in well.runs["well_heads"])
    ]
    if names:
        used, other = ("longitude, latitude", "x, y")[:: 1 if in_degrees else -1]
        yield Problem(
            f"field {field}",
            f"its coordinates are {used}, but `well_heads` has only {other} for {listed(names)};"
            f" give them {used}, or set `features: {{coordinates: [{other}]}}`",
        )


def choose_heads(
    wells: Mapping[WellKey, PlannedWell],
    rules: Rules,
    stored: Mapping[WellKey, Entry[WellRecord]],
) -> list[Problem]:
    """Gives each well of a field that uses coordinates its `head`, and its `utm_zone` if any.

    A field keeps its zone, so that its wells do not move when others arrive.
    """
    by_field, problems = defaultdict(list), list[Problem]()
    for key, well in sorted(wells.items()):
        if rules.needs(key[0]).coordinates:
            by_field[key[0]].append(well)
    points: dict[str, dict[WellKey, Point]] = {}
    for field, own in by_field.items():
        heads = [run.head for well in own for run in well.runs["well_heads"]]
        has_no_grid = any(head.degrees for head in heads) and not any(head.grid for head in heads)
        names = rules.needs(field).coordinates
        in_degrees = has_no_grid or bool(rules.catalogue.longitude_and_latitude(names))
        for well in own:
            on_grid = next(filter(None, (run.head.grid for run in well.runs["well_heads"])), None)
            well.head, well.is_on_grid = _degrees(well) if in_degrees else on_grid, not in_degrees
        problems += _other_system(field, own, in_degrees)
        if in_degrees and (located := {well.key: well.head for well in own if well.head}):
            points[field] = located
    zones = _stored_zones(points, stored)
    for field, located in points.items():
        if (asked := rules.utm_zone) and any(
            arc_from_zone(point, asked) <= ZONE_REACH for point in located.values()
        ):
            zones[field] = asked
        zone = zones.setdefault(field, choose_utm_zone([*located.values()], {*zones.values()}))
        for key, point in located.items():
            if arc_from_zone(point, zone) <= ZONE_REACH:
                wells[key].utm_zone = zone
            else:
                wells[key].head = None
                reason = f"its longitude of {point[0]:g} is far from its field's UTM zone, {zone},"
                reason += " so it has no coordinates; check the sign, or give it another `field`"
                problems.append(Problem(well_subject(key), reason))
    return problems
