"""The shipped configs on the real wells, with default settings."""

import pandas as pd
import pytest

from benchmarks.common import config_of
from lithodask.commands.run import run
from lithodask.job import Job

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_data")]


def fields_of(name, store, client):
    with Job(config_of(name, store), given_client=client) as job:
        outcome = run(job)
    assert not [problem for problem in outcome.problems if problem.left_out]
    return outcome.fields


def test_force2020_is_predicted_whole_and_beats_the_contests_recipe(tmp_path, client):
    (field,) = fields_of("force2020", tmp_path, client)
    rows = pd.read_parquet(tmp_path / "predictions", columns=["label", "held_out"])
    assert (field.wells, len(rows), rows["label"].count()) == (24, 311_334, 195_562)
    assert field.accuracy > 0.735
    assert (rows.query("label == 'Coal'")["held_out"] == "Coal").mean() > 0.3


def test_each_ordos_field_gets_its_own_model(tmp_path, client):
    first, second = fields_of("ordos", tmp_path, client)
    assert first.model_id != second.model_id
    for field in (first, second):
        assert list(field.chosen["extra_trees"]) == ["coarse", "fine SS"]
        assert field.accuracy > field.commonest_class_accuracy + 0.08
