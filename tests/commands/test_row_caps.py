import pandas as pd
import pytest

from lithodask.commands.sweep import sweep
from lithodask.config.load import load_config
from lithodask.job import Job
from tests.support import predictions, quick_config, run_config

CAP = {"max_samples": 500}


@pytest.fixture
def config(tmp_path):
    """Of the 4% of samples that read high, a quarter are coal. So the best answer is always shale,
    and a fit on rows that are 5% coal would answer coal."""
    depth = pd.Series(range(3000))
    for number in range(3):
        well = {
            "well": f"W{number}",
            "depth": depth + number,
            "GR": (depth % 100 < 4) * 100 + 50 + depth % 3,  # a flat curve would be padding
            "lith": (depth % 100 == 0).map({True: "Coal", False: "Shale"}),
        }
        pd.DataFrame(well).to_csv(tmp_path / f"W{number}.csv", index=False)
    return quick_config(
        tmp_path,
        inputs=[{"path": "*.csv", "label": "lith", "field": "A"}],
        curves=["GR"],
        lithology={"groups": {"Sandstone": ["Coal"]}},
        features={"context": False},
        outliers={"contamination": [0]},
        search={
            "max_training_samples": 4000,
            "max_samples": 2000,
            **dict.fromkeys(("extra_trees", "svm", "boosted_trees"), CAP),
        },
        sweep={"models": ["extra_trees", "ga_svm", "random_forest"]},
    )


def test_without_context_no_model_of_a_run_overrates_a_rare_class(config, client):
    run_config(config, client)
    answers = pd.DataFrame(predictions(config.parent / "out")["answers"].map(dict).tolist())
    assert answers.shape == (9000, 3)
    assert (answers == "Shale").all(axis=None)


def test_without_context_no_model_of_a_sweep_overrates_a_rare_class(config, client):
    with Job(load_config(config), given_client=client) as job:
        sweep(job)
    trials = pd.read_parquet(config.parent / "out/sweeps/default/latest.parquet")
    assert trials["accuracy"].tolist() == pytest.approx([0.99] * 3)
