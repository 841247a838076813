"""The catalogue of curves, units and column names, with a user's additions."""

import functools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml

from lithodask.config.inputs import CurveEntry
from lithodask.logs.names import name_key, unit_key

CATALOGUE_FILE = Path(__file__).with_name("catalogue.yaml")
_ANY = (-math.inf, math.inf)
_BRACKETED = re.compile(r"(.+?)\s*[(\[{\uff08]([^()\[\]{}]*)[)\]}\uff09]")


@dataclass(frozen=True)
class Unit:
    name: str
    factor: float
    """To the unit that is stored."""


@dataclass(frozen=True)
class Curve:
    name: str
    aliases: tuple[str, ...]
    own_aliases: tuple[str, ...] = ()
    """The user's, tried first."""
    borrows: tuple[str, ...] = ()
    units: Mapping[str, Unit] = field(default_factory=dict)
    """By `unit_key`, the stored unit first; none for a curve that is taken as it stands."""
    guesses: tuple[Unit, ...] = ()
    possible: tuple[float, float] = _ANY
    typical: tuple[float, float] = _ANY
    believed: tuple[float, float] = _ANY
    formation_log: bool = False

    @property
    def unit(self) -> str:
        """The unit that it is stored in."""
        return next((unit.name for unit in self.units.values()), "")


@dataclass(frozen=True)
class Catalogue:
    curves: Mapping[str, Curve]
    """By `name_key`."""
    columns: Mapping[str, tuple[str, ...]]
    """The usual names of each role, such as depth or well."""
    depth_units: Mapping[str, Unit]
    time_units: frozenset[str]
    no_units: frozenset[str]
    known_units: frozenset[str]
    suffixes: frozenset[str]

    def curve(self, name: str) -> Curve:
        """A name that is not in the catalogue is a curve taken as it stands."""
        known = self.curves.get(name_key(name))
        if known is None:
            return Curve(name, (name_key(name),))
        return known if known.name == name else replace(known, name=name)

    def canonical(self, name: str) -> str:
        """The curve that a name spells or is an alias of; else the name itself."""
        spelt = self.curves.get(key := name_key(name))
        meant = spelt or next((c for c in self.curves.values() if key in c.aliases), None)
        return meant.name if meant else name

    @functools.cached_property
    def known_names(self) -> frozenset[str]:
        groups = [
            *self.columns.values(),
            *(c.aliases + c.own_aliases for c in self.curves.values()),
        ]
        return frozenset(name for group in groups for name in group)

    def split_heading(self, heading: str) -> tuple[str, str]:
        """The name and unit in `GR (API)`, `GR/API` or `DEPTH_FT`."""
        if name_key(heading) not in self.known_names:
            if bracketed := _BRACKETED.fullmatch(heading):
                return bracketed[1], bracketed[2].strip()
            for gap in re.finditer(r"[\s_,./]+", heading):
                name, unit = heading[: gap.start()], heading[gap.end() :]
                if name_key(name) and unit_key(unit) in self.known_units:
                    return name, unit
        return heading, ""

    def plain_name(self, name: str) -> str:
        """The key of a name without an ending such as `_EDIT` or `:2`."""
        ending = re.fullmatch(r"(.+)[\s_:.\[-](\w+)\]?", name)
        dropped = ending and (ending[2].isdigit() or ending[2].casefold() in self.suffixes)
        return name_key(ending[1] if ending and dropped else name)

    def extended(
        self, aliases: Mapping[str, Sequence[str]], entries: Mapping[str, CurveEntry]
    ) -> "Catalogue":
        curves = dict(self.curves)
        for name, entry in entries.items():
            curves[name_key(name)] = _amended(self.curve(name), entry)
        for name, names in aliases.items():
            curve = curves.get(name_key(name)) or self.curve(name)
            curves[name_key(name)] = replace(curve, own_aliases=_keys(names))
        units = self.known_units.union(*(curve.units for curve in curves.values()))
        return replace(self, curves=curves, known_units=units)


def _amended(curve: Curve, entry: CurveEntry) -> Curve:
    units = dict(curve.units)
    if not units and (entry.unit or entry.units):
        units[unit_key(entry.unit or "")] = Unit(entry.unit or "", 1.0)
    units |= {unit_key(name): Unit(name, factor) for name, factor in entry.units.items()}
    return replace(
        curve,
        units=units,
        guesses=curve.guesses or tuple(units.values()),
        possible=entry.possible or curve.possible,
        typical=entry.typical or curve.typical,
        believed=entry.typical or curve.believed,
        formation_log=curve.formation_log if entry.formation_log is None else entry.formation_log,
    )


def _keys(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(name_key, names))


@functools.cache
def built_in() -> Catalogue:
    data = yaml.load(CATALOGUE_FILE.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    quantities = {
        quantity: {
            unit_key(spelling): Unit(name, float(factor))
            for name, (factor, *spellings) in units.items()
            for spelling in (name, *spellings)
        }
        for quantity, units in data["units"].items()
    }
    curves = {}
    for name, entry in data["curves"].items():
        units = quantities[entry["quantity"]]
        curves[name_key(name)] = Curve(
            name,
            _keys(entry["aliases"]),
            borrows=_keys(entry.get("borrows", [])),
            units=units,
            guesses=tuple(units[unit_key(unit)] for unit in entry.get("guesses", [*units][:1])),
            possible=tuple(entry["possible"]),
            typical=tuple(entry["typical"]),
            believed=tuple(entry.get("believed", entry["typical"])),
            formation_log=entry.get("formation_log", True),
        )
    time_units = frozenset(map(unit_key, data["time_units"]))
    return Catalogue(
        curves,
        columns={role: _keys(names) for role, names in data["columns"].items()},
        depth_units=quantities["depth"],
        time_units=time_units,
        no_units=frozenset(map(unit_key, data["no_units"])),
        known_units=time_units.union(map(unit_key, data["other_units"]), *quantities.values()),
        suffixes=frozenset(data["suffixes"]),
    )
