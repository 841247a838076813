"""Each field's wells, the model that they call for, and the model that predicts them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lithodask.config.base import suggest
from lithodask.config.learning import FieldSettings, Learning
from lithodask.config.schema import Config
from lithodask.digests import digest, digest_bytes
from lithodask.errors import ConfigError, DamagedFileError, LithodaskError, explain
from lithodask.learn.classes import label_key
from lithodask.redaction import without_secrets
from lithodask.store.dataset import Entry
from lithodask.store.files import open_location
from lithodask.store.layout import Store
from lithodask.store.models import ModelShelf, StoredModel
from lithodask.store.wells import WellRecord

WELL_COLUMNS = ("depth", "base", "label", "padding", "formation", "well_x", "well_y")


def well_digest(record: WellRecord, curves: list[str]) -> str:
    """Of all that a model on these curves can see of a well."""
    return digest([record.digests.get(column) for column in (*WELL_COLUMNS, *curves)])


def penalty_bytes(config: Config, settings: Learning) -> bytes | None:
    if settings.lithology.penalty is None:
        return None
    fs, path = open_location(settings.lithology.penalty, config.storage_options)
    try:
        return fs.cat_file(path)
    except Exception as error:  # each file system has errors of its own
        reason = f"cannot read {without_secrets(settings.lithology.penalty)}: {explain(error)}"
        raise ConfigError(f"lithology.penalty: {reason}") from None


@dataclass
class Field:
    name: str
    settings: FieldSettings
    penalty: bytes | None
    wells: list[Entry[WellRecord]]

    @cached_property
    def _with_labels(self) -> list[WellRecord]:
        dropped = {label_key(k) for k, v in self.settings.lithology.rename.items() if not v}
        records = (entry.record for entry in self.wells)
        return [r for r in records if any(label_key(label) not in dropped for label in r.labels)]

    @cached_property
    def copies(self) -> dict[str, str]:
        """Labelled wells that repeat another's logs: one in each fold would flatter the score."""
        originals: dict[str, str] = {}
        first_with = {}
        for record in self._with_labels:
            logs = [record.digests.get(curve) for curve in self.settings.curves]
            if any(logs):
                first_with[record.well] = originals.setdefault(digest(logs), record.well)
        return {well: original for well, original in first_with.items() if well != original}

    @cached_property
    def labelled(self) -> list[WellRecord]:
        return [record for record in self._with_labels if record.well not in self.copies]

    @cached_property
    def trained_on(self) -> dict[str, str]:
        return {record.well: well_digest(record, self.settings.curves) for record in self.labelled}

    @cached_property
    def model_settings(self) -> dict[str, Any]:
        """Only what changes the fitted model: the penalty table counts by content, not place."""
        settings = self.settings.model_dump(mode="json", include=set(Learning.model_fields))
        del settings["outliers"]["flag_above"]
        settings["lithology"]["penalty"] = self.penalty and digest_bytes(self.penalty)
        return settings

    @cached_property
    def wanted_id(self) -> str | None:
        """The id of the model that today's labels and settings give, if the field trains one."""
        if self.settings.model_from or self.settings.model_id or not self.labelled:
            return None
        return digest(self.model_settings, self.trained_on)[:12]


class Fields:
    """The store's fields at one moment."""

    def __init__(self, config: Config, store: Store) -> None:
        self.shelf = ModelShelf(store.folder)
        self._config = config
        self.by_name: dict[str, Field] = {}
        for (name, _), entry in sorted(store.wells.scan().entries.items()):
            if name not in self.by_name:
                settings = config.settings_for(name)
                self.by_name[name] = Field(name, settings, penalty_bytes(config, settings), [])
            self.by_name[name].wells.append(entry)

    def why_train(self, field: Field) -> str | None:
        if field.wanted_id is None:
            return None
        try:
            if self.shelf.find(field.name, field.wanted_id):
                return None
        except DamagedFileError as error:
            return str(error)
        if not (cards := self.shelf.cards(field.name)):
            return "it has no model yet"
        before = cards[0]["settings"]
        changed = [key for key, value in field.model_settings.items() if before.get(key) != value]
        return (
            f"settings changed: {', '.join(changed)}" if changed else "its labelled wells changed"
        )

    def model_for(self, field: Field) -> StoredModel:
        """The pinned model, else the current one, else the newest while training is behind."""
        owner = field.settings.model_from or field.name
        lender = self.by_name.get(owner)
        pinned = field.settings.model_id or self._config.settings_for(owner).model_id
        if pinned:
            if model := self.shelf.find(owner, pinned):
                return model
            stored = ", ".join(self.shelf.ids(owner)) or "none"
            raise LithodaskError(f"model_id {pinned} is not a model of {owner}; stored: {stored}")
        if lender is None and not self.shelf.ids(owner):
            hint = suggest(owner, list(self.by_name))
            raise LithodaskError(f"model_from names '{owner}', which is not a field; {hint}")
        if lender and lender.wanted_id is None:
            if lender is not field:
                raise LithodaskError(f"model_from names '{owner}', which has no labels")
            raise LithodaskError(
                f"it has no labels; give an input a `label`, or set fields.{owner}.model_from to a"
                " field that has them"
            )
        if lender and (model := self.shelf.find(owner, lender.wanted_id or "")):
            return model
        for card in self.shelf.cards(owner)[:1]:
            if model := self.shelf.find(owner, card["model_id"]):
                return model
        raise LithodaskError(f"{owner} has no trained model")
