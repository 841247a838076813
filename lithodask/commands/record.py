"""What each run records: itself under `runs/`, and the export codes from before its changes."""

import contextlib
import platform
import re
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from importlib import metadata
from typing import Any

from lithodask import __version__
from lithodask.config.schema import public_config
from lithodask.errors import DamagedFileError, explain
from lithodask.exports.codes import keep_codes
from lithodask.job import Job, Problem
from lithodask.store.files import Folder

_LIBRARIES = ("dask", "distributed", "numba", "numpy", "pandas", "pyarrow", "scikit-learn")
_RECORD = re.compile(r"runs/\d{8}T\d{6}\.\d{6}Z-[0-9a-f]{6}\.json")
_DAYS_KEPT = 90
_FEWEST_KEPT = 100


def _trim_records(folder: Folder, now: datetime) -> None:
    names = sorted(filter(_RECORD.fullmatch, folder.infos("runs")))
    oldest = f"runs/{now - timedelta(days=_DAYS_KEPT):%Y%m%dT%H%M%S}"
    folder.remove_all(name for name in names[:-_FEWEST_KEPT] if name < oldest)


def _keep_export_codes(job: Job) -> None:
    try:
        keep_codes(job.store)
    except DamagedFileError as error:
        job.problems.append(Problem("export codes", str(error)))


@contextlib.contextmanager
def recording(job: Job, command: str) -> Iterator[None]:
    """A run that is killed outright leaves its record with no `ended`."""
    started = datetime.now(UTC)
    name = f"runs/{started:%Y%m%dT%H%M%S.%fZ}-{uuid.uuid4().hex[:6]}.json"
    record: dict[str, Any] = {
        "command": command,
        "started": started.isoformat(),
        "versions": {
            "lithodask": __version__,
            "python": platform.python_version(),
            **{library: metadata.version(library) for library in _LIBRARIES},
        },
        "config": public_config(job.config),
    }

    def finish(error: str | None) -> None:
        ending = {
            "ended": datetime.now(UTC).isoformat(),
            "error": error,
            "seconds": job.seconds,
            "counts": job.counts,
            "problems": [vars(problem) for problem in job.problems],
        }
        job.store.folder.write_json(name, record | ending)

    job.store.folder.write_json(name, record)
    try:
        _trim_records(job.store.folder, started)
        _keep_export_codes(job)
        yield
    except BaseException as error:
        with contextlib.suppress(Exception):  # the first failure is the one to report
            finish(explain(error))
        raise
    finish(None)
