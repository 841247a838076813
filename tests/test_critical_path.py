"""The estimate of a run's time on many workers."""

import pytest

from benchmarks.critical_path import BYTES_PER_SECOND, Step, recording, replay
from lithodask.cluster.tasks import Tasks


@pytest.mark.parametrize(("workers", "expected"), [(1, 16), (2, 11), (4, 8), (100, 8)])
def test_the_replay_shares_out_tasks_and_adds_the_driver_and_the_transfers(workers, expected):
    plan = Step("plan", [], 1)
    load = Step("load", [plan], 2, is_task=True, result_bytes=BYTES_PER_SECOND)
    fits = [Step("fit", [load], 3, is_task=True) for _ in range(4)]
    chain = replay([plan, load, *fits, Step("choose", fits, 1)], workers, round_trip=0)
    assert sum(seconds for _, seconds in chain) == expected


def test_the_record_has_the_waits_of_each_thread_and_no_others(client):
    def first():
        return 1

    def second(number):
        return number + 1

    def last():
        return 0

    def earlier_tasks(step):
        return {
            task for need in step.after for task in {need, *earlier_tasks(need)} if task.is_task
        }

    tasks = Tasks(client)
    with recording(client) as steps:
        dict(tasks.map_in_threads(lambda _: tasks.call(second, tasks.call(first)), range(2)))
        tasks.call(last)
    counts = sorted((step.name, len(earlier_tasks(step))) for step in steps if step.is_task)
    assert counts == [("first", 0), ("first", 0), ("last", 4), ("second", 1), ("second", 1)]
