"""Settings that change only how the report looks."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from lithodask.settings import Section


def _hex_color(color: Any) -> str:
    if not isinstance(color, str) or not re.fullmatch(r"#?[0-9a-fA-F]{6}", color):
        raise ValueError('must be a colour such as "#f5d742", in quotes: a bare # starts a comment')
    return f"#{color.removeprefix('#').lower()}"


class Report(Section):
    colors: dict[str, Annotated[str, BeforeValidator(_hex_color)]] = Field(
        {}, description="A class's colour, as six hexadecimal digits; else it follows the name."
    )
    low_confidence: float = Field(
        0.6, ge=0, le=1, description="A well whose mean confidence is below this needs a look."
    )
    many_outliers: float = Field(
        0.05, ge=0, le=1, description="A well with a larger share of outliers needs a look."
    )
