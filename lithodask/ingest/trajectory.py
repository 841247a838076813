"""Each sample's vertical depth and coordinates, from the well's head, surveys, logs and tops."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from lithodask.arrays import Array
from lithodask.ingest.runs.depth import to_metres
from lithodask.ingest.runs.layout import ANGLES, VERTICAL
from lithodask.ingest.runs.table import Notes
from lithodask.wells.location import COORDINATES, Point
from lithodask.wells.survey import minimum_curvature, straight_between

_LONGEST_PROJECTION = 100.0
"""Metres of log beyond a survey's last station that deserve no warning."""
_LOOSEST_TIE_IN = 2.0
"""Metres by which the unsurveyed top of a hole may be short of vertical."""


def stations_in_metres(survey: pa.Table, metres_per_unit: float) -> pa.Table:
    """With every column, NaN where the survey has none."""
    columns = {
        name: survey[name].to_numpy()
        if name in survey.column_names
        else np.full(len(survey), np.nan)
        for name in ("depth", *VERTICAL, *ANGLES)
    }
    lengths = {name: to_metres(columns[name], metres_per_unit) for name in ("depth", *VERTICAL)}
    return pa.table(columns | lengths)


def _joined(surveys: Sequence[pa.Table]) -> pa.Table:
    """Each later survey adds only its stations outside those of the earlier ones."""
    kept: list[pa.Table] = []
    for survey in surveys:
        depth, is_new = survey["depth"].to_numpy(), np.ones(len(survey), bool)
        for earlier in (own["depth"].to_numpy() for own in surveys[: len(kept)]):
            is_new &= (depth < earlier[0]) | (depth > earlier[-1])
        kept.append(survey.filter(is_new))
    return pa.concat_tables(kept).sort_by("depth")


def _known(table: pa.Table, name: str) -> tuple[Array, Array]:
    """The depths at which a column has a number, and those numbers."""
    if name not in table.column_names:
        return np.empty(0), np.empty(0)
    values = table[name].to_numpy()
    return table["depth"].to_numpy()[~np.isnan(values)], values[~np.isnan(values)]


def _stated_depths(depth: Array, table: pa.Table) -> dict[str, Array]:
    known = {name: _known(table, name) for name in VERTICAL}
    return {name: straight_between(depth, *own) for name, own in known.items() if len(own[0]) > 1}


def _surveyed(
    depth: Array, survey: pa.Table, notes: Notes
) -> tuple[dict[str, Array], Array | None]:
    """Vertical depths by name, and how far east and north of the head each sample is."""
    stations, inclination = _known(survey, "inclination")
    last = survey["depth"][-1].as_py()
    if depth[-1] - last > _LONGEST_PROJECTION:
        ends = f"its survey ends at {last:.0f} m, so the hole is taken as straight from there"
        notes.add(f"{ends} to {depth[-1]:.0f} m", warn=True)
    if not (stations > 0).any():
        return _stated_depths(depth, survey), None
    with_azimuth, azimuth = _known(survey, "azimuth")
    # A vertical station often has no azimuth; it takes the next one's.
    following = np.searchsorted(with_azimuth, stations).clip(max=len(azimuth) - 1)
    angles = stations, inclination, azimuth[following] if len(azimuth) else 0 * stations
    path = minimum_curvature(depth, *angles)
    vertical = {}
    for name in VERTICAL:
        # The survey's own values hold at its stations; they carry its tie-in and its datum.
        at, stated = _known(survey, name)
        if len(at):
            misfit = stated - minimum_curvature(at, *angles)[:, 2]
            vertical[name] = path[:, 2] + np.interp(depth, at, misfit)
    if not vertical and stations[0] * (1 - np.sinc(inclination[0] / 180)) > _LOOSEST_TIE_IN:
        start = f"its survey starts at {stations[0]:.0f} m, already {inclination[0]:.0f} degrees"
        notes.losses.append(
            f"{start} from vertical, so it gives no vertical depth; add the stations above, or a"
            " TVD column with the first station's value"
        )
        return {}, None
    return vertical or {"tvd": path[:, 2]}, path[:, :2] if len(azimuth) else None


def _coordinates(
    samples: pa.Table, tops: Sequence[pa.Table], head: Point | None, offsets: Array | None
) -> dict[str, Array]:
    depth = samples["depth"].to_numpy()
    for number, table in enumerate((samples, *tops)):
        known = [_known(table, name) for name in COORDINATES]
        if all(len(at) for at, _ in known) and not (number and head):
            if any(np.ptp(values) for _, values in known):
                along = (np.interp(depth, *own) for own in known)
                return dict(zip(COORDINATES, along, strict=True))
            head = head or (known[0][1][0], known[1][1][0])
    if head is None:
        return {}
    points = np.add(head, np.zeros((len(depth), 2)) if offsets is None else offsets.round(2))
    return dict(zip(COORDINATES, points.T.copy(), strict=True))


def locate_samples(
    samples: pa.Table,
    surveys: Sequence[pa.Table],
    tops: Sequence[pa.Table],
    notes: Notes,
    head: Point | None = None,
    elevation: float | None = None,
    depth_kind: str = "MD",
) -> Mapping[str, Array]:
    """Those of `tvd`, `tvdss`, `well_x` and `well_y` that are known, for every sample.

    All is in metres. A survey comes before a TVD curve, and `elevation` gives one vertical depth
    from the other. Coordinates that vary along the logs come first, then `head`, then those that
    the logs or the tops give; a single point is moved along the survey.
    """
    depth = samples["depth"].to_numpy()
    vertical, offsets = _surveyed(depth, _joined(surveys), notes) if surveys else ({}, None)
    own = _stated_depths(depth, samples) | (
        {depth_kind.lower(): depth} if depth_kind != "MD" else {}
    )
    vertical = vertical or own
    if elevation is not None and len(vertical) == 1:
        notes.add(f"its depth datum is {elevation:.6g} m above sea level")
        tvd = vertical["tvd"] if "tvd" in vertical else vertical["tvdss"] + elevation
        vertical = {"tvd": tvd, "tvdss": tvd - elevation}
    vertical = {name: values.round(4) for name, values in (own | vertical).items()}
    return vertical | _coordinates(samples, tops, head, offsets)
