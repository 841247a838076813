"""What a table of logs, tops or survey stations says of where its well is."""

import re

import numpy as np
import pyarrow as pa

from lithodask.errors import InputError
from lithodask.ingest.runs.cells import UNREADABLE, to_number, without_codes
from lithodask.ingest.runs.depth import downwards
from lithodask.ingest.runs.extract import Rows
from lithodask.ingest.runs.layout import VERTICAL, Layout
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import Notes
from lithodask.wells.catalogue import built_in
from lithodask.wells.location import COORDINATES, Point, WellHead, parse_degrees
from lithodask.wells.names import name_key, unit_key

SMALLEST_MAP_COORDINATE = 10_000
"""Eastings and northings below this may be offsets from the well's head."""
_HIGHEST_DATUM = 20_000


def _stated(
    role: str, name: str, table: pa.Table, layout: Layout, rules: Rules
) -> tuple[str, str, np.ndarray | str]:
    """The heading, unit, and numbers or text of a coordinate: from a column, else the header."""
    if column := layout.coordinates.get(name) or (None if name else layout.positions.get(role)):
        values = without_codes(table[column.slot].to_numpy(), layout.null_codes)[0]
        if np.isfinite(values).any():
            return column.heading, column.unit, values
    keys = (name_key(name),) if name else rules.position_names(role)
    key = next((key for key in keys if layout.items.get(key)), "")
    return key.upper(), layout.item_units.get(key, ""), layout.items.get(key, "")


def _pair(
    roles: tuple[str, str], names: tuple[str, ...], table: pa.Table, layout: Layout, rules: Rules
) -> tuple[str, np.ndarray | None]:
    """Two coordinates for each row, in metres or degrees, and where they are from."""
    headings, axes = [], []
    for role, name in zip(roles, names, strict=True):
        heading, unit, values = _stated(role, name, table, layout, rules)
        if isinstance(values, str):
            is_angle = role in ("longitude", "latitude")
            number = parse_degrees(values, role == "latitude") if is_angle else to_number(values)
            values = without_codes(np.full(len(table), number), layout.null_codes)[0]
        length = rules.catalogue.length_unit(unit) if role in "xy" else None
        axes.append(values * length.factor if length else values)
        headings.append(heading)
    pair = np.column_stack(axes)
    pair[(pair == 0).all(axis=1)] = np.nan  # what programs write where they have no position
    if "latitude" in roles:
        pair[(np.abs(pair) > (360, 90)).any(axis=1)] = np.nan
    return " and ".join(headings), pair if np.isfinite(pair).all(axis=1).any() else None


def _first(pair: np.ndarray | None) -> Point | None:
    return None if pair is None else tuple(pair[np.isfinite(pair).all(axis=1)][0].tolist())


def read_coordinates(
    table: pa.Table, names: tuple[str, ...], layout: Layout, rules: Rules, notes: Notes
) -> tuple[dict[str, np.ndarray], WellHead]:
    """The COORDINATES of each row if they are on a grid, and the first position in each system.

    `names` are those of `features.coordinates`. A usual name, such as X, stands for its like.
    """
    if not names:
        return {}, WellHead()
    geographic, on_grid = ("longitude", "latitude"), ("x", "y")
    in_degrees = rules.catalogue.longitude_and_latitude(names)
    grid_from, grid = ("", None) if in_degrees else _pair(on_grid, names, table, layout, rules)
    degrees_from, degrees = "", None
    if in_degrees:
        degrees_from, degrees = _pair(geographic, in_degrees, table, layout, rules)
    if degrees is None:
        degrees_from, degrees = _pair(geographic, ("", ""), table, layout, rules)
    is_usual = names != COORDINATES and name_key(names[0]) in rules.position_names("x")
    if (is_given := rules.given_name("x") and not in_degrees) or (grid is None and is_usual):
        grid_from, grid = _pair(on_grid, ("", ""), table, layout, rules)
        if grid is not None and not is_given and np.nanmax(abs(grid)) < SMALLEST_MAP_COORDINATE:
            grid = None
    if (degrees if in_degrees else grid) is not None:
        notes.add(f"coordinates from {degrees_from if in_degrees else grid_from}")
    elif rules.kind == "inputs" and names != COORDINATES:
        notes.add(f"no coordinates: {' and '.join(names)} hold no numbers")
    columns = {} if grid is None else dict(zip(COORDINATES, grid.T.copy(), strict=True))
    return columns, WellHead(_first(grid), _first(degrees))


