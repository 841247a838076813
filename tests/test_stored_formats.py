"""Stores that released versions wrote, from synthetic wells, open whole and predict as they did."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import lithodask
from lithodask.models.soundness import check_arrays
from lithodask.store.model_files import model_in
from lithodask.store.predictions import PREDICTION_SCHEMA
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


@pytest.mark.parametrize("change", [lambda points: points + 1e18, lambda points: points[:, 1:]])
def test_reference_points_that_no_readings_could_give_are_refused(change):
    (card,) = Path(__file__).parent.glob("stored/format-2/out/models/*/*/card.json")
    files = {path.name: path.read_bytes() for path in card.parent.iterdir()}
    model = model_in(files, json.loads(files["card.json"])).model
    assert not model.members["extra_trees"].stops_early
    assert not model.within_beds
    reference = replace(model.reference, points=change(model.reference.points))
    with pytest.raises(ValueError, match="reference points"):
        check_arrays(replace(model, reference=reference))


def test_an_upgrade_alone_trains_nothing_and_retrain_brings_todays_model(tmp_path, client):
    shutil.copytree(Path(__file__).with_name("stored") / "format-1", tmp_path, dirs_exist_ok=True)
    config, before = tmp_path / "lithodask.yaml", predictions(tmp_path / "out")
    stages = ["train", "predict"]
    assert lithodask.run(config, client=client, stages=stages).counts["fields_trained"] == 0
    upgraded = predictions(tmp_path / "out")
    assert list(upgraded) == PREDICTION_SCHEMA.names
    assert set(upgraded.model_id) == set(before.model_id)

    assert lithodask.run(config, client=client, stages=stages, retrain=True).counts[
        "fields_trained"
    ]
    assert set(predictions(tmp_path / "out").model_id).isdisjoint(before.model_id)
    idle = lithodask.run(config, client=client, stages=stages)
    assert idle.counts == {"fields_trained": 0, "wells_predicted": 0}

    described = (Path(__file__).parent.parent / "docs/formats.md").read_text(encoding="utf-8")
    (samples,) = tmp_path.glob("out/models/*/*/samples.json")
    fitted = json.loads(samples.with_name("model.json").read_text())
    assert fitted["within_beds"]
    names = [*fitted, *fitted["members"], *json.loads(samples.read_text())]
    names += [path.name for path in samples.parent.iterdir()]
    assert [name for name in names if f"`{name}`" not in described] == []
