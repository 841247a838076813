"""The scheduler and workers that lithodask starts: Dask's, less the ports and the noise."""

import logging
import os
from typing import Any

import distributed

from lithodask.cluster.parent import MALLOC_VARIABLES

SETTINGS = {
    # Sampling stacks a hundred times a second costs more than it tells.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    # Tasks go to the worker that has their data, and by default the others idle for a second.
    "distributed.scheduler.work-stealing-interval": "50ms",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    **{f"distributed.nanny.pre-spawn-environ.{k}": v for k, v in MALLOC_VARIABLES.items()},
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
