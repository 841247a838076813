"""LAS to store, against lasio and pandas on the same workers.

Usage: python benchmarks/ingest.py DATA   (DATA holds force2020/las)
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import lasio
import numpy as np
import pandas as pd
from distributed import Client

from lithodask.cluster.start import start_cluster
from lithodask.config.cluster import Cluster
from lithodask.config.load import check_config
from lithodask.ingest import file_records, ingest
from lithodask.job import Job
from lithodask.wells.catalogue import built_in

LABEL = "FORCE_2020_LITHOFACIES_LITHOLOGY"
OWN_NAMES = {
    "GR": "GR",
    "RHOB": "RHOB",
    "NPHI": "NPHI",
    "DT": "DTC",
    "RDEEP": "RDEP",
    "RMED": "RMED",
    "CALI": "CALI",
}


def _with_lasio(path: Path) -> None:
    """Writes only the columns that lithodask stores."""
    frame = lasio.read(path).df()
    frame[[LABEL, *OWN_NAMES.values()]].to_parquet(path.with_suffix(".plain"))


def _compare(job: Job) -> dict[str, int]:
    """Raises where values differ, other than readings that the catalogue calls impossible."""
    rows = impossible = 0
    for record in file_records(job.store):
        (well,), path = record.wells, Path(record.path)
        ours = job.store.wells.read((path.parent.name, well)).to_pandas()
        theirs = pd.read_parquet(path.with_suffix(".plain"))
        np.testing.assert_array_equal(ours["depth"], theirs.index)
        np.testing.assert_array_equal(ours["label"].astype(float), theirs[LABEL])
        for curve, own in OWN_NAMES.items():
            possible = theirs[own].where(theirs[own].between(*built_in().curve(curve).possible))
            np.testing.assert_array_equal(ours[curve], possible.astype(np.float32))
            impossible += theirs[own].count() - possible.count()
        rows += len(ours)
    return {"rows": rows, "impossible_readings": int(impossible)}


def _race(client: Client, folders: list[Path], repeats: int) -> dict:
    """Median wall-clock seconds of each way, with each folder as a field."""
    files = [file for folder in folders for file in sorted(folder.glob("*.las"))]
    inputs = [{"path": folder, "field": folder.name, "label": LABEL} for folder in folders]
    ours, theirs = [], []
    for _ in range(repeats):
        config = check_config({"store": tempfile.mkdtemp(dir=folders[0].parent), "inputs": inputs})
        start = time.perf_counter()
        with Job(config, given_client=client) as job:
            job.store.create()
            ingest(job)
        middle = time.perf_counter()
        client.gather(client.map(_with_lasio, files, pure=False))
        ours.append(middle - start)
        theirs.append(time.perf_counter() - middle)
    if job.counts["wells_written"] != len(files):
        raise RuntimeError(f"not every well was stored: {job.problems}")
    return {
        "files": len(files),
        "megabytes": round(sum(file.stat().st_size for file in files) / 1e6),
        **_compare(job),
        "lithodask_seconds": round(statistics.median(ours), 3),
        "lasio_seconds": round(statistics.median(theirs), 3),
        "speedup": round(statistics.median(theirs) / statistics.median(ours), 1),
    }


def measure(client: Client, data: Path, repeats: int = 3) -> dict:
    """On the 24 wells, and on four copies of them, where scheduling weighs less."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, f"copy-{number}") for number in range(4)]
        for folder in folders:
            folder.mkdir()
            for file in (data / "force2020" / "las").glob("*.las"):
                (folder / file.name).symlink_to(file.resolve())
        _race(client, folders[:1], 1)  # the workers import what each way needs
        return {
            "one_copy": _race(client, folders[:1], repeats),
            "four_copies": _race(client, folders, repeats),
        }


if __name__ == "__main__":
    with start_cluster(Cluster(workers=2)) as started:
        print(json.dumps(measure(started, Path(sys.argv[1]).resolve()), indent=2))
