"""`lithodask init`: a commented config that runs, from a look at the files."""

import contextlib
import os
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import yaml

from lithodask.config.load import check_config
from lithodask.errors import ConfigError, explain
from lithodask.ingest.findings import FoundWell, TableSummary, inspect_file
from lithodask.ingest.readers.formats import suffix_of
from lithodask.ingest.runs.rules import KINDS
from lithodask.ingest.sources import SURVEY_ENDINGS, FileLister
from lithodask.redaction import without_secrets
from lithodask.store.files import open_location
from lithodask.wells.catalogue import built_in
from lithodask.wells.identity import Identity, WellFinder, name_wells
from lithodask.wells.names import name_key
from lithodask.wording import listed

_MOST_FILES = 200
"""Of each ending under each path, evenly spread; all, if they name fields or hold tables."""
_FEWEST_WELLS_IN_A_FIELD = 3
_ABOUT_THE_HOLE = ("BS", "DRHO")


@dataclass
class _ConfigEntry:
    path: str
    findings: list[TableSummary]
    settings: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    @property
    def label(self) -> str | None:
        """The column that is the likeliest lithology in most of its files."""
        likeliest = Counter(name for found in self.findings for name in found.labels[:1])
        spellings = Counter(name_key(name) for name in likeliest.elements())
        return max(likeliest, key=lambda name: spellings[name_key(name)], default=None)

    def wells(self) -> Iterator[tuple[Identity, FoundWell]]:
        """As they are read with these settings."""
        label = name_key(self.label or "")
        for found in self.findings:
            is_labelled = found.kind == "labels" or [label] == list(map(name_key, found.labels[:1]))
            for well in found.wells:
                identity = well.identity
                identity = replace(identity, field=self.settings.get("field", identity.field))
                if self.settings.get("well_from"):
                    identity = replace(identity, well=found.sheet)
                yield identity, well if is_labelled else replace(well, classes=set())


@dataclass
class _WellSummary:
    """What all of its files give."""

    curves: set[str] = field(default_factory=set)
    classes: set[str] = field(default_factory=set)
    has_grid: bool = False
    has_degrees: bool = False


def starter_config(paths: list[str], config_folder: str) -> str:
    """The YAML text, with paths relative to `config_folder`."""
    unusable: dict[str, str] = {}
    entries = [entry for path in paths for entry in _entries(path, unusable)]
    logs = [found for entry in entries for found in entry.findings if found.kind == "inputs"]
    faults = [f"{os.path.basename(path)}: {reason}" for path, reason in unusable.items()]
    if not any(well.curves for found in logs for well in found.wells):
        raise ConfigError("found no well logs" + "".join(f"\n{fault}" for fault in faults[:10]))
    _pool_small_fields(entries)
    lines = ["# Relative paths start at this file.", "store: out"]
    for kind in KINDS:
        if own := [entry for entry in entries if entry.findings[0].kind == kind]:
            lines += ["", f"{kind}:"]
            lines += [line for entry in own for line in _entry_lines(entry, config_folder)]
    wells = _wells(entries)
    lines += ["", *_curve_lines(list(wells.values()), logs)]
    lines += [*_coordinate_lines(list(wells.values())), *_field_lines(wells)]
    if faults:
        lines += ["", f"# Files that could not be read as they are: {len(faults)}"]
        lines += [line for fault in faults[:10] for line in _comment(fault)]
    return "\n".join(lines) + "\n"


