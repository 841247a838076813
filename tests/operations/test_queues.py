"""Job scripts for every queue, and real runs on a one-node Slurm."""

import itertools
import json
import re
import shlex
import signal
import sys
from pathlib import Path

import dask
import psutil
import pytest

from lithodask.cluster.queues import open_queue
from lithodask.config.cluster import Cluster
from lithodask.config.load import load_config
from lithodask.errors import ConfigError
from tests.operations.processes import (
    LITHODASK,
    PATIENCE,
    lithodask,
    running,
    wait_until,
)
from tests.operations.services import slurm_cluster
from tests.support import quick_config

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("kind", "directive"),
    [
        ("slurm", "#SBATCH -p compute"),
        ("pbs", "#PBS -q workq"),
        ("lsf", "#BSUB -q normal"),
        ("sge", "#$ -pe smp 8"),
    ],
)
def test_each_example_gives_a_job_of_authenticated_one_thread_workers(tmp_path, kind, directive):
    given = [f"cluster.folder={tmp_path}", "cluster.interface=lo", "cluster.account=rocks"]
    settings = load_config(ROOT / f"configs/clusters/{kind}.yaml", given).cluster
    with open_queue(settings) as cluster:
        script = cluster.job_script()
        assert cluster.security.require_encryption
        [private] = tmp_path.glob("key-*")
        assert private.stat().st_mode & 0o077 == 0
    words = shlex.split(script.splitlines()[-1])
    option = dict(itertools.pairwise(words))
    assert directive in script.splitlines()
    assert "rocks" in script
    assert option["distributed.cli.dask_worker"].startswith("tls://127.0.0.1:")
    assert (option["--nthreads"], option["--nworkers"]) == ("1", str(settings.workers))
    assert Path(option["--tls-key"]).parent == private
    assert not private.exists()
    assert "PRIVATE KEY" not in script


@pytest.mark.parametrize(
    ("kind", "limit"), [("slurm", " -t "), ("pbs", "walltime="), ("lsf", " -W "), ("sge", "h_rt=")]
)
def test_a_job_has_a_time_limit_only_if_the_user_or_site_gives_one(
    tmp_path, monkeypatch, kind, limit
):
    def script(**more):
        options = {"use_stdin": True} if kind == "lsf" else {}
        settings = Cluster(kind=kind, interface="lo", folder=tmp_path, options=options, **more)
        with open_queue(settings) as cluster:
            return cluster.job_script()

    assert limit not in script()
    assert f"{limit}02:00" in script(walltime="02:00")
    for time in ("00:30:00", "05:00:00"):
        monkeypatch.setenv(f"DASK_JOBQUEUE__{kind.upper()}__WALLTIME", time)
        with dask.config.set({f"jobqueue.{kind}.walltime": time}):
            assert f"{limit}{time}" in script()


@pytest.mark.parametrize(
    ("cluster", "fault"),
    [
        ({"kind": "slurm", "queue": "a\nreboot"}, "cluster.queue"),
        ({"kind": "slurm", "interface": "$(id)"}, "cluster.interface"),
        ({"kind": "slurm", "options": {"security": False}}, "set by lithodask"),
        ({"kind": "slurm", "jobs": 3, "max_jobs": 2}, "less than `jobs`"),
        ({"kind": "remote"}, "needs an `address`"),
        ({"address": "tcp://host:1"}, "needs a `kind`"),
        ({"memory": "4"}, "cluster.memory"),
        (
            {"kind": "remote", "address": "tcp://h:1", "tls": {"ca_file": "a", "cert": "b"}},
            "tls://",
        ),
    ],
)
def test_faulty_settings_are_refused(tmp_path, cluster, fault):
    with pytest.raises(ConfigError, match=re.escape(fault)):
        load_config(quick_config(tmp_path, cluster=cluster))


def test_what_only_the_queue_can_fault_is_named_without_the_other_settings(tmp_path):
    def fault(**cluster):
        cluster = {"kind": "slurm", "interface": "lo", "prologue": "export T=hidden", **cluster}
        settings = load_config(quick_config(tmp_path, cluster=cluster)).cluster
        with pytest.raises(ConfigError) as refused, open_queue(settings):
            pass
        return str(refused.value)

    assert "cluster.folder" in fault(folder="a b;c")
    unknown = fault(folder="jobs", options={"colour": "red"})
    assert "colour" in unknown
    assert "hidden" not in unknown


@pytest.fixture(scope="module")
def slurm():
    with slurm_cluster() as started:
        started.env["PATH"] = f"{Path(sys.executable).parent}:{started.env['PATH']}"
        yield started


def on_slurm(project, **more):
    cluster = {"kind": "slurm", "interface": "lo", "folder": "jobs", "memory": "2GB", **more}
    return project.set(cluster=cluster).config


def started(slurm, config):
    return running([*slurm.inside, *LITHODASK, "run", config], config.parent / "log", env=slurm.env)


