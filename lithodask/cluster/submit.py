"""The one way that a task reaches a worker."""

from __future__ import annotations

import os
import threading
import uuid
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import lithodask
from lithodask.cluster.outages import retrying
from lithodask.cluster.parent import THREAD_VARIABLES
from lithodask.errors import ClusterError

if TYPE_CHECKING:
    from distributed import Client, Future

_this_thread = threading.local()
_running: dict[int, str] = {}  # a token for the task in hand, by its thread's native id

planned_threads: weakref.WeakKeyDictionary[Client, int] = weakref.WeakKeyDictionary()
"""What a queue may yet provide."""


def thread_count(client: Client | None) -> int:
    """How many tasks can run at once, counting workers that a queue has yet to start."""
    if client is None:
        return 1
    return max(1, planned_threads.get(client) or sum(client.nthreads().values()))


def _use_one_core() -> None:
    from threadpoolctl import threadpool_limits

    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # for libraries that load later
    threadpool_limits(1)  # for those that have; OpenMP keeps a limit for each thread


def _run(run: str, version: str, function: Callable[..., Any], *arguments: Any) -> Any:
    if version != lithodask.__version__:
        raise ClusterError(f"lithodask is {version} here and {lithodask.__version__} on a worker")
    if getattr(_this_thread, "run", None) != run:
        _use_one_core()
        _this_thread.run = run
    _running[threading.get_native_id()] = uuid.uuid4().hex
    try:
        return retrying(function, *arguments)
    finally:
        del _running[threading.get_native_id()]


def cpu_seconds_by_task() -> dict[str, float]:
    """On a worker: the processor time that the thread of each running task has used so far."""
    import psutil

    running, threads = dict(_running), psutil.Process().threads()
    return {running[t.id]: t.user_time + t.system_time for t in threads if t.id in running}


def submit(
    client: Client, function: Callable[..., Any], *arguments: Any, priority: int = 0
) -> Future:
    """Run `function(*arguments)` on one core. Futures among the arguments arrive as values."""
    from dask.utils import funcname

    # The scheduler learns how long tasks take by the first part of their keys.
    key = f"{funcname(function)}-{uuid.uuid4().hex}"
    task = client.id, lithodask.__version__, function, *arguments
    # With no timeout, tasks of one priority run in the order given.
    return client.submit(_run, *task, key=key, priority=priority, fifo_timeout=0)
