"""A model as one file: a zip archive of the files that a store keeps of it."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from lithodask.config.model_file import FILE_FORMAT, card_at, open_archive
from lithodask.digests import digest, digest_bytes
from lithodask.errors import ConfigError
from lithodask.redaction import without_secrets
from lithodask.store.files import Folder
from lithodask.store.models import CARD, MODEL_FORMAT, StoredModel, sealed_card


def archive_bytes(files: Mapping[str, bytes | memoryview], card: dict[str, Any]) -> bytes:
    """The same for the same model, whenever it is made."""
    sealed = sealed_card({"file_format": FILE_FORMAT, **card}, files)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {CARD: json.dumps(sealed, indent=1).encode(), **files}.items():
            method = zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), bytes(data), method)
    return buffer.getvalue()


@dataclass(frozen=True)
class ModelArchive:
    """A model file at a path or URL. Its faults are ConfigErrors."""

    location: str = field(repr=False)
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def card(self) -> dict[str, Any]:
        card = card_at(self.location, self.options)
        if card["format"] > MODEL_FORMAT:
            shown = without_secrets(self.location)
            raise ConfigError(f"{shown} is from a newer lithodask: upgrade to use it")
        return card

    def files(self) -> dict[str, bytes]:
        """All but the card, by name."""
        expected = self.card["files"]
        with open_archive(self.location, self.options) as archive:
            files = {name: archive.read(name) for name in expected}
            if wrong := [name for name in files if digest_bytes(files[name]) != expected[name]]:
                raise ValueError(f"the checksum of {wrong[0]} differs")
        return files

    def copy_in(self, folder: Folder) -> StoredModel:
        """Where a store keeps its copy: apart from any field, and from any other file's."""
        name = PurePosixPath(without_secrets(self.location).partition("?")[0]).name
        owner = f"{name} [{digest(self.card['files'])[:8]}]"
        return StoredModel(folder, owner, self.card["model_id"])

    def copy_to(self, folder: Folder) -> None:
        """So that workers need not see the file, and its predictions keep their card."""
        copy = self.copy_in(folder)
        copy.write(
            self.files(), self.card | {"field": copy.field, "trained_in": self.card["field"]}
        )
