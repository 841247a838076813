"""Bytes become UTF-8 with Unix line ends."""

import re

from charset_normalizer import CharsetMatch, from_bytes

from lithodask.errors import InputError

_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
# Chinese and Cyrillic read as cp1252 give whole words of accented letters and signs, which no
# Western language has.
_GARBLED = re.compile(
    r"(?=([¡-ÿ])(?!\1\1))(?:[¡-ÿ]{4,}|(?<![A-Za-z¡-ÿ])(?=[¡-ÿ]?[À-ÿ])[¡-ÿ]{2,3}(?![A-Za-z]))"
)


def _doubt(match: CharsetMatch) -> tuple[bool, bool]:
    """A reading that has lines comes first, then UTF-8, then the library's own order."""
    return not re.match(r"[^\0\r\n]*[\r\n](?!\0)", str(match)), match.encoding != "utf_8"


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    allowed = [encoding] if encoding else _USUAL_ENCODINGS
    # Columns of numbers look like noise to the library, so it rejects nothing for its looks.
    matches = from_bytes(data, cp_isolation=allowed, threshold=10, preemptive_behaviour=False)
    if not matches:
        tried = encoding or "UTF-8, UTF-16 or cp1252"
        raise InputError(f"it is not text in {tried}; if it is text, set `encoding`")
    best = min(matches, key=_doubt)
    return str(best).removeprefix("\ufeff").encode(), best.encoding


def _decode(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    # Most logs are ASCII, and converting them would take as long as parsing them.
    is_ascii = data.isascii() and b"\0" not in data[:100]
    text, found = (data, "ascii") if is_ascii else _as_utf8(data, encoding)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.rstrip(b"\x1a\0"), found  # old programs end a file with these


def decode(data: bytes, encoding: str | None) -> bytes:
    return _decode(data, encoding)[0]


def decode_table(data: bytes, encoding: str | None, unused: re.Pattern[str] | None = None) -> bytes:
    """As `decode`, but refuses text that is garbled outside the parts that match `unused`."""
    text, found = _decode(data, encoding)
    if found == "cp1252" and not encoding:
        used = unused.sub("", text.decode()) if unused else text.decode()
        if garbled := _GARBLED.search(used):
            raise InputError(
                f"'{garbled[0][:20]}' is garbled, so it is not text in UTF-8, UTF-16 or cp1252;"
                " set `encoding`, such as gbk for Chinese or cp1251 for Russian"
            )
    return text
