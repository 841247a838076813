"""The process that the local workers run under, and the driver's hold on it.

Dask starts a worker with `multiprocessing`, which runs the parent's main script again. So their
parent is a program of its own, `main` here, and a user's script needs no `__main__` guard.

On Linux each worker is forked from a server that has imported the libraries once for all of them.
This module imports little, so that the server can start while the driver is still importing.
"""

import contextlib
import gc
import importlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from lithodask.errors import ClusterError

START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"
PRELOAD_VARIABLE = "LITHODASK_PRELOAD"
FOR_READING = ("lithodask.cluster.nodes", "lithodask.commands.run", "pandas")
FOR_PREDICTING = (*FOR_READING, "lithodask.project.predict_well")
FOR_TRAINING = (*FOR_PREDICTING, "lithodask.project.train_field", "scipy.spatial", "lightgbm")

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Dask's own setting hands each freed array back to the system, and the next one faults it in
# again: a quarter of the whole job's time.
MALLOC_VARIABLES = {"MALLOC_TRIM_THRESHOLD_": str(2**27), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
_SECONDS_TO_STOP = 10


class WorkersParent:
    """`modules` are imported before any worker starts; a task imports whatever else it needs."""

    def __init__(self, modules: Sequence[str] = FOR_READING) -> None:
        self._modules = modules
        self._process: subprocess.Popen | None = None

    def start(self) -> subprocess.Popen:
        """It starts no worker and opens no port until `workers` is called."""
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-c", f"import {__name__} as parent; parent.main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={
                **os.environ,
                **MALLOC_VARIABLES,
                **dict.fromkeys(THREAD_VARIABLES, "1"),
                "PYTHONHASHSEED": "1",  # Dask wants its workers to hash alike
                "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                "PYTHONSAFEPATH": "1",
                PRELOAD_VARIABLE: " ".join(self._modules),
            },
            # Ctrl-C must reach only this process, which then stops the workers in good order.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        return self._process

    def close(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            with process:
                process.stdin.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_STOP)
                process.kill()

    @contextlib.contextmanager
    def workers(self, *order: Any) -> Iterator[None]:
        """Send `nannies.serve` its order, and wait for a line: empty, or what failed."""
        with contextlib.closing(self):
            process = self.start()
            assert process.stdin and process.stdout
            with contextlib.suppress(OSError):  # it has died, and so gives no line
                pickle.dump(order, process.stdin)
            for module in self._modules:  # while it waits, those that the driver needs too
                if module.startswith("lithodask."):
                    importlib.import_module(module)
            if fault := (process.stdout.readline() or b"their parent process died").strip():
                raise ClusterError(
                    f"the local workers did not start ({fault.decode()});"
                    " LITHODASK_DEBUG=1 shows their log"
                )
            yield


@contextlib.contextmanager
def _fork_server() -> Iterator[None]:
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload(["lithodask.cluster.preload"])
    forkserver.ensure_running()
    try:
        yield
    finally:
        os.killpg(os.getpid(), signal.SIGTERM)  # or it would outlive the run to finish importing
        os.wait()  # so that the workers' processor time counts as the run's


def main() -> None:
    # systemd and Slurm signal every process. This one ends when the run tells it to.
    signal.signal(signal.SIGTERM, lambda *_: None)
    with open(os.dup(0), "rb") as orders, open(os.dup(1), "wb", buffering=0) as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that no worker inherits the pipes
        os.dup2(2, 1)
        with (
            _fork_server() if START_METHOD == "forkserver" else contextlib.nullcontext(),
            contextlib.suppress(EOFError, BrokenPipeError),  # the run has ended already
        ):
            order = pickle.load(orders)
            gc.set_threshold(200_000)  # importing makes many objects and no garbage
            from lithodask.cluster.nannies import serve

            serve(orders, replies, *order)
    gc.freeze()  # or Python looks for garbage as it ends, while the run waits
