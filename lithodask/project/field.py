"""One field: its wells, which of them train, and the model that they call for."""

from collections.abc import Callable
from dataclasses import dataclass
from dataclasses import field as dataclass_field
from functools import cached_property
from typing import Any

from lithodask.config.labels import LabelRule
from lithodask.config.learning import FieldSettings, Learning, changed_settings
from lithodask.config.schema import Config
from lithodask.digests import digest, digest_bytes
from lithodask.project.label_rules import LabelRules, setting_file
from lithodask.project.pooling import PooledWell, pooled_wells
from lithodask.settings import differences
from lithodask.store.dataset import Entry
from lithodask.store.models import History
from lithodask.store.wells import WellRecord, samples_digest, well_digest
from lithodask.wells.classes import Classes
from lithodask.wells.label_edits import LabelEdits

METHOD = 4
"""Raise it with any change to the code or the defaults that gives another model."""
FEWEST_TO_CHECK = 3  # of two wells that disagree, either could be the wrong one


def penalty_bytes(config: Config, settings: Learning) -> bytes | None:
    path = settings.lithology.penalty
    return None if path is None else setting_file(config, "lithology.penalty", path)


@dataclass
class Field:
    """One field's wells and settings, and from them which wells train and the model's id."""

    name: str
    settings: FieldSettings
    penalty: bytes | None
    wells: list[Entry[WellRecord]]
    label_rules: LabelRules
    trusted: list[str]
    history: History
    added_resistivities: list[str]
    earlier_cards: Callable[[str], list[dict[str, Any]]]
    """Those of the stored models that could stand in for the model with this id."""
    every: "dict[str, Field]" = dataclass_field(default_factory=dict, repr=False, compare=False)
    """The store's fields, by name."""
    _well_digests: dict[tuple[str, ...], dict[str, str]] = dataclass_field(
        default_factory=dict, repr=False, compare=False
    )

    @cached_property
    def classes(self) -> Classes:
        """Of all labelled wells, whether or not they are trained on."""
        labels, lithology = [entry.record.labels for entry in self.wells], self.settings.lithology
        return Classes.of(labels, lithology.rename, lithology.groups)

    @cached_property
    def excluded(self) -> set[str]:
        """The wells of which nothing is trained on."""
        return {entry.key[1] for entry in self.wells if self.label_rules.excludes(entry.record)}

    @cached_property
    def _with_labels(self) -> list[WellRecord]:
        records = (entry.record for entry in self.wells if entry.record.well not in self.excluded)
        return [record for record in records if any(map(self.classes.name_of, record.labels))]

    @cached_property
    def copies(self) -> dict[str, str]:
        """Labelled wells that repeat another's logs exactly, and so add nothing."""
        originals: dict[str, str] = {}
        first_with = {}
        for record in self._with_labels:
            logs = [record.digests.get(curve) for curve in self.settings.curves]
            if any(logs):
                first_with[record.well] = originals.setdefault(digest(logs), record.well)
        return {well: original for well, original in first_with.items() if well != original}

    @cached_property
    def candidates(self) -> list[WellRecord]:
        """The labelled wells before their labels are checked against each other."""
        return [record for record in self._with_labels if record.well not in self.copies]

    @cached_property
    def estimates_shifts(self) -> bool:
        """It takes a core, and another labelled well. The papers' method has no such step."""
        is_wanted = self.label_rules.estimates_shifts and self.settings.features.context
        return is_wanted and len(self.candidates) > 1 and any(w.cores for w in self.candidates)

    @cached_property
    def core_shifts(self) -> dict[str, list[dict[str, float]]]:
        """What the last check estimated; until the next, it is the best guess."""
        found = self.history.core_shifts if self.estimates_shifts else {}
        return {well.well: found[well.well] for well in self.candidates if well.well in found}

    @cached_property
    def correction_classes(self) -> Classes:
        """Its own, and those that a borrowed or pooled model may answer."""
        others = [*self.lenders, *filter(None, [self.every.get(self.settings.lender or "")])]
        labels = [entry.record.labels for entry in self.wells]
        labels += [dict.fromkeys(other.classes.names, 0) for other in others]
        return Classes.of(labels, self.settings.lithology.rename, {})

    @cached_property
    def given_edits(self) -> dict[str, LabelEdits]:
        """By well, where there are any: what the config alone does to its labels."""
        rules = self.label_rules
        named = (entry.record for entry in self.wells if rules.of_well(entry.record, LabelRule))
        edits = ((well.well, rules.edits(well, self.correction_classes)) for well in named)
        return {well: own for well, own in edits if own}

    @cached_property
    def label_edits(self) -> dict[str, LabelEdits]:
        """The same, with the estimated shifts."""
        cored = (well for well in self.candidates if well.well in self.core_shifts)
        edit = self.label_rules.edits
        own = {w.well: edit(w, self.correction_classes, self.core_shifts[w.well]) for w in cored}
        return {well: edits for well, edits in (self.given_edits | own).items() if edits}

    def digest_of(self, well: WellRecord, curves: list[str]) -> str:
        """The `well_digest` of one of its wells, worked out once."""
        known = self._well_digests.setdefault(tuple(curves), {})
        if well.well not in known:
            known[well.well] = well_digest(well, curves)
        return known[well.well]

    def training_digest(self, well: WellRecord, curves: list[str]) -> str:
        """The `well_digest`, and that of any edits to its labels."""
        edits = self.label_edits.get(well.well)
        return self.digest_of(well, curves) + (f"-{edits.digest}" if edits else "")

    @cached_property
    def _digests(self) -> dict[str, str]:
        return {w.well: self.training_digest(w, self.settings.curves) for w in self.candidates}

    @cached_property
    def check_digest(self) -> str:
        wells, given = self.candidates, self.given_edits
        delivered = {well.well: self.digest_of(well, self.settings.curves) for well in wells}
        edits = {well.well: vars(given[well.well]) for well in wells if well.well in given}
        cores = [well.cores for well in wells if self.estimates_shifts]
        more = [[edits, cores]] if edits or cores else []
        return digest(self.changed_settings, delivered, self.well_choices["trust"], *more)

    @property
    def needs_check(self) -> bool:
        has_work = len(self.candidates) >= FEWEST_TO_CHECK or self.estimates_shifts
        return has_work and self.history.checked != self.check_digest

    @property
    def contradicting(self) -> dict[str, dict[str, float]]:
        """The wells that the last check left out; until the next, it is the best guess."""
        found = self.history.contradicting if len(self.candidates) >= FEWEST_TO_CHECK else {}
        return {w: found[w] for w in found if w in self._digests and w not in self.trusted}

    @cached_property
    def labelled(self) -> list[WellRecord]:
        """The wells to train on."""
        left_out = self.contradicting
        return [record for record in self.candidates if record.well not in left_out]

    @cached_property
    def trained_on(self) -> dict[str, str]:
        own = {record.well: self._digests[record.well] for record in self.labelled}
        return own | {well.record.well: well.digest for well in self.pooled}

    @property
    def lenders(self) -> "list[Field]":
        """Those of `train_with`."""
        return [self.every[n] for n in sorted({*self.settings.train_with}) if n in self.every]

    @cached_property
    def pooled(self) -> list[PooledWell]:
        """Their wells, which it trains on after its own."""
        wells, curves = [], self.settings.curves
        for lender in self.lenders:
            digests = {w.well: lender.training_digest(w, curves) for w in lender.labelled}
            wells += pooled_wells(self, lender, digests)
        return wells

    @property
    def training_wells(self) -> list[WellRecord]:
        return [*self.labelled, *(well.record for well in self.pooled)]

    @cached_property
    def utm_zone(self) -> str:
        return next(filter(None, (well.utm_zone for well in self.candidates)), "")

    @cached_property
    def well_choices(self) -> dict[str, list[str]]:
        own = {entry.record.well for entry in self.wells}
        named = {"exclude": sorted(self.excluded), "trust": sorted(own.intersection(self.trusted))}
        of_parts = self.label_rules.digests([entry.record for entry in self.wells])
        return named | ({"label_rules": of_parts} if of_parts else {})

    @cached_property
    def model_settings(self) -> dict[str, Any]:
        """For the model's card. The penalty table counts by content, not place."""
        settings = self.settings.model_dump(mode="json", include=set(Learning.model_fields))
        settings["lithology"]["penalty"] = self.penalty and digest_bytes(self.penalty)
        return settings

    @cached_property
    def changed_settings(self) -> dict[str, Any]:
        added = [c for c in self.settings.curves if c in self.added_resistivities]
        more = {"catalogue": added, "train_with": sorted({*self.settings.train_with})}
        return changed_settings(self.model_settings) | {k: v for k, v in more.items() if v}

    @property
    def trains(self) -> bool:
        """Whether it has labels, and neither borrows a model nor is pinned to one."""
        return bool(self.candidates) and not (self.settings.model_from or self.settings.model_id)

    def _shape(self, changed: dict[str, Any]) -> list[Any]:
        """All that these settings do to a model of these wells; an unused `rename` does nothing."""
        lithology, labels = changed.get("lithology", {}), [w.labels for w in self.training_wells]
        classes = Classes.of(labels, lithology.get("rename", {}), lithology.get("groups", {}))
        meanings = [classes.name_of(label) for label in sorted(set[str]().union(*labels))]
        return [changed | {"lithology": lithology.get("penalty")}, classes.groups, meanings]

    @cached_property
    def wanted_id(self) -> str | None:
        """The id of the model that today's labels and settings call for, if the field trains one.

        An upgrade alone changes no answer: a model of an earlier method stays while it fits them.
        """
        if not self.trains:
            return None
        shape = self._shape(self.changed_settings)

        def id_under(method: int) -> str:
            return digest(method, shape, self.trained_on)[:12]

        cards = self.earlier_cards(model_id := id_under(METHOD))
        for card in sorted(cards, key=lambda card: -card["method"]):
            if card["model_id"] == id_under(card["method"]):
                return card["model_id"]
        is_edited = any(well.well in self.given_edits for well in self.labelled)
        for card in () if is_edited else cards:  # the first method made its ids in another way
            seen = {well: samples_digest(whole) for well, whole in self.trained_on.items()}
            is_alike = card["trained_on"] in (self.trained_on, seen) and card["method"] == 1
            is_merged = self.classes.told_apart and card["format"] == 1  # it knew no case
            changed = differences(self.changed_settings, card.get("former_defaults", {}))
            is_set_alike = self._shape(card["changed_settings"]) == self._shape(changed)
            if is_alike and is_set_alike and not is_merged:
                return card["model_id"]
        return model_id
