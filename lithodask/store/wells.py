"""The `wells/` dataset: its columns and what is recorded of each well."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from lithodask.digests import digest
from lithodask.wells.identity import WellHeader

WELL_COLUMNS = ("depth", "base", "label", "padding", "formation", "well_x", "well_y")
_RARER_COLUMNS = ("formation_group", "tvd", "tvdss", "bad_hole")


def well_schema(curves: Sequence[str]) -> pa.Schema:
    """Rows are sorted by depth, which is in metres, distinct and never null."""
    return pa.schema(
        [
            ("field", pa.string()),
            ("well", pa.string()),
            ("label", pa.string()),
            ("depth", pa.float64()),
            ("base", pa.float64()),
            *((curve, pa.float32()) for curve in curves),
            ("padding", pa.bool_()),
            ("formation", pa.string()),
            ("formation_group", pa.string()),
            ("well_x", pa.float64()),
            ("well_y", pa.float64()),
            ("tvd", pa.float64()),
            ("tvdss", pa.float64()),
            ("bad_hole", pa.bool_()),
        ]
    )


@dataclass(frozen=True)
class WellRecord:
    field: str
    well: str
    rows: int
    labels: dict[str, int]
    """Samples by label, as spelled in the well."""
    formations: list[str]
    readings: dict[str, int]
    """Non-null samples by curve; a curve with none is left out."""
    digests: dict[str, str]
    """Of each column but `field` and `well`; a column that is all null is left out."""
    depth_unit: str
    """The source's own, for exports."""
    metres_per_unit: float
    identifiers: dict[str, str]
    """`uwi` and `api`, where known."""
    origin: dict[str, Any]
    """Ingest's account of what the well was made from."""
    formation_groups: list[str] = dataclasses.field(default_factory=list)
    tops: list[list] = dataclasses.field(default_factory=list)
    """As given, also beyond the logs: see `wells.tops.zone_intervals`."""
    cores: list[list] = dataclasses.field(default_factory=list)
    """The name, top and base of each cored run of its label tables."""
    header: WellHeader = dataclasses.field(default_factory=dict)
    """From its LAS or DLIS files, as written: location, datum, company and so on."""
    elevation: float | None = None
    """Of the datum of its depths, in metres above sea level."""
    utm_zone: str = ""
    """Such as 31N, where `well_x` and `well_y` come from a latitude and longitude."""
    depth_kind: str = "MD"
    """MD, or TVD or TVDSS for a well that has no measured depth."""
    inferred_units: dict[str, dict[str, str]] | None = None
    """The units that other wells settled, or could have: by run, then by curve or `depth`.

    None in a well of an earlier version, which has fewer columns too.
    """


def well_digest(record: WellRecord, curves: list[str]) -> str:
    """Of all that a model on these curves can see of a well."""
    usual = digest([record.digests.get(column) for column in (*WELL_COLUMNS, *curves)])
    rarer = [record.digests[column] for column in _RARER_COLUMNS if column in record.digests]
    return f"{usual}-{digest(rarer)}" if rarer else usual


def samples_digest(whole: str) -> str:
    """The part of a `well_digest` that tells whether the samples are the same ones."""
    return whole.partition("-")[0]
