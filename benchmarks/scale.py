"""The whole job on many synthetic wells, with two workers of 2 GB.

    python -m benchmarks.scale 1000 10000 --folder DIR
    python -m benchmarks.scale 100000 --tiny --folder DIR

Each size has a first run, a run with nothing to do, and a run with one new well. The wells stay in
DIR for the next time. Tiny wells and a tiny search leave little but the driver's share of the work.
"""

import argparse
import contextlib
import functools
import io
import json
import logging
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.csv
import yaml

from benchmarks.common import print_table
from lithodask.cli.session import SOME_LEFT_OUT
from lithodask.cluster.start import start_cluster
from lithodask.commands.run import STAGES, run
from lithodask.config.load import load_config
from lithodask.job import Job
from lithodask.synthetic import las_header, synthetic_well

SAMPLES = 12_000
TINY_SAMPLES = 50
FOLDERS = 20
LABELLED_OF_FIVE = 3
FOLDERS_ON_DISK = ("wells", "predictions", "models", "report", "state")
TINY_SEARCH = {
    "models": ["extra_trees"],
    "features": {"neighbours": 0},
    "outliers": {"neighbors": [5], "contamination": [0]},
    "validation": {"folds": 3},
    "search": {
        "extra_trees": {
            "n_estimators": [10],
            "max_features": [0.3],
            "max_depth": [10],
            "min_samples_split": [2],
        }
    },
}


@functools.lru_cache(maxsize=2)
def _long_well(number: int, is_labelled: bool) -> tuple[list[str], list[bytes]]:
    """Its columns and lines. Arrow writes them eight times as fast as `write_las` does."""
    well = synthetic_well(f"W{number}", SAMPLES)
    labels = well.pop("lithology").str.replace(" ", "_")
    well = well.fillna(-999.25).assign(**{"lithology": labels} if is_labelled else {})
    text = io.BytesIO()
    options = pa.csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    pa.csv.write_csv(pa.Table.from_pandas(well, nthreads=1), text, options)
    return [*well], text.getvalue().splitlines(keepends=True)


