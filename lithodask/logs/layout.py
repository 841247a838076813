"""Which column of a table is what, from names and units alone."""

import functools
from dataclasses import dataclass, field

from lithodask.errors import InputError
from lithodask.logs.catalogue import Curve, Unit
from lithodask.logs.cells import is_number, to_number
from lithodask.logs.names import listed, name_key, unit_key
from lithodask.logs.rules import Rules
from lithodask.logs.table import NoLogsError, Notes, RawTable

IDENTITY = ("field", "well", "uwi", "api")
MOST_COLUMNS = 5000


@dataclass(frozen=True)
class Column:
    position: int
    heading: str
    name: str
    plain: str
    """The key of its name without an ending such as `_EDIT`."""
    unit: str
    unit_given: bool
    """The unit comes from the `units` setting."""

    @functools.cached_property
    def keys(self) -> tuple[str, str]:
        return name_key(self.heading), name_key(self.name)

    def is_called(self, key: str) -> bool:
        return key in self.keys

    @property
    def slot(self) -> str:
        """Its name among the extracted columns; headings may repeat."""
        return f"c{self.position}"


@dataclass
class Layout:
    """Holds no cells, so one layout serves every block of a large table."""

    columns: list[Column]
    roles: dict[str, Column]
    """Of depth, base, label and the IDENTITY."""
    depth_unit: Unit | None
    items: dict[str, str]
    part: str
    nulls: list[str]
    candidates: dict[str, list[Column]] = field(default_factory=dict)
    """For each curve, best first."""
    coordinates: dict[str, Column] = field(default_factory=dict)

    @property
    def measured(self) -> list[Column]:
        """The columns that may give a curve or a coordinate."""
        candidates = [column for found in self.candidates.values() for column in found]
        return list(dict.fromkeys([*candidates, *self.coordinates.values()]))

    @property
    def used(self) -> list[Column]:
        return [*self.roles.values(), *self.measured]

    @property
    def null_codes(self) -> list[float]:
        return [to_number(code) for code in self.nulls if is_number(code)]


def role_names(role: str, rules: Rules) -> tuple[str, ...]:
    """The keys that a role's column may have, best first."""
    usual = rules.catalogue.columns
    if role == "depth":
        given = rules.given_name("depth") or rules.given_name("top")
        first, second = ("depth", "top") if rules.kind == "inputs" else ("top", "depth")
        return (name_key(given),) if given else usual[first] + usual[second]
    if role == "label" and rules.kind == "tops":
        role = "formation"
    if given := rules.given_name(role):
        return (name_key(given),)
    # A column of logs is a label only when the user says so.
    return () if (role, rules.kind) == ("label", "inputs") else usual[role]


def lay_out(table: RawTable, rules: Rules, notes: Notes) -> Layout:
    if len(table.headings) > MOST_COLUMNS:
        raise InputError(f"it has {len(table.headings):,} columns; the limit is {MOST_COLUMNS:,}")
    columns = _describe(table, rules)
    roles = _find_roles(columns, table, rules)
    nulls = [code for code in (table.items.get("null"), *rules.source.nulls) if code]
    unit = _depth_unit(roles, table.index_unit, rules)
    layout = Layout(columns, roles, unit, table.items, table.part, nulls)
    if rules.kind == "inputs":
        _find_curves(layout, rules, notes)
    return layout


def _describe(table: RawTable, rules: Rules) -> list[Column]:
    given = {name_key(name): unit for name, unit in rules.source.units.items()}
    columns = []
    for position, (heading, stated) in enumerate(zip(table.headings, table.units, strict=True)):
        name, in_heading = rules.catalogue.split_heading(heading)
        own = given.get(name_key(heading)) or given.get(name_key(name))
        units = (u for u in (own, stated, in_heading) if u)
        unit = next((u for u in units if unit_key(u) not in rules.catalogue.no_units), "")
        column = Column(position, heading, name, rules.catalogue.plain_name(name), unit, bool(own))
        if not any(column.is_called(name_key(ignored)) for ignored in rules.source.ignore):
            columns.append(column)
    return columns


def _first_called(columns: list[Column], keys: tuple[str, ...]) -> Column | None:
    by_name = {column.keys[1]: column for column in reversed(columns)}
    by_name |= {column.keys[0]: column for column in reversed(columns)}
    return next((by_name[key] for key in keys if key in by_name), None)


