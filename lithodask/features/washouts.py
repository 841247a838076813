"""Washouts laid over good hole, from which the models learn that mud on a pad is not coal."""

from dataclasses import replace

import numpy as np

from lithodask.features.context import FeatureSet
from lithodask.wells.logs import WellLogs
from lithodask.wells.names import name_key

_MUD = {"RHOB": 1.15, "NPHI": 0.75}
"""What a pad reads when it is clear of the wall."""
_MEAN_LENGTH = 3.0  # metres, of a washout and of the good hole between two
_ENLARGEMENT = (2.0, 10.0)  # inches
_MOST_MUD = 0.9


def _own_names(chosen: FeatureSet) -> list[str]:
    """A curve under an alias keeps its file's unit, so it cannot be washed out."""
    names = zip(chosen.curves, chosen.canonical, strict=True)
    return [canonical if name_key(name) == name_key(canonical) else "" for name, canonical in names]


def can_wash_out(chosen: FeatureSet) -> bool:
    """Only a caliper lets a model tell a washout from light rock."""
    curves = _own_names(chosen)
    return chosen.context and "CALI" in curves and not _MUD.keys().isdisjoint(curves)


def with_washouts(logs: WellLogs, chosen: FeatureSet, rng: np.random.Generator) -> WellLogs:
    """The well with about half of it washed out, in stretches drawn by chance.

    There the caliper opens, and density and neutron move part of the way to the mud's.
    """
    curves, readings = _own_names(chosen), logs.readings.copy()
    starts = rng.random(len(logs.depth)) < np.diff(logs.depth, prepend=-np.inf) / _MEAN_LENGTH
    stretch, count = np.cumsum(starts), starts.sum() + 1
    is_washed = (stretch % 2 == 0) & ~np.isnan(readings[:, curves.index("CALI")])
    readings[:, curves.index("CALI")] += is_washed * rng.uniform(*_ENLARGEMENT, count)[stretch]
    mud_share = is_washed * rng.uniform(0, _MOST_MUD, count)[stretch]
    for curve in sorted(_MUD.keys() & curves):
        column = readings[:, curves.index(curve)]
        column += mud_share * rng.uniform(0.6, 1, count)[stretch] * (_MUD[curve] - column)
    return replace(logs, readings=readings)
