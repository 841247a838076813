"""Model files and pooling on force2020's blind wells, and `apply` from a cold start.

python -m benchmarks.handover [files] [pooling] [--set KEY=VALUE ...]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from distributed import Client

import lithodask
from benchmarks.common import config_of, data_folder, print_table
from lithodask.cluster.start import start_cluster
from lithodask.commands.export import export
from lithodask.commands.run import run
from lithodask.config.cluster import Cluster
from lithodask.config.schema import Config
from lithodask.job import Job

_STARTS = 5
_LABEL = "FORCE_2020_LITHOFACIES_LITHOLOGY"


def _run(client: Client, config: Config, *stages: str) -> dict[str, float | None]:
    """Each field's held-out accuracy."""
    with Job(config, given_client=client) as job:
        return {field.field: field.accuracy for field in run(job, stages).fields}


def _accuracy(rows: pd.DataFrame) -> float:
    scored = rows.dropna(subset=["label", "lithology"])
    return float((scored.label == scored.lithology).mean())


def _cold_start(model: str, well: Path, to: Path) -> list[float]:
    """Median seconds of the clock and of the processor. The first start fills numba's cache."""
    command = [sys.executable, "-m", "lithodask", "apply", model, str(well), "--to", str(to)]
    times = []
    for _ in range(1 + _STARTS):
        start, used = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(command, check=True, capture_output=True)
        times.append((time.perf_counter() - start, sum(os.times()[2:4]) - used))
    return [round(statistics.median(each), 1) for each in zip(*times[1:], strict=True)]


def model_files(client: Client, folder: Path, more: list[str]) -> Iterator[list[object]]:
    """Every fourth well is blind. The well that is timed is the one of median size."""
    files = sorted((data_folder() / "force2020/las").iterdir())
    blind, timed = files[::4], sorted(files, key=os.path.getsize)[len(files) // 2]
    skipped = {file.name: {"skip": True} for file in blind}
    config = config_of(
        "force2020", folder / "store", *more, f"inputs.0.files={json.dumps(skipped)}"
    )
    _run(client, config, "ingest", "train")
    for with_samples in (False, True):
        to = folder / f"samples-{with_samples}"
        with Job(config) as job:
            (model,) = export(job, "model", str(to), with_samples=with_samples).models
        answers = pd.concat(map(pd.read_parquet, lithodask.apply(model.file, blind, to).files))
        yield [
            "with samples" if with_samples else "without",
            f"{os.path.getsize(model.file) / 1e6:.1f}",
            *(
                model.accuracy,
                _accuracy(answers),
                float(answers.dropna(subset="label").confidence.mean()),
            ),
            *map(str, _cold_start(model.file, timed, to)),
        ]


def pooling(client: Client, folder: Path, more: list[str]) -> Iterator[list[object]]:
    """Quadrant 31 is a field of nine wells, of which every third trains and the rest are blind."""
    wells = data_folder() / "force2020/las"
    inputs = [
        {"path": str(file), "field": "block" if file.name.startswith("31_") else "rest"}
        for file in sorted(wells.iterdir())
    ]
    given = json.dumps([entry | {"label": _LABEL} for entry in inputs])
    settings = [*more, f"inputs={given}"]
    store = folder / "pooled"
    _run(client, config_of("force2020", store, *settings), "ingest")
    stored = pd.read_parquet(store / "wells", columns=["field", "well"])
    own = sorted(stored.well[stored.field == "block"].unique())
    blind = [well for well in own if well not in own[::3]]
    ways = {
        "Its own three wells": "{}",
        "`model_from` the other 15": "{model_from: rest}",
        "`train_with` the other 15": "{train_with: rest}",
    }
    for name, way in ways.items():
        chosen = f"exclude={json.dumps(blind)}", f"fields.block={way}"
        held_out = _run(
            client, config_of("force2020", store, *settings, *chosen), "train", "predict"
        )
        rows = pd.read_parquet(store / "predictions", columns=["well", "label", "lithology"])
        yield [name, held_out["block"], _accuracy(rows[rows.well.isin(blind)])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["files", "pooling"])
    parser.add_argument("--set", action="append", default=[], help="Override a setting.")
    parser.add_argument("--stores", type=Path, help="Keep the stores here, to use them again.")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    cluster = start_cluster(Cluster(workers=options.workers))
    with cluster as client, tempfile.TemporaryDirectory() as scratch:
        folder = (options.stores or Path(scratch)).absolute()
        if "files" in options.parts:
            header = ["File", "MB", "On its card", "Blind wells", "Their mean confidence"]
            header += ["One well, seconds", "Processor seconds"]
            print_table("Model files", header, model_files(client, folder, options.set))
        if "pooling" in options.parts:
            header = ["Model", "Stated accuracy", "Six blind wells"]
            print_table("Pooling", header, pooling(client, folder, options.set))


if __name__ == "__main__":
    main()
