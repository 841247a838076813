"""A field's page, and the overview of all fields."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from lithodask.job import Problem
from lithodask.report.concerns import JudgedWell, by_urgency
from lithodask.report.contents import FieldPage
from lithodask.report.crossplot import CrossplotDraw, lithology_crossplot
from lithodask.report.electrofacies import facies_section
from lithodask.report.openings import field_opening, overview_opening
from lithodask.report.render import render
from lithodask.report.search_charts import search_charts
from lithodask.report.site import field_file, write_page
from lithodask.store.layout import Store


def _map_data(field: str, wells: Sequence[JudgedWell]) -> dict[str, Any]:
    """For `field_map.js`. The zones are in order of their mean top, after the whole well."""
    tops = defaultdict(list)
    for zone, (top, _) in (pair for well in wells for pair in well.facts.zones.items()):
        tops[zone].append(top)
    described = [
        {
            "name": well.page.key[1],
            "x": well.facts.x,
            "y": well.facts.y,
            "accuracy": well.page.accuracy,
            "confidence": well.facts.confidence,
            "facies": well.page.prediction and well.page.prediction.electrofacies_samples,
            "netToGross": {zone: share for zone, (_, share) in well.facts.zones.items()},
        }
        for well in wells
    ]
    zones = sorted(tops, key=lambda zone: (zone != "", statistics.fmean(tops[zone])))
    return {"field": field, "wells": described, "zones": zones}


def write_field_page(
    page: FieldPage, wells: Sequence[JudgedWell], drawn: CrossplotDraw | None, store: Store
) -> str:
    # A lender's scores are of other rock, so they stay on the lender's page.
    card = page.model.card() if page.model and page.model.field == page.field else None
    html = render(
        "field.html",
        "../",
        page=page,
        opening=list(field_opening(page, wells)),
        wells=by_urgency(wells),
        given=_map_data(page.field, wells),
        located=sum(well.facts.x is not None for well in wells),
        card=card,
        charts=search_charts(card) if card else {},
        crossplot=drawn and lithology_crossplot(drawn, page),
        facies=facies_section(page, drawn, store),
    )
    return write_page(store.folder, field_file(page.field), html)


def overview_html(
    pages: Sequence[FieldPage], wells: Sequence[JudgedWell], problems: Sequence[Problem]
) -> str:
    opening = list(overview_opening(pages, wells))
    values = {"pages": pages, "wells": by_urgency(wells), "problems": problems}
    return render("overview.html", "", opening=opening, **values)
