"""The unit that a stored curve is in."""

from collections.abc import Mapping

from lithodask.config.inputs import CurveEntry
from lithodask.logs.catalogue import built_in
from lithodask.logs.names import name_key


def stored_unit(curve: str, additions: Mapping[str, CurveEntry]) -> str:
    """Empty for a curve that is taken as it stands."""
    own = (entry.unit for name, entry in additions.items() if name_key(name) == name_key(curve))
    return built_in().curve(curve).unit or next(own, None) or ""
