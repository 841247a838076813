"""Surveys, vertical depths, well heads and coordinates, on synthetic wells."""

import shutil

import numpy as np
import pytest
import yaml
from pyproj import Geod

import lithodask
from lithodask.commands.init import starter_config
from lithodask.ingest.runs.rules import Needs
from lithodask.wells.location import parse_degrees
from lithodask.wells.survey import minimum_curvature
from tests.ingest.samples import log, logs_las, only_run, problems, refusal, workbook
from tests.support import predictions, quick_config, run_config, write_wells

GR = {"GR.GAPI": log("GR")}
DEPTH = 1500 + 0.5 * np.arange(40)
# Vertical to 1000 m, then a circle of 60 degrees in 600 m, towards the east.
RADIUS = 600 / np.radians(60)
STATIONS = [(0, 0, 90), (1000, 0, 90), (1300, 30, 90), (1600, 60, 90)]
TVD = 1000 + RADIUS * np.sin((DEPTH - 1000) / RADIUS)
EAST = RADIUS * (1 - np.cos((DEPTH - 1000) / RADIUS))


def table(header, rows, separator=","):
    return "\n".join([header, *(separator.join(map(str, row)) for row in rows)]) + "\n"


SURVEY = table("MD,INC,AZI", STATIONS)


def test_minimum_curvature_agrees_with_the_textbook_formula():
    random = np.random.default_rng(0)
    depth = np.cumsum(random.uniform(10, 90, 30))
    tilt, bearing = random.uniform(0, 100, 30), random.uniform(0, 360, 30)
    (i1, i2), (a1, a2) = ((np.radians(x[:-1]), np.radians(x[1:])) for x in (tilt, bearing))
    dogleg = np.arccos(np.cos(i2 - i1) - np.sin(i1) * np.sin(i2) * (1 - np.cos(a2 - a1)))
    sums = [
        np.sin(i1) * np.sin(a1) + np.sin(i2) * np.sin(a2),
        np.sin(i1) * np.cos(a1) + np.sin(i2) * np.cos(a2),
        np.cos(i1) + np.cos(i2),
    ]
    expected = np.transpose(sums * (np.diff(depth) * np.tan(dogleg / 2) / dogleg))
    path = minimum_curvature(depth, depth, tilt, bearing)
    np.testing.assert_allclose(np.diff(path, axis=0), expected, atol=1e-8)


PETREL = (
    "# WELL TRACE FROM PETREL\n# WELL NAME:   15/9-A 1\n"
    "# WELL DATUM (KB, Kelly bushing, from MSL): 25.0 (m)\n"
    "# MD AND TVD ARE REFERENCED (=0) AT WELL DATUM AND INCREASE DOWNWARDS\n"
    "# DEPTH (Z, tvd_z) GIVEN IN m-UNITS\n#=====\n   MD   AZIM   INCL\n#=====\n"
    + table("", [(depth, azimuth, tilt) for depth, tilt, azimuth in STATIONS], "  ")[1:]
)
IN_FEET = [(depth / 0.3048, *angles) for depth, *angles in STATIONS]
SURVEYS = {
    "15_9-A 1.csv": SURVEY,
    "15_9_A_1 survey.csv": table("Measured Depth (ft);Inclination (deg);Azimuth", IN_FEET, ";"),
    "all.csv": table("Well,MD,Incl,Azim", [("15/9-A 1", *row) for row in STATIONS[::-1]]),
    "no azimuth.csv": table("Well,MD,Deviation", [("15/9-A 1", *row[:2]) for row in STATIONS[1:]]),
    "tied in.csv": table(
        "Well,MD,INC,AZI,TVD",
        [("15/9-A 1", 1300, 30, 90, 1000 + RADIUS / 2), ("15/9-A 1", 1600, 60, 90, "")],
    ),
    "any.dev": PETREL,
    "with logs.las": "~Version\nVERS. 3.0 :\nDLM. COMMA :\n~Well\nWELL. 15/9-A 1 :\n"
    "~Log_Definition\nDEPT.M :\nGR.GAPI :\n~Log_Data\n1,2\n"
    "~Inclinometry_Definition\nMD.M :\nDEVI.DEG :\nAZIM.DEG :\n"
    + table("~Inclinometry_Data | Inclinometry_Definition", STATIONS),
    "book.xlsx": workbook(
        Survey=[["Well:", "15/9-A 1"], [], ["MD", "Inc", "Azi"], ["m", "deg", "deg"], *STATIONS]
    ),
}


