"""A field's model and its held-out answers, to and from the store."""

import functools
import json
from dataclasses import dataclass
from typing import Any

from lithodask.arrays import Array
from lithodask.models.field_model import FieldModel
from lithodask.store import migration
from lithodask.store.array_files import arrays_bytes, read_arrays, split_arrays, with_arrays
from lithodask.store.models import StoredModel


@dataclass(frozen=True)
class LoadedModel:
    model: FieldModel
    trained_on: dict[str, str]
    held_out: dict[str, Array]
    """`well` (its place in `trained_on`), `depth`, `answer` and `confidence`."""


def save_model(
    stored: StoredModel, model: FieldModel, held_out: dict[str, Array], card: dict[str, Any]
) -> None:
    fitted, samples = model.save()
    files = {"held_out.npz": arrays_bytes(held_out)}
    for name, tree in (("model", fitted), ("samples", samples)):
        plain, arrays = split_arrays(tree)
        files[f"{name}.json"] = memoryview(json.dumps(plain).encode())
        files[f"{name}.npz"] = arrays_bytes(arrays)
    stored.write(files, card)


def load_model(stored: StoredModel) -> LoadedModel:
    card, folder, prefix = stored.card(), stored.folder, stored.prefix

    def read(name: str) -> tuple[Any, dict[str, Array]]:
        return folder.read_json(f"{prefix}/{name}.json"), read_arrays(
            folder, f"{prefix}/{name}.npz"
        )

    if card["format"] == 1:
        model = migration.model_of_format_1(*read("model"))
    else:
        model = FieldModel.load(with_arrays(*read("model")), with_arrays(*read("samples")))
    return LoadedModel(model, card["trained_on"], read_arrays(folder, f"{prefix}/held_out.npz"))


@functools.lru_cache(maxsize=2)
def cached_model(stored: StoredModel, files_digest: str) -> LoadedModel:
    """A worker loads a model once for all of its wells, and again if it has been rewritten."""
    return load_model(stored)
