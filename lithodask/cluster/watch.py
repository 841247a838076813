"""A cluster that cannot finish the work ends the run with a reason. Dask would wait for ever."""

import contextlib
import threading
import time
from collections.abc import Iterator

from distributed import Client
from distributed.client import FutureCancelledError

from lithodask.errors import ClusterError

_LONGEST_POLL_SECONDS = 5


class RunClient(Client):
    planned_threads = 0
    """What a queue may yet provide."""


def _is_starved(client: Client) -> bool:
    waiting = any(state.status == "pending" for state in list(client.futures.values()))
    try:
        return waiting and not client.nthreads()
    except Exception:  # the scheduler is out of reach, in any of many ways
        return True


@contextlib.contextmanager
def watched(client: Client, seconds: float, hint: str = "") -> Iterator[None]:
    """Close the client at the end, or once work has waited `seconds` with no worker."""
    ended, starved = threading.Event(), threading.Event()
    address = client.scheduler.address

    def watch() -> None:
        fed = time.monotonic()
        while not ended.wait(min(_LONGEST_POLL_SECONDS, seconds / 4)):
            if not _is_starved(client):
                fed = time.monotonic()
            elif time.monotonic() - fed > seconds and not ended.is_set():
                starved.set()
                client.close()  # wakes every thread that waits on a future
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except Exception as error:
        if starved.is_set():
            raise ClusterError(
                f"the cluster had no worker for {seconds:g} seconds (cluster.wait){hint}"
            ) from error
        if client.status != "running" or isinstance(error, FutureCancelledError):
            raise ClusterError(f"lost the scheduler at {address}") from error
        raise
    finally:
        ended.set()
        client.close()
