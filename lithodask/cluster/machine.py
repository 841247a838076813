"""How many local workers this machine, container or batch job has room for."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil
from dask.system import cpu_count
from dask.utils import parse_bytes

from lithodask.config.cluster import Cluster

# The largest fields need 1.2 GB, and Dask pauses a worker at 80% of its limit.
LEAST_WORKER_MEMORY = parse_bytes("2GB")
ROOT = Path("/")


def _cgroup_values(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for this process's control group and each one above it.

    Containers, systemd and Slurm set their limits there. A `controller` of "" is cgroups version 2.
    """
    listing = ROOT / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            own = PurePosixPath(path.lstrip("/"))
            for group in (own, *own.parents):
                folder = ROOT / "sys/fs/cgroup" / controller / group
                with contextlib.suppress(OSError, ValueError):  # not there, or "max"
                    yield [int(n) for file in files for n in (folder / file).read_text().split()]


def _usable_memory() -> int:
    files = [("", "memory.max"), ("", "memory.high"), ("memory", "memory.limit_in_bytes")]
    limits = [limit for file in files for (limit,) in _cgroup_values(*file)]
    return min([psutil.virtual_memory().total, *limits])


def _usable_cores() -> int:
    files = [("", "cpu.max"), ("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    shares = [quota / period for file in files for quota, period in _cgroup_values(*file)]
    return min([cpu_count(), *(math.ceil(share) for share in shares if share > 0)])


def local_workers(settings: Cluster) -> tuple[int, int]:
    """How many workers to start, and the bytes of memory for each."""
    memory, asked = _usable_memory(), parse_bytes(settings.memory or 0)
    fitting = max(1, memory // (asked or LEAST_WORKER_MEMORY))
    count = settings.workers or min(_usable_cores(), fitting)
    return count, asked or memory // count
