"""Which curves share a track of the log plot, and on what scales."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lithodask.wells.curve_facts import is_resistivity_unit


@dataclass(frozen=True)
class Scale:
    color: str
    ranges: list[tuple[float, float]]
    """Left and right ends: the usual ones, then wider ones for a well that runs off them."""
    family: str
    """Curves of a family are read against each other, so they widen together."""
    dashed: bool = False
    on_scale: float = 0.9
    """The share of a well's readings that a range must hold."""


_HOLE = [(6.0, 16.0), (6.0, 26.0)]
_RESISTIVITY = [(0.2, 2000.0), (0.2, 200_000.0)]
_TRACKS = [
    {
        "GR": Scale("#1a7f37", [(0, 150), (0, 200), (0, 300)], "gamma", on_scale=0.998),
        "CALI": Scale("#444444", _HOLE, "hole", dashed=True),
        "BS": Scale("#999999", _HOLE, "hole"),
    },
    {
        "RDEEP": Scale("#c1121f", _RESISTIVITY, "resistivity"),
        "RMED": Scale("#1d4ed8", _RESISTIVITY, "resistivity", dashed=True),
        "RSHAL": Scale("#0f766e", _RESISTIVITY, "resistivity", dashed=True),
        "RXO": Scale("#444444", _RESISTIVITY, "resistivity", dashed=True),
    },
    {
        # On both pairs of scales, the curves overlie in water-filled limestone.
        "RHOB": Scale("#c1121f", [(1.95, 2.95), (1.45, 2.95)], "porosity"),
        "NPHI": Scale("#1d4ed8", [(0.45, -0.15), (0.75, -0.15)], "porosity", dashed=True),
        "PEF": Scale("#a21caf", [(0, 10)], "photoelectric"),
        "DRHO": Scale("#777777", [(-0.75, 0.25)], "correction", dashed=True),
    },
    {
        "DT": Scale("#6d28d9", [(140, 40), (240, 40)], "sonic"),
        "DTS": Scale("#b45309", [(340, 40), (640, 40)], "shear", dashed=True),
    },
]
_OTHER_COLORS = ("#0f766e", "#b45309", "#444444")


def _widening(values: np.ndarray, scale: Scale) -> int:
    known = np.count_nonzero(~np.isnan(values))
    for step, ends in enumerate(scale.ranges):
        if (
            np.count_nonzero((values >= min(ends)) & (values <= max(ends)))
            >= scale.on_scale * known
        ):
            return step
    return len(scale.ranges) - 1


def _own_range(values: np.ndarray) -> tuple[float, float]:
    low, high = np.nanpercentile(values, [0.5, 99.5]).tolist()
    unit = 10 ** np.floor(np.log10((high - low) or 1))
    return float(np.floor(low / unit) * unit), float((np.floor(high / unit) + 1) * unit)


def _own_scale(name: str, color: str, values: np.ndarray, unit: str) -> Scale:
    return Scale(color, _RESISTIVITY if is_resistivity_unit(unit) else [_own_range(values)], name)


def _usable(ends: list[float] | None, scale: Scale) -> list[float] | None:
    return None if ends and scale.ranges is _RESISTIVITY and min(ends) <= 0 else ends


def lay_out_curves(
    curves: Mapping[str, np.ndarray], units: Mapping[str, str], chosen: Mapping[str, list[float]]
) -> list[dict[str, Any]]:
    """Each curve with its scale and its track: a usual one, or else one for three others."""
    spelled = {name.upper(): name for name in curves}
    tracks = [{spelled.pop(n): s for n, s in usual.items() if n in spelled} for usual in _TRACKS]
    others = list(spelled.values())
    while others:
        names, others = others[: len(_OTHER_COLORS)], others[len(_OTHER_COLORS) :]
        pairs = zip(names, _OTHER_COLORS, strict=False)
        tracks.append({name: _own_scale(name, c, curves[name], units[name]) for name, c in pairs})
    widening: dict[str, int] = {}
    for name, scale in (pair for track in tracks for pair in track.items()):
        widening[scale.family] = max(widening.get(scale.family, 0), _widening(curves[name], scale))
    return [
        {
            "name": name,
            "unit": units[name],
            "track": number,
            "color": scale.color,
            "dashed": scale.dashed,
            "ends": _usable(chosen.get(name), scale) or scale.ranges[widening[scale.family]],
            "log": scale.ranges is _RESISTIVITY,
        }
        for number, track in enumerate(tracks)
        for name, scale in track.items()
    ]
