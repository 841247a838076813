"""Settings that change only what `export` writes."""

from typing import Literal

from pydantic import Field

from lithodask.settings import Section


class Export(Section):
    depth_unit: Literal["m", "ft"] | None = Field(
        None, description="If unset, tables are in metres, and a LAS file follows its source."
    )
    probabilities: bool = Field(False, description="LAS files get a curve for each class.")
    results_only: bool = Field(False, description="LAS files leave out the logs.")
    min_thickness: float = Field(
        0, ge=0, description="In metres. In the table of beds, thinner ones join a neighbour."
    )
    min_confidence: float = Field(
        0.7, ge=0, le=1, description="How sure an answer must be to dispute a label."
    )
