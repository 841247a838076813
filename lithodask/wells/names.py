"""How names, units and other text are compared."""

import functools
import json
import re
import unicodedata

_PLACEHOLDERS = {
    *("", "wildcat", "undefined", "unknown", "unk", "none", "null", "nil", "na", "nan"),
    *("notavailable", "notapplicable", "tbd"),
}
_NULL_CODE = re.compile(r"-9{3,}([.,]\d*)?|9{3,}[.,]250*")


@functools.lru_cache(maxsize=16384)
def name_key(name: str) -> str:
    """The same for `#Depth `, `_DEPTH` and `depth`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@functools.lru_cache(maxsize=4096)
def unit_key(unit: str) -> str:
    """The same for `OHMM`, `ohm.m` and `(Ohm-m)`."""
    folded = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u")
    return re.sub(r"[\s._*^·⋅•()\[\]{}-]+", "", folded)


def tidy(text: str) -> str:
    """A user's text without what cannot be seen: padding, no-break spaces, split accents."""
    visible = text.replace("\xa0", " ").replace("\0", "").replace("\ufeff", "")
    return unicodedata.normalize("NFC", visible).strip()


def is_null_code(text: str) -> bool:
    return bool(_NULL_CODE.fullmatch(text))


def unless_placeholder(text: str) -> str:
    """Empty for what people write where they have no field or number."""
    return "" if name_key(text) in _PLACEHOLDERS or is_null_code(text) else text


def as_yaml(name: str) -> str:
    """A name as it can be pasted into a config."""
    is_plain = re.fullmatch(r"\w[\w.-]*", name) and name.casefold() != "null"
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def alias_line(curve: str, heading: str) -> str:
    return f"`aliases: {{{as_yaml(curve)}: [{as_yaml(heading)}]}}`"