def read_elevation(layout: Layout, rules: Rules) -> tuple[float | None, bool]:
    """The height of the header's depth datum above sea level, and whether that is in metres."""
    catalogue = rules.catalogue

    def height(key: str) -> tuple[float, bool] | None:
        found = re.fullmatch(r"(\S*\d)\s*\(?([^\d()]*)\)?", layout.items.get(key, ""))
        if not found or not abs(value := to_number(found[1])) < _HIGHEST_DATUM:
            return None
        if np.isnan(without_codes(np.array([value]), layout.null_codes)[0][0]):
            return None
        unit = catalogue.length_unit(found[2]) or catalogue.length_unit(layout.item_units.get(key))
        return (value * unit.factor, True) if unit else (value, False)

    datum = next(filter(None, map(layout.items.get, ("lmf", "dmf"))), "")
    named = [key for key in ("ekb", "edf", "egl") if catalogue.says(key, datum)]
    heights = [height(key) for key in ("eref", *named, *(key[1:] for key in named))]
    # The depth datum lies APD above the permanent datum, which lies EPD above the sea.
    if (above := height("apd")) and (base := height("epd")) and above[0] and above[1] == base[1]:
        heights.append((above[0] + base[0], above[1]))
    if named != ["egl"]:
        heights += map(height, rules.position_names("elevation"))
    return next((found for found in heights if found and found[0]), (None, True))


def read_vertical_depths(
    table: pa.Table, depth: np.ndarray, layout: Layout, metres_per_unit: float
) -> tuple[dict[str, np.ndarray], list[str]]:
    """`tvd` and `tvdss`, positive downwards and in the unit of `depth`; and the faults of any."""
    columns, faults = {}, []
    for role, column in ((r, c) for r, c in layout.positions.items() if r in VERTICAL):
        values = without_codes(table[column.slot].to_numpy(), layout.null_codes)[0]
        if unit := built_in().length_unit(column.unit):
            values = values * (unit.factor / metres_per_unit)
        known = np.flatnonzero(~np.isnan(values))
        if len(np.unique(depth[known])) < (1 if role == "tvd" else 2):  # one TVD is a tie-in
            continue
        first, last = known[depth[known].argmin()], known[depth[known].argmax()]
        span, fall = depth[last] - depth[first], values[last] - values[first]
        # Heights above the sea may be of either sign, but they fall as the hole deepens.
        is_steep = role == "tvdss" and abs(fall) > 0.2 * span
        values = values * (np.sign(fall) if is_steep else downwards(values[known]))
        is_too_deep = role == "tvd" and values[last] > 1.02 * depth[last] + 50
        if is_too_deep or (span and not 0 < np.ptp(values[known]) <= 1.02 * span + 0.2):
            faults.append(
                f"{column.heading} does not fit the measured depths as a vertical depth; set"
                " `units` for the two, or `ignore` it"
            )
        else:
            columns[role] = values
    return columns, faults


def read_stations(rows: Rows, depth: np.ndarray, layout: Layout) -> dict[str, np.ndarray]:
    """A survey's `inclination` and `azimuth` in degrees, and `tvd` and `tvdss`, where it has them.

    Raises InputError unless they give the well's path.
    """
    for column in layout.positions.values():
        if (rows.table[column.slot].to_numpy() == UNREADABLE).any():
            raise InputError(rows.faults[column.slot])
    factor = layout.depth_unit.factor if layout.depth_unit else 1.0
    columns, faults = read_vertical_depths(rows.table, depth, layout, factor)
    if faults:
        raise InputError(faults[0])
    for role, (low, high) in {"inclination": (0, 180), "azimuth": (-360, 720)}.items():
        if angle := layout.positions.get(role):
            values = without_codes(rows.table[angle.slot].to_numpy(), layout.null_codes)[0]
            values = np.degrees(values) if unit_key(angle.unit).startswith("rad") else values
            if len(wrong := values[(values < low) | (values > high)]):
                raise InputError(
                    f"{angle.heading} holds {wrong[0]:g}, which is no {role} in degrees; mend it,"
                    f" or set `columns: {{{role}: NAME}}`"
                )
            columns[role] = values
    tilted = ~np.isnan(columns.get("inclination", np.full(len(depth), np.nan)))
    if not columns.keys() & VERTICAL and not (depth[tilted] > 0).any():
        raise InputError("it has no station below the well's head")
    return columns
