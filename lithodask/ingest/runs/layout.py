"""Which column of a table is what: its depth, its well, its label and its curves."""

import re
from dataclasses import dataclass, field

import numpy as np

from lithodask.errors import InputError
from lithodask.ingest.runs.cells import is_number, to_number
from lithodask.ingest.runs.columns import Column, called, describe, readings
from lithodask.ingest.runs.matching import candidates, could_be
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import NoLogsError, Notes, RawTable
from lithodask.wells.catalogue import Unit
from lithodask.wells.hole import HOLE_CURVES
from lithodask.wells.identity import WellHeader
from lithodask.wells.names import alias_line, name_key, unit_key
from lithodask.wording import listed

IDENTITY = ("field", "well", "uwi", "api")
FORMATIONS = ("formation", "formation_group")
OF_TOPS = ("formation_group", "formation_level")
"""Beside the name of a top, which is kept as a label."""
MOST_COLUMNS = 5000
VERTICAL = ("tvd", "tvdss")
ANGLES = ("inclination", "azimuth")


@dataclass
class Layout:
    """Holds no cells, so one layout serves every block of a large table."""

    columns: list[Column]
    roles: dict[str, Column]
    """Of depth, base, label, core, site, the FORMATIONS and the IDENTITY."""
    depth_unit: Unit | None
    depth_kind: str
    """MD, TVD or TVDSS; empty where the table does not say."""
    items: dict[str, str]
    item_units: dict[str, str]
    header: WellHeader
    part: str
    nulls: list[str]
    candidates: dict[str, list[Column]] = field(default_factory=dict)
    """For each curve, best first."""
    could_be: dict[str, list[str]] = field(default_factory=dict)
    """For each curve, the headings of unused columns that resemble it."""
    of_hole: dict[str, list[Column]] = field(default_factory=dict)
    """As `candidates`, for the HOLE_CURVES, whether or not the job stores them."""
    coordinates: dict[str, Column] = field(default_factory=dict)
    """By their names in `features.coordinates`."""
    positions: dict[str, Column] = field(default_factory=dict)
    """Of x, y, longitude, latitude, the VERTICAL depths and a survey's ANGLES."""

    @property
    def measured(self) -> list[Column]:
        """The columns that may give a curve or a position."""
        curves = *self.candidates.values(), *self.of_hole.values()
        found = [column for columns in curves for column in columns]
        return list(dict.fromkeys([*found, *self.coordinates.values(), *self.positions.values()]))

    @property
    def used(self) -> list[Column]:
        return list(dict.fromkeys([*self.roles.values(), *self.measured]))

    @property
    def null_codes(self) -> list[float]:
        return [to_number(code) for code in self.nulls if is_number(code)]


def role_names(role: str, rules: Rules) -> tuple[str, ...]:
    """The keys that a role's column may have, best first."""
    usual = rules.catalogue.columns
    if role == "depth" and rules.kind == "well_heads":  # they have none; these mark the header
        pairs = map(rules.position_names, ("x", "longitude", "elevation"))
        return sum(pairs, tuple(map(name_key, rules.stored.coordinates)))
    if role == "depth" and rules.kind == "surveys" and not rules.given_name("depth"):
        return ("md", *usual["depth"])
    if role == "depth":
        given = rules.given_name("depth") or rules.given_name("top")
        first, second = ("depth", "top") if rules.kind == "inputs" else ("top", "depth")
        names = usual[first] + usual[second] + usual["tvd"] + usual["tvdss"]
        return (name_key(given),) if given else names
    if role == "label" and rules.kind == "tops":
        role = "formation"
    if given := rules.given_name(role):
        return (name_key(given),)
    # A column of logs is a label or a formation only when the user says so.
    return () if rules.kind == "inputs" and role in ("label", *FORMATIONS) else usual[role]


def find_layout(table: RawTable, rules: Rules, notes: Notes) -> Layout:
    """Finds the columns by name, unit and description; their cells only settle ties."""
    if len(table.headings) > MOST_COLUMNS:
        raise InputError(f"it has {len(table.headings):,} columns; the limit is {MOST_COLUMNS:,}")
    columns = describe(table, rules)
    roles = _find_roles(columns, table, rules)
    layout = Layout(
        columns,
        roles,
        _depth_unit(roles, columns, table, rules),
        rules.source.depth_kind or _depth_kind(roles["depth"], rules),
        table.items,
        table.item_units,
        table.header,
        table.part,
        [code for code in (table.items.get("null"), *rules.source.nulls) if code],
    )
    _find_positions(layout, rules)
    if rules.kind == "inputs":
        _find_curves(layout, table, rules, notes)
    return layout


