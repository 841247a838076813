"""Which columns may hold a curve: by name, by family of names, or by description and unit."""

import functools
import re
from collections.abc import Mapping

import numpy as np

from lithodask.ingest.runs.columns import Column, readings
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.table import Notes, RawTable
from lithodask.wells.catalogue import Catalogue, Curve, NeutronScale, has_pattern
from lithodask.wells.names import name_key, unit_key

_MOST_SUGGESTIONS = 3
_FEWEST_DISTINCT_READINGS = 3


@functools.lru_cache(maxsize=16384)
def _family_rank(key: str, *families: str) -> int | None:
    return next((at for at, family in enumerate(families) if re.fullmatch(family, key)), None)


def _name_rank(curve: Curve, column: Column) -> tuple[int, int] | None:
    """Lower is better: whole names, then families, then either with an affix such as `_EDIT`."""
    tiers = [column.keys, *([(column.plain,)] if curve.units else [])]
    for tier, keys in enumerate(tiers):
        for key in keys:
            if key in curve.aliases:
                return 2 * tier, curve.aliases.index(key)
        if (rank := _family_rank(keys[-1], *curve.families)) is not None:
            return 2 * tier + 1, rank
    return None


def _is_known(column: Column, catalogue: Catalogue) -> bool:
    """Whether its name says what it is."""
    return any(key in catalogue.known_names for key in (*column.keys, column.plain)) or any(
        _name_rank(curve, column) for curve in catalogue.curves.values()
    )


def _about(column: Column) -> str:
    """A table has no descriptions, but its headings are often written out."""
    return column.description or column.name


def _is_described_otherwise(curve: Curve, column: Column, catalogue: Catalogue) -> bool:
    about = _about(column)
    is_no_log = catalogue.says("mud", about) or catalogue.says("derived", about)
    return is_no_log or has_pattern(curve.not_described, about)


def _is_described(curve: Curve, column: Column, catalogue: Catalogue) -> bool:
    if column.unit:
        is_alike = column.plain in curve.with_unit or has_pattern(curve.described, _about(column))
        fits = is_alike and unit_key(column.unit) in curve.units
    else:
        fits = bool(curve.units) and name_key(column.description) in curve.aliases
    return fits and not (
        _is_described_otherwise(curve, column, catalogue) or _is_known(column, catalogue)
    )


def scale_of(
    curve: Curve, column: Column, items: Mapping[str, str], rules: Rules
) -> NeutronScale | None:
    """The matrix that a neutron log is scaled for, by the setting, the column or the header."""
    own = [column.description, column.unit, column.heading]
    in_header = [items.get(key, "") for key in curve.scale_items]
    for found in (
        [scale for scale in curve.scales if scale.name == rules.source.neutron_matrix],
        [scale for scale in curve.scales if re.fullmatch(scale.names, column.plain)],
        *([s for s in curve.scales if has_pattern(s.words, text)] for text in own if text[1:]),
        *([s for s in curve.scales if has_pattern(s.words, text)] for text in in_header),
    ):
        if len(found) == 1:
            return found[0]
    return None


def candidates(
    curve: Curve, columns: list[Column], items: Mapping[str, str], rules: Rules, notes: Notes
) -> list[Column]:
    """The columns that may be this curve, best first. `items` are the header's."""
    catalogue = rules.catalogue
    own = rules.own_names(curve)
    ranked = []
    for column in columns:
        keys = (*column.keys, column.plain)
        if mine := [own.index(key) for key in column.keys if key in own]:
            rank = (-2, mine[0])
        elif curve.units and column.plain in own:
            rank = (-1, own.index(column.plain))
        elif named := _name_rank(curve, column):
            rank = named
        elif _is_described(curve, column, catalogue):
            rank = (4, 0)
        elif borrowed := [curve.borrows.index(key) for key in keys if key in curve.borrows]:
            rank = (5, borrowed[0])
        else:
            continue
        is_built_in = rank[0] >= 0
        unit = unit_key(column.unit)
        fits = not curve.units or unit in curve.units
        if not fits and unit in catalogue.known_units and not column.unit_given:
            notes.add(f"{column.heading} is in {column.unit}, so it is not {curve.name}")
        elif is_built_in and curve.units and catalogue.says("mud", column.description):
            notes.add(f"{column.heading} is described as of the mud, so it is not {curve.name}")
        else:
            scale = scale_of(curve, column, items, rules) if curve.scales else None
            conversion = 1 if scale is None else 2 if scale.points else 0
            doubt = 0 if fits else 2 if unit else 1
            # A column known only by its description comes last, unless it saves a conversion.
            is_last = rank[0] >= 4 and conversion > 0
            conversion = max(conversion, rank[0] >= 4) * is_built_in
            order = (is_built_in, is_last, doubt, conversion, rank)
            ranked.append((order, column))
    return [column for _, column in sorted(ranked, key=lambda pair: pair[0])]


def _has_typical_values(curve: Curve, values: np.ndarray) -> bool:
    """Codes, counters and curves with a very wide range say nothing."""
    low, high = curve.typical
    distinct = np.unique(values)
    is_code = len(distinct) < 20 and not (distinct % 1).any()
    if low <= 0 or high > 100 * low or len(distinct) < _FEWEST_DISTINCT_READINGS or is_code:
        return False
    return any(low <= np.median(values) * unit.factor <= high for unit in curve.guesses[:1])


def could_be(curve: Curve, unused: list[Column], table: RawTable | None, rules: Rules) -> list[str]:
    """The headings of unknown columns that resemble a curve; by their values too, given a table."""
    catalogue = rules.catalogue
    stems = [name for name in curve.aliases if len(name) > 2 or name == name_key(curve.name)]
    ranked = []
    for column in unused:
        has_unit = unit_key(column.unit) in curve.units
        if not column.plain or (not has_unit and unit_key(column.unit) in catalogue.known_units):
            continue
        if (
            re.fullmatch(catalogue.other_curves, column.plain)
            or _is_described_otherwise(curve, column, catalogue)
            or _is_known(column, catalogue)
        ):
            continue
        is_alike = has_pattern(curve.described, _about(column)) or any(
            stem in column.plain if len(stem) > 3 else column.plain.startswith(stem)
            for stem in stems
        )
        is_typical = table is not None and _has_typical_values(
            curve, readings(table, column, rules)
        )
        if score := 2 * is_alike + 2 * has_unit + is_typical:
            ranked.append((-score, column.position, column.heading))
    return [heading for *_, heading in sorted(ranked)[:_MOST_SUGGESTIONS]]
