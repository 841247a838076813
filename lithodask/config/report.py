"""Settings that change only how the report looks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from lithodask.settings import Many, Section


def _hex_color(color: Any) -> str:
    if not isinstance(color, str) or not re.fullmatch(r"#?[0-9a-fA-F]{6}", color):
        raise ValueError('must be a colour such as "#f5d742", in quotes: a bare # starts a comment')
    return f"#{color.removeprefix('#').lower()}"


def _two_ends(ends: list[float]) -> list[float]:
    if len(ends) != 2 or ends[0] == ends[1]:
        raise ValueError("give the left and the right end of the scale, such as [0, 200]")
    return ends


def _after_one_to(scale: Any) -> Any:
    return re.sub(r"^1\s*[:/]\s*", "", scale) if isinstance(scale, str) else scale


ScaleEnds = Annotated[list[float], AfterValidator(_two_ends)]


@dataclass(frozen=True)
class WellLimits:
    """The settings of `Report` that say which wells need a look."""

    low_confidence: float
    many_outliers: float
    low_accuracy: float
    accuracy_gap: float
    few_readings: float


class Figures(Section):
    format: Literal["svg", "png"] = Field("svg", description="The kind of file.")
    scale: Annotated[int | None, BeforeValidator(_after_one_to)] = Field(
        None,
        ge=1,
        description="The depth scale, as 1:500 or 500. With none, figures fit a page.",
    )
    hang: str = Field(
        "md", min_length=1, description="The depth: `md`, `tvdss`, or the name of a top."
    )
    top: float | None = Field(None, description="Where figures start, on that depth.")
    base: float | None = Field(None, description="Where they end.")
    curves: Many[str] | None = Field(
        None, description="Those to draw; else all for a well, and GR, RHOB and NPHI for a panel."
    )


class Report(Section):
    colors: dict[str, Annotated[str, BeforeValidator(_hex_color)]] = Field(
        {}, description="A class's colour, as six hexadecimal digits; else it follows the name."
    )
    scales: dict[str, ScaleEnds] = Field(
        {}, description="A curve's left and right end, in its stored unit; else the usual ones."
    )
    low_confidence: float = Field(
        0.6, ge=0, le=1, description="A well whose mean confidence is below this needs a look."
    )
    many_outliers: float = Field(
        0.05, ge=0, le=1, description="A well with a larger share of outliers needs a look."
    )
    low_accuracy: float = Field(
        0.5, ge=0, le=1, description="A well whose held-out accuracy is below this needs a look."
    )
    accuracy_gap: float = Field(
        0.15, ge=0, le=1, description="So does one whose accuracy is this far below its field's."
    )
    few_readings: float = Field(
        0.1, ge=0, le=1, description="So does one with a curve in a smaller share of its samples."
    )
    explain: Many[str] = Field(
        [], description="Wells or fields whose pages give each input's part in each bed's answer."
    )
    figures: Figures = Figures()

    @property
    def limits(self) -> WellLimits:
        return WellLimits(*(getattr(self, limit.name) for limit in fields(WellLimits)))

    def scales_of(self, curves: Iterable[str]) -> dict[str, list[float]]:
        """By these curves' own spelling."""
        scales = {name.upper(): ends for name, ends in self.scales.items()}
        return {curve: scales[curve.upper()] for curve in curves if curve.upper() in scales}
