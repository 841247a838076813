"""`lithodask report`: the pages whose contents changed, or that are damaged or missing."""

from collections.abc import Callable, Mapping
from typing import Any

from lithodask.digests import digest
from lithodask.errors import Failure
from lithodask.job import Job, Problem
from lithodask.project.fields import Fields
from lithodask.project.predict import plan_predictions
from lithodask.project.summary import summarise
from lithodask.report import site
from lithodask.report.contents import FieldPage, WellPage
from lithodask.report.gather import field_pages
from lithodask.report.problems import standing_problems


def _well_digest(page: WellPage) -> str:
    prediction = page.prediction and vars(page.prediction)
    return digest(site.design(), vars(page) | {"prediction": prediction})


def _field_digest(page: FieldPage, digests: Mapping[str, str]) -> str:
    wells = [digests[site.well_file(well.key)] for well in page.wells]
    model = page.model and page.model.prefix
    return digest(site.design(), vars(page) | {"wells": wells, "model": model})


def _write_on_workers(
    job: Job, files: site.Site, step: str, write: Callable[..., str], pages: Mapping[str, Any]
) -> None:
    names = {id(page): name for name, page in pages.items()}
    for page, outcome in job.for_each(step, write, list(pages.values()), job.store):
        name = names[id(page)]
        if isinstance(outcome, Failure):
            job.problems.append(Problem(f"{site.ROOT}/{name}", f"not written: {outcome.reason}"))
        else:
            files.written(name, outcome)
            job.counts["pages_written"] += 1


def _write_pages(
    job: Job, files: site.Site, wells: Mapping[str, WellPage], fields: Mapping[str, FieldPage]
) -> None:
    if stale_wells := {name: page for name, page in wells.items() if files.is_stale(name)}:
        from lithodask.report.well_page import write_well_page

        _write_on_workers(job, files, "Well pages", write_well_page, stale_wells)
    if stale_fields := {name: page for name, page in fields.items() if files.is_stale(name)}:
        from lithodask.report.field_page import write_field_page

        _write_on_workers(job, files, "Field pages", write_field_page, stale_fields)


def _pages(
    job: Job, found: Fields
) -> tuple[dict[str, WellPage], dict[str, FieldPage], dict[str, str]]:
    """The pages of wells and of fields, and the digest of each, by file."""
    pages = field_pages(job.config, job.store.folder, found, plan_predictions(job, found))
    fields = {site.field_file(page.field): page for page in pages}
    wells = {site.well_file(well.key): well for page in pages for well in page.wells}
    digests = {name: _well_digest(page) for name, page in wells.items()}
    digests |= {name: _field_digest(page, digests) for name, page in fields.items()}
    return wells, fields, digests


def stale_pages(job: Job, found: Fields) -> int:
    digests = _pages(job, found)[2]
    return sum(map(site.Site(job.store.folder, digests).is_stale, digests))


def report(job: Job) -> None:
    """Bring `report/` up to date. The store exists, and the caller holds its lock."""
    folder, found = job.store.folder, Fields(job.config, job.store)
    wells, fields, digests = _pages(job, found)
    pages = list(fields.values())
    summaries, problems = summarise(found, job.store), standing_problems(job)
    of_wells = [digests[name] for name in wells]
    digests[site.OVERVIEW] = digest(
        site.design(), of_wells, [page.remarks for page in pages], summaries, problems
    )
    digests |= dict.fromkeys(site.ASSETS, site.design())

    files = site.Site(folder, digests)
    job.counts.update(pages_written=0, pages_removed=files.remove_unwanted())
    for name in filter(files.is_stale, site.ASSETS):
        files.written(name, site.write_page(folder, name, site.asset(name)))
    _write_pages(job, files, wells, fields)
    if files.is_stale(site.OVERVIEW):
        from lithodask.report.render import render

        html = render("overview.html", "", pages=pages, summaries=summaries, problems=problems)
        files.written(site.OVERVIEW, site.write_page(folder, site.OVERVIEW, html))
        job.counts["pages_written"] += 1
    files.save_index()
    for name in files.foreign:
        reason = "lithodask did not write this file, so it stays; move it to get the page"
        job.problems.append(Problem(f"{site.ROOT}/{name}", reason))
