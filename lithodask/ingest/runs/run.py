"""A table's rows become runs: one well's samples from one file, in canonical names and units."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from lithodask.errors import InputError
from lithodask.ingest.runs.curves import without_false_stretches
from lithodask.ingest.runs.depth import (
    downwards,
    infer_depth_unit,
    missing_depths,
    note_early_end,
    sorted_by_depth,
    to_metres,
)
from lithodask.ingest.runs.extract import Rows, by_well
from lithodask.ingest.runs.layout import FORMATIONS, IDENTITY, OF_TOPS, Layout, role_names
from lithodask.ingest.runs.position import (
    read_coordinates,
    read_elevation,
    read_stations,
    read_vertical_depths,
)
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.suite import Suite, read_hole_curves, read_suite
from lithodask.ingest.runs.table import NoLogsError, Notes
from lithodask.ingest.runs.units import DEPTH, UnitChoice
from lithodask.wells.catalogue import Unit
from lithodask.wells.identity import DEFAULT_FIELD, Identity, WellHeader
from lithodask.wells.location import WellHead
from lithodask.wells.names import name_key, unless_placeholder

METRES = Unit("m", 1.0)


@dataclass(frozen=True)
class Run:
    """What one file, sheet or section gives of one well."""

    identity: Identity
    samples: pa.Table
    """`depth`, and those of `base`, `label`, FORMATIONS, curves, coordinates and vertical depths
    that it has.

    A missing number is NaN. Labels, tops and surveys keep their file's depth unit.
    """
    depth_unit: Unit | None
    name_is_guess: bool = False
    """Neither the file nor the config says which well it is, so it has the file's name."""
    depth_kind: str = "MD"
    """MD, TVD or TVDSS; empty for intervals whose table does not say."""
    units: dict[str, UnitChoice] = field(default_factory=dict)
    """How firmly the unit is known, for DEPTH and each curve that comes in several."""
    set_aside: dict[str, str] = field(default_factory=dict)
    """The curves whose columns could not be trusted, with the reason and the mend."""
    could_be: dict[str, list[str]] = field(default_factory=dict)
    """For each curve that it lacks, the headings of unused columns that resemble it."""
    header: WellHeader = field(default_factory=dict)
    head: WellHead = field(default_factory=WellHead)


@dataclass(frozen=True)
class LeftOut:
    """A well that its table cannot give; the table's other wells are not affected."""

    identity: Identity
    error: InputError


def make_runs(
    rows: Rows, layout: Layout, rules: Rules, fallback_name: str, notes: Notes
) -> Iterator[Run | LeftOut]:
    """`fallback_name` is for a well that neither the rows nor the header name."""
    for named, own in by_well(rows.table):
        stated = _identify(named, layout, rules)
        is_guess = not stated.well and not rules.source.well_from
        identity = replace(stated, well=stated.well or fallback_name)
        own_notes = Notes()
        read = {"inputs": _log_run, "surveys": _survey_run}.get(rules.kind, _interval_run)
        try:
            run = read(identity, Rows(own, rows.faults), layout, rules, own_notes)
        except InputError as error:
            yield LeftOut(identity, error)
        else:
            notes.merge(own_notes)
            yield replace(run, name_is_guess=is_guess)


def names_wells(layout: Layout, rules: Rules) -> bool:
    """Whether a column says which well each row is of."""
    return not rules.source.well_from and any(role in layout.roles for role in IDENTITY[1:])


def _identify(named: dict[str, str], layout: Layout, rules: Rules) -> Identity:
    def value(role: str) -> str:
        stated = (unless_placeholder(layout.items.get(key, "")) for key in role_names(role, rules))
        return named.get(role) or next(filter(None, stated), "")

    field, uwi, api = (unless_placeholder(value(role)) for role in ("field", "uwi", "api"))
    uwi, api = (number if name_key(number).strip("0") else "" for number in (uwi, api))
    well = "" if rules.source.well_from else value("well") or uwi or api
    return Identity(rules.source.field or field, well, uwi, api)


def _placed(
    rows: pa.Table, layout: Layout, notes: Notes
) -> tuple[pa.Table, dict[str, np.ndarray], int]:
    """The rows that have a depth, their depth and base as written, and the sign of `downwards`."""
    missing = missing_depths(rows["depth"].to_numpy(), layout.null_codes)
    notes.count("rows with no depth dropped", int(missing.sum()), warn=True)
    rows = rows.filter(~missing) if missing.any() else rows
    if not len(rows):
        raise NoLogsError("it has no data rows")
    ends = {"depth": rows["depth"].to_numpy()}
    if "base" in layout.roles:
        base = rows["base"].to_numpy()
        ends["base"] = np.where(missing_depths(base, layout.null_codes), np.nan, base)
    if (sign := downwards(ends["depth"])) < 0:
        notes.add("depths that are negative downwards made positive")
    return rows, ends, sign


def _interval_run(
    identity: Identity, rows: Rows, layout: Layout, rules: Rules, notes: Notes
) -> Run:
    table, ends, sign = _placed(rows.table, layout, notes)
    unit = layout.depth_unit.name if layout.depth_unit else "the unit of each well's own file"
    texts = {role: table[role] for role in ("label", "core", *OF_TOPS) if role in layout.roles}
    taken = ", ".join(layout.roles[role].heading for role in (*ends, *texts))
    notes.add(f"intervals from {taken}, in {unit}")
    names = rules.needs(identity.field).coordinates or rules.stored.coordinates[:2]
    located, head = read_coordinates(table, names * (rules.kind == "tops"), layout, rules, notes)
    samples = pa.table({name: sign * values for name, values in ends.items()} | texts | located)
    # Negative tops are as a rule heights above sea level.
    kind = layout.depth_kind or ("TVDSS" if sign < 0 else "")
    return Run(identity, samples, layout.depth_unit, depth_kind=kind, head=head)