def _find_roles(columns: list[Column], table: RawTable, rules: Rules) -> dict[str, Column]:
    """The column of each role. Raises NoLogsError if the table lacks one that it needs."""
    headings = listed([column.heading for column in columns if column.heading], 20)
    depth = _find_depth(columns, table, rules)
    if depth is None:
        raise NoLogsError(no_depth_message(rules, f" among {headings}"))
    roles = {"depth": depth}
    wanted = ["label", *(["base"] if _has_intervals(columns, depth, rules) else []), *IDENTITY]
    wanted = list(IDENTITY) if rules.kind == "surveys" else wanted
    optional = {"inputs": FORMATIONS, "tops": OF_TOPS, "labels": ("core",)}
    for role in (*wanted, *optional.get(rules.kind, ())):
        given = rules.given_name(role)
        if role in IDENTITY and table.indexed and not given:
            continue
        free = [c for c in columns if c not in roles.values() or (given and role in FORMATIONS)]
        found = called(free, role_names(role, rules))
        if role == "base":
            found.sort(key=lambda column: _is_offset(column, rules))
        if found:
            roles[role] = found[0]
        elif role in (*IDENTITY, "base", "core") and given and name_key(given) not in table.items:
            raise InputError(f"`columns` gives '{given}' as the {role}, but it has {headings}")
    if not table.indexed and not roles.keys() & IDENTITY[1:]:
        roles |= _hole(columns, table, rules)
    if rules.kind == "tops" and "label" not in roles and not rules.given_name("formation"):
        # `Top` may head the names, and a table may have groups alone.
        named = [c for c in called(columns, ("top",)) if not len(readings(table, c, rules))]
        if "formation_group" in roles or named:
            roles["label"] = named[0] if named else roles["formation_group"]
    for role in {"labels": ("base", "label"), "tops": ("label",)}.get(rules.kind, ()):
        if role not in roles:
            key = "formation" if rules.kind == "tops" else role
            raise NoLogsError(f"no {key} column among {headings}; set `columns: {{{key}: NAME}}`")
    return roles


def _hole(columns: list[Column], table: RawTable, rules: Rules) -> dict[str, Column]:
    """A column `Hole` names the well, with its `Site` if there is one, unless it holds sizes."""
    usual = rules.catalogue.columns
    for hole in called(columns, usual["hole"]):
        if not hole.unit and not (readings(table, hole, rules) % 1).any():
            sites = called(columns, usual["site"])
            return {"well": hole, "site": sites[0]} if sites else {"well": hole}
    return {}


def _has_intervals(columns: list[Column], depth: Column, rules: Rules) -> bool:
    if rules.kind != "inputs" or rules.given_name("top") or rules.given_name("base"):
        return True
    # Beside a depth of its own, a top and a base are those of a zone or a core, not of the row.
    tops = called(columns, rules.catalogue.columns["top"])
    return depth in tops if tops else bool(called(columns, ("base",)))


def no_depth_message(rules: Rules, where: str) -> str:
    if rules.kind == "well_heads":
        return f"no coordinates or elevation{where}; set `columns: {{x: NAME, y: NAME}}`"
    key = "top" if rules.kind in ("labels", "tops") else "depth"
    if given := rules.given_name("depth") or rules.given_name("top"):
        return f"no column '{given}', which `columns` gives as the {key},{where}"
    return f"no {key} column{where}; set `columns: {{{key}: NAME}}`"


def _is_offset(column: Column, rules: Rules) -> bool:
    """Centimetres beside metres are a place within a section of core."""
    unit = rules.catalogue.depth_units.get(unit_key(column.unit))
    return unit is not None and unit.name in ("cm", "mm", "in")


def _depth_kind(column: Column, rules: Rules) -> str:
    catalogue = rules.catalogue
    # A description such as `Measured depth (TVD not computed)` is of a measured depth.
    about = "" if catalogue.says("measured", column.description[:14]) else column.description
    for kind in reversed(VERTICAL):
        is_named = any(key in catalogue.columns[kind] for key in column.keys)
        if is_named or catalogue.says(kind, f"{column.heading} {column.unit} {about}"):
            return kind.upper()
    return "MD" if catalogue.says("measured", f"{column.heading} {column.description}") else ""


def _find_depth(columns: list[Column], table: RawTable, rules: Rules) -> Column | None:
    """Measured depth before vertical depth, and a column with numbers before one without."""
    found, catalogue = called(columns, role_names("depth", rules)), rules.catalogue
    is_indexed = table.indexed and bool(columns) and not rules.given_name("depth")
    if is_indexed:
        first = columns[0]
        if unit_key(first.unit) in catalogue.depth_units:
            if first in found:
                found.insert(0, first)
            elif not any(key in catalogue.known_names for key in first.keys):
                found.insert(len(called(columns, catalogue.columns["depth"])), first)
        elif (
            unit_key(first.unit) in catalogue.time_units or catalogue.role_of(first.name) == "time"
        ):
            unit = f", in {first.unit}" if first.unit else ""
            raise NoLogsError(f"it is indexed by time ({first.heading}{unit}), not by depth")
        elif first in found:
            found.insert(0, first)
    found = list(dict.fromkeys(found))
    found.sort(key=lambda one: (_depth_kind(one, rules).startswith("TVD"), _is_offset(one, rules)))
    if len(found) > 1:
        found = [next((one for one in found if len(readings(table, one, rules))), found[0])]
    if found and is_indexed and found[0] != columns[0]:
        own, leading = (_runs_one_way(readings(table, c, rules)) for c in (found[0], columns[0]))
        if leading and not own:
            raise InputError(
                f"{found[0].heading} does not run one way but the first column does, so the"
                " columns do not match their names"
            )
    return found[0] if found else None


