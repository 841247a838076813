"""Signals, kills, a full disk and lost workers cost only time."""

import contextlib
import json
import os
import random
import shutil
import signal
from pathlib import Path

import pandas as pd
import psutil
import pytest

from lithodask.cluster.batches import for_each
from lithodask.cluster.start import start_cluster
from lithodask.commands.run import run
from lithodask.config.cluster import Cluster
from lithodask.errors import Failure
from lithodask.project import train_field as field_training
from tests.operations.processes import (
    LITHODASK,
    PATIENCE,
    family,
    is_running,
    lithodask,
    namespace,
    need,
    running,
    wait_until,
    workers_of,
)
from tests.support import write_well


def started(project):
    return running([*LITHODASK, "run", project.config], project.folder / "log")


def is_training(project):
    return project.stamps("state/checkpoints")


@pytest.mark.parametrize(
    ("number", "whole_group"),
    [
        (signal.SIGINT, True),
        pytest.param(signal.SIGTERM, False, marks=pytest.mark.slow),
        pytest.param(signal.SIGTERM, True, marks=pytest.mark.slow),
    ],
    ids=["Ctrl-C", "kill", "wall time"],
)
def test_a_signal_stops_the_run_cleanly_and_the_next_resumes(fresh, number, whole_group):
    with started(fresh) as driver:
        wait_until(lambda: is_training(fresh))
        children = family(driver)
        (os.killpg if whole_group else os.kill)(driver.pid, number)
        assert driver.wait(PATIENCE) == 128 + number
        wait_until(lambda: not any(map(is_running, children)))
    said = [line for line in (fresh.folder / "log").read_text().splitlines() if " of " not in line]
    assert said == [
        f"Stopped by {number.name}. Finished work is kept: the same command resumes it."
    ]
    assert number.name in fresh.last_record()["error"]
    assert fresh.stamps("state/lock") == {}
    assert fresh.run().counts["files_read"] == 0
    fresh.assert_undisturbed()


def test_finished_folds_generations_and_fields_are_not_computed_again(fresh, monkeypatch):
    train_model = field_training.train_model

    def fail_b_at_its_end(cv, *arguments):
        trained = train_model(cv, *arguments)
        if "B1" in cv.tasks.result(cv.folds).data.names:
            cv.tasks.result(trained.model)
            raise RuntimeError("as it was to be stored")
        return trained

    with monkeypatch.context() as patch:
        patch.setattr(field_training, "train_model", fail_b_at_its_end)
        outcome = fresh.run()
    assert {problem.subject for problem in outcome.problems if problem.left_out} == {"field B"}
    assert list(fresh.model_ids()) == ["A"]
    steps = {path.stem: path for path in fresh.store.glob("state/checkpoints/*/*")}
    assert steps.keys() >= {"outliers", "grid-extra_trees-0-0-2", "svm-0-0"}
    steps["grid-extra_trees-0-0-2"].write_bytes(b"cut short by a power cut")

    before = {name: path.stat().st_ino for name, path in steps.items()}
    with monkeypatch.context() as patch:
        patch.setattr(field_training, "train_model", fail_b_at_its_end)
        fresh.run()
    assert [name for name in steps if steps[name].stat().st_ino != before[name]] == [
        "grid-extra_trees-0-0-2"
    ]

    counts = fresh.run().counts
    assert (counts["fields_trained"], counts["wells_predicted"]) == (1, 4)
    card = json.loads(next(fresh.store.glob("models/f-B-*/*/card.json")).read_text())
    assert card["resumed_steps"] == len(steps)
    assert not is_training(fresh)
    fresh.assert_undisturbed()


def test_a_field_that_cannot_be_trained_leaves_the_others_done(done):
    path = write_well(done.folder, "C1", "C")
    path.write_text("\n".join(path.read_text().splitlines()[:22]))  # one class only
    write_well(done.folder, "A5", labelled=False)
    outcome = done.run()
    assert {problem.subject for problem in outcome.problems if problem.left_out} == {"field C"}
    assert outcome.counts["wells_predicted"] == 1


@pytest.mark.slow
def test_an_item_that_kills_every_worker_is_left_out_alone():
    def square(number):
        return os._exit(1) if number == 3 else number**2

    with start_cluster(Cluster(workers=2)) as client:
        results = dict(for_each(client, square, range(8)))
    assert isinstance(results.pop(3), Failure)
    assert results == {number: number**2 for number in range(8) if number != 3}


