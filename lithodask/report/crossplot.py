"""The neutron-density crossplot of a field, from a bounded draw of its samples."""

from collections import defaultdict

import numpy as np

from lithodask.digests import derive_seed
from lithodask.report.charts import Chart, Series, linear_axis
from lithodask.report.colors import color_of
from lithodask.report.contents import FieldPage, WellPage
from lithodask.store.layout import Store

_MOST_WELLS = 24
_MOST_POINTS = 5000
_UNNAMED = "no lithology"
# A limestone-calibrated neutron log reads true porosity here; grains are 2.71 and water 1 g/cm3.
_LIMESTONE = [(0.0, 2.71), (0.45, 2.71 - 0.45 * 1.71)]


def _curves(well: WellPage) -> list[str]:
    spelled = {name.upper(): name for name in well.units}
    return [spelled[name] for name in ("NPHI", "RHOB") if name in spelled]


def _draw(well: WellPage, store: Store, count: int) -> list[tuple[float, float, str, bool]]:
    logs = store.wells.read(well.key, [*_curves(well), "label", "padding"])
    neutron, density = (logs[name].to_numpy() for name in _curves(well))
    rows = np.flatnonzero(~np.isnan(neutron + density) & ~logs["padding"].to_numpy())
    rows = np.random.default_rng(derive_seed(well.key)).permutation(rows)[:count]
    names = [well.classes.get(label) for label in logs["label"].take(rows).to_pylist()]
    outliers = [False] * len(rows)
    if well.prediction:
        found = store.predictions.read(well.key, ["label", "lithology", "outlier"]).take(rows)
        labels, answers, outliers = (column.to_pylist() for column in found.columns)
        names = [label or answer for label, answer in zip(labels, answers, strict=True)]
    shown = [name or _UNNAMED for name in names]
    return list(zip(neutron[rows].tolist(), density[rows].tolist(), shown, outliers, strict=True))


def crossplot(page: FieldPage, store: Store) -> Chart | None:
    logged = [well for well in page.wells if len(_curves(well)) == 2]
    wells = sorted(logged, key=lambda well: derive_seed(well.key))[:_MOST_WELLS]
    rows = sum(well.rows for well in wells)
    drawn = [p for w in wells for p in _draw(w, store, -(-_MOST_POINTS * w.rows // rows))]
    if not drawn:
        return None
    by_class = defaultdict(list)
    for neutron, density, name, _ in drawn:
        by_class[name].append((neutron, density))
    # The commonest class is drawn first, so that it hides none of the others.
    series = [
        Series(name, "#b8bec6" if name == _UNNAMED else color_of(name, page.colors), at, "specks")
        for name, at in sorted(by_class.items(), key=lambda pair: -len(pair[1]))
    ]
    if outliers := [(neutron, density) for neutron, density, _, outlier in drawn if outlier]:
        series.append(Series("outlier", "#d00000", outliers, "crosses"))
    series.append(Series("clean limestone", "#1f2937", _LIMESTONE, "guide"))
    return Chart(
        f"{len(drawn):,} samples from {len(wells)} of {len(page.wells):,} wells",
        linear_axis("NPHI (v/v)", -0.05, 0.8),
        linear_axis("RHOB (g/cm3)", 3.0, 1.1),
        series,
        width=560,
        height=420,
    )