@pytest.mark.parametrize("name", SURVEYS)
def test_a_survey_gives_vertical_depths(project, name):
    datum = "" if name == "any.dev" else "EKB.M 25 :"
    project.write("logs/a.las", logs_las(GR, well="15/9-A 1", parameters=datum))
    project.write(f"surveys/{name}", SURVEYS[name])
    assert not project.ingest(surveys={"path": "surveys"}).problems
    wells = project.wells()
    np.testing.assert_allclose(wells[["tvd", "tvdss"]], np.c_[TVD, TVD - 25], atol=1e-3)
    assert wells["well_x"].isna().all() and not project.pending()


def test_a_survey_is_taken_up_changed_and_given_up(project):
    project.write("logs/a.las", logs_las(GR))
    project.ingest()
    assert project.wells()["tvd"].isna().all()
    project.write("A.csv", SURVEY)
    assert project.ingest(surveys={"path": "A.csv"}).counts["files_read"] == 1
    project.write("A.csv", table("MD,INC,AZI", STATIONS[:2]))
    assert "a survey to 1000 where it reached 1600" in problems(project.ingest())
    np.testing.assert_allclose(project.wells()["tvd"], TVD, atol=1e-3)
    assert "taken as straight" in problems(project.ingest(prune=True), left_out=False)
    np.testing.assert_allclose(project.wells()["tvd"], DEPTH)
    assert not project.ingest(surveys=[]).problems and project.wells()["tvd"].isna().all()


def test_a_survey_that_starts_deep_and_tilted_needs_the_part_above(project):
    project.write("logs/a.las", logs_las(GR))
    project.write("surveys/lower/A.csv", table("MD,INC,AZI", STATIONS[2:]))
    assert "add the stations above" in problems(project.ingest(surveys={"path": "surveys"}))
    assert project.wells()["tvd"].isna().all()
    project.write("surveys/upper/A.csv", table("MD,INC,AZI", STATIONS[:2]))
    assert not project.ingest().problems
    np.testing.assert_allclose(project.wells()["tvd"], TVD, atol=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MD,INC,AZI\n0,0,0\n100,270,3\n", "270, which is no inclination"),
        ("MD,INC,AZI\n0,0,0\n100,2..5,3\n", "line 3: '2..5' under INC"),
        ("MD,TVD\n0,0\n100,328\n", "TVD does not fit"),
        ("MD,Tilt\n0,0\n100,3\n", "columns: {inclination: NAME}"),
        (table("MD,INC,AZI", [*STATIONS, *((d, 5, 7) for d, *_ in STATIONS)]), "start again"),
    ],
)
def test_a_bad_survey_is_refused_with_its_cause(text, cause):
    assert cause in refusal(text, "A.csv", rules={"kind": "surveys"})


@pytest.mark.parametrize(
    ("curves", "parameters", "subsea"),
    [
        ({"TVD.M": TVD}, "", None),
        ({"TVD.FT": TVD / 0.3048}, "EKB.FT 100 :", 30.48),
        ({"TVD.": np.where(DEPTH == 1510, -999.25, TVD)}, "EKB. 30 :\nEDF. 29 :\nLMF. D.F. :", 29),
        ({"TVDSS.M": 25 - TVD}, "EREF.M 25 :\nEKB.M 26 :", 25),
        ({"TVDSS.M": TVD - 1800}, "EPD.M 1790 :\nAPD.M 10 :", 1800),
        ({"TVD.M": TVD, "TVDSS.M": 1800 - TVD}, "EKB.M -999.25 :", 1800),
    ],
)
def test_a_tvd_curve_and_the_datum(project, curves, parameters, subsea):
    project.write("logs/a.las", logs_las(GR | curves, parameters=parameters))
    assert not project.ingest().problems
    expected = np.c_[TVD, TVD - (subsea or np.nan)]
    np.testing.assert_allclose(project.wells()[["tvd", "tvdss"]], expected, atol=1e-3)


@pytest.mark.parametrize("values", [np.full(40, 2000), TVD / 0.3048])
def test_a_curve_that_cannot_be_vertical_depth_costs_only_itself(values):
    samples = only_run(logs_las(GR | {"TVD.": values})).samples
    assert samples.column_names == ["depth", "GR"]


def test_tops_give_coordinates_and_may_serve_as_a_survey(project):
    project.write("logs/a.las", logs_las(GR))
    rows = [("A", "Tor", 1400, 500_000, 6e6, -1300), ("A", "Hod", 1600, 500_160, 6e6, -1420)]
    project.write("tops.csv", table("well,Surface,MD,X,Y,Z", rows))
    assert not project.ingest(tops={"path": "tops.csv"}).problems
    assert project.wells()[["well_x", "tvdss"]].isna().all(axis=None)
    job = project.ingest(surveys={"path": "tops.csv"}, features={"coordinates": ["x", "y"]})
    expected = np.c_[500_000 + 0.8 * (DEPTH - 1400), 1300 + 0.6 * (DEPTH - 1400)]
    np.testing.assert_allclose(project.wells()[["well_x", "tvdss"]], expected)
    assert not job.problems


