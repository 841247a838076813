"""Crossplots of a field, from a bounded draw of its samples."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lithodask.digests import derive_seed
from lithodask.exports.selection import StoredWell
from lithodask.report.charts import Axis, Chart, Series, linear_axis, log_axis
from lithodask.report.colors import color_of, facies_color
from lithodask.report.contents import FieldPage, WellPage
from lithodask.store.layout import Store
from lithodask.wells.curve_facts import is_resistivity_unit

UNNAMED_COLOR = "#b8bec6"
_MOST_WELLS = 24
_MOST_POINTS = 5000
_UNNAMED = "no lithology"
_NEUTRON_DENSITY = ("NPHI", "RHOB")
# A limestone-calibrated neutron log reads true porosity here; grains are 2.71 and water 1 g/cm3.
_LIMESTONE = [(0.0, 2.71), (0.45, 2.71 - 0.45 * 1.71)]


class CrossplotPoint(NamedTuple):
    at: tuple[float, float]
    lithology: str | None
    electrofacies: str | None
    is_outlier: bool


@dataclass(frozen=True)
class CrossplotDraw:
    points: list[CrossplotPoint]
    wells: int
    x: Axis
    y: Axis
    is_neutron_density: bool


def curve_axis(name: str, unit: str, low: float, high: float) -> Axis:
    title = f"{name} ({unit})" if unit else name
    if is_resistivity_unit(unit) and low > 0:
        return log_axis(title, low, high)
    room = (high - low) / 20 or 1
    return linear_axis(title, low - room, high + room)


def _pair(wells: list[WellPage]) -> tuple[str, ...]:
    """The neutron and the density, or else the two curves that have most readings."""
    readings = Counter[str]()
    for well in wells:
        readings.update(well.logs.readings)
    spelled = {name.upper(): name for name in readings}
    usual = tuple(spelled.get(name, name) for name in _NEUTRON_DENSITY)
    if any(set(usual) <= well.units.keys() for well in wells):
        return usual
    return tuple(name for name, _ in readings.most_common(2))


def _points(
    well: WellPage, pair: tuple[str, ...], store: Store, count: int
) -> list[CrossplotPoint]:
    answers = ["lithology", "electrofacies", "outlier"] * bool(well.prediction)
    stored = StoredWell(well.key, well.logs, bool(well.prediction))
    samples = stored.samples(store, [*pair, "padding", "label", *answers])
    x, y = (samples[name].to_numpy() for name in pair)
    rows = np.flatnonzero(~np.isnan(x + y) & ~samples["padding"].to_numpy())
    rows = np.random.default_rng(derive_seed(well.key)).permutation(rows)[:count]
    return [
        CrossplotPoint(
            (row[pair[0]], row[pair[1]]),
            (row["label"] if answers else well.classes.get(row["label"])) or row.get("lithology"),
            row.get("electrofacies"),
            row.get("outlier", False),
        )
        for row in samples.take(rows).to_pylist()
    ]


def wells_to_draw(page: FieldPage) -> tuple[tuple[str, ...], list[WellPage]]:
    """The two curves, and a bounded number of the wells that have both."""
    pair = _pair(page.wells)
    logged = [well for well in page.wells if len(well.units.keys() & pair) == 2]
    return pair, sorted(logged, key=lambda well: derive_seed(well.key))[:_MOST_WELLS]


def draw_samples(
    chosen: tuple[tuple[str, ...], list[WellPage]], store: Store
) -> CrossplotDraw | None:
    pair, wells = chosen
    rows = sum(well.logs.rows for well in wells)
    counts = (-(-_MOST_POINTS * well.logs.rows // rows) for well in wells)
    points = [p for w, n in zip(wells, counts, strict=True) for p in _points(w, pair, store, n)]
    if not points:
        return None
    if is_usual := tuple(map(str.upper, pair)) == _NEUTRON_DENSITY:
        x, y = linear_axis("NPHI (v/v)", -0.05, 0.8), linear_axis("RHOB (g/cm3)", 3.0, 1.1)
    else:
        ends = np.percentile([point.at for point in points], [0.5, 99.5], axis=0).T.tolist()
        x, y = (curve_axis(n, wells[0].units[n], *own) for n, own in zip(pair, ends, strict=True))
    return CrossplotDraw(points, len(wells), x, y, is_usual)


def _name_and_color(lithology: str | None, facies: str | None, page: FieldPage) -> tuple[str, str]:
    if lithology:
        return lithology, color_of(lithology, page.colors)
    return (f"Facies {facies}", facies_color(facies)) if facies else (_UNNAMED, UNNAMED_COLOR)


def lithology_crossplot(drawn: CrossplotDraw, page: FieldPage) -> Chart:
    by_kind = defaultdict(list)
    for point in drawn.points:
        by_kind[point.lithology, None if point.lithology else point.electrofacies].append(point.at)
    # The commonest is drawn first, so that it hides none of the others.
    series = [
        Series(*_name_and_color(*kind, page), at, "specks")
        for kind, at in sorted(by_kind.items(), key=lambda pair: -len(pair[1]))
    ]
    if outliers := [point.at for point in drawn.points if point.is_outlier]:
        series.append(Series("outlier", "#d00000", outliers, "crosses"))
    if drawn.is_neutron_density:
        series.append(Series("clean limestone", "#1f2937", _LIMESTONE, "guide"))
    title = f"{len(drawn.points):,} samples from {drawn.wells} of {len(page.wells):,} wells"
    return Chart(title, drawn.x, drawn.y, series, width=560, height=420)
