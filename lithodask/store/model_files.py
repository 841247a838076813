"""A field's model and its held-out answers, to and from the files that hold them."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lithodask.arrays import Array
from lithodask.errors import DamagedFileError
from lithodask.models.field_model import FieldModel
from lithodask.models.soundness import check_arrays
from lithodask.store import migration
from lithodask.store.array_files import arrays_bytes, arrays_of, split_arrays, with_arrays
from lithodask.store.models import StoredModel
from lithodask.store.wells import samples_digest


@dataclass(frozen=True)
class LoadedModel:
    model: FieldModel
    card: dict[str, Any]
    held_out: dict[str, Array]
    """`well` (its place in `trained_on`), `depth`, `answer` and `confidence`."""

    @property
    def trained_on(self) -> dict[str, str]:
        return self.card["trained_on"]

    @functools.cached_property
    def places(self) -> dict[str, int]:
        """Of each well in `trained_on`."""
        return {well: place for place, well in enumerate(self.trained_on)}

    @functools.cached_property
    def seen(self) -> set[str]:
        """The `samples_digest` of each well in `trained_on`."""
        return set(map(samples_digest, self.trained_on.values()))


def files_of(model: FieldModel, held_out: dict[str, Array]) -> dict[str, bytes | memoryview]:
    fitted, samples = model.save()
    files: dict[str, bytes | memoryview] = {"held_out.npz": arrays_bytes(held_out)}
    for name, tree in (("model", fitted), ("samples", samples)):
        plain, arrays = split_arrays(tree)
        files[f"{name}.json"] = json.dumps(plain).encode()
        files[f"{name}.npz"] = arrays_bytes(arrays)
    return files


def save_model(
    stored: StoredModel, model: FieldModel, held_out: dict[str, Array], card: dict[str, Any]
) -> None:
    stored.write(files_of(model, held_out), card)


def model_in(files: Mapping[str, bytes], card: dict[str, Any]) -> LoadedModel:
    """From the files that the card lists."""

    def read(name: str) -> tuple[Any, dict[str, Array]]:
        return json.loads(files[f"{name}.json"]), arrays_of(files[f"{name}.npz"], f"{name}.npz")

    try:
        if card["format"] == 1:
            model = migration.model_of_format_1(*read("model"))
        else:
            kind = migration.ModelOfFormat1 if card["method"] == 1 else FieldModel
            fitted = migration.fitted_of_format(card["format"], with_arrays(*read("model")))
            model = kind.load(fitted, with_arrays(*read("samples")))
        check_arrays(model)
        return LoadedModel(model, card, arrays_of(files["held_out.npz"], "held_out.npz"))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise DamagedFileError(f"model {card['model_id']} is damaged: {error}") from error


def load_model(stored: StoredModel) -> LoadedModel:
    return model_in(stored.files(), stored.card())


@functools.lru_cache(maxsize=2)
def cached_model(stored: StoredModel, files_digest: str) -> LoadedModel:
    """A worker loads a model once for all of its wells, and again if it has been rewritten."""
    return load_model(stored)
