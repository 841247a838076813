"""The whole job on 100 and 1,000 synthetic wells: python -m benchmarks.scale [FIELDS...]"""

import contextlib
import itertools
import json
import logging
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil
import yaml

from benchmarks.common import print_table
from lithodask.cluster.start import start_cluster
from lithodask.commands.run import STAGES, run
from lithodask.config.load import load_config
from lithodask.job import Job
from lithodask.synthetic import synthetic_well, write_las

SAMPLES = 12_000
FOLDERS = 20
LABELLED_OF_FIVE = 3
FOLDERS_ON_DISK = ("wells", "predictions", "models", "report", "state")


def _write_well(folder: Path, number: int) -> None:
    kind = "labelled" if number // FOLDERS % 5 < LABELLED_OF_FIVE else "new"
    path = folder / f"wells/{number % FOLDERS}/{kind}/W{number}.las"
    if not path.exists():
        well = synthetic_well(path.stem, SAMPLES)
        well["lithology"] = well["lithology"].str.replace(" ", "_")
        write_las(
            path, well if kind == "labelled" else well.drop(columns="lithology"), path.stem, ""
        )


def generate(folder: Path, wells: int, fields: int) -> Path:
    """Adds to the wells that are there, and returns a config with a store of its own."""
    with ProcessPoolExecutor() as pool:
        list(pool.map(_write_well, [folder] * wells, range(wells), chunksize=5))
    inputs = [
        {"path": f"wells/{number}/{kind}", "field": f"F{number % fields}", **label}
        for number in range(FOLDERS)
        for kind, label in (("labelled", {"label": "LITH"}), ("new", {}))
    ]
    config = folder / f"{wells}-{fields}.yaml"
    settings = {"store": config.stem, "inputs": inputs, "cluster": {"workers": 2, "memory": "2GB"}}
    config.write_text(yaml.safe_dump(settings))
    return config


def _traffic(dask_worker) -> tuple[int, int]:
    return dask_worker.state.executed_count, dask_worker.transfer_outgoing_bytes_total


def drive(config: str) -> None:
    """What `lithodask run` does, with Dask's log on and the workers asked what they did."""
    logging.getLogger("lithodask").setLevel(logging.DEBUG)
    settings = load_config(config)
    with start_cluster(settings.cluster) as client, Job(settings, given_client=client) as job:
        outcome = run(job)
        tasks, moved = map(sum, zip(*client.run(_traffic).values(), strict=True))
    assert not outcome.problems, outcome.problems
    print(json.dumps({**outcome.seconds, "tasks": tasks, "moved": moved}))


def _watched_run(config: Path) -> list:
    log = config.with_suffix(".log")
    command = [sys.executable, "-c", f"from benchmarks.scale import drive; drive({str(config)!r})"]
    start, driver, worker = time.perf_counter(), 0, 0
    with log.open("w") as errors:
        process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=errors)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                driver = max(driver, process.memory_info().rss)
                worker = max(
                    [worker, *(child.memory_info().rss for child in process.children(True))]
                )
            time.sleep(0.25)
    seconds = time.perf_counter() - start
    assert process.returncode == 0, log.read_text()
    found = json.loads(process.stdout.read())
    store = config.with_suffix("")
    disk = {part.name: sum(f.stat().st_size for f in part.rglob("*")) for part in store.iterdir()}
    return [
        f"{seconds:.0f}",
        " / ".join(f"{found[stage]:.1f}" for stage in STAGES),
        f"{driver / 1e6:.0f} / {worker / 1e6:.0f}",
        found["tasks"],
        f"{found['moved'] / 1e6:.0f}",
        len(re.findall("WARNING|Warning", log.read_text())),
        " / ".join(f"{disk[part] / 1e6:.0f}" for part in FOLDERS_ON_DISK),
    ]


def _command_seconds(config: Path) -> str:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "lithodask", "run", config], check=True, capture_output=True
    )
    return f"{time.perf_counter() - start:.1f}"


def _rows(folder: Path, field_counts: list[int]) -> Iterator[list]:
    for wells, fields in itertools.product((100, 1000), field_counts):
        config = generate(folder, wells, fields)
        row = [wells, fields, *_watched_run(config), _command_seconds(config)]
        extra = folder / "wells/0/new/extra.las"
        write_las(extra, synthetic_well("extra", SAMPLES).drop(columns="lithology"), "extra", "")
        yield [*row, _command_seconds(config)]
        extra.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            "Seconds and megabytes",
            [
                *("Wells", "Fields", "Whole job", " / ".join(STAGES), "Peak driver / worker"),
                *("Tasks", "Moved", "Warnings", " / ".join(FOLDERS_ON_DISK)),
                *("Nothing to do", "One new well"),
            ],
            _rows(Path(scratch), [int(count) for count in sys.argv[1:]] or [1, FOLDERS]),
        )
