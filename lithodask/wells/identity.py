"""Which runs are one well, and which well a row of labels means."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from lithodask.wells.names import name_key

DEFAULT_FIELD = "default"
_SURVEY_WORDS = ("survey", "surveys", "svy", "dev", "deviation", "directional", "trajectory")
_Key = tuple[str, str]
WellHeader = dict[str, list[str]]
"""The unit, value and description of each item that a file gives of its well, by mnemonic."""


@dataclass(frozen=True, order=True)
class Identity:
    """What a file says of a well; empty text where it says nothing."""

    field: str
    well: str
    uwi: str = ""
    api: str = ""


def number_key(number: str) -> str:
    """The same for 42-383-34746 and 42383347460000."""
    key = name_key(number)
    return key.ljust(14, "0") if key.isdigit() and len(key) in (10, 12) else key


def _numbers(identity: Identity) -> set[str]:
    return {number_key(number) for number in (identity.uwi, identity.api) if number}


def _conflict(one: Identity, other: Identity) -> bool:
    pairs = [(a, b) for a, b in ((one.uwi, other.uwi), (one.api, other.api)) if a and b]
    if pairs:
        return any(number_key(a) != number_key(b) for a, b in pairs)
    # One has only a UWI and the other only an API number: a UWI of digits is an API number.
    numbers = _numbers(one) | _numbers(other)
    return bool(_numbers(one) and _numbers(other)) and sum(map(str.isdigit, numbers)) > 1


def _distinct_wells(namesakes: list[Identity]) -> list[list[Identity]]:
    wells: list[list[Identity]] = []
    for identity in sorted(namesakes, key=lambda one: ((not one.uwi) + (not one.api), one)):
        fitting = [well for well in wells if not any(_conflict(identity, one) for one in well)]
        if len(fitting) > 1:
            fitting = [well for well in fitting if _numbers(well[0]) == _numbers(identity)]
        if fitting:
            fitting[0].append(identity)
        else:
            wells.append([identity])
    return wells


def name_wells(identities: Iterable[Identity]) -> dict[Identity, _Key]:
    """The field and name that each is stored under, whatever the order of the files."""
    by_name = defaultdict(list)
    for identity in set(identities):
        by_name[identity.well].append(identity)
    keys: dict[Identity, _Key] = {}
    for name, namesakes in by_name.items():
        placed = [one for one in namesakes if one.field]
        by_field = defaultdict(list)
        for identity in namesakes:
            # A run that names no field joins the well's other runs.
            fields = {identity.field} - {""}
            fields = fields or {one.field for one in placed if not _conflict(identity, one)}
            by_field[fields.pop() if len(fields) == 1 else DEFAULT_FIELD].append(identity)
        for field, members in by_field.items():
            wells = _distinct_wells(members)
            shown = [well[0].uwi or well[0].api for well in wells]
            for well, number in zip(wells, shown, strict=True):
                if shown.count(number) > 1:
                    number = f"{well[0].uwi} {well[0].api}".strip()
                stored = f"{name} [{number}]" if len(wells) > 1 and number else name
                keys |= dict.fromkeys(well, (field, stored))
    return keys


def _words(name: str) -> str:
    """The same for the well `15/9-F-1` and the file `15_9_F_1 survey`."""
    words = re.findall(r"[^\W_]+", name.casefold())
    return " ".join(word for word in words if word not in _SURVEY_WORDS)


class WellFinder:
    """Finds wells by stored name, own name, UWI or API number."""

    def __init__(self, keys: dict[Identity, _Key]) -> None:
        self._by_name: dict[str, list[Identity]] = defaultdict(list)
        self._by_number: dict[str, list[Identity]] = defaultdict(list)
        self._keys = keys
        for identity, (_, stored) in keys.items():
            for name in {identity.well, stored}:
                self._by_name[name].append(identity)
            for number in _numbers(identity):
                self._by_number[number].append(identity)
        self._by_spelling = {name_key(name): name for name in sorted(self._by_name)}
        self._fields = {field for field, _ in keys.values()}
        self._by_words = defaultdict(list)
        for name in self._by_name:
            self._by_words[_words(name)].append(name)

    def find(self, wanted: Identity) -> list[_Key]:
        for found in (
            [one for number in _numbers(wanted) for one in self._by_number.get(number, [])],
            self._by_name.get(wanted.well, []),
            self._by_number.get(number_key(wanted.well), []),
        ):
            keys = {self._keys[one] for one in found if not _conflict(wanted, one)}
            if in_field := sorted(key for key in keys if wanted.field in ("", key[0])):
                return in_field
        return []

    def find_loosely(self, wanted: Identity, is_file_name: bool) -> list[_Key]:
        """As `find`, past a field that no well is in, and past what a file's name cannot hold."""
        field = wanted.field if wanted.field in self._fields else ""
        names = self._by_words.get(_words(wanted.well), []) if is_file_name else [wanted.well]
        return sorted({k for n in names for k in self.find(replace(wanted, field=field, well=n))})

    def spelled_like(self, name: str) -> str | None:
        similar = self._by_spelling.get(name_key(name))
        return None if similar == name else similar
