"""Running lithodask and servers as processes, as an operator does."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest

LITHODASK = [sys.executable, "-m", "lithodask"]
PATIENCE = 240  # only a broken test waits this long


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def lithodask(*arguments, inside=(), **options):
    command = [*inside, *LITHODASK, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)


def family(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(process.pid).children(recursive=True)
    return []


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def is_fork_server(process):
    return process is not None and "multiprocessing.forkserver" in " ".join(process.cmdline())


def workers_of(process):
    """They are forked from a server, so they have its command line."""
    found = []
    for child in family(process):
        with contextlib.suppress(psutil.Error):
            found += [child] * all(map(is_fork_server, (child, child.parent())))
    return found


@contextlib.contextmanager
def running(command, log, **options):
    """A process in a group of its own, which ends with the block, as do its children."""
    with open(log, "ab") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **options,
        )
    try:
        yield process
    finally:
        children = family(process) if process.poll() is None else []
        process.kill()
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()
        process.wait()


def listening(*processes):
    connections = [c for p in processes for c in psutil.Process(p.pid).net_connections("inet")]
    return [c.laddr for c in connections if c.status == psutil.CONN_LISTEN]


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{reason}; see .ci/run")


def need(*programs, root=False):
    if missing := [name for name in programs if not shutil.which(name)]:
        unavailable(f"needs {', '.join(missing)}")
    if root and os.geteuid():
        unavailable("needs root")


@contextlib.contextmanager
def namespace(kind, setup, log, *arguments):
    """A process that keeps a new namespace open, once the shell line `setup` has run in it."""
    script = f"{setup} && echo ready && exec sleep infinity"
    with running(["unshare", kind, "sh", "-c", script, "sh", *arguments], log) as holder:
        wait_until(lambda: "ready" in log.read_text() or holder.poll() is not None)
        assert holder.poll() is None, log.read_text()
        yield holder
