import io
import random

import lasio
import numpy as np
import pytest

from lithodask.errors import InputError
from lithodask.ingest.readers import files
from lithodask.ingest.readers.blocks import Block, _split_aligned, split_on_spaces
from lithodask.wells.identity import Identity
from tests.ingest.samples import CLEAN, NAN, ROWS, assert_columns, las, only_run, read, refusal

WRAP = "VERS. 2.0 :\nWRAP. YES :"
COMMA = "VERS. 3.0 :\nDLM. COMMA :"
DATED = "DEPT.M WHEN. GR.GAPI RHOB.G/C3"

SAME_AS_CLEAN = {
    "clean": las(),
    "wrapped": las(ROWS.replace(" ", "\n", 1).replace(".5 55", ".5\n55"), version=WRAP),
    "one value a line": las(ROWS.replace(" ", "\n"), version=WRAP),
    "wrapped, unsaid": las(ROWS.replace(" 2.", "\n2."), version="VERS. 2.0 :"),
    "said to be wrapped": las(version=WRAP),
    "tabs": las(ROWS.replace(" ", "\t")),
    "said to have tabs": las(version="VERS. 3.0 :\nDLM. TAB :"),
    "commas": las(ROWS.replace(" ", ","), version=COMMA),
    "commas, unsaid": las(ROWS.replace(" ", ",")),
    "commas and spaces": las(ROWS.replace(" ", ", ")),
    "decimal commas": las(ROWS.replace(".", ",")),
    "exponents": las(ROWS.replace("40.5", "4.05E+01").replace("55.5", "0.555D+02")),
    "comments": las("# top\n" + ROWS.replace("\n", "\n  # note 1 2\n\n", 1)),
    "end mark": las(ROWS + "\x1a"),
    "end word": las(ROWS + "END\n"),
    "no last newline": las(ROWS.rstrip()),
    "section after the data": las(ROWS + "~Other\n1 2 3\n"),
    "stray header lines": las().replace("GR.GAPI", "logged by night crew\nGR.GAPI"),
    "stray prose": las().replace("GR.GAPI", "run no. 2 follows\nGR.GAPI"),
    "a date column": las(ROWS.replace(" ", " 2020-01-31 ").replace(" 2020-01-31 2.", " 2."), DATED),
    "date and time": las(
        "".join(row.replace(" ", " 31/01/2020 10:05:00 ", 1) + "\n" for row in ROWS.splitlines()),
        DATED,
    ),
    "quoted text": las(
        "".join(row.replace(" ", ' "no core" ', 1) + "\n" for row in ROWS.splitlines()), DATED
    ),
    "upwards": las("\n".join(reversed(ROWS.splitlines()))),
    "windows": las().replace("\n", "\r\n"),
    "old mac": las().replace("\n", "\r"),
    "byte-order mark": las().encode("utf-8-sig"),
    "utf-16": las().encode("utf-16"),
    "utf-16 unmarked": las().encode("utf-16-be"),
    "lower case": las(curves="dept.m gr.gapi rhob.g/cc").replace("~A", "~ascii"),
    "a version among the parameters": las().replace("~A", "~Parameter\nVERS. 1.2 : tool\n~A"),
    "LAS 3 with tops": las(ROWS + "~Tops_Definition\nTOP.M :\nGR.M :\n~Tops_Data\n1 2\n")
    .replace("~Curve", "~Log_Definition")
    .replace("~A", "~Log_Data | Log_Definition"),
}


@pytest.mark.parametrize("case", SAME_AS_CLEAN)
def test_ordinary_files_give_the_clean_well(case):
    run = only_run(SAME_AS_CLEAN[case])
    assert run.identity == Identity("", "HERON-1")
    assert_columns(run.samples, CLEAN)


