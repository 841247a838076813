"""The scheduler and workers that lithodask starts: Dask's, less the ports and the noise."""

import logging
import os
from typing import Any

import distributed

SETTINGS = {
    # Sampling stacks a hundred times a second costs more than it tells.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    # Tasks go to the worker that has their data, and by default the others idle for a second.
    "distributed.scheduler.work-stealing-interval": "50ms",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Dask's own setting hands each freed array back to the system, and the next one faults it in
    # again: a quarter of the whole job's time.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**27,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
}


def log_level() -> int:
    """Whatever goes wrong reaches the user as an error of ours, so Dask speaks only to debug."""
    is_debugging = logging.getLogger("lithodask").isEnabledFor(logging.DEBUG)
    return logging.INFO if is_debugging else logging.CRITICAL + 1


class _WithoutHttp:
    """Dask serves HTTP even with no dashboard, and to anyone: TLS does not cover it."""

    def start_http_server(self, *arguments: Any, **options: Any) -> None:
        pass


class Scheduler(_WithoutHttp, distributed.Scheduler):
    pass


class Worker(_WithoutHttp, distributed.Worker):
    pass


class LocalWorker(Worker):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        logging.getLogger("distributed").setLevel(options["silence_logs"])
        super().__init__(*arguments, **options)

    async def close(self, *arguments: Any, **options: Any) -> None:
        """Every write is atomic, so neither a running task nor Python's teardown is waited for."""
        os._exit(0)
