"""Small synthetic files, and a short way to read them without a cluster."""

import io

import numpy as np
import openpyxl
import pytest

from lithodask.config.inputs import Input
from lithodask.errors import InputError
from lithodask.ingest.readers.files import read_runs
from lithodask.ingest.runs.rules import Needs, Rules

CURVES = ("GR", "RHOB", "NPHI", "DT", "RDEEP", "RMED", "CALI")
NAN = float("nan")
ROWS = "1200.0 40.5 2.25\n1200.5 55.5 2.35\n1201.0 90.5 2.45\n"
CLEAN = {"depth": [1200, 1200.5, 1201], "GR": [40.5, 55.5, 90.5], "RHOB": [2.25, 2.35, 2.45]}


def las(rows=ROWS, curves="DEPT.M GR.GAPI RHOB.G/C3", well="WELL. HERON-1 : well", version=""):
    listed = "".join(f"{curve} : \n" for curve in curves.split())
    version = version or "VERS. 2.0 :\nWRAP. NO :"
    return f"~Version\n{version}\n~Well\nNULL. -999.25 :\n{well}\n~Curve\n{listed}~A\n{rows}"


def workbook(hidden=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets) - 1
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def read(content, name="heron.las", curves=CURVES, rules=None, **settings):
    data = content.encode() if isinstance(content, str) else content
    source = Input(path=name, **settings)
    return read_runs(io.BytesIO(data), name, Rules(source, Needs(tuple(curves)), **(rules or {})))


def only_run(*args, **settings):
    contents = read(*args, **settings)
    assert not contents.left_out
    (run,) = contents.runs
    return run


def refusal(*args, **settings):
    with pytest.raises(InputError) as raised:
        read(*args, **settings)
    return str(raised.value)


def assert_columns(samples, expected):
    """The samples have exactly these columns and values."""
    assert sorted(samples.column_names) == sorted(expected)
    for name, values in expected.items():
        if name in ("label", "formation"):
            assert samples[name].to_pylist() == list(values)
        else:
            np.testing.assert_allclose(samples[name].to_numpy(), values, rtol=2e-7, err_msg=name)


SHALY_SAND = {
    "GR": (75, 25),
    "RHOB": (2.35, 0.07),
    "NPHI": (0.27, 0.05),
    "DT": (95, 7),
    "RDEEP": (6, -2.5),
    "CALI": (8.7, 0.2),
}
"""Each curve's mean and swing."""


def log(curve, mean=None, rows=40):
    """A synthetic log in its stored unit, around its usual mean or a given one."""
    usual, swing = SHALY_SAND[curve]
    return np.round((usual + swing * np.sin(np.arange(rows) / 2)) * (mean or usual) / usual, 4)


def logs_las(columns, depth="DEPT.M", start=1500, step=0.5, well="A", header="", parameters=""):
    """A LAS file from readings by their line in ~Curve, such as `GR.GAPI : Gamma ray`."""
    rows = len(next(iter(columns.values())))
    columns = ({depth: start + step * np.arange(rows)} if depth else {}) | columns
    curves = "".join(f"{line}\n" if ":" in line else f"{line} :\n" for line in columns)
    data = "".join(
        " ".join(f"{value:.10g}" for value in row) + "\n"
        for row in zip(*columns.values(), strict=True)
    )
    return (
        f"~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -999.25 :\nWELL. {well} : Well\n{header}\n"
        f"~P\n{parameters}\n~C\n{curves}~A\n{data}"
    )


def problems(job, left_out=True):
    return " | ".join(f"{p.subject}: {p.reason}" for p in job.problems if p.left_out == left_out)
