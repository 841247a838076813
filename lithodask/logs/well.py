"""A well's runs, labels and tops become its columns."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lithodask.logs.intervals import formation_of_samples, label_samples
from lithodask.logs.padding import find_padding
from lithodask.logs.runs import COORDINATES
from lithodask.logs.splice import fill_along, splice
from lithodask.logs.table import Notes


def compose(
    runs: Sequence[pa.Table],
    labels: Sequence[pa.Table],
    tops: Sequence[pa.Table],
    formation_logs: Sequence[str],
    notes: Notes,
) -> pa.Table:
    """Everything is in metres, and `runs` are in order of priority. A missing number is NaN."""
    samples = splice(runs, notes)
    columns = {name: samples[name] for name in samples.column_names}
    depth = samples["depth"].to_numpy()
    if labels:
        from_tables = label_samples(depth, pa.concat_tables(labels), notes)
        own = columns.get("label", from_tables)
        differing = pc.sum(pc.not_equal(pc.utf8_lower(own), pc.utf8_lower(from_tables))).as_py()
        notes.count("samples where a label table overrules the file's label", differing, warn=True)
        columns["label"] = pc.coalesce(from_tables, own)
    if tops:
        columns["formation"] = formation_of_samples(depth, pa.concat_tables(tops))
    for name in set(COORDINATES) & set(columns):
        columns[name] = fill_along(depth, samples[name].to_numpy())
    logs = [samples[name].to_numpy() for name in formation_logs if name in columns]
    columns["padding"] = find_padding(logs, len(depth))
    notes.count("samples flagged as padding", columns["padding"].sum())
    return pa.table(columns)
