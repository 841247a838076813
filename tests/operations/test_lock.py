"""One writer at a time, on a disk and on S3."""

import contextlib
import os
import socket
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from lithodask.commands.run import run, writing
from lithodask.errors import StoreBusyError
from lithodask.store import claims, lock
from lithodask.store.files import Folder
from lithodask.store.lock import locked
from tests.operations.processes import lithodask, running, wait_until


@pytest.fixture(params=["disk", pytest.param("s3", marks=pytest.mark.services)])
def folder(request, tmp_path):
    if request.param == "disk":
        return Folder(str(tmp_path / "store"))
    return Folder(f"s3://wells/{uuid.uuid4().hex}", request.getfixturevalue("s3_options"))


@pytest.fixture
def on_another_host(monkeypatch):
    monkeypatch.setattr(lock, "new_claim", lambda: f"{claims.LOCK}/0-1-1-{uuid.uuid4().hex}")


def try_lock(folder):
    with contextlib.suppress(StoreBusyError), locked(folder, "run"):
        return True
    return False


def test_the_second_run_is_told_who_holds_the_store(folder):
    holder = f"`lithodask train`, process {os.getpid()} on {socket.gethostname()}"
    with locked(folder, "train") as held:
        with pytest.raises(StoreBusyError, match=holder), locked(folder, "run"):
            pass
        held.write("still-mine", b"")
    assert folder.stamps(claims.LOCK) == {}
    assert try_lock(folder)


def test_of_runs_that_start_together_exactly_one_holds_it(folder):
    start, tried = threading.Barrier(4), threading.Barrier(4)

    def contend(_):
        start.wait()
        with contextlib.suppress(StoreBusyError), locked(folder, "run"):
            tried.wait()
            return 1
        tried.wait()
        return 0

    with ThreadPoolExecutor(4) as pool:
        assert [sum(pool.map(contend, range(4))) for _ in range(3)] == [1, 1, 1]


def test_a_killed_run_is_taken_over_at_once_and_its_workers_cannot_write(folder, tmp_path):
    script = f"""
import time
from lithodask.store.files import Folder
from lithodask.store.lock import locked
with locked(Folder({folder.url!r}, {folder.options!r}), "run"):
    time.sleep(600)"""
    with running([sys.executable, "-c", script], tmp_path / "log"):
        wait_until(lambda: len(folder.stamps(claims.LOCK)) == 2)
        assert not try_lock(folder)
        orphan = Folder(folder.url, folder.options, min(folder.stamps(claims.LOCK)))
        orphan.write("while-it-lives", b"")
    with pytest.raises(StoreBusyError):
        orphan.write("after-its-death", b"")
    assert try_lock(folder)
    assert list(folder.stamps("")) == ["while-it-lives"]


def test_a_process_id_that_is_in_use_again_does_not_hold_the_store(folder):
    machine, pid, birth, token = claims.new_claim().split("-")
    folder.write(f"{machine}-{pid}-{int(birth) + 5}-{token}", b"")
    assert try_lock(folder)


def test_a_silent_run_on_another_host_is_taken_over_and_stops(folder, on_another_host, monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 600)
    with locked(folder, "run") as silent:
        silent.write("well", b"first")
        with pytest.raises(StoreBusyError, match="lapses within 120"), locked(folder, "run"):
            pass
        monkeypatch.setattr(lock, "LEASE_SECONDS", 0.05)
        wait_until(lambda: try_lock(folder))
        with pytest.raises(StoreBusyError, match="took it over"):
            silent.write("well", b"late")
        with pytest.raises(StoreBusyError, match="took it over"):
            silent.remove("well")
    assert folder.read("well") == b"first"


def test_renewing_keeps_an_old_claim_of_another_host(tmp_path, on_another_host, monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.05)
    folder = Folder(str(tmp_path))
    with locked(folder, "run"):
        files = list((tmp_path / claims.LOCK).iterdir())
        for file in files:
            os.utime(file, (0, 0))
        wait_until(lambda: any(file.stat().st_mtime for file in files))
        assert not try_lock(folder)


def test_a_second_command_leaves_with_status_4_and_clears_nothing(done):
    with done.job() as job, writing(job, "train"):
        job.store.folder.write("state/tmp/draft", b"in use")
        before = done.stamps("state/tmp", "runs")
        second = lithodask("run", done.config)
        assert done.stamps("state/tmp", "runs") == before
    assert second.returncode == 4
    assert f"held by `lithodask train`, process {os.getpid()}" in second.stderr


def test_a_run_that_loses_its_lock_stops(fresh):
    def lose_lock(step, done, total):
        if step == "Training":
            fresh.job().store.folder.clear(claims.LOCK)

    with fresh.job() as job, pytest.raises(StoreBusyError, match="took it over"):
        job.progress = lose_lock
        run(job)
    assert fresh.stamps("models", "predictions", "state/checkpoints") == {}


@pytest.mark.parametrize("step", [3600, -3600])
def test_a_clock_step_neither_stops_the_holder_nor_lets_another_in(tmp_path, monkeypatch, step):
    """As on Windows and macOS, where the time of boot moves with the clock and a birth does not."""
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.5)
    folder, birth, boot = Folder(str(tmp_path)), psutil.Process().create_time(), psutil.boot_time()
    with locked(folder, "run") as held:
        monkeypatch.setattr(psutil.Process, "create_time", lambda process: birth)
        monkeypatch.setattr(psutil, "boot_time", lambda: boot + step)
        assert not try_lock(folder)
        held.write("well", b"")


def test_a_step_of_the_stores_clock_does_not_end_a_lease(tmp_path, on_another_host, monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.5)
    folder = Folder(str(tmp_path))
    with locked(folder, "run") as held:
        for file in (tmp_path / claims.LOCK).iterdir():
            os.utime(file, (0, 0))
        assert not try_lock(folder)
        held.write("well", b"")


def test_a_dead_runs_lock_from_the_future_lapses(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.05)
    folder = Folder(str(tmp_path))
    for name in (f"{claims.LOCK}/0-1-1-a", f"{claims.LOCK}/0-1-1-a.renewed"):
        folder.write(name, b"")
        os.utime(tmp_path / name, (time.time() + 3600,) * 2)
    assert try_lock(folder)
