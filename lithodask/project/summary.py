"""Each field and its models in a few figures, for the command line, the report and notebooks."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lithodask.errors import LithodaskError
from lithodask.job import Problem
from lithodask.project.electrofacies import stored_fit
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.store.electrofacies import FaciesDescription
from lithodask.store.layout import Store
from lithodask.store.predictions import PickingScore, PredictionRecord
from lithodask.wording import counted

NO_BETTER = "no better than always answering the commonest class"


@dataclass(frozen=True)
class UnseenScore:
    """A model's answers against those of a field's labels that it was not trained on."""

    wells: int
    samples: int
    accuracy: float
    commonest_class_accuracy: float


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
    """By cross-validation; for a borrowed model, that of `unseen`, if the field has labels."""
    fold_accuracy: list[float] | None = None
    accuracy_interval: list[float] | None = None
    """Where the accuracy on many such wells lies, with 90% confidence."""
    thin_beds: dict[str, int] | None = None
    """How many thin beds of rare classes were `labelled`, `found`, `predicted` and `confirmed`."""
    delivered_accuracy: float | None = None
    """Against the labels as delivered, if cores were moved or labels corrected."""
    shifts: list[float] | None = None
    """How far down each moved core went, in metres."""
    commonest_class_accuracy: float | None = None
    validation: dict[str, Any] | None = None
    unseen: UnseenScore | None = None
    """For a model that is borrowed or pinned."""
    no_better_than_commonest: bool = False
    electrofacies_fit: str | None = None
    electrofacies: list[FaciesDescription] | None = None
    named_electrofacies: dict[str, str] | None = None
    """By number, where names give the field's lithology."""
    picked_wells: int = 0
    """Wells with picked tops."""
    picking_score: PickingScore | None = None


def picking_in_words(score: PickingScore | None, unit: str = "m", metres: float = 1) -> str:
    """`metres` is the length of the unit."""
    if not score:
        return "Picking is untested here: that takes two wells with tops."
    said = (
        f"In {counted(score['wells'], 'held-out well')}, {score['picked']} of"
        f" {counted(score['given'], 'given top')} could be picked"
    )
    unlisted = ""
    if count := score.get("unlisted"):
        unlisted = f" Units that the well's own tops lack got {counted(count, 'more pick')}."
    if score["median_error"] is None:
        return f"{said}.{unlisted}"
    uncertainty = "their uncertainty"
    if (widening := score.get("widening", 1)) > 1:
        uncertainty = f"the usual uncertainty, so this field's are made {widening:g} times as wide"
    return (
        f"{said}, with a median error of {score['median_error'] / metres:.1f} {unit};"
        f" {score['within_uncertainty']} lay within {uncertainty}.{unlisted}"
    )


def is_no_better(scores: dict[str, Any]) -> bool:
    return scores["accuracy"] <= scores["commonest_class_accuracy"]


def unseen_score(records: Iterable[PredictionRecord]) -> UnseenScore | None:
    scored = [record for record in records if record.unseen_labels]
    if not scored:
        return None
    counts = Counter[str]()
    for record in scored:
        counts.update(record.unseen_labels)
    total = counts.total()
    right = sum(record.unseen_right for record in scored)
    return UnseenScore(len(scored), total, right / total, max(counts.values()) / total)


def _model_figures(
    card: dict[str, Any], field: Field, predicted: list[PredictionRecord]
) -> dict[str, Any]:
    figures = {"model_field": card["field"], "model_id": card["model_id"], "chosen": card["chosen"]}
    unseen = None
    if not field.trains:
        wells = {well.well for well in field.candidates}
        unseen = unseen_score(
            each for each in predicted if each.model_id == card["model_id"] and each.well in wells
        )
    judged_by = [vars(unseen)] if unseen else []
    if card["field"] == field.name:
        judged_by.insert(0, card["held_out"])
        figures |= {
            "validation": card["validation"],
            "fold_accuracy": card["held_out"]["fold_accuracy"],
            "accuracy_interval": card["held_out"].get("interval"),
            "thin_beds": card["held_out"].get("thin_beds"),
            "delivered_accuracy": (card["held_out"].get("as_delivered") or {}).get("accuracy"),
            "shifts": [
                s for own in card.get("label_edits", {}).values() for *_, s in own["shifts"]
            ],
        }
    for scores in judged_by[:1]:  # a lender's score is of other rock
        figures |= {name: scores[name] for name in ("accuracy", "commonest_class_accuracy")}
    no_better = any(map(is_no_better, judged_by or [card["held_out"]]))
    return figures | {"unseen": unseen, "no_better_than_commonest": no_better}


def summarise(fields: Fields, store: Store) -> list[FieldSummary]:
    predictions = store.predictions.scan().entries
    summaries = []
    for field in fields.by_name.values():
        found = (predictions.get(well.key) for well in field.wells)
        predicted = [entry.record for entry in found if entry and not entry.damaged]
        figures = {}
        with contextlib.suppress(LithodaskError):  # why it has no model is among the problems
            figures = _model_figures(fields.model_for(field).card(), field, predicted)
        if fitted := stored_fit(store.folder, field):
            names = (r.electrofacies_names for r in predicted if r.electrofacies_fit == fitted.fit)
            figures |= {
                "electrofacies_fit": fitted.fit,
                "electrofacies": fitted.facies,
                "named_electrofacies": next(names, None),
            }
        summaries.append(
            FieldSummary(
                field.name,
                wells=len(field.wells),
                labelled_wells=len(field.labelled),
                samples=sum(well.record.rows for well in field.wells),
                predicted_wells=len(predicted),
                outliers=sum(record.outliers for record in predicted),
                stored_models=fields.models.ids(field.name),
                picked_wells=sum(bool(record.picked_tops) for record in predicted),
                picking_score=next(filter(None, (r.picked_score for r in predicted)), None),
                **figures,
            )
        )
    return summaries


def model_warnings(fields: Fields, store: Store) -> dict[str, Problem]:
    """By field: what must be said wherever the answers of a model with no skill appear."""
    return {
        each.field: Problem(
            f"field {each.field}", f"its model, {each.model_id}, is {NO_BETTER}", left_out=False
        )
        for each in summarise(fields, store)
        if each.no_better_than_commonest
    }
