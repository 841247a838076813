"""The record that each run leaves under `runs/`."""

import contextlib
import platform
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from lithodask import __version__
from lithodask.errors import explain
from lithodask.stages.job import Job

_LIBRARIES = ("dask", "distributed", "numba", "numpy", "pandas", "pyarrow", "scikit-learn")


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
        "config": job.config.model_dump(mode="json", exclude={"storage_options"}),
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
        yield
    except BaseException as error:
        with contextlib.suppress(OSError):  # the first failure is the one to report
            finish(explain(error))
        raise
    finish(None)
