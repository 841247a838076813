"""A well's cored runs, from the interval tables that give its labels."""

from typing import NamedTuple

import pyarrow as pa

_LARGEST_GAP = 0.05
"""Metres between intervals that still touch: typed depths are rounded."""
_LONGEST_BLANK = 5.0
"""Metres. A longer row with no lithology is undescribed rock, not a loss within a core."""


class Core(NamedTuple):
    """Depths are in metres, as delivered."""

    name: str
    top: float
    base: float


def cores_of(intervals: pa.Table) -> list[Core]:
    """From the top down: the rows that share a name in `core`, and each stretch of touching others.

    Those stretches are named by their numbers.
    """
    rows = (
        intervals.select(["depth", "base", "core", "label"]).sort_by("depth").to_pydict().values()
    )
    prefix = "unnamed " * (intervals["core"].null_count < len(intervals))
    named: dict[str, Core] = {}
    stretches: list[Core] = []
    for top, base, name, label in zip(*rows, strict=True):
        if not base > top or (not name and label is None and base - top > _LONGEST_BLANK):
            continue
        if name:
            so_far = named.get(name, Core(name, top, base))
            named[name] = so_far._replace(base=max(base, so_far.base))
        elif stretches and top <= stretches[-1].base + _LARGEST_GAP:
            stretches[-1] = stretches[-1]._replace(base=max(base, stretches[-1].base))
        else:
            stretches.append(Core(f"{prefix}{len(stretches) + 1}", top, base))
    return sorted([*named.values(), *stretches], key=lambda core: core.top)
