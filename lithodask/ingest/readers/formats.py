"""Which reader a file needs."""

import posixpath
from typing import IO

FORMATS = {
    ".las": "las",
    ".dlis": "dlis",
    **dict.fromkeys((".csv", ".tsv"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
"""The endings that are taken from a folder."""


def suffix_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def start_and_size(file: IO[bytes]) -> tuple[bytes, int]:
    size = file.seek(0, 2)
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    return start, size


def format_of(path: str, start: bytes) -> str:
    """By the first bytes where they tell: an `.xls` is often text, and a `.txt` often LAS."""
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    if start.startswith(b"PAR1"):
        return "parquet"
    named = FORMATS.get(suffix_of(path), "text")
    return "text" if named == "workbook" else named
