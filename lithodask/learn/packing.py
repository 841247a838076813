"""Fitted models as JSON and arrays. Loading builds only the data classes named here.

Their names and fields are the stored format: a change needs a new format version and a migration.
"""

import dataclasses
from typing import Any

import numpy as np

from lithodask.learn.arrays import Array, Votes
from lithodask.learn.blend import Blend
from lithodask.learn.boosted_trees import BoostedTrees
from lithodask.learn.classes import Classes
from lithodask.learn.coarse_to_fine import CoarseToFine
from lithodask.learn.features import Recipe, Shaping
from lithodask.learn.field_model import FieldModel
from lithodask.learn.forest import Forest
from lithodask.learn.lof import Reference
from lithodask.learn.svm import Svm, UnitScale

_PARTS = {
    part.__name__: part
    for part in (
        *(FieldModel, Recipe, Classes, Shaping, Reference, Blend, Votes),
        *(CoarseToFine, Forest, Svm, UnitScale, BoostedTrees),
    )
}


def pack(value: Any) -> tuple[Any, dict[str, Array]]:
    """A JSON value, and the arrays that it names."""
    arrays: dict[str, Array] = {}

    def describe(part: Any) -> Any:
        if isinstance(part, np.ndarray):
            name = f"array{len(arrays)}"
            arrays[name] = part
            return {"array": name}
        if type(part).__name__ in _PARTS:
            fields = {f.name: describe(getattr(part, f.name)) for f in dataclasses.fields(part)}
            return {"part": type(part).__name__, "fields": fields}
        if isinstance(part, dict):
            return {"items": {key: describe(item) for key, item in part.items()}}
        return [describe(item) for item in part] if isinstance(part, list) else part

    return describe(value), arrays


def unpack(described: Any, arrays: dict[str, Array]) -> Any:
    match described:
        case {"array": name}:
            return arrays[name]
        case {"part": name, "fields": fields}:
            return _PARTS[name](**{key: unpack(item, arrays) for key, item in fields.items()})
        case {"items": items}:
            return {key: unpack(item, arrays) for key, item in items.items()}
        case list():
            return [unpack(item, arrays) for item in described]
    return described
