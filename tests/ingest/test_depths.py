"""Kinds of depth, and the levels of tops."""

import numpy as np
import pytest

from tests.ingest.samples import log, logs_las, only_run, problems

GR = {"GR.GAPI": log("GR", rows=6)}
MD, TVD = 1500 + np.arange(6) / 2, 1400 + np.arange(6) / 4


def texts(project, name):
    return [text if isinstance(text, str) else None for text in project.wells()[name]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("TVD.M", "MD.M"),
        ("TVDSS.M", "DEPT.M"),
        ("DEPT.M : True vertical depth", "MD.M : Measured depth"),
        ("DEPTH.M : TVD", "DMEA.M"),
        ("TVDRKB.M", "MDRKB.M"),
    ],
)
def test_measured_depth_is_preferred(first, second):
    run = only_run(logs_las({first: TVD, **GR, second: MD}, depth=None))
    assert (run.samples["depth"].to_pylist(), run.depth_kind) == (list(MD), "MD")


def test_the_index_may_come_last():
    assert only_run(logs_las(GR | {"DEPT.M": MD}, depth=None)).samples["depth"].to_pylist() == [*MD]


@pytest.mark.parametrize("step", [0.5, -0.5])
def test_depths_that_are_negative_downwards(step):
    run = only_run(logs_las(GR, start=-1500, step=step))
    depth = 1500 - step * np.arange(6)
    assert run.samples["depth"].to_pylist() == sorted(depth)
    np.testing.assert_allclose(run.samples["GR"], GR["GR.GAPI"][np.argsort(depth)], rtol=1e-6)


@pytest.mark.parametrize("vertical", ["TVD.M", "DEPT.M : True Vertical Depth", "TVDSS.M"])
def test_kinds_of_depth_are_never_spliced(project, vertical):
    project.write("logs/tvd.las", logs_las({"RHOB.G/CC": log("RHOB")}, vertical, 1499))
    job = project.ingest()
    assert job.store.wells.scan().entries["default", "A"].record.depth_kind.startswith("TVD")
    project.write("logs/md.las", logs_las(GR))
    job = project.ingest()
    assert "tvd.las: well A: its depths are TVD" in problems(job)
    assert job.store.wells.scan().entries["default", "A"].record.depth_kind == "MD"
    assert project.wells()["RHOB"].isna().all()
    for mend, rows in (({"depth_kind": "md"}, 40), ({"skip": True}, 6)):
        assert not project.ingest(inputs={"path": "logs", "files": {"tvd.las": mend}}).problems
        assert len(project.wells()) == rows


@pytest.mark.parametrize("table", ["well,surface,TVD\nA,Tor,1501", "well,surface,top\nA,Tor,-1501"])
def test_vertical_tops_are_not_laid_on_measured_depths(project, table):
    project.write("logs/a.las", logs_las(GR))
    project.write("tops.csv", table)
    assert "set `depth_kind: MD`" in problems(project.ingest(tops={"path": "tops.csv"}))
    assert texts(project, "formation") == [None] * 6
    assert not project.ingest(tops={"path": "tops.csv", "depth_kind": "MD"}).problems
    assert texts(project, "formation") == [None] * 2 + ["Tor"] * 4


@pytest.mark.parametrize(
    ("group", "upper", "lower"),
    [
        ("VIKING GP. Top", "Draupne Fm. Top", "Heather Fm. Top"),
        ("Viking Group", "Draupne", "Heather"),
        ("VIKING", "Draupne", "Heather"),
        ("Viking", "Draupne Formation", "Heather Formation"),
        ("Grupo Neuquén", "Fm. Anacleto", "Fm. Portezuelo"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_group_and_a_formation_share_a_top(project, group, upper, lower, order):
    project.write("logs/a.las", logs_las(GR))
    rows = [f"A,{group},1500.5", f"A,{upper},1500.5", f"A,{lower},1502"][::order]
    project.write("tops.csv", "\n".join(["well,Surface,MD", *rows]))
    assert not project.ingest(tops={"path": "tops.csv"}).problems
    assert texts(project, "formation") == [None, *[upper] * 3, *[lower] * 2]
    assert texts(project, "formation_group") == [None, *[group] * 5]


@pytest.mark.parametrize(
    "table",
    [
        "Well,Group,Formation,Top\nA,Chalk,Tor,1500\nA,Chalk,Hod,1501\n",
        "Well,Name,Level,Top\nA,Tor,Formation,1500\nA,Chalk,Group,1500\nA,Hod,FORMATION,1501\n",
        "wlbName,lsuTopDepth,lsuBottomDepth,lsuName,lsuLevel\nA,1500,1501,Tor,FORMATION\n"
        "A,1500,1600,Chalk,GROUP\nA,1501,1600,Hod,FORMATION\n",
    ],
)
def test_a_column_gives_the_group_or_the_level(project, table):
    project.write("logs/a.las", logs_las(GR))
    project.write("tops.csv", table)
    assert not project.ingest(tops={"path": "tops.csv"}).problems
    assert texts(project, "formation") == ["Tor"] * 2 + ["Hod"] * 4
    assert texts(project, "formation_group") == ["Chalk"] * 6


def test_petrels_well_tops(project):
    project.write("logs/a.las", logs_las(GR, well="A 1"))
    project.write(
        "tops",
        "# Petrel well tops\n# Unit in X and Y direction: m\n# Unit in depth: ft\nVERSION 2\n"
        "BEGIN HEADER\nX\nY\nZ\nTWT picked\nMD\nType\nSurface\nWell\nInterpreter\n"
        "FLOAT,Dip angle\nEND HEADER\n"
        '4500.1 6700.2 -4800 -999 4924 Horizon "Top Tor" "A 1" "" -999\n',
    )
    assert not project.ingest(tops={"path": "tops"}).problems
    assert texts(project, "formation") == [None] * 2 + ["Top Tor"] * 4


def test_a_column_of_the_logs_gives_the_formation(project):
    project.write("logs/a.csv", "depth,GR,Strat,GRP\n1,40,Tor,Chalk\n2,50,Hod,Chalk\n")
    columns = {"formation": "strat", "formation_group": "GRP"}
    assert not project.ingest(inputs={"path": "logs", "columns": columns}).problems
    assert texts(project, "formation") == ["Tor", "Hod"]
    assert texts(project, "formation_group") == ["Chalk"] * 2


def test_labels_that_differ_by_case_stay_apart(project):
    project.write("logs/a.csv", "well,depth,GR,L\nA,1,40,SH\nA,2,50,Sh\nA,3,60,SH\nA,4,70,\n")
    project.write("logs/b.csv", "well,depth,GR,L\nA,1,40,Sh\n")
    project.write("core.csv", "well,top,base,lith\nA,3,4,Sh\nA,4,5,SH\nA,4,5,Sh\n")
    job = project.ingest(inputs={"path": "logs", "label": "L"}, labels={"path": "core.csv"})
    assert texts(project, "label") == ["SH", "Sh", "Sh", None]
    for note in ("runs disagree on label", "overrules the file's label", "labels overlap"):
        assert note in problems(job, left_out=False)
