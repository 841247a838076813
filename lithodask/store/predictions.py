"""The `predictions/` dataset: its columns and what is recorded of each well."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import pyarrow as pa

PREDICTION_SCHEMA = pa.schema(
    [
        ("field", pa.string()),
        ("well", pa.string()),
        ("depth", pa.float64()),
        ("base", pa.float64()),
        ("tvd", pa.float64()),
        ("tvdss", pa.float64()),
        ("formation", pa.string()),
        ("formation_group", pa.string()),
        ("label", pa.string()),
        ("lithology", pa.string()),
        ("group", pa.string()),
        ("confidence", pa.float32()),
        ("reason", pa.string()),
        ("answers", pa.map_(pa.string(), pa.string())),
        ("probabilities", pa.map_(pa.string(), pa.float32())),
        ("lof", pa.float32()),
        ("outlier", pa.bool_()),
        ("bad_hole", pa.bool_()),
        ("outside_training", pa.bool_()),
        ("model_id", pa.string()),
        ("in_training", pa.bool_()),
        ("held_out", pa.string()),
        ("held_out_confidence", pa.float32()),
        ("neighbour_depths", pa.map_(pa.string(), pa.float32())),
        ("electrofacies", pa.string()),
        ("formation_picked", pa.bool_()),
    ]
)


class PickedTop(TypedDict):
    """A top that was carried across from other wells. Depths are in metres along the hole."""

    name: str
    level: str
    """`formation` or `group`."""
    depth: float
    uncertainty: float
    """The true top lies within this distance about four times in five."""


class PickingScore(TypedDict):
    """How well a field's given tops are picked, each well's from the others."""

    wells: int
    given: int
    """Their tops within the logs."""
    picked: int
    """Of those."""
    within_uncertainty: int
    """Before it is widened."""
    median_error: float | None
    """In metres."""
    unlisted: NotRequired[int]
    """Further picks, of units that the well's own tops do not name."""
    widening: NotRequired[float]
    """The factor on the uncertainties of the field's picks."""


@dataclass(frozen=True)
class PredictionRecord:
    field: str
    well: str
    well_digest: str
    """Of the well on `curves`, when it was predicted."""
    curves: list[str]
    flag_above: float
    model_field: str
    model_id: str
    rows: int
    predicted: int
    """Samples with a lithology."""
    outliers: int
    mean_confidence: float | None
    missing_curves: list[str]
    """The model's curves that the well has no reading of; with no model, the main ones."""
    outside_training: bool
    in_training: bool
    rename: dict[str, str | None] | None = None
    """The field's `lithology.rename`, for a well with labels."""
    unseen_labels: dict[str, int] | None = None
    """Answered samples by class, of the labels that the model was not trained on."""
    unseen_right: int = 0
    """How many of those it got right."""
    label_edits: str | None = None
    """A digest of what was done to the delivered labels."""
    columns: int | None = None
    """How many the file has."""
    notes: list[str] | None = None
    """What the model could not use of the well, and what a model file missed in it."""
    electrofacies_fit: str | None = None
    electrofacies_digest: str | None = None
    """Of the fit, its names, and all that it reads of the well."""
    electrofacies_names: dict[str, str] | None = None
    """By number, where they give the well its `lithology`: named, and not validated."""
    electrofacies_samples: dict[str, int] | None = None
    """By number."""
    electrofacies_labels: dict[str, dict[str, int]] | None = None
    """Labelled samples by number, then by class."""
    picked_from: str | None = None
    """A digest of this well and of those whose tops were carried across to it."""
    picked_tops: list[PickedTop] | None = None
    """From the top down."""
    picked_score: PickingScore | None = None
    """None where only one well has given tops."""

    @property
    def has_model(self) -> bool:
        """Without one, `model_id` is empty and the well has only electrofacies or picked tops."""
        return bool(self.model_id)

    @property
    def named_classes(self) -> list[str]:
        return sorted(set((self.electrofacies_names or {}).values()))


def electrofacies_against_labels(records: Iterable[PredictionRecord]) -> dict[str, dict[str, int]]:
    """These wells' labelled samples by electrofacies, in order, then by class, commonest first."""
    table: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        for number, counts in (record.electrofacies_labels or {}).items():
            table[number].update(counts)
    return {number: dict(table[number].most_common()) for number in sorted(table, key=int)}
