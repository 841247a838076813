"""A well's coordinates in the system of the wells that it is set beside."""

import numpy as np
import pyarrow as pa

from lithodask.wells.location import COORDINATES, ZONE_REACH, arc_from_zone, utm_projection


def _with_points(well: pa.Table, points: np.ndarray) -> pa.Table:
    for name, values in zip(COORDINATES, points.T, strict=True):
        column = pa.array(values, from_pandas=True)
        well = well.set_column(well.column_names.index(name), name, column)
    return well


def reprojected(well: pa.Table, own_zone: str, zone: str) -> tuple[pa.Table, str | None]:
    """The well with its coordinates in a UTM zone; or with none, and then the reason.

    An empty zone stands for a grid of the user's, which nothing relates to a UTM zone.
    """
    points = np.column_stack([well[name].to_numpy() for name in COORDINATES])
    known = np.isfinite(points).all(axis=1)
    if own_zone == zone or not known.any():
        return well, None
    moved = np.full(points.shape, np.nan)
    if not (own_zone and zone):
        own, other = ("longitude and latitude", "x and y")[:: 1 if own_zone else -1]
        reason = f"its coordinates are {own}, and the model's are {other}, so they are not used"
        return _with_points(well, moved), f"{reason}; give it {other}"
    longitude, latitude = utm_projection(own_zone)(*points[known].T, inverse=True)
    if arc_from_zone((longitude[0], latitude[0]), zone) > ZONE_REACH:
        reason = f"it lies far outside the model's UTM zone, {zone}, so its coordinates are"
        return _with_points(well, moved), f"{reason} not used"
    moved[known] = np.column_stack(utm_projection(zone)(longitude, latitude)).round(2)
    return _with_points(well, moved), None
