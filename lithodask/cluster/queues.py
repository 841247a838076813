"""Workers in the jobs of Slurm, PBS, LSF or SGE, through dask-jobqueue."""

import contextlib
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask
from dask.utils import parse_bytes
from distributed import SchedulerPlugin, Security, SpecCluster, Status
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
        "scheduler_cls": nodes.Scheduler,
        "silence_logs": nodes.log_level(),
        **options,
    }


def _nested(settings: dict[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    dask.config.set(settings, config=nested)
    return nested


def _without_default_walltime(settings: Cluster) -> dict[str, None]:
    """Dask settings that undo dask-jobqueue's own 30 minutes, so that the queue's default holds."""
    key = f"jobqueue.{settings.options.get('config_name', settings.kind)}.walltime"
    built_in = dask.config.get(key, None, config=dask.config.merge(*dask.config.defaults))
    of_site = dask.config.get(key, None, config=dask.config.collect())
    return {key: None} if not of_site and dask.config.get(key, None) == built_in else {}


@contextlib.contextmanager
def _run_key(folder: str) -> Iterator[Security]:
    """A key for this run alone, which every connection must prove it has. Only we can read it."""
    made = Security.temporary()
    with tempfile.TemporaryDirectory(prefix="key-", dir=folder) as private:
        cert, key = f"{private}/cert.pem", f"{private}/key.pem"
        Path(cert).write_text(made.tls_ca_file, encoding="ascii")
        Path(key).write_text(made.tls_client_key, encoding="ascii")
        files: dict[str, Any] = {}
        for role in ("client", "scheduler", "worker"):
            files |= {f"tls_{role}_cert": cert, f"tls_{role}_key": key}
        yield Security(require_encryption=True, tls_ca_file=cert, **files)


class _ClosableJob:
    """dask-jobqueue never marks a job closed, and Dask will not shut down with one that is not."""

    async def close(self) -> None:
        await super().close()  # type: ignore[misc]
        self.status = Status.closed


@contextlib.contextmanager
def open_queue(settings: Cluster, loop: IOLoop | None = None) -> Iterator[Any]:
    """The scheduler, with no job submitted yet."""
    if not _PLAIN_PATH.fullmatch(settings.folder):
        raise ConfigError(
            f"cluster.folder: {settings.folder} goes into job scripts; choose a path of letters,"
            " digits and ./@+-_"
        )
    import_extra("cryptography", "jobqueue")
    queues = import_extra("dask_jobqueue", "jobqueue")
    cluster_type = getattr(queues, f"{settings.kind.upper()}Cluster")
    job_type = type(cluster_type.job_cls.__name__, (_ClosableJob, cluster_type.job_cls), {})
    os.makedirs(settings.folder, mode=0o700, exist_ok=True)
    with (
        dask.config.set(_without_default_walltime(settings)),
        _run_key(settings.folder) as security,
    ):
        try:
            cluster = cluster_type(
                job_cls=job_type, security=security, loop=loop, **_arguments(settings)
            )
        except (ValueError, TypeError, RuntimeError) as error:
            # The first sentence only: the rest repeats every argument, and some may be secret.
            raise ConfigError(f"cluster: {str(error).partition('. ')[0]}") from None
        with contextlib.closing(cluster):
            yield cluster


class _ReplaceDeadJobs(SchedulerPlugin):
    """Dask goes on counting a job of several workers that has died or run out of time."""

    def __init__(self, cluster: SpecCluster) -> None:
        self._cluster = cluster
        self._seen: set[str] = set()

    def _present(self) -> set[str]:
        return {str(worker.name) for worker in self._cluster.scheduler.workers.values()}

    def add_worker(self, scheduler: Any, worker: str) -> None:
        self._seen |= self._present()

    def remove_worker(self, scheduler: Any, worker: str, **details: Any) -> None:
        lost = self._seen - self._present()
        self._seen -= lost
        scheduler.loop.call_later(_RESTART_SECONDS, self._replace, lost)

    async def _replace(self, lost: set[str]) -> None:
        jobs = self._cluster.worker_spec
        for job, spec in list(jobs.items()):
            workers = {f"{job}{suffix}" for suffix in spec.get("group", [""])}
            if workers & lost and not workers & self._present():
                jobs.update(self._cluster.new_worker_spec())  # first, or it would get the old name
                del jobs[job]
                await self._cluster


async def _submit_jobs(cluster: SpecCluster, count: int) -> None:
    """Not through `scale`, which would only log the queue's refusal."""
    cluster.scheduler.add_plugin(_ReplaceDeadJobs(cluster))
    for _ in range(count):
        cluster.worker_spec.update(cluster.new_worker_spec())
    await cluster


@contextlib.contextmanager
def queue_cluster(settings: Cluster, loop: IOLoop) -> Iterator[tuple[SpecCluster, int]]:
    """The cluster, and the most workers that it may get."""
    most_jobs = settings.max_jobs or settings.jobs
    with open_queue(settings, loop) as cluster:
        try:
            cluster.sync(_submit_jobs, cluster, settings.jobs)
        except (OSError, RuntimeError, ValueError) as error:
            raise ClusterError(f"{settings.kind} took no job: {explain(error)}") from None
        if most_jobs > settings.jobs:
            cluster.adapt(minimum_jobs=settings.jobs, maximum_jobs=most_jobs)
        yield cluster, most_jobs * (settings.workers or _WORKERS_PER_JOB)
