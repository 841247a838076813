"""One synthetic field with tops, surveys, degrees and its own names, trained once."""

import numpy as np
import pandas as pd
import pytest

import lithodask
from lithodask.synthetic import synthetic_well
from tests.support import quick_config, run_config

NAMES = {"depth": "Tiefe", "GR": "STRAHLUNG", "DT": "LAUFZEIT"}
WELLS = [f"W{number}" for number in range(6)]
NEW = "W5"


def as_delivered(well):
    """In feet, with nothing to say so, and under names that no reader knows."""
    return well.assign(depth=(well.depth / 0.3048).round(1)).rename(columns=NAMES)


def write_field(folder):
    (folder / "logs").mkdir()
    tops, stations, heads = [], [], []
    for number, name in enumerate(WELLS):
        well = as_delivered(synthetic_well(name, 400))
        well = well.drop(columns="lithology") if name == NEW else well
        well.to_csv(folder / f"logs/{name}.csv", index=False)
        tops += [(name, "Upper", well.Tiefe[0]), (name, "Lower", well.Tiefe[150])]
        stations += [(name, depth, depth / 300, 45) for depth in np.arange(0, 9000, 1000)]
        # The new well alone would fall in the next UTM zone.
        heads.append((name, 6.1 if name == NEW else 5.7 + number / 20, 60 + number / 50))
    tables = {
        "tops": pd.DataFrame(tops, columns=["well", "formation", "top"]),
        "surveys": pd.DataFrame(stations, columns=["well", "MD", "INC", "AZI"]),
        "well_heads": pd.DataFrame(heads, columns=["well", "longitude", "latitude"]),
    }
    for kind, table in tables.items():
        table.to_csv(folder / f"{kind}.csv", index=False)
    logs = {
        "path": "logs",
        "field": "North",
        "label": "lithology",
        "columns": {"depth": "Tiefe", "DT": "LAUFZEIT"},
        "units": {"Tiefe": "ft"},
    }
    return quick_config(
        folder,
        inputs=[logs],
        aliases={"GR": ["STRAHLUNG"]},
        search={"boosted_trees": {"rounds": 10}},
        **{kind: {"path": f"{kind}.csv"} for kind in tables},
    )


@pytest.fixture(scope="package")
def config(tmp_path_factory, client):
    config = write_field(tmp_path_factory.mktemp("north"))
    outcome = run_config(config, client, ["ingest", "train", "predict"])
    assert not [problem for problem in outcome.problems if problem.left_out]
    return config


@pytest.fixture(scope="package")
def tables(config):
    return {kind: config.parent / f"{kind}.csv" for kind in ("tops", "surveys", "well_heads")}


@pytest.fixture(scope="package")
def plain_file(config):
    lithodask.export(config, config.parent / "plain", format="model")
    return config.parent / "plain/North.lithodask"


@pytest.fixture(scope="package")
def whole_file(config):
    lithodask.export(config, config.parent / "whole", format="model", with_samples=True)
    return config.parent / "whole/North.lithodask"
