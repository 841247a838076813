"""A LAS data section becomes columns, checked against the list of curves."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from lithodask.errors import InputError
from lithodask.ingest.readers.blocks import (
    SPACES,
    Block,
    Columns,
    split_block,
    split_on_spaces,
    without_stray_lines,
)
from lithodask.ingest.runs.cells import numbers

_DELIMITERS = {"COMMA": ",", "TAB": "\t", "SEMICOLON": ";"}
_RUN_ON_MINUS = re.compile(rb"([.,]\d+(?:[eE][+-]\d+)?|\d(?=-999))(?=-\.?\d)")
_DATE_AND_TIME = re.compile(rb"(?<![^\s])(\d+[-/.]\w+[-/.]\d+ +\d+:\d\d[\d:.]*(?: [AP]M)?)(?!\S)")
_END_MARK = re.compile(rb"\n[ \t]*(END|EOF|END OF \w+)\s*\Z", re.I)


def split_data(block: Block, width: int, version: dict[str, str]) -> Columns:
    """The first way of reading in which every row has one value for each curve."""
    block = block.without_comments()
    if mark := _END_MARK.search(block.whole, max(block.start, block.stop - 100), block.stop):
        block = replace(block, stop=mark.start() + 1)
    faults = []
    for attempt in _attempts(block, width, version):
        try:
            return attempt()
        except InputError as fault:
            faults.append(fault)
    raise faults[0]


def _attempts(block: Block, width: int, version: dict[str, str]) -> Iterator[Callable[[], Columns]]:
    """The ways to split a data section, with the one that its header declares first."""
    first_row = block.head(20_000).lstrip().partition(b"\n")[0]
    declared = _DELIMITERS.get(version.get("dlm", ""), "," if b", " in first_row else SPACES)
    wrapped = version.get("wrap", "").startswith("Y")
    if declared != SPACES and declared.encode() in first_row:
        yield lambda: split_block(block, declared, width)
        if declared != "\t":
            return
    split = _unwrap if wrapped else split_on_spaces
    yield lambda: split(block, width)
    yield lambda: split(_mended(block), width)
    for separator in _DELIMITERS.values():
        if first_row.count(separator.encode()) >= width - 1 > 0:
            yield functools.partial(split_block, block, separator, width)
    if "wrap" not in version:
        yield lambda: _unwrap(block, width)

    def past_stray_lines() -> Columns:
        rest, strays = without_stray_lines(_mended(block), width, wrapped)
        if all(stray.row == 0 for stray in strays) and not rest.text.strip():
            raise InputError("it has no data rows")
        return replace(split(rest, width), stray_lines=strays)

    yield past_stray_lines


def _mended(block: Block) -> Block:
    """Part 72.5-999.25, and keep a date with its time of day."""
    text = _RUN_ON_MINUS.sub(rb"\1 ", block.text.replace("\xa0".encode(), b" "))
    return block.edited(_DATE_AND_TIME.sub(rb'"\1"', text))


def _unwrap(block: Block, width: int) -> Columns:
    columns = split_on_spaces(block, width, wrapped=True)
    # A missing value can leave the count right; the index then stops running one way.
    steps, last = (np.diff(numbers(columns.cells(at), ",.")) for at in (0, width - 1))
    turns = np.flatnonzero(np.diff(np.sign(steps[steps != 0])))
    index_is_last = len(last) > 2 and last[0] and np.allclose(last, last[0], rtol=0.1)
    if len(turns) and not index_is_last:
        place = columns.place(int(np.flatnonzero(steps)[turns[0] + 1]) + 1)
        raise InputError(f"{place}: the depth turns back, so a wrapped row may lack a value")
    return columns
