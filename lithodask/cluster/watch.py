"""A cluster that makes no progress ends the run with the cause. Dask would wait for ever.

How long a task takes is never a cause: only that no worker is at work, that a task has stopped
using the processor altogether, or that what a task needs cannot reach it.
"""

import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError

from dask.utils import format_bytes
from distributed import Client, Scheduler, Status, Worker

from lithodask.cluster.submit import cpu_seconds_by_task
from lithodask.errors import ClusterError

LEAST_BLOCKED_SECONDS = 900
_LONGEST_POLL_SECONDS = 5


def _why_idle(client_id: str, seconds: float, hint: str, dask_scheduler: Scheduler) -> str | None:
    """On the scheduler: the message for a run whose work waits while no worker works, else None."""
    workers = list(dask_scheduler.workers.values())
    # A worker that is short of memory pauses: it ends the task in hand, and starts no other.
    paused = [worker for worker in workers if worker.status == Status.paused]
    if any(worker.executing if worker in paused else worker.processing for worker in workers):
        return None
    wanted = dask_scheduler.clients[client_id].wants_what
    if all(task.state in ("memory", "erred") for task in wanted):
        return None
    if not workers:
        return f"the cluster had no worker for {seconds:g} seconds (cluster.wait){hint}"
    if not paused:
        return f"no worker took any of the waiting work for {seconds:g} seconds (cluster.wait)"
    return (
        f"no work was done for {seconds:g} seconds (cluster.wait): {len(paused)} of {len(workers)}"
        f" workers paused for lack of memory, at {format_bytes(paused[0].memory.process)} of"
        f" {format_bytes(paused[0].memory_limit)}. Raise cluster.memory, or lower cluster.workers"
    )


def _failed_transfer(dask_worker: Worker) -> str | None:
    """On a worker: why it could not take in a result that a task waits for. Dask tells nobody."""
    needed = (part for task in dask_worker.state.tasks.values() for part in task.waiting_for_data)
    return next((part.exception_text for part in needed if part.state == "error"), None)


class _Watch:
    """Each method has a thread of its own, since any call to the cluster may never return."""

    def __init__(self, client: Client, seconds: float, hint: str) -> None:
        self._client, self._seconds, self._hint = client, seconds, hint
        self._poll = min(_LONGEST_POLL_SECONDS, seconds / 4)
        self._idle_seconds, self._why_idle = 0.0, ""
        self.lost = f"lost the scheduler at {client.scheduler.address}"
        self.ended = threading.Event()
        self.cause: str | None = None

    def _stop(self, cause: str) -> None:
        if not self.ended.is_set():
            self.cause = cause
            self._client.close(timeout=_LONGEST_POLL_SECONDS)  # wakes every thread that waits on it

    def ask_scheduler(self) -> None:
        while not self.ended.wait(self._poll):
            with contextlib.suppress(Exception):  # it is out of reach, in any of many ways
                arguments = self._client.id, self._seconds, self._hint
                self._why_idle = self._client.run_on_scheduler(_why_idle, *arguments) or ""
                if not self._why_idle:
                    self._idle_seconds = 0

    def count_idle_time(self) -> None:
        """By polls and not by a clock, so that a driver that was suspended loses nothing."""
        while not self.ended.wait(self._poll):
            self._idle_seconds += self._poll
            if self._idle_seconds > self._seconds + self._poll:
                return self._stop(self._why_idle or self.lost)
        return None

    def find_blocked_task(self) -> None:
        seconds, before = max(LEAST_BLOCKED_SECONDS, self._seconds), set[tuple]()
        while not self.ended.wait(seconds):
            now, faults = set(), {}
            with contextlib.suppress(Exception):  # a lost scheduler is noticed above
                faults = self._client.run(_failed_transfer, on_error="ignore")
                answers = self._client.run(cpu_seconds_by_task, on_error="ignore")
                now = {(worker, *task) for worker, own in answers.items() for task in own.items()}
            for worker in filter(faults.get, faults):
                return self._stop(
                    f"worker {worker} could not take in another's result ({faults[worker]});"
                    " run again, and if it recurs, give all workers the same libraries"
                )
            for worker, _, _ in now & before:
                return self._stop(
                    f"a task on worker {worker} used no processor time for {seconds:g} seconds;"
                    " look for a file system or server that has stopped answering"
                )
            before = now
        return None


@contextlib.contextmanager
def watched(client: Client, seconds: float, hint: str = "") -> Iterator[None]:
    """Close the client at the end, or once work has waited `seconds` with no worker at work.

    In that case, whatever the closing raises in the block becomes a ClusterError with the cause.
    """
    watch = _Watch(client, seconds, hint)
    for check in (watch.ask_scheduler, watch.count_idle_time, watch.find_blocked_task):
        threading.Thread(target=check, daemon=True).start()
    try:
        yield
    except Exception as error:
        if watch.cause or client.status != "running" or isinstance(error, CancelledError):
            raise ClusterError(watch.cause or watch.lost) from error
        raise
    finally:
        watch.ended.set()
        client.close()