@pytest.mark.slow
def test_losing_a_worker_in_each_stage_costs_only_time(fresh):
    hit = set()

    def kill_a_worker(step, done, total):
        if done and step not in hit:
            hit.add(step)
            os.kill(
                min(wait_until(lambda: job.client.run(os.getpid, on_error="ignore")).values()), 9
            )

    with fresh.job() as job:
        job.given_client, job.progress = None, kill_a_worker
        assert not any(problem.left_out for problem in run(job).problems)
    assert len(hit) >= 4
    fresh.assert_undisturbed()


@pytest.mark.slow
def test_a_worker_that_dies_while_the_cluster_starts_is_replaced(fresh):
    with started(fresh) as driver:
        wait_until(lambda: workers_of(driver))[0].kill()
        assert driver.wait(PATIENCE) == 0, (fresh.folder / "log").read_text()
    fresh.assert_undisturbed()


@pytest.mark.services
def test_a_disk_that_fills_at_any_stage_ends_the_run_and_loses_nothing(fresh):
    need("unshare", "mount", root=True)
    (fresh.folder / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=32m tmpfs "$1"'
    with namespace("--mount", mount, fresh.folder / "log", fresh.folder / "disk") as holder:
        disk = Path(f"/proc/{holder.pid}/root{fresh.folder}/disk")
        fresh.store, ballast = disk / "out", disk / "ballast"
        fresh.set(store=str(fresh.store))

        def fill_disk():
            with contextlib.suppress(OSError):
                ballast.write_bytes(bytes(32 << 20))

        fill_disk()
        refused = lithodask("run", fresh.config)
        assert refused.returncode == 1
        assert refused.stderr.startswith("Error: [Errno 28] No space left on device")
        for when in ("reading files", "writing wells", "Training", "Predicting"):
            ballast.unlink()
            with fresh.job() as job, pytest.raises(OSError, match="No space left"):
                job.progress = lambda step, done, _, when=when: (
                    (step, done) == (when, 0) and fill_disk()
                )
                run(job)
            assert_whole(fresh.store)
        ballast.unlink()
        assert fresh.run().counts["fields_trained"] == 0
        fresh.assert_undisturbed()


def assert_whole(store):
    """As a reader finds it: no half file, and no well twice."""
    for dataset in ("wells", "predictions"):
        if any(store.glob(f"{dataset}/*/*")):
            assert set(pd.read_parquet(store / dataset).groupby("well").size()) == {300}


def after_writes(count, project, driver):
    """Wait for that many new files. Unlike a delay, it strikes alike on fast and slow machines."""
    seen, known = set(), project.stamps("").keys()

    def is_time():
        with contextlib.suppress(FileNotFoundError):
            seen.update(n for n in project.stamps("").keys() - known if "state/tmp" not in n)
        return len(seen) >= count or driver.poll() is not None

    wait_until(is_time)
    return driver.poll() is None


@pytest.mark.slow
def test_kills_at_random_moments_leave_the_same_predictions(fresh):
    rng, kills = random.Random(5), {"driver": 0, "worker": 0}
    while min(kills.values()) < 12:
        with started(fresh) as driver:
            # At most one worker in a run: a task whose workers keep dying is given up.
            if after_writes(rng.randint(1, 20), fresh, driver) and (workers := workers_of(driver)):
                with contextlib.suppress(psutil.NoSuchProcess):
                    workers[int(rng.random() * len(workers))].kill()
                    kills["worker"] += 1
            if after_writes(rng.randint(0, 20), fresh, driver):
                children = family(driver)
                driver.kill()
                wait_until(lambda children=children: not any(map(is_running, children)), 60)
            status = driver.wait(PATIENCE)
        assert status in (0, -signal.SIGKILL), (fresh.folder / "log").read_text()
        assert_whole(fresh.store)
        if status:
            kills["driver"] += 1
        else:
            fresh.assert_undisturbed()
            shutil.rmtree(fresh.store)
    assert lithodask("run", fresh.config).returncode == 0
    fresh.assert_undisturbed()
    assert fresh.stamps("state/tmp", "state/lock", "state/checkpoints") == {}