def _survey_run(identity: Identity, rows: Rows, layout: Layout, rules: Rules, notes: Notes) -> Run:
    table, ends, sign = _placed(rows.table, layout, notes)
    depth = sign * ends["depth"]
    stations = read_stations(Rows(table, rows.faults), depth, layout)
    taken = ", ".join(c.heading for c in (layout.roles["depth"], *layout.positions.values()))
    unit = layout.depth_unit.name if layout.depth_unit else "the unit of each well's own file"
    notes.add(f"survey from {taken}, in {unit}")
    samples = sorted_by_depth(pa.table({"depth": depth} | stations), Notes())
    return Run(
        identity,
        samples,
        layout.depth_unit,
        head=WellHead(None, None, *read_elevation(layout, rules)),
    )


def _depth_unit(
    depth: np.ndarray, layout: Layout, rules: Rules, notes: Notes
) -> tuple[Unit, UnitChoice]:
    column = layout.roles["depth"]
    if unit := layout.depth_unit:
        choice, how = UnitChoice(column.name, [unit.name]), f" [{unit.name}]"
    else:
        others = [*(other.unit for other in layout.columns), *layout.item_units.values()]
        choice = infer_depth_unit(column.name, depth, others, layout.items, rules.catalogue)
        unit = rules.catalogue.depth_units[choice.units[0]]
        how = ", no unit stated, " + {
            "sure": "m by its step",
            "likely": "ft by its step and the file's other units or its range",
        }.get(choice.certainty, "assumed to be m unless other logs show feet")
    kind = f", which is {layout.depth_kind}" if layout.depth_kind not in ("", "MD") else ""
    converted = ", converted to m" if unit.factor != 1 else ""
    note = f"depth from {column.heading}{kind}{how}{converted}"
    notes.add(note, warn=choice.certainty == "likely", is_guess=not layout.depth_unit)
    return unit, choice


def _log_run(identity: Identity, rows: Rows, layout: Layout, rules: Rules, notes: Notes) -> Run:
    """One well's rows as samples: in metres, sorted by depth, with curves in their stored units."""
    needs = rules.needs(identity.field or DEFAULT_FIELD)
    table, ends, sign = _placed(rows.table, layout, notes)
    if layout.part in ("", "section 1"):  # STOP describes a LAS file's first section only
        note_early_end(ends["depth"], layout.items.get("stop", ""), notes)
    unit, choice = _depth_unit(ends["depth"], layout, rules, notes)
    columns = {name: to_metres(sign * values, unit.factor) for name, values in ends.items()}
    if "base" in columns:
        upside_down = columns["base"] < columns["depth"]
        notes.count("bases above their top made null", int(upside_down.sum()), warn=True)
        columns["base"] = np.where(upside_down, np.nan, columns["base"])
    suite = read_suite(Rows(table, rows.faults), layout, rules, needs.curves, of_curves := Notes())
    notes.merge(of_curves)
    texts = {
        role: table[role]
        for role in ("label", *FORMATIONS)
        if role in layout.roles and table[role].null_count < len(table)
    }
    if not texts and not suite.curves:
        needed = ", ".join(needs.curves or rules.stored.curves)
        why = "".join(f"; {line}" for line in of_curves.lines())
        raise NoLogsError(f"it has no reading of any of {needed}{why}")
    for role in ("label", *FORMATIONS):
        if role in texts:
            notes.add(f"{role} from {layout.roles[role].heading}")
        elif given := rules.given_name(role):
            notes.add(f"no {role}s: {given} is absent or empty")
    located, head = read_coordinates(table, needs.coordinates, layout, rules, notes)
    vertical, faults = read_vertical_depths(table, sign * ends["depth"], layout, unit.factor)
    for fault in faults:
        notes.add(fault, warn=True)
    for role, values in vertical.items():
        notes.add(f"{role} from {layout.positions[role].heading}")
        columns[role] = to_metres(values, unit.factor)
    columns |= texts | located | read_hole_curves(Rows(table, rows.faults), layout, rules, notes)
    samples = sorted_by_depth(pa.table(columns | dict(sorted(suite.curves.items()))), notes)
    return Run(
        identity,
        _without_fills(samples, suite, rules, notes),
        unit,
        depth_kind=layout.depth_kind or "MD",
        units={DEPTH: choice} | suite.units,
        set_aside=suite.set_aside,
        could_be={c: names for c, names in layout.could_be.items() if c not in suite.curves},
        header=layout.header,
        head=WellHead(head.grid, head.degrees, *read_elevation(layout, rules)),
    )


def _without_fills(samples: pa.Table, suite: Suite, rules: Rules, notes: Notes) -> pa.Table:
    logs = {name: samples[name].to_numpy() for name in suite.curves}
    for name, values in logs.items():
        curve = rules.catalogue.curve(name)
        if curve.faintest or (curve.zero_fill and (values == 0).any()):
            trusted = {key: logs[other] for key, other in suite.trusted.items()}
            cleaned = pa.array(without_false_stretches(curve, values, trusted, notes))
            samples = samples.set_column(samples.column_names.index(name), name, cleaned)
    return samples
