"""A well's logs and predictions as LAS 2.0."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask import __version__
from lithodask.config.export import Export
from lithodask.exports.selection import PredictedWell
from lithodask.exports.tables import METRES_IN
from lithodask.ingest.runs.cells import is_number
from lithodask.store.wells import WellRecord
from lithodask.wells.classes import label_key
from lithodask.wells.identity import DEFAULT_FIELD

NULL = "-999.25"
_CLASS_CURVES = {
    # Not LITH, which `init` would take for true labels.
    "lithology": ("LITH_PRED", "Predicted lithology; the codes are under Parameter"),
    "held_out": ("LITH_HELD", "Predicted by models that did not see this sample"),
    "label": ("LITH_TRUE", "The given label"),
}
_OTHER_CURVES = {
    "electrofacies": ("EFACIES", "Electrofacies, from 1 for the cleanest"),
    "confidence": ("LITH_CONF", "Confidence in LITH_PRED, 0 to 1"),
    "outlier": ("OUTLIER", "1 where the logs are unlike the training data"),
    "in_training": ("TRAINED", "1 where the model was trained on this label"),
    "bad_hole": ("BAD_HOLE", "1 where the hole is too poor for pad readings"),
}
_DEPTHS = {
    "MD": "Measured depth",
    "TVD": "True vertical depth",
    "TVDSS": "True vertical depth subsea",
}
ANSWER_COLUMNS = ["depth", "base", "tvd", "tvdss", *_CLASS_CURVES, *_OTHER_CURVES]
_REQUIRED = {
    "WELL": "WELL",
    "FLD": "FIELD",
    "UWI": "UNIQUE WELL ID",
    "COMP": "COMPANY",
    "LOC": "LOCATION",
    "CTRY": "COUNTRY",
    "SRVC": "SERVICE COMPANY",
    "DATE": "LOG DATE",
}
_HEIGHTS = ("EPD", "APD", "EREF", "EKB", "EDF", "EGL", "TDD", "TDL")
_OF_DATUM = ("PDAT", "LMF", "DMF", *_HEIGHTS)
"""Readers look for these under Parameter."""
_FEET = ("ft", "ftUS")
_INCHES = ("in", "0.1in")
_EVEN = 0.01
"""Of a step: how far rounding may have moved a depth of an evenly sampled log."""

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
        about = _one_line(description).replace(":", ";")
        lines.append(f"{start:<18} {_one_line(value):<20} : {about}")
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
    """0, as the standard asks, unless the first depth and one step give every other."""
    if len(depth) < 2:
        return 0
    steps = (round(float(np.diff(depth).mean()), decimals) for decimals in (4, 6, 8))
    counts = np.arange(len(depth))
    return next((s for s in steps if np.abs(depth[0] + s * counts - depth).max() <= _EVEN * s), 0)


def _depth_unit(well: WellRecord, asked: str | None) -> tuple[str, float]:
    """M or FT, the units that every reader knows, and its length in metres."""
    unit = asked or ("ft" if well.depth_unit in _FEET + _INCHES else "m")
    is_own = unit == "ft" and well.depth_unit in _FEET  # survey feet keep the source's numbers
    return unit.upper(), well.metres_per_unit if is_own else METRES_IN[unit]


def _has_values(samples: pa.Table, column: str) -> bool:
    return column in samples.column_names and samples[column].null_count < len(samples)


def _depth_curves(well: WellRecord, answers: pa.Table, asked: str | None) -> Iterator[_LasCurve]:
    unit, metres_per_unit = _depth_unit(well, asked)
    described = {
        "depth": ("DEPT", _DEPTHS[well.depth_kind]),
        "base": ("BASE", "Base of the interval"),
        **{
            kind.lower(): (kind, _DEPTHS[kind])
            for kind in ("TVD", "TVDSS")
            if kind != well.depth_kind
        },
    }
    for column, (mnemonic, description) in described.items():
        if _has_values(answers, column):
            values = answers[column].to_numpy().astype(float) / metres_per_unit
            # In feet, the rounding undoes that of the way in.
            decimals = 3 if column.startswith("tvd") else 8 if metres_per_unit == 1 else 6
            rounded = pa.array(values.round(decimals), from_pandas=True)
            yield _LasCurve(mnemonic, unit, description, rounded)


def _probability_curves(answers: pa.Table, codes: Mapping[str, int]) -> Iterator[_LasCurve]:
    """Named after their classes, unless those cannot all be told apart in plain letters."""
    maps = answers["probabilities"].combine_chunks()
    names = maps.keys.unique().to_pylist()
    ends = [re.sub(r"[\W_]+", "_", name).strip("_").upper() for name in names]
    if not all(end and end.isascii() for end in ends) or len(set(ends)) < len(ends):
        ends = [str(codes[name]) for name in names]
    for name, end in zip(names, ends, strict=True):
        description = f"Probability of {name}, 0 to 1"
        yield _LasCurve(f"PROB_{end}", "", description, pc.map_lookup(maps, name, "first"))


def _source_header(well: WellRecord) -> tuple[list[Item], list[Item]]:
    """The source's items for the sections Well and Parameter, and those that LAS requires."""
    items = {name: ["", "", description] for name, description in _REQUIRED.items()}
    items |= {_mnemonic(name, ()): [*item] for name, item in well.header.items()}
    for name, number in well.identifiers.items():
        items.setdefault(name.upper(), ["", "", name.upper()])[1] = number
    # A namesake is stored with its number after its name, and a field may be the config's own.
    if not well.well.startswith(f"{items['WELL'][1]} ["):
        items["WELL"][1] = well.well
    if not items["FLD"][1] and well.field != DEFAULT_FIELD:
        items["FLD"][1] = well.field
    of_well: list[Item] = []
    of_datum: list[Item] = []
    for name, (unit, value, description) in items.items():
        if name in _OF_DATUM:  # a height with no unit is in that of the source's depths
            is_bare = name in _HEIGHTS and not unit and is_number(value)
            own_unit = well.depth_unit.upper() if is_bare else unit
            of_datum.append((name, own_unit, value.replace(":", ";"), description))
        else:
            of_well.append((name, unit, value, description))
    return of_well, of_datum


