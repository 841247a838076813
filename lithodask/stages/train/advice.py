"""Settings that name something a field's labelled wells do not have: most often a slip."""

from collections.abc import Iterator

from lithodask.config.base import suggest
from lithodask.learn.classes import label_key
from lithodask.stages.fields import Field
from lithodask.stages.job import Problem


def _remarks(field: Field) -> Iterator[str]:
    settings, wells = field.settings, field.labelled
    for copy, original in field.copies.items():
        yield f"well {copy} has the same logs as {original}, so only {original} is trained on"
    if absent := [c for c in settings.curves if not any(c in well.readings for well in wells)]:
        yield f"no labelled well has {', '.join(absent)}, so the model goes without"
    if settings.features.coordinates and not any("well_x" in well.digests for well in wells):
        yield f"no labelled well has the coordinates {', '.join(settings.features.coordinates)}"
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


def advice(field: Field) -> list[Problem]:
    remarks = _remarks(field) if field.wanted_id else ()
    return [Problem(f"field {field.name}", remark, left_out=False) for remark in remarks]
