"""What each page shows, as small values: a page is stale when their digest changes."""

from dataclasses import dataclass
from typing import Any

from lithodask.config.report import Report
from lithodask.project.summary import FieldSummary, UnseenScore
from lithodask.report.colors import Colors
from lithodask.store.dataset import WellKey
from lithodask.store.models import StoredModel
from lithodask.store.predictions import PredictionRecord


@dataclass(frozen=True)
class WellPage:
    key: WellKey
    rows: int
    labelled: int
    logs_digest: str
    units: dict[str, str]
    """Of the curves that the well has."""
    in_feet: bool
    classes: dict[str, str | None]
    """The class of each label, as the well spells it."""
    colors: Colors
    prediction: PredictionRecord | None
    held_out: dict[str, Any] | None
    """`samples`, `accuracy` and the validation's `split`, where the well was scored."""
    concerns: list[str]
    unseen: UnseenScore | None
    no_better_than_commonest: bool


@dataclass(frozen=True)
class FieldPage:
    field: str
    wells: list[WellPage]
    summary: FieldSummary
    model: StoredModel | None
    model_created: str | None
    class_counts: dict[str, int]
    colors: Colors
    remarks: list[str]
    experiments: list[dict[str, Any]]
    """Summaries of `compare` and `sweep`, with only this field's tables."""


def concerns_of(
    prediction: PredictionRecord | None, settings: Report, contradicts: bool
) -> list[str]:
    """Why a well needs a look, the gravest reason first."""
    if prediction is None:
        return []
    if prediction.mean_confidence is None:
        return ["no sample has a reading of the rock"]
    share = prediction.outliers / prediction.predicted
    possible = {
        "its labels contradict the other wells'": contradicts,
        "outside the training data": prediction.outside_training,
        f"low confidence ({prediction.mean_confidence:.2f})": (
            prediction.mean_confidence < settings.low_confidence
        ),
        f"many outliers ({share:.0%})": share > settings.many_outliers,
        f"no {', '.join(prediction.missing_curves)}": bool(prediction.missing_curves),
    }
    return [concern for concern, holds in possible.items() if holds]


def by_urgency(wells: list[WellPage]) -> list[WellPage]:
    """Those that need a look, the worst first; then the rest as they came."""

    def urgency(well: WellPage) -> tuple[float, ...]:
        if not (well.concerns and (found := well.prediction)):
            return (1,)
        return (0, not found.outside_training, -len(well.concerns), found.mean_confidence or 0)

    return sorted(wells, key=urgency)
