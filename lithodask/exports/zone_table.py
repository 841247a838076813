"""The table of zones of all predicted wells."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from lithodask.errors import ConfigError, Failure
from lithodask.exports.net_to_gross import HELD_OUT_COLUMNS, HeldOutZones, net_classes
from lithodask.exports.selection import (
    ModelKey,
    PredictedWell,
    model_cards,
    on_workers,
    predicted_wells,
)
from lithodask.exports.tables import csv_file, csv_rows
from lithodask.exports.zone_rows import (
    COLUMNS,
    SAMPLE_COLUMNS,
    NetRules,
    Row,
    ZoneColumn,
    ZoneSums,
    class_columns,
    electrofacies_columns,
)
from lithodask.exports.zones import ZONE_COLUMNS, WellPath
from lithodask.job import Job, Problem
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.settings import suggest
from lithodask.store.layout import Store
from lithodask.wells.classes import Classes
from lithodask.wells.names import as_yaml
from lithodask.wording import listed

_TYPES = {"text": pa.string(), "flag": pa.bool_(), "length": pa.float64(), "share": pa.float64()}
Cards = Mapping[ModelKey, dict[str, Any]]
Use = tuple[str, ModelKey]
"""A field, and a model that predicted wells of it."""


@dataclass(frozen=True)
class ZoneTable:
    columns: list[ZoneColumn]
    rows: list[Row]
    unit: str
    net: dict[str, list[str]]
    """The net classes of each field that has any."""

    def as_arrow(self) -> pa.Table:
        schema = pa.schema((column.name, _TYPES[column.kind]) for column in self.columns)
        return pa.Table.from_pylist(self.rows, schema)

    def as_csv(self) -> bytes:
        names = [column.name for column in self.columns]
        return csv_file(names, [csv_rows([*map(row.get, names)] for row in self.rows)])


def classes_with(field: Field, card: dict[str, Any]) -> Classes:
    """Those of the model, and those that only the field's labels have."""
    groups = dict(zip(field.classes.names, field.classes.groups, strict=True))
    groups |= zip(card["classes"], card["groups"], strict=True)
    return Classes(list(groups), list(groups.values()), field.classes.renamed)


def _net_rules(
    job: Job, fields: Fields, uses: Sequence[Use], cards: Cards, net: Sequence[str] | None
) -> dict[Use, NetRules]:
    """A name that no field knows is a slip. So is a field that knows none of its names."""
    classes = {use: classes_with(fields.by_name[use[0]], cards[use[1]]) for use in uses}
    wanted = {use: job.config.net_for(use[0]) if net is None else net for use in uses}
    found = {use: {name: net_classes(name, classes[use]) for name in wanted[use]} for use in uses}
    for name in sorted({name for names in wanted.values() for name in names}):
        asked = [use for use in uses if name in wanted[use] and classes[use].names]
        if asked and not any(found[use][name] for use in asked):
            known = sorted({n for use in asked for n in classes[use].names + classes[use].groups})
            raise ConfigError(
                f"lithology.net: no class or group is '{name}'; {suggest(name, known)}"
            )
    rules = {}
    for use in uses:
        own = frozenset[str]().union(*found[use].values())
        rules[use] = NetRules(cards[use[1]]["classes"], own or None)
        if not classes[use].names:
            reason = "it has no lithology, and so no net; `electrofacies.names` gives it one"
            job.problems.append(Problem(f"field {use[0]}", reason, bool(wanted[use])))
        elif wanted[use] and not own:
            reason = (
                f"it has no net-to-gross, since none of its classes is {listed([*wanted[use]])}."
                f" Name its own under fields.{as_yaml(use[0])}.lithology.net, or give [] there;"
                f" it has {listed(classes[use].names, 30)}"
            )
            job.problems.append(Problem(f"field {use[0]}", reason))
    if not any(wanted.values()):
        reason = "it is not set, so the zones have no net-to-gross; name the classes that are net"
        job.problems.append(Problem("lithology.net", reason, left_out=False))
    return rules


