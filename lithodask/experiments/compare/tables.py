"""A comparison's scores as Parquet tables, and as tables to read."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from lithodask.experiments.results import TextTable
from lithodask.store.dataset import parquet_bytes

_MOST_FIELDS_SHOWN = 2
_MEASURES = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "coarse_accuracy": "Coarse accuracy"}
_PROTOCOLS = {"paper": "Paper's protocol", "rows": "Every test row", "wells": "Held-out wells"}


@dataclass(frozen=True)
class FieldResults:
    field: str
    note: str | None
    scores: dict[tuple[str, str, str], dict[str, Any]]
    """By model, kind of outlier removal, and protocol."""
    curves: list[dict[str, Any]]


def _mean_and_spread(scores: dict[str, Any], protocol: str, measure: str) -> tuple[float, float]:
    """Folds of wells differ in size, so their samples are pooled; repeats are averaged."""
    each = [split[measure] for split in scores["splits"]]
    return scores[measure] if protocol == "wells" else float(np.mean(each)), float(np.std(each))


def _rows(found: FieldResults) -> Iterator[tuple[str, dict[str, Any]]]:
    for (model, way, protocol), scores in found.scores.items():
        key = {"field": found.field, "model": model, "outliers": way, "protocol": protocol}
        summary: dict[str, Any] = {**key, "splits": len(scores["splits"])}
        for measure in _MEASURES:
            mean, spread = _mean_and_spread(scores, protocol, measure)
            summary |= {measure: mean, f"{measure}_spread": spread}
        yield "results", summary
        for number, split in enumerate(scores["splits"]):
            measures = {name: split[name] for name in ("samples", *_MEASURES)}
            yield (
                "splits",
                {**key, "split": number, **measures, "chosen": json.dumps(split["chosen"])},
            )
        for name, figures in scores["wells"].items():
            yield "wells", {**key, "well": name, **figures}
        for (name, figures), row in zip(
            scores["classes"].items(), scores["confusion"], strict=True
        ):
            yield "classes", {**key, "class": name, **figures}
            for answer, samples in zip(scores["classes"], row, strict=True):
                yield "confusion", {**key, "truth": name, "answer": answer, "samples": samples}
    for point in found.curves:
        yield "validation_curves", {"field": found.field, **point}


def result_files(results: list[FieldResults]) -> dict[str, memoryview]:
    # An empty table replaces the curves of an earlier comparison.
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list, validation_curves=[])
    for found in results:
        for name, row in _rows(found):
            tables[name].append(row)
    return {f"{n}.parquet": parquet_bytes(pa.Table.from_pylist(rows)) for n, rows in tables.items()}


def text_tables(found: FieldResults) -> Iterator[TextTable]:
    protocols = [p for p in _PROTOCOLS if any(key[2] == p for key in found.scores)]
    for measure, title in _MEASURES.items():
        lines: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for (model, way, protocol), scores in found.scores.items():
            mean, spread = _mean_and_spread(scores, protocol, measure)
            lines[model, way][protocol] = f"{mean:.3f} ± {spread:.3f}"
        is_flat = all(s["accuracy"] == s["coarse_accuracy"] for s in found.scores.values())
        if measure != "coarse_accuracy" or not is_flat:
            yield TextTable(
                found.field,
                f"{title} ± its spread over the splits"
                + (f" ({found.note})" if found.note else ""),
                ["Model", "Outliers", *(_PROTOCOLS[protocol] for protocol in protocols)],
                [[*key, *(cells.get(p, "") for p in protocols)] for key, cells in lines.items()],
            )
    curves = defaultdict(list)
    for point in found.curves:
        step = f"{point['value']:g}: {point['accuracy']:.3f}"
        curves[point["split"], point["part"], point["parameter"]].append(step)
    if curves:
        rows = [[*key, ", ".join(steps)] for key, steps in curves.items()]
        header = ["Held out", "Part", "Setting", "Value: accuracy"]
        yield TextTable(found.field, "Validation curves", header, rows)


def headline_tables(results: list[FieldResults]) -> list[TextTable]:
    """What fits a terminal: each field's accuracies or, for many fields, only its best model."""
    if len(results) <= _MOST_FIELDS_SHOWN:
        return [next(text_tables(found)) for found in results]
    rows = []
    for found in results:
        # The last protocol is the one that says most about a new well.
        for protocol in [p for p in _PROTOCOLS if any(key[2] == p for key in found.scores)][-1:]:
            (mean, spread), model, way = max(
                (_mean_and_spread(scores, protocol, "accuracy"), model, way)
                for (model, way, own), scores in found.scores.items()
                if own == protocol
            )
            rows.append(
                [found.field, model, way, _PROTOCOLS[protocol], f"{mean:.3f} ± {spread:.3f}"]
            )
    header = ["Field", "Model", "Outliers", "Protocol", "Accuracy"]
    return [TextTable(f"{len(results)} fields", "The most accurate model of each", header, rows)]
