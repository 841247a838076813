"""What is done to a well's delivered labels before they train: shifts, corrections, exclusions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lithodask.arrays import Array
from lithodask.digests import digest
from lithodask.wells.extents import extents
from lithodask.wells.logs import DELIVERED, spellings_of


@dataclass(frozen=True)
class LabelEdits:
    """Plain lists, as a model's card holds them. Depths are metres, and None is an open end."""

    shifts: list[list] = field(default_factory=list)
    """The top and base of a core as delivered, and how far down it moves."""
    corrections: list[list] = field(default_factory=list)
    """Top, base and class, at the logs' depths. No class removes the label."""
    exclusions: list[list] = field(default_factory=list)
    """Top, base, the names of formations or None for any, and whether only in bad hole."""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    @property
    def digest(self) -> str | None:
        """None if there are no edits."""
        return digest(vars(self)) if self else None


def rows_between(depth: Array, top: float | None, base: float | None) -> slice:
    """Those with top <= depth < base."""
    start, stop = np.searchsorted(
        depth, [-np.inf if top is None else top, np.inf if base is None else base]
    )
    return slice(start, stop)


def _shifted(table: pa.Table, label: Array, shifts: list[list]) -> Array:
    """Each moved sample takes the label that was delivered for the rock it now stands beside.

    Where two cores then overlap and disagree, there is no label.
    """
    depth = table["depth"].to_numpy()
    tops, bases = extents(depth, table["base"].to_numpy())
    moved, disagreeing = label.copy(), np.zeros(len(label), bool)
    for top, base, _ in shifts:
        moved[rows_between(depth, top, base)] = -1
    middle = (tops + bases) / 2
    for top, base, shift in shifts:
        own = rows_between(depth, top, base)
        if own.start == own.stop:
            continue
        new = rows_between(middle, tops[own][0] + shift, bases[own][-1] + shift)
        was_at = middle[new] - shift
        source = np.maximum(np.searchsorted(tops[own], was_at, "right") - 1, 0)
        found = np.where(was_at <= bases[own][source], label[own][source], -1)
        disagreeing[new] |= (moved[new] >= 0) & (found >= 0) & (moved[new] != found)
        moved[new] = np.where(found >= 0, found, moved[new])
    return np.where(disagreeing, -1, moved)


def _with_labels(table: pa.Table, labels: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index("label"), "label", labels)


def mended(table: pa.Table, edits: LabelEdits) -> pa.Table:
    """A stored well with its cores moved, and then its labels corrected."""
    if not (edits.shifts or edits.corrections):
        return table
    spellings, label = spellings_of(table)
    label, depth = _shifted(table, label, edits.shifts), table["depth"].to_numpy()
    number = {None: -1} | {name: at for at, name in enumerate(spellings)}
    for top, base, name in edits.corrections:
        label[rows_between(depth, top, base)] = number.setdefault(name, len(number) - 1)
    names = pa.array([*number][1:], pa.string())
    return _with_labels(table, names.take(pa.array(label, mask=label < 0)))


def excluded_rows(table: pa.Table, edits: LabelEdits) -> Array:
    """Which of a well's samples do not train."""
    depth, excluded = table["depth"].to_numpy(), np.zeros(len(table), bool)
    for top, base, formations, in_bad_hole in edits.exclusions:
        rows = rows_between(depth, top, base)
        part = table[rows]
        fits = pa.repeat(True, len(part))
        if formations is not None:
            levels = {"formation", "formation_group"}.intersection(table.column_names)
            found = [pc.is_in(part[level], pa.array(formations, pa.string())) for level in levels]
            fits = pc.or_(found[0], found[-1])
        if in_bad_hole:
            fits = pc.and_(fits, part["bad_hole"].fill_null(False))
        excluded[rows] |= np.array(fits, bool)
    return excluded


@dataclass(frozen=True)
class EditedReader:
    """Reads a field's wells with the labels that train, and any edited well's DELIVERED ones."""

    read: Callable[[tuple[str, str]], pa.Table]
    edits: Mapping[str, LabelEdits]
    """By well."""

    def __call__(self, key: tuple[str, str]) -> pa.Table:
        table = self.read(key)
        if not (edits := self.edits.get(key[1])):
            return table
        is_excluded, none = excluded_rows(table, edits), pa.scalar(None, pa.string())
        edited = _with_labels(table, pc.if_else(is_excluded, none, mended(table, edits)["label"]))
        return edited.append_column(DELIVERED, pc.if_else(is_excluded, none, table["label"]))
