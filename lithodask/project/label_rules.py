"""`exclude`, `corrections` and `core_shift`, turned into what is done to each well's labels."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

from lithodask.config.labels import Correction, Exclusion, FixedShift, LabelRule
from lithodask.config.schema import Config
from lithodask.digests import digest
from lithodask.errors import ConfigError, InputError, explain
from lithodask.redaction import without_secrets
from lithodask.store.files import open_location
from lithodask.store.wells import WellRecord
from lithodask.wells.catalogue import built_in
from lithodask.wells.classes import Classes, label_key
from lithodask.wells.label_edits import LabelEdits
from lithodask.wells.tops import names_unit

Rule = TypeVar("Rule", bound=LabelRule)
KEEP, DROP = "keep", "drop"


def setting_file(config: Config, setting: str, path: str) -> bytes:
    """The contents of a small file that a setting names."""
    fs, name = open_location(path, config.storage_options)
    try:
        return fs.cat_file(name)
    except Exception as error:  # each file system has errors of its own
        reason = f"cannot read {without_secrets(path)}: {explain(error)}"
        raise ConfigError(f"{setting}: {reason}") from None


@dataclass(frozen=True)
class LabelRules:
    """The config's entries, with each table's rows in its place."""

    by_setting: dict[str, list[Any]]
    estimates_shifts: bool
    empty_tables: list[tuple[str, str]]
    """The setting and path of each table that gives no entry."""

    @classmethod
    def of(cls, config: Config) -> Self:
        given: dict[str, Sequence[LabelRule]] = {
            "exclude": config.exclude,
            "corrections": config.corrections,
            "core_shift.fixed": config.core_shift.fixed,
        }
        rules: dict[str, list] = {setting: [] for setting in given}
        empty = []
        for setting, entry in ((name, entry) for name in given for entry in given[name]):
            rules[setting] += (rows := _rows(config, setting, entry))
            if not rows:
                empty.append((setting, without_secrets(entry.path or "")))
        return cls(rules, config.core_shift.estimate, empty)

    @cached_property
    def _by_well(self) -> dict[str | None, list[LabelRule]]:
        found = defaultdict(list)
        for rule in (rule for rules in self.by_setting.values() for rule in rules):
            found[rule.well and label_key(rule.well)].append(rule)
        return found

    def of_well(self, well: WellRecord, kind: type[Rule]) -> list[Rule]:
        """Those that name the well, or no well, in the order given."""
        if not self._by_well:
            return []
        named = [*self._by_well.get(None, ()), *self._by_well.get(label_key(well.well), ())]
        return [
            rule
            for rule in named
            if isinstance(rule, kind)
            and label_key(rule.field or well.field) == label_key(well.field)
        ]

    def excludes(self, well: WellRecord) -> bool:
        return any(rule.is_whole_well for rule in self.of_well(well, Exclusion))

    def digests(self, wells: Sequence[WellRecord]) -> list[str]:
        """Of the choices that bear on parts of these wells; empty if there are none."""
        rules = {rule for well in wells for rule in self.of_well(well, LabelRule)}
        parts = (rule for rule in rules if not (isinstance(rule, Exclusion) and rule.is_whole_well))
        choices = sorted(rule.model_dump_json() for rule in parts)
        choices += ["no estimates"] * (not self.estimates_shifts)
        return [digest(choices)] if choices else []

    def fixed_shifts(self, well: WellRecord) -> dict[tuple[float, float], float]:
        """In metres, by the top and base of the core. The last entry for a core counts."""
        rules = self.of_well(well, FixedShift)
        return {core: metres(r, well, r.shift) or 0 for r in rules for core in cores_named(r, well)}

    def edits(
        self, well: WellRecord, classes: Classes, estimates: Sequence[Mapping[str, float]] = ()
    ) -> LabelEdits:
        """`estimates` are of the shifts of the well's cores; a fixed shift overrules one."""
        if not well.labels:
            return LabelEdits()
        shifts = {(core["top"], core["base"]): core["shift"] for core in estimates}
        shifts |= self.fixed_shifts(well)
        corrections = [
            [*interval(rule, well), name]
            for rule in self.of_well(well, Correction)
            if (name := corrected_class(rule, classes)) in (None, *known_classes(classes))
        ]
        moved = [[*core, shift] for core, shift in sorted(shifts.items()) if shift]
        return LabelEdits(moved, corrections, self.exclusions(well))

    def exclusions(self, well: WellRecord) -> list[list]:
        """Of parts of the well, as `LabelEdits` holds them."""
        found = [
            [*interval(rule, well), formations, rule.bad_hole]
            for rule in self.of_well(well, Exclusion)
            if not rule.is_whole_well and (formations := formations_named(rule, well)) != []
            if not rule.bad_hole or "bad_hole" in well.digests
        ]
        return sorted(found, key=repr)


def _rows(config: Config, setting: str, entry: LabelRule) -> list[LabelRule]:
    if not entry.path:
        return [entry]
    from lithodask.ingest.readers.label_rules import read_rules

    try:
        return read_rules(setting_file(config, setting, entry.path), entry)
    except InputError as error:
        raise ConfigError(f"{setting}: {without_secrets(entry.path)}: {error}") from None


def metres(rule: LabelRule, well: WellRecord, length: float | None) -> float | None:
    factor = built_in().depth_units[rule.unit].factor if rule.unit else well.metres_per_unit
    return None if length is None else round(length * factor, 9)  # as depths are rounded


def interval(rule: LabelRule, well: WellRecord) -> tuple[float | None, float | None]:
    return metres(rule, well, rule.top), metres(rule, well, rule.base)


def overlaps(rule: LabelRule, well: WellRecord, top: float, base: float) -> bool:
    """Whether the rule's interval reaches these depths, in metres."""
    start, end = interval(rule, well)
    return (start is None or start <= base) and (end is None or end > top)


def cores_named(rule: FixedShift, well: WellRecord) -> Iterator[tuple[float, float]]:
    for name, top, base in well.cores:
        middle = (top + base) / 2
        if label_key(rule.core or name) == label_key(name) and overlaps(rule, well, middle, middle):
            yield top, base


def formations_named(rule: Exclusion, well: WellRecord) -> list[str] | None:
    """As the well spells them; None if the rule names no formation."""
    if rule.formation is None:
        return None
    own = {*well.formations, *well.formation_groups}
    return sorted(name for name in own if names_unit(rule.formation, name))


def known_classes(classes: Classes) -> list[str]:
    """Those of the labels, and any more that `lithology.rename` gives."""
    return list(dict.fromkeys([*classes.names, *filter(None, classes.renamed.values())]))


def corrected_class(rule: Correction, classes: Classes) -> str | None:
    """The class that it names, which may be an unknown one; None for no label; or KEEP."""
    given = rule.correction or ""
    if (word := label_key(given)) in (KEEP, DROP):
        return KEEP if word == KEEP else None
    name = classes.name_of(given)
    alike = [known for known in known_classes(classes) if label_key(known) == label_key(name or "")]
    return alike[0] if len(alike) == 1 else name
