import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from lithodask.config.labels import Correction, Exclusion, FixedShift
from lithodask.errors import InputError
from lithodask.ingest.readers.label_rules import read_rules
from lithodask.wells.label_edits import LabelEdits, mended
from lithodask.wells.tops import names_unit

TABLE = "well,top,base,formation,note\n31/3-2,,,,cased\n31/2-7,1500.5,1620,,\n,,,Zechstein,salt\n"
ENTRIES = [
    Exclusion(well="31/3-2"),
    Exclusion(well="31/2-7", top=1500.5, base=1620),
    Exclusion(formation="Zechstein"),
]


def workbook(text):
    file = io.BytesIO()
    pd.read_csv(io.StringIO(text)).to_excel(file, index=False, startrow=2)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        TABLE.encode(),
        TABLE.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
        TABLE.replace(",", "\t").encode("utf-16"),
        f"Wells to leave out\n\n{TABLE}\n,,,,\n".encode(),
        TABLE.replace("well,top,base,formation", "Wellbore,Top MD,BOTTOM,Group").encode(),
        TABLE.replace(",", " , ").encode(),
        workbook(TABLE),
    ],
    ids=range(7),
)
def test_a_table_as_people_save_it_gives_the_configs_entries(data):
    assert read_rules(data, Exclusion(path="t")) == ENTRIES


def test_a_heading_gives_the_unit_and_a_plain_table_of_labels_serves_as_corrections():
    found = read_rules(b"well,top (ft),base (ft),lithology\nA,1,2,Coal", Correction(path="t"))
    assert found == [Correction(well="A", top=1, base=2, unit="ft", correction="Coal")]
    assert (
        read_rules(b"well,top,base,lithology\n,ft,ft,\nA,1,2,Coal", Correction(path="t")) == found
    )
    found = read_rules(b"Well,Core No,Shift (m)\nA,3,-1.5", FixedShift(path="t", field="F"))
    assert found == [FixedShift(well="A", field="F", core="3", shift=-1.5, unit="m")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("31/3-2\n31/2-7", "no row names its columns"),
        ("well,z1,z2\nA,1,2", "column z1 is not known"),
        ("well,strat\nA,Tor", "column strat is not known"),
        ("well,top,base\nA,20,10", "is not below its top"),
        ("well,top,base\n,10,20", "needs a well"),
        ("well,top,base\nA,ten,20", "'ten' is no clear number"),
        ("well,top,base\nA,10,5,20,5", "more cells"),
        ("well,top (m),base (ft)\nA,10,50", "must all be in m"),
    ],
)
def test_a_table_that_could_exclude_the_wrong_rows_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_rules(text.encode(), Exclusion(path="t"))


def test_a_formation_is_known_without_its_rank():
    assert names_unit("zechstein", "ZECHSTEIN GP. Top") and names_unit("Tor Formation", "Tor_Fm")
    assert not names_unit("Tor Gp", "Tor Fm.") and not names_unit("Tor", "Torsk Fm.")


def test_a_core_is_a_stretch_of_touching_intervals_unless_a_column_names_it(project):
    logs = pd.DataFrame({"depth (m)": np.arange(100, 130, 0.5), "GR": np.arange(60) + 40})
    for name in "AB":
        project.write(f"logs/{name}.csv", logs.to_csv(index=False))
    rows = [(101, 103, "Sand", 1), (103, 105, "Shale", 2), (110, 112, "Sand", 2)]
    table = pd.DataFrame(rows, columns=["top", "base", "lithology", "Core No"])
    project.write("cores/A.csv", table.iloc[:, :3].to_csv(index=False))
    project.write("cores/B.csv", table.to_csv(index=False))
    entries = project.ingest(labels={"path": "cores"}).store.wells.scan().entries
    assert entries["default", "A"].record.cores == [["1", 101, 105], ["2", 110, 112]]
    assert entries["default", "B"].record.cores == [["1", 101, 103], ["2", 103, 112]]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (LabelEdits(shifts=[[1, 4, 1.1]]), "..aab.cc.."),
        (LabelEdits(shifts=[[1, 4, -2], [6, 8, 3]]), "ab.......c"),
        (LabelEdits(shifts=[[1, 4, 3]]), "....aa.c.."),
        (LabelEdits([[1, 4, 1]], [[3, 5, "d"], [7, 9, None]]), "..add.c..."),
    ],
)
def test_labels_move_with_their_core_and_are_then_corrected(edits, expected):
    labels = [None if label == "." else label for label in ".aab..cc.."]
    table = pa.table({"depth": np.arange(10.0), "base": np.full(10, np.nan), "label": labels})
    assert "".join(mended(table, edits)["label"].fill_null(".").to_pylist()) == expected
