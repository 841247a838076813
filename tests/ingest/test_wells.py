"""Splicing, identity, labels and tops, through the whole stage."""

import numpy as np
import pyarrow as pa
import pytest

from lithodask.ingest import file_records
from lithodask.ingest.runs.table import Notes
from lithodask.ingest.splice import splice
from lithodask.store.wells import well_schema
from lithodask.wells.identity import Identity, name_wells
from tests.ingest.samples import CURVES, NAN, assert_columns, las, log, logs_las


def gamma(depths, unit="M", well="WELL. A :"):
    rows = "".join(f"{depth} {40 + n}\n" for n, depth in enumerate(depths))
    return las(rows, f"DEPT.{unit} GR.GAPI", well)


def column(frame, name, well=None):
    values = frame[name] if well is None else frame[name][frame["well"] == well]
    return values.astype(object).where(values.notna(), None).tolist()


def reasons(job, left_out):
    return " | ".join(p.reason for p in job.problems if p.left_out == left_out)


def test_runs_on_different_grids():
    first = pa.table({"depth": [10.0, 11, 12, 20, 21], "GR": [40, NAN, 42, 43, 44]})
    depth = np.array([10.5, 11.5, 12.5, 13.5, 14.5, 30])
    second = pa.table({"depth": depth, "GR": depth + 50, "DT": depth * 2, "label": list("abcdef")})
    assert_columns(
        splice([first, second], notes := Notes()),
        {
            "depth": [10, 11, 12, 12.5, 13.5, 14.5, 20, 21, 30],
            "base": [NAN] * 9,
            "GR": [40, 61, 42, 62.5, 63.5, 64.5, 43, 44, 80],
            "DT": [NAN, 22, 24, 25, 27, 29, NAN, NAN, 60],
            "label": [None, None, None, "c", "d", "e", None, None, "f"],
        },
    )
    assert notes.lines(warnings_only=True) == [
        "samples where its runs disagree on GR, the first run's value kept: 1"
    ]


@pytest.mark.parametrize(
    "expected",
    [
        {
            Identity("F", "A", "1"): ("F", "A [1]"),
            Identity("F", "A", "2"): ("F", "A [2]"),
            Identity("F", "A"): ("F", "A"),
        },
        {
            Identity("F", "A", "42383347460000"): ("F", "A"),
            Identity("F", "A", "", "42-383-34746"): ("F", "A"),
        },
        {
            Identity("F", "A", "4200000001"): ("F", "A [4200000001]"),
            Identity("F", "A", "", "4200000002"): ("F", "A [4200000002]"),
        },
        {
            Identity("F", "A", "U", "1"): ("F", "A [U 1]"),
            Identity("F", "A", "U", "2"): ("F", "A [U 2]"),
        },
        {
            Identity("F", "A", "1"): ("F", "A"),
            Identity("", "A"): ("F", "A"),
            Identity("", "a"): ("default", "a"),
        },
        {Identity("F", "A", "1"): ("F", "A"), Identity("", "A", "2"): ("default", "A")},
    ],
)
def test_which_runs_are_one_well(expected):
    assert name_wells(expected) == name_wells(reversed(expected)) == expected


def test_files_are_spliced_by_entry_then_by_length(project):
    project.write("logs/a.las", gamma([2, 3]))
    project.write("logs/b.las", gamma([1, 2, 3]))
    project.write("best.las", gamma([3, 4]))
    job = project.ingest(inputs=[{"path": "best.las"}, {"path": "logs"}])
    assert column(project.wells(), "GR") == [40, 41, 40, 41]
    assert "best.las" in file_records(job.store)[1].notes[-1].partition(",")[0]


def test_stored_columns_and_record(project):
    rows = "".join(
        f"{n} {min(n, 3)} 2.3 8.5 {'-999.25' if n % 2 else n} Sand\n" for n in range(1, 9)
    )
    header = "WELL. 007 :\nFLD. Elm :\nUWI. U-7 :\nY. 55.5 :"
    project.write("logs/a.las", las(rows, "DEPT.FT GR.GAPI RHOB.G/CC CALI.IN X. LITH.", header))
    inputs = {"path": "logs", "label": "LITH"}
    job = project.ingest(inputs=inputs, features={"coordinates": ["x", "y"]})
    table = job.store.wells.read(("Elm", "007"))
    assert table.schema == well_schema(CURVES)
    assert table["padding"].to_pylist() == [False] * 2 + [True] * 6
    assert table["well_x"].to_pylist() == pytest.approx([2, 2, 3, 4, 5, 6, 7, 8])
    assert table["well_y"].to_pylist() == [55.5] * 8
    record = job.store.wells.scan().entries["Elm", "007"].record
    assert (record.labels, record.identifiers) == ({"Sand": 8}, {"uwi": "U-7"})
    assert (record.depth_unit, record.metres_per_unit) == ("ft", 0.3048)
    assert record.readings == {"GR": 8, "RHOB": 8, "CALI": 8}
    assert set(record.digests) == {
        "label",
        "depth",
        "padding",
        "bad_hole",
        "well_x",
        "well_y",
        *record.readings,
    }


