"""One colour and pattern for each class, the same on every page."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lithodask.digests import derive_seed
from lithodask.wells.classes import is_short_code, label_key, spelling

Colors = dict[str, str]
"""By `spelling`."""

# The first match wins: mixtures, then rocks' own names (and FORCE 2020's codes), then adjectives.
_BY_NAME = {
    r"sand(stone)? ?[/-] ?shale|shal[ey]+ ?[/-]? ?sand|^65030$|泥质砂": "#c8c060",
    r"carbonaceous|(oil|black) shale|[碳炭]质|油页岩": "#4f4036",
    r"coal\b|lignite|^90000$|煤|уголь": "#111111",
    r"conglomerate|breccia|gravel\b|pebbl|砾": "#e07b28",
    r"(coarse.*sand)(stone)?\b|粗砂": "#f2b705",
    r"(fine.*sand)(stone)?\b|细砂": "#fff3a0",
    r"silt(stone)?\b|粉砂岩|алевролит": "#c4a478",
    r"sand(stone)?s?\b|\bss?st$|arenite|^30000$|砂岩|песчаник": "#ffe135",
    r"marl(stone)?\b|^80000$|泥灰岩|мергель": "#5fb8a5",
    r"shales?\b|^sh$|^65000$|页岩": "#7d8c7c",
    r"(mud|clay)(stone|rock)?\b|泥岩|аргиллит|глина": "#a9abb8",
    r"chalk\b|^70032$": "#b5ecf5",
    r"dolo(mite|stone)|^74000$|白云岩|доломит": "#8a6fd1",
    r"lime ?stone|carbonate|(wacke|pack|grain|bound)stone|^70000$|灰岩|известняк": "#4a90d9",
    r"anhydrite|gypsum|^86000$|膏": "#e58ad8",
    r"halite|salt\b|^88000$|盐岩": "#f9cfe0",
    r"tuff|cinerite|^99000$|凝灰": "#b5533c",
    r"basement|granite|basalt|igneous|volcanic|^93000$": "#d62839",
}
# From coarse to fine, then carbonates and the rest: the order of legends and stacks.
_PATTERNS = {
    "#e07b28": "gravel",
    "#f2b705": "sand",
    "#ffe135": "sand",
    "#fff3a0": "sand",
    "#c8c060": "shaly sand",
    "#c4a478": "silt",
    "#a9abb8": "mud",
    "#7d8c7c": "shale",
    "#4f4036": "shale",
    "#111111": "coal",
    "#5fb8a5": "marl",
    "#b5ecf5": "chalk",
    "#4a90d9": "limestone",
    "#8a6fd1": "dolomite",
    "#e58ad8": "anhydrite",
    "#f9cfe0": "salt",
    "#b5533c": "tuff",
    "#d62839": "basement",
}
# No yellow and no black, which would be read as sand and coal.
_OTHERS = [
    *("#3b7dd8", "#e8743b", "#19a979", "#d6456b", "#945ecf", "#13a4b4", "#8c613c", "#ee9cc3"),
    *("#9acd5a", "#2f4b7c", "#a9c7f0", "#6c8893", "#a01a7d", "#1d6b3c", "#f5b895", "#c9b6e4"),
]


def _shades(color: str) -> Iterator[str]:
    yield color
    for share in (0.3, 0.55, 0.15, 0.42, 0.7):
        for towards in (0, 255):
            mixed = (round(c + (towards - c) * share) for c in bytes.fromhex(color[1:]))
            yield f"#{bytes(mixed).hex()}"


@functools.lru_cache(maxsize=1024)
def _rock_color(key: str) -> str | None:
    # The Chinese for tuff ends in the word for limestone.
    words = re.sub(r"_+", " ", key).replace("凝灰岩", "凝灰")
    return next((color for name, color in _BY_NAME.items() if re.search(name, words)), None)


def _choices(key: str) -> list[str]:
    if color := _rock_color(key):
        return [*_shades(color)]
    start = (int(key) if key.isdecimal() else derive_seed(key)) % len(_OTHERS)
    turned = _OTHERS[start:] + _OTHERS[:start]
    return [shade for alike in zip(*map(_shades, turned), strict=True) for shade in alike]


def class_colors(names: Iterable[str], chosen: Mapping[str, str]) -> Colors:
    """Of two names that call for one colour, the shorter keeps it and the other gets a shade."""
    spellings = sorted(set(map(spelling, names)), key=lambda n: (len(n), n.casefold(), n))
    codes = Counter(label_key(name) for name in spellings if is_short_code(name))
    by_key = {
        label_key(name): color for name, color in chosen.items() if codes[label_key(name)] < 2
    }
    colors = {spelling(name): color for name, color in chosen.items()}
    taken = set(colors.values())
    for name in (name for name in spellings if name not in colors):
        choices = _choices(key := label_key(name))
        colors[name] = by_key.get(key) or next((c for c in choices if c not in taken), choices[0])
        taken.add(colors[name])
        if codes[key] < 2:  # else case tells two classes apart
            by_key[key] = colors[name]
    return colors


def color_of(name: str, colors: Colors) -> str:
    return colors.get(spelling(name)) or _choices(label_key(name))[0]


def style_of(name: str, colors: Colors) -> dict[str, Any]:
    """A class's colour, pattern and place in a legend.

    The pattern is that of the rock that it names, or else of the rock whose colour it was given.
    """
    color = color_of(name, colors)
    rock = _rock_color(label_key(name)) or color
    order = [*_PATTERNS, rock].index(rock)
    return {"name": name, "color": color, "pattern": _PATTERNS.get(rock), "order": order}


def facies_color(number: str) -> str:
    """Neighbouring numbers are alike in their logs, so their colours must be far apart."""
    turn, place = divmod(int(number) - 1, len(_OTHERS))
    shades = [*_shades(_OTHERS[place])]
    return shades[turn % len(shades)]
