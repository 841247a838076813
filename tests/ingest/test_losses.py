"""A file that shrinks or is replaced loses nothing unseen, and a correction is just taken."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithodask.ingest import ingest, pending
from lithodask.ingest.updates import read, settings
from lithodask.job import Job
from tests.ingest.test_large import small_blocks  # noqa: F401
from tests.ingest.test_stale import DriverOnly, only_problem, work

CURVES = {"GR": 80, "RHOB": 2.3, "NPHI": 0.25, "DT": 90, "CALI": 9}


def logs(well="A", rows=200, top=1000.0, seed=0):
    """A synthetic well in beds of ten rows."""
    random = np.random.default_rng([seed, ord(well[0])])
    curves = {name: usual * random.uniform(0.85, 1.15, rows) for name, usual in CURVES.items()}
    labels = np.array(["Shale", "Limestone"])[np.arange(rows) // 10 % 2]
    depth = top + np.arange(rows) / 2
    return pd.DataFrame({"well": well, "depth": depth, **curves, "LITH": labels}).round(4)


def text(*frames):
    return pd.concat(frames).to_csv(index=False)


def lines(content, count):
    return "".join(content.splitlines(keepends=True)[:count])


def beds(wells, heading="lith"):
    rows = [(w, 1000 + 10 * n, 1010 + 10 * n, f"Rock{n}x") for w in wells for n in range(10)]
    return text(pd.DataFrame(rows, columns=["well", "top", "base", heading]))


A, SIX = logs(), text(*map(logs, "ABCDEF"))
LABEL_FIRST = A[["well", "depth", "LITH", *CURVES]]


@pytest.fixture(params=["with state", "state deleted"])
def again(request, project):
    """Ingest, in a store that has kept or lost its `state/`."""
    project.settings["inputs"]["label"] = "LITH"

    def ingest(**options):
        if request.param == "state deleted":
            shutil.rmtree(project.folder / "out/state", ignore_errors=True)
        return project.ingest(**options)

    return ingest


def assert_kept_until_pruned(project, again, name):
    before = project.wells()
    for _ in range(2):
        problem = only_problem(again())
        assert name in problem and "--prune" in problem
        pd.testing.assert_frame_equal(project.wells(), before)
    assert pending(job := project.job()) == []
    assert only_problem(job) == problem
    assert again(prune=True).problems == again().problems == []
    assert not project.wells().equals(before)


SHRUNK = {
    "to a sixth": (SIX, lines(SIX, 201)),
    "one well of six": (SIX, lines(SIX, 1001)),
    "a well swapped for another": (SIX, text(*map(logs, "ABCDEG"))[:-2]),
    "to one new well": (SIX, text(logs("G"))[:-1]),
    "at a row's end": (text(A), lines(text(A), 150)),
    "in the last label": (text(A), text(A)[:-4]),
    "in a late label": (text(A), lines(text(A), 197)[:-4]),
    "in a label below the old rows": (lines(text(A), 190), text(A)[:-4]),
    "in the last number": (text(LABEL_FIRST), text(LABEL_FIRST)[:-4]),
    "in a late number": (text(LABEL_FIRST), lines(text(LABEL_FIRST), 197)[:-4]),
    "labels emptied": (text(A), text(A.assign(LITH=""))),
    "most curves": (text(A), text(A.drop(columns=["RHOB", "NPHI", "DT"]))),
}


@pytest.mark.parametrize("case", SHRUNK)
def test_a_file_that_shrinks_leaves_the_last_good_wells(project, again, case):
    project.write("logs/a.csv", SHRUNK[case][0])
    again()
    project.write("logs/a.csv", SHRUNK[case][1])
    assert_kept_until_pruned(project, again, "a.csv")


@pytest.mark.usefixtures("small_blocks")
def test_a_split_table_that_shrinks(project, again):
    project.write("logs/a.csv", SIX)
    again()
    project.write("logs/a.csv", lines(SIX, 700))
    assert_kept_until_pruned(project, again, "a.csv")


@pytest.mark.parametrize(("kind", "heading"), [("labels", "lith"), ("tops", "formation")])
@pytest.mark.parametrize("cut", [lambda t: lines(t, 11), lambda t: lines(t, 15), lambda t: t[:-2]])
def test_labels_and_tops_that_shrink(project, again, kind, heading, cut):
    project.write("logs/a.csv", text(A, logs("B")))
    project.write("beds.csv", beds("AB", heading))
    again(inputs={"path": "logs"}, **{kind: {"path": "beds.csv"}})
    project.write("beds.csv", cut(beds("AB", heading)))
    assert_kept_until_pruned(project, again, "beds.csv")


@pytest.mark.parametrize("cut", [lines(text(A), 60), lines(text(A), 60)[:-4], lines(text(A), 150)])
def test_a_file_that_is_renamed_and_cut(project, again, cut):
    old = project.write("logs/a.csv", text(A))
    again()
    old.unlink()
    project.write("logs/b.csv", cut)
    assert_kept_until_pruned(project, again, "a.csv")


def test_the_whole_file_ends_the_problem_and_waiting_takes_no_worker(project, monkeypatch):
    for content in (SIX, lines(SIX, 300)):
        project.write("logs/a.csv", content)
        project.ingest()
    with monkeypatch.context() as patch:
        patch.setattr(Job, "client", None)
        assert "B has 99 of its 200 rows, C is gone" in only_problem(project.ingest())
    project.write("logs/a.csv", SIX)
    assert (len(pending(job := project.job())), job.problems) == (1, [])
    assert (work(job := project.ingest()), job.problems) == ((1, 0, 0), [])


CORRECTED = {
    "a few rows trimmed": text(A[5:-5]),
    "and no last line end": text(A[:-5]).rstrip(),
    "labels edited": text(A.replace("Limestone", "Lime")).rstrip(),
    "some labels taken off": text(A.assign(LITH=A["LITH"].mask(A.index < 20))),
    "one curve removed": text(A.drop(columns="DT")),
    "depths corrected": text(A.assign(depth=A["depth"] + 300)),
    "the well renamed": text(A.assign(well="A-1")),
}


@pytest.mark.parametrize("name", ["a.csv", "a_v2.csv"])
@pytest.mark.parametrize("case", CORRECTED)
def test_a_correction_gives_what_a_new_store_would(project, again, case, name):
    old = project.write("logs/a.csv", text(A))
    again()
    old.unlink()
    project.write(f"logs/{name}", CORRECTED[case])
    is_another_well = (case, name) == ("the well renamed", "a_v2.csv")
    assert again(prune=is_another_well).problems == again().problems == []
    corrected = project.wells()
    project.ingest(store="new")
    pd.testing.assert_frame_equal(corrected, project.wells())


def test_wells_may_be_renamed_in_a_table_or_move_to_another(project, again):
    project.write("logs/a.csv", SIX)
    again()
    project.write("logs/a.csv", text(A.assign(well="Z"), logs("B")))
    project.write("logs/b.csv", text(*(logs(well)[:-1] for well in "CDEF")))
    assert again().problems == []
    assert "".join(well for _, well in project.well_keys()) == "BCDEFZ"


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize(
    "own",
    [
        {"inputs": {"path": "logs"}},
        {"inputs": {"path": "logs", "ignore": ["RHOB", "NPHI", "DT"]}},
        {"curves": ["GR"]},
    ],
)
def test_a_loss_by_the_users_settings_is_taken(project, again, own, is_edited):
    project.write("logs/a.csv", text(A))
    again()
    before = project.wells().count().sum()
    project.write("logs/a.csv", text(A[1:] if is_edited else A))
    assert again(**own).problems == []
    assert project.wells().count().sum() <= before - 200


def test_a_loss_by_a_newer_reader_is_taken(project, monkeypatch):
    def half(*args, whole=read.read_runs):
        contents = whole(*args)
        del contents.runs[3:]
        return contents

    project.write("logs/a.csv", SIX)
    project.ingest()
    monkeypatch.setattr(settings, "_reader_version", lambda: "newer")
    monkeypatch.setattr(read, "read_runs", half)
    ingest(job := DriverOnly(project.job().config))
    assert (work(job), job.problems) == ((1, 0, 3), [])


def test_a_new_file_replaces_only_the_run_that_it_covers(project, again):
    upper = project.write("logs/a1.csv", text(A))
    lower = project.write("logs/a2.csv", text(logs(top=2000, seed=1)))
    again()
    upper.unlink()
    project.write("logs/a1_v2.csv", text(logs(top=1030.2, seed=2)))
    assert again().problems == []
    assert (len(project.wells()), project.wells()["depth"].min()) == (400, 1030.2)
    lower.unlink()
    project.write("logs/sonic.csv", text(logs(top=2000, seed=1)[["well", "depth", "DT"]]))
    assert "a2.csv: it has vanished" in only_problem(again())
    assert project.wells()["GR"].count() == 400


def test_namesakes_whose_logs_contradict_each_other_are_not_spliced(project, again):
    project.write("logs/north.csv", text(A))
    again()
    project.write("logs/south.csv", text(logs(top=1020, seed=1)))
    for prune in (False, True):
        assert "contradict each other" in only_problem(again(prune=prune))
        assert len(project.wells()) == 200
    assert again(inputs={"path": "logs", "well_from": "file"}).problems == []
    assert [well for _, well in project.well_keys()] == ["north", "south"]


def test_removing_a_contradicting_file_ends_the_problem(project):
    project.write("logs/north.csv", text(A))
    project.ingest()
    south = project.write("logs/south.csv", text(logs(top=1065, seed=1)))
    assert "contradict each other" in only_problem(project.ingest())
    south.unlink()
    assert (project.ingest().problems, len(project.wells())) == ([], 200)


@pytest.mark.parametrize("share", [0.7, 1])
def test_a_well_of_a_released_store_is_replaced_only_by_a_whole_file(project, share):
    shutil.copytree(Path(__file__).parents[1] / "stored/format-1/out", project.folder / "out")
    well = project.wells().query("well == 'A1'").dropna(axis=1, how="all").drop(columns="padding")
    project.write("logs/a.csv", text(well[: int(share * len(well))].assign(GR=well["GR"] + 1)))
    job = project.ingest(inputs={"path": "logs", "label": "label"})
    assert any("gives less" in problem.reason for problem in job.problems) == (share < 1)
    expected = well["GR"] + (share == 1)
    np.testing.assert_allclose(project.wells().query("well == 'A1'")["GR"], expected, rtol=1e-6)


def test_runs_that_differ_in_calibration_or_at_their_ends_are_spliced(project):
    project.write("logs/main.csv", text(A))
    project.write("logs/repeat.csv", text(A[50:150].assign(GR=A["GR"] + 15, DT=A["DT"] * 1.1)))
    project.write("logs/lower.csv", text(logs(top=1085, seed=1)))
    assert not any(problem.left_out for problem in project.ingest().problems)
    assert len(project.wells()) == 370
