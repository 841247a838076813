import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlwt

from lithodask.config.model_file import ReaderSettings
from lithodask.errors import InputError
from lithodask.ingest.readers import workbook as workbooks
from lithodask.ingest.runs.cells import numbers, to_number
from lithodask.ingest.single_well import WellReader
from tests.ingest.samples import CLEAN, NAN, assert_columns, only_run, read, refusal, workbook

CSV = "DEPTH,GR,RHOB\n1200.0,40.5,2.25\n1200.5,55.5,2.35\n1201.0,90.5,2.45\n"
BODY = CSV.partition("\n")[2]
EUROPEAN = CSV.replace(",", ";").replace(".", ",")
CELLS = [list(CLEAN), *map(list, zip(*CLEAN.values(), strict=True))]


def old_workbook(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("logs")
    for (row, column), _ in np.ndenumerate(rows):
        sheet.write(row, column, rows[row][column])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SAME_AS_CLEAN = {
    "clean.csv": CSV,
    "tabs.tsv": CSV.replace(",", "\t"),
    "bars.txt": CSV.replace(",", "|"),
    "spaces.txt": "#  DEPTH (m)   GR   RHOB\n" + BODY.replace(",", "   "),
    "european.csv": EUROPEAN,
    "thousands-points.csv": EUROPEAN.replace("120", "1.20").replace("1.200,0", "1.200"),
    "thousands-spaces.csv": EUROPEAN.replace("120", "1\xa020"),
    "thousands-commas.csv": CSV.replace("\n120", '\n"1,20')
    .replace(".0,", '",')
    .replace("0.5,5", '0.5",5'),
    "quoted.csv": "\n".join(", ".join(f'"{c}"' for c in row.split(",")) for row in CSV.split()),
    "titles.csv": "sep=,\nLogs of the well\nTop depth,1200\n\n" + CSV,
    "group-row.csv": "Depth,Logs,\n" + CSV,
    "units-row.csv": "DEPTH,GR,RHOB\n(m),API,g/cc\n---,---,---\n" + BODY,
    "bracketed.csv": "Depth (m),GR [API],Bulk Density (g/cm³)\n" + BODY,
    "suffixed.csv": "DEPTH_M,GR/API,RHOB g/cc\n" + BODY,
    "broken-heading.csv": '"Depth\n(m)",GR,RHOB\n' + BODY,
    "untidy.csv": "#Depth , _gr,_Den \n" + BODY.replace(",", " , "),
    "chinese.csv": "深度,自然伽马,密度\n" + BODY,
    "empty-rows.csv": CSV.replace("\n", "\n\n  \n,,\n"),
    "spare-separators.csv": "DEPTH,GR,RHOB\n" + BODY.replace("\n", ",\n"),
    "spare-in-header.csv": "DEPTH,GR,RHOB,\n" + BODY,
    "footer.csv": CSV + "Total,186.5,7.05\nEnd of report\n",
    "repeated-header.csv": CSV.replace("\n1201", "\nDEPTH,GR,RHOB\n# run 2\n1201"),
    "text-as.xls": CSV,
    "new.xlsx": workbook(notes=[["About"]], logs=[["Title"], [], *([None, *row] for row in CELLS)]),
    "numbers-as-text.xlsx": workbook(logs=[row.split(";") for row in EUROPEAN.split()]),
    "old.xls": old_workbook(CELLS),
    "plain.parquet": pd.DataFrame(CLEAN).to_parquet(),
    "indexed.parquet": pd.DataFrame(CLEAN).astype("float32").set_index("depth").to_parquet(),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_ordinary_tables_give_the_clean_well_named_after_the_file(name):
    run = only_run(SAME_AS_CLEAN[name], name)
    assert run.identity.well == name.partition(".")[0]
    assert_columns(run.samples, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n" + CSV.replace("55.5,", ""), "line 4 has 2 values where the header names 3"),
        (CSV.replace("55.5", "55,5"), "line 3 has 4 values"),
        (CSV.replace("\n1200.5", "\n\nWell B\n1200.5"), "line 4: 'Well B' may start another"),
        (CSV.replace("\n1200.5", "\n\nWell B,,\n1200.5"), "line 4: 'Well B' may start another"),
        (CSV.replace("2.25", '"2.25'), "line 2: a quotation mark is never closed"),
        ("DEPTH;GR\n1,200;40\n1,201;50\n", "line 2: '1,200' under DEPTH may have a decimal or a"),
        ("WELL,DEPTH,GR\nA,1,40\nA,2,50\n,3,60\n", "line 4: WELL is empty"),
        ("Z,GR\n1,40\n", "no depth column among Z, GR; set `columns: {depth: NAME}`"),
        ("TIME,GR\n1,40\n", "indexed by time"),
        ("Top (m),Base (ft),GR\n1,2,40\n", "Top (m) is in m but Base (ft) is in ft"),
        ("DEPTH,GR\n", "no data rows"),
        (b"PK\3\4 cut short", "cannot be opened as a workbook"),
        (pd.DataFrame(CLEAN).to_parquet()[:-20], "cannot be read as Parquet"),
    ],
    ids=lambda value: "" if len(value) > 60 else None,
)
def test_doubtful_tables_are_refused_with_the_cause(content, message):
    assert message in refusal(content, "heron.csv")


def test_settings_settle_doubts():
    doubtful = "Z;Q\n1,200;40\n1,201;>150\n"
    settings = {"columns": {"depth": "z", "GR": "q"}, "nulls": ">150"}
    for mark, depth in {",": [1.2, 1.201], ".": [1200, 1201]}.items():
        run = only_run(doubtful, "a.csv", decimal=mark, **settings)
        assert_columns(run.samples, {"depth": depth, "GR": [40, NAN]})
    assert "'bore' as the well" in refusal(CSV, "a.csv", columns={"well": "bore"})


def test_wells_of_one_table_keep_their_names_and_rows():
    names = ["0042", "42", "NA", "w1", "W1", "15_9", "31/4-A-7 T2", "苏6井"]
    rows = [f"F,{name},{depth},{40 + n}" for depth in (1, 2) for n, name in enumerate(names)]
    runs = read("Field,Well,Depth,GR\n" + "\n".join(rows), "all.csv").runs
    assert {run.identity.well: run.samples["GR"].to_pylist() for run in runs} == {
        name: [40 + n] * 2 for n, name in enumerate(names)
    }
    assert {run.identity.field for run in runs} == {"F"}


def test_merged_cells_numeric_names_and_a_total_row():
    rows = [["Well", "Depth", "GR"], [7, 1, 40], [None, 2, 41], [8, 1, 50], ["Total", 4, 131]]
    runs = read(workbook(logs=rows), "all.xlsx").runs
    assert {run.identity.well: len(run.samples) for run in runs} == {"7": 2, "8": 1}


def test_one_doubtful_well_leaves_the_others():
    contents = read("WELL,DEPTH,RHOB\nA,1,2.3\nB,1,230\n", "all.csv")
    assert [run.identity.well for run in contents.runs] == ["A"]
    assert [well.identity.well for well in contents.left_out] == ["B"]


def test_rows_that_are_intervals():
    run = only_run("TopDepth,BotDepth,GR\n10,20,40\n", "a.csv", units={"TopDepth": "ft"})
    assert_columns(run.samples, {"depth": [3.048], "base": [6.096], "GR": [40]})
    of_a_zone = only_run("Depth,Top,Base,GR\n15,10,20,40\n", "a.csv")
    assert_columns(of_a_zone.samples, {"depth": [15], "GR": [40]})


def test_a_base_needs_a_top_or_that_very_name():
    assert only_run("depth,base,GR\n1,2,40\n", "a.csv").samples["base"].to_pylist() == [2]
    assert only_run("depth,TO (degC),GR\n1,25,40\n", "a.csv").samples.num_columns == 2


def test_a_well_named_after_its_folder():
    assert only_run(CSV, "/data/W1/logs.csv", well_from="folder").identity.well == "W1"


def test_single_precision_depths_are_the_decimals_that_they_stand_for():
    table = pd.DataFrame({"depth": [1200.1], "GR": [40]}, dtype="float32").to_parquet()
    assert only_run(table, "a.parquet").samples["depth"].to_pylist() == [1200.1]


def test_sheets_with_no_well_column_need_a_setting():
    book = workbook(A=CELLS, B=CELLS)
    assert "well_from: sheet" in refusal(book, "all.xlsx")
    assert [run.identity.well for run in read(book, "a.xlsx", well_from="sheet").runs] == ["A", "B"]
    assert only_run(book, "all.xlsx", sheet="b").identity.well == "all"
    assert "no sheet 'C'; it has A, B" in refusal(book, "all.xlsx", sheet="C")


def test_a_workbook_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_UNPACKED_BYTES", 1 << 20)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(3 << 20))
    assert "unpacks to 3 MB" in refusal(packed.getvalue(), "a.xlsx")


@pytest.mark.parametrize("mark", ".,")
def test_columns_of_numbers_agree_with_float(mark):
    rng = np.random.default_rng(1)
    forms = rng.choice(["{:.3f}", "{:.0f}", " {:.1f} ", "{:+.4e}", "{:,.2f}", "{:,.0f}"], 500)
    written = [
        form.format(value) for form, value in zip(forms, rng.normal(0, 3000, 500), strict=True)
    ]
    expected = [float(text.replace(",", "")) for text in written]
    local = [text.translate(str.maketrans(".,", mark + ".,".replace(mark, ""))) for text in written]
    assert numbers(pa.array(local), mark).tolist() == expected
    assert [to_number(text, mark) for text in local] == expected


def test_a_frame_is_read_as_a_file_is():
    frame = pd.DataFrame(
        {"Gamma Ray": [90.5, -999.25, 40.5, 1], "AC": ["300", "250", None, "1"], "note": "x"},
        index=pd.Index([20, 10, 10, NAN], name="DEPT"),
    )
    reader = WellReader(ReaderSettings(curves=["GR", "DT", "RHOB"], flag_above=2), "", {})
    well = reader.read(frame, {"units": {"DEPT": "ft"}}, {})
    expected = {"depth": [3.048, 6.096], "GR": [40.5, 90.5], "DT": [76.2, 91.44], "RHOB": [NAN] * 2}
    assert_columns(well.samples.select(list(expected)), expected)
    assert well.sample_of_row.tolist() == [1, 0, 0, -1]
    with pytest.raises(InputError, match="one well, and it holds A, B"):
        reader.read(pd.DataFrame({"well": ["A", "B"], "depth": 1, "GR": 40}), {}, {})