def test_a_well_head_is_moved_along_the_survey(project):
    project.write("logs/a.las", logs_las(GR, parameters="EKB.M 99 :"))
    project.write("logs/A.csv", SURVEY)
    heads = "Well;Field;Easting (m);Northing (m);Datum;KB (ft)\nA;ELM;500000,5;6000000;KB;100\n"
    project.write("logs/heads.csv", heads)
    job = project.ingest(surveys={"path": "logs/A.csv"}, well_heads={"path": "logs/heads.csv"})
    expected = np.c_[500_000.5 + EAST, np.full(40, 6e6), TVD - 30.48]
    np.testing.assert_allclose(project.wells()[["well_x", "well_y", "tvdss"]], expected, 0, 0.01)
    assert not job.problems and not project.pending()
    project.ingest(features={"coordinates": None})
    assert project.wells()[["well_x", "tvdss"]].isna().all().tolist() == [True, False]


def positions(project):
    return project.wells().groupby("well")[["well_x", "well_y"]].first()


def located(well, longitude, latitude):
    return logs_las(GR, well=well, header=f"LATI.DEG {latitude} :\nLONG.DEG {longitude} :")


@pytest.mark.parametrize(("longitude", "latitude"), [(5.9, 60), (-102.1, 32), (179.9, -39)])
def test_degrees_become_true_metres_that_stay_put(project, longitude, latitude):
    places = {
        well: ((longitude + 0.3 * at + 180) % 360 - 180, latitude + 0.2 * at)
        for at, well in enumerate("ABC")
    }
    project.write("logs/A.las", located("A", *places["A"]))
    project.ingest(features={"coordinates": ["latitude", "longitude"]})
    first = positions(project).loc["A"].tolist()
    for well in "BC":  # in the next UTM zone
        project.write(f"logs/{well}.las", located(well, *places[well]))
    shutil.rmtree(project.folder / "out/state")
    job = project.ingest()
    assert not job.problems and job.counts["wells_written"] == 2
    assert positions(project).loc["A"].tolist() == first
    distance = np.hypot(*(positions(project).loc["C"] - first))
    assert distance == pytest.approx(Geod(ellps="WGS84").inv(*places["A"], *places["C"])[2], 2e-3)


def test_a_longitude_with_the_wrong_sign_is_named(project):
    for well, longitude in {"A": -97.4, "B": "97.5 W", "C": 97.6}.items():
        project.write(f"logs/{well}.las", located(well, longitude, 37))
    job = project.ingest(features={"coordinates": ["LONG", "LATI"]})
    assert "well C" in problems(job) and "check the sign" in problems(job)
    assert positions(project)["well_x"].notna().tolist() == [True, True, False]


def test_a_field_leaves_its_zone_once_its_longitudes_are_corrected(project):
    for longitude, zone in ((97.4, "47N"), (-97.4, "14N")):
        project.write("logs/A.las", located("A", longitude, 37))
        job = project.ingest(features={"coordinates": ["LONG", "LATI"]})
        (entry,) = job.store.wells.scan().entries.values()
        assert (entry.record.utm_zone, job.problems) == (zone, [])


def test_vertical_depth_may_also_be_one_of_the_curves(project):
    project.write("logs/a.las", logs_las(GR | {"TVD.M": TVD}))
    assert not project.ingest(curves=["GR", "TVD"]).problems
    np.testing.assert_allclose(project.wells()[["TVD", "tvd"]], np.c_[TVD, TVD], atol=1e-3)


def test_two_systems_of_coordinates_are_never_mixed(project):
    for well in "AB":
        project.write(f"logs/{well}.las", logs_las(GR, well=well))
    project.write("heads.csv", "Name,X,Y,Lat,Lon\nA,500000,6650000,60,3\nB,,,60.1,3\n")
    assert "has only longitude, latitude for B" in problems(
        project.ingest(well_heads={"path": "heads.csv"})
    )
    assert positions(project)["well_x"].isna().tolist() == [False, True]
    assert not project.ingest(features={"coordinates": ["longitude", "latitude"]}).problems
    assert positions(project)["well_x"].tolist() == [500_000, 500_000]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Well,Lat,Lon\nA,95,3\nB,60,3", "'95' under Lat is not a valid latitude"),
        ("Well,KB\nA,25 m", "'25 m' under KB"),
        ("Well,X,Y\nA,1,2\nA,1,3\nB,1,2", "another head"),
        ("Well,X,Y\nA,3.123,60.456", "may be degrees"),
        ("Well,X,Nord\nA,1,2", "no y column"),
        ("Well,Rig\nA,Odin", "no coordinates or elevation"),
    ],
)
def test_a_bad_well_head_is_named_with_its_cause(project, rows, cause):
    project.write("logs/a.las", logs_las(GR))
    project.write("heads.csv", rows + "\n")
    assert cause in problems(project.ingest(well_heads={"path": "heads.csv"}))
    assert positions(project).isna().all(axis=None)