def _find_roles(columns: list[Column], table: RawTable, rules: Rules) -> dict[str, Column]:
    headings = listed([column.heading for column in columns if column.heading], 20)
    depth = _index(columns, rules) if table.indexed else None
    depth = depth or _first_called(columns, role_names("depth", rules))
    if depth is None:
        raise NoLogsError(no_depth_message(rules, f" among {headings}"))
    roles = {"depth": depth}
    for role in ("label", *(["base"] if _has_intervals(columns, depth, rules) else []), *IDENTITY):
        free = [column for column in columns if column not in roles.values()]
        given = rules.given_name(role)
        if role in IDENTITY and table.indexed and not given:
            continue
        if column := _first_called(free, role_names(role, rules)):
            roles[role] = column
        elif role != "label" and given and name_key(given) not in table.items:
            raise InputError(f"`columns` gives '{given}' as the {role}, but it has {headings}")
    for role in {"inputs": (), "labels": ("base", "label"), "tops": ("label",)}[rules.kind]:
        if role not in roles:
            key = "formation" if rules.kind == "tops" else role
            raise NoLogsError(f"no {key} column among {headings}; set `columns: {{{key}: NAME}}`")
    return roles


def _has_intervals(columns: list[Column], depth: Column, rules: Rules) -> bool:
    if rules.kind != "inputs" or rules.given_name("top") or rules.given_name("base"):
        return True
    # Beside a depth of its own, a top and a base are those of a zone or a core, not of the row.
    top = _first_called(columns, rules.catalogue.columns["top"])
    return top == depth if top else _first_called(columns, ("base",)) is not None


def no_depth_message(rules: Rules, where: str) -> str:
    key = "depth" if rules.kind == "inputs" else "top"
    if given := rules.given_name("depth") or rules.given_name("top"):
        return f"no column '{given}', which `columns` gives as the {key},{where}"
    return f"no {key} column{where}; set `columns: {{{key}: NAME}}`"


def _index(columns: list[Column], rules: Rules) -> Column | None:
    if not columns or rules.given_name("depth"):
        return None
    first, catalogue = columns[0], rules.catalogue
    if unit_key(first.unit) in catalogue.depth_units:
        return first
    if unit_key(first.unit) in catalogue.time_units or any(
        map(first.is_called, catalogue.columns["time"])
    ):
        unit = f", in {first.unit}" if first.unit else ""
        raise NoLogsError(f"it is indexed by time ({first.heading}{unit}), not by depth")
    return _first_called([first], role_names("depth", rules))


def _depth_unit(roles: dict[str, Column], in_header: str, rules: Rules) -> Unit | None:
    ends = [roles[role] for role in ("depth", "base") if role in roles]
    advice = f"set `units: {{{ends[0].name}: m}}` or ft"
    stated = [(end.heading, end.unit) for end in ends if end.unit_given]
    if not stated:
        stated = [(end.heading, end.unit) for end in ends if end.unit]
        if ends[0].position == 0 and unit_key(in_header) in rules.catalogue.depth_units:
            stated.append(("the header's STRT", in_header))
    units = set()
    for heading, unit in stated:
        if unit_key(unit) not in rules.catalogue.depth_units:
            raise InputError(f"{heading} is in '{unit}', which is no unit of depth; {advice}")
        units.add(rules.catalogue.depth_units[unit_key(unit)])
    if len(units) > 1:
        claims = " but ".join(f"{heading} is in {unit}" for heading, unit in stated)
        raise InputError(f"{claims}; {advice}")
    return units.pop() if units else None


def _find_curves(layout: Layout, rules: Rules, notes: Notes) -> None:
    free = [column for column in layout.columns if column not in layout.roles.values()]
    stored, passed_over = rules.stored, Notes()
    for name in stored.curves:
        if found := _candidates(rules.catalogue.curve(name), free, rules, passed_over):
            layout.candidates[name] = found
    for name in stored.coordinates:
        if column := _first_called(free, (name_key(name),)):
            layout.coordinates[name] = column
    notes.merge(passed_over)
    if not layout.candidates and "label" not in layout.roles:
        has = listed([column.heading for column in free if column.heading], 20) or "only a depth"
        why = "".join(f"; {line}" for line in passed_over.lines())
        raise NoLogsError(
            f"it has none of the curves {', '.join(stored.curves)}: it has {has}{why};"
            " see `curves` and `aliases`"
        )


def _candidates(curve: Curve, columns: list[Column], rules: Rules, notes: Notes) -> list[Column]:
    given = rules.given_name(curve.name)
    own = ((name_key(given),) if given else ()) + curve.own_aliases
    names = own + curve.aliases + curve.borrows
    ranks = {key: rank for rank, key in reversed(list(enumerate(names)))}
    ranked = []
    for column in columns:
        rank = ranks.get(column.keys[0], ranks.get(column.keys[1]))
        if rank is None and curve.units:
            plain = ranks.get(column.plain)
            rank = None if plain is None else plain + len(names)
        if rank is None:
            continue
        unit = unit_key(column.unit)
        fits = not curve.units or unit in curve.units
        if not fits and unit in rules.catalogue.known_units and not column.unit_given:
            notes.add(f"{column.heading} is in {column.unit}, so it is not {curve.name}")
            continue
        doubt = 0 if fits else 2 if unit else 1
        ranked.append(((rank >= len(own), doubt, rank, column.position), column))
    return [column for _, column in sorted(ranked, key=lambda pair: pair[0])]
