"""How far each core's labels were moved, as a table that reads back as `core_shift.fixed`."""

from collections.abc import Iterator
from typing import Any

from lithodask.errors import LithodaskError
from lithodask.exports.selection import model_cards, predicted_wells
from lithodask.exports.tables import csv_file, csv_rows, in_unit
from lithodask.job import Job
from lithodask.project.field import Field
from lithodask.project.fields import Fields
from lithodask.project.predict import edits_for
from lithodask.store.wells import WellRecord


def core_rows(field: Field, well: WellRecord, card: dict[str, Any], unit: str) -> Iterator[tuple]:
    """For each core: name, top, base, shift, its source, and the estimate with its evidence."""
    moved = {(top, base): shift for top, base, shift in edits_for(field, well, card).shifts}
    own = card.get("core_shifts", {}).get(well.well, ()) if card["field"] == field.name else ()
    estimates, fixed = {(e["top"], e["base"]): e for e in own}, field.label_rules.fixed_shifts(well)
    for name, top, base in well.cores:
        shift, found = moved.get((top, base), 0), estimates.get((top, base), {})
        source = "estimated" if shift else "left in place" if found else "not estimated"
        yield (
            *(name, in_unit(top, unit), in_unit(base, unit), in_unit(shift, unit)),
            "fixed" if fixed.get((top, base)) == shift else source,
            *(in_unit(found.get("estimate"), unit), *map(found.get, ("probability", "boundaries"))),
        )


def shift_files(job: Job, fields: Fields, unit: str) -> Iterator[tuple[str, bytes]]:
    if not (wells := [well for well in predicted_wells(job, fields) if well.logs.cores]):
        raise LithodaskError("no predicted well has cores, which come from tables under `labels`")
    cards = model_cards(job, wells)
    rows = (
        (*well.key, *row)
        for well in wells
        if well.model in cards
        for row in core_rows(fields.by_name[well.key[0]], well.logs, cards[well.model], unit)
    )
    depths = [f"{name} ({unit})" for name in ("top", "base", "shift")]
    evidence = ["source", f"estimate ({unit})", "probability", "boundaries"]
    yield "shifts.csv", csv_file(["field", "well", "core", *depths, *evidence], [csv_rows(rows)])