@pytest.mark.parametrize(
    ("text", "is_latitude", "expected"),
    [
        ("37° 18' 54\" N", True, 37.315),
        ("S 37 18 54", True, -37.315),
        ("37d18m54s", True, 37.315),
        ("37-18-54 South", True, -37.315),
        ("97 deg 26.4 min W", False, -97.44),
        ("-97:26:24", False, -97.44),
        ("2,5 degrees", False, 2.5),
        ("-0 30", False, -0.5),
        ("97 W", True, np.nan),
        ("(2.5)", False, np.nan),
        ("2.5-", False, np.nan),
        ("37 75", True, np.nan),
        ("Sec. 32, T31S", True, np.nan),
    ],
)
def test_spellings_of_an_angle(text, is_latitude, expected):
    assert parse_degrees(text, is_latitude) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("header", "curves", "expected"),
    [
        ("XCOORD.FT 1000000 :\nYCOORD.FT 2000000 :", {}, (304_800, 609_600)),
        ("X. 0 :\nY. 0 :", {}, None),
        ("", {"EAST.M": EAST, "NORTH.M": EAST}, None),
    ],
)
def test_usual_names_stand_for_x_and_y_but_offsets_do_not(header, curves, expected):
    rules = {"by_field": {"default": Needs(("GR",), ("X", "Y"))}}
    assert only_run(logs_las(GR | curves, header=header), rules=rules).head.grid == expected


@pytest.mark.parametrize("source", ["headers", "heads", "tops"])
def test_init_finds_surveys_and_coordinates(project, source):
    rows = [(well, 500_000 + 900 * at, 6_650_000) for at, well in enumerate("ABC")]
    for at, well in enumerate("ABC"):
        text = located(well, 3 + at / 50, 60) if source == "headers" else logs_las(GR, well=well)
        project.write(f"data/{well}.las", text)
        project.write(f"data/surveys/{well}.dev", PETREL.replace("15/9-A 1", well))
    if source == "heads":
        project.write("data/wells.csv", table("Well,X,Y", rows))
    if source == "tops":
        project.write("data/tops.csv", table("Well,X,Y,Surface,MD", [(*r, "Tor", 0) for r in rows]))
    project.settings = yaml.safe_load(starter_config([project.folder / "data"], project.folder))
    assert project.settings["surveys"] == [{"path": "data/surveys/*.dev"}]
    assert not project.ingest().problems
    assert project.wells()[["tvd", "tvdss"]].notna().all(axis=None)
    assert positions(project)["well_x"].diff()[1:].between(800, 1200).all()


def test_init_takes_petrels_heights(project):
    project.write("logs/a.las", logs_las(GR | {"z_loc._": 25 - TVD}))
    project.settings = yaml.safe_load(starter_config([project.folder / "logs"], project.folder))
    assert not project.ingest().problems
    np.testing.assert_allclose(project.wells()["tvdss"], TVD - 25, atol=1e-3)


def test_a_model_places_a_file_as_its_store_did(tmp_path, client):
    write_wells(tmp_path, samples=150)
    for at, path in enumerate(sorted(tmp_path.glob("*/*.las"))):  # the last is in the next zone
        place = f"LATI. 60 :\nLONG. {5.5 + at / 5} :\nEKB.M 25 :\n~Curve"
        path.write_text(path.read_text().replace("~Curve", place))
    (tmp_path / "A1.csv").write_text(table("MD,INC,AZI", [(0, 0, 0), (9000, 0, 0)]))
    features = {"coordinates": ["LONG", "LATI"]}
    config = quick_config(
        tmp_path, models=["extra_trees"], features=features, surveys={"path": "A1.csv"}
    )
    run_config(config, client, ["ingest", "train", "predict"])
    stored = predictions(tmp_path / "out").set_index("well")
    np.testing.assert_allclose(stored.loc["A1", "tvdss"], stored.loc["A1", "depth"] - 25, atol=1e-3)
    answers = lithodask.load_model(config).predict(tmp_path / "new/A4.las")
    assert answers["confidence"].tolist() == stored.loc["A4", "confidence"].tolist()
