"""What a model needs of a well: how its files are read, and what to say where it lacks some."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from lithodask.config.model_file import ReaderSettings
from lithodask.config.schema import Config
from lithodask.wells.catalogue import built_in
from lithodask.wells.location import COORDINATES
from lithodask.wells.names import name_key
from lithodask.wording import listed

if TYPE_CHECKING:
    from lithodask.features.context import FeatureSet


def reader_settings(config: Config, field: str, card: dict[str, Any]) -> ReaderSettings:
    """Those of the config that bear on any well which is read for the model on this card."""
    curves, coordinates = card["settings"]["curves"], card["settings"]["features"]["coordinates"]
    if card.get("utm_zone") and not built_in().longitude_and_latitude(coordinates):
        coordinates = ("longitude", "latitude")
    keys = {name_key(name) for curve in curves for name in (curve, built_in().canonical(curve))}
    return ReaderSettings(
        curves=curves,
        coordinates=coordinates,
        aliases={curve: own for curve, own in config.aliases.items() if name_key(curve) in keys},
        catalogue={
            curve: own for curve, own in config.catalogue.items() if name_key(curve) in keys
        },
        flag_above=config.settings_for(field).outliers.flag_above,
    )


def missing_inputs(
    chosen: "FeatureSet", card: dict[str, Any], columns: Collection[str], units: Collection[str]
) -> Iterator[str]:
    """What the model learnt from and a well lacks.

    `columns` are those of `wells/` in which it has values, and `units` its formations and groups.
    """
    without = "so it is answered without"
    if curves := [c for c in chosen.curves if c not in columns and c not in chosen.absent]:
        yield f"it has no {', '.join(curves)}, {without}"
    if card["uses"]["tops"] and not units:
        yield f"it has no formation tops, which the model uses, {without}"
    elif chosen.units and set(chosen.units).isdisjoint(unit.casefold() for unit in units):
        yield (
            f"the model knows none of its formations, {listed(sorted(units), 4)}, {without};"
            f" it knows {listed(chosen.units, 6)}"
        )
    if card["uses"]["coordinates"] and "well_x" not in columns:
        names = card["settings"]["features"]["coordinates"]
        on_grid = "x and y of its head" if tuple(names) == COORDINATES else " and ".join(names)
        wanted = "longitude and latitude" if card.get("utm_zone") else on_grid
        yield f"it has no coordinates ({wanted}), which the model uses, {without}"
