"""One function over many files or wells, where one failure must not stop the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from distributed import Client, Future, KilledWorker, as_completed

from lithodask.cluster.outages import retrying
from lithodask.cluster.submit import submit, thread_count
from lithodask.errors import Failure, outcome_of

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
    return [outcome_of(retrying, function, item, *shared) for item in batch]


def for_each(
    client: Client, function: Callable[..., Result], items: Sequence[Item], *shared: Any
) -> Iterator[tuple[Item, Result | Failure]]:
    """Yield `function(item, *shared)` as results come. Futures in `shared` arrive as values."""
    suspects: list[Item] = []
    for batch, results in _run_together(
        client, function, _batches(items, thread_count(client)), shared
    ):
        if results is None:
            suspects += batch
        else:
            yield from zip(batch, results, strict=True)
    # Dask blames every task that a dead worker had been given, so each is tried again on its own.
    died = Failure("each worker that took it died, as when out of memory; see `cluster.memory`")
    for item in suspects:
        for _, results in _run_together(client, function, [[item]], shared):
            yield item, died if results is None else results[0]


def _unless_killed(future: Future) -> list[Any] | None:
    try:
        return future.result()
    except KilledWorker:
        return None


def _run_together(
    client: Client,
    function: Callable[..., Any],
    batches: Iterable[list[Item]],
    shared: Sequence[Any],
) -> Iterator[tuple[list[Item], list[Any] | None]]:
    """Each batch with its results, or with None if the workers that were given it died."""
    running = {submit(client, _run_batch, function, batch, *shared): batch for batch in batches}
    try:
        # All that have finished are fetched at once: over a network, each fetch is a wait.
        for finished in as_completed(running, loop=client.loop).batches():
            try:
                found = client.gather(finished)
            except KilledWorker:
                found = [_unless_killed(future) for future in finished]
            for future, results in zip(finished, found, strict=True):
                yield running.pop(future), results
    finally:
        for future in running:
            future.release()