def test_label_intervals(project):
    project.write("logs/a.las", gamma(range(10, 18)))
    project.write(
        "logs/core.csv",
        "Well,From,To,Lithology\nA,10,12, Shale \nA,11,12,Shale\nA,13,16,Sand\nA,15,17,Coal\n"
        "A,50,60,Sand\nA,17,17,Sand\na,10,11,Sand\nZ,1,2,Sand\n",
    )
    for _ in range(2):
        job = project.ingest(labels={"path": "logs/core.csv"})
        assert not reasons(job, left_out=True)
        for part in (
            "a (is it 'A'?), Z",
            "overlap, first at 15 m: 1",
            "of 10 to 17 m: 1",
            "no base",
        ):
            assert part in reasons(job, left_out=False)
    expected = ["Shale", "Shale", None, "Sand", "Sand", None, "Coal", None]
    assert column(project.wells(), "label") == expected


def test_tables_match_by_number_and_take_their_wells_depth_unit(project):
    project.write("logs/1.las", gamma([100, 101, 102], "FT", "WELL. A :\nAPI. 42-383-34746 :"))
    project.write("logs/2.las", gamma([100, 101, 102], "M", "WELL. A :\nAPI. 42-383-00001 :"))
    project.write("core.csv", "well,top,base,lith\n42383347460000,101,102,Sand\nA,0,999,Coal\n")
    project.write("metric.csv", "api,top (m),base,lith\n4238334746,31.0896,40,Marl\n")
    project.write("tops.csv", "uwi,form,depth\n4238300001,Lower,102\n4238300001,Upper,100.5\n")
    labels = [{"path": "core.csv"}, {"path": "metric.csv"}]
    job = project.ingest(labels=labels, tops={"path": "tops.csv"})
    wells = project.wells()
    assert column(wells, "label", "A [42-383-34746]") == [None, "Sand", "Marl"]
    assert column(wells, "label", "A [42-383-00001]") == [None] * 3
    assert column(wells, "formation", "A [42-383-00001]") == [None, "Upper", "Lower"]
    assert "its 1 rows for A are not used: they could mean" in reasons(job, left_out=True)


def test_labels_in_a_file_of_their_own(project):
    project.write("logs/a.las", gamma([1, 2, 3]))
    project.write(
        "logs/a-core.las", las("1.6 Sand\n2.1 Coal\n2.6 Sand\n", "DEPT.M LITH.", "WELL. A :")
    )
    project.write("logs/b-core.las", las("1 Sand\n", "DEPT.M LITH.", "WELL. B :"))
    job = project.ingest(inputs={"path": "logs", "label": "LITH"})
    assert column(project.wells(), "label") == [None, "Coal", None]
    (problem,) = job.problems
    assert problem.subject.endswith("b-core.las")
    assert "well B of field default has no reading of any of GR" in problem.reason


def test_misspelt_settings_are_reported(project):
    project.write("logs/a.las", gamma([1, 2]))
    job = project.ingest(
        inputs={"path": "logs", "label": "LIHT", "units": {"DPT": "ft"}, "columns": {"VSH": "Z"}}
    )
    assert "`label` names 'LIHT'" in reasons(job, left_out=False)
    assert "`columns` has the key 'VSH'" in reasons(job, left_out=False)
    assert "`units` names 'DPT'" in reasons(job, left_out=False)


@pytest.mark.parametrize(("well_from", "wells"), [("folder", ["W1", "W2"]), ("file", ["logs"])])
def test_nameless_files_of_one_name_wait_to_be_told_apart(project, well_from, wells):
    project.write("logs/W1/logs.csv", "depth,GR\n1,40\n2,41\n")
    project.write("logs/copy/logs.csv", "depth,GR\n1,40\n2,41\n")
    assert not reasons(project.ingest(), left_out=True)
    (project.folder / "logs/copy/logs.csv").unlink()
    project.write("logs/W2/logs.csv", "depth,GR\n7,90\n8,91\n")
    assert "`well_from: folder`" in reasons(project.ingest(), left_out=True)
    assert column(project.wells(), "GR") == [40, 41]
    job = project.ingest(prune=True, inputs={"path": "logs", "well_from": well_from})
    assert not reasons(job, left_out=True)
    assert sorted(set(project.wells()["well"])) == wells
    assert sorted(column(project.wells(), "GR")) == [40, 41, 90, 91]


def test_files_that_name_their_well_or_differ_in_curves_are_spliced(project):
    project.write("logs/gamma/B.csv", "depth,GR\n1,40\n2,41\n")
    project.write("logs/sonic/B.csv", "depth,DT\n1,90\n2,91\n")
    project.write("logs/upper/A.las", gamma([1, 2]))
    project.write("logs/lower/A.las", gamma([3, 4]))
    assert not reasons(project.ingest(), left_out=True)
    assert project.wells().groupby("well").size().to_dict() == {"A": 4, "B": 2}


def test_the_header_is_kept_with_the_well(project):
    header = "COMP. Elm Oil : Company\nLOC. : Location\nDATE. 2020-08-09 20:01 : Date {HH:mm}"
    logs = {"GR.GAPI": log("GR")}
    project.write("logs/a.las", logs_las(logs, header=header, parameters="EKB.FT 82 : KB\nRM. 2 :"))
    project.write("logs/b.las", logs_las(logs, start=1600, header="COMP. Oak :\nCTRY. NO :"))
    (entry,) = project.ingest().store.wells.scan().entries.values()
    assert entry.record.header == {
        "WELL": ["", "A", "Well"],
        "COMP": ["", "Elm Oil", "Company"],
        "DATE": ["", "2020-08-09 20:01", "Date {HH:mm}"],
        "EKB": ["FT", "82", "KB"],
        "CTRY": ["", "NO", ""],
    }
