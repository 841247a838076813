"""The default run beside an earlier commit's: python -m benchmarks.release COMMIT [JOB...]

Both run from the command line with two workers, one after the other, each into a new store.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import CONFIGS, overrides, print_table
from benchmarks.scale import generate
from benchmarks.stages import CORES, timed

CHECKOUT = Path(__file__).parent.parent
# Version 0.2 does not work units out from the readings.
_GEOLINK = "inputs.0.units={depth: m, RHOB: g/cm3, NPHI: v/v, DT: us/ft, CALI: in}"


def _real(name: str, *settings: str) -> Callable[[Path], list[str]]:
    def arguments(scratch: Path) -> list[str]:
        given = [*overrides(name, scratch), *settings]
        return [str(CONFIGS / f"{name}.yaml"), *(f"--set={setting}" for setting in given)]

    return arguments


def _synthetic(wells: int, fields: int) -> Callable[[Path], list[str]]:
    return lambda scratch: [str(generate(scratch / str(wells), wells, fields))]


JOBS = {
    "ordos": _real("ordos"),
    "force2020": _real("force2020"),
    "geolink": _real("geolink", _GEOLINK),
    "1000-wells": _synthetic(1000, 1),
    "20-fields": _synthetic(100, 20),
}


def _run(code: Path, arguments: list[str], scratch: Path) -> tuple[float, float]:
    """The seconds that it takes, and the mean of the fields' held-out accuracies."""
    store, kernels = scratch / "store", scratch / f"kernels-{code.name}"
    settings = f"--set=store={store}", f"--set=cluster.workers={CORES}"
    command = [sys.executable, "-m", "lithodask", "run", *arguments, *settings, "--json"]
    environment = os.environ | {"PYTHONPATH": str(code), "NUMBA_CACHE_DIR": str(kernels)}
    seconds, done = timed(
        lambda: subprocess.run(command, cwd=code, env=environment, capture_output=True, text=True)
    )
    assert done.returncode == 0, done.stdout + done.stderr
    shutil.rmtree(store)
    return seconds, float(
        np.mean([field["accuracy"] for field in json.loads(done.stdout)["fields"]])
    )


def _rows(earlier: Path, names: list[str], scratch: Path) -> Iterator[list]:
    versions, small = (earlier, CHECKOUT), JOBS["ordos"](scratch)
    cold, warm = ([_run(code, small, scratch)[0] for code in versions] for _ in range(2))
    yield ["Compiling, in a first run", *(f"{s:.1f}" for s in np.subtract(cold, warm)), "", ""]
    for name in names:
        arguments = JOBS[name](scratch)
        (theirs, expected), (ours, accuracy) = (_run(code, arguments, scratch) for code in versions)
        scores = f"{expected:.3f}; {accuracy:.3f}"
        yield [name, f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.2f}", scores]


def main(commit: str, *names: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch, earlier = Path(folder), Path(folder, "earlier")
        archive = ["git", "archive", f"--output={earlier}.zip", commit, "lithodask"]
        subprocess.run(archive, cwd=CHECKOUT, check=True)
        shutil.unpack_archive(f"{earlier}.zip", earlier)
        for code in (earlier, CHECKOUT):  # as pip does
            compileall.compile_dir(code / "lithodask", quiet=1)
        header = ["Job", commit, "Today", "Ratio", "Held-out accuracy, then and today"]
        print_table("Seconds of wall clock", header, _rows(earlier, [*names] or [*JOBS], scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
