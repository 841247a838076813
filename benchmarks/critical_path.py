"""A run's time on many workers: python -m benchmarks.critical_path [DATA|CONFIG] [WORKERS...]

For each number of workers, the job really runs on this machine, cut into tasks as it would be for
that many. The processor time of each task, and of the driver between its waits, is recorded with
what each waited for. That record is then replayed on as many simulated workers.

It is an estimate, and a hopeful one. The workers are already running, are as fast as these, and
fetch their inputs at `BYTES_PER_SECOND`. Waits for the store, and what each worker computes once
and keeps, are not added. The kernels must have been compiled by an earlier run.
"""

import concurrent.futures
import contextlib
import heapq
import pickle
import sys
import tempfile
import threading
import time
import timeit
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

from distributed import Client, Future, futures_of, get_worker

from benchmarks.common import config_of, print_table
from lithodask.cluster.parent import FOR_TRAINING, WorkersParent
from lithodask.cluster.start import start_cluster
from lithodask.cluster.submit import planned_threads, submit, thread_count
from lithodask.commands.run import run
from lithodask.config.cluster import Cluster
from lithodask.config.load import load_config
from lithodask.job import Job

BYTES_PER_SECOND = 1e9
STRETCHES = 12


@dataclass(eq=False)
class Step:
    """A task, or what one thread of the driver does between two calls to the cluster."""

    name: str
    after: list["Step"]
    seconds: float = 0
    is_task: bool = False
    result_bytes: int = 0
    priority: int = 0


def _measured(key: str, function: Callable[..., Any], *arguments: Any) -> Any:
    start = time.thread_time()
    result = function(*arguments)
    seconds, arrays = time.thread_time() - start, []
    size = len(pickle.dumps(result, 5, buffer_callback=arrays.append))
    size += sum(memoryview(array).nbytes for array in arrays)
    vars(get_worker()).setdefault("measured", {})[key] = seconds, size
    return result


def _caller() -> str:
    """The innermost of lithodask's functions on the stack that is not the cluster's plumbing."""
    for frame, line in traceback.walk_stack(None):
        module = frame.f_globals.get("__name__", "")
        if module.startswith("lithodask.") and module.split(".")[1] not in ("cluster", "job"):
            return f"{module.removeprefix('lithodask.')}:{line} {frame.f_code.co_name}"
    return "the end"


@dataclass
class _Recorder:
    steps: list[Step] = field(default_factory=list)
    tasks: dict[str, Step] = field(default_factory=dict)
    thread: threading.local = field(default_factory=threading.local)

    def begin(self, *after: Step) -> None:
        """This thread's next step follows its last one, and these."""
        self.thread.after = [*getattr(self.thread, "after", []), *after]
        self.thread.start = time.thread_time()

    def end(self) -> Step:
        seconds = time.thread_time() - self.thread.start
        self.steps.append(step := Step(f"Driver, up to {_caller()}", self.thread.after, seconds))
        self.thread.after = [step]
        self.begin()
        return step

    def tasks_in(self, futures: Any) -> list[Step]:
        return [self.tasks[future.key] for future in futures_of(futures)]


