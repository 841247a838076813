"""`lithodask report`: the pages whose contents changed, or that are damaged or missing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import to_json

from lithodask.digests import digest, digest_bytes
from lithodask.errors import Failure, outcome_of
from lithodask.job import Job, Problem
from lithodask.project.fields import Fields
from lithodask.project.predict import PredictionPlan, plan_predictions
from lithodask.report import site
from lithodask.report.concerns import JudgedWell
from lithodask.report.contents import FieldPage, WellFacts, WellPage
from lithodask.report.gather import field_pages
from lithodask.report.problems import setting_problems, standing_problems
from lithodask.store.dataset import WellKey


def page_digest(page: WellPage) -> str:
    """Where the well's files came from is not shown, so moving them changes nothing."""
    shown = {
        "logs": vars(page.logs) | {"origin": None, "inferred_units": None},
        "explainer": page.explainer and page.explainer.labelled_digest,
    }
    # This is done for every well on every run, and `to_json` is far quicker than `digest`.
    return digest_bytes(to_json([site.design(), vars(page) | shown], fallback=str))


def _digests(pages: Sequence[FieldPage]) -> dict[str, str]:
    """Of the files of wells and of fields."""
    digests: dict[str, str] = {}
    for page in pages:
        wells = [page_digest(well) for well in page.wells]
        for well, own in zip(page.wells, wells, strict=True):
            digests |= dict.fromkeys(_files_of(well), own)
        shown = vars(page) | {"wells": wells, "model": page.model and page.model.prefix}
        digests[site.field_file(page.field)] = digest(site.design(), shown)
    return digests


def _files_of(well: WellPage) -> tuple[str, str]:
    stem = site.well_stem(well.key)
    return f"{stem}.html", f"{stem}.js"


def _stale_wells(pages: Sequence[FieldPage], files: site.Site) -> dict[str, WellPage]:
    wells = ((_files_of(well), well) for page in pages for well in page.wells)
    return {
        names[0]: well
        for names, well in wells
        if any(map(files.is_stale, names)) and not any(name in files.foreign for name in names)
    }


def _succeeded(job: Job, name: str, outcome: Any) -> bool:
    if isinstance(outcome, Failure):
        job.problems.append(Problem(f"{site.ROOT}/{name}", f"not written: {outcome.reason}"))
    return not isinstance(outcome, Failure)


def _on_workers(
    job: Job, step: str, work: Callable[..., Any], pages: Mapping[str, Any]
) -> Iterator[tuple[str, Any]]:
    names = {id(page): name for name, page in pages.items()}
    for page, outcome in job.for_each(step, work, list(pages.values()), job.store):
        if _succeeded(job, names[id(page)], outcome):
            yield names[id(page)], outcome


def _write_wells(job: Job, files: site.Site, stale: Mapping[str, WellPage]) -> None:
    from lithodask.report.well_page import write_well_page

    for page_file, (stamps, facts) in _on_workers(job, "Well pages", write_well_page, stale):
        job.counts["pages_written"] += 1
        for name, stamp in stamps.items():
            files.written(name, stamp, facts if name == page_file else None)


def _judged(page: FieldPage, files: site.Site) -> list[JudgedWell]:
    facts = (files.facts(site.well_file(well.key)) or {} for well in page.wells)
    return [JudgedWell(w, WellFacts(**own)) for w, own in zip(page.wells, facts, strict=True)]


def _write_fields(job: Job, files: site.Site, stale: Mapping[str, FieldPage]) -> None:
    """Workers only draw the samples: to send a field's wells costs more than to list them here."""
    from lithodask.report.crossplot import draw_samples, wells_to_draw
    from lithodask.report.field_page import write_field_page

    chosen = {name: wells_to_draw(page) for name, page in stale.items()}
    for name, drawn in _on_workers(job, "Field pages", draw_samples, chosen):
        wells = _judged(stale[name], files)
        stamp = outcome_of(write_field_page, stale[name], wells, drawn, job.store)
        if _succeeded(job, name, stamp):
            job.counts["pages_written"] += 1
            files.written(name, stamp)


def _units(pages: Sequence[FieldPage]) -> dict[WellKey, str]:
    return {well.key: well.unit for page in pages for well in page.wells}


def _shared_file(name: str, pages: Sequence[FieldPage]) -> str:
    if name == site.WELL_INDEX:
        return site.index_script(_units(pages))
    if name == site.PANEL:
        from lithodask.report.well_page import logs_html

        return logs_html([], {"isPanel": True}, "")
    return site.asset(name)


def stale_pages(job: Job, plan: PredictionPlan) -> int:
    pages = field_pages(job.config, job.store, plan)
    files = site.Site(job.store.folder, _digests(pages))
    fields = sum(files.is_stale(site.field_file(page.field)) for page in pages)
    return len(_stale_wells(pages, files)) + fields


def report(job: Job, plan: PredictionPlan | None = None) -> None:
    """Bring `report/` up to date. The store exists, and the caller holds its lock."""
    plan = plan or plan_predictions(job, Fields(job.config, job.store))
    folder, pages = job.store.folder, field_pages(job.config, job.store, plan)
    digests, problems = _digests(pages), standing_problems(job)
    fields = {site.field_file(page.field): page for page in pages}
    keys = [well.key for page in pages for well in page.wells]
    of_fields = [vars(page) | {"wells": None, "model": None, "experiments": None} for page in pages]
    of_wells = [digests[site.well_file(key)] for key in keys]
    digests[site.OVERVIEW] = digest(site.design(), of_wells, of_fields, problems)
    shared = dict.fromkeys([*site.ASSETS, site.PANEL], site.design())
    shared[site.WELL_INDEX] = digest(site.design(), [*_units(pages).items()])
    digests |= shared

    files = site.Site(folder, digests)
    job.counts.update(pages_written=0, pages_removed=files.remove_unwanted())
    for name in filter(files.is_stale, shared):
        files.written(name, site.write_page(folder, name, _shared_file(name, pages)))
    if stale_wells := _stale_wells(pages, files):
        _write_wells(job, files, stale_wells)
        # What is said of a well whose page failed is incomplete, and must be said again.
        for well in (page for name, page in stale_wells.items() if files.is_stale(name)):
            for name in (site.field_file(well.key[0]), site.OVERVIEW):
                digests[name] = digest(digests[name], well.key)
    if stale_fields := {name: page for name, page in fields.items() if files.is_stale(name)}:
        _write_fields(job, files, stale_fields)
    if files.is_stale(site.OVERVIEW):
        from lithodask.report.field_page import overview_html

        html = overview_html(pages, [w for page in pages for w in _judged(page, files)], problems)
        files.written(site.OVERVIEW, site.write_page(folder, site.OVERVIEW, html))
        job.counts["pages_written"] += 1
    files.save_index()
    job.problems += setting_problems(job.config, keys)
    for name in files.foreign:
        reason = "lithodask did not write this file, so it stays; move it to get the page"
        job.problems.append(Problem(f"{site.ROOT}/{name}", reason))
