"""Which wells of a field lend their tops, and which have theirs picked. No sample is read."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from lithodask.config.schema import Config
from lithodask.digests import digest
from lithodask.project.field import Field
from lithodask.store.files import Folder, safe_name
from lithodask.store.wells import WellRecord

CACHES = "state/tops"
_METHOD = 2  # raised when the same wells would be picked otherwise, so that they are picked again
_READ = ("depth", "base", "padding", "formation", "formation_group", "well_x", "well_y")


def lacks_tops(well: WellRecord) -> bool:
    """One given top is enough to leave a well as the user has it."""
    return not (well.formations or well.formation_groups or well.tops)


@dataclass(frozen=True)
class TopSources:
    field: str
    curves: list[str]
    wells: list[WellRecord]

    @cached_property
    def digests(self) -> dict[str, str]:
        """By well, of all that picking reads of it."""
        columns = *_READ, *self.curves
        return {w.well: digest(_METHOD, [*map(w.digests.get, columns)], w.tops) for w in self.wells}

    @cached_property
    def digest(self) -> str:
        return digest(self.curves, self.digests)


def top_sources(config: Config, field: Field) -> TopSources | None:
    """None where the field has no tops to carry across, or is not to."""
    records = (entry.record for entry in field.wells if not entry.damaged)
    wells = [well for well in records if well.formations or well.formation_groups]
    if not wells or not field.settings.pick_tops:
        return None
    return TopSources(field.name, config.curves_for(field.name), wells)


def trim_top_caches(folder: Folder, fields: Iterable[str]) -> None:
    """Remove what `pick_tops` has noted of all but these fields."""
    wanted = tuple(f"{CACHES}/{safe_name(field)}." for field in fields)
    folder.remove_all(name for name in folder.infos(CACHES) if not name.startswith(wanted))
