"""Bytes become UTF-8 with Unix line ends."""

import re

from charset_normalizer import CharsetMatch, from_bytes

from lithodask.errors import InputError

_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def _doubt(match: CharsetMatch) -> tuple[bool, bool]:
    """A reading that has lines comes first, then UTF-8, then the library's own order."""
    return not re.match(r"[^\0\r\n]*[\r\n](?!\0)", str(match)), match.encoding != "utf_8"


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    allowed = [encoding] if encoding else _USUAL_ENCODINGS
    # Columns of numbers look like noise to the library, so it rejects nothing for its looks.
    matches = from_bytes(data, cp_isolation=allowed, threshold=10, preemptive_behaviour=False)
    if not matches:
        tried = encoding or "UTF-8, UTF-16 or cp1252"
        raise InputError(f"it is not text in {tried}; if it is text, set `encoding`")
    return str(min(matches, key=_doubt)).removeprefix("\ufeff").encode()


def decode(data: bytes, encoding: str | None) -> bytes:
    # Most logs are ASCII, and converting them would take as long as parsing them.
    text = data if data.isascii() and b"\0" not in data[:100] else _as_utf8(data, encoding)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.rstrip(b"\x1a\0")  # old programs end a file with these
