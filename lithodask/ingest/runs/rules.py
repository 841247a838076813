"""All the settings that decide how one file is read."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from lithodask.config.inputs import Source
from lithodask.wells.catalogue import Catalogue, Curve, CurveEntry, built_in
from lithodask.wells.names import name_key

Kind = Literal["inputs", "labels", "tops", "surveys", "well_heads"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_catalogues: dict[str, Catalogue] = {}  # by the settings, which most files share


@dataclass(frozen=True)
class Needs:
    """What a field's job takes from its wells."""

    curves: tuple[str, ...]
    coordinates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rules:
    source: Source
    general: Needs
    by_field: Mapping[str, Needs] = field(default_factory=dict)
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    additions: Mapping[str, CurveEntry] = field(default_factory=dict)
    kind: Kind = "inputs"
    block_bytes: int = 16 << 20
    block_rows: int = 400_000
    """A table of more than two blocks, of text or of Parquet rows, is read a block at a time."""
    utm_zone: str = ""
    """That of the model which the wells are read for, if it is known beforehand."""

    @functools.cached_property
    def catalogue(self) -> Catalogue:
        aliases = {name_key(curve): names for curve, names in self.aliases.items()}
        for curve, names in self.source.aliases.items():
            aliases[name_key(curve)] = [*names, *aliases.get(name_key(curve), ())]
        if (key := repr((aliases, self.additions))) not in _catalogues:
            _catalogues[key] = built_in().extended(aliases, self.additions)
        return _catalogues[key]

    def needs(self, field: str) -> Needs:
        return self.by_field.get(field, self.general)

    @property
    def stored(self) -> Needs:
        """What any field needs."""
        every = [self.general, *self.by_field.values()]
        return Needs(
            tuple(dict.fromkeys(curve for needs in every for curve in needs.curves)),
            tuple(dict.fromkeys(name for needs in every for name in needs.coordinates)),
        )

    def own_names(self, curve: Curve) -> tuple[str, ...]:
        """The keys of the names that the user gave a curve, best first."""
        given = self.given_name(curve.name)
        return ((name_key(given),) if given else ()) + curve.own_aliases

    def position_names(self, role: str) -> tuple[str, ...]:
        """The keys that the column of a coordinate, an angle or a vertical depth may have."""
        if given := self.given_name(role):
            return (name_key(given),)
        usual = self.catalogue.positions.get(role) or self.catalogue.columns[role]
        is_height = (role, self.kind) in (("tvdss", "surveys"), ("elevation", "well_heads"))
        return usual + self.catalogue.positions["height"] * is_height

    def given_name(self, role: str) -> str | None:
        """The column that the user named for a role or a curve."""
        if role == "label" and (label := getattr(self.source, "label", None)):
            return label
        named = self.source.columns.items()
        return next((name for key, name in named if name_key(key) == name_key(role)), None)
