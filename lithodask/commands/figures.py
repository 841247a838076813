"""`lithodask report --figures`: wells or a panel as SVG or PNG files."""

from collections.abc import Sequence
from typing import Any

from lithodask.commands.export import Exported, destination_of, exported_to
from lithodask.config.load import check_section
from lithodask.config.report import Figures
from lithodask.config.schema import Config
from lithodask.errors import ConfigError, LithodaskError
from lithodask.job import Job
from lithodask.project.fields import Fields
from lithodask.project.predict import plan_predictions
from lithodask.report.contents import WellPage
from lithodask.report.figure_files import write_figure_files
from lithodask.report.gather import field_pages
from lithodask.settings import suggest


def figure_settings(config: Config, **options: Any) -> Figures:
    """The config's `report.figures`, overlaid with the options that are not None."""
    given = {name: value for name, value in options.items() if value is not None}
    return check_section(Figures, config.report.figures.model_dump() | given, origin="figures")


def well_pages(job: Job) -> list[WellPage]:
    if not job.store.check():
        raise LithodaskError("the store has no wells yet: use `lithodask run`")
    fields = Fields(job.config, job.store)
    pages = field_pages(job.config, job.store, plan_predictions(job, fields))
    return [well for page in pages for well in page.wells]


def chosen_wells(
    every: Sequence[WellPage], names: Sequence[str] | None, field: str | None
) -> list[WellPage]:
    """In the order of `names`; with none, all wells of the field, or of the store."""
    wells = [well for well in every if field in (None, well.key[0])]
    if field is not None and not wells:
        hint = suggest(field, sorted({well.key[0] for well in every}))
        raise ConfigError(f"there is no field '{field}'; {hint}")
    chosen = []
    for name in dict.fromkeys(names or ()):
        found = [well for well in wells if well.key[1] == name]
        if not found:
            hint = suggest(str(name), [well.key[1] for well in wells[:1000]])[:200]
            raise ConfigError(f"there is no well '{name}'; {hint}")
        if len(found) > 1:
            raise ConfigError(f"name the field: {name} is in {', '.join(w.key[0] for w in found)}")
        chosen += found
    if not (chosen := wells if names is None else chosen):
        raise LithodaskError("there is no well to draw")
    return chosen


def write_figures(
    job: Job,
    to: str,
    wells: Sequence[str] | None = None,
    field: str | None = None,
    panel: bool = False,
    **options: Any,
) -> Exported:
    """`options` take the place of the settings under `report.figures`."""
    settings, every = figure_settings(job.config, **options), well_pages(job)
    chosen = chosen_wells(every, wells, field)
    destination = destination_of(job.config, to, [f"well.{settings.format}"])
    try:
        write_figure_files(job, chosen, every, destination, settings, panel)
    finally:
        destination.save_receipt()
    return exported_to(destination, job.problems)
