"""One function over many files or wells, where one failure must not stop the rest."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from distributed import Client, KilledWorker, as_completed

from lithodask.cluster.submit import submit, thread_count
from lithodask.errors import Failure, explain, stops_the_run

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST_BATCH = 16


def _batches(items: Sequence[Item], threads: int) -> Iterator[list[Item]]:
    """Large at first, since each task costs milliseconds; then small, so that all end together."""
    start = 0
    while start < len(items):
        size = min(_LARGEST_BATCH, max(1, round((len(items) - start) / (2 * threads))))
        yield list(items[start : start + size])
        start += size


def _run_batch(function: Callable[..., Any], batch: Sequence[Any], *shared: Any) -> list[Any]:
    results = []
    for item in batch:
        try:
            results.append(function(item, *shared))
        except Exception as error:
            if stops_the_run(error):
                raise
            results.append(Failure(explain(error)))
    return results


def for_each(
    client: Client, function: Callable[..., Result], items: Sequence[Item], *shared: Any
) -> Iterator[tuple[Item, Result | Failure]]:
    """Yield `function(item, *shared)` as results come. Futures in `shared` arrive as values."""
    running: dict[Any, list[Item]] = {}
    finished = as_completed(loop=client.loop)

    def start(batch: list[Item]) -> None:
        future = submit(client, _run_batch, function, batch, *shared)
        running[future] = batch
        finished.add(future)

    for batch in _batches(items, thread_count(client)):
        start(batch)
    try:
        for future in finished:
            batch = running.pop(future)
            try:
                yield from zip(batch, future.result(), strict=True)
            except KilledWorker:
                if len(batch) == 1:
                    yield batch[0], Failure("each worker that took it died, as when out of memory")
                else:
                    for item in batch:
                        start([item])
    finally:
        for future in running:
            future.release()
