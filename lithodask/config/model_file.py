"""The card of a model file, and the settings with which its model's wells were read.

A config needs them before anything else, since they say which curves a field's wells must give.
"""

import contextlib
import json
import zipfile
from collections.abc import Iterator, Mapping
from typing import IO, Any

from pydantic import Field

from lithodask.config.inputs import FileSettings
from lithodask.digests import digest
from lithodask.errors import ConfigError, explain
from lithodask.redaction import remember_secrets, without_secrets
from lithodask.settings import Section
from lithodask.wells.catalogue import CurveEntry

FILE_FORMAT = 1
MOST_BYTES = 1 << 31
"""Of a model file's contents."""
_PARTS = {"model.json", "model.npz", "samples.json", "samples.npz", "held_out.npz"}


class EntrySettings(FileSettings):
    """One entry of the config, less all that says where its files are."""

    label: str | None = None


class ReaderSettings(Section):
    NULLABLE = ("coordinates",)

    curves: list[str] = Field(min_length=1)
    coordinates: tuple[str, str] | None = None
    aliases: dict[str, list[str]] = Field({})
    catalogue: dict[str, CurveEntry] = Field({})
    flag_above: float
    entries: dict[str, list[EntrySettings]] = Field({})
    """By kind: `inputs`, `tops`, `surveys` and `well_heads`."""
    inferred_units: dict[str, str] = Field({})
    """By curve or `depth`: the unit that was settled on for the files that stated none."""


def _open(location: str, options: Mapping[str, Any]) -> IO[bytes]:
    if "://" not in location:
        return open(location, "rb")
    import fsspec

    remember_secrets([location, options])
    return fsspec.open(location, **options).open()


@contextlib.contextmanager
def open_archive(location: str, options: Mapping[str, Any]) -> Iterator[zipfile.ZipFile]:
    """Any fault in reading it becomes one message that names the file."""
    shown = without_secrets(location)
    try:
        with _open(location, options) as file, zipfile.ZipFile(file) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
                raise ConfigError(f"{shown} unpacks to more than {MOST_BYTES >> 30} GB")
            yield archive
    except ConfigError:
        raise
    except OSError as error:
        raise ConfigError(f"cannot read {shown}: {error.strerror or explain(error)}") from None
    except Exception as error:  # zip, zlib, JSON and each file system have errors of their own
        raise ConfigError(
            f"{shown} is damaged, or is not from `lithodask export --format model`:"
            f" {explain(error)}"
        ) from None


def read_card(archive: zipfile.ZipFile) -> dict[str, Any]:
    card = json.loads(archive.read("card.json"))
    if card["file_format"] > FILE_FORMAT:
        raise ConfigError("the model file is from a newer lithodask: upgrade to use it")
    if card.pop("checksum") != digest(card):
        raise ValueError("the checksum of its card differs")
    # Both become parts of paths when a store takes a copy.
    if not (card["model_id"].isalnum() and card["files"].keys() <= _PARTS):
        raise ValueError("its card names a model or a file that lithodask does not write")
    ReaderSettings.model_validate(card["reading"])
    return card


def card_at(location: str, options: Mapping[str, Any]) -> dict[str, Any]:
    with open_archive(location, options) as archive:
        return read_card(archive)
