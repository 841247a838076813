"""The catalogue of curves, units and column names, with a user's additions."""

import functools
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import Field, model_validator

from lithodask.settings import Section
from lithodask.wells.names import name_key, unit_key

CATALOGUE_FILE = Path(__file__).with_name("catalogue.yaml")
_ANY = (-math.inf, math.inf)
DEPTH_ROLES = ("depth", "top", "base", "tvd", "tvdss")
Range = tuple[float, float]
_BRACKETED = re.compile(r"(.+?)\s*[(\[{\uff08]([^()\[\]{}]*)[)\]}\uff09]")


class CurveEntry(Section):
    """What the config's `catalogue` says of one curve."""

    unit: str | None = Field(None, description="The unit that a new curve is stored in.")
    units: dict[str, Annotated[float, Field(gt=0)]] = Field(
        {}, description="More units, each with its factor to the stored unit."
    )
    possible: tuple[float, float] | None = Field(
        None, description="Readings outside this range become null."
    )
    typical: tuple[float, float] | None = Field(
        None, description="The range of a well's median; it settles a missing unit."
    )
    formation_log: bool | None = Field(
        None, description="Whether it measures the rock, and so counts in finding padding."
    )

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        if any(ends and ends[0] >= ends[1] for ends in (self.possible, self.typical)):
            raise ValueError("a range is written [low, high]")
        return self


@dataclass(frozen=True)
class Unit:
    name: str
    factor: float
    """To the unit that is stored."""


@dataclass(frozen=True)
class NeutronScale:
    """A matrix that a neutron log may be scaled for."""

    name: str
    names: str
    words: str
    points: Sequence[Range] = ()
    """Readings beside their values on the stored scale; none for that scale itself."""


@dataclass(frozen=True)
class DepthClues:
    metric_steps: list[float]
    feet_steps: list[float]
    deepest_in_metres: float
    rare_in_metres: float
    us_units: list[list[str]]
    us_items: dict[str, str]
    metric_units: list[str]
    header_items: list[str]


@dataclass(frozen=True)
class Curve:
    """One entry of catalogue.yaml, which explains the fields."""

    name: str
    aliases: tuple[str, ...]
    own_aliases: tuple[str, ...] = ()
    """The user's, tried first."""
    with_unit: tuple[str, ...] = ()
    borrows: tuple[str, ...] = ()
    units: Mapping[str, Unit] = field(default_factory=dict)
    """By `unit_key`, the stored unit first; none for a curve that is taken as it stands."""
    guesses: tuple[Unit, ...] = ()
    possible: Range = _ANY
    typical: Range = _ANY
    rare: Range = _ANY
    believed: Range = _ANY
    formation_log: bool = False
    families: Sequence[str] = ()
    also_mud: tuple[str, ...] = ()
    described: str = ""
    not_described: str = ""
    mistakes: tuple[Unit, ...] = ()
    rock: Sequence[Mapping[str, Range]] = ()
    near: Mapping[str, Range] = field(default_factory=dict)
    goes_with: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    faintest: float = 0
    zero_fill: bool = False
    scales: tuple[NeutronScale, ...] = ()
    scale_items: tuple[str, ...] = ()

    @property
    def judged_by(self) -> set[str]:
        """The curves whose readings or units say something of this one's unit."""
        return {*self.near, *self.goes_with, *(key for rock in self.rock for key in rock)} - {
            "median"
        }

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
    affixes: frozenset[str]
    words: Mapping[str, str]
    other_curves: str
    depth_clues: DepthClues
    well_items: frozenset[str]
    positions: Mapping[str, tuple[str, ...]]
    """The usual names of each coordinate, of a survey's angles and of the datum's elevation."""

    def says(self, word: str, text: str) -> bool:
        """Whether a text has one of the catalogue's `words`."""
        return has_pattern(self.words[word], text)

    def length_unit(self, unit: str | None) -> Unit | None:
        """Also where more follows it, as in `m above MSL`."""
        first_word = re.split(r"[\s,;]", (unit or "").strip())[0]
        return self.depth_units.get(unit_key(unit or "")) or self.depth_units.get(
            unit_key(first_word)
        )

    def longitude_and_latitude(self, names: Sequence[str]) -> tuple[str, str] | None:
        """Two names in that order, if they are of a longitude and a latitude."""
        orders = (names, names[::-1]) if len(names) == 2 else ()
        fitting = (
            o for o in orders if self.says("longitude", o[0]) and self.says("latitude", o[1])
        )
        return next(((longitude, latitude) for longitude, latitude in fitting), None)

    def role_of(self, heading: str) -> str | None:
        key = name_key(heading)
        return next((role for role, names in self.columns.items() if key in names), None)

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
        """The name and unit in `GR (API)`, `GR/API`, `CNL %`, `DEPTH_FT` or `mFrom`."""
        key = name_key(heading)
        is_known = key in self.known_names
        if bracketed := _BRACKETED.fullmatch(heading):
            name, unit = bracketed[1], bracketed[2].strip()
            if not is_known or unit_key(unit) in self.known_units:
                return name, unit
        for gap in re.finditer(r"[\s_,./]+|(?=%)", heading):
            name, unit = heading[: gap.start()], heading[gap.end() :]
            is_unit = unit_key(unit) in self.known_units
            if is_unit and name_key(name) and not (is_known and name_key(unit)):
                return name, unit
        for unit in () if is_known else ("m", "ft", "feet"):
            for name in (key.removeprefix(unit), key.removesuffix(unit)):
                if name in self.known_names and self.role_of(name) in DEPTH_ROLES:
                    return name, unit
        return heading, ""

    def plain_name(self, name: str) -> str:
        """The key of a name without parts such as `MWD_`, `_EDIT` or `:2`."""
        parts = re.split(r"[\s_:.\[\]-]+", name.casefold().strip("_] "))
        while len(parts) > 1 and name_key("".join(parts)) not in self.known_names:
            if parts[-1].isdigit() or parts[-1] in self.affixes:
                parts.pop()
            elif parts[0] in self.affixes:
                parts.pop(0)
            else:
                break
        return name_key("".join(parts))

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


