"""From the store's indexes and model cards to what each page shows. No sample is read."""

import contextlib
import re
from collections import Counter
from typing import Any

from lithodask.config.schema import Config
from lithodask.digests import digest
from lithodask.errors import LithodaskError
from lithodask.project.fields import Field, Fields
from lithodask.project.predict import PredictionPlan
from lithodask.project.summary import summarise, unseen_score
from lithodask.report.colors import Colors, class_colors
from lithodask.report.contents import FieldPage, WellPage, concerns_of
from lithodask.store.files import Folder
from lithodask.store.layout import Store
from lithodask.store.models import StoredModel
from lithodask.wells.classes import spelling
from lithodask.wells.curve_facts import stored_unit

_SUMMARY = re.compile(r"(compare|sweeps/[^/]+)/summary\.json")


def _experiments(folder: Folder) -> list[dict[str, Any]]:
    names = sorted(filter(_SUMMARY.fullmatch, folder.stamps("compare") | folder.stamps("sweeps")))
    return [summary for name in names if (summary := folder.read_cache(name))]


def _tables_of(field: str, experiments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {"title": summary["title"], "tables": tables}
        for summary in experiments
        if (tables := [table for table in summary["tables"] if table["field"] == field])
    ]


def _label_classes(field: Field) -> tuple[dict[str, str | None], dict[str, int]]:
    """The class of each spelling, and each class's samples, as training would count them."""
    names: dict[str, str | None] = {}
    counts: Counter[str] = Counter()
    for label, count in (pair for entry in field.wells for pair in entry.record.labels.items()):
        if label not in names:
            names[label] = field.classes.name_of(label)
        if name := names[label]:
            counts[name] += count
    return names, dict(counts.most_common())


def _only(colors: Colors, names: list[str | None]) -> Colors:
    return {key: colors[key] for key in sorted(spelling(name) for name in names if name)}


def _remarks(field: Field, fields: Fields, plan: PredictionPlan) -> list[str]:
    reason = plan.without_model.get(field.name)
    remarks = [f"Not predicted: {reason}"] if reason else []
    if why := fields.why_train(field):
        remarks = [f"Training is due: {why}"]
    if due := sum(well.key[0] == field.name for well in plan.due):
        remarks.append(f"Prediction is due for {due:,} of its wells")
    return remarks


def field_pages(
    config: Config, folder: Folder, fields: Fields, plan: PredictionPlan
) -> list[FieldPage]:
    models: dict[str, StoredModel] = {}
    cards: dict[str, dict[str, Any]] = {}
    for name, field in fields.by_name.items():
        with contextlib.suppress(LithodaskError):  # the remarks say why it has no model
            model = fields.model_for(field)
            models[name], cards[name] = model, model.card()
    labels = {name: _label_classes(field) for name, field in fields.by_name.items()}
    classes = {name: [*labels[name][1], *cards.get(name, {}).get("classes", [])] for name in labels}
    colors = class_colors((c for own in classes.values() for c in own), config.report.colors)
    experiments = _experiments(folder)
    summaries = {summary.field: summary for summary in summarise(fields, Store(folder))}
    return [
        FieldPage(
            name,
            _well_pages(
                config,
                field,
                plan,
                cards.get(name, {}),
                labels[name][0],
                colors,
                summaries[name].no_better_than_commonest,
            ),
            summaries[name],
            models.get(name),
            cards.get(name, {}).get("created"),
            labels[name][1],
            _only(colors, classes[name]),
            _remarks(field, fields, plan),
            _tables_of(name, experiments),
        )
        for name, field in fields.by_name.items()
    ]


def _well_pages(
    config: Config,
    field: Field,
    plan: PredictionPlan,
    card: dict[str, Any],
    label_classes: dict[str, str | None],
    colors: Colors,
    no_better: bool,
) -> list[WellPage]:
    answer_colors = _only(colors, card.get("classes", []))
    scores = card["held_out"]["wells"] if card.get("field") == field.name else {}
    pages = []
    for entry in field.wells:
        if entry.damaged:
            continue
        well, found = entry.record, plan.current.get(entry.key)
        prediction = found.record if found and not found.damaged else None
        is_scored = well.well in scores and prediction and prediction.model_id == card["model_id"]
        classes = {label: label_classes[label] for label in well.labels}
        pages.append(
            WellPage(
                entry.key,
                well.rows,
                sum(count for label, count in well.labels.items() if classes[label]),
                digest(well.digests),
                {curve: stored_unit(curve, config.catalogue) for curve in well.readings},
                well.depth_unit.startswith("ft"),
                classes,
                answer_colors | _only(colors, [*classes.values()]),
                prediction,
                scores[well.well] | {"split": card["validation"]["split"]} if is_scored else None,
                concerns_of(prediction, config.report, well.well in field.contradicting),
                unseen_score([prediction] if prediction else []),
                no_better,
            )
        )
    return pages
