"""What the stages of one command share."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from lithodask.config.schema import Config
from lithodask.errors import Failure
from lithodask.store.files import Folder
from lithodask.store.layout import Store

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Told a step's name, how much of it is done, and how much there is."""


@dataclass(frozen=True)
class Problem:
    """A file, well or field that was left out (exit status 3), or only deserves a look."""

    subject: str
    reason: str
    left_out: bool = True


def store_of(config: Config) -> Store:
    return Store(Folder(config.store, config.storage_options))


@dataclass
class Job(contextlib.AbstractContextManager):
    config: Config
    progress: Progress = lambda step, done, total: None
    prune: bool = False
    given_client: Client | None = None
    problems: list[Problem] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.store = store_of(self.config)
        self._client = self.given_client
        self._starting = threading.Lock()
        self._cleanup = contextlib.ExitStack()

    def __exit__(self, *details: Any) -> None:
        self._cleanup.__exit__(*details)

    @property
    def client(self) -> Client:
        """The cluster, started on first use: a run with nothing to do needs none."""
        with self._starting:
            if self._client is None:
                from lithodask.cluster.start import start_cluster

                self._client = self._cleanup.enter_context(start_cluster(self.config.cluster))
            return self._client

    def for_each(
        self, step: str, function: Callable[..., Result], items: Sequence[Item], *shared: Any
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Run `function(item, *shared)` on the workers, showing progress."""
        if not items:
            return
        from lithodask.cluster.batches import for_each

        self.progress(step, 0, len(items))
        for done, pair in enumerate(for_each(self.client, function, items, *shared), start=1):
            self.progress(step, done, len(items))
            yield pair

    @contextlib.contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] = round(time.perf_counter() - start, 3)
