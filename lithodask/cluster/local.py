"""A cluster on this machine: the scheduler in this process, and the workers under another.

Dask starts a worker with `multiprocessing`, which runs the parent's main script again. So their
parent is this module, run as a program of its own, and a user's script needs no `__main__` guard.
"""

import asyncio
import contextlib
import logging
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

import dask
from distributed import Nanny, SpecCluster, Status
from tornado.ioloop import IOLoop

from lithodask.cluster import nodes
from lithodask.cluster.machine import local_workers
from lithodask.config.cluster import Cluster
from lithodask.errors import ClusterError, explain

_LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard": False}
_STARTS = 3
_SECONDS_TO_STOP = 10


@contextlib.contextmanager
def local_cluster(settings: Cluster, loop: IOLoop) -> Iterator[SpecCluster]:
    """The cluster, once all of its workers have joined."""
    count, memory = local_workers(settings)
    options = _LOOPBACK | {
        "worker_class": nodes.LocalWorker,
        "nthreads": 1,
        "memory_limit": memory,
        "silence_logs": nodes.log_level(),
        "death_timeout": settings.seconds_to_wait,
    }
    config = {key: dask.config.get(key) for key in ("distributed", "temporary-directory")}
    scheduler = {"cls": nodes.Scheduler, "options": {**_LOOPBACK, "port": 0}}
    with (
        SpecCluster(scheduler=scheduler, loop=loop) as cluster,
        _workers(config, cluster.scheduler_address, count, options),
    ):
        yield cluster


@contextlib.contextmanager
def _workers(*order: Any) -> Iterator[None]:
    """Send `_serve` its order in a new process, and wait for a line: empty, or what failed."""
    parent = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        # Ctrl-C must reach only this process, which then stops the workers in good order.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert parent.stdin and parent.stdout
    with parent:
        try:
            with contextlib.suppress(OSError):  # it has died, and so gives no line
                pickle.dump(order, parent.stdin)
            if fault := (parent.stdout.readline() or b"their parent process died").strip():
                raise ClusterError(
                    f"the local workers did not start ({fault.decode()});"
                    " LITHODASK_DEBUG=1 shows their log"
                )
            yield
        finally:
            parent.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                parent.wait(_SECONDS_TO_STOP)
            parent.kill()


class _Nanny(Nanny):
    async def instantiate(self) -> Status:
        """Dask restarts a worker that dies, but not one that dies while the cluster starts."""
        for _ in range(_STARTS):
            status = await super().instantiate()
            if status == Status.running or self.status not in (Status.init, Status.starting):
                break
        return status


async def _serve(orders: BinaryIO, replies: BinaryIO) -> None:
    """Keep the workers running until `orders` ends, as it also does when the run is killed."""
    config, address, count, options = pickle.load(orders)
    dask.config.set(config)
    logging.disable(options["silence_logs"] - 1)
    nannies = [_Nanny(address, name=number, **options) for number in range(count)]
    starting = asyncio.gather(*(nanny.start() for nanny in nannies), return_exceptions=True)
    ended = asyncio.ensure_future(asyncio.to_thread(orders.read))
    either: list[asyncio.Future] = [starting, ended]
    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    if not ended.done():
        faults = [each for each in starting.result() if isinstance(each, Exception)]
        fault = explain(faults[0].__cause__ or faults[0]) if faults else ""
        replies.write(fault.encode() + b"\n")
        await ended
        await asyncio.gather(*(nanny.close() for nanny in nannies), return_exceptions=True)


if __name__ == "__main__":
    # systemd and Slurm signal every process. This one ends when the run tells it to.
    signal.signal(signal.SIGTERM, lambda *_: None)
    with open(os.dup(0), "rb") as orders, open(os.dup(1), "wb", buffering=0) as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that no worker inherits the pipes
        os.dup2(2, 1)
        with contextlib.suppress(EOFError, BrokenPipeError):  # the run has ended already
            asyncio.run(_serve(orders, replies))
