"""Where a well is: its head, and latitude and longitude as metres."""

import math
import re
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

Point = tuple[float, float]
COORDINATES = ("well_x", "well_y")
ZONE_REACH = 8.0
"""Degrees of arc from a zone's central meridian within which distances are right to 1%."""
_ANGLE = re.compile(r"([NSEW+-]?)\s*(\d+\.?\d*)(?: (\d+\.?\d*))?(?: (\d+\.?\d*))?\s*([NSEW]?)")


@dataclass(frozen=True)
class WellHead:
    """What one file says of where a well is; None where it says nothing."""

    grid: Point | None = None
    """x and y."""
    degrees: Point | None = None
    """Longitude and latitude."""
    elevation: float | None = None
    """Of the datum that depths are measured from, above sea level."""
    elevation_in_metres: bool = True
    """False if it states no unit, and so is in that of the file's depths."""

    def elevation_metres(self, metres_per_depth_unit: float) -> float | None:
        if self.elevation is None or self.elevation_in_metres:
            return self.elevation
        return self.elevation * metres_per_depth_unit


def parse_degrees(text: str, is_latitude: bool) -> float:
    """Decimal degrees from `-97.44`, `97.44 W` or `37° 18' 55.1" N`; NaN if it is no such angle."""
    text = re.sub(r"(?<=\d)d(.*\d)m(.*\d)s", r" \1 \2 ", text).upper().replace(",", ".")
    text = re.sub(r"(?<=[NS])(ORTH|OUTH)|(?<=[EW])(AST|EST)", "", text)
    text = text.replace("\N{MINUS SIGN}", "-")
    text = re.sub(r"DEG\w*|MIN\w*|SEC\w*|(?<=\d)-(?=\d)|(?![()+.-])[\Wº]", " ", text)
    if not (found := _ANGLE.fullmatch(" ".join(text.split()))):
        return math.nan
    sign, *parts, letter = found.groups()
    degrees, minutes, seconds = (float(part or 0) for part in parts)
    angle = degrees + minutes / 60 + seconds / 3600
    letters, limit = ("NS", 90) if is_latitude else ("EW", 360)
    if angle > limit or max(minutes, seconds) > 60 or set(sign + letter) - set("+-" + letters):
        return math.nan
    return -angle if set(sign + letter) & set("-SW") else angle


def _east_of(meridian: float, longitude: float) -> float:
    return (longitude - meridian + 180) % 360 - 180


def utm_zone_of(points: Sequence[Point]) -> str:
    """The UTM zone, such as `31N`, of the middle of some longitudes and latitudes."""
    first = points[0][0]
    longitude = first + statistics.median_low(_east_of(first, point[0]) for point in points)
    is_south = statistics.median(point[1] for point in points) < 0
    return f"{int((longitude + 180) % 360 // 6) + 1}{'S' if is_south else 'N'}"


def arc_from_zone(point: Point, zone: str) -> float:
    """Degrees of arc from the zone's central meridian."""
    east = abs(_east_of(6 * int(zone[:-1]) - 183, point[0]))
    return east * math.cos(math.radians(point[1])) if east < 90 else east


def choose_utm_zone(points: Sequence[Point], in_use: Iterable[str]) -> str:
    """A zone in use if it suits all the points, so that nearby fields can share a model."""
    for zone in sorted(in_use):
        if all(arc_from_zone(point, zone) < ZONE_REACH / 2 for point in points):
            return zone
    return utm_zone_of(points)


def utm_projection(zone: str) -> Any:
    """pyproj's, on the WGS 84 ellipsoid."""
    from pyproj import Proj

    return Proj(proj="utm", zone=int(zone[:-1]), south=zone[-1] == "S", ellps="WGS84")


def in_utm_zone(point: Point, zone: str) -> Point:
    """Easting and northing in metres, to the centimetre."""
    x, y = utm_projection(zone)(*point)
    return round(x, 2), round(y, 2)
