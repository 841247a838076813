"""A field's page."""

from lithodask.report.contents import FieldPage
from lithodask.report.crossplot import crossplot
from lithodask.report.render import render
from lithodask.report.search_charts import search_charts
from lithodask.report.site import field_file, write_page
from lithodask.store.layout import Store


def write_field_page(page: FieldPage, store: Store) -> str:
    # A lender's scores are of other rock, so they stay on the lender's page.
    card = page.model.card() if page.model and page.model.field == page.field else None
    html = render(
        "field.html",
        "../",
        page=page,
        card=card,
        charts=search_charts(card) if card else {},
        crossplot=crossplot(page, store),
    )
    return write_page(store.folder, field_file(page.field), html)
