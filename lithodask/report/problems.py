"""What the overview says was left out, or deserves a look."""

from collections.abc import Iterator, Sequence

from lithodask.config.schema import Config
from lithodask.ingest.updates.ledger import load_ledger
from lithodask.job import Job, Problem
from lithodask.redaction import without_secrets
from lithodask.settings import suggest
from lithodask.store.dataset import WellKey
from lithodask.wells.curve_facts import is_logarithmic

_FINDING_STAGES = {"ingest", "train", "predict"}


def _of_last_run(job: Job) -> list[Problem]:
    """A report made on its own repeats what the last command that did the work found."""
    if _FINDING_STAGES & job.seconds.keys():
        return job.problems
    folder = job.store.folder
    for name in sorted(folder.stamps("runs"), reverse=True):
        record = folder.read_cache(name)
        if _FINDING_STAGES & record.get("seconds", {}).keys():
            return [Problem(**problem) for problem in record["problems"]]
    return []


def _of_files(job: Job) -> Iterator[Problem]:
    if "ingest" in job.seconds:  # it has just named them all
        return
    for record in load_ledger(job.store.folder).values():
        if record.refused:
            yield Problem(record.subject, record.refused)
        for well, reason in record.left_out.items():
            yield Problem(record.subject, f"well {well}: {reason}")
        for warning in record.warnings:
            yield Problem(record.subject, warning, left_out=False)


def setting_problems(config: Config, wells: Sequence[WellKey]) -> Iterator[Problem]:
    """The settings under `report` that cannot be used."""
    known = sorted({name for key in wells for name in key}) if config.report.explain else []
    for name in sorted(set(config.report.explain).difference(known)):
        hint = suggest(name, known[:1000])[:200]
        yield Problem("report.explain", f"no well or field is called '{name}'; {hint}")
    curves = {curve.upper(): curve for curve in config.stored_curves}
    for name, ends in config.report.scales.items():
        if not (curve := curves.get(name.upper())):
            hint = suggest(name, config.stored_curves)
            yield Problem(f"report.scales.{name}", f"it is not among `curves`; {hint}")
        elif min(ends) <= 0 and is_logarithmic(curve, config.catalogue):
            reason = "not used: the curve is drawn by its logarithm, so give two ends above 0"
            yield Problem(f"report.scales.{name}", reason)


def standing_problems(job: Job) -> list[Problem]:
    """By subject, and with no URL's credentials."""
    found = _of_last_run(job)
    named = {problem.subject for problem in found}
    found = [*found, *(problem for problem in _of_files(job) if problem.subject not in named)]
    return [
        Problem(without_secrets(problem.subject), problem.reason, problem.left_out)
        for problem in sorted(dict.fromkeys(found), key=lambda problem: problem.subject)
        if not problem.subject.startswith(("report/", "report."))
    ]
