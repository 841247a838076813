"""What a field's labels and settings give reason to say: wells left out, and likely slips."""

import json
from collections import defaultdict
from collections.abc import Iterator

from lithodask.config.learning import Features, Learning
from lithodask.config.schema import Config
from lithodask.job import Problem
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.pooling import pooling_fault, pooling_remarks
from lithodask.project.unused_rules import unused_rules
from lithodask.project.vocabulary import mixed_vocabularies
from lithodask.settings import differences, suggest
from lithodask.wells.classes import Classes, label_key, spelling
from lithodask.wording import listed


def _spellings(field: Field) -> Iterator[str]:
    by_key = defaultdict(set)
    for label in {label for well in field.labelled for label in well.labels}:
        by_key[label_key(label)].add(spelling(label))
    given = set(map(spelling, field.settings.lithology.rename))
    merged, apart = list[str](), list[str]()
    for key, labels in sorted(by_key.items()):
        if len(labels) > 1 and not labels <= given:
            (apart if key in field.classes.told_apart else merged).append(
                " and ".join(sorted(labels))
            )
    if merged:
        yield f"spellings taken as one class: {listed(merged)}; lithology.rename can part them"
    if apart:
        yield f"codes taken as different classes: {listed(apart)}; lithology.rename can merge them"


def _idle_features(settings: Learning) -> Iterator[str]:
    """Settings under `features` that the user has changed, and another setting turns off."""
    features = settings.features
    changed = differences(features.model_dump(), Features().model_dump())
    if not features.context:
        # The report's map still shows the coordinates.
        if idle := [name for name in changed if name not in ("context", "mix", "coordinates")]:
            yield f"features.context is false, so these do nothing: {', '.join(idle)}"
    elif "neighbours" in changed and features.neighbours and settings.validation.split != "wells":
        yield "features.neighbours does nothing unless validation.split is wells"


def _remarks(field: Field) -> Iterator[str]:
    settings, wells = field.settings, field.training_wells
    yield from _idle_features(settings)
    yield from pooling_remarks(field)
    for copy, original in field.copies.items():
        yield f"well {copy} has the same logs as {original}, so only {original} is trained on"
    if absent := [c for c in settings.curves if not any(c in well.readings for well in wells)]:
        yield f"no labelled well has {', '.join(absent)}, so the model goes without"
    if settings.features.coordinates and not any("well_x" in well.digests for well in wells):
        yield f"no labelled well has the coordinates {', '.join(settings.features.coordinates)}"
    yield from _spellings(field)
    rename = settings.lithology.rename
    labels = sorted({label for well in wells for label in well.labels})
    keys = set(map(label_key, labels))
    if rename and keys.isdisjoint(map(label_key, rename)):
        yield f"lithology.rename matches no label; {suggest(next(iter(rename)), labels[:100])}"
    keys |= {label_key(name) for label, name in rename.items() if name and label_key(label) in keys}
    for group, members in settings.lithology.groups.items():
        if unknown := [member for member in members if label_key(member) not in keys]:
            hint = suggest(unknown[0], labels[:100])
            yield f"lithology.groups.{group}: no label is {', '.join(unknown)}; {hint}"


def _unused_by_borrower(field: Field, config: Config) -> Iterator[str]:
    own = config.fields[field.name].model_dump(exclude_unset=True, include={*Learning.model_fields})
    for section, key in (("lithology", "rename"), ("outliers", "flag_above")):
        own.get(section, {}).pop(key, None)
    if field.settings.model_file:  # these say how its wells are read
        own.pop("curves", None)
        own.get("features", {}).pop("coordinates", None)
    if unused := [name for name, value in own.items() if value != {}]:
        yield f"it borrows its model, so its own settings under {listed(unused)} do nothing"


def label_problems(field: Field) -> Iterator[Problem]:
    for well, figures in field.contradicting.items():
        name = json.dumps(well, ensure_ascii=False)
        yield Problem(
            f"well {well} of field {field.name}",
            "its labels contradict the other wells', so it is not trained on. A trial model agrees"
            f" with {figures['agreement']:.0%} of them, and gets {figures['others_without']:.0%} of"
            f" the other wells' right without it, against {figures['others_with']:.0%} with it."
            f" Mend the labels; or set `exclude: [{name}]` to leave them out, or `trust: [{name}]`"
            " to train on them",
        )


def advice(field: Field, config: Config) -> list[Problem]:
    remarks = _remarks(field) if field.trains else iter(())
    remarks = _unused_by_borrower(field, config) if field.settings.model_from else remarks
    notes = [Problem(f"field {field.name}", remark, left_out=False) for remark in remarks]
    return [*notes, *label_problems(field)] if field.trains and not field.needs_check else notes


def refusal(field: Field) -> Problem | None:
    """Why a field with labels is not trained."""
    wells, lithology = (
        [*field.candidates, *(w.record for w in field.pooled)],
        field.settings.lithology,
    )
    classes = field.classes
    if field.pooled:
        classes = Classes.of([well.labels for well in wells], lithology.rename, lithology.groups)
    reason = pooling_fault(field) or mixed_vocabularies(wells, classes, lithology.rename)
    return Problem(f"field {field.name}", f"not trained: {reason}") if reason else None


def unknown_names(config: Config, fields: Fields) -> Iterator[Problem]:
    for name in sorted(config.fields.keys() - fields.by_name.keys()):
        hint = suggest(name, list(fields.by_name))
        yield Problem(f"fields.{name}", f"no well is in it; {hint}", left_out=False)
    keys = [entry.key for field in fields.by_name.values() for entry in field.wells if config.trust]
    known = {*keys, *((None, well) for _, well in keys)}
    for named in config.trust:
        if (named.field, named.well) not in known:
            hint = suggest(named.well, [well for _, well in keys[:1000]])[:200]
            yield Problem("trust", f"no well is called '{named.well}'; {hint}", left_out=False)
    yield from unused_rules(fields)