def _runs_one_way(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return len(steps) > 1 and max((steps > 0).mean(), (steps < 0).mean()) > 0.9


def _depth_unit(
    roles: dict[str, Column], columns: list[Column], table: RawTable, rules: Rules
) -> Unit | None:
    """The unit that the table states for its depths, or else for all other depths in it."""
    known = rules.catalogue.depth_units
    ends = [roles[role] for role in ("depth", "base") if role in roles]
    advice = f"set `units: {{{ends[0].name}: m}}` or ft"
    stated = [(end.heading, end.unit) for end in ends if end.unit_given]
    if not stated:
        stated = [(end.heading, end.unit) for end in ends if end.unit]
        if ends[0].position == 0 and unit_key(table.index_unit) in known:
            stated.append(("the header's STRT", table.index_unit))
    for heading, unit in stated:
        if unit_key(unit) not in known:
            raise InputError(f"{heading} is in '{unit}', which is no unit of depth; {advice}")
    units = {known[unit_key(unit)] for _, unit in stated}
    if len(units) > 1:
        claims = " but ".join(f"{heading} is in {unit}" for heading, unit in stated)
        raise InputError(f"{claims}; {advice}")
    if units:
        return units.pop()
    items = list(map(name_key, rules.catalogue.depth_clues.header_items))
    described = re.findall(r"(?:\bin |[(\[{])\s*(\w+)", ends[0].description, re.I)
    others = [table.item_units.get(key, "") for key in items]
    others += [re.sub(r"^[-+\d.,\s]+", "", table.items.get(key, "")) for key in items]  # `82 ft`
    others += [c.unit for c in columns if rules.catalogue.role_of(c.name) in VERTICAL]
    found = (
        {known[key] for key in map(unit_key, own) if key in known} for own in (described, others)
    )
    units = next(filter(None, found), set())
    return units.pop() if len(units) == 1 else None


def _find_positions(layout: Layout, rules: Rules) -> None:
    free = [column for column in layout.columns if column not in layout.roles.values()]
    names = rules.stored.coordinates if rules.kind in ("inputs", "tops") else ()
    for name in names:
        if found := called(free, (name_key(name),)):
            layout.coordinates[name] = found[0]
    roles = {"inputs": VERTICAL, "surveys": (*VERTICAL, *ANGLES)}.get(rules.kind, ())
    for role in (*roles, *(("x", "y", "longitude", "latitude") if names else ())):
        found = called(free, rules.position_names(role))
        if role in VERTICAL:  # in another quantity's unit, it is something else
            found = [c for c in found if not c.unit or rules.catalogue.length_unit(c.unit)]
        if found:
            is_subsea = role == "tvd" and _depth_kind(found[0], rules) == "TVDSS"
            layout.positions["tvdss" if is_subsea else role] = found[0]
    if rules.kind == "surveys" and not layout.positions.keys() - {"azimuth"}:
        headings = listed([column.heading for column in layout.columns if column.heading], 20)
        raise NoLogsError(
            f"no inclination or TVD column among {headings}; set `columns: {{inclination: NAME}}`"
        )


def _find_curves(layout: Layout, table: RawTable, rules: Rules, notes: Notes) -> None:
    free = [column for column in layout.columns if column not in layout.roles.values()]
    stored, passed_over = rules.stored, Notes()
    curves = [rules.catalogue.curve(name) for name in stored.curves]
    for curve in curves:
        if found := candidates(curve, free, table.items, rules, passed_over):
            layout.candidates[curve.name] = found
    unused = [column for column in free if column not in layout.measured]
    for curve in curves:
        by_values = None if curve.name in layout.candidates else table
        if alike := could_be(curve, unused, by_values, rules):
            layout.could_be[curve.name] = alike
    notes.merge(passed_over)
    for name in HOLE_CURVES:
        if found := candidates(rules.catalogue.curve(name), free, table.items, rules, Notes()):
            layout.of_hole[name] = found
    if not layout.candidates and not layout.roles.keys() & {"label", *FORMATIONS}:
        has = listed([column.heading for column in free if column.heading], 20) or "only a depth"
        why = "".join(f"; {line}" for line in passed_over.lines())
        hints = [
            f", such as {alias_line(name, alike[0])}" for name, alike in layout.could_be.items()
        ]
        raise NoLogsError(
            f"it has none of the curves {', '.join(stored.curves)}: it has {has}{why};"
            f" see `curves` and `aliases`{''.join(hints[:1])}"
        )
