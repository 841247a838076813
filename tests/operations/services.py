"""Real servers, on loopback, for as long as a test needs them."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import fsspec

from tests.operations.processes import free_ports, namespace, need, running, wait_until

S3_KEY, S3_SECRET = "dummy-access-key", "dummy-secret-key"
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def _takes_writes(options):
    with contextlib.suppress(Exception):
        s3 = fsspec.filesystem("s3", **options, skip_instance_cache=True)
        if not s3.exists("wells"):
            s3.mkdir("wells")
        s3.pipe_file("wells/ready", b"ready")
        return True
    return False


def s3_command(folder):
    """What starts a SeaweedFS in `folder`, on loopback, and its S3 port."""
    need("weed")
    keys = [{"accessKey": S3_KEY, "secretKey": S3_SECRET}]
    identity = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = [f"{n}.port{end}" for n in ("s3", "master", "volume", "filer") for end in ("", ".grpc")]
    ports = dict(zip(parts, free_ports(len(parts)), strict=True))
    command = [
        *("weed", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=64"),
        *("-volume.minFreeSpace=10MiB", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *("-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    return command, ports["s3.port"]


@contextlib.contextmanager
def s3_server(folder):
    """The storage options of a SeaweedFS that has the bucket `wells`."""
    command, port = s3_command(folder)
    options = {"key": S3_KEY, "secret": S3_SECRET, "endpoint_url": f"http://127.0.0.1:{port}"}
    with running(command, folder / "log", cwd=folder) as server:
        wait_until(lambda: server.poll() is not None or _takes_writes(options))
        assert server.poll() is None, (folder / "log").read_text()
        yield options


@dataclass
class DaskProcesses:
    """`dask scheduler` and `dask worker`, as a site would run them."""

    stack: contextlib.ExitStack
    folder: Path
    tls: tuple = ()

    def _start(self, *arguments, inside=(), **options):
        command = [*inside, sys.executable, "-m", "dask", *arguments, *LOOPBACK, *self.tls]
        log = self.folder / "dask.log"
        return self.stack.enter_context(running(command, log, cwd=self.folder, **options))

    def start_scheduler(self):
        file, protocol = self.folder / "scheduler.json", "tls" if self.tls else "tcp"
        self.scheduler = self._start(
            "scheduler", "--port", 0, "--protocol", protocol, "--scheduler-file", file
        )
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_worker(self, threads=1, **options):
        return self._start("worker", self.address, "--no-nanny", "--nthreads", threads, **options)


@dataclass
class Slurm:
    inside: list
    """What to put before a command to run it on the cluster's network."""
    env: dict

    def call(self, *command, **options):
        return subprocess.check_output([*self.inside, *command], env=self.env, text=True, **options)

    def jobs(self, state="all"):
        states = "PENDING,RUNNING,COMPLETING" if state == "all" else state
        return self.call("squeue", "--noheader", "--format=%i", f"--states={states}").split()


def _slurm_conf(folder):
    node = socket.gethostname().partition(".")[0]
    settings = {
        "ClusterName": "lithodask",
        "SlurmctldHost": f"{node}(127.0.0.1)",
        "AuthInfo": f"socket={folder}/munge.socket",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder,
        "SlurmctldPidFile": folder / "slurmctld.pid",
        "SlurmdPidFile": folder / "slurmd.pid",
        "ProctrackType": "proctrack/linuxproc",  # there are no cgroups to be had in a container
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",  # the node claims more than it has
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "NodeName": f"{node} NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000",
    }
    queues = [f"PartitionName=open Nodes={node} Default=YES", "PartitionName=shut State=DOWN"]
    queues[1] += f" Nodes={node}"
    return "\n".join([*(f"{name}={value}" for name, value in settings.items()), *queues, ""])


@contextlib.contextmanager
def slurm_cluster():
    """One node, on a network that has only loopback. Jobs in the queue `shut` never start."""
    need("munged", "slurmctld", "slurmd", "sbatch", "ip", "unshare", "nsenter", root=True)
    # Slurm looks up no address on a machine whose only one is 127.0.0.1.
    network = "ip link set lo up && ip address add 127.0.0.2/8 dev lo"
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        folder.chmod(0o755)  # munge's socket must be open to all, which pytest's folders are not
        (folder / "slurm.conf").write_text(_slurm_conf(folder))
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        holder = stack.enter_context(namespace("--net", network, folder / "network.log"))
        slurm = Slurm(
            ["nsenter", "--net", "--target", str(holder.pid)],
            os.environ | {"SLURM_CONF": str(folder / "slurm.conf")},
        )

        def start(*command):
            log = folder / f"{command[0]}.log"
            stack.enter_context(running([*slurm.inside, *command], log, env=slurm.env))

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "-F", *(f"--{name}={folder}/munge.{end}" for name, end in files.items()))
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(lambda: slurm.call("sinfo", "-h", "-p", "open", "-o", "%T").strip() == "idle")
        try:
            yield slurm
        finally:
            slurm.call("scancel", "--me")
            wait_until(lambda: not slurm.jobs())
