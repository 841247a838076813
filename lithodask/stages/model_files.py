"""A field's model and its held-out answers, to and from the store."""

import functools
import json
from dataclasses import dataclass
from typing import Any

from lithodask.learn.arrays import Array
from lithodask.learn.field_model import FieldModel
from lithodask.learn.packing import pack, unpack
from lithodask.store.models import StoredModel, arrays_bytes, read_arrays


@dataclass(frozen=True)
class LoadedModel:
    model: FieldModel
    trained_on: dict[str, str]
    held_out: dict[str, Array]
    """`well` (its place in `trained_on`), `depth`, `answer` and `confidence`."""


def save_model(
    stored: StoredModel, model: FieldModel, held_out: dict[str, Array], card: dict[str, Any]
) -> None:
    described, arrays = pack(model)
    files = {
        "model.json": memoryview(json.dumps(described).encode()),
        "model.npz": arrays_bytes(arrays, compress=True),
        "held_out.npz": arrays_bytes(held_out, compress=True),
    }
    stored.write(files, card)


def load_model(stored: StoredModel) -> LoadedModel:
    card = stored.card()
    folder, prefix = stored.folder, stored.prefix
    described = folder.read_json(f"{prefix}/model.json")
    model = unpack(described, read_arrays(folder, f"{prefix}/model.npz"))
    return LoadedModel(model, card["trained_on"], read_arrays(folder, f"{prefix}/held_out.npz"))


@functools.lru_cache(maxsize=2)
def cached_model(stored: StoredModel, files_digest: str) -> LoadedModel:
    """A worker loads a model once for all of its wells, and again if it has been rewritten."""
    return load_model(stored)
