"""Which of the settings that a model file carries suit the file in hand.

They were written for other files, so they only fill gaps: a column is named only if it is there,
and a unit is given only if the file leaves it in doubt. The user's own settings always win.
"""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lithodask.config.model_file import ReaderSettings
from lithodask.config.schema import merged
from lithodask.errors import InputError
from lithodask.ingest.readers.files import Contents
from lithodask.ingest.runs.layout import IDENTITY
from lithodask.wells.catalogue import built_in
from lithodask.wells.names import name_key

Settings = dict[str, Any]
"""Those of one entry of a config, less its path."""

# These overrule what a file says, and nothing in a file tells whether they are true of it.
_ONLY_TOLD = ("neutron_matrix", "depth_kind")


@dataclass(frozen=True)
class FittedSettings:
    settings: Settings
    notes: list[str]
    headings: list[str] | None
    """None if the file could not be read."""


def is_among(name: str, headings: list[str]) -> bool:
    """With or without the unit that a heading may hold."""
    keys = (map(name_key, (own, built_in().split_heading(own)[0])) for own in headings)
    return any(name_key(name) in pair for pair in keys)


def _present(settings: Settings, headings: list[str]) -> Settings:
    """Less all that names a column which is not there. A well's name may be in the header."""

    def has(name: str) -> bool:
        return is_among(name, headings)

    columns, aliases = settings.get("columns", {}), settings.get("aliases", {})
    aliases = {curve: [*filter(has, names)] for curve, names in aliases.items()}
    found = settings | {
        "columns": {role: name for role, name in columns.items() if role in IDENTITY or has(name)},
        "units": {name: unit for name, unit in settings.get("units", {}).items() if has(name)},
        "aliases": {curve: names for curve, names in aliases.items() if names},
        "ignore": [*filter(has, settings.get("ignore", ()))],
        "label": has(label := settings.get("label", "")) and label,
    }
    return {name: value for name, value in found.items() if value}


def _units_in_doubt(
    carried: dict[str, str], inferred: dict[str, str], plain: Contents, kind: str
) -> dict[str, str]:
    """By heading, from the file as it reads with no carried unit."""
    if kind != "inputs":
        return {} if all(run.depth_unit for run in plain.runs) else carried
    choices = [pair for run in plain.runs for pair in run.units.items()]
    sure = [choice.heading for _, choice in choices if choice.certainty == "sure"]
    units = {name: unit for name, unit in carried.items() if not is_among(name, sure)}
    for name, choice in choices:
        is_given = any(is_among(given, [choice.heading]) for given in units)
        if not (choice.vote or is_given) and inferred.get(name) in choice.units:
            units[choice.heading] = inferred[name]
    return units


def fitted_settings(
    reading: ReaderSettings, kind: str, own: Settings, read: Callable[[Settings], Contents]
) -> FittedSettings:
    """The settings for one file of this kind. `read` tries some on it, and may raise InputError."""

    @functools.cache
    def read_once(settings: str) -> Contents | None:
        try:
            contents = read(json.loads(settings))
        except InputError:
            return None
        return contents if contents.runs else None

    def attempt(settings: Settings) -> Contents | None:
        return read_once(json.dumps(merged(settings, own), sort_keys=True))

    carried: Settings = {}
    notes, headings = list[str](), None
    for entry in reading.entries.get(kind, []):
        given = entry.model_dump(exclude_defaults=True)
        notes += [
            f"the model's own files were read with `{name}: {value}`; set it if it is true here too"
            for name in _ONLY_TOLD
            if (value := given.pop(name, None)) and name not in own
        ]
        usual = {name: value for name, value in given.items() if name != "encoding"}
        of_curves = {c: n for c, n in entry.columns.items() if c in reading.curves}
        for trial in (usual, given, usual | {"columns": of_curves}):
            if contents := attempt(trial):
                headings = contents.headings
                carried = merged(_present(trial, headings), carried)
                break
    units = carried.pop("units", {})
    if (units or reading.inferred_units) and (plain := attempt(carried)):
        headings = plain.headings
        units = _units_in_doubt(units, reading.inferred_units, plain, kind)
    units = {
        name: unit for name, unit in units.items() if not is_among(name, [*own.get("units", ())])
    }
    notes += [
        f"{name} is read in {unit}, as in the model's own files; set `units` if it is not"
        for name, unit in units.items()
    ]
    carried["units"] = units
    if "well_from" in own:
        carried.get("columns", {}).pop("well", None)
    return FittedSettings(merged(carried, own), list(dict.fromkeys(notes)), headings)
