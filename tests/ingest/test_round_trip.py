"""Random synthetic wells, written in random dialects and units, read back the same."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest

from tests.ingest.samples import las, workbook

# For each curve: the range of its values, some names, and units with how many make one stored unit.
CURVES = {
    "GR": ((20, 160), ["GR", "GRC"], {"GAPI": 1, "API": 1, "": 1}),
    "RHOB": ((1.9, 2.9), ["RHOB", "DEN", "RHOZ"], {"g/cc": 1, "K/M3": 1000, "": 1000}),
    "NPHI": ((0.05, 0.45), ["NPHI", "CNL", "TNPH"], {"V/V": 1, "%": 100, "PU": 100, "": 100}),
    "DT": ((60, 120), ["DT", "AC", "DTCO"], {"US/F": 1, "us/m": 1 / 0.3048, "": 1 / 0.3048}),
    "RDEEP": ((0.3, 900), ["ILD", "LLD", "RT"], {"OHMM": 1, "ohm.m": 1, "": 1}),
    "CALI": ((8.2, 12), ["CALI", "CAL"], {"IN": 1, "cm": 2.54, "mm": 25.4, "": 25.4}),
}
NAMES = ["00{}", "15_{}", "31/4-A-{} T2", "BJØRN {}", "w{}", "W{}"]


def random_well(rng, name):
    rows = rng.randint(4, 30)
    well = {"depth": rng.randint(100, 3000) + 0.1524 * np.arange(rows)}
    for curve in rng.sample(list(CURVES), rng.randint(1, len(CURVES))):
        values = [rng.uniform(*CURVES[curve][0]) for _ in range(rows)]
        well[curve] = [np.nan if row and rng.random() < 0.15 else v for row, v in enumerate(values)]
    well["label"] = [rng.choice(["Sand", "65000", "Coal", None]) for _ in range(rows)]
    return pd.DataFrame(well).assign(well=name)


def in_own_terms(rng, well):
    """Columns by (name, unit), in a random order and direction."""
    unit, factor = rng.choice([("M", 1), ("FT", 1 / 0.3048), ("", 1), ("cm", 100)])
    columns = {(rng.choice(["DEPT", "Depth", "MD"]), unit): well["depth"] * factor}
    for curve in (curve for curve in well if curve in CURVES):
        _, names, units = CURVES[curve]
        unit = rng.choice(list(units))
        columns[rng.choice([str.lower, str])(rng.choice(names)), unit] = well[curve] * units[unit]
    columns["LITH", ""] = well["label"]
    step = rng.choice([1, -1])
    return {key: values.tolist()[::step] for key, values in columns.items()}


def as_text(rng, columns, mark, nulls):
    form = rng.choice(["{:.6f}", "{:.10e}", "{:.11g}"])
    null = rng.choice(nulls)

    def cell(value):
        if isinstance(value, str):
            return value
        return (null if pd.isna(value) else form.format(value)).replace(".", mark)

    return [[cell(value) for value in row] for row in zip(*columns.values(), strict=True)]


def write_las(rng, name, columns):
    style = rng.choice(["aligned", "ragged", "wrapped", "tab", "comma"])
    mark = "." if style == "comma" else rng.choice(".,")
    join = {
        "aligned": lambda row: "".join(cell.rjust(19) for cell in row),
        "ragged": " ".join,
        "wrapped": lambda row: f"{row[0]}\n{' '.join(row[1:3])}\n{' '.join(row[3:])}",
        "tab": "\t".join,
        "comma": rng.choice([",", ", "]).join,
    }[style]
    rows = "".join(join(row) + "\n" for row in as_text(rng, columns, mark, ["-999.25", "-9999"]))
    version = f"DLM. {style.upper()} :\nVERS. 3.0" if style in ("tab", "comma") else "VERS. 1.2"
    header = f"WELL. WELL: {name}" if "1.2" in version else f"WELL. {name} : the name"
    wrap = f"{version} :\nWRAP. {'YES' if style == 'wrapped' else 'NO'} :"
    return "las", las(rows, " ".join(".".join(key) for key in columns), header, wrap)


def header_rows(rng, columns, units_row):
    if units_row:
        return [list(part) for part in zip(*columns, strict=True)]
    form = rng.choice(["{} ({})", "{} [{}]", " #{}_{}"])
    return [[form.format(name, unit) if unit else name for name, unit in columns]]


def write_table(rng, name, columns):
    keyed = [*columns.items(), (("Well", ""), [name] * len(columns["LITH", ""]))]
    columns = dict(rng.sample(keyed, len(keyed)))
    kind = rng.choice(["csv", "csv", "csv", "xlsx", "parquet"])
    header = header_rows(rng, columns, kind != "parquet" and rng.random() < 0.5)
    if kind == "parquet":
        return kind, pd.DataFrame(dict(zip(header[0], columns.values(), strict=True))).to_parquet()
    header = rng.choice([[], [["Synthetic logs"], []]]) + header
    if kind == "xlsx":
        rows = [
            [None if pd.isna(v) else v for v in row] for row in zip(*columns.values(), strict=True)
        ]
        return kind, workbook(logs=header + rows)
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(
        text := io.StringIO(), delimiter=rng.choice(",;\t|"), quoting=quoting, lineterminator="\n"
    )
    writer.writerows(header + as_text(rng, columns, rng.choice(".,"), ["", "NaN", "-999.25"]))
    return kind, text.getvalue()


@pytest.mark.parametrize("seed", range(3))
def test_random_wells_read_back(project, seed):
    rng = random.Random(seed)
    wells = [random_well(rng, name.format(number)) for number in range(12) for name in NAMES]
    for number, well in enumerate(wells):
        write = rng.choice([write_las, write_table])
        kind, content = write(rng, well["well"][0], in_own_terms(rng, well))
        if isinstance(content, str):
            encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
            content = content.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(encoding)
        project.write(f"logs/{number}.{kind}", content)
    job = project.ingest(inputs={"path": "logs", "label": "LITH"}, curves=list(CURVES))
    assert job.problems == []
    expected = pd.concat(wells).sort_values(["well", "depth"], ignore_index=True)
    stored = project.wells().sort_values(["well", "depth"], ignore_index=True)[expected.columns]
    assert stored["label"].fillna("").tolist() == expected.pop("label").fillna("").tolist()
    np.testing.assert_allclose(stored["depth"], expected["depth"], rtol=0, atol=1e-6)
    pd.testing.assert_frame_equal(
        stored[expected.columns], expected, check_dtype=False, rtol=1e-6, atol=1e-6
    )
