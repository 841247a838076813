"""A table in memory, read as a file would be."""

import numpy as np
import pandas as pd

from lithodask.ingest.readers.files import Contents
from lithodask.ingest.readers.well_heads import read_well_heads
from lithodask.ingest.runs.cells import depths
from lithodask.ingest.runs.depth import downwards, missing_depths, to_metres
from lithodask.ingest.runs.extract import extract
from lithodask.ingest.runs.layout import find_layout
from lithodask.ingest.runs.rules import Rules
from lithodask.ingest.runs.run import METRES, LeftOut, Run, make_runs
from lithodask.ingest.runs.several_wells import check_well_column
from lithodask.ingest.runs.table import Notes, RawTable


def read_table(table: RawTable, rules: Rules) -> Contents:
    """As `read_runs`. A well that it does not name has an empty name."""
    notes = Notes()
    if rules.kind == "well_heads":
        found = list(read_well_heads(table, rules, notes))
    else:
        layout = find_layout(table, rules, notes)
        found = list(make_runs(extract(table, layout, rules, notes), layout, rules, "", notes))
        is_nameless = len(found) == 1 and isinstance(found[0], Run) and found[0].name_is_guess
        if is_nameless and rules.kind == "inputs" and not table.indexed:
            check_well_column(table, layout, rules)
    runs = [one for one in found if isinstance(one, Run)]
    return Contents(runs, [one for one in found if isinstance(one, LeftOut)], notes, table.headings)


def sample_of_each_row(table: RawTable, rules: Rules, run: Run, depth: np.ndarray) -> np.ndarray:
    """For each row of the table that gave the run: its place in `depth`, or -1 if it has none."""
    layout = find_layout(table, rules, Notes())
    given = depths(table.cells(layout.roles["depth"].position), table.decimal)
    sign = downwards(given[~missing_depths(given, layout.null_codes)])
    return pd.Index(depth).get_indexer(to_metres(sign * given, (run.depth_unit or METRES).factor))
