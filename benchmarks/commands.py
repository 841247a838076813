"""Every command and API call, on a small and a large input: python -m benchmarks.commands [WELLS]

The inputs are synthetic fields, and the searches are as small as the demo's. The stages' commands
build one store for each size, and all that follows reads it. Each command starts a cluster of its
own if it needs one; the API calls share a running one. A first run also compiles the kernels.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
import yaml
from distributed import Client

import lithodask
from benchmarks.common import print_table
from lithodask.cli.commands import app
from lithodask.cluster.start import start_cluster
from lithodask.config.cluster import Cluster
from lithodask.synthetic import STEP, synthetic_field, write_las

SMALL = 6, 200  # wells, and metres of each
LARGE_WELLS, LARGE_METRES = 48, 800
CONFIG = "lithodask.yaml"
SETTINGS = {
    "store": "out",
    "inputs": [{"path": "labelled", "label": "LITH"}, {"path": "new"}],
    "labels": {"path": "cores.csv"},
    "tops": {"path": "tops.csv"},
    "well_heads": {"path": "heads.csv"},
    "surveys": {"path": "surveys.csv"},
    "lithology": {"net": ["Limestone"]},
    "electrofacies": True,
    "search": {
        "extra_trees": {"n_estimators": [30, 60]},
        "svm": {"population": 12, "generations": 6, "max_samples": 1500},
    },
    "compare": {
        "models": ["coarse_to_fine"],
        "protocols": ["wells"],
        "outliers": ["lof"],
        "well_folds": 3,
        "validation_curves": False,
    },
    "sweep": {"models": ["extra_trees"], "parameters": {"extra_trees.max_depth": [6, 12]}},
}
FORMATS = ("las", "beds", "zones", "tops", "disputes", "shifts", "describe", "model")
MODEL = "model/F.lithodask"
CURVES = ["GR", "RHOB", "NPHI", "DT"]

Calls = Iterator[tuple[str, Callable[[], object]]]


def write_inputs(count: int, metres: float) -> pd.DataFrame:
    """Every second well is labelled, and W1 has a core. Returns the logs of W1."""
    wells, tables = synthetic_field("F", [f"W{number}" for number in range(count)], metres)
    for number, (name, well) in enumerate(wells.items()):
        folder, logs = ("new", well.drop(columns="lithology")) if number % 2 else ("labelled", well)
        write_las(Path(folder, f"{name}.las"), logs, name, "F")
    core = wells["W1"].iloc[100:300]
    tables["cores"] = pd.DataFrame(
        {
            "Well": "W1",
            "Top (m)": core["depth"],
            "Base (m)": core["depth"] + STEP,
            "Lithology": core["lithology"],
        }
    ).round(4)
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)
    Path(CONFIG).write_text(yaml.safe_dump(SETTINGS))
    return wells["W1"].drop(columns="lithology")


def _command(line: str, note: str = "") -> tuple[str, Callable[[], None]]:
    def call() -> None:
        words = line.replace("CONFIG", CONFIG).split()
        done = subprocess.run([sys.executable, "-m", "lithodask", *words], capture_output=True)
        assert done.returncode == 0, done.stderr.decode()

    return f"`lithodask {line}`{note}", call


def commands(well: pd.DataFrame) -> Calls:
    top = well["depth"].median().round()
    yield _command("--help")
    yield _command("init labelled new --to starter.yaml")
    for stage in ("ingest", "train", "predict", "report"):
        yield _command(f"{stage} CONFIG")
    yield _command("run CONFIG", ", with nothing to do")
    write_las(Path("new/extra.las"), well.assign(GR=well["GR"] + 1), "extra", "F")
    yield _command("run CONFIG --dry-run")
    yield _command("run CONFIG", ", with one new well")
    yield _command("status CONFIG")
    yield _command("models CONFIG")
    yield _command("models CONFIG --prune")
    yield "`lithodask explain CONFIG W1`", _command(f"explain CONFIG W1 --top {top}")[1]
    for format in FORMATS:
        yield _command(f"export CONFIG --format {format} --to {format}")
    yield _command("report CONFIG --figures figures")
    yield _command(f"apply {MODEL} new --to applied")
    yield _command("compare CONFIG")
    yield _command("sweep CONFIG")


def api_calls(well: pd.DataFrame, client: Client) -> Calls:
    def call(name: str, *arguments: object, **options: object) -> tuple[str, Callable[[], object]]:
        return f"`{name}`", partial(getattr(lithodask, name), CONFIG, *arguments, **options)

    yield "`run`, with nothing to do", partial(lithodask.run, CONFIG, client=client)
    yield call("read_wells")
    yield call("read_predictions")
    lazy = partial(lithodask.read_predictions, CONFIG, lazy=True)
    yield "`read_predictions`, lazy and computed", lambda: lazy().compute(scheduler="sync")
    yield call("read_zones", client=client)
    yield call("read_electrofacies")
    yield call("what_to_describe", client=client)
    yield call("export", "las-by-api", client=client)
    yield call("load_model")
    yield "`TrainedModel.predict`, one well", partial(lithodask.load_model(CONFIG).predict, well)
    yield "`apply`", partial(lithodask.apply, MODEL, "new", "applied-by-api")
    yield call("explain", "W1", well["depth"].median())
    yield call("plot_well", "W1")
    yield call("plot_panel", ["W0", "W1", "W2"])
    yield "`WellPlot.save`, as PNG", partial(lithodask.plot_well(CONFIG, "W1").save, "well.png")
    yield call("write_figures", "figures-by-api", client=client)
    rows = lithodask.read_wells(CONFIG).dropna(subset="label")
    trees = lithodask.CoarseToFineClassifier()
    svm = lithodask.GeneticSVMClassifier(population=8, generations=3, max_samples=500)
    for estimator in (trees, svm):
        name = type(estimator).__name__
        yield f"`{name}.fit`", partial(estimator.fit, rows[CURVES], rows["label"])
        yield f"`{name}.predict`", partial(estimator.predict, rows[CURVES])


def _processor_seconds() -> float:
    """Of this process and all under it, whether they still run or have ended."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in family)


