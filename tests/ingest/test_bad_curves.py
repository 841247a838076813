"""One bad curve costs that curve only, and no curve is stored as what it is not."""

import numpy as np
import pytest

from tests.ingest.samples import CURVES, NAN, log, logs_las, only_run, problems, read, refusal

GOOD = {"GR.GAPI": log("GR"), "RHOB.G/CC": log("RHOB")}
TIGHT = {"GR.GAPI": log("GR", 15), "RHOB.G/CC": 2.7 + 0.01 * np.sin(np.arange(40))}
TIGHT_NEUTRON = np.round(0.006 + 0.008 * np.sin(np.arange(40)), 4)


def assert_log(run, curve, expected):
    np.testing.assert_allclose(run.samples[curve].to_numpy(), expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    ("heading", "curve", "factor"),
    [
        ("NPHI.M3/M3", "NPHI", 100),
        ("TNPH.DEC", "NPHI", 100),
        ("CNL.%", "NPHI", 1),
        ("NPHI.V/V", "NPHI", 0.01),
        ("NEU.", "NPHI", 0.01),
        ("DT.US/F", "DT", 1 / 0.3048),
        ("AC.US/M", "DT", 1),
        ("DTC.US/FT", "DT", 0.3048),
        ("CALI.IN", "CALI", 25.4),
        ("CAL.MM", "CALI", 1),
        ("HCAL.M", "CALI", 1),
    ],
)
def test_a_wrong_unit_is_corrected_where_one_reading_fits(heading, curve, factor):
    contents = read(logs_las(GOOD | {heading: log(curve) * factor}))
    assert_log(contents.runs[0], curve, log(curve))
    assert "it is read so" in contents.notes.warnings[0]


@pytest.mark.parametrize(("heading", "factor"), [("RHOB.G/CC", 1000), ("DEN.KG/M3", 1)])
def test_a_density_in_the_other_unit(heading, factor):
    assert_log(only_run(logs_las({heading: log("RHOB") * factor})), "RHOB", log("RHOB"))


@pytest.mark.parametrize(
    ("heading", "curve", "values"),
    [
        ("NPHI.V/V", "NPHI", log("NPHI", 2400)),
        ("NPHI.V/V", "NPHI", np.zeros(40)),
        ("DT.US/F", "DT", log("DT", 9000)),
        ("DT.US/F", "DT", np.zeros(40)),
        ("DT.US/F", "DT", -log("DT")),
        ("DT.FURLONG", "DT", log("DT")),
        ("ILD.OHMM", "RDEEP", -log("RDEEP")),
        ("CALI.IN", "CALI", log("CALI", 7000)),
    ],
)
def test_an_impossible_curve_is_set_aside_and_named(project, heading, curve, values):
    project.write("logs/a.las", logs_las(GOOD | {heading: values}))
    for _ in range(2):
        assert heading.partition(".")[0] in problems(project.ingest())
    wells = project.wells()
    assert wells[curve].isna().all() and wells["GR"].notna().all()
    assert not problems(project.ingest(curves=["GR", "RHOB"]))
    inputs = {"path": "logs", "files": {"A.las": {"ignore": heading.partition(".")[0]}}}
    assert not project.ingest(curves=CURVES, inputs=inputs).problems


def test_only_the_field_that_uses_a_bad_curve_is_told(project):
    project.write("logs/a.las", logs_las(GOOD | {"DT.US/F": log("DT", 9000)}, header="FLD. Elm :"))
    assert not problems(project.ingest(fields={"Elm": {"curves": ["GR"]}}))


def test_an_unreadable_cell_costs_its_curve():
    run = only_run("DEPTH,GR,RHOB\n1,40,2.3\n2,>150,2.4\n", "a.csv")
    assert run.samples.column_names == ["depth", "RHOB"]
    assert "line 3: '>150' under GR is not a number" in run.set_aside["GR"]


def test_a_sound_column_takes_the_place_of_a_bad_one():
    run = only_run(logs_las(GOOD | {"NPHI.V/V": np.zeros(40), "TNPH.V/V": log("NPHI")}))
    assert_log(run, "NPHI", log("NPHI"))
    assert not run.set_aside


@pytest.mark.parametrize(
    "order",
    [("RHOB", "NPHI", "DT", "GR"), ("DT", "GR", "RHOB", "NPHI"), ("RHOB", "GR", "NPHI", "DT")],
)
def test_shifted_columns_refuse_the_file(order):
    headings = ("GR.GAPI", "RHOB.G/CC", "NPHI.V/V", "DT.US/F")
    content = logs_las(dict(zip(headings, map(log, order), strict=True)))
    assert "the columns seem shifted" in refusal(content)


@pytest.mark.parametrize("porosity", [0.003, 0.006, 0.012, 0.04])
@pytest.mark.parametrize(
    ("heading", "factor"),
    [
        ("NPHI.", 1),
        ("NPHI.", 100),
        ("NPHI.V/V", 1),
        ("NPHI.%", 100),
        ("NPHI.%", 1),
        ("NPHI.V/V", 100),
    ],
)
def test_tight_rock_keeps_its_low_neutron(heading, factor, porosity):
    neutron = TIGHT_NEUTRON + porosity - 0.006
    run = only_run(logs_las(TIGHT | {heading: neutron * factor}))
    assert_log(run, "NPHI", neutron)
    assert all(choice.vote for name, choice in run.units.items() if name == "NPHI")


