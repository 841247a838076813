"""A file of any format becomes runs of wells."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import unquote

from lithodask.errors import InputError
from lithodask.ingest.compose import with_own_units
from lithodask.ingest.readers.delimited import read_delimited
from lithodask.ingest.readers.dlis import read_dlis
from lithodask.ingest.readers.formats import format_of, start_and_size
from lithodask.ingest.readers.las import UNUSED_TEXT, read_las
from lithodask.ingest.readers.parquet import read_parquet
from lithodask.ingest.readers.well_heads import read_well_heads
from lithodask.ingest.readers.workbook import read_workbook
from lithodask.ingest.runs.extract import extract
from lithodask.ingest.runs.layout import find_layout
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.run import LeftOut, Run, make_runs, names_wells
from lithodask.ingest.runs.several_wells import check_one_well
from lithodask.ingest.runs.table import NoLogsError, Notes, RawTable
from lithodask.text import decode_table
from lithodask.wells.names import name_key, tidy
from lithodask.wording import listed

MOST_BYTES = {"las": 1 << 29, "text": 1 << 29, "workbook": 1 << 29, "dlis": 1 << 32}
"""For a file that one worker reads whole."""
_PART_FILE = re.compile(r"(part|data)[-_.]?\d.*|[0-9a-f-]{20,}.*|\d+_\d+")
_LAS_START = re.compile(rb"(?:[ \t]*(?:#.*)?\n)*[ \t]*~[VvWw]")


@dataclass
class Contents:
    """The runs of one file, the wells that it could not give, and how it was read."""

    runs: list[Run] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    headings: list[str] = field(default_factory=list)


def looks_like_las(text: bytes) -> bool:
    return bool(_LAS_START.match(text[:10_000]))


def well_named_after(path: str, rules: Rules) -> str:
    file = PurePosixPath(path)
    name = file.parent.name if rules.source.well_from == "folder" else file.stem
    return tidy(name.encode(errors="replace").decode())


def partition_items(path: str, rules: Rules) -> dict[str, str]:
    """What folders such as `field=North/well=A-1` say of the files in them, as header items."""
    items = {}
    for folder in PurePosixPath(path).parent.parts:
        key, is_partition, value = map(unquote, folder.partition("="))
        if is_partition and value != "__HIVE_DEFAULT_PARTITION__":
            items[name_key(key)] = tidy(value)
            if rules.catalogue.role_of(key) == "hole":
                items.setdefault("well", items.get("site", "") + tidy(value))
    return items


def _check_partitions(path: str, runs: list[Run], rules: Rules) -> None:
    """A file such as `key=A-1/part-0.parquet` has no name that could be its well's."""
    keys = [key for key in partition_items(path, rules) if rules.catalogue.role_of(key) != "field"]
    is_part = _PART_FILE.fullmatch(PurePosixPath(path).stem)
    if keys and is_part and any(run.name_is_guess for run in runs):
        raise InputError(
            f"it names no well; if its folder does, set `columns: {{well: {keys[-1]}}}`"
        )


def read_tables(
    file: IO[bytes], path: str, rules: Rules
) -> tuple[str, Iterable[RawTable | NoLogsError]]:
    """The file's format, and each of its sheets, sections or frames."""
    start, size = start_and_size(file)
    if not size:
        raise InputError("it is empty")
    kind = format_of(path, start)
    if size > MOST_BYTES.get(kind, size):
        raise InputError(f"it has {size >> 20:,} MB; the limit is {MOST_BYTES[kind] >> 20:,} MB")
    if start.startswith((b"LASF", b"\x1f\x8b")):
        what = "a lidar point cloud" if start.startswith(b"LASF") else "compressed; unpack it"
        raise InputError(f"it is {what}")
    if kind == "parquet":
        return kind, read_parquet(file)
    if kind == "dlis":
        return kind, read_dlis(file)
    if kind == "workbook":
        return kind, read_workbook(file.read(size), rules)
    text = decode_table(
        file.read(size), rules.source.encoding, UNUSED_TEXT if kind == "las" else None
    )
    if kind == "las" or looks_like_las(text):
        return "las", read_las(text, with_others=rules.kind == "surveys")
    return kind, read_delimited(text, rules)


def on_its_own(contents: Contents, rules: Rules) -> Contents:
    """With no other wells, a run with a curve set aside, or a unit in doubt, is left out."""
    results = [with_own_units(run, rules.catalogue, contents.notes) for run in contents.runs]
    if len(kinds := sorted({run.depth_kind for run in contents.runs})) > 1:
        raise InputError(f"its depths are of several kinds, {listed(kinds)}")
    contents.runs = [run for run in results if isinstance(run, Run)]
    contents.left_out += [run for run in results if isinstance(run, LeftOut)]
    return contents


def read_runs(file: IO[bytes], path: str, rules: Rules, one_of_several: bool = False) -> Contents:
    """`one_of_several` says that other sheets of this workbook are inputs too."""
    kind, tables = read_tables(file, path, rules)
    contents = Contents()
    passed_over, nameless = [], []
    for table in tables:
        if isinstance(table, NoLogsError):
            passed_over.append(str(table))
            continue
        contents.headings += table.headings
        table.items = partition_items(path, rules) | table.items
        is_sheet = kind == "workbook"
        by_sheet = is_sheet and rules.source.well_from == "sheet"
        where = f"{table.part}: " if table.part else ""
        try:
            name = tidy(table.part) if by_sheet else well_named_after(path, rules)
            if not _add_table(table, name, rules, contents) and is_sheet:
                nameless.append(table.part)
            _check_partitions(path, contents.runs, rules)
        except NoLogsError as error:
            passed_over.append(f"{where}{error}")
        except InputError as error:
            raise InputError(f"{where}{error}") from error
    if nameless and len(nameless) + one_of_several > 1 and not rules.source.well_from:
        raise InputError(
            f"several sheets have no well column ({listed(nameless)}); set `well_from: sheet` if"
            " each is a well, or `well_from: file` if they are runs of one"
        )
    if not contents.runs and not contents.left_out:
        raise InputError("; ".join(passed_over[:4]) or "it holds no table of logs")
    for reason in passed_over:
        contents.notes.add(f"passed over {reason}")
    return contents


def _add_table(table: RawTable, name: str, rules: Rules, contents: Contents) -> bool:
    """Whether the table names its own wells."""
    if rules.kind == "well_heads":
        heads = list(read_well_heads(table, rules, contents.notes))
        contents.runs += [run for run in heads if isinstance(run, Run)]
        contents.left_out += [run for run in heads if isinstance(run, LeftOut)]
        return True
    notes = Notes()
    layout = find_layout(table, rules, notes)
    rows = extract(table, layout, rules, notes)
    if not len(rows.table):
        raise NoLogsError("it has no data rows")
    has_names = names_wells(layout, rules)
    results = list(make_runs(rows, layout, rules, name, notes))
    is_nameless = len(results) == 1 and isinstance(results[0], Run) and results[0].name_is_guess
    if is_nameless and rules.kind in ("inputs", "surveys") and not table.indexed:
        check_one_well(table, layout, rules)
    for result in results:
        if isinstance(result, Run):
            contents.runs.append(result)
        elif has_names:
            contents.left_out.append(result)
        else:
            raise result.error
    contents.notes.merge(notes)
    return has_names
