"""The path of a well, from the stations of its deviation survey."""

import numpy as np

from lithodask.arrays import Array


def _directions(inclination: Array, azimuth: Array) -> Array:
    """Unit vectors: east, north and down."""
    tilt, bearing = np.radians(inclination), np.radians(azimuth)
    sideways = np.sin(tilt)
    return np.column_stack([sideways * np.sin(bearing), sideways * np.cos(bearing), np.cos(tilt)])


def _along_arcs(start: Array, end: Array, share: Array) -> Array:
    """The move along a share of each circular arc of length 1, from one direction to another."""
    cosine = np.clip((start * end).sum(axis=1), -1, 1)
    dogleg = np.clip(np.arccos(cosine), 1e-6, np.pi - 1e-6)
    half = share * dogleg / 2
    scale = 2 * np.sin(half) / (dogleg * np.sin(dogleg))
    return (scale * np.sin(dogleg - half))[:, None] * start + (scale * np.sin(half))[:, None] * end


def minimum_curvature(depth: Array, stations: Array, inclination: Array, azimuth: Array) -> Array:
    """Rows of east, north and down from the well's head, at each measured depth.

    `stations` are rising measured depths, and the angles are in degrees. The hole follows a
    circular arc between stations. It starts vertical, and goes straight on below the last station.
    """
    if stations[0] > 0:
        stations, inclination, azimuth = (np.r_[0, own] for own in (stations, inclination, azimuth))
    heading, lengths = _directions(inclination, azimuth), np.diff(stations)
    moves = lengths[:, None] * _along_arcs(heading[:-1], heading[1:], np.ones(len(lengths)))
    at_stations = np.cumsum(np.vstack([[0, 0, stations[0]], moves]), axis=0)
    inside = np.clip(depth, stations[0], stations[-1])
    arc = np.clip(np.searchsorted(stations, inside) - 1, 0, None)
    share = (inside - stations[arc]) / lengths[arc]
    within = lengths[arc, None] * _along_arcs(heading[arc], heading[arc + 1], share)
    beyond = (depth - inside)[:, None] * heading[np.where(depth > inside, -1, 0)]
    return at_stations[arc] + within + beyond


def straight_between(depth: Array, stations: Array, vertical: Array) -> Array:
    """Vertical depth at each measured depth, from its values at two or more rising stations.

    Beyond the ends the hole keeps the slope of its nearest 10 metres.
    """
    inside = np.clip(depth, stations[0], stations[-1])
    reach = min(10.0, stations[-1] - stations[0])
    near_ends = np.interp([stations[0] + reach, stations[-1] - reach], stations, vertical)
    slopes = np.clip([near_ends[0] - vertical[0], vertical[-1] - near_ends[1]], -reach, reach)
    beyond = (depth - inside) * np.where(depth > inside, slopes[1], slopes[0]) / reach
    return np.interp(inside, stations, vertical) + beyond
