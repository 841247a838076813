"""What the stages of one command share."""

from __future__ import annotations

import contextlib
import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from lithodask.config.schema import Config
from lithodask.errors import Failure, explain, outcome_of, stops_the_run
from lithodask.redaction import redacted, remember_secrets
from lithodask.store.dataset import Listings
from lithodask.store.files import Folder
from lithodask.store.layout import Store
from lithodask.store.lock import locked

if TYPE_CHECKING:
    from distributed import Client

    from lithodask.cluster.parent import WorkersParent

_SELDOM = 500_000, 100  # thresholds for collecting garbage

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

    def __post_init__(self) -> None:
        object.__setattr__(self, "reason", redacted(self.reason))


def store_of(config: Config) -> Store:
    sources = config.sources
    penalties = [settings.lithology.penalty for settings in (config, *config.fields.values())]
    urls = [config.store, config.cluster.address, *penalties, *(each.path for each in sources)]
    remember_secrets([urls, config.storage_options, config.cluster.options])
    return Store(Folder(config.store, config.storage_options))


@dataclass
class Job(contextlib.AbstractContextManager):
    config: Config
    progress: Progress = lambda step, done, total: None
    prune: bool = False
    given_client: Client | None = None
    retrain: bool = False
    refit_electrofacies: Sequence[str] = ()
    """The fields to cluster anew."""
    in_process: bool = False
    """`for_each` needs no cluster."""
    utm_zone: str = ""
    """The one to store wells in, wherever it suits them."""
    workers_parent: WorkersParent | None = None
    """Of a local cluster, if it was started ahead of need."""
    problems: list[Problem] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.store = store_of(self.config)
        self._client: Client | None = None
        self._starting = threading.Lock()
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Job:
        if self._client and self._client.status != "running":
            self._client = None
        return self

    def __exit__(self, *details: Any) -> None:
        """Cancel whatever still runs, and stop the cluster if it is ours."""
        self._cleanup.__exit__(*details)

    @property
    def client(self) -> Client:
        """The cluster, started on first use: a run with nothing to do needs none."""
        with self._starting:
            if self._client is None:
                from lithodask.cluster.start import start_cluster

                cluster = start_cluster(
                    self.config.cluster, self.store.folder, self.given_client, self.workers_parent
                )
                self._client = self._cleanup.enter_context(cluster)
            return self._client

    def for_each(
        self, step: str, function: Callable[..., Result], items: Sequence[Item], *shared: Any
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Run `function(item, *shared)` on the workers, showing progress."""
        if not items:
            return
        self.progress(step, 0, len(items))
        results: Iterator[tuple[Item, Result | Failure]]
        if self.in_process:
            results = ((item, outcome_of(function, item, *shared)) for item in items)
        else:
            from lithodask.cluster.batches import for_each

            results = for_each(self.client, function, items, *shared)
        for done, (item, result) in enumerate(results, start=1):
            self.progress(step, done, len(items))
            yield item, Failure(redacted(result.reason)) if isinstance(result, Failure) else result

    def sent_once(self, value: dict[str, Any]) -> Any:
        """For `shared`: it then travels to each worker once, and not with every batch."""
        if self.in_process or not value:
            return value
        from lithodask.cluster.submit import submit

        return submit(self.client, dict, value)

    def leave_out(self, subject: str, outcome: str, error: Exception) -> None:
        """Note one part's failure, or raise it again if all other parts would fail too."""
        if stops_the_run(error) or self.client.status != "running":
            raise error
        logging.getLogger(__name__).debug("%s: %s", subject, outcome, exc_info=error)
        self.problems.append(Problem(subject, f"{outcome}: {explain(error)}"))

    @contextlib.contextmanager
    def holding_store(self, command: str) -> Iterator[None]:
        """Take the lock, and make the store if it is new."""
        self.store.check()  # a folder that is refused gets no lock file either
        with locked(self.store.folder, command) as folder:
            Store(folder).create()
            with self.listing_once(folder):
                yield

    @contextlib.contextmanager
    def listing_once(self, folder: Folder) -> Iterator[None]:
        """Keep the wells' records in memory, for a command that holds the lock or only looks."""
        store, thresholds = self.store, gc.get_threshold()
        self.store = Store(folder, Listings())
        # Python would search all records for cycles again and again while they are loaded.
        gc.set_threshold(*_SELDOM)
        try:
            yield
        finally:
            self.store = store
            gc.set_threshold(*thresholds)

    @contextlib.contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] = round(time.perf_counter() - start, 3)
