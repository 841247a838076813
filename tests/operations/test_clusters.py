"""The local cluster, a scheduler by address, and a user's own client."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import dask
import pandas as pd
import psutil
import pytest
from distributed import Client, Security

import lithodask as package
from lithodask.cluster.parent import FOR_TRAINING, WorkersParent
from lithodask.cluster.start import start_cluster
from lithodask.cluster.submit import submit, thread_count
from lithodask.cluster.tasks import Tasks
from lithodask.commands.run import run
from lithodask.config.cluster import Cluster
from lithodask.errors import ClusterError
from lithodask.store.files import Folder
from tests.operations.processes import (
    LITHODASK,
    PATIENCE,
    family,
    free_ports,
    is_fork_server,
    is_running,
    listening,
    lithodask,
    need,
    running,
    wait_until,
    workers_of,
)
from tests.operations.services import S3_KEY, S3_SECRET
from tests.support import quick_config


def remote(site, **more):
    return {"kind": "remote", "address": site.address, **more}


def test_the_local_cluster_opens_only_dasks_own_ports_on_loopback_and_is_quiet(fresh):
    log = fresh.folder / "log"
    with running([*LITHODASK, "run", fresh.config], log) as driver:
        wait_until(lambda: "Training" in log.read_text())
        workers = workers_of(driver)
        addresses = listening(driver, *family(driver))
        trims = {worker.environ()["MALLOC_TRIM_THRESHOLD_"] for worker in workers}
        assert driver.wait(PATIENCE) == 0
    # The scheduler, and a nanny and a worker for each of two: one more would be HTTP.
    assert [address.ip for address in addresses] == ["127.0.0.1"] * 5
    assert trims == {str(2**27)}
    assert not any(map(is_running, workers))
    assert not re.search("distributed|tornado|Warning|Traceback", log.read_text())
    fresh.assert_undisturbed()


def test_the_driver_leaves_the_heavy_libraries_to_the_workers():
    modules = "lithodask.cluster.start, lithodask.commands.run, lithodask.project.train_field"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "pandas", "scipy.special", "scipy.spatial"} & set(loaded)


def test_workers_start_with_their_libraries_and_outlast_the_server_that_forked_them():
    def loaded():
        return os.getppid(), set(FOR_TRAINING) <= sys.modules.keys()

    with start_cluster(Cluster(workers=1), parent=WorkersParent(FOR_TRAINING)) as client:
        ((first, (server, has_all)),) = client.run(loaded).items()
        assert has_all
        worker = psutil.Process(server).children()[0]
        os.kill(server, signal.SIGKILL)
        wait_until(lambda: client.nthreads().keys() - {first})
        assert submit(client, int, "7").result() == 7
    wait_until(lambda: not is_running(worker))


def test_a_parent_that_is_never_needed_opens_no_port_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with contextlib.closing(WorkersParent(FOR_TRAINING)) as parent:
        process = parent.start()
        wait_until(lambda: any(map(is_fork_server, family(process))))
        children = family(process)
        assert listening(process, *children) == []
    assert process.returncode == 0
    wait_until(lambda: not any(map(is_running, children)))
    assert list(tmp_path.iterdir()) == []


def test_local_workers_that_cannot_start_are_named_with_the_cause():
    refused = pytest.raises(ClusterError, match=r"did not start .*no_such_module")
    broken = {"distributed.worker.preload": ["no_such_module"]}
    with dask.config.set(broken), refused, start_cluster(Cluster(workers=1)):
        pass


def test_a_local_cluster_leaves_the_callers_environment_alone(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    before = dict(os.environ)
    with start_cluster(Cluster(workers=1)) as client:
        assert client.submit(os.getenv, "OMP_NUM_THREADS").result() == "1"
    assert dict(os.environ) == before


def test_a_users_client_is_checked_and_left_running(fresh, monkeypatch):
    monkeypatch.setattr(package, "__version__", "0.0.1")
    with pytest.raises(ClusterError, match=r"lithodask is 0.0.1 here and .* on worker"):
        fresh.run()
    assert fresh.stamps("state/pieces", "wells") == {}
    assert "0.0.1 here" in fresh.last_record()["error"]
    assert fresh.client.submit(int, "7").result() == 7
    with pytest.raises(ClusterError, match="on a worker"):  # as one that joins later is
        submit(fresh.client, int).result()


def test_a_store_that_workers_cannot_see_is_refused_before_any_work(fresh):
    with pytest.raises(ClusterError, match="cannot see the store at memory://"):
        fresh.set(store="memory://only-in-the-driver").run()
    assert fresh.stamps("state/pieces", "wells") == {}


def test_an_address_with_no_scheduler_is_named():
    address = f"tcp://127.0.0.1:{free_ports(1)[0]}"
    settings = Cluster(kind="remote", address=address, wait=0.3)
    with pytest.raises(ClusterError, match=f"scheduler at {address}"), start_cluster(settings):
        pass


def test_a_cluster_that_never_gives_a_worker_ends_the_run(fresh, site):
    site.start_scheduler()
    fresh.set(cluster=remote(site, wait=3))
    fresh.client = None
    with pytest.raises(ClusterError, match="no worker for 3 seconds"):
        fresh.run()
    assert fresh.stamps("state/lock") == {}


@pytest.mark.slow
@pytest.mark.parametrize("step", ["reading files", "Training"])
@pytest.mark.parametrize("lost", ["workers", "scheduler"])
def test_losing_the_whole_cluster_ends_the_run(fresh, site, step, lost):
    site.start_scheduler()
    worker = site.start_worker()
    wait_until(lambda: "Registered to" in (site.folder / "dask.log").read_text())
    victim = worker if lost == "workers" else site.scheduler
    message = "no worker for 5 seconds" if lost == "workers" else "lost the scheduler|no worker"
    fresh.set(cluster=remote(site, wait=5))
    with fresh.job() as job, pytest.raises(ClusterError, match=message):
        job.given_client = None
        job.progress = lambda name, done, total: name == step and done and victim.kill()
        run(job)
    fresh.run()
    fresh.assert_undisturbed()


@pytest.mark.slow
def test_tls_and_threaded_workers_give_the_same_predictions(fresh, site):
    def pem(name):
        made = Security.temporary()
        (site.folder / f"{name}.key").write_text(made.tls_client_key)
        (site.folder / f"{name}.pem").write_text(made.tls_client_cert)
        return str(site.folder / f"{name}.pem"), str(site.folder / f"{name}.key")

    (cert, key), (other_cert, other_key) = pem("site"), pem("other")
    site.tls = ("--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key)
    site.start_scheduler()
    site.start_worker(threads=3)
    for tls in (None, {"ca_file": cert, "cert": other_cert, "key": other_key}):
        refused = lithodask("run", fresh.set(cluster=remote(site, tls=tls, wait=2)).config)
        assert refused.returncode == 1
        assert "Error: cannot join the scheduler at tls://" in refused.stderr
    fresh.set(cluster=remote(site, tls={"ca_file": cert, "cert": cert, "key": key}))
    assert lithodask("run", fresh.config).returncode == 0
    fresh.assert_undisturbed()


@pytest.mark.slow
def test_each_task_gets_one_core_on_workers_that_others_started(site):
    def threads_of(*modules):
        import importlib

        import threadpoolctl

        for module in modules:
            importlib.import_module(module)
        return {(pool["user_api"], pool["num_threads"]) for pool in threadpoolctl.threadpool_info()}

    site.start_scheduler()
    site.start_worker(2, env=os.environ | {"OMP_NUM_THREADS": "4", "OPENBLAS_NUM_THREADS": "4"})
    with Client(site.address, set_as_default=False) as own:
        assert ("openmp", 4) in own.submit(threads_of, "numpy", "sklearn.tree").result()
        with start_cluster(Cluster(), given=own) as client:
            tasks = Tasks(client)
            found = tasks.result([tasks.submit(threads_of, "sklearn.svm") for _ in range(8)])
            assert thread_count(client) == 2
    assert set().union(*found) == {("blas", 1), ("openmp", 1)}


@pytest.mark.slow
def test_a_worker_with_another_lithodask_is_named(fresh, site):
    other = shutil.copytree(Path(package.__file__).parent, site.folder / "other/lithodask")
    (other / "__init__.py").write_text('__version__ = "9.9"')
    site.start_scheduler()
    site.start_worker(env=os.environ | {"PYTHONPATH": str(other.parent)})
    refused = lithodask("run", fresh.set(cluster=remote(site)).config)
    assert refused.returncode == 1
    assert f"lithodask is {package.__version__} here and 9.9 on worker" in refused.stderr
    assert fresh.stamps("state/pieces", "wells") == {}


@pytest.mark.services
def test_inputs_and_store_on_s3_need_no_shared_disk(fresh, site, s3_options):
    need("unshare", "mount", root=True)
    bucket = Folder("s3://wells/project", s3_options)
    for path in fresh.folder.glob("*/*.las"):
        bucket.write(str(path.relative_to(fresh.folder)), path.read_bytes())
    site.start_scheduler()
    hide = f'mount -t tmpfs tmpfs {fresh.folder} && exec "$@"'
    site.start_worker(inside=["unshare", "--mount", "sh", "-c", hide, "sh"])
    on_disk = lithodask("run", fresh.set(cluster=remote(site)).config)
    assert "cannot see the store" in on_disk.stderr

    config = quick_config(
        fresh.folder,
        store=f"{bucket.url}/out",
        inputs=[{"path": f"{bucket.url}/labelled", "label": "LITH"}, {"path": f"{bucket.url}/new"}],
        storage_options=s3_options,
        cluster=remote(site),
    )
    first = lithodask("run", config, env=os.environ | {"LITHODASK_DEBUG": "1"})
    assert first.returncode == 0, first.stderr
    bucket.fs.get(bucket.path("out"), str(fresh.folder / "copy"), recursive=True)
    fresh.assert_undisturbed(fresh.folder / "copy")
    assert "Nothing was stale" in lithodask("run", config).stdout

    bucket.remove("new/A4.las")
    assert lithodask("run", config).returncode == 3
    assert lithodask("run", config, "--prune").returncode == 0
    left = pd.read_parquet(f"{bucket.url}/out/predictions", storage_options=s3_options)
    assert set(left["well"]) == set(fresh.expected["well"]) - {"A4"}

    wrong = lithodask("run", config, "--set", "storage_options.secret=dummy-wrong-key")
    assert wrong.stderr.startswith("Error: cannot read the store at s3://wells/project/out")
    stored = b"".join(map(bucket.read, bucket.stamps("out"))).decode("latin-1")
    logs = (site.folder / "dask.log").read_text() + first.stdout + first.stderr + wrong.stderr
    assert not re.search(f"{S3_KEY}|{S3_SECRET}|dummy-wrong-key", stored + logs)
