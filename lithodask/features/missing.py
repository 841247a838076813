"""Reduced copies of labelled wells, from which the models learn to do with less evidence."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lithodask.arrays import Array
from lithodask.features.context import FeatureSet
from lithodask.wells.logs import WellLogs

_COPIES_IN_FIELD = 96  # each may need correlating, so wells have fewer when they are many
_MANY_WELLS = 2 * _COPIES_IN_FIELD
_NUCLEAR = ("RHOB", "NPHI", "PEF", "DRHO")
_CHANCES = (0.5, 0.25, 0.3)  # that a copy lacks tops, coordinates, and neighbours
SUITES = 6


def _suites(chosen: FeatureSet, rng: np.random.Generator) -> list[Array]:
    """Masks of the usual sets of curves, then of one drawn by chance, then of every curve."""
    curves, informative = chosen.canonical, chosen.is_informative
    # Where there is no gamma ray, the first curve of the rock takes its part.
    main = np.arange(len(curves)) == np.argmax(informative * (1 + np.isin(curves, "GR")))
    by_chance = rng.random(len(curves)) > 0.2
    by_chance[rng.integers(len(curves))] = False
    electric = main | chosen.is_logarithmic | np.isin(curves, "SP")
    usual = [main, electric, ~np.isin(curves, _NUCLEAR), ~main, by_chance]
    every, reduced = np.ones(len(curves), bool), (by_chance if m.all() else m for m in usual)
    return [kept if (kept & informative).any() else every for kept in reduced] + [every]


def copies_per_well(wells: int) -> int:
    return min(SUITES, max(1, round(_COPIES_IN_FIELD / wells)))


def copied_share(wells: int, rows_per_row: float) -> float:
    """The share of the wells to copy. Of many, some give all their rows rather than each a few."""
    return min(1.0, max(rows_per_row, _COPIES_IN_FIELD / wells)) if wells > _MANY_WELLS else 1.0


def reduced_copies(
    logs: WellLogs, chosen: FeatureSet, numbers: range, rng: np.random.Generator
) -> Iterator[tuple[WellLogs, bool]]:
    """A copy of the well for each number, and whether it may be read beside its neighbours.

    The numbers go round the sets of curves: gamma ray only; with the electric logs; all but
    density and neutron; all but gamma ray; all but some drawn by chance; and all. Tops,
    coordinates and neighbours are removed by chance, and the tops always when no curve is.
    """
    suites = _suites(chosen, rng)
    for number in numbers:
        kept = suites[number % SUITES]
        has_tops, has_coordinates, has_neighbours = rng.random(3) >= _CHANCES
        copy = replace(logs, readings=np.where(kept, logs.readings, np.float32("nan")))
        if kept.all() or not has_tops:
            copy = replace(copy, formation=None, formation_group=None)
        yield copy if has_coordinates else replace(copy, coordinates=None), bool(has_neighbours)
