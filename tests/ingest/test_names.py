"""Curves, depths, wells and labels are found under the names that people give them."""

import pandas as pd
import pytest

from lithodask.commands.status import status
from tests.ingest.samples import (
    CURVES,
    las,
    log,
    logs_las,
    only_run,
    problems,
    read,
    refusal,
    workbook,
)

EVERY = (*CURVES, "RSHAL", "RXO", "DTS", "PEF", "DRHO", "SP", "BS")
VALUES = {"GR": 70, "RHOB": 2.3, "NPHI": 0.2, "DT": 90, "DTS": 170, "PEF": 3, "DRHO": 0.01}
UNITS = {"GR": "GAPI", "RHOB": "G/C3", "NPHI": "V/V", "DT": "US/F", "DTS": "US/F", "PEF": "B/E"}
UNITS |= {"DRHO": "G/C3", "CALI": "IN", "BS": "IN", "SP": "MV"}
MNEMONICS = {
    "GR": "GR_ARC ECGR_EDTC GRMA_FILT GR_CAL GRCFM GRAX DGRC GRGC GRDE ARC_GR_RT HAGRT GR_IMP"
    " GRRT GKUT GRTO GR_SLIM PCGRC",
    "RHOB": "RHOZ RHO8 ROBB RHOB_ADN ZDNC ZDEN ALCDLC SBD2 BDCFM DEN RHOM IDRO RHOB_RT DENS_COR",
    "NPHI": "TNPH NPOR HTNP APLC BPHI TNPH_ADN CNCF CNC NPRL NPLX TNPL NUCL NPHI_ECO",
    "DT": "DTCO DTCO_MH DT4P DT24 DTLF DTC DT35 MC2F DTCR DTCT DTBC BATC DTCO_INV",
    "DTS": "DTSM DT4S DTSD DTS_FAST DTSM_SLOW",
    "RDEEP": "AT90 AF90 AHO90 AT60 AHT60 RLA5 HLLD M2R9 M2RX M1R6 RT90 RT60 RTAO P40H P34H A40H"
    " RPCEHM RACELM R39P SEDP ARM48P DDLL HDRS P40H_UNC RILD RD RES_BD RDEEP_LWD AE90 MLR4C",
    "RMED": "AT30 AHF30 RLA3 M2R3 RT30 P28H A28H RPCESHM R27P SEMP HMRS ILM R40O RES_BM MLR3C",
    "RSHAL": "AT10 AT20 AF10 RLA2 M2R1 M2R2 RT10 RT20 P16H R15P SESP SFLU HLLS RES_BS FEFE MLR1C",
    "RXO": "RXOZ RXO8 MSFL RMLL MCFL",
    "CALI": "HCAL DCAV UCAV CALX CLDC HDAR C1 CALI_ADN ACAL CADE HSI",
    "PEF": "PEFZ PEF8 PDPE PE PEB ALPELC",
    "DRHO": "HDRA ZCOR DCOR DRHB",
}


def found(line, value, curves=EVERY):
    content = logs_las({"XSP.MV : Spontaneous potential": [-20], line: [value]})
    return set(only_run(content, curves=curves).samples.column_names) - {"depth", "SP"}


@pytest.mark.parametrize("curve", MNEMONICS)
def test_service_companies_names(curve):
    unit, value = UNITS.get(curve, "OHMM"), VALUES.get(curve, 9)
    names = MNEMONICS[curve].split()
    assert [name for name in names if found(f"{name}.{unit}", value) != {curve}] == []


