"""Templates become HTML. Every value is escaped, so a name from a file stays text."""

import functools
from typing import Any

import jinja2

from lithodask.report import site
from lithodask.report.colors import color_of
from lithodask.report.terms import TERMS
from lithodask.wells.names import as_yaml


def _figure(value: float | None, style: str) -> str:
    return "–" if value is None else format(value, style)


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(site.PACKAGE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(site=site, color_of=color_of, TERMS=TERMS, as_yaml=as_yaml)
    for name, style in {"count": ",", "share": ".1%", "score": ".2f", "metres": ",.1f"}.items():
        templates.filters[name] = functools.partial(_figure, style=style)
    return templates


def render(template: str, root: str | None, **values: Any) -> str:
    """`root` leads from the page to the report's folder; with none, the page stands alone."""
    return _templates().get_template(template).render(root=root, **values)
