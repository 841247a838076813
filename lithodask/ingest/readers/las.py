"""LAS 1.2, 2.0 and 3.0: sections and header lines."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lithodask.errors import InputError
from lithodask.ingest.readers.blocks import Block
from lithodask.ingest.readers.las_data import split_data
from lithodask.ingest.runs.layout import IDENTITY
from lithodask.ingest.runs.table import RawTable
from lithodask.wells.catalogue import built_in
from lithodask.wells.identity import WellHeader
from lithodask.wells.names import name_key, tidy

_LONGEST_LINE = 1000
"""The rest of a header line is description, and patterns are slow on very long lines."""
_BEFORE_THE_COLON = ("strt", "stop", "step", "null")
_TITLE = re.compile(
    rb"~(?:[A-Za-z]|\s+(?:(?:ver|well|curve|par|other|asc|log|[vwcpoa]\b)|\w+_))", re.I
)
"""A tilde with nothing after it, or a rule or a remark, starts no section."""
UNUSED_TEXT = re.compile(
    r"^~O[^~]*|^[ \t]*#.*|^(?![ \t]*(?:WELL|WN|FLD|FN|UWI)\b)[ \t]*[A-Z][\w-]* *\..*:.*",
    re.M | re.I | re.A,
)
"""Comments, and header lines other than the well's names."""


@dataclass(frozen=True)
class _LasSection:
    title: str
    body: Block


@dataclass(frozen=True)
class _Item:
    name: str
    unit: str
    value: str
    descr: str


@dataclass
class _LasHeader:
    version: dict[str, str] = field(default_factory=dict)
    well: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    of_well: WellHeader = field(default_factory=dict)


def _sections(text: bytes) -> Iterator[_LasSection]:
    titles = []
    at = text.find(b"~")
    while at >= 0:
        start = text.rfind(b"\n", 0, at) + 1
        end = text.find(b"\n", at) % (len(text) + 1)
        if not text[start:at].strip() and _TITLE.match(text, at, end):
            titles.append((start, end))
        at = text.find(b"~", end)
    stops = [start for start, _ in titles[1:]] + [len(text)]
    for (start, end), stop in zip(titles, stops, strict=False):
        yield _LasSection(tidy(text[start:end].decode())[1:].strip(), Block(text, end, stop))


def _items(section: _LasSection, of_curves: bool = False) -> list[_Item]:
    items = []
    for line in section.body.text.decode().split("\n"):
        line = tidy(line)[:_LONGEST_LINE]
        # A stray line of prose has neither a mnemonic before a period nor a colon after one.
        is_item = re.match(r"[^\s.:]*\s*\.|[^:]*\..*:" if of_curves else r".*[.:]", line)
        is_item = is_item or re.match(r"\S+\s*:", line)
        if is_item and not line.startswith(("#", "~")):
            items.append(_item(line, of_curves))
    return items


def _item(line: str, is_curve: bool) -> _Item:
    """The parts of `NAME.UNIT VALUE : DESCRIPTION`, or of `NAME: VALUE`."""
    abbreviation = r"[^:]*?[^\s.:]\.(?=\.)|" * is_curve  # as in `Temp..degC`
    if not (found := re.fullmatch(rf"\.?({abbreviation}[^.:]*)\.([^\s:]*)(.*)", line, re.S)):
        name, _, value = line.partition(":")
        return _Item(name.strip(), "", re.split(r"\s:|:\s", value)[0].strip(), "")
    name, unit, rest = found.groups()
    # The standard ends a value at the last colon, but descriptions hold colons too.
    colons = (re.search(colon, rest) for colon in (r"(?:^|\s):", r":(?:\s|$)", r":(?!.*:)"))
    start, end = next((colon.span() for colon in colons if colon), (len(rest), len(rest)))
    unit = unit.strip(".") if unit.endswith(".") else unit
    return _Item(name.strip(), unit, rest[:start].strip(), rest[end:].strip())


def _well_value(item: _Item, old_version: bool) -> str:
    """LAS 1.2 puts the value after the colon and 2.0 before it; files mix the two up."""
    key = name_key(item.name)
    usual = built_in().columns
    captions = next((usual[role] for role in IDENTITY if key in usual[role]), ())
    # With no space after the period, a name or number lands in the unit.
    is_text = bool(captions) or key == "null"
    before = f"{item.unit} {item.value}".strip() if is_text else item.value
    # A description may lack its colon, or the space before it.
    joined = re.fullmatch(r"(.*\S)(?:\s{2,}|\t|\s;|:| (?=well name$))(.+)", before, re.I)
    if joined and name_key(joined[2]) in captions and name_key(item.descr) not in captions:
        return joined[1]
    if key in _BEFORE_THE_COLON or name_key(item.descr) in captions:
        return before
    caption, _, rest = f"{before}:{item.descr}".partition(":")
    if name_key(caption) in captions:
        return rest.strip()
    if old_version and item.descr and not re.search(r"\d", caption):
        return rest.strip()
    return before


