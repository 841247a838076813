"""Starting a cluster."""

import contextlib
import logging
from collections.abc import Iterator

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT

from lithodask.config.cluster import Cluster

_DASK_SETTINGS = {
    # Sampling stacks a hundred times a second costs more than it tells.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    # Dask's own setting hands each freed array back to the system, and the next one faults it in
    # again: a quarter of the whole job's time.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**27,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
}


@contextlib.contextmanager
def start_cluster(settings: Cluster) -> Iterator[Client]:
    workers = settings.workers or CPU_COUNT
    with (
        dask.config.set(_DASK_SETTINGS),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=settings.memory or MEMORY_LIMIT // workers,
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
