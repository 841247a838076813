"""A field's electrofacies: each one's log signature, and where it lies on the crossplot."""

from dataclasses import dataclass

from lithodask.errors import DamagedFileError
from lithodask.report.charts import Axis, Chart, Series
from lithodask.report.colors import facies_color
from lithodask.report.contents import FieldPage
from lithodask.report.crossplot import UNNAMED_COLOR, CrossplotDraw, curve_axis
from lithodask.store.electrofacies import FaciesDescription, read_electrofacies
from lithodask.store.layout import Store
from lithodask.store.predictions import electrofacies_against_labels

_BACKGROUND_POINTS = 800


@dataclass(frozen=True)
class FaciesCard:
    facies: FaciesDescription
    color: str
    name: str | None
    labels: dict[str, int]
    """Labelled samples by class, the commonest first."""
    crossplot: Chart | None


@dataclass(frozen=True)
class FaciesSection:
    fit: str
    axes: dict[str, Axis]
    """By curve. All signatures share them, so that they can be compared."""
    cards: list[FaciesCard]


def _facies_crossplot(number: str, drawn: CrossplotDraw) -> Chart:
    background = drawn.points[:: len(drawn.points) // _BACKGROUND_POINTS + 1]
    own = [point.at for point in drawn.points if point.electrofacies == number]
    series = [
        Series("", UNNAMED_COLOR, [point.at for point in background], "dust"),
        Series("", facies_color(number), own, "dust"),
    ]
    return Chart("", drawn.x, drawn.y, series, width=200, height=140)


def facies_section(
    page: FieldPage, drawn: CrossplotDraw | None, store: Store
) -> FaciesSection | None:
    """None unless the wells were given their electrofacies by the stored fit."""
    try:
        fitted = read_electrofacies(store.folder, page.field)
    except DamagedFileError:  # the step that needs it says so
        return None
    records = [well.prediction for well in page.wells if well.prediction]
    records = [each for each in records if fitted and each.electrofacies_fit == fitted.fit]
    if not (fitted and records):
        return None
    units = {name: unit for well in page.wells for name, unit in well.units.items()}
    axes = {}
    for curve in dict.fromkeys(curve for each in fitted.facies for curve in each.signature):
        values = [value for each in fitted.facies for value in each.signature.get(curve, [])]
        axes[curve] = curve_axis(curve, units.get(curve, ""), min(values), max(values))
    names, labels = records[0].electrofacies_names or {}, electrofacies_against_labels(records)
    cards = [
        FaciesCard(
            each,
            facies_color(each.number),
            names.get(each.number),
            labels.get(each.number, {}),
            _facies_crossplot(each.number, drawn) if drawn else None,
        )
        for each in fitted.facies
    ]
    return FaciesSection(fitted.fit, axes, cards)
