"""Workers in the jobs of Slurm, PBS, LSF or SGE, through dask-jobqueue."""

import contextlib
import os
import re
import shlex
import sys
from collections.abc import Iterator
from typing import Any

import dask
from dask.utils import parse_bytes
from distributed import SchedulerPlugin, SpecCluster
from tornado.ioloop import IOLoop

from lithodask.cluster import nodes
from lithodask.config.cluster import Cluster
from lithodask.errors import ClusterError, ConfigError, explain, import_extra

_WORKERS_PER_JOB = 4
_MEMORY_PER_WORKER = "4GB"
_RESTART_SECONDS = 10  # a worker that only crashed is back by then
_PLAIN_PATH = re.compile(r"[\w./@+-]+")


def _arguments(settings: Cluster) -> dict[str, Any]:
    workers, options = settings.workers or _WORKERS_PER_JOB, dict(settings.options)
    inherited = dask.config.serialize(_nested(nodes.SETTINGS))
    worker_class = f"{nodes.Worker.__module__}.{nodes.Worker.__name__}"
    extended = {
        "job_script_prologue": [
            f"export DASK_INTERNAL_INHERIT_CONFIG={shlex.quote(inherited)}",
            *settings.prologue,
        ],
        "worker_extra_args": ["--no-dashboard", "--worker-class", worker_class],
    }
    for name, own in extended.items():  # the site's jobqueue.yaml may hold some too
        site = dask.config.get(f"jobqueue.{settings.kind}.{name}", None)
        options[name] = [*options.get(name, site or []), *own]
    site = dask.config.get(f"jobqueue.{settings.kind}.scheduler-options", {})
    options["scheduler_options"] = {**options.get("scheduler_options", site), "dashboard": False}
    return {
        "job_name": "lithodask-worker",
        "python": shlex.quote(sys.executable),
        "cores": workers,
        "processes": workers,
        "memory": f"{workers * parse_bytes(settings.memory or _MEMORY_PER_WORKER)}B",
        "queue": settings.queue,
        "account" if settings.kind in ("slurm", "pbs") else "project": settings.account,
        "walltime": settings.walltime,
        "interface": settings.interface,
        "log_directory": f"{settings.folder}/logs",
        "shared_temp_directory": settings.folder,
        "security": True,  # a key made for this run, which every connection must prove it has
        "scheduler_cls": nodes.Scheduler,
        "silence_logs": nodes.log_level(),
        **options,
    }


def _nested(settings: dict[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    dask.config.set(settings, config=nested)
    return nested


def open_queue(settings: Cluster, loop: IOLoop | None = None) -> Any:
    """The scheduler, with no job submitted yet."""
    if not _PLAIN_PATH.fullmatch(settings.folder):
        raise ConfigError(
            f"cluster.folder: {settings.folder} goes into job scripts; choose a path of letters,"
            " digits and ./@+-_"
        )
    import_extra("cryptography", "jobqueue")
    cluster_type = getattr(
        import_extra("dask_jobqueue", "jobqueue"), f"{settings.kind.upper()}Cluster"
    )
    os.makedirs(settings.folder, mode=0o700, exist_ok=True)
    try:
        return cluster_type(loop=loop, **_arguments(settings))
    except (ValueError, TypeError, RuntimeError) as error:
        # The first sentence only: the rest repeats every argument, and some may be secret.
        raise ConfigError(f"cluster: {str(error).partition('. ')[0]}") from None


class _ForgetDeadJobs(SchedulerPlugin):
    """Dask goes on counting a dead job of several workers, and so never replaces it."""

    def __init__(self, cluster: SpecCluster) -> None:
        self._cluster = cluster
        self._seen: set[str] = set()

    def _present(self) -> set[str]:
        return {str(worker.name) for worker in self._cluster.scheduler.workers.values()}

    def add_worker(self, scheduler: Any, worker: str) -> None:
        self._seen |= self._present()

    def remove_worker(self, scheduler: Any, worker: str, **details: Any) -> None:
        scheduler.loop.call_later(_RESTART_SECONDS, self._forget, self._seen - self._present())

    def _forget(self, lost: set[str]) -> None:
        for job, spec in list(self._cluster.worker_spec.items()):
            workers = {f"{job}{suffix}" for suffix in spec.get("group", [""])}
            if workers & lost and not workers & self._present():
                del self._cluster.worker_spec[job]


async def _submit_jobs(cluster: SpecCluster) -> None:
    cluster.scheduler.add_plugin(_ForgetDeadJobs(cluster))
    await cluster


@contextlib.contextmanager
def queue_cluster(settings: Cluster, loop: IOLoop) -> Iterator[tuple[SpecCluster, int]]:
    """The cluster, and the most workers that it may get."""
    cluster, most_jobs = open_queue(settings, loop), settings.max_jobs or settings.jobs
    try:
        try:
            cluster.scale(jobs=settings.jobs)
            cluster.sync(_submit_jobs, cluster)  # or a refusal would only be logged
        except (OSError, RuntimeError, ValueError) as error:
            raise ClusterError(f"{settings.kind} took no job: {explain(error)}") from None
        # Adapting between equal bounds still replaces a job that dies or runs out of time.
        cluster.adapt(minimum_jobs=settings.jobs, maximum_jobs=most_jobs)
        yield cluster, most_jobs * (settings.workers or _WORKERS_PER_JOB)
    finally:
        cluster.close()