@pytest.mark.parametrize(
    ("line", "value", "curve"),
    [
        ("Q1.API : Natural Gamma", 70, "GR"),
        ("Q1.GAPI : 3 Gamma Ray, borehole corrected", 70, "GR"),
        ("Q1.K/M3 : Compensated formation density", 2300, "RHOB"),
        ("Q1.PU : Thermal neutron porosity", 20, "NPHI"),
        ("Q1.US/M : Compressional slowness", 300, "DT"),
        ("Q1.US/F : P-wave interval transit time", 90, "DT"),
        ("Q1.US/F : Shear slowness", 170, "DTS"),
        ("Q1.OHMM : Deep induction", 9, "RDEEP"),
        ("Q1.OHMM : Laterolog, deep", 9, "RDEEP"),
        ("Q1.OHMM : Medium induction resistivity", 9, "RMED"),
        ("Q1.OHMM : Phase shift resistivity, 40 inch spacing", 9, "RDEEP"),
        ("Q1.OHMM : Array induction two foot resistivity A30", 9, "RMED"),
        ("Q1.MM : Borehole diameter", 220, "CALI"),
        ("Q1.G/CC : Density correction", 0.01, "DRHO"),
        ("Q1.CPS : Gamma ray", 70, None),
        ("Q1.G/CC : Mud density", 1.2, None),
        ("Q1.G/CC : Grain density", 2.65, None),
        ("Q1.V/V : Density porosity", 0.2, None),
        ("Q1.US/F : Stoneley slowness", 220, None),
        ("Q1.OHMM : Mud resistivity", 0.2, None),
        ("Q1.IN : Differential caliper", 2, None),
        ("CGR.GAPI : Computed gamma ray", 50, None),
        ("C1.PPM : Methane", 9, None),
        ("C1. : Methane", 9, None),
    ],
)
def test_a_description_and_a_unit_identify_a_curve(line, value, curve):
    assert found(line, value) == {curve} - {None}


def test_the_deepest_array_is_the_deep_resistivity():
    arrays = {f"AT{inches}.OHMM": [inches] for inches in (10, 20, 30, 60, 90)}
    row = only_run(logs_las(arrays), curves=EVERY).samples.to_pylist()[0]
    assert (row["RDEEP"], row["RMED"], row["RSHAL"]) == (90, 30, 10)


def test_status_offers_the_alias_for_a_missing_curve(project):
    logs = {"GR.GAPI": log("GR"), "ZQ7.G/CC": log("RHOB"), "TENS.LB": log("GR", 2000)}
    project.write("logs/a.las", logs_las(logs))
    assert not problems(project.ingest())
    (problem,) = (p for p in status(project.job()).problems if p.subject.startswith("well A"))
    assert "has no RHOB" in problem.reason and "`aliases: {RHOB: [ZQ7]}`" in problem.reason
    assert not project.ingest(aliases={"RHOB": ["ZQ7"]}).problems
    assert project.wells()["RHOB"].notna().all()


@pytest.mark.parametrize("heading", ["CNL (%)", "CNL(%)", "CNL [%]", "CNL %", "CNL/%", "中子（%）"])  # noqa: RUF001
def test_a_heading_keeps_its_percent_sign(heading):
    run = only_run(f"DEPTH,{heading}\n1,0.9\n2,1.5\n", "a.csv")
    assert run.samples["NPHI"].to_pylist() == pytest.approx([0.009, 0.015])


@pytest.mark.parametrize(
    "heading",
    [
        *("Depth CSF-A (m)", "Depth WMSF (m)", "Depth (mbsf)", "DEPTH_WSF", "MDRT", "MD (mRKB)"),
        *("mMDRT", "MDKB", "Depth_m", "Measured Depth [m]", "Profundidade (m)", "PROF"),
        *("Profundidad_m", "深度(m)", "井深/m", "Глубина, м", "Teufe [m]", "Profondeur (m)"),
        *("Depth below seafloor (m)", "Depth [m bgl]", "DEPTH (m MD)", "Depth m RKB", "DEPT.M"),
        *("Top depth CSF-A (m)", "WGPT_DPTH", "Core depth (m)", "Depth (m below KB)"),
    ],
)
def test_headings_of_depth(heading):
    run = only_run(f"{heading};GR\n10;40\n11;50\n", "a.csv")
    assert (run.samples["depth"].to_pylist(), run.depth_kind) == ([10, 11], "MD")


