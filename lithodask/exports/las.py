"""A well's logs and predictions as LAS 2.0."""

import codecs
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask import __version__
from lithodask.store.predictions import PredictionRecord
from lithodask.store.wells import WellRecord
from lithodask.wells.classes import label_key

NULL = "-999.25"
_CLASS_CURVES = {
    # Not LITH, which `init` would take for true labels.
    "lithology": ("LITH_PRED", "Predicted lithology; the codes are under Parameter"),
    "held_out": ("LITH_HELD", "Predicted by models that did not see this sample"),
    "label": ("LITH_TRUE", "The given label"),
}
_OTHER_CURVES = {
    "confidence": ("LITH_CONF", "Confidence in LITH_PRED, 0 to 1"),
    "outlier": ("OUTLIER", "1 where the logs are unlike the training data"),
    "in_training": ("TRAINED", "1 where the model was trained on this label"),
}
ANSWER_COLUMNS = [*_CLASS_CURVES, *_OTHER_CURVES]
_EVEN = 1e-6

Item = tuple[str, str, object, str]
"""Mnemonic, unit, value and description."""


@dataclass(frozen=True)
class _LasCurve:
    mnemonic: str
    unit: str
    description: str
    values: pa.Array


def _one_line(text: object) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def _section(title: str, items: Iterable[Item]) -> list[str]:
    """A value may hold colons, since the last one on a line ends it; nothing else may."""
    lines = [f"~{title}"]
    for mnemonic, unit, value, description in items:
        start = mnemonic + "." + re.sub(r"[\s:]", "", _one_line(unit))
        lines.append(f"{start:<18} {_one_line(value):<20} : {description}")
    return lines


def _mnemonic(name: str, taken: Iterable[str]) -> str:
    plain = re.sub(r"[^\w-]", "_", name)
    while plain.upper() in map(str.upper, taken):
        plain += "_"
    return plain


def _codes_of(names: pa.ChunkedArray, codes: Mapping[str, int], legend: dict[int, str]) -> pa.Array:
    coded = names.combine_chunks().dictionary_encode()
    present = coded.dictionary.to_pylist()
    by_key = {label_key(name): code for name, code in codes.items()}
    numbers = [codes[name] if name in codes else by_key[label_key(name)] for name in present]
    legend |= zip(numbers, present, strict=True)
    return pa.array(numbers, pa.int64()).take(coded.indices)


def _data_lines(curves: list[_LasCurve]) -> bytes:
    columns = []
    for curve in curves:
        text = pc.fill_null(curve.values.cast(pa.string()), NULL)
        columns.append(pc.ascii_lpad(text, pc.max(pc.binary_length(text)).as_py()))
    return "\r\n".join([*pc.binary_join_element_wise(*columns, " ").to_pylist(), ""]).encode()


def _step(depth: np.ndarray) -> float:
    """0, as the standard asks, unless every step is the same."""
    steps = np.diff(depth)
    return round(float(steps.mean()), 8) if len(steps) and np.ptp(steps) <= 2 * _EVEN else 0


def las_bytes(
    well: WellRecord,
    logs: pa.Table,
    prediction: PredictionRecord,
    answers: pa.Table,
    units: Mapping[str, str],
    codes: Mapping[str, int],
    warning: str | None = None,
) -> bytes:
    unit = {"": "M", "m": "M", "ft": "FT"}.get(well.depth_unit, well.depth_unit)

    def as_source(metres: pa.ChunkedArray) -> pa.Array:
        values = metres.to_numpy()
        if well.metres_per_unit != 1:  # the rounding undoes that of the way in
            values = np.round(values / well.metres_per_unit, 6)
        return pa.array(np.round(values, 8), from_pandas=True)

    depth = as_source(logs["depth"])
    curves = [_LasCurve("DEPT", unit, "Depth", depth)]
    if logs["base"].null_count < len(logs):
        curves.append(_LasCurve("BASE", unit, "Base of the interval", as_source(logs["base"])))
    legend: dict[int, str] = {}
    results = [
        _LasCurve(mnemonic, "", description, _codes_of(answers[column], codes, legend))
        for column, (mnemonic, description) in _CLASS_CURVES.items()
        if column == "lithology" or answers[column].null_count < len(answers)
    ]
    for column, (mnemonic, description) in _OTHER_CURVES.items():
        values = answers[column].combine_chunks().cast(pa.float32())
        results.append(_LasCurve(mnemonic, "", description, values))
    for name in well.readings:
        mnemonic = _mnemonic(name, [curve.mnemonic for curve in curves + results])
        curves.append(_LasCurve(mnemonic, units[name], "Log", logs[name].combine_chunks()))
    curves += results

    numbers = {"uwi": "", **well.identifiers}
    of_well: list[Item] = [
        ("STRT", unit, depth[0].as_py(), "START DEPTH"),
        ("STOP", unit, depth[-1].as_py(), "STOP DEPTH"),
        ("STEP", unit, _step(depth.to_numpy()), "STEP"),
        ("NULL", "", NULL, "NULL VALUE"),
        ("WELL", "", well.well, "WELL"),
        ("FLD", "", well.field, "FIELD"),
        *((name.upper(), "", number, name.upper()) for name, number in numbers.items()),
        *((name, "", "", "") for name in ("COMP", "LOC", "CTRY", "SRVC", "DATE")),
    ]
    # In this section, readers differ on which colon ends a value.
    parameters: list[Item] = [
        ("PROG", "", f"lithodask {__version__}", "Program"),
        ("MODEL", "", prediction.model_id, "Model"),
        ("MODEL_FLD", "", prediction.model_field.replace(":", ";"), "Field of the model"),
        ("TRAINED", "", "YES" if prediction.in_training else "NO", "Model trained on this well"),
        *([("WARNING", "", warning, "Read this first")] if warning else []),
        *(
            (f"LITH_{code}", "", name.replace(":", ";"), f"Lithology code {code}")
            for code, name in sorted(legend.items())
        ),
    ]
    lines = [
        *_section("Version", [("VERS", "", "2.0", "LAS 2.0"), ("WRAP", "", "NO", "No wrapping")]),
        *_section("Well", of_well),
        *_section("Curve", ((c.mnemonic, c.unit, "", c.description) for c in curves)),
        *_section("Parameter", parameters),
        "~ASCII\r\n",
    ]
    header = "\r\n".join(lines)
    # Without the mark, readers take UTF-8 for a Windows code page.
    return (b"" if header.isascii() else codecs.BOM_UTF8) + header.encode() + _data_lines(curves)
