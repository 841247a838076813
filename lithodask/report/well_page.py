"""A well's page. Its samples travel packed inside it, and the browser draws them."""

import base64
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.report.colors import color_of
from lithodask.report.contents import WellPage
from lithodask.report.render import render
from lithodask.report.site import well_file, write_page
from lithodask.report.tracks import lay_out_tracks
from lithodask.store.layout import Store
from lithodask.wells.extents import TOUCHING, extents

_FOOT = 0.3048
_DEPTH_TICKS = 10_000  # to a metre or foot
_TEXTS = ("label", "lithology", "held_out", "reason")
_FLAGS = ("outlier", "in_training")
_NUMBERS = ("confidence", "held_out_confidence", "lof")


def _short(values: np.ndarray) -> np.ndarray:
    """Five significant digits are enough to read, and the emptied byte packs to nothing."""
    bits = values.astype("<f4").view("<u4")
    return ((bits + 0x80) & 0xFFFFFF00).view("<f4")


def _packed(columns: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """All first bytes of a column, then all second bytes: alike bytes deflate better."""
    planes = (v.view(np.uint8).reshape(len(v), v.itemsize).T.tobytes() for v in columns.values())
    return {
        "columns": [[name, values.dtype.name] for name, values in columns.items()],
        "bytes": base64.b64encode(zlib.compress(b"".join(planes), 1)).decode(),
    }


def _coded(texts: pa.ChunkedArray, words: dict[str, int], names: Mapping[str, Any]) -> np.ndarray:
    """Each text's place in `words`, which grows; -1 for none."""
    coded = texts.combine_chunks().dictionary_encode()
    shown = (names.get(text, text) for text in coded.dictionary.to_pylist())
    places = [words.setdefault(name, len(words)) if name else -1 for name in shown]
    return np.array([*places, -1], "<i4")[pc.fill_null(coded.indices, -1).to_numpy()]


def _plot(page: WellPage, store: Store) -> dict[str, Any]:
    well = store.wells.read(page.key, ["depth", "base", "label", "formation", *page.units])
    curves = {name: well[name].to_numpy() for name in page.units}
    depth, unit = well["depth"].to_numpy(), _FOOT if page.in_feet else 1
    tops, bases = extents(depth, well["base"].to_numpy())
    words: dict[str, int] = {}
    columns = {
        "steps": np.diff(np.round(depth / unit * _DEPTH_TICKS), prepend=0),
        "above": _short((depth - tops) / unit),
        "below": _short((bases - depth) / unit),
        "interval": well["base"].is_valid().to_numpy().view(np.uint8),
        "joined": np.append(False, tops[1:] - bases[:-1] < TOUCHING).view(np.uint8),
        **{f"curve {name}": _short(values) for name, values in curves.items()},
        "formation": _coded(well["formation"], words, {}),
    }
    if page.prediction:
        answers = store.predictions.read(page.key, [*_TEXTS, *_FLAGS, *_NUMBERS])
        columns |= {name: _coded(answers[name], words, {}) for name in _TEXTS}
        columns |= {name: answers[name].to_numpy().view(np.uint8) for name in _FLAGS}
        columns |= {name: _short(answers[name].to_numpy().round(2)) for name in _NUMBERS}
    else:
        columns["label"] = _coded(well["label"], words, page.classes)
    return {
        "rows": len(well),
        "unit": "ft" if page.in_feet else "m",
        "ticks": _DEPTH_TICKS,
        "tracks": lay_out_tracks(curves, page.units),
        "words": list(words),
        "colors": [color_of(word, page.colors) for word in words],
        **_packed(columns),
    }


def well_html(page: WellPage, store: Store, root: str | None) -> str:
    return render("well.html", root, page=page, plot=_plot(page, store))


def write_well_page(page: WellPage, store: Store) -> str:
    return write_page(store.folder, well_file(page.key), well_html(page, store, "../"))