def job_processes(slurm, job):
    listed = slurm.call("scontrol", "listpids", job).splitlines()[1:]
    return [psutil.Process(int(line.split()[0])) for line in listed if not line.startswith("-")]


def assert_finished(slurm, project, driver):
    log = project.folder / "log"
    assert driver.wait(PATIENCE) == 0, log.read_text()
    assert not re.search("distributed|tornado|Warning|Traceback", log.read_text())
    project.assert_undisturbed()
    wait_until(lambda: not slurm.jobs())
    assert [path.name for path in (project.folder / "jobs").iterdir()] == ["logs"]


@pytest.mark.services
def test_a_fixed_cluster_is_authenticated_and_replaces_a_cancelled_job(fresh, slurm):
    with started(slurm, on_slurm(fresh, workers=2)) as driver:
        wait_until(lambda: fresh.stamps("state/checkpoints") or driver.poll())
        driver.send_signal(signal.SIGSTOP)  # or it might finish before its job is cancelled
        [job] = slurm.jobs()
        assert "TimeLimit=UNLIMITED" in slurm.call("scontrol", "show", "job", job)
        workers = [p for p in job_processes(slurm, job) if "spawn_main" in " ".join(p.cmdline())]
        assert {worker.environ()["MALLOC_TRIM_THRESHOLD_"] for worker in workers} == {str(2**27)}
        slurm.call("scancel", job)
        driver.send_signal(signal.SIGCONT)
        count = "import psutil; from tests.operations.processes import listening as l"
        count += f"; print([a.port for a in l(psutil.Process({driver.pid}))])"
        [port] = json.loads(slurm.call(sys.executable, "-c", count, cwd=ROOT))
        stranger = f"cluster={{kind: remote, address: 'tcp://127.0.0.1:{port}', wait: 1}}"
        other = ["--set", stranger, "--set", "store=other"]
        assert "cannot join" in lithodask("run", fresh.config, *other, inside=slurm.inside).stderr
        assert_finished(slurm, fresh, driver)
    assert len(list(fresh.folder.glob("jobs/logs/*.err"))) == 2


@pytest.mark.services
def test_an_adaptive_cluster_adds_jobs_for_waiting_work(slurm, tmp_path):
    script = f"""
import os, time
from lithodask.cluster.start import start_cluster
from lithodask.cluster.tasks import Tasks
from lithodask.config.cluster import Cluster
settings = Cluster(kind="slurm", interface="lo", folder={str(tmp_path)!r}, workers=1, max_jobs=2)
with start_cluster(settings) as client:
    tasks = Tasks(client)
    print(len(client.nthreads()), tasks.threads)
    waiting = [tasks.submit(time.sleep, 1) for _ in range({PATIENCE})]
    client.wait_for_workers(2, {PATIENCE})
    print(len(client.nthreads()))"""
    assert slurm.call(sys.executable, "-c", script).split() == ["1", "2", "2"]
    wait_until(lambda: not slurm.jobs())


@pytest.mark.services
@pytest.mark.parametrize(
    ("queue", "message"), [("shut", "no worker for 5 seconds"), ("nope", "slurm took no job")]
)
def test_a_queue_that_gives_no_worker_ends_the_run(fresh, slurm, queue, message):
    config = on_slurm(fresh, queue=queue, wait=5)
    ended = lithodask("run", config, inside=slurm.inside, env=slurm.env)
    assert ended.returncode == 1
    assert message in ended.stderr
    assert "Traceback" not in ended.stderr
    assert slurm.jobs() == []


@pytest.mark.services
def test_the_sbatch_files_run_and_the_second_resumes_the_first(fresh, slurm):
    config = on_slurm(fresh, workers=2, max_jobs=2)

    def sbatch(file, *options):
        command = ["sbatch", "--parsable", *options, ROOT / "jobs" / file, config]
        job = slurm.call(*command, cwd=fresh.folder).strip()
        return job, fresh.folder / f"lithodask-{job}.log"

    job, log = sbatch("one-node.sbatch", "--cpus-per-task=2")
    wait_until(lambda: fresh.stamps("state/checkpoints"))
    slurm.call("scancel", job)  # the same signals as at the time limit
    wait_until(lambda: not slurm.jobs())
    assert "Stopped by SIGTERM" in log.read_text()

    job, log = sbatch("driver.sbatch")
    wait_until(lambda: not slurm.jobs())
    assert "ExitCode=0:0" in slurm.call("scontrol", "show", "job", job), log.read_text()
    assert fresh.last_record()["counts"]["files_read"] == 0
    assert list(fresh.folder.glob("jobs/logs/*"))
    fresh.assert_undisturbed()


@pytest.mark.services
def test_the_jobs_of_a_killed_driver_end_by_themselves(fresh, slurm):
    with started(slurm, on_slurm(fresh, workers=2)) as driver:
        wait_until(lambda: fresh.stamps("state/checkpoints"))
        assert slurm.jobs()
        driver.kill()
    wait_until(lambda: not slurm.jobs())
    fresh.run()
    fresh.assert_undisturbed()
