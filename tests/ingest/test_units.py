"""Units that a file does not state come from its other curves and from the other wells."""

import shutil

import numpy as np
import pandas as pd
import pytest

from lithodask.errors import ConfigError
from tests.ingest.samples import log, logs_las, only_run, problems

FEET = 0.3048


def sonic(well, mean, unit="", **keys):
    return logs_las({"GR.GAPI": log("GR"), f"DT.{unit}": log("DT", mean)}, well=well, **keys)


def median(project, well, column):
    wells = project.wells()
    return wells[column][wells["well"] == well].median()


def about(value):
    return pytest.approx(value, rel=0.03)


@pytest.mark.parametrize(
    ("density", "neutron", "expected"), [(2.05, 0.5, 150), (2.7, 0.03, 150 * FEET)]
)
def test_the_wells_other_curves_settle_a_sonic(project, density, neutron, expected):
    logs = {"RHOB.": log("RHOB", density), "NPHI.": log("NPHI", neutron), "DT.": log("DT", 150)}
    project.write("logs/a.las", logs_las(logs))
    assert not project.ingest().problems
    assert median(project, "A", "DT") == about(expected)


@pytest.mark.parametrize(("other", "expected"), [(90, 150), (300, 150 * FEET)])
def test_the_other_wells_settle_a_sonic(project, other, expected):
    project.write("logs/a.las", sonic("A", 150))
    assert "fits us/ft and us/m; set `units: {DT: UNIT}`" in problems(project.ingest())
    assert project.wells()["DT"].isna().all() and project.wells()["GR"].notna().all()
    project.write("logs/b.las", sonic("B", other))
    assert not project.ingest().problems
    assert median(project, "A", "DT") == about(expected)


def test_wells_that_disagree_settle_nothing(project):
    for well, mean in {"A": 150, "B": 90, "C": 300}.items():
        project.write(f"logs/{well}.las", sonic(well, mean))
    assert "well A: DT is set aside" in problems(project.ingest())
    inputs = {"path": "logs", "files": {"a.*": {"units": {"DT": "us/m"}}}}
    assert not project.ingest(inputs=inputs).problems
    assert [median(project, well, "DT") for well in "AB"] == about([150 * FEET, 90])


def test_a_tables_own_wells_come_before_other_files(project):
    project.write("logs/a.csv", "WELL,DEPTH,AC\nA,1,250\nB,1,160\n")
    project.write("logs/c.las", sonic("C", 90))
    assert not project.ingest().problems
    assert median(project, "B", "DT") == about(160 * FEET)


@pytest.mark.parametrize("change", ["nothing", "state", "curves", "file", "name"])
def test_a_stored_well_keeps_its_unit(project, change):
    project.write("logs/a.las", sonic("A", 150))
    project.write("logs/b.las", sonic("B", 90))
    project.ingest()
    (project.folder / "logs/b.las").unlink()
    project.ingest(prune=True)
    for well in "CDEF":
        project.write(f"logs/{well}.las", sonic(well, 300))
    if change != "nothing":
        shutil.rmtree(project.folder / "out/state")
    if change == "file":
        project.write("logs/a.las", sonic("A", 151))
    if change == "name":
        (project.folder / "logs/a.las").rename(project.folder / "logs/z.las")
    job = project.ingest(**{"curves": ["DT"]} if change == "curves" else {})
    assert median(project, "A", "DT") == about(150)
    assert not problems(job) and "stays in us/ft" in problems(job, left_out=False)
    assert project.pending() == []
    assert not project.ingest(inputs={"path": "logs", "units": {"DT": "us/m"}}).problems
    assert median(project, "A", "DT") == about(150 * FEET)


def test_a_copy_of_the_stored_wells_reads_the_same(project):
    for well, mean in {"A": 150, "B": 45}.items():
        logs = {"DT.US/F": log("DT", mean), "CALI.IN": log("CALI", 17), "NPHI.%": log("NPHI", 2)}
        project.write(f"logs/{well}.las", logs_las(logs, well=well, header="FLD. Elm :"))
    project.ingest()
    stored = project.wells()
    shutil.copytree(project.folder / "out/wells", project.folder / "copy")
    assert not project.ingest(store="again", inputs={"path": "copy"}).problems
    pd.testing.assert_frame_equal(project.wells(), stored)


US = {"GR.GAPI": log("GR"), "DT.US/F": log("DT"), "CALI.IN": log("CALI")}
GAMMA = {"GR.GAPI": log("GR")}


@pytest.mark.parametrize(
    ("logs", "keys", "metres"),
    [
        (US, {}, FEET),
        (GAMMA, {"header": "STRT.F 1500 :"}, FEET),
        (GAMMA, {"header": "STEP.FT 0.5 :"}, FEET),
        (GAMMA, {"parameters": "EKB.FT 1210 :"}, FEET),
        (GAMMA, {"parameters": "EKB. 1210 ft :"}, FEET),
        (GAMMA, {"parameters": "DUNIT. FT :"}, FEET),
        (GAMMA | {"CALI.IN": log("CALI")}, {"header": "API. 15-191-22591 :"}, FEET),
        (GAMMA, {"start": 12000}, FEET),
        (US, {"step": 0.1524}, 1),
        (US, {"step": 0.1}, 1),
        (US, {"parameters": "TDL.M 2000 :"}, 1),
        (US | {"RHOB.K/M3": log("RHOB", 2350)}, {}, 1),
        (GAMMA, {}, 1),
    ],
)
def test_what_a_file_shows_of_its_depth_unit(project, logs, keys, metres):
    project.write("logs/a.las", logs_las(logs, "DEPT.", **keys))
    assert not problems(project.ingest())
    assert project.wells()["depth"][0] == pytest.approx(keys.get("start", 1500) * metres)