@pytest.mark.parametrize(
    "header",
    [
        "HoleID,From,To,Lith1",
        "BHID,DEPTH_FROM,DEPTH_TO,ROCK",
        "Hole,From (m),To (m),Rock Type",
        "hole_id,from_m,to_m,lithology",
        "LOCA_ID,GEOL_TOP,GEOL_BASE,GEOL_LEG",
        "HOLE_ID,GEOL_TOP,GEOL_BASE,GEOL_DESC",
        "Poço,Topo (m),Base (m),Litologia",
        "Furo,De,Até,Rocha",
        "Pozo,Desde,Hasta,Litología",
        "Sondeo,Techo,Muro,Litologia",
        "井名,顶深(m),底深(m),岩性",
        "井号,顶界深度,底界深度,岩性名称",
        "Скважина,Кровля,Подошва,Литология",
        "№ скв.,От,До,Порода",
        "Well,Top depth [m],Bottom depth [m],Lithology principal name",
        "Well,Top Depth CSF-A (m),Bottom Depth CSF-A (m),Principal lithology",
    ],
)
def test_headings_of_labels(header):
    run = only_run(f"{header}\nA,10,11.5,Sand\n", "a.csv", rules={"kind": "labels"})
    assert run.identity.well == "A"
    assert run.samples.to_pylist() == [{"depth": 10, "base": 11.5, "label": "Sand"}]


def test_an_ags_file_gives_its_geology():
    content = (
        '"GROUP","PROJ"\n"HEADING","PROJ_ID"\n"UNIT",""\n"TYPE","ID"\n"DATA","1"\n\n'
        '"GROUP","GEOL"\n"HEADING","LOCA_ID","GEOL_TOP","GEOL_BASE","GEOL_LEG"\n'
        '"UNIT","","m","m",""\n"TYPE","ID","2DP","2DP","PA"\n"DATA","BH1","0.00","1.50","CLAY"\n\n'
        '"GROUP","SAMP"\n"HEADING","LOCA_ID","SAMP_TOP","SAMP_REF","SAMP_TYPE"\n'
        '"UNIT","","m","",""\n"TYPE","ID","2DP","X","PA"\n"DATA","BH1","0.50","1","U"\n'
    )
    run = only_run(content, "site.ags", rules={"kind": "labels"})
    assert (run.identity.well, run.depth_unit.name) == ("BH1", "m")
    assert run.samples.to_pylist() == [{"depth": 0, "base": 1.5, "label": "CLAY"}]


def two_wells(heading, second_start, names=("K-1", "K-2")):
    rows = [
        f"{name},{start + n / 2},{40 + n + 20 * (name == names[1])}"
        for name, start in zip(names, (100, second_start), strict=True)
        for n in range(12)
    ]
    return "\n".join([f"{heading},DEPTH,GR", *rows])


@pytest.mark.parametrize("start", [100, 102.25, 50, 900])
@pytest.mark.parametrize("heading", ["Kuyu", "Source", "ID", "Name", "Well_Nr", ""])
def test_an_unknown_well_column_is_never_merged(heading, start):
    assert "`columns: {well: " in refusal(two_wells(heading, start), "a.csv")
    if heading:
        assert len(read(two_wells(heading, start), "a.csv", columns={"well": heading}).runs) == 2


@pytest.mark.parametrize("start", [100, 102.25, 50])
def test_wells_that_are_numbered_in_an_unknown_column_are_never_merged(start):
    assert "`columns: {well: " in refusal(two_wells("Kuyu", start, (17, 23)), "a.csv")


@pytest.mark.parametrize("start", [100, 102.25, 97])
def test_depths_that_start_again_are_never_merged(start):
    content = "\n".join(row.partition(",")[2] for row in two_wells("", start).splitlines())
    assert "the depths start again" in refusal(content, "a.csv")
    assert only_run(content, "a.csv", well_from="file").identity.well == "a"


