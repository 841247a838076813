"""A well that holds a run's logs is their only copy, and still nothing is lost."""

import os

import numpy as np
import pytest

from lithodask.errors import LithodaskError
from lithodask.ingest import ingest
from lithodask.ingest.updates import cached_runs
from lithodask.job import Job
from tests.ingest.samples import las

ROWS = "1200.0 40.5 2.25 0.01\n1200.5 -999.25 2.35 0.4\n1201.0 90.5 2.45 0.02\n"
LOGS = las(ROWS, "DEPT.M GR.GAPI RHOB.G/C3 DRHO.G/C3", "WELL. A :\nUWI. 1-1 :")
LABELS = "well,top,base,lithology\nA,1199,1202,Sand\n"


def cached(project):
    return sorted(path.name[24:] for path in project.folder.glob("out/state/pieces/*"))


def assert_whole(wells):
    np.testing.assert_array_equal(wells["GR"], [40.5, np.nan, 90.5])
    assert list(wells["bad_hole"]) == [False, True, False]


@pytest.fixture
def vanished(project):
    logs = project.write("logs/a.las", LOGS)
    project.write("logs/b.las", las(well="WELL. B :"))
    project.ingest()
    assert cached(project) == ["-rest"]  # DRHO, which `wells/` does not have
    logs.unlink()
    return project


def test_a_vanished_files_logs_get_new_labels_and_a_new_run(vanished):
    vanished.write("labels.csv", LABELS)
    assert vanished.ingest(labels={"path": "labels.csv"}).counts["files_read"] == 1
    assert set(vanished.wells().query("well == 'A'")["label"]) == {"Sand"}
    assert_whole(vanished.wells().query("well == 'A'"))

    deeper = vanished.write("logs/deeper.las", las("1300 50 2.3\n1301 60 2.4\n", well="WELL. A :"))
    vanished.ingest(labels=[])
    assert cached(vanished) == ["", "", "-rest"]  # the spliced well equals neither run
    vanished.ingest(inputs={"path": "logs", "files": {deeper.name: {"skip": True}}})
    assert cached(vanished) == ["-rest"]
    assert_whole(vanished.wells().query("well == 'A'"))


def test_they_follow_a_well_that_a_namesake_renames(vanished):
    vanished.write("logs/other.las", las(well="WELL. A :\nUWI. 2-2 :"))
    vanished.ingest()
    assert [well for _, well in vanished.well_keys()] == ["A [1-1]", "A [2-2]", "B"]
    assert_whole(vanished.wells().query("well == 'A [1-1]'"))


def test_a_well_is_not_changed_while_its_logs_cannot_be_copied(vanished, monkeypatch):
    def fail(*_):
        raise TimeoutError("timed out")

    vanished.write("logs/other.las", las(well="WELL. A :\nUWI. 2-2 :"))
    before = vanished.stamps()
    monkeypatch.setattr(cached_runs, "copy_from_well", fail)
    with pytest.raises(LithodaskError, match=r"well A of field default cannot be read.*timed out"):
        ingest(Job(vanished.job().config, in_process=True))
    assert vanished.stamps() == before


def test_a_file_whose_name_is_not_utf8_is_read_once(project):
    project.write(os.fsdecode(b"logs/br\xf8nn.las"), LOGS)
    for files_read in (1, 0):
        job = Job(project.job().config, in_process=True)
        job.store.create()
        ingest(job)
        assert (job.counts["files_read"], job.problems) == (files_read, [])
