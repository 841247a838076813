"""Points and lines, laid out for the SVG that `parts.html` draws."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

LINE_COLORS = ("#1d4ed8", "#c2410c", "#15803d", "#7e22ce", "#0e7490", "#9f1239", "#57534e")


@dataclass(frozen=True)
class Axis:
    title: str
    start: float
    end: float
    ticks: dict[float, str]
    log: bool = False

    def place(self, value: float) -> float:
        """From 0 to 1; what is off the scale lies on its end."""
        scale = math.log if self.log else float
        value = max(value, 1e-12) if self.log else value
        share = (scale(value) - scale(self.start)) / (scale(self.end) - scale(self.start))
        return min(1, max(0, share))


def linear_axis(title: str, start: float, end: float, style: str = "g") -> Axis:
    low, high = sorted((start, end))
    rough = (high - low) / 6
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
    ticks = (n * step for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1))
    return Axis(title, start, end, {tick: format(round(tick, 9), style) for tick in ticks})


def accuracy_axis(values: Iterable[float]) -> Axis:
    """At least six points wide, so that noise does not look like a trend."""
    found = list(values)
    return linear_axis("accuracy", max(0, min(found) - 0.03), min(1, max(found) + 0.03), ".0%")


def log_axis(title: str, low: float, high: float) -> Axis:
    low, high = low / 1.5, high * 1.5
    powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    ticks = [10.0**power for power in powers] or [low * 1.5]
    return Axis(title, low, high, {tick: f"{tick:g}" for tick in ticks}, log=True)


def named_axis(title: str, names: Sequence[object]) -> Axis:
    return Axis(title, -0.4, len(names) - 0.6, dict(enumerate(map(str, names))))


@dataclass(frozen=True)
class Series:
    name: str
    color: str
    points: Sequence[tuple[float, float]]
    kind: str = "line"
    """A class of the style sheet: line, guide, dots, specks, crosses or ring."""


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: list[Series]
    width: int = 280
    height: int = 170

    def across(self, value: float) -> int:
        return round(self.x.place(value) * self.width)

    def down(self, value: float) -> int:
        return round((1 - self.y.place(value)) * self.height)

    def path(self, series: Series) -> str:
        places = [f"{self.across(x)} {self.down(y)}" for x, y in series.points]
        if series.kind in ("line", "guide"):
            return "M" + "L".join(places)
        mark = {"crosses": "m-2-2l4 4m0-4l-4 4", "ring": "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0"}
        return "".join(f"M{place}{mark.get(series.kind, 'h0')}" for place in dict.fromkeys(places))
