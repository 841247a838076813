"""Only what is stale is done, and nothing is lost."""

import itertools
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from fsspec.implementations.local import LocalFileSystem

from lithodask.errors import Failure
from lithodask.ingest import file_records, ingest, pending
from lithodask.job import Job
from lithodask.store.files import Folder
from tests.ingest.samples import ROWS, las

A, B = ("default", "A"), ("default", "B")


def well(name, rows=ROWS):
    return las(rows, well=f"WELL. {name} :")


@pytest.fixture
def two(project):
    project.write("logs/a.las", well("A"))
    project.write("logs/b.las", well("B"))
    assert project.ingest().counts["wells_written"] == 2
    return project


def work(job):
    return tuple(job.counts[name] for name in ("files_read", "wells_written", "wells_removed"))


def only_problem(job):
    (problem,) = job.problems
    assert problem.left_out
    return f"{problem.subject}: {problem.reason}"


def test_nothing_to_do_writes_nothing_and_loads_no_heavy_library(two):
    before = two.job().store.folder.stamps("")
    script = f"""
import sys
from lithodask.config.load import check_config
from lithodask.ingest import ingest, pending
from lithodask.job import Job
job = Job(check_config({two.settings!r}, {str(two.folder)!r}))
ingest(job)
print(pending(job), [m for m in ("pandas", "distributed", "lasio", "sklearn") if m in sys.modules])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[] []\n", done.stderr
    assert two.job().store.folder.stamps("") == before


def test_pending_needs_no_store(project):
    path = project.write("logs/a.las", well("A"))
    assert project.pending() == [(str(path), "not read yet")]
    assert not (project.folder / "out").exists()


def test_pending_gives_the_standing_problems_and_the_wells_to_rebuild(two):
    bad = two.write("logs/c.las", "no log")
    two.ingest()
    two.job().store.wells.remove(A)
    assert pending(job := two.job()) == [("well A of field default", "its file is damaged or gone")]
    assert only_problem(job).startswith(f"{bad}: it is not a LAS file")
    two.job().store.folder.remove("state/files.json")
    assert len(pending(job := two.job())) == 3
    assert job.problems == []


def test_touching_copying_and_renaming_change_nothing(two):
    before = two.stamps()
    two.write("logs/a.las", well("A").replace("\n", "\r\n"))
    two.write("logs/a copy.las", well("A"))
    (two.folder / "logs/b.las").rename(two.folder / "logs/renamed.las")
    job = two.ingest()
    assert (work(job), job.problems, two.stamps()) == ((3, 0, 0), [], before)
    (two.folder / "logs/a copy.las").unlink()
    job = two.ingest()
    assert (work(job), job.problems, two.pending()) == ((0, 0, 0), [], [])


def test_a_changed_file_rewrites_only_its_well(two):
    digests = two.job().store.wells.scan().entries[A].record.digests
    path = two.write("logs/a.las", well("A", ROWS.replace("40.5", "41.5")))
    assert two.pending() == [(str(path), "changed")]
    job = two.ingest()
    assert work(job) == (1, 1, 0)
    now = job.store.wells.scan().entries[A].record.digests
    assert [name for name in digests if digests[name] != now[name]] == ["GR"]
    assert job.store.folder.stamps("state/pieces") == {}


def test_changed_labels_rewrite_only_their_wells(two):
    two.write("core.csv", "well,top,base,lith\nA,0,2000,Sand\nB,0,2000,Sand\n")
    assert work(two.ingest(labels={"path": "core.csv"})) == (1, 2, 0)
    core = two.write("core.csv", "well,top,base,lith\nA,0,2000,Sand\nB,0,2000,Coal\n")
    assert work(two.ingest()) == (1, 1, 0)
    core.unlink()
    assert "has vanished" in two.ingest().problems[-1].reason
    assert set(two.wells()["label"]) == {"Sand", "Coal"}
    assert two.ingest(labels=[]).problems == []
    assert two.wells()["label"].isna().all()


def test_settings_read_again_only_the_files_that_they_bear_on(two):
    two.write("logs/c.las", las("1 60 80\n", "DEPT.M GR.GAPI SLOW.", "WELL. C :"))
    two.ingest()
    assert work(two.ingest(aliases={"DT": "SLOW"})) == (1, 1, 0)
    assert work(two.ingest(inputs={"path": "logs", "units": {"SLOW": "us/ft"}})) == (1, 0, 0)
    assert work(two.ingest(seed=5, fields={"other": {"curves": ["GR"]}})) == (0, 0, 0)


@pytest.mark.parametrize("lose_state", [False, True])
def test_a_vanished_input_keeps_its_well_until_pruned(two, lose_state):
    (two.folder / "logs/b.las").unlink()
    if lose_state:
        shutil.rmtree(two.folder / "out/state")
    for curves in (["GR", "RHOB"], ["RHOB", "GR", "SP"]):
        assert "b.las: it has vanished" in only_problem(two.ingest(curves=curves))
        for key in (A, B):
            table = two.job().store.wells.read(key)
            assert table.column_names[5 : table.column_names.index("padding")] == curves
            assert table["GR"].to_pylist() == [40.5, 55.5, 90.5]
    job = two.ingest(prune=True)
    assert (work(job), job.problems, two.well_keys()) == ((0, 0, 1), [], [A])


@pytest.mark.parametrize("lose_state", [False, True])
def test_a_file_that_turns_bad_leaves_the_last_good_well(two, lose_state):
    before = two.stamps()
    two.write("logs/b.las", well("B")[:-6])
    if lose_state:
        shutil.rmtree(two.folder / "out/state")
    assert "b.las: line 14 has 2 values" in only_problem(two.ingest())
    job = two.ingest(prune=True)
    assert "b.las: line 14 has 2 values" in only_problem(job)
    assert (work(job), two.stamps()) == ((0, 0, 0), before)
    assert [bool(record.refused) for record in file_records(job.store)] == [False, True]
    two.write("logs/b.las", well("B"))
    assert two.ingest().problems == []


def test_a_well_that_turns_bad_in_a_table_is_kept_and_one_that_leaves_can_be_pruned(project):
    project.write("logs/all.csv", "well,depth,RHOB\nA,1,2.25\nB,1,2.25\nC,1,2.25\n")
    project.ingest()
    project.write("logs/all.csv", "well,depth,RHOB\nA,1,2.5\nB,1,25\n")
    problem = only_problem(project.ingest(prune=True))
    assert "all.csv: well B: " in problem and "RHOB has no unit" in problem
    assert dict(project.wells()[["well", "RHOB"]].to_numpy()) == {"A": 2.5, "B": 2.25}


def test_a_vanished_run_stays_in_its_well(two):
    deeper = two.write("logs/a2.las", well("A", "1300 60 2.5\n"))
    two.ingest()
    deeper.unlink()
    two.write("logs/a.las", well("A", "1200 41 2.5\n"))
    two.ingest()
    assert two.job().store.wells.read(A)["GR"].to_pylist() == [41, 60]
    two.ingest(prune=True)
    assert two.job().store.wells.read(A)["GR"].to_pylist() == [41]


def test_a_failure_that_is_not_the_files_is_tried_again(project, monkeypatch):
    project.write("logs/a.las", well("A"))
    with monkeypatch.context() as patch:
        patch.setattr(
            Job,
            "for_each",
            lambda _, step, task, items, *shared: [(items[0], Failure("timed out"))],
        )
        assert "a.las: timed out" in only_problem(project.ingest())
    assert work(project.ingest()) == (1, 1, 0)


@pytest.mark.parametrize("damaged", ["wells", "state", "wells state/pieces", "wells state"])
def test_damage_is_repaired(two, damaged):
    before, folder = two.wells(), two.job().store.folder
    for name in (name for prefix in damaged.split() for name in folder.stamps(prefix)):
        data = bytearray(folder.read(name))
        data[len(data) // 4 : len(data) // 2] = b"7" * (len(data) // 2 - len(data) // 4)
        folder.write(name, bytes(data[:-3]) if "parquet" in name else bytes(data))
    job = two.ingest()
    assert job.counts["wells_written"] == 2 * ("wells" in damaged)
    pd.testing.assert_frame_equal(two.wells(), before)
    noted = {problem.subject for problem in job.problems}
    assert ("well A of field default" in noted) == ("wells" in damaged)
    assert ("state/files.json" in noted) == ("state" in damaged.split())
    assert not any(problem.left_out for problem in job.problems)
    assert two.ingest().problems == []


def test_a_change_of_ctime_alone_costs_a_digest_and_hides_no_edit(two):
    before = two.job().store.folder.stamps("wells")
    time.sleep(0.02)
    for path in two.folder.rglob("*.*"):
        path.chmod(0o660)
    assert two.pending() == []
    assert (work(two.ingest()), two.stamps()) == ((0, 0, 0), before)
    was = (two.folder / "logs/a.las").stat()
    time.sleep(0.02)
    path = two.write("logs/a.las", well("A", ROWS.replace("40.5", "41.5")))
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert work(two.ingest()) == (1, 1, 0)


@pytest.mark.parametrize("key", ["etag", "last_modified", "unheard_of"])
def test_an_edit_of_the_same_size_is_seen_on_any_file_system(project, monkeypatch, key):
    def info(fs, path, whole=LocalFileSystem.info, **options):
        found = whole(fs, path, **options)
        if not found["name"].endswith(".las"):
            return found
        return {name: found[name] for name in ("name", "size", "type")} | {key: found["mtime"]}

    monkeypatch.setattr(LocalFileSystem, "info", info)
    project.write("logs/a.las", well("A"))
    project.ingest()
    assert work(project.ingest()) == (0, 0, 0)
    project.write("logs/a.las", well("A", ROWS.replace("40.5", "41.5")))
    assert work(project.ingest()) == (1, 1, 0)
    assert project.wells()["GR"][0] == 41.5


def test_a_stale_listing_of_the_store_changes_nothing(two, monkeypatch):
    def find(fs, path, whole=LocalFileSystem.find, **options):
        found = whole(fs, path, **options)
        if path.endswith("/wells"):
            name, info = found.popitem()
            found[name.replace("/w-", "/w-gone")] = info
        return found

    monkeypatch.setattr(LocalFileSystem, "find", find)
    job = two.ingest()
    assert (work(job), job.problems, two.well_keys()) == ((0, 0, 0), [], [A, B])


@pytest.mark.parametrize("lose_state", [False, True])
def test_a_refused_file_that_vanishes_is_said_to_be_kept_until_pruned(two, lose_state):
    path = two.write("logs/b.las", "nonsense")
    if lose_state:
        shutil.rmtree(two.folder / "out/state")
    assert "is kept and still used" in only_problem(two.ingest())
    path.unlink()
    job = two.ingest()
    assert "what it gave of B is kept until --prune, and is still used" in only_problem(job)
    assert (job.counts["files_refused"], two.well_keys()) == (0, [A, B])
    assert (two.ingest(prune=True).problems, two.well_keys()) == ([], [A])


@pytest.mark.parametrize("lose_state", [False, True])
@pytest.mark.parametrize("is_empty", [False, True])
def test_pruning_spares_an_input_that_may_not_be_mounted(two, is_empty, lose_state):
    two.write("share/c.las", well("C"))
    two.write("cores/core.csv", "well,top,base,lith\nA,0,2000,Sand\n")
    two.ingest(inputs=[{"path": "logs"}, {"path": "share"}], labels={"path": "cores/*.csv"})
    for name in ("share", "cores", *["out/state"] * lose_state):
        shutil.rmtree(two.folder / name)
    if is_empty:
        (two.folder / "share").mkdir()
    (two.folder / "logs/b.las").unlink()
    job = two.ingest(prune=True)
    assert str(two.folder / "share") in [p.subject for p in job.problems if p.left_out]
    assert two.well_keys() == [A, ("default", "C")]
    assert set(two.wells()["label"].dropna()) == {"Sand"}
    assert two.ingest(prune=True, inputs={"path": "logs"}, labels=[]).problems == []
    assert two.well_keys() == [A]


def test_a_damaged_well_with_no_source_is_named(two):
    store = two.job().store
    (two.folder / "logs/b.las").unlink()
    store.folder.write(store.wells.file(B), b"noise")
    store.folder.clear("state/pieces")
    for _ in range(2):
        assert any("cannot be rebuilt" in problem.reason for problem in two.ingest().problems)
    assert two.ingest(prune=True).problems == []
    assert set(two.wells()["well"]) == {"A"}


class Killed(BaseException):
    pass


class DriverOnly(Job):
    def for_each(self, step, function, items, *shared):
        return ((item, function(item, *shared)) for item in items)


def test_a_kill_at_any_write_never_duplicates_or_loses_a_well(two, monkeypatch):
    """Both wells move to another field, one of them under a new file name."""
    shutil.copytree(two.folder / "out", two.folder / "before")
    (two.folder / "logs/b.las").rename(two.folder / "logs/c.las")
    two.settings["inputs"] = {"path": "logs", "field": "new"}
    for survived in itertools.count():
        shutil.rmtree(two.folder / "out")
        shutil.copytree(two.folder / "before", two.folder / "out")
        job, steps = DriverOnly(two.job().config), itertools.count()

        def dying(action, steps=steps, survived=survived):
            def act(*args, **named):
                if next(steps) >= survived:
                    raise Killed
                action(*args, **named)

            return act

        with monkeypatch.context() as patch:
            patch.setattr(Folder, "write", dying(Folder.write))
            patch.setattr(Folder, "remove", dying(Folder.remove))
            try:
                ingest(job)
                break
            except Killed:
                pass
        names = [name for _, name in two.well_keys()]
        assert len(names) == len(set(names))
        finished = sum(field == "new" for field, _ in two.well_keys())
        ingest(job := DriverOnly(job.config))
        assert (two.well_keys(), job.problems) == ([("new", "A"), ("new", "B")], [])
        assert job.counts["wells_written"] == 2 - finished
    assert survived >= 8


def test_wells_of_the_released_format_gain_the_newer_columns(project):
    shutil.copytree(Path(__file__).parents[1] / "stored/format-1/out", project.folder / "out")
    before = project.wells()
    project.ingest(curves=list(before.columns[5:-4]))
    after = project.wells()
    newer = ("formation_group", "tvd", "tvdss", "bad_hole")
    assert all(after.pop(name).isna().all() for name in newer)
    assert after.equals(before) and project.pending() == []
