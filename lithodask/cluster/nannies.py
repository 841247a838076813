"""In the local workers' parent: a Dask nanny for each worker, which replaces it if it dies."""

import asyncio
import logging
from typing import Any, BinaryIO

import dask
from distributed import Nanny, Status

from lithodask.cluster.nodes import LocalWorker
from lithodask.errors import explain

_STARTS = 3
_SECONDS_TO_CLOSE = 2  # after that, a worker ends with its parent


class _Nanny(Nanny):
    async def instantiate(self) -> Status:
        """Dask restarts a worker that dies, but not one that dies while the cluster starts."""
        for _ in range(_STARTS):
            status = await super().instantiate()
            if status == Status.running or self.status not in (Status.init, Status.starting):
                break
        return status


def serve(
    orders: BinaryIO, replies: BinaryIO, config: dict, address: str, count: int, options: dict
) -> None:
    """Keep the workers running until `orders` ends, as it also does when the run is killed."""

    async def run() -> None:
        nannies = [
            _Nanny(address, name=number, worker_class=LocalWorker, **options)
            for number in range(count)
        ]
        starting = asyncio.gather(*(nanny.start() for nanny in nannies), return_exceptions=True)
        ended = asyncio.ensure_future(asyncio.to_thread(orders.read))
        either: list[asyncio.Future[Any]] = [starting, ended]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not ended.done():
            faults = [each for each in starting.result() if isinstance(each, Exception)]
            fault = explain(faults[0].__cause__ or faults[0]) if faults else ""
            replies.write(fault.encode() + b"\n")
            await ended
            # A nanny that is replacing its worker waits for minutes on a scheduler that is gone.
            closing = [asyncio.ensure_future(nanny.close()) for nanny in nannies]
            await asyncio.wait(closing, timeout=_SECONDS_TO_CLOSE)

    dask.config.set(config)
    logging.disable(options["silence_logs"] - 1)
    asyncio.run(run())
