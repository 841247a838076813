"""The `predictions/` dataset: its columns and what is recorded of each well."""

from dataclasses import dataclass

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
        ("outside_training", pa.bool_()),
        ("model_id", pa.string()),
        ("in_training", pa.bool_()),
        ("held_out", pa.string()),
        ("held_out_confidence", pa.float32()),
        ("neighbour_depths", pa.map_(pa.string(), pa.float32())),
    ]
)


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
    """The model's curves that the well has no reading of."""
    outside_training: bool
    in_training: bool
    rename: dict[str, str | None] | None = None
    """The field's `lithology.rename`, for a well with labels."""
    unseen_labels: dict[str, int] | None = None
    """Answered samples by class, of the labels that the model was not trained on."""
    unseen_right: int = 0
    """How many of those it got right."""
    columns: int | None = None
    """How many the file has."""
