import pytest

from lithodask.errors import LithodaskError
from lithodask.training.penalty import cost_matrix
from lithodask.wells.classes import Classes
from tests.ingest.samples import workbook


def costs(content, labels=("30000", "Sandy shale"), rename=None):
    data = content.encode() if isinstance(content, str) else content
    return cost_matrix(data, Classes.of([dict.fromkeys(labels, 1)], rename or {}, {})).tolist()


@pytest.mark.parametrize(
    "content",
    [
        ",Sandy shale,30000\nSandy shale,0,1.5\n30000,2,0\n",
        "true,SANDY SHALE,30000.0,Coal\nCoal,1,1,0\nsandy shale,0,1.5,9\n30000,2,0,9\n",
        "Costs, mine\r\n\r\n;Sandy shale;30000;\r\nSandy shale;0;1,5;\r\n30000;2;0;\r\nDraft\r\n",
        "Costs, of, 2020, v1, final\n;Sandy shale;30000\nSandy shale;0;1,5\n30000;2;0\n",
        "Author,me\n,Sandy shale,30000\nSandy shale,0,1.5\n30000,2,0\nChecked,twice\n",
        ",true,Sandy shale,30000\n0,Sandy shale,0,1.5\n1,30000,2,0\n",
        "30000\tSandy shale\ttrue\n1.5\t0\tSandy shale\n0\t2\t30000\n",
        '"Sandy shale" "30000"\n"Sandy shale" 0 1.5\n"30000" 2 0\n',
        ",Sandy shale,30000,Why\nSandy shale,0,1.5\n30000,2,0,rare; and costly\n",
        workbook(
            notes=[["About", "these", "costs"]] * 9,
            costs=[["Costs"], [None, "Sandy shale", 30000], ["Sandy shale", 0, 1.5], [30000, 2, 0]],
        ),
    ],
    ids=range(10),
)
def test_a_table_as_people_save_it(content):
    assert costs(content) == [[0, 2], [1.5, 0]]


@pytest.mark.parametrize("index", [False, True])
def test_costs_that_look_like_the_classes_codes(index):
    rows = ["true,0,1,2,3", "2,2,1,0,1", "0,0,1,2,3", "1,1,0,1,2", "3,3,2,1,0"]
    if index:
        rows = [f"{number},{row}" for number, row in zip(["", *range(4)], rows, strict=True)]
    assert costs("\n".join(rows), "012") == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]


def test_merged_labels_cost_their_mean():
    table = ",a,b,c\na,0,0,1\nb,0,0,3\nc,4,6,0\n"
    assert costs(table, "abc", {"b": "a"}) == [[0, 2], [5, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a,b\na,0,2,5\nb,3,0\n", "row a has more numbers"),
        (",a,b,c\na,0,5\nb,3,0,1\nc,1,1,0\n", "row a has no number under c"),
        (",a,b\na,0,2\nb,3,0\nA,0,9\n", "given twice"),
        (",a,b\na,0,high\nb,3,0\n", "'high' in row a"),
        (",a,c\na,0,1\nc,3,0\n", "a row and a column for b"),
        ("a,b\n0,1\n3,0\n", "no column has the names"),
        (",x,y\nx,0,1\ny,3,0\n", "no row names the classes"),
        ("", "no row names the classes"),
    ],
)
def test_a_doubtful_table_is_refused(content, message):
    with pytest.raises(LithodaskError, match=message):
        costs(content, "ab")
