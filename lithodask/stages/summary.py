"""Each field in a few figures, for the command line, the report and notebooks."""

import contextlib
from dataclasses import dataclass
from typing import Any

from lithodask.errors import LithodaskError
from lithodask.stages.fields import Fields
from lithodask.store.layout import Store


@dataclass(frozen=True)
class FieldSummary:
    field: str
    wells: int
    labelled_wells: int
    samples: int
    predicted_wells: int
    outliers: int
    stored_models: list[str]
    model_field: str | None = None
    model_id: str | None = None
    chosen: dict[str, Any] | None = None
    accuracy: float | None = None
    """Held out, and only for the field's own model: a lender's score is of other rock."""
    fold_accuracy: list[float] | None = None
    commonest_class_accuracy: float | None = None
    validation: dict[str, Any] | None = None


def _model_figures(card: dict[str, Any], field: str) -> dict[str, Any]:
    figures = {"model_field": card["field"], "model_id": card["model_id"], "chosen": card["chosen"]}
    if card["field"] == field:
        scores = ("accuracy", "fold_accuracy", "commonest_class_accuracy")
        figures |= {name: card["held_out"][name] for name in scores}
        figures["validation"] = card["validation"]
    return figures


def summarise(fields: Fields, store: Store) -> list[FieldSummary]:
    predictions = store.predictions.scan().entries
    summaries = []
    for field in fields.by_name.values():
        found = (predictions.get(well.key) for well in field.wells)
        predicted = [entry.record for entry in found if entry and not entry.damaged]
        figures = {}
        with contextlib.suppress(LithodaskError):  # why it has no model is among the problems
            figures = _model_figures(fields.model_for(field).card(), field.name)
        summaries.append(
            FieldSummary(
                field.name,
                wells=len(field.wells),
                labelled_wells=len(field.labelled),
                samples=sum(well.record.rows for well in field.wells),
                predicted_wells=len(predicted),
                outliers=sum(record.outliers for record in predicted),
                stored_models=fields.shelf.ids(field.name),
                **figures,
            )
        )
    return summaries
