"""A run that makes no progress ends with the cause. One that is only slow does not."""

import signal
import time
from types import SimpleNamespace

import psutil
import pytest

from lithodask.cluster import machine, watch
from lithodask.cluster.start import start_cluster
from lithodask.cluster.submit import submit
from lithodask.config.cluster import Cluster
from lithodask.errors import ClusterError
from tests.operations.processes import lithodask, wait_until

GB = 10**9


def test_a_paused_worker_ends_the_run_and_frees_the_lock(fresh, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE", "0.2")
    ended = lithodask("run", fresh.set(cluster={"workers": 1, "memory": "1GB", "wait": 3}).config)
    assert ended.returncode == 1
    assert "1 of 1 workers paused for lack of memory" in ended.stderr
    assert "Traceback" not in ended.stderr
    assert "cluster.memory" in fresh.last_record()["error"]
    assert fresh.stamps("state/lock") == {}


def test_a_long_task_is_no_hang_even_if_its_worker_is_silent_or_paused():
    def hold_the_interpreter():
        import ctypes

        return ctypes.PyDLL(None).sleep(3)

    def fill_memory():
        from distributed import Status, get_worker

        ballast = b"1" * (GB * 85 // 100 - psutil.Process().memory_info().rss)
        end = time.monotonic() + 3
        while time.monotonic() < end:
            pass
        return len(ballast) and get_worker().status == Status.paused

    with (
        start_cluster(Cluster(workers=1, memory="1GB")) as started,
        start_cluster(Cluster(wait=1), given=started) as client,
    ):
        assert submit(client, hold_the_interpreter).result() == 0
        assert submit(client, fill_memory).result()


def test_a_blocked_task_ends_the_run_and_a_busy_one_does_not(monkeypatch):
    def busy():
        end = time.monotonic() + 5
        while time.monotonic() < end:
            pass
        return "done"

    with start_cluster(Cluster(workers=1)) as started:
        monkeypatch.setattr(watch, "LEAST_BLOCKED_SECONDS", 1.5)
        blocked = pytest.raises(ClusterError, match=r"used no processor time for 1\.5 seconds")
        results = []
        with blocked, start_cluster(Cluster(wait=1), given=started) as client:
            results.append(submit(client, busy).result())
            submit(client, time.sleep, 600).result()
    assert results == ["done"]


def test_a_result_that_another_worker_cannot_read_ends_the_run(monkeypatch):
    def unreadable():
        return type("Unreadable", (), {"__reduce__": lambda _: (int, ("no number",))})()

    with start_cluster(Cluster(workers=2)) as started:
        monkeypatch.setattr(watch, "LEAST_BLOCKED_SECONDS", 1)
        stuck = pytest.raises(ClusterError, match=r"could not take in another's result .*no number")
        with stuck, start_cluster(Cluster(wait=1), given=started) as client:
            one, other = client.nthreads()
            client.submit(id, client.submit(unreadable, workers=one), workers=other).result(60)


@pytest.mark.slow
@pytest.mark.parametrize("call", ["result", "nthreads"])
def test_a_scheduler_that_stops_answering_ends_the_run(site, call):
    site.start_scheduler()
    site.start_worker()
    wait_until(lambda: "Registered to" in (site.folder / "dask.log").read_text())
    settings = Cluster(kind="remote", address=site.address, wait=3)
    with pytest.raises(ClusterError, match="lost the scheduler"), start_cluster(settings) as client:
        site.scheduler.send_signal(signal.SIGSTOP)
        submit(client, int).result() if call == "result" else client.nthreads()


V2 = "0::/system.slice/job.service"


@pytest.mark.parametrize(
    ("group", "files", "settings", "expected"),
    [
        (V2, {}, {}, (8, 2 * GB)),
        (V2, {}, {"memory": "5GB"}, (3, 5 * GB)),
        (V2, {}, {"memory": "500MB"}, (20, GB // 2)),
        (V2, {}, {"workers": 16}, (16, GB)),
        (V2, {"memory.max": 4 * GB}, {}, (2, 2 * GB)),
        (V2, {"system.slice/job.service/memory.max": GB}, {}, (1, GB)),
        (V2, {"system.slice/memory.high": 6 * GB, "memory.max": "max"}, {}, (3, 2 * GB)),
        (V2, {"system.slice/cpu.max": "150000 100000", "cpu.max": "max 100000"}, {}, (2, 8 * GB)),
        ("4:memory:/job", {"memory/job/memory.limit_in_bytes": 4 * GB}, {}, (2, 2 * GB)),
        (
            "1:cpu,cpuacct:/",
            {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 9},
            {},
            (8, 2 * GB),
        ),
    ],
)
def test_the_local_cluster_fits_memory_and_limits(
    tmp_path, monkeypatch, group, files, settings, expected
):
    """On a laptop with 16 GB and 20 threads."""
    monkeypatch.setattr(machine, "ROOT", tmp_path)
    monkeypatch.setattr(machine, "cpu_count", lambda: 20)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=16 * GB))
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": group, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert machine.local_workers(Cluster(**settings)) == expected
