"""Where a sample lies in the stratigraphy. A unit is a formation or a group."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lithodask.arrays import Array
from lithodask.wells.logs import WellLogs

LEVELS = ("formation", "group")


@dataclass(frozen=True)
class UnitRuns:
    """The unbroken runs of one level of units down a well."""

    names: list[str]
    """In lower case; empty where the well is in no unit."""
    tops: Array
    bases: Array

    @classmethod
    def by_level(cls, logs: WellLogs) -> list[Self]:
        """For each of `LEVELS`. A group stands in for a missing formation."""
        formation, group = (
            np.full(len(logs.depth), "") if names is None else names
            for names in (logs.formation, logs.formation_group)
        )
        levels = []
        for names in (np.where(formation != "", formation, group), group):
            first = np.flatnonzero(np.append(True, names[1:] != names[:-1]))
            ends = np.append(logs.depth[first], np.fmax(logs.depth, logs.base)[-1])
            levels.append(cls([name.casefold() for name in names[first]], ends[:-1], ends[1:]))
        return levels

    def locate(self, depth: Array, units: list[str]) -> tuple[Array, Array, Array]:
        """For each depth: its unit's place among `units`, how far down that unit it lies from 0
        to 1, and the metres below its top. All are NaN in any other unit."""
        run = np.maximum(0, np.searchsorted(self.tops, depth, "right") - 1)
        place_of = {name: place for place, name in enumerate(units)}
        place = np.array([place_of.get(name, np.nan) for name in self.names])[run]
        below = np.where(np.isnan(place), np.nan, np.maximum(0, depth - self.tops[run]))
        return place, np.minimum(below / np.maximum(self.bases - self.tops, 1e-3)[run], 1), below
