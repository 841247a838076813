"""lithodask beside its peers, in one run: python -m benchmarks.speed [PART...]"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from distributed import Client
from sklearn.model_selection import GridSearchCV, GroupKFold

from benchmarks import ingest, stages, usual_script
from benchmarks.common import CONFIGS, config_of, data_folder, ingested, overrides, print_table
from benchmarks.scale import generate
from benchmarks.stages import Data, Race, timed
from benchmarks.usual_script import CORES, CURVES
from lithodask.cluster.start import start_cluster
from lithodask.commands.run import run
from lithodask.config.cluster import Cluster
from lithodask.config.load import load_config
from lithodask.job import Job

# What the usual script does: both papers' models, flat, on each sample's own readings.
AS_THE_SCRIPT = ["features.context=false", "models=[extra_trees, svm]", "lithology.groups={}"]


def _python(*command: object) -> str:
    done = subprocess.run([sys.executable, *map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _output(*command: object) -> dict:
    return json.loads(_python(*command))


def _options(settings: list[str], workers: int = CORES) -> list[str]:
    return [f"--set={setting}" for setting in (*settings, f"cluster.workers={workers}")]


def _agreement(accuracy: float, expected: float) -> str:
    warning = ": MORE THAN A POINT LOWER" if accuracy < expected - 0.01 else ""
    return f"accuracy {accuracy:.3f} against {expected:.3f}{warning}"


def _command_line(config: Path, settings: list[str], workers: int = CORES) -> tuple[float, dict]:
    options = _options(settings, workers)
    return timed(lambda: _output("-m", "lithodask", "run", config, "--json", *options))


def _best_of_searches(store: Path) -> float:
    """As the script scores itself: each field's best candidate, on the folds that chose it."""
    searches = (
        json.loads(card.read_text())["searches"] for card in store.glob("models/*/*/card.json")
    )
    best = [
        max(*own["extra_trees"]["coarse"]["accuracy"], *own["svm"]["svm"]["accuracy"])
        for own in searches
    ]
    return float(np.mean(best))


def _whole_job(
    client: Client,
    scratch: Path,
    name: str,
    config: Path,
    settings: list[str],
    label: str,
    files: list,
) -> Iterator[Race]:
    script = Path(__file__).with_name("usual_script.py")
    theirs, scores = timed(lambda: _output(script, scratch, label, *files))
    expected = np.mean([max(field.values()) for field in scores.values()])
    settings = [*settings, *AS_THE_SCRIPT]
    ours, outcome = _command_line(config, [*settings, f"store={scratch / name}-command"])
    agreement = _agreement(np.mean([field["accuracy"] for field in outcome["fields"]]), expected)
    agreement += (
        f"; {_best_of_searches(scratch / f'{name}-command'):.3f} on the folds that tuned it"
    )
    yield Race(f"Whole job, {name}, command line", "the usual script", theirs, ours, agreement)
    with Job(
        load_config(config, [*settings, f"store={scratch / name}-api"]), given_client=client
    ) as job:
        ours, again = timed(lambda: run(job))
    assert [field.accuracy for field in again.fields] == [f["accuracy"] for f in outcome["fields"]]
    yield Race(
        f"Whole job, {name}, on a running cluster", "the usual script", theirs, ours, "the same"
    )


def _real_job(client: Client, scratch: Path, name: str, label: str, pattern: str) -> Iterator[Race]:
    files = sorted((data_folder() / name).glob(pattern))
    config, settings = CONFIGS / f"{name}.yaml", overrides(name, scratch)
    yield from _whole_job(client, scratch, name, config, settings, label, files)


def small_job(client: Client, scratch: Path) -> Iterator[Race]:
    return _real_job(client, scratch, "ordos", "Type", "*.xlsx")


def medium_job(client: Client, scratch: Path) -> Iterator[Race]:
    return _real_job(client, scratch, "force2020", ingest.LABEL, "las/*")