def _kind(section: _LasSection) -> str:
    """What a section holds: V, W, P, C or A as in LAS 2.0, or `data` for LAS 3.0's other tables."""
    name = re.split(r"[\s|]", section.title.upper())[0]
    if "_DEFINITION" in name:
        return "C"
    if "_DATA" in name:
        return "A" if name.startswith(("LOG_", "ASCII")) else "data"
    if "_PARAMETER" in name:
        return "P" if name.startswith("LOG_") else ""
    if name.startswith("C") and not (len(name) == 1 or name.startswith("CU")):
        return ""
    return "" if name.startswith("A") and not "ASCII".startswith(name[:5]) else name[:1]


def read_las(text: bytes, with_others: bool = False) -> list[RawTable]:
    """One table for each log section; and for its other data, if asked for or if it has no logs."""
    header = _LasHeader()
    definitions: dict[str, _LasSection] = {}
    latest = None
    found: dict[str, list[tuple[_LasSection, _LasSection | None, _LasHeader]]] = {
        "A": [],
        "data": [],
    }
    sections = list(_sections(text))
    if not sections:
        raise InputError("it is not a LAS file: no line starts a section with ~")
    for section in sections:
        kind = _kind(section)
        if kind == "V":
            header = _LasHeader() if header.version else header  # files joined end to end
            for item in _items(section):
                header.version[name_key(item.name)] = (item.value or item.unit).upper()
        elif kind == "W":
            _read_well(section, header)
        elif kind == "P":
            for item in _items(section):
                header.parameters.setdefault(name_key(item.name), item.value)
                header.units.setdefault(name_key(item.name), item.unit)
                if item.value and name_key(item.name) in built_in().well_items:
                    header.of_well.setdefault(
                        item.name.upper(), [item.unit, item.value, item.descr]
                    )
        elif kind == "C":
            name = name_key(section.title.split()[0])
            definitions[name] = section
            latest = section if "definition" not in name or name.startswith("log") else latest
        elif kind in found:
            own, _, named = section.title.partition("|")
            wanted = name_key(named) or name_key(own).replace("data", "definition")
            found[kind].append((section, definitions.get(wanted, latest), header))
    chosen = found["data"] + found["A"] if with_others else found["A"] or found["data"]
    if not chosen:
        raise InputError("it has no data section (~A)")
    return [
        _table(*parts, f"section {number}" if len(chosen) > 1 else "")
        for number, parts in enumerate(chosen, start=1)
    ]


def _read_well(section: _LasSection, header: _LasHeader) -> None:
    old_version = header.version.get("vers", "").startswith("1")
    for item in _items(section):
        key, value = name_key(item.name), _well_value(item, old_version)
        header.units[key] = item.unit
        if value:
            header.well.setdefault(key, value)
        # In LAS 1.2, an item that was left empty has only its caption.
        is_caption = old_version and not item.descr and not re.search(r"\d", value)
        if value and key not in _BEFORE_THE_COLON and not is_caption:
            is_as_written = value == item.value
            unit = "" if value.startswith(item.unit) and not is_as_written else item.unit
            about = item.descr if is_as_written else item.value if value in item.descr else ""
            header.of_well.setdefault(item.name.upper(), [unit, value, about])


def _check_title(data: _LasSection, names: list[str]) -> None:
    """Names on the ~A line may be cut short or missing, but must not contradict the curves."""
    titled, keys = data.title.split()[1:], [name_key(name) for name in names]
    if len(titled) == len(keys) and "|" not in titled:
        for title, name, key in zip(titled, names, keys, strict=True):
            if key and name_key(title) in keys and not key.startswith(name_key(title)):
                place = data.body.place(0)
                raise InputError(f"{place} has {title} where the list of curves (~C) has {name}")


def _table(
    data: _LasSection, definition: _LasSection | None, header: _LasHeader, part: str
) -> RawTable:
    curves = _items(definition, of_curves=True) if definition else []
    if not curves:
        raise InputError("it has no list of curves (~C) before its data")
    names = [curve.name for curve in curves]
    _check_title(data, names)
    split = functools.cache(lambda: split_data(data.body, len(names), header.version))
    is_first = part in ("", "section 1")  # STRT, STOP and STEP describe that section only
    units = {key: u for key, u in header.units.items() if is_first or key not in _BEFORE_THE_COLON}
    return RawTable(
        names,
        [curve.unit for curve in curves],
        cells=lambda position: split().cells(position),
        place=lambda row: split().place(row),
        part=part,
        items=header.parameters | header.well,
        indexed=True,
        index_unit=units.get("strt", ""),
        decimal=",.",  # LAS has no thousands marks
        descriptions=[curve.descr for curve in curves],
        item_units=units,
        header=header.of_well,
        stray_lines=lambda: split().stray_lines,
    )