def _look(path: str, unusable: dict[str, str]) -> tuple[dict[str, list[TableSummary]], list[str]]:
    """What the files under a path hold, and the names of them all."""
    fs, inner = open_location(path, {})
    names = [info["name"] for info in FileLister(fs, more_endings=SURVEY_ENDINGS).files(inner)]
    if not names:
        raise ConfigError(f"{without_secrets(path)} matches no file")
    found: dict[str, list[TableSummary]] = {}
    suffixes = set(map(suffix_of, names))

    def inspect(name: str) -> None:
        shown = path if name == inner else fs.unstrip_protocol(name) if "://" in path else name
        try:
            with fs.open(name, "rb") as file:
                found[shown] = inspect_file(file, name)
        except Exception as error:  # one bad file never stops the rest
            unusable[without_secrets(shown)] = without_secrets(explain(error))

    chosen = []
    for suffix in sorted(suffixes):
        alike = [name for name in names if suffix_of(name) == suffix]
        chosen += alike[:: -(-len(alike) // _MOST_FILES)]
    for name in chosen:
        inspect(name)
    # Each field needs a model, and each table an entry, so none may be missed.
    tables = [table for some in found.values() for table in some]
    if any(one.kind != "inputs" or any(w.identity.field for w in one.wells) for one in tables):
        for name in sorted(set(names) - set(chosen)):
            inspect(name)
    return found, names


def _entries(path: str, unusable: dict[str, str]) -> list[_ConfigEntry]:
    path = check_config({"store": "out", "inputs": {"path": path}}, os.getcwd()).inputs[0].path
    found, names = _look(path, unusable)
    together: dict[str, list[TableSummary]] = {}
    apart = []
    for name, findings in found.items():
        if findings[0].sheet and len(findings) > 1:
            apart += [_sheet_entry(name, finding, findings) for finding in findings]
        elif all(finding.kind != "inputs" for finding in findings):
            apart.append(_ConfigEntry(name, findings))
        else:
            together[name] = [finding for finding in findings if finding.kind == "inputs"]
    apart = _with_globs(apart, [*found, *unusable])
    if not together:
        return apart
    useful = set(map(suffix_of, together))
    fs, inner = open_location(path, {})
    if len(useful) == 1 and len(set(map(suffix_of, names))) > 1 and fs.isdir(inner):
        path = f"{path.rstrip('/')}/**/*{useful.pop()}"
    return [_ConfigEntry(path, [one for findings in together.values() for one in findings]), *apart]


def _with_globs(entries: list[_ConfigEntry], files: list[str]) -> list[_ConfigEntry]:
    """One entry for the tables of a folder, where its files with one ending are all of one kind."""

    def glob(path: str) -> str:
        return f"{path.rpartition('/')[0]}/*{suffix_of(path)}"

    sizes, alike = Counter(map(glob, set(files))), defaultdict(list)
    for entry in entries:
        alike[glob(entry.path), entry.findings[0].kind, bool(entry.settings)].append(entry)
    kept = []
    for (pattern, _, has_settings), own in alike.items():
        is_all = len(own) == sizes[pattern] > 2 and not has_settings
        kept += [_ConfigEntry(pattern, [t for e in own for t in e.findings])] if is_all else own
    return kept


def _sheet_entry(path: str, finding: TableSummary, all_sheets: list[TableSummary]) -> _ConfigEntry:
    entry = _ConfigEntry(path, [finding], {"sheet": finding.sheet})
    if sum(other.kind == finding.kind for other in all_sheets) > 1:
        if not finding.names_wells:
            entry.settings["well_from"] = "sheet"
            entry.remarks.append("Each sheet is taken as a well; `file` makes them runs of one.")
        elif finding.kind == "inputs" and not finding.names_fields:
            entry.settings["field"] = finding.sheet
            entry.remarks.append("Each sheet is taken as a field, which has a model of its own.")
    return entry


def _entry_lines(entry: _ConfigEntry, folder: str) -> list[str]:
    settings, remarks = dict(entry.settings), list(entry.remarks)
    unused = [*dict.fromkeys(name for found in entry.findings for name in found.unused)]
    columns = []
    if entry.findings[0].kind == "inputs":
        others = {name for found in entry.findings for name in found.labels}
        if label := entry.label:
            settings["label"] = label
            if others := others - {settings["label"]}:
                remarks.append(f"Other columns that may be the label: {listed(sorted(others))}")
        else:
            remarks.append(
                "No lithology was found. A field with no labels gets electrofacies; for a model,"
                " set `label`, `labels` or `model_from`."
            )
        if height := next((name for name in unused if name_key(name) == "zloc"), None):
            columns = [f"    columns: {{tvdss: {_quoted(height)}}}"]  # Petrel's name for it
        if unused := [name for name in unused if name not in (label, height)]:
            remarks.append(f"Not used: {listed(unused, 12)}")
    elif entry.findings[0].kind == "tops" and {"z", "tvd", "tvdss"} & {*map(name_key, unused)}:
        remarks.append("List it under `surveys` too, to take rough vertical depths from it.")
    if guesses := [*dict.fromkeys(note for found in entry.findings for note in found.guesses)]:
        remarks += ["Check these, and correct them with `units: {NAME: UNIT}`:", *guesses[:16]]
    path = entry.path if "://" in entry.path else _from_folder(entry.path, folder)
    return [
        f"  - path: {_quoted('./' + path if path.startswith('~') else path)}",
        *(f"    {key}: {_quoted(value)}" for key, value in settings.items()),
        *columns,
        *(line for remark in remarks for line in _comment(remark, "    ")),
    ]


def _from_folder(path: str, folder: str) -> str:
    """With forward slashes, which every system reads."""
    with contextlib.suppress(ValueError):  # on Windows, no relative path leads to another drive
        path = os.path.relpath(path, folder or ".")
    return path.replace(os.path.sep, "/")


def _wells(entries: list[_ConfigEntry]) -> dict[tuple[str, str], _WellSummary]:
    """By field and name, as they would be stored."""
    found = {
        kind: [pair for e in entries if e.findings[0].kind == kind for pair in e.wells()]
        for kind in KINDS
    }
    keys = name_wells(identity for identity, _ in found["inputs"])
    wells: dict[tuple[str, str], _WellSummary] = defaultdict(_WellSummary)
    finder = WellFinder(keys)
    for kind, pairs in found.items():
        for identity, run in pairs:
            matching = [keys[identity]] if kind == "inputs" else finder.find(identity)
            if kind == "well_heads":
                matching = matching or finder.find_loosely(identity, is_file_name=False)
            if len(matching) == 1:
                well = wells[matching[0]]
                well.curves.update(run.curves)
                well.classes.update(run.classes)
                well.has_grid |= run.has_grid
                well.has_degrees |= run.has_degrees
    return {key: well for key, well in wells.items() if well.curves}


def _pool_small_fields(entries: list[_ConfigEntry]) -> None:
    """Headers may name a field for every well or two, and a model needs more wells than that."""
    wells = _wells(entries)
    labelled = Counter(name for (name, _), well in wells.items() if well.classes)
    scattered = sum(count for count in labelled.values() if count < _FEWEST_WELLS_IN_A_FIELD)
    has_namesakes = len({well for _, well in wells}) < len(wells)
    if has_namesakes or any("field" in entry.settings for entry in entries):
        return
    if len(labelled) > 1 and 2 * scattered > labelled.total():
        for entry in entries:
            entry.settings["field"] = "all"
        entries[0].remarks.append("The fields that the files name are too small to train apart.")


def _curve_lines(wells: list[_WellSummary], logs: list[TableSummary]) -> list[str]:
    names = [curve.name for curve in built_in().curves.values()]
    having = Counter(name for well in wells for name in well.curves)
    # A model cannot learn a curve that no labelled well has.
    learnt = {name for well in wells if well.classes for name in well.curves} or set(having)
    useful = [name for name in names if name in learnt and name not in _ABOUT_THE_HOLE]
    useful = useful or [name for name in names if name in learnt]
    enough = min(len(wells) / 2, max((having[name] for name in useful), default=0))
    chosen = {name for name in useful if having[name] >= enough}
    for well in wells:  # a well with none of them would not be read
        if not well.curves & chosen:
            chosen.add(max(sorted(well.curves), key=lambda name: (name in useful, having[name])))
    counts = ", ".join(f"{name} {having[name]}" for name in names if having[name])
    lines = _comment(
        f"What the models see. Of {len(wells)} wells looked at, so many have: {counts}"
    )
    lines.append(f"curves: [{', '.join(name for name in names if name in chosen)}]")
    runs = [run for found in logs for run in found.wells]
    for name in names:
        if doubts := [run.set_aside[name] for run in runs if name in run.set_aside]:
            lines += _comment(f"{name} is set aside in {len(doubts)} of them: {doubts[0]}")
    return lines


def _coordinate_lines(wells: list[_WellSummary]) -> list[str]:
    """Longitude and latitude where they locate as many wells, since they are of one system."""
    counts = {
        "longitude, latitude": sum(well.has_degrees for well in wells),
        "X, Y": sum(well.has_grid for well in wells),
    }
    names = max(counts, key=counts.__getitem__)
    if not counts[names]:
        return []
    remark = f"{counts[names]} of {len(wells)} wells have coordinates, which find their neighbours."
    remark += " X and Y must be on one grid in each field." * (names == "X, Y")
    is_off = "# " * (2 * counts[names] < len(wells))
    return ["", *_comment(remark), f"{is_off}features: {{coordinates: [{names}]}}"]


def _field_lines(wells: dict[tuple[str, str], _WellSummary]) -> list[str]:
    """A field with too few classes to train on borrows the model of the best labelled one."""
    classes: dict[str, set[str]] = defaultdict(set)
    for (name, _), well in sorted(wells.items()):
        classes[name] |= well.classes
    labelled = Counter(
        name for (name, _), well in sorted(wells.items()) if well.classes and len(classes[name]) > 1
    )
    borrowers = [name for name in classes if name not in labelled]
    if not labelled or not borrowers:
        return []
    lender = _quoted(labelled.most_common(1)[0][0])
    return [
        "",
        *_comment(
            "The files name these fields, which have no labels to train on. To make all wells one"
            " field instead, give each input a `field` and delete these lines."
        ),
        "fields:",
        *(f"  {_quoted(name)}: {{model_from: {lender}}}" for name in borrowers),
    ]


def _quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=10**9).strip()


def _comment(text: str, indent: str = "") -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(
        printable, 100, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}#   "
    )
