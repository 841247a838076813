"""A tiny synthetic project that trains in a few seconds."""

import numpy as np
import pandas as pd
import pyarrow as pa
import yaml

from lithodask.commands.run import STAGES, run
from lithodask.config.load import load_config
from lithodask.config.schema import merged
from lithodask.job import Job
from lithodask.store.wells import WellRecord, well_schema
from lithodask.synthetic import synthetic_well, write_las
from lithodask.wells.logs import WellLogs

QUICK = {
    "store": "out",
    "inputs": [{"path": "labelled", "label": "LITH"}, {"path": "new"}],
    "lithology": {"groups": {"Sandstone": ["Fine sandstone", "Coarse sandstone"]}},
    "outliers": {"neighbors": [5], "contamination": [0, 0.05]},
    "validation": {"folds": 3},
    "search": {
        "extra_trees": {
            "n_estimators": [5, 10],
            "max_features": [0.3],
            "max_depth": [6, 12],
            "min_samples_split": [2],
        },
        "svm": {"population": 4, "generations": 2, "max_samples": 200},
    },
    "cluster": {"workers": 2},
}


def write_well(folder, name, field="A", labelled=True, samples=500, seed=0):
    well = synthetic_well(name, samples, seed)
    path = folder / ("labelled" if labelled else "new") / f"{name}.las"
    write_las(path, well if labelled else well.drop(columns="lithology"), name, field)
    return path


def write_wells(folder, fields=("A",), labelled=3, unlabelled=1, samples=500):
    """Wells A1, A2, ... of each field: the labelled in labelled/, the rest in new/."""
    for field in fields:
        for number in range(1, labelled + unlabelled + 1):
            write_well(folder, f"{field}{number}", field, number <= labelled, samples)


def logs_of_frame(well, curves):
    depth = well["depth"].to_numpy()
    return WellLogs(depth, depth * np.nan, well[curves].to_numpy(np.float32))


def quick_config(folder, **settings):
    """Write QUICK, with these settings merged in, and return the file."""
    path = folder / "lithodask.yaml"
    path.write_text(yaml.safe_dump(merged(QUICK, settings)), encoding="utf-8")
    return path


def run_config(path, client, stages=None, prune=False):
    with Job(load_config(path), given_client=client, prune=prune) as job:
        return run(job, stages or tuple(STAGES))


def predictions(store):
    frame = pd.read_parquet(store / "predictions")
    return frame.sort_values(["field", "well", "depth"], ignore_index=True)


def stored_wells(frames, curves):
    """Synthetic wells by name, as the function that reads them and the records of field A."""
    tables, records = {}, []
    for name, frame in frames.items():
        rows = frame.rename(columns={"lithology": "label"}).assign(field="A", well=name)
        schema = well_schema(curves)
        rows = rows.assign(**dict.fromkeys(set(schema.names) - set(rows.columns)))
        tables["A", name] = pa.Table.from_pandas(rows, schema, preserve_index=False)
        labels, readings = rows["label"].value_counts().to_dict(), rows[curves].count().to_dict()
        records.append(WellRecord("A", name, len(rows), labels, [], readings, {}, "m", 1, {}, {}))
    return tables.__getitem__, records
