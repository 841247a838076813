"""Tables that are split into wells block by block."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pytest

from lithodask.cluster.start import start_cluster
from lithodask.config.cluster import Cluster
from lithodask.ingest.updates import files
from lithodask.ingest.updates.settings import rules_of


def interleaved(rows, wells, start=0):
    number = np.arange(start, start + rows)
    return pa.table(
        {
            "WELL": pa.array([f"{well:04}" for well in range(wells)]).take(number % wells),
            "DEPTH": 1000 + number // wells * 0.125,
            "GR": 20 + number % 1013 / 8,
            "DEN": 2000 + number % 701,
            "AC": 200 + number % 97 / 4,
            "CNL": 5 + number % 31 / 2,
            "LLD": 1 + number % 499 / 16,
            "LITH": pa.array(["fine sandstone", "silty mudstone", "coal"]).take(number % 3),
        }
    )


@pytest.fixture
def small_blocks(monkeypatch):
    steps = []
    monkeypatch.setattr(
        files,
        "rules_of",
        lambda config: replace(rules_of(config), block_bytes=9000, block_rows=250),
    )
    split = files.Job.for_each
    monkeypatch.setattr(
        files.Job,
        "for_each",
        lambda job, step, *rest: steps.append(step) or split(job, step, *rest),
    )
    yield
    assert "splitting a table" in steps


@pytest.mark.parametrize("name", ["all.csv", "all.parquet"])
def test_blocks_give_what_reading_whole_gives(project, name, request):
    frame = interleaved(900, 7).to_pandas()
    frame = pd.concat([frame, frame[:20].assign(GR=1.0)], ignore_index=True)
    text = "A title\n" + frame.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    project.write(f"logs/{name}", text if "csv" in name else frame.to_parquet(row_group_size=400))
    project.ingest(inputs={"path": "logs", "label": "LITH"})
    whole = project.wells()
    assert len(whole) == 900 and whole["GR"].min() == 20
    request.getfixturevalue("small_blocks")
    job = project.ingest(store="split")
    pd.testing.assert_frame_equal(project.wells(), whole)
    assert not job.problems and not job.store.folder.stamps("state/shards")


@pytest.mark.parametrize(
    ("row", "message"),
    [("0001,5", "line 701 has 2 values"), (",1,2,3,4,5,6,coal", "line 701: WELL is empty")],
)
def test_a_fault_in_a_late_block_names_its_line(project, small_blocks, row, message):
    lines = interleaved(900, 7).to_pandas().to_csv(index=False).splitlines()
    project.write("logs/all.csv", "\n".join([*lines[:700], row, *lines[700:]]))
    (problem,) = project.ingest().problems
    assert message in problem.reason


@pytest.mark.slow
def test_ten_million_interleaved_rows_within_the_workers_memory(project):
    path = project.write("logs/all.csv", "")
    with pyarrow.csv.CSVWriter(path, interleaved(1, 1).schema) as writer:
        for start in range(0, 10_000_000, 500_000):
            writer.write_table(interleaved(500_000, 500, start))
    limit = 550_000_000
    assert path.stat().st_size > limit
    with start_cluster(Cluster(workers=2, memory=f"{limit // 10**6}MB")) as project.client:
        workers = set(project.client.nthreads())
        job = project.ingest(inputs={"path": "logs", "label": "LITH"})
        assert set(project.client.nthreads()) == workers, "a worker was restarted"
    assert job.problems == []
    entries = job.store.wells.scan().entries
    assert [entry.record.rows for entry in entries.values()] == [20_000] * 500
    well = job.store.wells.read(("default", "0123"))
    number = 123 + 500 * np.arange(20_000)
    np.testing.assert_array_equal(well["GR"], 20 + number % 1013 / 8)
    np.testing.assert_array_equal(well["depth"], 1000 + np.arange(20_000) * 0.125)