def _held_out_zones(
    task: tuple[list[Use], list[PredictedWell], frozenset[str]], store: Store
) -> HeldOutZones | None:
    """One task reads all of a model's scored wells, which `validation.max_samples` bounds."""
    _, wells, net = task
    columns = [*ZONE_COLUMNS, *HELD_OUT_COLUMNS]
    return HeldOutZones.of([WellPath(w.samples(store, columns), w.logs) for w in wells], net)


def _with_held_out_zones(
    job: Job, rules: dict[Use, NetRules], wells: Sequence[PredictedWell], cards: Cards
) -> dict[Use, NetRules]:
    sharing: dict[tuple[ModelKey, frozenset[str]], list[Use]] = {}
    for use, own in rules.items():
        if own.net:
            sharing.setdefault((use[1], own.net), []).append(use)
    tasks, rules = [], dict(rules)

    def no_range(uses: list[Use], why: str, left_out: bool = False) -> None:
        reason = f"its net-to-gross has no P10 to P90 range: {why}"
        job.problems.extend(Problem(f"field {field}", reason, left_out) for field, _ in uses)

    for (model, net), uses in sharing.items():
        if "validation" not in cards[model]:
            no_range(uses, "named electrofacies have no measured errors")
            continue
        if cards[model]["validation"]["split"] != "wells":
            no_range(uses, "its model was not scored on whole held-out wells")
            continue
        scored = {(model[0], name) for name in cards[model]["held_out"]["wells"]}
        tasks.append((uses, [w for w in wells if w.model == model and w.key in scored], net))
    for (uses, *_), found in job.for_each("Measuring errors", _held_out_zones, tasks, job.store):
        if isinstance(found, Failure):
            no_range(uses, found.reason, left_out=True)
        elif found is None:
            no_range(uses, "the store has too few of its model's held-out answers")
        else:
            rules |= {use: replace(rules[use], held_out=found) for use in uses}
    return rules


def _warnings(well: PredictedWell, rules: NetRules) -> Iterator[str]:
    if well.warning:
        yield well.warning
    if well.prediction.outside_training:
        yield "The logs are unlike those that the model was trained on"
    if rules.held_out and well.model[0] != well.key[0]:
        yield f"The range comes from the model's errors in {well.model[0]}, and may be too narrow"


def _well_rows(
    well: PredictedWell, store: Store, by_use: Mapping[Use, NetRules], unit: str
) -> list[Row]:
    rules = by_use[well.key[0], well.model]
    shared = {
        "field": well.key[0],
        "well": well.key[1],
        "depth_unit": unit,
        "depth_kind": well.logs.depth_kind,
        "model_id": well.model[1],
        "warning": ". ".join(_warnings(well, rules)) or None,
    }
    path = WellPath(well.samples(store, SAMPLE_COLUMNS), well.logs)
    return [shared | row for row in ZoneSums(path, rules, unit).rows()]


def zone_table(job: Job, fields: Fields, unit: str, net: Sequence[str] | None = None) -> ZoneTable:
    """A row for each formation and group of each well, and one for the whole well.

    `net` takes the place of every field's `lithology.net`.
    """
    wells = predicted_wells(job, fields)
    cards = model_cards(job, wells)
    wells = [well for well in wells if well.model in cards]
    uses = sorted({(well.key[0], well.model) for well in wells})
    rules = _with_held_out_zones(job, _net_rules(job, fields, uses, cards, net), wells, cards)
    by_well = dict(on_workers(job, _well_rows, wells, rules, unit))
    rows = [row for key in sorted(by_well) for row in by_well[key]]
    if rows and all(row["level"] == "well" for row in rows):
        reason = "no well has any, so each well is one zone"
        job.problems.append(Problem("tops", reason, left_out=False))
    classes = sorted({name for own in rules.values() for name in own.classes}, key=_alphabetical)
    by_field = {field: sorted(own.net) for (field, _), own in rules.items() if own.net}
    numbers = {int(n) for well in wells for n in well.prediction.electrofacies_samples or ()}
    columns = [*COLUMNS, *class_columns(classes), *electrofacies_columns(sorted(numbers))]
    return ZoneTable(columns, rows, unit, by_field)


def _alphabetical(name: str) -> tuple[str, str]:
    return name.casefold(), name
