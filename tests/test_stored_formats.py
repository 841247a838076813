"""Stores that released versions wrote, from synthetic wells, open whole and predict as they did."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.support import predictions, run_config


@pytest.mark.parametrize(
    "source", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.name
)
def test_a_released_store_repeats_its_predictions(source, tmp_path, client):
    shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    stored = predictions(tmp_path / "out")
    shutil.rmtree(tmp_path / "out/predictions")
    outcome = run_config(tmp_path / "lithodask.yaml", client, ["train", "predict"])
    assert outcome.counts == {"fields_trained": 0, "wells_predicted": 4}
    again, exact = predictions(tmp_path / "out"), ["well", "depth", "label", "model_id", "held_out"]
    pd.testing.assert_frame_equal(again[exact], stored[exact])
    # Another processor may round a sample or two across a threshold.
    assert (again["lithology"] == stored["lithology"]).mean() > 0.99
    assert (
        (again[["confidence", "lof"]] - stored[["confidence", "lof"]]).abs() < 0.01
    ).mean().min() > 0.97
