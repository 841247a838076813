"""On a worker: a lost connection to the store or an input is no fault of the file or field."""

import logging
import socket
import time
from collections.abc import Callable
from typing import Any

from lithodask.errors import ClusterError, explain, is_lost_connection

# Dask gives a silent worker's tasks to others after 30 seconds; this outlasts any shorter cut.
SECONDS_TO_RETRY = 60
SECONDS_BETWEEN_TRIES = 1


def retrying(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, again while a server is out of reach; then the run ends."""
    deadline = None
    while True:
        try:
            return function(*arguments)
        except Exception as error:
            if not is_lost_connection(error):
                raise
            deadline = deadline or time.monotonic() + SECONDS_TO_RETRY
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"a worker on {socket.gethostname()} could not reach a server for"
                    f" {SECONDS_TO_RETRY} seconds ({explain(error)})"
                ) from None
            logging.getLogger("distributed.worker").warning("Trying again: %s", explain(error))
            time.sleep(SECONDS_BETWEEN_TRIES)