def large_job(client: Client, scratch: Path) -> Iterator[Race]:
    config = generate(scratch, wells=100, fields=1)
    files = sorted(scratch.glob("wells/*/*/*.las"))
    yield from _whole_job(client, scratch, "100 synthetic wells", config, [], "LITH", files)


def defaults(client: Client, scratch: Path) -> Iterator[Race]:
    jobs = {
        name: (CONFIGS / f"{name}.yaml", overrides(name, scratch))
        for name in ("ordos", "force2020")
    }
    jobs["100 synthetic wells"] = generate(scratch, wells=100, fields=1), []
    for name, (config, settings) in jobs.items():
        (one, first), (two, second) = (
            _command_line(config, [*settings, f"store={scratch / name}-{n}"], n) for n in (1, 2)
        )
        assert first["fields"] == second["fields"]
        yield Race(f"Default run, {name}, two workers", "one worker", one, two, "the same")


def sweep(client: Client, scratch: Path) -> Iterator[Race]:
    """The peer starts with the rows in memory; lithodask starts with the files."""
    data, grid = _force2020(client, scratch), stages.GRID_72
    forest, folds = usual_script.forest(len(data.labels)), GroupKFold(5)
    search = GridSearchCV(forest, grid, cv=folds, n_jobs=CORES, refit=False)
    theirs, _ = timed(lambda: search.fit(data.readings, data.labels, groups=data.wells))
    swept = {
        "models": "extra_trees",
        "parameters": {f"extra_trees.{k}": v for k, v in grid.items()},
    }
    settings = [*overrides("force2020", scratch / "swept"), *AS_THE_SCRIPT]
    options = _options([*settings, f"sweep={json.dumps(swept)}"])
    ours, _ = timed(
        lambda: _python("-m", "lithodask", "sweep", CONFIGS / "force2020.yaml", *options)
    )
    best = pd.read_parquet(scratch / "swept/sweeps/default/trials")["accuracy"].max()
    agreement = _agreement(best, search.best_score_)
    yield Race("Sweep of 72 trials, command line", "GridSearchCV", theirs, ours, agreement)


def reading(client: Client, scratch: Path) -> Iterator[Race]:
    for found in ingest.measure(client, data_folder()).values():
        work = f"LAS to store, {found['files']} files"
        yield Race(
            work, "lasio and pandas", found["lasio_seconds"], found["lithodask_seconds"], "equal"
        )


def _force2020(client: Client, scratch: Path) -> Data:
    ingested(client, config_of("force2020", scratch / "rows"))
    rows = pd.read_parquet(scratch / "rows/wells").dropna(subset="label")
    labels, wells = (pd.factorize(rows[column])[0] for column in ("label", "well"))
    return Data(np.ascontiguousarray(rows[CURVES], np.float32), labels, wells)


def main(asked: list[str]) -> None:
    on_rows = [stages.grids, stages.outliers, stages.genetic, stages.prediction]
    with start_cluster(Cluster(workers=CORES)) as client, tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        data = _force2020(client, scratch)
        with Job(config_of("ordos", scratch / "first"), given_client=client) as job:
            run(job)  # so that the cluster really is running, with its kernels loaded
        races = (
            race
            for part in (reading, *on_rows, sweep, defaults, small_job, medium_job, large_job)
            if part.__name__ in asked or not asked
            for race in part(client, data if part in on_rows else scratch)
        )
        print_table(
            "Seconds of wall clock",
            ["Work", "Peer", "Peer's", "lithodask's", "Ratio", "Answers"],
            (
                [
                    r.work,
                    r.peer,
                    f"{r.theirs:.3g}",
                    f"{r.ours:.3g}",
                    f"{r.theirs / r.ours:.1f}",
                    r.agreement,
                ]
                for r in races
            ),
        )


if __name__ == "__main__":
    main(sys.argv[1:])
