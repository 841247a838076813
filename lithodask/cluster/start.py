"""Starting or joining a cluster."""

import asyncio
import contextlib
import functools
import logging
import threading
from collections.abc import Iterator

import dask
from distributed import Client, Security
from tornado.ioloop import IOLoop

from lithodask.cluster import nodes
from lithodask.cluster.checks import check_cluster
from lithodask.cluster.local import local_cluster
from lithodask.cluster.parent import WorkersParent
from lithodask.cluster.queues import queue_cluster
from lithodask.cluster.submit import planned_threads
from lithodask.cluster.watch import watched
from lithodask.config.cluster import Cluster
from lithodask.errors import ClusterError, explain
from lithodask.store.files import Folder

_LONGEST_CONNECT_SECONDS = 60
_SECONDS_BETWEEN_SENDS = 0.001  # a search is a chain of short steps, and Dask holds each for 10 ms


@functools.cache
def _loop() -> IOLoop:
    """Never stopped: a thread that waits on a stopped loop would wait for ever."""

    async def current() -> IOLoop:
        return IOLoop.current()

    loop = asyncio.SelectorEventLoop()
    threading.Thread(target=loop.run_forever, name="lithodask cluster", daemon=True).start()
    # It tells of each closed connection with a traceback, some after the cluster's silence ends.
    logging.getLogger("distributed.batched").setLevel(logging.WARNING)
    return asyncio.run_coroutine_threadsafe(current(), loop).result()


def _join(address: str, security: Security | None, settings: Cluster) -> Client:
    timeout = min(settings.seconds_to_wait, _LONGEST_CONNECT_SECONDS)
    try:
        return Client(
            address, security=security, timeout=timeout, loop=_loop(), set_as_default=False
        )
    except (OSError, TypeError) as error:  # TypeError: a tls:// address with no certificate
        raise ClusterError(
            f"cannot join the scheduler at {address}; check cluster.address and cluster.tls"
            f" ({explain(error)})"
        ) from error


def _security(settings: Cluster) -> Security | None:
    if settings.tls is None:
        return None
    return Security(
        require_encryption=True,
        tls_ca_file=settings.tls.ca_file,
        tls_client_cert=settings.tls.cert,
        tls_client_key=settings.tls.key,
    )


@contextlib.contextmanager
def start_cluster(
    settings: Cluster,
    store: Folder | None = None,
    given: Client | None = None,
    parent: WorkersParent | None = None,
) -> Iterator[Client]:
    """A client of our own, even to the cluster of a `given` one: closing it cancels our work."""
    with contextlib.ExitStack() as stack:
        threads, hint = 0, ""
        if given is None:
            for handler in logging.getLogger("distributed").handlers:
                stack.callback(handler.setLevel, handler.level)
                handler.setLevel(nodes.log_level())
        if given is not None:
            address, security = given.scheduler.address, given.security
        elif settings.kind == "remote":
            address, security = settings.address, _security(settings)
        else:
            stack.enter_context(dask.config.set(nodes.SETTINGS))
            if settings.is_queue:
                cluster, threads = stack.enter_context(queue_cluster(settings, _loop()))
                hint = f"; see the queue, and the jobs' logs in {settings.folder}/logs"
            else:
                parent = parent or WorkersParent()
                cluster = stack.enter_context(local_cluster(settings, _loop(), parent))
            address, security = cluster.scheduler_address, cluster.security
        client = _join(address, security, settings)
        planned_threads[client] = threads
        client.scheduler_comm.interval = _SECONDS_BETWEEN_SENDS
        stack.enter_context(watched(client, settings.seconds_to_wait, hint))
        if given is not None or settings.kind != "local":
            check_cluster(client, store)
        yield client
