"""From the store's indexes and model cards to what each page shows. No sample is read."""

import contextlib
import functools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from lithodask.config.schema import Config
from lithodask.errors import LithodaskError
from lithodask.exports.core_shifts import core_rows
from lithodask.exports.disputes import reviewed_intervals
from lithodask.exports.net_to_gross import net_classes
from lithodask.exports.zone_table import classes_with
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.predict import PredictionPlan
from lithodask.project.summary import summarise, unseen_score
from lithodask.report.colors import Colors, class_colors
from lithodask.report.contents import FieldPage, WellPage
from lithodask.report.model_changes import Card, earlier_card, model_change, most_confused
from lithodask.store.files import Folder
from lithodask.store.layout import Store
from lithodask.store.models import StoredModel
from lithodask.wells.classes import Classes, spelling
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


def _only(colors: Colors, names: Sequence[str | None]) -> Colors:
    return {key: colors[key] for key in sorted(spelling(name) for name in names if name)}


def _remarks(field: Field, plan: PredictionPlan, due: int) -> list[str]:
    reason = plan.without_model.get(field.name)
    remarks = [f"Not predicted: {reason}"] if reason else []
    if why := plan.fields.why_train(field):
        remarks = [f"Training is due: {why}"]
    if due:
        remarks.append(f"Prediction is due for {due:,} of its wells")
    return remarks


def field_pages(config: Config, store: Store, plan: PredictionPlan) -> list[FieldPage]:
    fields, due = plan.fields, Counter(well.key[0] for well in plan.due)
    models: dict[str, StoredModel] = {}
    cards: dict[str, Card] = {}
    for name, field in fields.by_name.items():
        with contextlib.suppress(LithodaskError):  # the remarks say why it has no model
            model = fields.model_for(field)
            models[name], cards[name] = model, model.card()
    labels = {name: _label_classes(field) for name, field in fields.by_name.items()}
    classes = {name: [*labels[name][1], *cards.get(name, {}).get("classes", [])] for name in labels}
    for (name, _), entry in plan.current.items():
        classes[name] += (entry.record.electrofacies_names or {}).values()
    colors = class_colors((c for own in classes.values() for c in own), config.report.colors)
    experiments = _experiments(store.folder)
    summaries = {summary.field: summary for summary in summarise(fields, store)}
    pages = []
    for name, field in fields.by_name.items():
        card = cards.get(name, {})
        earlier = earlier_card(models[name], fields) if card else None
        page = FieldPage(
            name,
            [],
            summaries[name],
            models.get(name),
            card.get("created"),
            name in models and models[name].field in fields.by_name,
            model_change(earlier, card) if earlier else None,
            bool(card and fields.held_back(field)),
            most_confused(card) if card.get("field") == name else None,
            labels[name][1],
            _only(colors, classes[name]),
            _remarks(field, plan, due[name]),
            _tables_of(name, experiments),
        )
        wells = _well_pages(config, field, page, plan, (card, earlier or {}), labels[name][0])
        pages.append(
            replace(page, wells=_with_explainers(wells, config.report.explain, fields, plan))
        )
    return pages


def _with_explainers(
    wells: Iterable[WellPage], names: Collection[str], fields: Fields, plan: PredictionPlan
) -> list[WellPage]:
    """The pages, of which those that are named, or whose field is, can explain their beds."""

    @functools.cache
    def explainer(field: str) -> Any:
        from lithodask.project.explain import Explainer

        with contextlib.suppress(LithodaskError):  # the remarks say why it has no model
            return Explainer.of(fields, fields.by_name[field], plan)
        return None

    def explained(well: WellPage) -> WellPage:
        if not (well.modelled and any(name in names for name in well.key)):
            return well
        own = explainer(well.key[0])
        is_same = own and own.model.model_id == well.modelled.model_id
        return replace(well, explainer=own) if is_same else well

    return [*map(explained, wells)] if names else [*wells]


def _net(config: Config, field: Field, card: Card, named: Collection[str]) -> list[str]:
    of_facies = Classes.of([dict.fromkeys(named, 1)], {}, field.settings.lithology.groups)
    classes = classes_with(field, card) if card else of_facies
    return sorted({c for name in config.net_for(field.name) for c in net_classes(name, classes)})


def _well_scores(card: Card, field: Field) -> dict[str, Any]:
    return card["held_out"]["wells"] if card.get("field") == field.name else {}


def _well_pages(
    config: Config,
    field: Field,
    page: FieldPage,
    plan: PredictionPlan,
    cards: tuple[Card, Card],
    label_classes: dict[str, str | None],
) -> Iterator[WellPage]:
    """`cards` are of the model that answers and of the one before it; either may be empty."""
    card = cards[0]
    scores, earlier = (_well_scores(each, field) for each in cards)
    answer_colors = _only(page.colors, card.get("classes", []))
    net = functools.cache(functools.partial(_net, config, field, card))
    limits, contradicting = config.report.limits, field.contradicting

    # Most wells have the same curves and labels as others, and share what follows from them.
    @functools.cache
    def of_curves(*curves: str) -> dict[str, Any]:
        units = {curve: stored_unit(curve, config.catalogue) for curve in curves}
        return {"units": units, "scales": config.report.scales_of(curves)}

    @functools.cache
    def of_classes(labels: frozenset[str], named: tuple[str, ...]) -> dict[str, Any]:
        classes = {label: label_classes[label] for label in sorted(labels)}
        colors = answer_colors | _only(page.colors, [*classes.values(), *named])
        return {"classes": classes, "colors": colors, "net": net(named)}

    for entry in field.wells:
        if entry.damaged:
            continue
        well, found = entry.record, plan.current.get(entry.key)
        prediction = found.record if found and not found.damaged else None
        is_current = prediction and prediction.model_id == card.get("model_id")
        is_scored = is_current and well.well in scores
        named = tuple(prediction.named_classes) if prediction else ()
        yield WellPage(
            well,
            labelled=sum(count for label, count in well.labels.items() if label_classes[label]),
            **of_curves(*well.readings),
            **of_classes(frozenset(well.labels), named),
            prediction=prediction,
            held_out=(
                scores[well.well] | {"split": card["validation"]["split"]} if is_scored else None
            ),
            unseen=unseen_score([prediction] if prediction else []),
            earlier_accuracy=earlier.get(well.well, {}).get("accuracy"),
            change=page.change,
            field_accuracy=page.summary.accuracy,
            contradicts=well.well in contradicting,
            no_better_than_commonest=page.summary.no_better_than_commonest,
            cores=[
                dict(zip(("name", "top", "base", "shift", "source"), row, strict=False))
                for row in (core_rows(field, well, card, "m") if is_current and well.cores else ())
            ],
            reviewed=reviewed_intervals(well, field.label_rules),
            min_confidence=config.export.min_confidence,
            limits=limits,
            explainer=None,
        )
