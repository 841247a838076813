"""One trained synthetic project with awkward wells, for the tests of everything that reads it."""

import functools
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from lithodask.config.load import load_config
from lithodask.job import store_of
from lithodask.store.electrofacies import (
    FaciesDescription,
    StoredElectrofacies,
    write_electrofacies,
)
from lithodask.synthetic import STEP, synthetic_field, synthetic_well, write_las
from tests.support import quick_config, run_config, write_well, write_wells

MARKUP = "<img src=x onerror=alert(1)></script>"
FORMULA = '=1+1: "Ø" ~井'
SHIFT = 1.5
STAGES = ["ingest", "train", "predict", "report"]


def write_tables(folder):
    feet = synthetic_well("feet", 300).drop(columns=["lithology", "depth"])
    feet.insert(0, "Depth (ft)", 5000 + 0.5 * np.arange(300))
    feet.assign(well=FORMULA, field="A").to_csv(folder / "new" / "feet.csv", index=False)
    beds = synthetic_well("beds", 6).drop(columns="lithology").rename(columns={"depth": "top"})
    beds["top"], beds["base"] = [100, 101, 103, 110, 112, 113], [101, 103, 104, 112, 113, 115.5]
    beds.assign(well="intervals", field="A").to_csv(folder / "new" / "beds.csv", index=False)


def configure(folder, **settings):
    fields = {"Borrower": {"model_from": "A"}, "Unlabelled": {"electrofacies": False}}
    return quick_config(folder, fields=fields, **settings)


@functools.cache
def _trained(base, client):
    folder = base / "awkward"
    write_wells(folder)
    write_well(folder, "B1", "Borrower", labelled=False)
    write_well(folder, "U1", "Unlabelled", labelled=False)
    patchy = synthetic_well("patchy", 400).drop(columns=["lithology", "DT"])
    patchy.iloc[200:220, 1:] = np.nan
    write_las(folder / "new" / "patchy.las", patchy.drop(index=range(100, 150)), MARKUP, "A")
    (folder / "new" / "broken.las").write_text("~Version\nVERS. 2.0 :\n")
    write_tables(folder)
    run_config(configure(folder), client, STAGES)
    return folder


def trained(tmp_path_factory, client):
    """The config of the project, which is trained once and must not be changed."""
    return _trained(tmp_path_factory.getbasetemp(), client) / "lithodask.yaml"


def own_copy(config, tmp_path, client):
    """A copy to change: its files are read again, and its model stands."""
    folder = shutil.copytree(config.parent, tmp_path / "project")
    run_config(folder / config.name, client, STAGES, prune=True)
    return folder / config.name


def write_field(folder, field, names, labelled, thickness, unpicked=()):
    wells, tables = synthetic_field(field, names, thickness)
    tables["tops"] = tables["tops"][~tables["tops"].Well.isin(unpicked)]
    for name, well in wells.items():
        kind, own = (
            ("labelled", well) if name in labelled else ("new", well.drop(columns="lithology"))
        )
        write_las(folder / kind / f"{name}.las", own, name, field)
    for kind, table in tables.items():
        (folder / kind).mkdir(exist_ok=True)
        table.to_csv(folder / kind / f"{field}.csv", index=False)
    return wells


def write_core(path, name, well):
    """Described SHIFT too shallow, and with its thickest shale called limestone."""
    rock = well.lithology[100:-100]
    runs = well.loc[rock.index].groupby((rock != rock.shift()).cumsum())
    ends = {"top": runs.depth.first() - STEP / 2, "base": runs.depth.last() + STEP / 2}
    beds = (pd.DataFrame(ends) - SHIFT).round(4).assign(lithology=runs.lithology.first(), well=name)
    beds.loc[(beds.base - beds.top)[beds.lithology == "Shale"].idxmax(), "lithology"] = "Limestone"
    beds.to_csv(path, index=False)


def section_config(folder, **settings):
    tables = {"tops": "tops", "well_heads": "heads", "surveys": "surveys"}
    return quick_config(
        folder,
        **{key: {"path": path} for key, path in tables.items()},
        labels={"path": "core.csv"},
        pick_tops=False,
        models=["extra_trees"],
        search={"extra_trees": {"n_estimators": [10], "max_depth": [12]}},
        outliers={"contamination": [0]},
        lithology={"net": ["Sandstone"]},
        **settings,
    )


def write_section(folder):
    """S1 to S4 have labels, and S5 a core. S6 has no tops, and `bare` nothing but its logs."""
    names = [f"S{number}" for number in range(1, 7)]
    wells = write_field(folder, "S", names, names[:4], 180, unpicked=["S6"])
    write_core(folder / "core.csv", "S5", wells["S5"])
    write_well(folder, "bare", "S", labelled=False, samples=16_400)


def store_facies_and_a_pick(config, key):
    """Two electrofacies, parted by gamma ray, and one picked top."""
    store = store_of(load_config(config))
    table, logs = store.predictions.read(key), store.wells.read(key).to_pandas()
    number, is_below = np.where(logs.GR < 70, "1", "2"), logs.index >= 600
    facies = [
        FaciesDescription(n, len(own) / len(logs), {"GR": [*own.GR.quantile([0.1, 0.5, 0.9])]}, "")
        for n, own in logs.groupby(number)
    ]
    fitted = StoredElectrofacies("abc123", "2000-01-01", {}, 1, len(logs), facies, {})
    write_electrofacies(store.folder, key[0], fitted)
    columns = {name: table[name] for name in table.column_names} | {
        "electrofacies": number,
        "formation": np.where(is_below, "Avocet", None),
        "formation_picked": is_below,
    }
    pick = {"name": "Avocet", "level": "formation", "depth": logs.depth[600], "uncertainty": 4}
    record = replace(
        store.predictions.scan().entries[key].record,
        electrofacies_fit=fitted.fit,
        electrofacies_samples=dict(Counter(number.tolist())),
        picked_tops=[pick],
    )
    store.predictions.write(pa.Table.from_pydict(columns, table.schema), record)
