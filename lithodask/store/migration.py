"""Reading models of earlier formats. Their files are left as they are.

Format 1, which lithodask 0.1 and 0.2 wrote, names Python classes, and finds features by their
positions. Format 2 is of lithodask 0.3, and format 3 of 0.4.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lithodask.arrays import Array
from lithodask.config.learning import changed_settings
from lithodask.features.context import Feature, FeatureSet, make_features
from lithodask.features.outliers import by_curves
from lithodask.models.base import Prediction, Wells
from lithodask.models.field_model import FieldModel
from lithodask.settings import differences
from lithodask.wells.logs import WellLogs

_LOGARITHMIC = ("RDEEP", "RMED", "RSHAL", "RXO")
_BOREHOLE = ("CALI", "BS", "DRHO")
_ESTIMATE_NEIGHBORS = 20
_DEFAULTS = {"search": {"boosted_trees": {"rounds": 100, "max_depth": 6, "max_samples": 30_000}}}
"""Those that have changed since."""


def fitted_of_format(number: int, fitted: dict[str, Any]) -> dict[str, Any]:
    """As today's format has it. A model takes no shortcut that it was not scored with."""
    if number < 3 and (trees := fitted["members"].get("extra_trees")):
        trees["stops_early"] = False
    return fitted | {"within_beds": False} if number < 4 else fitted


def card_of_format_1(card: dict[str, Any]) -> dict[str, Any]:
    changed = differences(changed_settings(card["settings"]), _DEFAULTS)
    return {**card, "method": 1, "changed_settings": changed, "former_defaults": _DEFAULTS}


@dataclass(frozen=True)
class _FeaturesOfFormat1(FeatureSet):
    """A column for each formation, and no vertical depth."""

    formations: list[str] = field(default_factory=list)

    def features(self, logs: WellLogs) -> Iterator[Feature]:
        yield from super().features(replace(logs, vertical_depth=None))
        has_tops = logs.formation is not None and (logs.formation != "").any()
        for name in self.formations:
            inside = logs.formation == name if has_tops else np.full(len(logs.depth), np.nan)
            yield Feature(f"in {name}", ("formation",), np.asarray(inside))


@dataclass(frozen=True)
class ModelOfFormat1(FieldModel):
    """It never learnt to do without its usual curves, so it estimates those that a well lacks."""

    Features = _FeaturesOfFormat1

    usual_curves: list[str] = field(default_factory=list)

    def member_predictions(self, logs: WellLogs, wells: Wells) -> dict[str, Prediction]:
        found, readings = super().member_predictions(logs, wells), logs.readings.copy()
        is_usual = np.isin(self.feature_set.curves, self.usual_curves)
        if not len(lacking := np.flatnonzero(is_usual & np.isnan(readings).all(axis=0))):
            return found
        for curve in np.intersect1d(lacking, self.reference.columns).tolist():
            readings[:, curve] = self._estimate(logs.readings, curve)
        features = make_features(replace(logs, readings=readings), self.feature_set)
        features = self.scaler.apply(features[self.feature_set.readable(logs.readings)])
        again = super().member_predictions(logs, replace(wells, features=features))
        return {
            name: Prediction.likeliest((own.probabilities + again[name].probabilities) / 2)
            for name, own in found.items()
        }

    def _estimate(self, readings: Array, curve: int) -> Array:
        """From the reference points that are nearest on the other curves."""
        from scipy.spatial import KDTree

        reference, estimate = self.reference, np.full(len(readings), np.nan, np.float32)
        points, column = reference.points, list(reference.columns).index(curve)
        scaled = reference.scale(readings)
        for has, rows in by_curves(scaled):
            donors = points[~np.isnan(points[:, [*np.flatnonzero(has), column]]).any(axis=1)]
            if any(has) and len(donors):
                ranks = range(1, min(_ESTIMATE_NEIGHBORS, len(donors)) + 1)
                _, nearest = KDTree(donors[:, has]).query(scaled[rows][:, has], ranks)
                estimate[rows] = donors[nearest, column].mean(axis=1)
        estimate = estimate * reference.spread[column] + reference.centre[column]
        return 10**estimate if reference.is_logarithmic[curve] else estimate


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


def model_of_format_1(described: Any, arrays: dict[str, Array]) -> FieldModel:
    """From the contents of `model.json` and `model.npz`."""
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
        "neighbours": None,
        "features": recipe | {fact: own.tolist() for fact, own in facts.items()},
        "scaler": shaping | {"features": [names[at] for at in shaping["kept"]]},
        "outliers": {
            "neighbors": old["neighbors"],
            "scale": scale | {"is_logarithmic": is_logarithmic},
        },
    }
    if boosted := old["members"].get("boosted_trees"):
        boosted["forests"] = [boosted.pop("forest")]
    model = ModelOfFormat1.load(fitted_of_format(1, fitted), {"reference": reference["points"]})
    return replace(model, usual_curves=old["usual_curves"])
