"""The `models/` folder: for each field and model id, JSON and arrays, never a pickle."""

import contextlib
import functools
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lithodask.digests import digest, digest_bytes
from lithodask.errors import DamagedFileError, LithodaskError
from lithodask.store.files import Folder, safe_name

MODEL_FORMAT = 4
CARD = "card.json"
_HISTORY = "history.json"
_INDEX = "state/models.json"


def sealed_card(card: dict[str, Any], files: Mapping[str, bytes | memoryview]) -> dict[str, Any]:
    """With the digests of the model's other files, and a checksum of its own."""
    digests = {name: digest_bytes(data) for name, data in files.items()}
    card = json.loads(json.dumps({"format": MODEL_FORMAT, **card, "files": digests}))
    return {**card, "checksum": digest(card)}


@functools.lru_cache(maxsize=4)
def _checked_card(data: bytes) -> dict[str, Any]:
    """Empty if it is damaged. A card names every training well, so it may take long to check."""
    with contextlib.suppress(ValueError):
        card = json.loads(data)
        if isinstance(card, dict) and card.pop("checksum", None) == digest(card):
            return card
    return {}


@dataclass(frozen=True)
class StoredModel:
    folder: Folder
    field: str
    model_id: str

    @property
    def prefix(self) -> str:
        return f"{field_prefix(self.field)}/{self.model_id}"

    def write(self, files: Mapping[str, bytes | memoryview], card: dict[str, Any]) -> None:
        """The card goes last: a model without one was never finished."""
        for name, data in files.items():
            self.folder.write(f"{self.prefix}/{name}", data)
        self.folder.write_json(f"{self.prefix}/{CARD}", sealed_card(card, files))

    def remove(self) -> None:
        """The card goes first, and with it the model. Files that it does not name stay."""
        for name in (CARD, *self.card()["files"]):
            self.folder.remove(f"{self.prefix}/{name}")

    def card(self) -> dict[str, Any]:
        """What the model was trained on, what the searches found, and its held-out scores."""
        with self._readable():
            data = self.folder.read(f"{self.prefix}/{CARD}")
        if not (card := dict(_checked_card(data))):
            raise DamagedFileError(f"{self.prefix}/{CARD} is damaged: its checksum differs")
        if card["format"] > MODEL_FORMAT:
            raise LithodaskError(f"{self.prefix} is from a newer lithodask: upgrade to use it")
        if card["format"] == 1:
            from lithodask.store.migration import card_of_format_1

            return card_of_format_1(card)
        return card

    def files(self) -> dict[str, bytes]:
        """All but the card, by name."""
        with self._readable():
            return {
                name: self.folder.read(f"{self.prefix}/{name}") for name in self.card()["files"]
            }

    def verify(self) -> None:
        for name, expected in self.card()["files"].items():
            path = f"{self.prefix}/{name}"
            with self._readable():
                if digest_bytes(self.folder.read(path)) != expected:
                    raise DamagedFileError(f"{path} is damaged or missing")

    @contextlib.contextmanager
    def _readable(self) -> Iterator[None]:
        """One model that cannot be read is no reason to stop work on the others."""
        try:
            yield
        except FileNotFoundError as error:
            raise DamagedFileError(f"{self.prefix} is damaged: a file is missing") from error
        except PermissionError as error:
            raise LithodaskError(f"{self.prefix} cannot be read: give read permission") from error


def field_prefix(field: str) -> str:
    return f"models/f-{safe_name(field)}"


@dataclass(frozen=True)
class History:
    """What is known of a field's models beyond their cards. It outlasts `state/`."""

    live: list[str] = field(default_factory=list)
    """The models that have answered for the field, the present one last."""
    well_choices: dict[str, list[str]] = field(default_factory=dict)
    """The wells under `exclude` and `trust` when that one went live."""
    checked: str = ""
    """A digest of the wells and settings that the labels were last checked for."""
    contradicting: dict[str, dict[str, float]] = field(default_factory=dict)
    """The wells that this check left out, each with its figures."""
    core_shifts: dict[str, list[dict[str, float]]] = field(default_factory=dict)
    """What this check estimated for each well's cores."""


class StoredModels:
    """The stored models at one moment. A model is read and checked only if its files changed."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._stamps: dict[str, dict[str, str]] = {}
        for name, stamp in folder.stamps("models").items():
            prefix, _, file = name.rpartition("/")
            self._stamps.setdefault(prefix, {})[file] = stamp
        self._checked = folder.read_index(_INDEX)
        self._ids: dict[str, list[str]] = {}
        for prefix in sorted(prefix for prefix, files in self._stamps.items() if CARD in files):
            above, _, model_id = prefix.rpartition("/")
            self._ids.setdefault(above, []).append(model_id)

    def history(self, field: str) -> History:
        """Empty where there is none yet, or it is damaged."""
        if _HISTORY not in self._stamps.get(field_prefix(field), {}):
            return History()
        try:
            return History(**self._folder.read_index(f"{field_prefix(field)}/{_HISTORY}"))
        except (PermissionError, TypeError):
            return History()

    def save_history(self, field: str, history: History) -> None:
        self._folder.write_index(f"{field_prefix(field)}/{_HISTORY}", vars(history))
        self._stamps.setdefault(field_prefix(field), {})[_HISTORY] = ""

    def find(self, field: str, model_id: str) -> StoredModel | None:
        """The finished model, or None. A damaged one raises."""
        model = StoredModel(self._folder, field, model_id)
        stamps = self._stamps.get(model.prefix, {})
        if CARD not in stamps:
            return None
        if self._checked.get(model.prefix) != stamps:
            model.verify()
            self._checked[model.prefix] = stamps
        return model

    def ids(self, field: str) -> list[str]:
        return self._ids.get(field_prefix(field), [])

    def cards(self, field: str) -> list[dict[str, Any]]:
        """Those that can be read, newest first."""
        cards = []
        for model_id in self.ids(field):
            try:
                cards.append(StoredModel(self._folder, field, model_id).card())
            except LithodaskError:
                continue
        return sorted(cards, key=lambda card: card["created"], reverse=True)

    def owners(self) -> set[str]:
        """The names under which models can be read: of fields, also gone ones, and model files."""
        prefixes = (f"{above}/{model_id}" for above, ids in self._ids.items() for model_id in ids)
        cards = (_checked_card(self._folder.read(f"{prefix}/{CARD}")) for prefix in prefixes)
        return {card["field"] for card in cards if card}

    def save_index(self) -> None:
        index = {name: stamps for name, stamps in self._checked.items() if name in self._stamps}
        if index != self._folder.read_index(_INDEX):
            self._folder.write_index(_INDEX, index)
