"""Wells and panels as SVG and PNG with no browser.

The report's own drawing code runs in QuickJS, a small interpreter, and resvg makes the pixels.
"""

import functools
import json
from collections.abc import Sequence
from typing import Any

from lithodask.errors import ConfigError, LithodaskError
from lithodask.report.bundle import bundle
from lithodask.report.well_data import WellData


def _pixels(svg: str, zoom: float) -> bytes:
    import resvg_py

    # resvg does not ask the system which font is its sans-serif.
    return resvg_py.svg_to_bytes(svg, zoom=zoom, sans_serif_family="Noto Sans")


@functools.cache
def _has_font(letter: str) -> bool:
    """With no font, resvg leaves out all text without a word."""
    return _pixels(letter, 1) != _pixels(letter.replace(">A<", "><"), 1)


def figure_bytes(wells: Sequence[WellData], view: dict[str, Any], format: str) -> bytes:
    """An `svg` or `png` file."""
    import quickjs

    interpreter = quickjs.Context()
    interpreter.eval(bundle("figures.js"))
    request = {"wells": [well.plain() for well in wells], "view": view, "format": format}
    drawn = json.loads(interpreter.get("draw")(json.dumps(request)))
    if "refusal" in drawn:
        raise ConfigError(drawn["refusal"])
    if format == "svg":
        return drawn["svg"].encode()
    if not _has_font(drawn["letter"]):
        raise LithodaskError("a PNG needs a font: install DejaVu Sans or Arial, or write SVG")
    return _pixels(drawn["svg"], drawn["zoom"])
