"""Wells and panels as plots for a notebook, and as files."""

from __future__ import annotations

import html
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lithodask.api.arguments import ConfigSource, Names, as_list, config_of, job_of
from lithodask.errors import ConfigError
from lithodask.job import Job

if TYPE_CHECKING:
    from distributed import Client

    from lithodask.commands.export import Exported


@dataclass(frozen=True)
class WellPlot:
    """The report's page of a well or a panel, with all that it needs inside it."""

    html: str = field(repr=False)
    height: int = 720
    draw: Callable[[str], bytes] | None = field(default=None, repr=False, compare=False)
    """From `svg` or `png` to the figure as such a file."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a figure if the name ends in .svg or .png, and else as a page."""
        format = Path(path).suffix.lower()[1:]
        if format in ("pdf", "jpg", "jpeg", "tif", "tiff", "eps"):
            raise ConfigError(f"a plot is saved as .html, .svg or .png, not as .{format}")
        is_figure = format in ("svg", "png")
        Path(path).write_bytes(self.draw(format) if self.draw and is_figure else self.html.encode())

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts allow-downloads allow-modals"'
            f' style="width:100%;height:{self.height:d}px;border:0"'
            f' srcdoc="{html.escape(self.html)}"></iframe>'
        )


def _plot(
    config: ConfigSource,
    wells: list[str],
    field: str | None,
    height: int,
    is_panel: bool,
    options: dict[str, Any],
) -> WellPlot:
    from lithodask.commands import figures
    from lithodask.report.figure_files import view_of
    from lithodask.report.figures import figure_bytes
    from lithodask.report.well_data import well_data
    from lithodask.report.well_page import logs_html

    if "format" in options:
        raise ConfigError("a plot has no format: the name that you give to `save` chooses it")
    job = Job(config_of(config))
    pages = figures.chosen_wells(figures.well_pages(job), wells, field)
    view = view_of(figures.figure_settings(job.config, **options), pages, is_panel)
    data = [well_data(page, job.store) for page in pages]
    return WellPlot(logs_html(data, view, None), height, partial(figure_bytes, data, view))


def plot_well(
    config: ConfigSource, well: str, *, field: str | None = None, height: int = 720, **options: Any
) -> WellPlot:
    """A well's logs and lithology; a notebook shows it, `height` pixels tall.

    `options` are those of `report.figures`: `top`, `base`, `hang`, `curves` and `scale`.
    """
    return _plot(config, [well], field, height, False, options)


def plot_panel(
    config: ConfigSource,
    wells: Sequence[str],
    *,
    field: str | None = None,
    height: int = 720,
    **options: Any,
) -> WellPlot:
    """Wells side by side, from left to right, in the manner of `plot_well`."""
    return _plot(config, as_list(wells), field, height, True, options)


def write_figures(
    config: ConfigSource,
    to: str | os.PathLike[str],
    *,
    wells: Names = None,
    field: str | None = None,
    panel: bool = False,
    client: Client | None = None,
    **options: Any,
) -> Exported:
    """Write a figure of each well, or one panel of them. `options` are of `report.figures`."""
    from lithodask.commands import figures

    names = None if wells is None else as_list(wells)
    with job_of(config, client) as job:
        return figures.write_figures(job, os.fspath(to), names, field, panel, **options)
