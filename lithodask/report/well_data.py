"""A well as the drawing code in `scripts/draw/` takes it. Depths are in metres."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.arrays import Array
from lithodask.exports.selection import StoredWell
from lithodask.exports.zones import ZONE_COLUMNS, WellPath, coded
from lithodask.report.colors import Colors, facies_color, style_of
from lithodask.report.concerns import JudgedWell
from lithodask.report.contents import WellPage
from lithodask.report.explanations import explained_beds
from lithodask.report.openings import standing_of, warning_of
from lithodask.report.packing import Columns, Rounded, packed, plain
from lithodask.report.tracks import lay_out_curves
from lithodask.report.well_facts import fair_confidence, well_disputes, well_facts
from lithodask.store.layout import Store
from lithodask.wells.extents import TOUCHING

_DEPTH_TICKS = 10_000  # to a metre
_CLASSES = ("label", "lithology", "held_out")
_FLAGS = ("outlier", "in_training", "bad_hole")
_NUMBERS = ("confidence", "lof")
_OTHERS = ("reason", "electrofacies", "probabilities", "held_out_confidence", "neighbour_depths")
_FACIES_ORDER = 100  # in a legend, after every rock


@dataclass(frozen=True)
class WellData:
    well: JudgedWell
    described: dict[str, Any]
    """All but the samples, as JSON values."""
    columns: Columns

    def packed(self) -> dict[str, Any]:
        return self.described | packed(self.columns)

    def plain(self) -> dict[str, Any]:
        return self.described | plain(self.columns)


def _short(values: Array) -> Array:
    """Five significant digits are enough to draw, and the emptied byte packs to nothing."""
    bits = values.astype("<f4").view("<u4")
    return ((bits + 0x80) & 0xFFFFFF00).view("<f4")


def _spread(samples: pa.Table, column: str) -> Iterator[tuple[str, Array]]:
    """Each key of a column of maps, with its value in every row; NaN where it has none."""
    if column not in samples.column_names:
        return
    maps = samples[column].combine_chunks()
    sizes = np.diff(maps.offsets)
    keys = maps.keys[: sizes.max()].to_pylist()  # a row has all of them, in one order, or none
    spread = np.full((len(keys), len(maps)), np.nan, np.float32)
    if keys:
        spread.T[sizes > 0] = maps.items.to_numpy(zero_copy_only=False).reshape(-1, len(keys))
    yield from zip(keys, spread, strict=True)


class _Words:
    """The texts of a well's columns, each with how it is drawn. A column holds their places."""

    def __init__(self, colors: Colors) -> None:
        self._colors = colors
        self.styles: list[dict[str, Any]] = []

    def rock(self, name: str | None) -> dict[str, Any] | None:
        return style_of(name, self._colors) if name else None

    def place(self, style: dict[str, Any] | None) -> int:
        if style and style not in self.styles:
            self.styles.append(style)
        return self.styles.index(style) if style else -1

    def column(self, samples: pa.Table, name: str, style: Callable[[str], Any]) -> Array:
        texts, which = coded(samples, name)
        return np.array([*(self.place(style(text)) for text in texts), -1], "<i2")[which]


def _facies_style(number: str) -> dict[str, Any]:
    order = _FACIES_ORDER + int(number)
    return {"name": f"Facies {number}", "color": facies_color(number), "order": order}


def _stratigraphy(page: WellPage, path: WellPath) -> dict[str, Any]:
    """The `zones` of each level, and each name's first top."""
    zones: dict[str, list[dict[str, Any]]] = {"group": [], "formation": []}
    tops: dict[str, dict[str, Any]] = {}
    picks = (page.prediction and page.prediction.picked_tops) or []
    uncertainty = {pick["name"]: pick["uncertainty"] for pick in picks}
    for unit, (level, own) in itertools.product(path.intervals(), zones.items()):
        if not (name := getattr(unit, level)):
            continue
        base = unit.base if unit.base < np.inf else max(unit.top, path.bases[-1])
        if own and own[-1]["name"] == name and own[-1]["base"] == unit.top:
            own[-1]["base"] = base
        else:
            own.append({"name": name, "top": unit.top, "base": base})
        top = {"name": name, "depth": unit.top, "level": level, "picked": unit.picked}
        tops.setdefault(name, top | {"uncertainty": uncertainty.get(name)})
    # A zone in which the logs start has its top somewhere above them.
    return {"zones": zones, "tops": [top for top in tops.values() if top["depth"] != path.tops[0]]}


