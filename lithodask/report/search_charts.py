"""Charts of what a model's searches tried, from its card."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lithodask.report.charts import (
    LINE_COLORS,
    Chart,
    Series,
    accuracy_axis,
    linear_axis,
    log_axis,
    named_axis,
)

Search = dict[str, Any]
_RAMP = ("#d4dbe4", "#93b4dc", "#3f7cc4", "#0b2f6b")


def _lines(named: Mapping[str, Sequence[tuple[float, float]]]) -> list[Series]:
    colors = itertools.cycle(LINE_COLORS)
    return [Series(name, next(colors), points) for name, points in named.items()]


def _validation_curves(title: str, search: Search, chosen: dict[str, Any]) -> Iterator[Chart]:
    """For each parameter that was varied, the best score of each of its values."""
    scored = list(zip(search["candidates"], search["accuracy"], strict=True))
    for parameter in search["candidates"][0]:
        values = list(dict.fromkeys(candidate[parameter] for candidate, _ in scored))
        if len(values) < 2:
            continue
        best = [max(score for c, score in scored if c[parameter] == value) for value in values]
        points = list(enumerate(best))
        ring = Series("chosen", "#c1121f", [points[values.index(chosen[parameter])]], "ring")
        x = named_axis(parameter, ["none" if value is None else value for value in values])
        series = [Series("", LINE_COLORS[0], points), ring]
        yield Chart(title, x, accuracy_axis(search["accuracy"]), series, 200, 130)


def _convergence(search: Search) -> Chart:
    generations = list(enumerate(search["generations"], start=1))
    lines = {name: [(n, scores[name]) for n, scores in generations] for name in ("best", "mean")}
    last = max(7, len(generations))
    y = accuracy_axis(score for line in lines.values() for _, score in line)
    return Chart("Convergence", linear_axis("generation", 0.5, last + 0.5), y, _lines(lines))


def _points_tried(search: Search, chosen: dict[str, Any]) -> Chart:
    tried = search["tried"]
    scored = sorted((p for p in tried if not p["screened_out"]), key=lambda p: p["accuracy"])
    series = []
    for at, color in enumerate(_RAMP):
        if part := scored[at * len(scored) // len(_RAMP) : (at + 1) * len(scored) // len(_RAMP)]:
            name = f"{part[0]['accuracy']:.1%}–{part[-1]['accuracy']:.1%}"
            series.append(Series(name, color, [(p["sigma"], p["C"]) for p in part], "dots"))
    if dropped := [(p["sigma"], p["C"]) for p in tried if p["screened_out"]]:
        series.append(Series("dropped early", "#888888", dropped, "crosses"))
    series.append(Series("chosen", "#c1121f", [(chosen["sigma"], chosen["C"])], "ring"))
    x, y = (
        log_axis(title, min(p[name] for p in tried), max(p[name] for p in tried))
        for title, name in (("σ", "sigma"), ("C", "C"))
    )
    return Chart("Points tried, by accuracy", x, y, series)


def search_charts(card: dict[str, Any]) -> dict[str, list[Chart]]:
    """`grid` and `genetic`; either may be empty."""
    charts: dict[str, list[Chart]] = {"grid": [], "genetic": []}
    for model in card["settings"]["models"]:
        for part, search in card["searches"][model].items():
            chosen = card["chosen"][model][part]
            if "generations" in search:
                charts["genetic"] += [_convergence(search), _points_tried(search, chosen)]
            else:
                charts["grid"] += _validation_curves(f"{model}, {part}", search, chosen)
    return charts
