"""A cluster on this machine: the scheduler in this process, and the workers under another."""

import contextlib
from collections.abc import Iterator

import dask
from distributed import SpecCluster
from tornado.ioloop import IOLoop

from lithodask.cluster import nodes
from lithodask.cluster.machine import local_workers
from lithodask.cluster.parent import START_METHOD, WorkersParent
from lithodask.config.cluster import Cluster

_LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard": False}


@contextlib.contextmanager
def local_cluster(settings: Cluster, loop: IOLoop, parent: WorkersParent) -> Iterator[SpecCluster]:
    """The cluster, once all of its workers have joined."""
    count, memory = local_workers(settings)
    options = _LOOPBACK | {
        "nthreads": 1,
        "memory_limit": memory,
        "silence_logs": nodes.log_level(),
        "death_timeout": settings.seconds_to_wait,
    }
    config = {key: dask.config.get(key) for key in ("distributed", "temporary-directory")}
    config["distributed.worker.multiprocessing-method"] = START_METHOD
    scheduler = {"cls": nodes.Scheduler, "options": {**_LOOPBACK, "port": 0}}
    with (
        SpecCluster(scheduler=scheduler, loop=loop) as cluster,
        parent.workers(config, cluster.scheduler_address, count, options),
    ):
        yield cluster