def test_a_title_gives_the_depth_unit():
    assert only_run("Depths in feet\nDEPTH,GR\n1,40\n", "a.csv").depth_unit.name == "ft"


def test_a_description_gives_the_depth_unit():
    assert only_run(logs_las(GAMMA, "DEPT. : Depth in feet")).depth_unit.name == "ft"


@pytest.mark.parametrize("keys", [{"start": 8000}, {"header": "CTRY. USA :"}])
def test_a_great_depth_or_a_us_well_leaves_the_unit_open(keys):
    assert only_run(logs_las(GAMMA, "DEPT.", **keys)).units["depth"].certainty == "open"


def test_a_depth_that_only_points_to_feet_is_asked_about(project):
    project.write("logs/a.las", logs_las(GAMMA | {"CALI.IN": log("CALI")}, "DEPT."))
    project.write("core.csv", "well,top,base,lith\nA,1500,1501,Sand\n")
    job = project.ingest(labels={"path": "core.csv"})
    assert "set `units: {DEPT: ft}` or m" in problems(job) and not project.well_keys()
    assert not project.ingest(inputs={"path": "logs", "units": {"DEPT": "ft"}}).problems
    assert project.wells()["label"].count() == 2


@pytest.mark.parametrize("well", ["A", "B"])
def test_the_wells_other_files_and_the_fields_other_wells_show_feet(project, well):
    project.write("logs/a.las", logs_las(GAMMA, "DEPT."))
    project.write("logs/b.las", logs_las({"RHOB.G/CC": log("RHOB")}, "DEPT.FT", well=well))
    project.write("core.csv", "well,top,base,lith\nA,1500,1501,Sand\n")
    assert not project.ingest(labels={"path": "core.csv"}).problems
    np.testing.assert_allclose(project.wells()["depth"][:40], (1500 + np.arange(40) / 2) * FEET)
    assert project.wells()["label"].count() == 2


def test_feet_in_another_field_only_raise_the_question(project):
    project.write("logs/a.las", logs_las(GAMMA, "DEPT.", header="FLD. Elm :"))
    project.write("logs/b.las", logs_las(GAMMA, "DEPT.FT", well="B", header="FLD. Oak :"))
    assert "a.las: well A: DEPT has no unit" in problems(project.ingest())
    assert project.well_keys() == [("Oak", "B")]


def test_a_stored_depth_stays_and_is_questioned_when_feet_arrive(project):
    project.write("logs/a.las", logs_las(GAMMA, "DEPT."))
    project.ingest()
    project.write("logs/b.las", logs_las(GAMMA, "DEPT.FT", well="B"))
    assert "stays in m, as it was stored, but other logs now point to ft" in problems(
        project.ingest()
    )
    assert project.wells()["depth"][0] == 1500


def test_single_files_have_aliases_of_their_own(project):
    for well in "AB":
        project.write(f"logs/{well}.las", logs_las(GAMMA | {"Q.": log("GR", 30)}, well=well))
    files = {r"logs\B.las": {"aliases": {"GR": "Q"}}}
    assert not project.ingest(inputs={"path": "logs/*.las", "files": files}, curves=["GR"]).problems
    assert [median(project, well, "GR") for well in "AB"] == pytest.approx([75, 30], rel=0.1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"files": {"b.las": {"ignore": "GR"}}}, "`files` names 'b.las'"),
        ({"files": {"a.las": {"units": {"AC": "us/m"}}}}, "`units` names 'AC'"),
        ({"ignore": "SGR"}, "`ignore` names 'SGR'"),
        ({"aliases": {"GR": "GAM9"}}, "`aliases` names 'GAM9'"),
        ({"aliases": {"GX": "GR"}}, "`aliases` has the key 'GX'"),
        ({"columns": {"formation": "Strat"}}, "`columns` names 'Strat'"),
        ({"sheet": "logs"}, "`sheet` is set, but it has no workbook"),
        ({"field": "Elm", "columns": {"field": "WELL"}}, "`field` overrules"),
    ],
)
def test_a_setting_that_does_nothing_is_named(project, settings, message):
    project.write("logs/a.las", logs_las(GAMMA))
    assert message in problems(project.ingest(inputs={"path": "logs", **settings}), left_out=False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"inputs": {"path": "a", "columns": {"dept": "Z"}}}, "did you mean 'depth'"),
        ({"inputs": {"path": "a", "label": "A", "columns": {"label": "B"}}}, "overrules"),
        ({"labels": {"path": "a", "columns": {"formation": "Z"}}}, "unknown key 'formation'"),
        ({"tops": {"path": "a", "columns": {"label": "Z"}}}, "unknown key 'label'"),
        ({"tops": {"path": "a", "aliases": {"GR": "Z"}}}, "has no curves"),
    ],
)
def test_a_setting_that_can_do_nothing_is_refused(project, settings, message):
    with pytest.raises(ConfigError, match=message):
        project.ingest(**settings)