def _write_well(folder: Path, is_tiny: bool, number: int, kind: str = "") -> Path:
    """Tiny wells are the stretches of long ones."""
    kind = kind or ("labelled" if number // FOLDERS % 5 < LABELLED_OF_FIVE else "new")
    path = folder / f"wells/{number % FOLDERS}/{kind}/W{number}.las"
    if not path.exists():
        samples = TINY_SAMPLES if is_tiny else SAMPLES
        long, stretch = divmod(number, SAMPLES // samples)
        columns, lines = _long_well(long, kind == "labelled")
        lines = lines[stretch * samples : (stretch + 1) * samples]
        top, base = (float(line.split()[0]) for line in (lines[0], lines[-1]))
        header = las_header(columns, top, base, path.stem, "")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")  # a killed benchmark leaves no half well
        draft.write_bytes(header.encode() + b"".join(lines))
        draft.rename(path)
    return path


def generate(folder: Path, wells: int, fields: int, is_tiny: bool = False) -> Path:
    """Adds to the wells that are there, and returns a config with a store of its own."""
    with ProcessPoolExecutor() as pool:
        write = functools.partial(_write_well, folder, is_tiny)
        list(pool.map(write, range(wells), chunksize=SAMPLES // TINY_SAMPLES if is_tiny else 5))
    inputs = [
        {"path": f"wells/{number}/{kind}", "field": f"F{number % fields}", **label}
        for number in range(FOLDERS)
        for kind, label in (("labelled", {"label": "LITH"}), ("new", {}))
    ]
    config = folder / f"{wells}-{fields}.yaml"
    settings = {"store": config.stem, "inputs": inputs, "cluster": {"workers": 2, "memory": "2GB"}}
    config.write_text(yaml.safe_dump(settings | (TINY_SEARCH if is_tiny else {})))
    return config


def _traffic(dask_worker) -> tuple[int, int]:
    return dask_worker.state.executed_count, dask_worker.transfer_outgoing_bytes_total


def drive(config: str) -> None:
    """What `lithodask run` does, with Dask's log on and the workers asked what they did."""
    logging.getLogger("lithodask").setLevel(logging.DEBUG)
    settings = load_config(config)
    with start_cluster(settings.cluster) as client, Job(settings, given_client=client) as job:
        run(job)
        tasks, moved = map(sum, zip(*client.run(_traffic).values(), strict=True))
    print(f"tasks {tasks} moved {moved}")


def _watched(config: Path, *arguments: str) -> list:
    """Run Python with these arguments, and give the cells of its row."""
    log, start, driver, worker = config.with_suffix(".log"), time.perf_counter(), 0, 0
    with log.open("w") as output:
        process = psutil.Popen([sys.executable, *arguments], stdout=output, stderr=output)
        while process.status() != psutil.STATUS_ZOMBIE:  # until it is waited for, it has its times
            with contextlib.suppress(psutil.Error):
                driver = max(driver, process.memory_info().rss)
                worker = max([worker, *(c.memory_info().rss for c in process.children(True))])
            time.sleep(min(0.25, (time.perf_counter() - start) / 50))
    seconds, processor = time.perf_counter() - start, sum(process.cpu_times()[:2])
    assert process.wait() in (0, SOME_LEFT_OUT), f"see {log}"
    record = json.loads(max(config.with_suffix("").glob("runs/*")).read_text())
    traffic = re.search(r"tasks (\d+) moved (\d+)", log.read_text())
    return [
        f"{seconds:.1f}",
        " / ".join(f"{record['seconds'][stage]:.1f}" for stage in STAGES),
        f"{processor:.1f}",
        f"{driver / 1e6:.0f} / {worker / 1e6:.0f}",
        f"{traffic[1]} / {int(traffic[2]) / 1e6:.0f}" if traffic else "",
        len(re.findall("WARNING|Warning", log.read_text())),
        sum(problem["left_out"] for problem in record["problems"]),
    ]


def _kilobytes_a_well(store: Path, wells: int) -> str:
    sizes = [
        sum(file.stat().st_size for file in (store / part).rglob("*")) / 1e3 / wells
        for part in FOLDERS_ON_DISK
    ]
    return f"{' / '.join(f'{size:.0f}' for size in sizes)} = {sum(sizes):.0f}"


def _rows(config: Path, wells: int, is_tiny: bool) -> Iterator[list]:
    store, command = config.with_suffix(""), ("-m", "lithodask", "run", str(config))
    if store.exists():
        shutil.rmtree(store)
    first = _watched(config, "-c", f"from benchmarks.scale import drive; drive({str(config)!r})")
    yield ["First", *first, _kilobytes_a_well(store, wells)]
    yield ["Nothing to do", *_watched(config, *command), ""]
    extra = _write_well(config.parent, is_tiny, wells, "new")
    try:
        yield ["One new well", *_watched(config, *command), ""]
    finally:
        extra.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("wells", type=int, nargs="*", default=[100, 1000])
    parser.add_argument("--fields", type=int, default=1, help=f"up to {FOLDERS}")
    parser.add_argument("--tiny", action="store_true", help=f"wells of {TINY_SAMPLES} samples")
    parser.add_argument("--folder", type=Path, help="where wells and stores are kept")
    parser.add_argument("--generate-only", action="store_true")
    given = parser.parse_args()
    header = [
        *("Run", "Seconds", " / ".join(STAGES), "Driver's processor seconds"),
        *("Peak MB of driver / worker", "Tasks / MB moved", "Warnings", "Left out"),
        f"kB for each well: {' / '.join(FOLDERS_ON_DISK)}",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for wells in given.wells:
            name = f"{wells}{'-tiny' * given.tiny}"
            folder = (given.folder or Path(scratch)).absolute() / name
            config = generate(folder, wells, given.fields, given.tiny)
            if not given.generate_only:
                title = f"{wells:,} {'tiny ' * given.tiny}wells, fields: {given.fields}"
                print_table(title, header, _rows(config, wells, given.tiny))


if __name__ == "__main__":
    main()