def test_a_label_table_with_an_unknown_well_column_is_named(project):
    project.write("logs/a.las", las())
    project.write("core.csv", "Kuyu,top,base,lith\nHERON-1,1200,1202,Sand\n")
    assert "set `columns: {well: NAME}`" in problems(project.ingest(labels={"path": "core.csv"}))
    assert not project.ingest(labels={"path": "core.csv", "columns": {"well": "Kuyu"}}).problems


def test_zones_down_one_well_are_not_wells():
    assert len(only_run(two_wells("Interval", 106), "a.csv").samples) == 24


def test_partition_folders_name_the_well_and_field(project):
    frame = pd.DataFrame({"Field": "Elm", "well": ["15/9-F 1", "007"], "depth": 1.0, "GR": 50.0})
    frame.to_parquet(project.folder / "logs", partition_cols=["Field", "well"])
    assert not project.ingest().problems
    assert project.well_keys() == [("Elm", "007"), ("Elm", "15/9-F 1")]


def test_a_hidden_sheet_is_read_only_by_name():
    rows = [["well", "depth", "GR"], ["A", 1, 50]]
    book = workbook(hidden="old", old=[*rows[:1], ["A", 1, 99], ["A", 2, 99]], new=rows)
    assert only_run(book, "a.xlsx").samples["GR"].to_pylist() == [50]
    assert only_run(book, "a.xlsx", sheet="old").samples["GR"].to_pylist() == [99, 99]


@pytest.mark.parametrize(
    "line",
    [
        "WELL.  K 1 : Well name: as on the permit",
        "WELL.  K 1:  WELL: NAME",
        "WELL.  K 1        WELL NAME",
        "WELL.  K 1 :WELL (format: block-number)",
        "WELL.  K 1 : Well Name {S}",
        "WELL.  K 1 WELL NAME",
        "WELL.  K 1:Well name: see permit",
    ],
)
def test_a_wells_name_ends_before_its_description(line):
    assert only_run(las(well=line)).identity.well == "K 1"


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("gbk", ["泥岩", "细砂岩"]),
        ("gbk", ["盐", "盐"]),
        ("big5", ["頁岩", "砂岩"]),
        ("shift_jis", ["泥岩", "砂岩"]),
        ("cp1251", ["Глина", "Песчаник"]),
        ("cp866", ["Глина", "Песчаник"]),
    ],
)
def test_text_in_another_encoding_is_never_stored_garbled(encoding, labels):
    content = "DEPTH,GR,LITH\n1,40,{}\n2,50,{}\n".format(*labels).encode(encoding)
    assert "`encoding`" in refusal(content, "a.csv", label="LITH")
    run = only_run(content, "a.csv", label="LITH", encoding=encoding)
    assert run.samples["label"].to_pylist() == labels


@pytest.mark.parametrize("label", ["Grès à ciment", "Argilito maciço", "Sandstein, grå", "Ølå ±5°"])
def test_western_text_is_not_taken_for_garbled(label):
    content = f"DEPTH;GR;LITH\n1;40;{label}\n".encode("cp1252")
    assert only_run(content, "a.csv", label="LITH").samples["label"].to_pylist() == [label]


def test_a_colon_within_a_wells_name_is_kept():
    assert only_run(las(well="WELL. K: 1 : WELL")).identity.well == "K: 1"


def test_a_part_of_a_dataset_is_not_named_after_its_file():
    content, path = "depth,GR\n1,40\n", "logs/key=K%2F1/part-0.csv"
    assert "set `columns: {well: key}`" in refusal(content, path)
    assert only_run(content, path, columns={"well": "key"}).identity.well == "K/1"


@pytest.mark.parametrize(
    "header",
    ["Poço;Prof. Topo (m);Prof. Base (m);Rocha", "Скв;Глубина от, м;Глубина до, м;Порода"],
)
def test_a_top_may_be_named_with_a_word_for_depth(header):
    run = only_run(f"{header}\nK;1;2;Sand\n", "a.csv", rules={"kind": "labels"})
    assert run.samples.to_pylist() == [{"depth": 1, "base": 2, "label": "Sand"}]
