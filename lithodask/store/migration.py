"""Reading models of format 1, which lithodask 0.1 and 0.2 wrote. Their files are left as they are.

That format names Python classes, and finds features by their positions.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from lithodask.arrays import Array
from lithodask.config.learning import changed_settings

if TYPE_CHECKING:
    from lithodask.models.field_model import FieldModel

_LOGARITHMIC = ("RDEEP", "RMED", "RSHAL", "RXO")
_BOREHOLE = ("CALI", "BS", "DRHO")


def card_of_format_1(card: dict[str, Any]) -> dict[str, Any]:
    return {**card, "method": 1, "changed_settings": changed_settings(card["settings"])}


def _plain(described: Any, arrays: dict[str, Array]) -> Any:
    match described:
        case {"array": name}:
            return arrays[name]
        case {"fields": items} | {"items": items}:
            return {key: _plain(item, arrays) for key, item in items.items()}
        case list():
            return [_plain(item, arrays) for item in described]
    return described


def _feature_names(recipe: dict[str, Any], canonical: list[str]) -> list[str]:
    """Of the features in the order that format 1 numbers them."""
    curves, called = recipe["curves"], dict(zip(canonical, recipe["curves"], strict=True))
    names = [f"reading: {curve}" for curve in curves]
    if recipe["context"]:
        kinds = ["linear reading", "mean 1 m", "mean 5 m"]
        kinds += ["contrast 1 m", "contrast 10 m", "contrast 100 m", "rank"]
        names = [f"{kind}: {curve}" for kind in kinds for curve in curves]
        deepest = [curve for curve in _LOGARITHMIC if curve in called][:2]
        pairs = [["NPHI", "RHOB"], ["NPHI", "DT"], ["RHOB", "DT"], deepest]
        names += [
            f"{kind}: {called[pair[0]]}, {called[pair[1]]}"
            for kind in ("crossplot", "crossplot mean 2 m", "crossplot contrast 50 m")
            for pair in pairs
            if len(called.keys() & pair) == 2
        ]
        names.append("middle: depth")
    names += ["x: coordinates", "y: coordinates"] * recipe["coordinates"]
    return names + [f"in {formation}: formation" for formation in recipe["formations"]]


def model_of_format_1(described: Any, arrays: dict[str, Array]) -> "FieldModel":
    """From the contents of `model.json` and `model.npz`."""
    from lithodask.models.field_model import FieldModel

    old = _plain(described, arrays)
    recipe, shaping, reference = old["recipe"], old["shaping"], old["reference"]
    curves = np.array(recipe["curves"])
    canonical = [recipe.get("roles", {}).get(curve, curve) for curve in recipe["curves"]]
    is_logarithmic, names = np.isin(canonical, _LOGARITHMIC), _feature_names(recipe, canonical)
    facts = {
        "logarithmic": curves[is_logarithmic],
        "borehole": curves[np.isin(canonical, _BOREHOLE)],
    }
    scale = {name: reference[name] for name in ("columns", "centre", "spread")}
    fitted = {
        **old,
        "features": recipe | {fact: own.tolist() for fact, own in facts.items()},
        "scaler": shaping | {"features": [names[at] for at in shaping["kept"]]},
        "outliers": {
            "neighbors": old["neighbors"],
            "scale": scale | {"is_logarithmic": is_logarithmic},
        },
    }
    return FieldModel.load(fitted, {"reference": reference["points"]})
