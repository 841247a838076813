"""What one stored well is to be made of, and its record of the files that gave it."""

from dataclasses import dataclass, field
from typing import Any

from lithodask.digests import digest
from lithodask.ingest.runs.rules import KINDS
from lithodask.ingest.updates.ledger import CachedRun, FileRecord
from lithodask.ingest.updates.units import Units
from lithodask.job import Problem
from lithodask.store.dataset import WellKey
from lithodask.wells.identity import WellHeader
from lithodask.wells.location import Point

DEPTH_KINDS = ("MD", "TVD", "TVDSS")
"""Best first."""


def well_subject(key: WellKey) -> str:
    return f"well {key[1]} of field {key[0]}"


SourceRecord = dict[str, Any]
"""What one file gave of one well. It is stored with the well, and so outlasts `state/`."""


def source_of(record: FileRecord, well: str) -> SourceRecord:
    names = ("kind", "entry", "size", "checksum", "last_line", "selection")
    about = {name: getattr(record, name) for name in names}
    empty = {"pieces": [], "rows": 0, "columns": [], "span": [], "readings": ""}
    return about | empty | {"path": record.subject, "well": well}


def add_run(source: SourceRecord, run: CachedRun) -> None:
    depths = [*source["span"], *run.span]
    source["pieces"].append(run.name)
    source["rows"] += run.rows
    source["readings"] += run.readings
    source["columns"] = sorted({*source["columns"], *run.curves, *["label"] * run.has_labels})
    source["span"] = depths and [min(depths), max(depths)]


@dataclass
class PlannedWell:
    """All that decides a stored well's content. It is written again when `digest` changes."""

    key: WellKey
    runs: dict[str, list[CachedRun]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    """By kind of file; runs are in order of priority."""
    sources: dict[str, SourceRecord] = field(default_factory=dict)
    """By the ledger's key: enough to tell, without the ledger, whether a file is gone or shrank."""
    formation_logs: list[str] = field(default_factory=list)
    curves: list[str] = field(default_factory=list)
    """The curve columns of `wells/`."""
    units: dict[str, Units] = field(default_factory=dict)
    """By the name of each run that left some in doubt."""
    fault: Problem | None = None
    """Why none of its runs can be used."""
    is_on_grid: bool = False
    """Whether it takes the x and y of its logs and tops."""
    head: Point | None = None
    """x and y from a table of well heads; or, with a `utm_zone`, longitude and latitude."""
    utm_zone: str = ""

    @property
    def depth_kind(self) -> str:
        return self.runs["inputs"][0].depth_kind or DEPTH_KINDS[0]

    @property
    def header(self) -> WellHeader:
        """Each item as the first run that has it gives it."""
        header: WellHeader = {}
        for run in self.runs["inputs"]:
            header |= {name: item for name, item in run.header.items() if name not in header}
        return header

    @property
    def elevation(self) -> float | None:
        """Of its depth datum, in metres above sea level."""
        runs = (run for kind in ("well_heads", "surveys", "inputs") for run in self.runs[kind])
        heights = (run.head.elevation_metres(run.metres_per_unit) for run in runs)
        return next((height for height in heights if height is not None), None)

    def add(self, key: str, record: FileRecord, run: CachedRun) -> None:
        source = self.sources.setdefault(key, source_of(record, run.well))
        add_run(source, run)
        if all(run.name != other.name for other in self.runs[record.kind]):
            self.runs[record.kind].append(run)

    @property
    def digest(self) -> str:
        made_of = [[(run.name, run.depth_unit) for run in runs] for runs in self.runs.values()]
        place = self.is_on_grid, self.head, self.utm_zone, self.elevation, self.header
        return digest(made_of, self.formation_logs, self.curves, self.units, self.depth_kind, place)