def _timed(calls: Calls) -> dict[str, tuple[float, float]]:
    found = {}
    for name, call in calls:
        clock, processor = time.perf_counter(), _processor_seconds()
        call()
        found[name] = time.perf_counter() - clock, _processor_seconds() - processor
    return found


def measure(wells: int, metres: float) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        well = write_inputs(wells, metres)
        found = _timed(commands(well))
        with start_cluster(Cluster()) as client:
            return found | _timed(api_calls(well, client))


def _check_complete(timed: list[str]) -> None:
    names = {command.callback.__name__ for command in app.registered_commands}
    names = {f"`lithodask {name}" for name in names}
    names |= {f"`{name}" for name in lithodask.__all__ if not name.endswith("Error")}
    untimed = [name for name in names if not any(row.startswith(name) for row in timed)]
    assert not untimed, f"add these to the benchmark: {untimed}"


def main(wells: int = LARGE_WELLS) -> None:
    small, large = measure(*SMALL), measure(wells, LARGE_METRES)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        demo = _timed(iter([_command("demo")]))
    growth = {name: large[name][1] / max(small[name][1], 0.01) for name in small}
    rows = [
        [name, *(f"{s:.2f}" for s in (*small[name], *large[name])), f"{growth[name]:.1f}"]
        for name in small
    ]
    rows += [[name, *(f"{s:.2f}" for s in own), "", "", ""] for name, own in demo.items()]
    print_table(
        f"Seconds for {SMALL[0]} wells of {SMALL[1]} m, and for {wells} of {LARGE_METRES} m:"
        f" {wells * LARGE_METRES / (SMALL[0] * SMALL[1]):.0f} times the samples",
        ["Call", "Small, clock", "Processor", "Large, clock", "Processor", "Processor's growth"],
        rows,
    )
    _check_complete([*small, *demo])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
