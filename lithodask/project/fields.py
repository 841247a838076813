"""The store's fields, and the model that answers for each."""

import contextlib
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from lithodask.config.learning import NamedWell
from lithodask.config.schema import Config
from lithodask.errors import DamagedFileError, LithodaskError
from lithodask.project.field import Field, penalty_bytes
from lithodask.project.label_rules import LabelRules
from lithodask.project.retraining import AccuracyLoss, clear_loss
from lithodask.settings import suggest
from lithodask.store.layout import Store
from lithodask.store.model_archive import ModelArchive
from lithodask.store.models import StoredModel, StoredModels
from lithodask.wells.curve_facts import is_logarithmic


def _named(wells: list[NamedWell], field: str) -> list[str]:
    return sorted({each.well for each in wells if each.field in (None, field)})


@dataclass(frozen=True)
class HeldBack:
    """A new model that is clearly worse than the live one, which therefore goes on answering."""

    new: StoredModel
    live: StoredModel
    loss: AccuracyLoss


class Fields:
    """The store's fields at one moment."""

    def __init__(self, config: Config, store: Store, retrain: bool = False) -> None:
        """With `retrain`, no model of an earlier method counts as up to date."""
        self._retrain = retrain
        self.models = StoredModels(store.folder)
        self._config, self._folder = config, store.folder
        self.label_rules = LabelRules.of(config)
        self.by_name: dict[str, Field] = {}
        added = [
            curve
            for curve in config.stored_curves
            if config.catalogue
            and is_logarithmic(curve, config.catalogue) != is_logarithmic(curve, {})
        ]
        for (name, _), entry in sorted(store.wells.scan().entries.items()):
            if name not in self.by_name:
                settings = config.settings_for(name)
                chosen = self.label_rules, _named(config.trust, name)
                penalty, history = penalty_bytes(config, settings), self.models.history(name)
                earlier = partial(self._earlier_cards, name)
                self.by_name[name] = Field(
                    name, settings, penalty, [], *chosen, history, added, earlier, self.by_name
                )
            self.by_name[name].wells.append(entry)

    def _earlier_cards(self, name: str, model_id: str) -> list[dict[str, Any]]:
        if self._retrain or model_id in self.models.ids(name):
            return []
        return [
            card for card in self.models.cards(name) if not self._damage(name, card["model_id"])
        ]

    def remember(self, field: Field, **changes: Any) -> Field:
        """Store a change to a field's history, and return the field as it then is."""
        history = replace(field.history, **changes)
        if history != field.history:
            self.models.save_history(field.name, history)
            self.by_name[field.name] = replace(field, history=history)
        return self.by_name[field.name]

    def make_live(self, field: Field, model_id: str) -> Field:
        earlier = [other for other in field.history.live if other != model_id]
        return self.remember(field, live=[*earlier, model_id], well_choices=field.well_choices)

    def damage(self, field: Field) -> str | None:
        """What is wrong with the files of the model that the field calls for."""
        return self._damage(field.name, field.wanted_id or "")

    def _damage(self, name: str, model_id: str) -> str | None:
        try:
            self.models.find(name, model_id)
        except DamagedFileError as error:
            return str(error)
        except LithodaskError:  # training would write over a model that may be whole
            pass
        return None

    def lacks_model(self, field: Field) -> bool:
        is_stored = field.wanted_id in self.models.ids(field.name)
        return field.trains and not (is_stored and not self.damage(field))

    def why_train(self, field: Field) -> str | None:
        if not self.lacks_model(field):
            is_due = field.trains and field.needs_check
            return "its wells' labels are to be checked against each other" if is_due else None
        if damage := self.damage(field):
            return damage
        if not (cards := self.models.cards(field.name)):
            return "it has no model yet"
        before, now = cards[0]["changed_settings"], field.changed_settings
        changed = [key for key in sorted({*before, *now}) if before.get(key) != now.get(key)]
        return (
            f"settings changed: {', '.join(changed)}" if changed else "its labelled wells changed"
        )

    def last_live(self, name: str) -> StoredModel | None:
        """The last whole model that answered for a field; with no history, the newest."""
        field = self.by_name.get(name)
        live = (field.history if field else self.models.history(name)).live[::-1]
        for model_id in live or [card["model_id"] for card in self.models.cards(name)]:
            with contextlib.suppress(DamagedFileError):
                if model := self.models.find(name, model_id):
                    return model
        return None

    def held_back(self, field: Field) -> HeldBack | None:
        """Only new data is guarded against: whoever changes a setting sees the result."""
        history = field.history
        if not history.live or field.wanted_id in history.live or self.lacks_model(field):
            return None
        new, live = self.models.find(field.name, field.wanted_id or ""), self.last_live(field.name)
        if not new or not live or history.well_choices != field.well_choices:
            return None
        loss = clear_loss(live.card(), new.card())
        return HeldBack(new, live, loss) if loss else None

    def archive_of(self, field: Field) -> ModelArchive:
        return ModelArchive(field.settings.model_file or "", self._config.storage_options)

    def lacks_copy(self, field: Field) -> bool:
        """Whether it borrows from a model file of which the store has no whole copy."""
        if not field.settings.model_file:
            return False
        copy = self.archive_of(field).copy_in(self._folder)
        is_stored = copy.model_id in self.models.ids(copy.field)
        return not is_stored or bool(self._damage(copy.field, copy.model_id))

    def _copy_of_file(self, field: Field) -> StoredModel:
        copy, pinned = self.archive_of(field).copy_in(self._folder), field.settings.model_id
        if pinned not in (None, copy.model_id):
            raise LithodaskError(f"model_id is {pinned}, but its model file holds {copy.model_id}")
        if not self.models.find(copy.field, copy.model_id):
            raise LithodaskError("the store has no copy of its model file yet: use `lithodask run`")
        return copy

    def model_for(self, field: Field) -> StoredModel:
        """The pinned model; else the one that is called for, unless it is missing or held back."""
        if field.settings.model_file:
            return self._copy_of_file(field)
        owner = field.settings.model_from or field.name
        lender = self.by_name.get(owner)
        pinned = field.settings.model_id or self._config.settings_for(owner).model_id
        if pinned:
            if model := self.models.find(owner, pinned):
                return model
            stored = ", ".join(self.models.ids(owner)) or "none"
            raise LithodaskError(f"model_id {pinned} is not a model of {owner}; stored: {stored}")
        if lender is None and not self.models.ids(owner):
            hint = suggest(owner, list(self.by_name))
            raise LithodaskError(f"model_from names '{owner}', which is not a field; {hint}")
        if lender and lender.wanted_id is None:
            if lender is not field:
                raise LithodaskError(f"model_from names '{owner}', which has no labels")
            raise LithodaskError(
                f"it has no labels; give an input a `label`, or set fields.{owner}.model_from to a"
                " field that has them"
            )
        wanted = lender and not self.held_back(lender) and lender.wanted_id
        if model := self.models.find(owner, wanted or "") or self.last_live(owner):
            return model
        raise LithodaskError(f"{owner} has no trained model")
