"""Finding a table's header among title rows, and the row of units below it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lithodask.ingest.runs.cells import is_number
from lithodask.ingest.runs.layout import no_depth_message, role_names
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import NoLogsError
from lithodask.wells.names import name_key, tidy, unit_key
from lithodask.wording import listed

HEAD_ROWS = 200
"""The header must be among a table's first rows."""
_DEPTH_UNIT = re.compile(
    r"(?:depths?\W+(?:units?|(?:are |[^)]*\) given )?in)|units?\W+(?:in|of|for)\W+depths?)\W+(\w+)",
    re.I,
)


@dataclass(frozen=True)
class Header:
    headings: list[str]
    units: list[str]
    first_data_row: int
    item_units: dict[str, str]
    """The depth's unit, where a title row gives it."""
    items: dict[str, str]
    """The well's name and its datum's elevation, where a survey's title rows give them."""


def units_in_titles(titles: Sequence[str]) -> dict[str, str]:
    """From lines such as `Depth unit: ft` and `Unit in depth: m`."""
    found = next(filter(None, map(_DEPTH_UNIT.search, titles)), None)
    return {"depthunit": found[1]} if found else {}


def _items_in_titles(titles: Sequence[str], rules: Rules) -> dict[str, str]:
    """From lines such as `# WELL NAME: A-1` and `KB elevation (ft): 82`."""
    items: dict[str, str] = {}
    wanted = {*rules.catalogue.columns["well"], *rules.position_names("elevation")}
    for title in titles if rules.kind == "surveys" else ():
        found = re.fullmatch(r"([^:(]{1,60})(?:\(([^)]*)\))? *:(.*)", title)
        if found and name_key(found[1]) in wanted:
            unit = found[2] if rules.catalogue.length_unit(found[2]) else ""
            items.setdefault(name_key(found[1]), f"{found[3].strip()} {unit}".strip())
    return items


def find_header(rows: Sequence[Sequence[str]], rules: Rules) -> int:
    """Of the rows that name a depth, the first with the most known names."""
    depth_names = set(role_names("depth", rules))
    known, scores = rules.catalogue.known_names, {}
    if rules.kind in ("surveys", "well_heads"):
        known = known.union(*rules.catalogue.positions.values())
    for number, row in enumerate(rows):
        cells = [tidy(cell) for cell in row if any(map(str.isalpha, cell)) and len(cell) < 200]
        keys = {name_key(rules.catalogue.split_heading(cell)[0]) for cell in cells}
        keys |= set(map(name_key, cells))
        if keys & depth_names:
            scores[number] = (len(keys & known), len(cells))
    if scores:
        return max(scores, key=scores.__getitem__)
    widest = max(
        ([tidy(cell)[:40] for cell in row if cell.strip()] for row in rows), key=len, default=[]
    )
    if not widest:
        raise NoLogsError("it is empty")
    if any(name_key(cell.split("(")[0]) in rules.catalogue.columns["time"] for cell in widest):
        raise NoLogsError("it is indexed by time, and has " + no_depth_message(rules, ""))
    garbled = "" if "".join(widest).isascii() else ", or `encoding` if these names are garbled"
    raise NoLogsError(no_depth_message(rules, f" among {listed(widest, 20)}") + garbled)


def read_header(rows: Sequence[Sequence[str]], at: int, rules: Rules) -> Header:
    """The headings in row `at`, with the units below them and the titles above."""
    headings = [tidy(cell) for cell in rows[at]]
    units = [""] * len(headings)
    first = at + 1
    for number in range(at + 1, min(at + 4, len(rows))):
        row = [tidy(cell).lstrip("# ") for cell in rows[number]]
        # An empty row, or a rule of dashes, may come before or after the units.
        is_ags_types = row[:1] == ["TYPE"] and headings[0] == "HEADING"
        if any(cell.strip("-=_") for cell in row) and not is_ags_types:
            has_unit = rules.catalogue.known_units.intersection(map(unit_key, row))
            if not has_unit or any(units) or any(map(is_number, row)) or any(row[len(units) :]):
                break
            units = row[: len(headings)] + units[len(row) :]
        first = number + 1
    titles = [" ".join(row) for row in rows[:at]]
    return Header(headings, units, first, units_in_titles(titles), _items_in_titles(titles, rules))