@pytest.mark.parametrize(
    "row", ["55.5-999.25", "55.5 -9999", "55.5 -1.#IND", "55.5 #N/A", "55.5 NaN", "55.5 ***"]
)
def test_no_reading_is_null(row):
    run = only_run(las(ROWS.replace("55.5 2.35", row)))
    assert_columns(run.samples, CLEAN | {"RHOB": [2.25, NAN, 2.45]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (las(ROWS.replace("55.5 ", "")), "line 13 has 2 values where the header names 3"),
        (las(ROWS.replace("2.35", "2.35 7")), "line 13 has 4 values"),
        (las(ROWS.replace("55.5 ", "").replace("2.45", "2.45 7")), "line 13 has 2 values"),
        (las(ROWS[:-6]), "line 14 has 2 values"),
        (las("1200.0,40.5,2.25\n1200.5,2.35\n", version=COMMA), "line 13 has 2 values"),
        (las("1200\n40 2.2\n1201\n2.3\n1202\n50 2.4\n", version=WRAP), "wrapped rows"),
        (las("1200\n40\n1201\n41\n1202\n42\n1203\n43\n1204\n", version=WRAP), "turns back"),
        (las().replace("~A", "~A DEPT RHOB GR"), "line 11 has RHOB where the list of curves"),
        (las(curves="TIME.S GR.GAPI RHOB.G/C3"), "indexed by time"),
        (las(well="STRT.FT 1200 :"), "DEPT is in M but the header's STRT is in FT; set `units"),
        (las(curves="DEPT.LEAGUES GR.GAPI RHOB.G/C3"), "no unit of depth"),
        (las(""), "no data rows"),
        (las().partition("~A")[0], "no data section"),
        (las(curves="DEPT.M ROP.M/H WOB.T"), "none of the curves GR, RHOB"),
        (las("1200 -999.25 -999.25\n"), "GR holds no numbers"),
        ("Dear colleague,\nthe logs follow.\n", "not a LAS file"),
        (b"LASF\0\0\0\0\1\2", "lidar"),
        ("", "empty"),
    ],
    ids=lambda value: "" if len(value) > 60 else None,
)
def test_doubtful_files_are_refused_with_the_cause(content, message):
    assert message in refusal(content)


@pytest.mark.parametrize(
    ("rows", "stop", "is_short"),
    [
        (ROWS, "1250", True),
        ("\n".join(reversed(ROWS.splitlines())), "1100.0", True),
        *((ROWS, stop, False) for stop in ("1201", "1201.5", "1200", "0", "-999.25", "", "TD")),
    ],
)
def test_data_that_end_short_of_stop_are_read_with_a_note(rows, stop, is_short):
    contents = read(las(rows, well=f"STOP.M {stop} :"))
    assert_columns(contents.runs[0].samples, CLEAN)
    assert any("short of the header's STOP" in note for note in contents.notes.lines()) == is_short


def test_units_setting_settles_a_conflict_of_depth_units():
    run = only_run(las(well="STRT.FT 1200 :"), units={"dept": "ft"})
    assert run.samples["depth"].to_pylist() == [365.76, 365.9124, 366.0648]


@pytest.mark.parametrize(
    "name", ["0042", "15_9", "31/4-A-7 T2", "大牛地1井", "1e5", "A:B", "BJØRN"]
)
def test_names_stay_text(name):
    assert only_run(las(well=f"WELL. {name} : name")).identity.well == name
    old = las(well=f"WELL. WELL NAME: {name}", version="VERS. 1.2 :")
    assert only_run(old).identity.well == name


@pytest.mark.parametrize(
    ("header", "identity"),
    [
        ("WELL.HERON 1 : well\nFLD.ELM : field", Identity("ELM", "HERON 1")),
        ("WELL. : WELL\nFLD. WILDCAT :\nUWI. -999.25 :\nAPI. 0000 :", Identity("", "heron")),
        (
            "WELL. :\nFLD. UNDEFINED :\nAPI. 0512300042 :",
            Identity("", "0512300042", "", "0512300042"),
        ),
        ("WELL. A :\nUWI. : UNIQUE WELL ID", Identity("", "A")),
    ],
)
def test_identity_from_the_header(header, identity):
    assert only_run(las(well=header)).identity == identity