def test_tight_rock_keeps_its_fast_sonic():
    sonic = log("DT", 45)
    run = only_run(logs_las(TIGHT | {"NPHI.V/V": TIGHT_NEUTRON, "DT.US/F": sonic}))
    assert_log(run, "DT", sonic)


def test_a_slow_sonic_converted_twice_is_known_by_its_company():
    soft = {"RHOB.G/CC": log("RHOB", 2.05), "NPHI.V/V": log("NPHI", 0.5)}
    run = only_run(logs_las(soft | {"DT.US/F": log("DT", 150) * 0.3048}))
    assert_log(run, "DT", log("DT", 150))


def test_zeros_fill_a_gap_unless_the_rock_reads_zero():
    neutron = log("NPHI")
    neutron[10:25] = 0
    run = only_run(logs_las(GOOD | {"NPHI.V/V": neutron}))
    assert_log(run, "NPHI", np.where(neutron == 0, NAN, neutron))
    anhydrite = {name: values.copy() for name, values in GOOD.items()}
    anhydrite["GR.GAPI"][10:25], anhydrite["RHOB.G/CC"][10:25] = 8, 2.95
    assert_log(only_run(logs_las(anhydrite | {"NPHI.V/V": neutron})), "NPHI", neutron)


@pytest.mark.parametrize(
    "heading",
    ["RS.OHMM", "RM.OHMM", "RMF.OHMM", "RS.OHMM : Resistivity of mud", "RMED.OHMM : Mud sample"],
)
def test_the_muds_resistivity_is_no_formation_curve(heading):
    mud = np.linspace(0.21, 0.2, 40)
    content = logs_las({"ILD.OHMM": log("RDEEP"), heading: mud})
    for curve in ("RMED", "RSHAL"):
        assert only_run(content, curves=["RDEEP", curve]).samples.column_names == ["depth", "RDEEP"]


def test_a_shallow_laterolog_called_rs_is_read():
    run = only_run(logs_las({"RD.OHMM": log("RDEEP"), "RS.OHMM": log("RDEEP", 4)}))
    assert_log(run, "RMED", log("RDEEP", 4))


@pytest.mark.parametrize(
    ("heading", "parameters", "settings", "reading"),
    [
        ("NPSS.V/V", "", {}, 0.245),
        ("NPHI_SAN.V/V", "MATR. LIME :", {}, 0.245),
        ("TNPH.V/V", "MATR. SAND : Neutron matrix", {}, 0.245),
        ("TNPH.V/V", "MATR. SANDSTONE :", {}, 0.245),
        ("NPHI.V/V : Neutron porosity (dolomite)", "", {}, 0.146),
        ("NPHI.V/V", "MATR. DOLO :", {}, 0.146),
        ("NPHI.V/V", "MATR. LIME :", {}, 0.2),
        ("NPHI.V/V", "MATR. SAND :", {"neutron_matrix": "Limestone"}, 0.2),
        ("NPHI.V/V", "", {"neutron_matrix": "sandstone"}, 0.245),
    ],
)
def test_a_neutron_is_stored_on_the_limestone_scale(heading, parameters, settings, reading):
    contents = read(logs_las({heading: [reading]}, parameters=parameters), **settings)
    assert contents.runs[0].samples["NPHI"].to_pylist() == pytest.approx([0.2], abs=0.002)
    assert "limestone scale" in contents.notes.lines()[1]


@pytest.mark.parametrize("limestone", ["NPRL.V/V", "NPOR_LS.V/V", "CN2.V/V : Neutron porosity, LS"])
def test_a_limestone_neutron_is_preferred(limestone):
    run = only_run(logs_las({"NPHS.V/V": log("NPHI", 0.35), limestone: log("NPHI")}))
    assert_log(run, "NPHI", log("NPHI"))


@pytest.mark.parametrize(
    "line", ["Tool stuck here", "*** RUN 2 ***", "cable changed at 1510 m", "-----", "\x0c", "~"]
)
@pytest.mark.parametrize("name", ["a.las", "a.csv"])
def test_a_remark_among_the_data_costs_nothing(line, name):
    lines = logs_las(GOOD).splitlines()
    if name == "a.csv":
        lines = ["DEPTH,GR,RHOB", *(row.replace(" ", ",") for row in lines[-40:])]
    lines.insert(-20, line)
    assert_log(only_run("\n".join(lines) + "\n", name), "GR", log("GR"))


def test_one_broken_row_costs_that_row(project):
    lines = logs_las(GOOD).splitlines()
    lines[-20] = lines[-20].rpartition(" ")[0]
    project.write("logs/a.las", "\n".join(lines) + "\n")
    assert "has 2 values where the header names 3 columns, so it is" in problems(project.ingest())
    np.testing.assert_allclose(project.wells()["GR"], np.delete(log("GR"), 20), rtol=1e-6)


@pytest.mark.parametrize(("others", "is_kept"), [(GOOD, False), (TIGHT, True)])
def test_a_neutron_spliced_from_percent_and_fractions(others, is_kept):
    spliced = np.r_[log("NPHI", 27)[:22], log("NPHI")[22:]]
    run = only_run(logs_las(others | {"NPHI.PU": spliced}))
    assert_log(run, "NPHI", np.where((np.arange(40) < 22) | is_kept, spliced / 100, NAN))
