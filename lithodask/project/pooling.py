"""`train_with`: other fields' labelled wells, made to look like more of a field's own."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pyarrow as pa

from lithodask.digests import digest
from lithodask.settings import suggest
from lithodask.store.dataset import WellKey
from lithodask.store.wells import WellRecord
from lithodask.wells.reprojection import reprojected
from lithodask.wording import listed

if TYPE_CHECKING:
    from lithodask.project.field import Field

Read = Callable[[WellKey], pa.Table]


@dataclass(frozen=True)
class PooledWell:
    key: WellKey
    """In `wells/`."""
    record: WellRecord
    """As a well of the field that pools it, called `FIELD/WELL`, with its labels renamed."""
    renamed: dict[str, str | None]
    digest: str


def pooled_wells(field: "Field", lender: "Field", digests: Mapping[str, str]) -> list[PooledWell]:
    """The wells that the lender itself would train on. `digests` are theirs, by name.

    A code may mean another rock in each field, so the lender's `rename` comes before the field's.
    """
    is_alike = lender.settings.lithology.rename == field.settings.lithology.rename
    wells = []
    for well in lender.labelled:
        renamed = {n: n if is_alike else lender.classes.name_of(n) for n in well.labels}
        labels = Counter[str]()
        for label, count in well.labels.items():
            labels.update({name: count} if (name := renamed[label]) else {})
        record = replace(
            well, field=field.name, well=f"{lender.name}/{well.well}", labels={**labels}
        )
        whole = f"{digests[well.well]}-{digest(renamed, field.utm_zone)}"
        wells.append(PooledWell((lender.name, well.well), record, renamed, whole))
    return wells


@dataclass(frozen=True)
class PooledReader:
    """Reads a field's own wells as they are, and pooled ones in its classes and coordinates."""

    readers: Mapping[str, Read]
    """By field."""
    pooled: Mapping[str, PooledWell]
    """By their names in the field."""
    utm_zone: str

    def __call__(self, key: WellKey) -> pa.Table:
        from lithodask.wells.logs import spellings_of

        if not (well := self.pooled.get(key[1])):
            return self.readers[key[0]](key)
        table = self.readers[well.key[0]](well.key)
        spellings, which = spellings_of(table)
        names = pa.array([well.renamed.get(label, label) for label in spellings], pa.string())
        labels = names.take(pa.array(which, mask=which < 0))
        table = table.set_column(table.column_names.index("label"), "label", labels)
        return reprojected(table, well.record.utm_zone, self.utm_zone)[0]


def pooling_fault(field: "Field") -> str | None:
    """Why the fields that it names cannot be pooled."""
    for name in field.settings.train_with:
        if name not in field.every:
            return (
                f"train_with names '{name}', which is not a field; {suggest(name, [*field.every])}"
            )
        if not field.every[name].candidates:
            return f"train_with names '{name}', which has no labels"
    return None


def pooling_remarks(field: "Field") -> Iterator[str]:
    for lender in field.lenders:
        start = f"train_with: {lender.name}"
        wells = [well.record for well in field.pooled if well.key[0] == lender.name]
        if unread := [c for c in field.settings.curves if not any(c in w.readings for w in wells)]:
            yield f"{start} gives no {', '.join(unread)}; if its files have that, see its `curves`"
        is_located = field.settings.features.coordinates and any(
            "well_x" in w.digests for w in wells
        )
        if is_located and bool(lender.utm_zone) != bool(field.utm_zone):
            yield f"{start} has another kind of coordinates, so they are not used"
        names = {field.classes.name_of(label) for well in wells for label in well.labels}
        if new := sorted(name for name in names if name and name not in field.classes.names):
            yield (
                f"{start} brings classes that its own labels lack, {listed(new, 8)};"
                " lithology.rename can merge or drop them"
            )
