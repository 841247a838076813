"""Figures of many wells, or of one panel, as files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lithodask.config.report import Figures
from lithodask.digests import digest
from lithodask.errors import ConfigError, Failure
from lithodask.exports.destination import Destination
from lithodask.exports.las_files import file_names
from lithodask.job import Job, Problem
from lithodask.report.contents import WellPage
from lithodask.report.figures import figure_bytes
from lithodask.report.update import page_digest
from lithodask.report.well_data import well_data
from lithodask.settings import suggest
from lithodask.store.files import safe_name
from lithodask.store.layout import Store
from lithodask.wells.names import name_key

_MOST_IN_PANEL = 40


@dataclass(frozen=True)
class FigureTask:
    name: str
    wells: list[WellPage]
    view: dict[str, Any]
    format: str


def _spelled(kind: str, name: str, known: Sequence[str]) -> str:
    alike = [each for each in known if name_key(each) == name_key(name)]
    if not alike:
        raise ConfigError(f"these wells have no {kind} '{name}'; {suggest(name, list(known))}")
    return name if name in alike else alike[0]


def _top_names(page: WellPage) -> list[str]:
    picks = (page.prediction and page.prediction.picked_tops) or []
    given = [name for _, _, *names in page.logs.tops for name in names if name]
    return [*page.logs.formations, *page.logs.formation_groups, *given, *(p["name"] for p in picks)]


def view_of(settings: Figures, wells: Sequence[WellPage], is_panel: bool) -> dict[str, Any]:
    """The view that `scripts/draw/figure.js` takes, with names as these wells spell them."""
    if is_panel and len(wells) > _MOST_IN_PANEL:
        raise ConfigError(f"a panel holds {_MOST_IN_PANEL} wells, not {len(wells):,}: name fewer")
    view = settings.model_dump(exclude={"format"}, exclude_none=True) | {"isPanel": is_panel}
    tops = sorted({name for well in wells for name in _top_names(well)})
    view["hang"] = _spelled("depth or top", settings.hang, ["md", "tvdss", *tops])
    if settings.curves is not None:
        curves = sorted({name for well in wells for name in well.units})
        view["curves"] = [_spelled("curve", name, curves) for name in settings.curves]
    return view


def _draw(task: FigureTask, store: Store) -> bytes:
    return figure_bytes([well_data(well, store) for well in task.wells], task.view, task.format)


def write_figure_files(
    job: Job,
    wells: Sequence[WellPage],
    every: Sequence[WellPage],
    to: Destination,
    settings: Figures,
    is_panel: bool,
) -> None:
    """A file's name is chosen among `every` well, so that it does not depend on those asked for."""
    view = view_of(settings, wells, is_panel)
    wells = [replace(well, explainer=None) for well in wells]  # a file has nothing to click
    if is_panel:
        named = {f"panel-{safe_name(' '.join(well.key[1] for well in wells))}": list(wells)}
    else:
        names = file_names(well.key for well in every)
        named = {names[well.key].removesuffix(".las"): [well] for well in wells}
    format = settings.format
    tasks = [FigureTask(f"{name}.{format}", own, view, format) for name, own in named.items()]
    made_from = {task.name: digest([*map(page_digest, task.wells)], view) for task in tasks}
    due = [task for task in tasks if not to.keep(task.name, made_from[task.name])]
    for task, outcome in job.for_each("Figures", _draw, due, job.store):
        if isinstance(outcome, Failure):
            job.problems.append(Problem(to.folder.path(task.name), f"not drawn: {outcome.reason}"))
            to.withdraw(task.name)
        else:
            to.write(task.name, outcome, made_from[task.name])
