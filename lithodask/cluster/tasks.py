"""How a search hands out its work: on a cluster, or in this process when there is none."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from lithodask.cluster.submit import submit, thread_count

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Result = TypeVar("Result")

Pending = Any
"""A future on a cluster; without one, the value itself."""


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

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Pending:
        if self.client is None:
            return function(*arguments)
        return submit(self.client, function, *arguments, priority=self.priority)

    def result(self, pending: Pending) -> Any:
        """Wait for one result, or a list of them, and bring it to the driver."""
        return pending if self.client is None else self.client.gather(pending)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return self.result(self.urgent().submit(function, *arguments))

    def kept(self, name: str, start: Callable[..., Pending], *arguments: Any) -> Pending:
        """What `start(*arguments)` submits, unless an interrupted run has saved it as `name`."""
        if self.checkpoints is None:
            return start(*arguments)
        if name in self.saved:
            return self.submit(self.checkpoints.load, name)
        return self.urgent().submit(self.checkpoints.save, name, start(*arguments))

    def kept_here(self, name: str, compute: Callable[..., Result], *arguments: Any) -> Result:
        """`kept` for a small result that the driver waits on: a task to save it would queue behind
        whatever long one its worker has started."""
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

    def side_by_side(
        self, drive: Callable[[Item], Result], items: Iterable[Item], at_once: int = 8
    ) -> Iterator[tuple[Item, Result]]:
        """Run drivers, which submit and wait, in threads: together they keep the cluster full."""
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
