"""Entries under `exclude`, `corrections` and `core_shift` that do nothing, each with the reason."""

from collections import defaultdict
from collections.abc import Iterator

from lithodask.config.labels import Correction, Exclusion, FixedShift, LabelRule
from lithodask.job import Problem
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.label_rules import (
    KEEP,
    cores_named,
    corrected_class,
    formations_named,
    known_classes,
    overlaps,
)
from lithodask.settings import suggest
from lithodask.store.wells import WellRecord
from lithodask.wording import listed

_MOST_NAMES = 1000  # to look among for a slip
_MOST_REASONS = 10


def _logged_span(well: WellRecord) -> tuple[float, float]:
    sources = well.origin.get("sources", {}).values()
    ends = [end for own in sources if own["kind"] == "inputs" for end in own.get("span", ())]
    return min(ends, default=-float("inf")), max(ends, default=float("inf"))


def _why_unused(rule: LabelRule, field: Field, well: WellRecord) -> str | None:
    """For one of the wells that it names."""
    top, base = _logged_span(well)
    if isinstance(rule, FixedShift):
        if not well.cores:
            return f"{well.well} has no cores: only labels from a table under `labels` can move"
        if not any(cores_named(rule, well)):
            cores = [f"{name} ({top:g} to {base:g} m)" for name, top, base in well.cores]
            return f"no core of {well.well} fits an entry; it has {listed(cores)}"
    elif not overlaps(rule, well, top, base):
        ends = " to ".join("..." if end is None else f"{end:g}" for end in (rule.top, rule.base))
        given = f"{ends} {rule.unit or well.depth_unit}"
        return f"{given} is outside {well.well}, {top:g} to {base:g} m; mend it, or set `unit`"
    if isinstance(rule, Correction):
        known = known_classes(field.correction_classes)
        if not well.labels:
            return f"{well.well} has no labels to correct; give it some under `labels`"
        if (name := corrected_class(rule, field.correction_classes)) not in (None, KEEP, *known):
            hint = suggest(name or "", known)
            return f"'{name}' is no class, unless lithology.rename adds it; {hint}"
    if isinstance(rule, Exclusion) and rule.bad_hole and "bad_hole" not in well.digests:
        return f"{rule.well or 'each well'} lacks a caliper and DRHO, so bad hole is not known"
    return None


def _why_unused_anywhere(
    rule: LabelRule, wells: list[tuple[Field, WellRecord]], every: list[WellRecord]
) -> str | None:
    if (
        not wells
        and (fields := sorted({w.field for w in every}))
        and rule.field not in (None, *fields)
    ):
        return f"no field is called '{rule.field}'; {suggest(rule.field or '', fields)}"
    if not wells:
        names = [well.well for well in every[:_MOST_NAMES]]
        return f"no well is called '{rule.well}'; {suggest(rule.well or '', names)[:200]}"
    if isinstance(rule, Exclusion) and all(formations_named(rule, w) == [] for _, w in wells):
        units = sorted({name for _, w in wells for name in (*w.formations, *w.formation_groups)})
        hint = suggest(rule.formation or "", units)[:200] if units else "give some under `tops`"
        return f"no formation or group of {rule.well or 'any well'} is '{rule.formation}'; {hint}"
    reasons = [_why_unused(rule, field, well) for field, well in wells]
    return reasons[0] if all(reasons) else None


def unused_rules(fields: Fields) -> Iterator[Problem]:
    """A slip here leaves labels in training that the user wanted out or mended."""
    rules, named, every = fields.label_rules, defaultdict(list), []
    for field in fields.by_name.values():
        for well in (entry.record for entry in field.wells):
            every.append(well)
            for rule in rules.of_well(well, LabelRule):
                named[rule].append((field, well))
    for setting, path in rules.empty_tables:
        column = "; write the right class in its `correction` column" * (setting == "corrections")
        yield Problem(setting, f"no row of {path} is used{column}", left_out=bool(column))
    for setting, own in rules.by_setting.items():
        reasons: dict[str, bool] = {}
        for rule in own:
            if reason := _why_unused_anywhere(rule, named[rule], every):
                # A well may be excluded before it is delivered.
                is_well = isinstance(rule, Exclusion) and rule.is_whole_well
                reasons[reason] = reasons.get(reason, False) or not is_well
        for reason in sorted(reasons, key=lambda reason: not reasons[reason])[:_MOST_REASONS]:
            yield Problem(setting, reason, left_out=reasons[reason])