@contextlib.contextmanager
def recording(client: Client) -> Iterator[list[Step]]:
    """The steps of all that the block does, each after those that it waits for."""
    record = _Recorder()
    pool, threaded = concurrent.futures.ThreadPoolExecutor, concurrent.futures.Future
    submit_task, submit_thread, thread_result = Client.submit, pool.submit, threaded.result

    def task(self: Client, *call: Any, key: str, priority: int, **options: Any) -> Future:
        name = " ".join(part.__name__ for part in call[1:] if hasattr(part, "__code__"))
        name += "".join(f" ({part.__name__})" for part in call if isinstance(part, type))
        future = submit_task(self, _measured, key, *call, key=key, priority=priority, **options)
        after = [record.end(), *record.tasks_in(call)]
        record.tasks[key] = Step(name, after, is_task=True, priority=priority)
        record.steps.append(record.tasks[key])
        return future

    def waiting(wait: Callable[..., Any]) -> Callable[..., Any]:
        def waited(*arguments: Any, **options: Any) -> Any:
            record.end()
            record.begin(*record.tasks_in([a for a in arguments if not isinstance(a, Client)]))
            return wait(*arguments, **options)

        return waited

    def thread(self: Any, work: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        if not hasattr(record.thread, "start"):  # Dask's own threads
            return submit_thread(self, work, *arguments, **options)
        before, last = record.end(), []

        def recorded() -> Any:
            record.begin(before)
            try:
                return work(*arguments, **options)
            finally:
                last.append(record.end())

        future = submit_thread(self, recorded)
        future.last_steps = last
        return future

    def joined(self: Any, *arguments: Any, **options: Any) -> Any:
        result = thread_result(self, *arguments, **options)
        if hasattr(self, "last_steps") and hasattr(record.thread, "start"):
            record.end()
            record.begin(*self.last_steps)
        return result

    scheduler_start = client.run_on_scheduler(time.thread_time)
    with (
        patch.multiple(Client, submit=task, gather=waiting(Client.gather)),
        patch.object(Future, "result", waiting(Future.result)),
        patch.object(pool, "submit", thread),
        patch.object(threaded, "result", joined),
    ):
        record.begin()
        yield record.steps
        record.end()
    scheduling = client.run_on_scheduler(time.thread_time) - scheduler_start
    for found in client.run(lambda dask_worker: vars(dask_worker).pop("measured", {})).values():
        for key in found.keys() & record.tasks.keys():
            step = record.tasks[key]
            step.seconds, step.result_bytes = found[key]
            # A local scheduler shares the driver's process, and so its one core.
            step.after[0].seconds += scheduling / len(record.tasks)


def replay(steps: list[Step], workers: int, round_trip: float) -> list[tuple[Step, float]]:
    """The chain of steps that decides when the run ends, each with the seconds that it adds.

    The driver does one step at a time. A task goes to the free worker that has most of its inputs.
    """
    order = {step: number for number, step in enumerate(steps)}
    unmet, followers = {step: set(step.after) for step in steps}, defaultdict(list)
    for step, needs in unmet.items():
        for need in needs:
            followers[need].append(step)
    free: dict[bool, list[set[Step]]] = {False: [set()], True: [set() for _ in range(workers)]}
    ready = {False: [(0, order[step]) for step in steps if not step.after], True: []}
    running: list[tuple[float, int, set[Step]]] = []
    started: dict[Step, tuple[Step | None, float]] = {}
    now, last = 0.0, None
    while True:
        for is_task, queue in ready.items():
            while queue and free[is_task]:
                step = steps[heapq.heappop(queue)[1]]
                inputs = set(step.after) if is_task else set()
                fetch = [sum(need.result_bytes for need in inputs - has) for has in free[is_task]]
                has = free[is_task].pop(fetch.index(min(fetch)))
                has |= {step, *inputs}
                seconds = step.seconds + min(fetch) / BYTES_PER_SECOND + round_trip * is_task
                started[step] = last, seconds
                heapq.heappush(running, (now + seconds, order[step], has))
        if not running:
            break
        now, number, has = heapq.heappop(running)
        last = steps[number]
        free[last.is_task].append(has)
        for step in followers[last]:
            unmet[step].remove(last)
            if not unmet[step]:
                heapq.heappush(ready[step.is_task], (-step.priority, order[step]))
    chain = []
    while last:
        chain.append((last, started[last][1]))
        last = started[last][0]
    return chain[::-1]


def _total(chain: list[tuple[Step, float]]) -> float:
    return sum(seconds for _, seconds in chain)


def _estimate(client: Client, job: Job, workers: int) -> None:
    round_trip = min(timeit.repeat(lambda: submit(client, int).result(), number=1, repeat=30))
    planned_threads[job.client], start = workers, time.perf_counter()
    with recording(client) as steps:
        run(job)
    took, here = time.perf_counter() - start, thread_count(client)
    chain, tasks = replay(steps, workers, round_trip), [step for step in steps if step.is_task]
    seconds, counts = Counter[str](), Counter(step.name for step, _ in chain)
    for step, own in chain:
        seconds[step.name] += own
    print_table(
        f"On {workers} workers: about {_total(chain):.1f} seconds, and"
        f" {_total(replay(steps, len(tasks), round_trip)):.1f} with one for each task."
        f" {len(tasks):,} tasks take {sum(task.seconds for task in tasks):.1f} processor seconds,"
        f" and the driver {sum(step.seconds for step in steps if not step.is_task):.1f}."
        f" The replay on this machine's {here} gives {_total(replay(steps, here, round_trip)):.1f},"
        f" where the run took {took:.1f}.",
        ["Longest stretches of the critical path", "Seconds", "Steps"],
        ([name, f"{own:.2f}", counts[name]] for name, own in seconds.most_common(STRETCHES)),
    )


def main(data: str = "force2020", *counts: str) -> None:
    with start_cluster(Cluster(), parent=WorkersParent(FOR_TRAINING)) as client:
        for workers in map(int, counts or (32, 256)):
            with tempfile.TemporaryDirectory() as folder:
                store = Path(folder, "store")
                is_file = Path(data).is_file()
                config = (
                    load_config(data, [f"store={store}"]) if is_file else config_of(data, store)
                )
                with Job(config, given_client=client) as job:
                    _estimate(client, job, workers)


if __name__ == "__main__":
    from benchmarks import critical_path  # so that workers import what they are sent

    critical_path.main(*sys.argv[1:])
