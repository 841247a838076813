"""A driver, a scheduler and two workers on hosts that share only an S3 server, all over TLS."""

import shutil
import sys
import time

import pytest

from tests.operations.hosts import network
from tests.operations.processes import LITHODASK, PATIENCE, need, wait_until
from tests.operations.services import S3_KEY, S3_SECRET, s3_command
from tests.support import quick_config

pytestmark = pytest.mark.services

DASK = [sys.executable, "-m", "dask"]
OPTIONS = [
    *("--tls-ca-file=ca.pem", "--tls-cert=ca.pem", "--tls-key=node.key"),
    *("--no-dashboard", "--dashboard-address=127.0.0.1:0"),
]


def address_of(scheduler):
    return f"tls://{scheduler.address}:8786"


def with_s3(host, code):
    """Whether the code ran well on that host."""
    script = f"import s3fs; s3 = s3fs.S3FileSystem(); {code}"
    return host.start(sys.executable, "-c", script).wait(PATIENCE) == 0


def make_certificate(hosts):
    """One that signs itself, for Dask and for the S3 server."""
    need("openssl")
    s3 = hosts["s3"]
    s3.call(
        *("openssl", "req", "-x509", "-newkey", "ed25519", "-noenc", "-subj", "/CN=test"),
        *("-addext", f"subjectAltName=IP:{s3.address}", "-out", "ca.pem", "-keyout", "node.key"),
    )
    for host in hosts.values():
        for name in ("ca.pem", "node.key"):
            (host.folder / name).write_bytes((s3.folder / name).read_bytes())


@pytest.fixture
def hosts(tmp_path, undisturbed):
    """The servers are running, and the inputs are in the bucket."""
    variables = {
        "AWS_ACCESS_KEY_ID": S3_KEY,
        "AWS_SECRET_ACCESS_KEY": S3_SECRET,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CA_BUNDLE": tmp_path / "ca.pem",
        # Only so that the test is quick: each library gives up sooner than it would.
        "AWS_MAX_ATTEMPTS": 1,
        "DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP": "11s",
        "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "11s",
    }
    with network(tmp_path, ["s3", "scheduler", "driver", "steady", "cut"], variables) as hosts:
        s3, scheduler, driver, *workers = hosts.values()
        variables["AWS_ENDPOINT_URL"] = f"https://{s3.address}"
        make_certificate(hosts)
        https = ["-s3.port.https=443", "-s3.cert.file=ca.pem", "-s3.key.file=node.key"]
        s3.start(*s3_command(s3.folder)[0], f"-s3.ip.bind={s3.address}", *https)
        scheduler.start(*DASK, "scheduler", f"--host={address_of(scheduler)}", *OPTIONS)
        for worker in workers:
            worker.start(*DASK, "worker", address_of(scheduler), "--nthreads=1", *OPTIONS)
        for name in ("labelled", "new"):
            shutil.copytree(undisturbed.folder / name, driver.folder / "inputs" / name)
        upload = 's3.exists("wells") or s3.mkdir("wells"); s3.put("inputs/", "wells/", True)'
        wait_until(lambda: "Start Seaweed S3 API Server" in s3.log() and with_s3(driver, upload))
        wait_until(lambda: all("Registered to" in worker.log() for worker in workers))
        yield hosts


def test_hosts_that_share_only_s3_answer_as_one_does_though_links_are_cut(hosts, undisturbed):
    s3, scheduler, driver, _, cut = hosts.values()
    config = quick_config(
        driver.folder,
        store="s3://wells/out",
        inputs=[{"path": "s3://wells/labelled", "label": "LITH"}, {"path": "s3://wells/new"}],
        cluster={
            "kind": "remote",
            "address": address_of(scheduler),
            "tls": {"ca_file": "ca.pem", "cert": "ca.pem", "key": "node.key"},
        },
    )
    assert config.name in driver.call("ls") and config.name not in cut.call("ls", "-R")
    run = driver.start(*LITHODASK, "run", config.name)

    def wait_for(text, host):
        wait_until(lambda: text in host.log() or run.poll() is not None)
        assert run.poll() is None, driver.log()

    # A worker loses the store for a while, but not the scheduler.
    wait_for("writing wells", driver)
    cut.call("ip", "route", "add", "unreachable", s3.address)
    wait_for("Trying again", cut)
    cut.call("ip", "route", "delete", "unreachable", s3.address)

    # Then its link is cut for good, with no word to anyone, while it holds part of the training.
    wait_for("Training", driver)
    time.sleep(3)
    cut.link("down")
    wait_for(f"Remove worker addr: tls://{cut.address}", scheduler)

    assert run.wait(PATIENCE) == 0, driver.log()
    assert "Predictions: s3://wells/out/predictions" in driver.log()
    assert with_s3(driver, 's3.get("wells/out/predictions", "copy/predictions", True)')
    undisturbed.assert_undisturbed(driver.folder / "copy")
