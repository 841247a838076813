"""Run by the server that forks the local workers: it imports what they would each import."""

import contextlib
import gc
import importlib
import os
import sys

from lithodask.cluster.parent import PRELOAD_VARIABLE

gc.disable()  # importing makes many objects and no garbage
for module in os.environ[PRELOAD_VARIABLE].split():
    with contextlib.suppress(ImportError, OSError):  # a task that needs it will name the fault
        importlib.import_module(module)
if numba := sys.modules.get("numba"):
    numba.njit(lambda: 0)()  # its first call sets it up, which takes a third of a second
gc.freeze()  # no worker looks through them again, so their pages stay shared
gc.enable()
