"""A run's claim on the store: a file whose name says which process made it."""

import contextlib
import functools
import os
import re
import socket
import uuid
from pathlib import Path

import psutil

from lithodask.digests import digest

LOCK = "state/lock"
CLAIM = re.compile(rf"{LOCK}/(?P<machine>[0-9a-f]+)-(?P<pid>\d+)-(?P<birth>\d+)-[0-9a-f]+")


@functools.cache
def _machine() -> str:
    """Where process ids mean what they mean here. Containers may share a host name, but not ids."""
    parts = [socket.gethostname()]
    with contextlib.suppress(OSError):  # Linux only
        parts += [Path("/proc/sys/kernel/random/boot_id").read_text()]
        parts += [os.readlink("/proc/self/ns/pid")]
    return digest(parts)[:12]


def _birth(process: psutil.Process) -> int:
    """Tells a process from a later one with its id. Only on Linux does it outlast a clock step."""
    return round(process.create_time() - psutil.boot_time())


def new_claim() -> str:
    return f"{LOCK}/{_machine()}-{os.getpid()}-{_birth(psutil.Process())}-{uuid.uuid4().hex[:8]}"


def is_from_here(claim: str) -> bool:
    parts = CLAIM.fullmatch(claim)
    return parts is not None and parts["machine"] == _machine()


def is_alive(claim: str) -> bool | None:
    """Whether the process that made the claim still runs; None if this machine cannot tell."""
    if not (parts := CLAIM.fullmatch(claim)) or not is_from_here(claim):
        return None
    try:
        process = psutil.Process(int(parts["pid"]))
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        # Another birth is a later process with this id, or the same one after the clock was set.
        return abs(_birth(process) - int(parts["birth"])) <= 1 or None
    except psutil.Error:
        return None if psutil.pid_exists(int(parts["pid"])) else False  # another user's is hidden
