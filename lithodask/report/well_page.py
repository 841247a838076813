"""The pages on which logs are drawn: a well's, and the correlation panel."""

import json
from collections.abc import Sequence
from typing import Any

from lithodask.report import site
from lithodask.report.contents import WellPage
from lithodask.report.openings import well_opening
from lithodask.report.render import render
from lithodask.report.well_data import WellData, well_data
from lithodask.store.layout import Store


def _entry(data: WellData) -> dict[str, str]:
    key = data.well.page.key
    return {"field": key[0], "name": key[1], "file": site.well_stem(key)}


def _samples_script(data: WellData) -> str:
    name, packed = json.dumps(_entry(data)["file"]), json.dumps(data.packed())
    return site.script(f"(globalThis.wellData ??= {{}})[{name}] = {packed};")


def logs_html(wells: Sequence[WellData], view: dict[str, Any], root: str | None) -> str:
    """With no `root`, the page holds the wells' samples and all else that it needs."""
    given = {"root": root, "wells": [*map(_entry, wells)], "view": view}
    inside = []
    if root is None:
        units = {each.well.page.key: each.well.page.unit for each in wells}
        inside = [site.index_script(units), *map(_samples_script, wells)]
    if view.get("isPanel"):
        return render("panel.html", root, given=given, inside=inside)
    well = wells[0].well
    opening = list(well_opening(well))
    return render("well.html", root, given=given, inside=inside, page=well.page, opening=opening)


def write_well_page(page: WellPage, store: Store) -> tuple[dict[str, str], dict[str, Any]]:
    """Returns the stamp of each file, and the well's facts."""
    data = well_data(page, store)
    files = {
        site.samples_file(page.key): _samples_script(data),
        site.well_file(page.key): logs_html([data], {}, "../"),
    }
    stamps = {name: site.write_page(store.folder, name, text) for name, text in files.items()}
    return stamps, vars(data.well.facts)