@functools.lru_cache(maxsize=16384)
def has_pattern(pattern: str, text: str) -> bool:
    """Underscores count as spaces. No text has the empty pattern."""
    return bool(pattern and re.search(pattern, text.replace("_", " "), re.I))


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
        rare=entry.typical or curve.rare,
        believed=entry.typical or curve.believed,
        rock=() if entry.typical else curve.rock,
        formation_log=curve.formation_log if entry.formation_log is None else entry.formation_log,
    )


def _keys(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(name_key, names))


def _curve(name: str, entry: dict[str, Any], units: dict[str, Unit]) -> Curve:
    """From its entry in catalogue.yaml; a key that needs no conversion is taken as it stands."""
    name_lists = ("aliases", "with_unit", "borrows", "also_mud", "scale_items")
    ranges = ("possible", "typical", "rare", "believed")
    converted: dict[str, Any] = {
        **{key: _keys(entry.get(key, [])) for key in name_lists},
        **{key: tuple(entry.get(key, entry["typical"])) for key in ranges},
        "formation_log": entry.get("formation_log", True),
        "guesses": tuple(units[unit_key(unit)] for unit in entry.get("guesses", [*units][:1])),
        "mistakes": tuple(Unit(*mistake) for mistake in entry.get("mistakes", {}).items()),
        "scales": tuple(NeutronScale(name, **own) for name, own in entry.get("scales", {}).items()),
    }
    return Curve(name, units=units, **entry | converted)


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
    curves = {
        name_key(name): _curve(name, entry, quantities[entry.pop("quantity")])
        for name, entry in data["curves"].items()
    }
    columns = {role: _keys(names) for role, names in data["columns"].items()}
    datums = _keys(data["datums"])
    for role in ("depth", "top", "base", "tvd"):
        # Short words with a datum spell other things: DEGL is no depth.
        long_names = [name for name in columns[role] if len(name) > 2 or name == "md"]
        columns[role] += tuple(name + datum for name in long_names for datum in datums)
    for role in ("top", "base"):
        words = itertools.product(_keys(data["columns"][role]), _keys(data["depth_words"]))
        columns[role] += tuple(name for end, word in words for name in (end + word, word + end))
    depth_units = quantities["depth"]
    for unit in ("m", "ft", "feet"):
        for datum in (*data["datums"], "TVD", "TVDSS", "MSL", "AMSL", "ASL", "SS"):
            depth_units[unit_key(unit + datum)] = depth_units[unit]
    time_units = frozenset(map(unit_key, data["time_units"]))
    return Catalogue(
        curves,
        columns=columns,
        depth_units=depth_units,
        time_units=time_units,
        no_units=frozenset(map(unit_key, data["no_units"])),
        known_units=time_units.union(map(unit_key, data["other_units"]), *quantities.values()),
        affixes=frozenset(_keys(data["affixes"])),
        words=data["words"],
        other_curves=data["other_curves"],
        depth_clues=DepthClues(**data["depth_clues"]),
        positions={role: _keys(names) for role, names in data["positions"].items()},
        well_items=frozenset(_keys(data["well_items"])),
    )
