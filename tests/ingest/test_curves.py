import numpy as np
import pytest

from lithodask.ingest.compose import find_padding
from lithodask.wells.catalogue import CurveEntry, built_in
from tests.ingest.samples import NAN, assert_columns, las, only_run, read, refusal


def one_curve(heading, *values):
    return las("".join(f"{n} {value}\n" for n, value in enumerate(values)), f"DEPT.M {heading}")


@pytest.mark.parametrize(
    ("heading", "value", "curve", "expected"),
    [
        ("DEN.K/M3", 2310, "RHOB", 2.31),
        ("DEN.", 2310, "RHOB", 2.31),
        ("RHOB_EDIT._", 2.31, "RHOB", 2.31),
        ("AC.US/M", 250, "DT", 76.2),
        ("AC.", 250, "DT", 76.2),
        ("AC.", 90, "DT", 90),
        ("CNL.PU", 21, "NPHI", 0.21),
        ("CNL.", 21, "NPHI", 0.21),
        ("NPHI.", 0.21, "NPHI", 0.21),
        ("CAL.MM", 254, "CALI", 10),
        ("CAL.", 25.4, "CALI", 10),
        ("LLD.OHM-M", 99990, "RDEEP", 99990),
        ("DEN.G/CC", 1.2, "RHOB", 1.2),
        ("LLS.OHMM", 12, "RMED", 12),
    ],
)
def test_names_and_units(heading, value, curve, expected):
    assert_columns(only_run(one_curve(heading, value)).samples, {"depth": [0], curve: [expected]})


@pytest.mark.parametrize(
    ("heading", "value", "message"),
    [
        ("RHOB.G/CC", 8.3, "is impossible for RHOB"),
        ("RHOB.", 8.3, "is not typical of RHOB"),
        ("RHOB.SLUGS", 2.3, "no known unit of RHOB"),
        ("GR.CPS", 80, "GR is in CPS, so it is not GR"),
    ],
)
def test_a_file_whose_only_curve_is_impossible_is_refused(heading, value, message):
    assert message in refusal(one_curve(heading, value))


def test_the_units_setting_wins_over_the_file():
    run = only_run(one_curve("NPHI.V/V", 21), units={"nphi": "%"})
    assert_columns(run.samples, {"depth": [0], "NPHI": [0.21]})
    assert only_run(one_curve("AC.", 160), units={"AC": "us/ft"}).samples["DT"].to_pylist() == [160]


@pytest.mark.parametrize(
    ("headings", "values", "curve", "expected"),
    [
        ("GR.CPS SGR.GAPI", "410 60", "GR", 60),
        ("GR. SGR.GAPI", "70 60", "GR", 60),
        ("SGR.GAPI GR.GAPI", "70 60", "GR", 60),
        ("GR.GAPI GR.GAPI", "60 70", "GR", 60),
        ("GR.GAPI SGR.GAPI", "-999.25 60", "GR", 60),
        ("NPHS.% NPHI.% NPHL.%", "29 27 25", "NPHI", 0.25),
    ],
)
def test_choice_by_unit_then_rank(headings, values, curve, expected):
    assert only_run(one_curve(headings, values)).samples[curve].to_pylist() == [expected]


def test_one_column_is_not_two_curves():
    run = only_run(one_curve("LLS.OHMM", 12), curves=["RMED", "RSHAL"])
    assert run.samples.column_names == ["depth", "RSHAL"]


def test_users_add_to_the_catalogue():
    uranium = CurveEntry(unit="ppm", units={"ppb": 0.001}, possible=(0, 100))
    rules = {"aliases": {"GR": ["MINE"], "URAN": ["U"]}, "additions": {"URAN": uranium}}
    content = one_curve(
        "GR.GAPI MINE. U.PPB VSH.PCT", "60 70 3000 5", "60 70 3000 -9999", "6 7 4e5 5"
    )
    assert_columns(
        only_run(content, curves=["GR", "URAN", "vsh"], rules=rules).samples,
        {"depth": [0, 1, 2], "GR": [70, 70, 7], "URAN": [3, 3, NAN], "vsh": [5, NAN, 5]},
    )


def test_codes_and_impossible_readings_are_nulled_and_counted():
    contents = read(
        one_curve("GR.GAPI", 60, -999, -9999, -999.25, 999.25, 1e30, -5, 700, 50, 40, 30)
    )
    expected = [60, NAN, NAN, NAN, NAN, NAN, NAN, 700, 50, 40, 30]
    np.testing.assert_array_equal(contents.runs[0].samples["GR"], expected)
    assert contents.notes.lines() == [
        "depth from DEPT [m]",
        "GR from GR [gAPI]",
        "GR: impossible readings made null: 1",
        "GR: undeclared null codes and words made null: 4",
    ]
    kept = only_run(one_curve("RT.OHMM", 10, 9999, 20000)).samples["RDEEP"]
    assert kept.to_pylist() == [10, 9999, 20000]


@pytest.mark.parametrize(
    ("unit", "written", "metres"),
    [
        ("FT", [1500.5, 1501], [457.3524, 457.5048]),
        (".1IN", [600000, 600060], [1524, 1524.1524]),
        ("", [5, 4], [4, 5]),
        ("M", [999, 999.25, 9999], [999, 999.25, 9999]),
        ("M", [-999.5, -999.25, -999], [999, 999.25, 999.5]),
        ("M", [100, -999.25, 101], [100, 101]),
    ],
)
def test_depths(unit, written, metres):
    content = las("".join(f"{depth} 60\n" for depth in written), f"DEPT.{unit} GR.GAPI")
    assert only_run(content).samples["depth"].to_pylist() == metres


def test_a_depth_with_no_unit_is_recorded_as_assumed():
    assert "assumed to be m" in read("DEPTH,GR\n1,60\n", "a.csv").notes.lines()[0]


def test_at_a_repeated_depth_the_first_reading_wins():
    contents = read(las("2 50 -999.25\n1 40 2.1\n2 60 2.2\n2 70 2.3\n"))
    assert_columns(contents.runs[0].samples, {"depth": [1, 2], "GR": [40, 50], "RHOB": [2.1, 2.2]})
    assert contents.notes.lines()[-1].endswith("the first reading kept: 2")


def test_padding_is_where_all_the_logs_stand_still():
    gamma = np.r_[np.arange(10), np.full(16, 50.0)]
    density = np.r_[np.full(20, 2.3), np.arange(6)]
    assert np.flatnonzero(find_padding([gamma, density], 26)).tolist() == list(range(10, 20))
    assert not find_padding([gamma, np.full(26, NAN)], 26).any()
    assert not find_padding([np.full(26, NAN)], 26).any()
    assert find_padding([np.full(26, 50.0)], 26).all()


def test_no_name_in_the_catalogue_means_two_things():
    catalogue = built_in()
    names = [name for curve in catalogue.curves.values() for name in set(curve.aliases)]
    names += [name for usual in catalogue.columns.values() for name in set(usual)]
    assert len(names) == len(set(names))
    assert all(key in curve.aliases for key, curve in catalogue.curves.items())
