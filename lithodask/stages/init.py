"""`lithodask init`: a commented config that runs, from a look at the files."""

import os
import textwrap
from collections import Counter
from dataclasses import dataclass, field

import yaml

from lithodask.errors import ConfigError, explain
from lithodask.logs.catalogue import built_in
from lithodask.logs.names import listed
from lithodask.readers.formats import suffix_of
from lithodask.redaction import without_secrets
from lithodask.stages.ingest.findings import Finding, inspect_file
from lithodask.stages.ingest.sources import KINDS, Walk
from lithodask.store.files import open_location

_MOST_FILES = 200
"""Of each ending under each path, evenly spread."""
_ABOUT_THE_HOLE = ("BS", "DRHO")
_TOLERATED_SHARE = 0.1
"""Of the files, that a chosen curve may get refused."""


@dataclass
class _Entry:
    path: str
    findings: list[Finding]
    settings: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def starter_config(paths: list[str], config_folder: str) -> str:
    """The YAML text, with paths relative to `config_folder`."""
    unusable: dict[str, str] = {}
    entries = [entry for path in paths for entry in _entries(path, unusable)]
    logs = [found for entry in entries for found in entry.findings if found.kind == "inputs"]
    faults = [f"{os.path.basename(path)}: {reason}" for path, reason in unusable.items()]
    if not logs:
        raise ConfigError("found no well logs" + "".join(f"\n{fault}" for fault in faults[:10]))
    lines = ["# Relative paths start at this file.", "store: out"]
    for kind in KINDS:
        if own := [entry for entry in entries if entry.findings[0].kind == kind]:
            lines += ["", f"{kind}:"]
            lines += [line for entry in own for line in _entry_lines(entry, config_folder)]
    lines += ["", *_curve_lines(logs)]
    if faults:
        lines += ["", f"# Files that could not be read as they are: {len(faults)}"]
        lines += [line for fault in faults[:10] for line in _comment(fault)]
    return "\n".join(lines) + "\n"


def _look(path: str, unusable: dict[str, str]) -> tuple[dict[str, list[Finding]], set[str]]:
    """What the files under a path hold, and the endings of them all."""
    fs, inner = open_location(path, {})
    names = [info["name"] for info in Walk(fs).files(inner)]
    if not names:
        raise ConfigError(f"{without_secrets(path)} matches no file")
    found, suffixes = {}, set(map(suffix_of, names))
    for suffix in sorted(suffixes):
        alike = [name for name in names if suffix_of(name) == suffix]
        for name in alike[:: -(-len(alike) // _MOST_FILES)]:
            shown = path if name == inner else fs.unstrip_protocol(name) if "://" in path else name
            try:
                with fs.open(name, "rb") as file:
                    found[shown] = inspect_file(file, name)
            except Exception as error:  # one bad file never stops the rest
                unusable[without_secrets(shown)] = without_secrets(explain(error))
    return found, suffixes


def _entries(path: str, unusable: dict[str, str]) -> list[_Entry]:
    path = path if "://" in path else os.path.abspath(os.path.expanduser(path))
    found, suffixes = _look(path, unusable)
    together: dict[str, list[Finding]] = {}
    apart = []
    for name, findings in found.items():
        if findings[0].sheet and len(findings) > 1:
            apart += [_sheet_entry(name, finding, findings) for finding in findings]
        elif all(finding.kind != "inputs" for finding in findings):
            apart.append(_Entry(name, findings))
        else:
            together[name] = [finding for finding in findings if finding.kind == "inputs"]
    if not together:
        return apart
    useful = set(map(suffix_of, together))
    fs, inner = open_location(path, {})
    if len(useful) == 1 and len(suffixes) > 1 and fs.isdir(inner):
        path = f"{path.rstrip('/')}/**/*{useful.pop()}"
    return [_Entry(path, [one for findings in together.values() for one in findings]), *apart]


def _sheet_entry(path: str, finding: Finding, all_sheets: list[Finding]) -> _Entry:
    entry = _Entry(path, [finding], {"sheet": finding.sheet})
    if sum(other.kind == finding.kind for other in all_sheets) > 1:
        if not finding.names_wells:
            entry.settings["well_from"] = "sheet"
            entry.remarks.append("Each sheet is taken as a well; `file` makes them runs of one.")
        elif finding.kind == "inputs" and not finding.names_fields:
            entry.settings["field"] = finding.sheet
            entry.remarks.append("Each sheet is taken as a field, which has a model of its own.")
    return entry


def _entry_lines(entry: _Entry, folder: str) -> list[str]:
    settings, remarks = dict(entry.settings), list(entry.remarks)
    if entry.findings[0].kind == "inputs":
        likeliest = Counter(name for found in entry.findings for name in found.labels[:1])
        others = {name for found in entry.findings for name in found.labels}
        if likeliest:
            settings["label"] = likeliest.most_common(1)[0][0]
            if others := others - {settings["label"]}:
                remarks.append(f"Other columns that may be the label: {listed(sorted(others))}")
        else:
            remarks.append("No lithology was found: set `label`, `labels` or `model_from`.")
        if unused := dict.fromkeys(name for found in entry.findings for name in found.unused):
            remarks.append(f"Not used: {listed(list(unused), 12)}")
    notes = dict.fromkeys(note for found in entry.findings for note in found.notes)
    if guesses := [note for note in notes if "no unit stated" in note]:
        remarks += ["Check these, and correct them with `units: {NAME: UNIT}`:", *guesses[:16]]
    path = entry.path if "://" in entry.path else os.path.relpath(entry.path, folder or ".")
    return [
        f"  - path: {_quoted('./' + path if path.startswith('~') else path)}",
        *(f"    {key}: {_quoted(value)}" for key, value in settings.items()),
        *(line for remark in remarks for line in _comment(remark, "    ")),
    ]


def _curve_lines(logs: list[Finding]) -> list[str]:
    wells = [curves for found in logs for curves in found.curves_by_well]
    having = Counter(name for curves in wells for name in curves if name not in _ABOUT_THE_HOLE)
    having = having or Counter(name for curves in wells for name in curves)
    names = [curve.name for curve in built_in().curves.values()]
    doubts = {
        name: [
            doubted[0]
            for found in logs
            if (doubted := [note for note in found.notes if note.startswith(f"{name} left empty")])
        ]
        for name in names
    }
    enough = min(len(wells) / 2, max(having.values()))
    common = [name for name in names if having[name] >= enough]
    chosen = [name for name in common if len(doubts[name]) <= _TOLERATED_SHARE * len(logs)]
    counts = ", ".join(f"{name} {having[name]}" for name in names if having[name])
    lines = _comment(
        f"What the models see. Of {len(wells)} wells looked at, so many have: {counts}"
    )
    lines.append(f"curves: [{', '.join(chosen or common)}]")
    for name in filter(doubts.get, names):
        example = doubts[name][0].partition(": ")[2]
        lines += _comment(f"{name} is undecided in {len(doubts[name])} of the files: {example}")
    return lines


def _quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=10**9).strip()


def _comment(text: str, indent: str = "") -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(
        printable, 100, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}#   "
    )
