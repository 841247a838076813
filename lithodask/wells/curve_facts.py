"""What the catalogue, with the config's additions to it, says of a stored curve."""

from collections.abc import Mapping

from lithodask.wells.catalogue import CurveEntry, built_in
from lithodask.wells.names import name_key, unit_key


def stored_unit(curve: str, additions: Mapping[str, CurveEntry]) -> str:
    """Empty for a curve that is taken as it stands."""
    own = (entry.unit for name, entry in additions.items() if name_key(name) == name_key(curve))
    return built_in().curve(curve).unit or next(own, None) or ""


def is_logarithmic(curve: str, additions: Mapping[str, CurveEntry]) -> bool:
    """Whether it is a resistivity. Those span decades, so models and plots take their logarithm."""
    unit = stored_unit(curve, additions) or stored_unit(built_in().canonical(curve), {})
    return is_resistivity_unit(unit)


def is_resistivity_unit(unit: str) -> bool:
    return unit_key(unit) in built_in().curve("RDEEP").units


def is_of_borehole(curve: str) -> bool:
    """Whether it describes the hole or the tool, such as a caliper, rather than the rock."""
    known = built_in().curves.get(name_key(built_in().canonical(curve)))
    return known is not None and not known.formation_log