def las_bytes(
    predicted: PredictedWell,
    logs: pa.Table,
    answers: pa.Table,
    units: Mapping[str, str],
    codes: Mapping[str, int],
    settings: Export,
) -> bytes:
    """Every column of `logs` is written. `answers` has those of ANSWER_COLUMNS that are known."""
    well, prediction, warning = predicted.logs, predicted.prediction, predicted.warning
    curves = [*_depth_curves(well, answers, settings.depth_unit)]
    depth, unit = curves[0].values, curves[0].unit
    if not prediction.has_model:  # these would say that a model had found nothing amiss
        answers = answers.drop_columns(["outlier", "in_training"])
    always = ["lithology", "confidence"] * prediction.has_model
    legend: dict[int, str] = {}
    results = [
        _LasCurve(mnemonic, "", description, _codes_of(answers[column], codes, legend))
        for column, (mnemonic, description) in _CLASS_CURVES.items()
        if column in always or _has_values(answers, column)
    ]
    for column, (mnemonic, description) in _OTHER_CURVES.items():
        if column in always or _has_values(answers, column):
            values = answers[column].combine_chunks().cast(pa.float32())
            results.append(_LasCurve(mnemonic, "", description, values))
    if settings.probabilities and prediction.has_model:
        results += _probability_curves(answers, codes)
    for name in logs.column_names:
        mnemonic = _mnemonic(name, [curve.mnemonic for curve in curves + results])
        curves.append(_LasCurve(mnemonic, units[name], "Log", logs[name].combine_chunks()))
    curves += results

    header_items, datum_items = _source_header(well)
    of_well: list[Item] = [
        ("STRT", unit, depth[0].as_py(), "START DEPTH"),
        ("STOP", unit, depth[-1].as_py(), "STOP DEPTH"),
        ("STEP", unit, _step(depth.to_numpy()), "STEP"),
        ("NULL", "", NULL, "NULL VALUE"),
        *header_items,
    ]
    # In this section, readers differ on which colon ends a value.
    of_model: list[Item] = [
        ("MODEL", "", prediction.model_id, "Model"),
        ("MODEL_FLD", "", prediction.model_field.replace(":", ";"), "Field of the model"),
        ("TRAINED", "", "YES" if prediction.in_training else "NO", "Model trained on this well"),
    ]
    fit = prediction.electrofacies_fit
    parameters: list[Item] = [
        *datum_items,
        ("PROG", "", f"lithodask {__version__}", "Program"),
        *(of_model if prediction.has_model else []),
        *([("EFACIES_FIT", "", fit, "Fit that EFACIES is numbered by")] if fit else []),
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
