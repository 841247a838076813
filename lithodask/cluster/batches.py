"""One function over many files or wells, where one failure must not stop the rest."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from distributed import Client, KilledWorker, as_completed

from lithodask.errors import Failure, explain, is_full_disk

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST_BATCH = 16


def thread_count(client: Client) -> int:
    return max(1, sum(client.nthreads().values()))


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
            if is_full_disk(error):
                raise
            results.append(Failure(explain(error)))
    return results


def for_each(
    client: Client, function: Callable[..., Result], items: Sequence[Item], *shared: Any
) -> Iterator[tuple[Item, Result | Failure]]:
    """Yield `function(item, *shared)` as results come. Futures in `shared` arrive as values."""
    running: dict[Any, list[Item]] = {}
    finished = as_completed(loop=client.loop)

    def submit(batch: list[Item]) -> None:
        future = client.submit(_run_batch, function, batch, *shared, pure=False)
        running[future] = batch
        finished.add(future)

    for batch in _batches(items, thread_count(client)):
        submit(batch)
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
                        submit([item])
    finally:
        for future in running:
            future.release()