def test_encodings():
    named = las(well="WELL. BJØRN \N{MINUS SIGN}2 : well")
    assert only_run(named).identity.well == "BJØRN \N{MINUS SIGN}2"
    assert only_run(las(well="WELL. BJØRN : w").encode("cp1252")).identity.well == "BJØRN"
    assert (
        only_run(las(well="WELL. 苏6井 : w").encode("gbk"), encoding="gbk").identity.well == "苏6井"
    )
    assert "set `encoding`" in refusal(las(well="WELL. Ø : w").encode("cp1252"), encoding="utf-8")


def test_labels_from_a_curve():
    rows = '1,40,"Sand, fine"\n2,50, 65000.000\n3,60,-999.25\n4,70,\n5,80,007\n'
    run = only_run(las(rows, "DEPT.M GR.GAPI LITH.", version=COMMA), label="lith")
    assert run.samples["label"].to_pylist() == ["Sand, fine", "65000", None, None, "007"]


def test_each_log_section_is_a_run():
    more = "~Curve\nMD.FT :\nAZIM.DEG :\n~A\n1 2\n~Curve\nMD.FT :\nDT.US/F :\n~A\n100 80\n"
    contents = read(las() + more)
    assert_columns(contents.runs[0].samples, CLEAN)
    assert_columns(contents.runs[1].samples, {"depth": [30.48], "DT": [80]})
    assert any(note.startswith("passed over section 2") for note in contents.notes.lines())


def test_files_joined_end_to_end_keep_their_wells():
    runs = read(las() + las(well="WELL. HERON-2 : well")).runs
    assert [run.identity.well for run in runs] == ["HERON-1", "HERON-2"]


def test_limits(monkeypatch):
    wide = las("", "DEPT.M " + " ".join(f"C{number}." for number in range(5000)))
    assert "5,001 columns; the limit is 5,000" in refusal(wide)
    monkeypatch.setitem(files.MOST_BYTES, "las", 100)
    assert "the limit is" in refusal(las())


@pytest.mark.parametrize("seed", range(6))
def test_values_agree_with_lasio(seed):
    rng = np.random.default_rng(seed)
    written = lasio.LASFile()
    written.append_curve("DEPT", 900 + 0.25 * np.arange(80), unit="m")
    for name in "ABCDEFGHIJ":
        values = rng.normal(0, 10.0 ** rng.integers(-1, 3), 80)
        written.append_curve(f"X{name}", np.where(rng.random(80) < 0.2, np.nan, values))
    written.write(text := io.StringIO(), version=[1.2, 2][seed % 2], wrap=seed % 3 == 0)
    theirs = lasio.read(text.getvalue(), engine="normal").df()
    ours = only_run(text.getvalue(), curves=theirs.columns).samples
    assert_columns(ours, {"depth": theirs.index, **theirs})


def test_splitting_on_spaces_agrees_with_str_split():
    rng = random.Random(0)
    aligned = refused = 0
    for _ in range(400):
        width, pad = rng.randint(1, 5), rng.choice([0, 8])
        rows = [
            [str(rng.randint(-9999, 9999))[: rng.randint(1, 5)] for _ in range(width)]
            for _ in range(rng.randint(1, 6))
        ]
        if rng.random() < 0.3:
            rng.choice(rows)[rng.randrange(width)] = ""
        gaps = [" "] if pad else [" ", "  ", "\t"]
        lines = ["".join(rng.choice(gaps) + cell.rjust(pad) for cell in row) for row in rows]
        text = ("~A\n" + "\n".join(lines) + "\n").encode()
        block = Block(text, 2, len(text))
        expected = [line.split() for line in lines if line.strip()]
        if any(len(row) != width for row in expected):
            refused += 1
            with pytest.raises(InputError, match="values where"):
                split_on_spaces(block, width)
            continue
        aligned += _split_aligned(block, width) is not None
        columns = split_on_spaces(block, width)
        for position in range(width):
            assert columns.cells(position).to_pylist() == [row[position] for row in expected]
    assert aligned > 50 and refused > 50