def _samples(page: WellPage, store: Store) -> pa.Table:
    names = [*ZONE_COLUMNS, "well_x", "well_y", *page.units, "label", "bad_hole"]
    if page.prediction:
        names += [*_CLASSES[1:], *_FLAGS[:2], *_NUMBERS, *_OTHERS]
    return StoredWell(page.key, page.logs, bool(page.prediction)).samples(store, names)


def _sample_columns(page: WellPage, path: WellPath) -> dict[str, Array | Rounded]:
    samples = path.samples
    columns: dict[str, Array | Rounded] = {
        "steps": np.diff(np.round(path.depth * _DEPTH_TICKS), prepend=0),
        "above": _short(path.depth - path.tops),
        "below": _short(path.bases - path.depth),
        "interval": samples["base"].is_valid().to_numpy().view(np.uint8),
        "joined": np.append(False, path.tops[1:] - path.bases[:-1] < TOUCHING).view(np.uint8),
        **{f"curve {name}": Rounded.of(samples[name].to_numpy(), 4) for name in page.units},
    }
    for name in (name for name in _FLAGS if name in samples.column_names):
        columns[name] = pc.fill_null(samples[name], False).to_numpy().view(np.uint8)
    if "tvdss" in page.logs.digests:
        columns["tvdss"] = samples["tvdss"].to_numpy().astype("<f4")
    return columns


def _answer_columns(samples: pa.Table, words: _Words) -> dict[str, Array | Rounded]:
    columns: dict[str, Array | Rounded]
    columns = {name: words.column(samples, name, words.rock) for name in _CLASSES}
    columns["reason"] = words.column(samples, "reason", lambda text: {"name": text})
    columns["electrofacies"] = words.column(samples, "electrofacies", _facies_style)
    columns["confidence"] = Rounded.of(samples["confidence"].to_numpy().round(2), 2)
    columns["fair_confidence"] = Rounded.of(fair_confidence(samples).round(2), 2)
    columns["lof"] = Rounded.of(samples["lof"].to_numpy().round(2), 3)
    for name, chances in _spread(samples, "probabilities"):
        if (percent := np.nan_to_num(100 * chances).round().astype(np.uint8)).any():
            columns[f"chance {words.place(words.rock(name))}"] = percent
    for name, depths in _spread(samples, "neighbour_depths"):
        columns[f"neighbour {name}"] = (depths * 4).round() / 4
    return columns


def _after(prefix: str, names: Iterable[str]) -> list[str]:
    return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]


def well_data(page: WellPage, store: Store) -> WellData:
    samples = _samples(page, store)
    path, words = WellPath(samples, page.logs), _Words(page.colors)
    disputes = well_disputes(page, samples)
    well = JudgedWell(page, well_facts(page, path, disputes))
    columns = _sample_columns(page, path)
    if page.prediction:
        columns |= _answer_columns(samples, words)
    if not page.prediction or page.prediction.label_edits:
        delivered = store.wells.read(page.key, ["label"]) if page.prediction else samples
        own = words.column(delivered, "label", lambda text: words.rock(page.classes[text]))
        if not np.array_equal(own, cast(Array, columns.setdefault("label", own))):
            columns["delivered"] = own
    curves = {name: samples[name].to_numpy() for name in page.units}
    probable = map(int, _after("chance ", columns))
    described = {
        "field": page.key[0],
        "name": page.key[1],
        "rows": len(samples),
        "unit": page.unit,
        "depthKind": page.logs.depth_kind,
        "ticks": _DEPTH_TICKS,
        "caption": f"{standing_of(well)} {warning_of(page)}",
        "warning": warning_of(page),
        "curves": lay_out_curves(curves, page.units, page.scales),
        "words": words.styles,
        "probable": sorted(probable, key=lambda place: words.styles[place]["order"]),
        "modelField": page.modelled and page.modelled.model_field,
        "neighbours": _after("neighbour ", columns),
        "explained": explained_beds(page, store),
        "cores": page.cores,
        "disputes": [
            {"top": round(top, 4), "base": round(base, 4), "label": label, "answer": answer}
            for top, base, _, label, answer, *_ in disputes or ()
        ],
        **_stratigraphy(page, path),
    }
    return WellData(well, described, columns)
