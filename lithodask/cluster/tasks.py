"""How a search hands out its work: on a cluster, or in this process when there is none."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

from lithodask.cluster.submit import submit, thread_count

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Result = TypeVar("Result")


class Future(Generic[Result]):
    """A result that stays on a worker, and that a task takes as an argument in its place.

    It is a Dask future or, with no cluster, the value itself.
    """


class Checkpoints(Protocol):
    def save(self, name: str, value: Any) -> Any: ...
    def load(self, name: str) -> Any: ...


@dataclass(frozen=True)
class Tasks:
    """Nothing is scattered, so whatever a lost worker held can be computed again."""

    client: Client | None = None
    checkpoints: Checkpoints | None = None
    saved: frozenset[str] = frozenset()
    priority: int = 0

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Start `function(*arguments)` on a worker."""
        if self.client is None:
            return cast(Any, function(*arguments))
        return cast(Any, submit(self.client, function, *arguments, priority=self.priority))

    def result(self, futures: Future | Sequence) -> Any:
        """Wait for one result, or a list of them, and bring it to the driver."""
        return futures if self.client is None else self.client.gather(futures)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Run `function(*arguments)` on a worker, and wait for its result."""
        return self.result(self.urgent().submit(function, *arguments))

    def checkpointed(self, name: str, start: Callable[..., Future], *arguments: Any) -> Future:
        """What `start(*arguments)` submits, unless an interrupted run has saved it as `name`."""
        if self.checkpoints is None:
            return start(*arguments)
        if name in self.saved:
            return self.submit(self.checkpoints.load, name)
        return self.urgent().submit(self.checkpoints.save, name, start(*arguments))

    def checkpointed_here(
        self, name: str, compute: Callable[..., Result], *arguments: Any
    ) -> Result:
        """`checkpointed` for a small result that the driver waits on: a task to save it would
        queue behind whatever long one its worker has started."""
        if self.checkpoints is None:
            return compute(*arguments)
        if name in self.saved:
            return self.checkpoints.load(name)
        return self.checkpoints.save(name, compute(*arguments))

    def urgent(self) -> Tasks:
        """For work that a chain of later steps waits on."""
        return replace(self, priority=self.priority + 1)

    @property
    def threads(self) -> int:
        return thread_count(self.client)

    def parts(self, count: int, per_thread: float) -> list[slice]:
        """Even parts of `count` items, about `per_thread` of them for each of the threads."""
        parts = max(1, min(count, math.ceil(per_thread * self.threads)))
        return [slice(at * count // parts, (at + 1) * count // parts) for at in range(parts)]

    def map_in_threads(
        self, drive: Callable[[Item], Result], items: Iterable[Item], at_once: int = 8
    ) -> Iterator[tuple[Item, Result]]:
        """Each item with `drive(item)`, as they finish. `drive` submits tasks and waits for them,
        so several at once keep the cluster full."""
        if self.client is None:
            yield from ((item, drive(item)) for item in items)
            return
        pool = ThreadPoolExecutor(at_once)
        try:
            running = {pool.submit(drive, item): item for item in items}
            for finished in as_completed(running):
                yield running[finished], finished.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
