import numpy as np
import pandas as pd
import pytest

import lithodask
from lithodask.commands.sweep import sweep
from lithodask.config.load import load_config
from lithodask.errors import ConfigError
from lithodask.job import Job, store_of
from lithodask.project.fields import Fields
from lithodask.project.pooling import PooledReader
from lithodask.synthetic import ROCKS, synthetic_well, write_las
from lithodask.wells.location import in_utm_zone
from tests.support import quick_config, run_config, write_well

STAGES = ["ingest", "train", "predict"]
CHEAP = {"models": ["extra_trees"], "outliers": {"contamination": [0]}}
CODES = {rock: str(number) for number, rock in enumerate(ROCKS, start=1)}


def write_fields(folder, own=2):
    """Big labels its rocks by codes. Small has few labels, and a well with none."""
    for number in range(4):
        well = synthetic_well(f"B{number}", 500)
        well["lithology"] = well.lithology.map(CODES)
        write_las(folder / f"labelled/B{number}.las", well, f"B{number}", "Big")
    for number in range(own):
        write_well(folder, f"S{number}", "Small", samples=60)
    write_well(folder, "S9", "Small", labelled=False, samples=1500)


def configure(folder, small=None, big=None, **settings):
    fields = {
        "Big": {
            "lithology": {"rename": {code: rock for rock, code in CODES.items()}},
            **(big or {}),
        },
        "Small": {"train_with": "Big"} if small is None else small,
    }
    return quick_config(folder, fields=fields, **(CHEAP | settings))


def blind_accuracy(config):
    answers = lithodask.read_predictions(config, wells="S9").lithology
    return (answers == synthetic_well("S9", 1500).lithology).mean()


def test_a_small_field_gains_from_pooling_and_is_scored_on_its_own_wells(tmp_path, client):
    write_fields(tmp_path)
    run_config(config := configure(tmp_path, small={}), client, STAGES)
    alone = blind_accuracy(config)
    outcome = run_config(configure(tmp_path), client)
    assert not [problem for problem in outcome.problems if problem.left_out]
    assert outcome.counts["fields_trained"] == 1 and blind_accuracy(config) > alone + 0.1

    card = lithodask.load_model(config, "Small").card
    assert [*card["trained_on"]] == ["S0", "S1", "Big/B0", "Big/B1", "Big/B2", "Big/B3"]
    assert set(card["classes"]) == set(ROCKS) and card["validation"]["split"] == "wells"
    own = lithodask.read_predictions(config, wells=["S0", "S1"])
    assert [*card["held_out"]["wells"]] == ["S0", "S1"] and card["held_out"]["samples"] == len(own)
    assert card["held_out"]["accuracy"] == pytest.approx((own.held_out == own.label).mean())

    assert run_config(config, client, STAGES).counts["fields_trained"] == 0
    run_config(configure(tmp_path, exclude=["B3"]), client, STAGES)
    assert "Big/B3" not in lithodask.load_model(config, "Small").card["trained_on"]


def test_one_own_well_is_held_out_whole_with_its_copy_in_the_other_field(tmp_path, client):
    write_fields(tmp_path, own=0)
    # Labels by chance can be foretold only from the copy.
    well = synthetic_well("twice", 600)
    well["lithology"] = np.random.default_rng(0).choice([*ROCKS], 20).repeat(30)
    write_las(tmp_path / "labelled/own.las", well, "S0", "Small")
    well["lithology"] = well.lithology.map(CODES)
    write_las(tmp_path / "labelled/copy.las", well, "B9", "Big")
    config = configure(tmp_path, trust=["B9"], models=["extra_trees", "svm"], outliers={})
    run_config(config, client, STAGES)
    card = lithodask.load_model(config, "Small").card
    assert "Big/B9" in card["trained_on"] and card["validation"]["folds"] == 1
    own = lithodask.read_predictions(config, wells="S0")
    assert card["held_out"]["accuracy"] < 0.35 < 0.6 < (own.lithology == own.label).mean()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"small": {"train_with": "Bigg"}}, "did you mean 'Big'"),
        ({"big": {"lithology": {}}}, "two vocabularies"),
    ],
)
def test_what_cannot_be_pooled_is_not_trained(tmp_path, client, settings, said):
    write_fields(tmp_path)
    outcome = run_config(configure(tmp_path, **settings), client, ["ingest", "train"])
    assert any(said in problem.reason and problem.left_out for problem in outcome.problems)
    assert [field.model_id is None for field in outcome.fields] == [False, True]


@pytest.mark.parametrize("small", [{"train_with": "Small"}, {"train_with": "A", "model_from": "B"}])
def test_a_setting_that_could_do_nothing_is_refused(tmp_path, small):
    with pytest.raises(ConfigError, match="train_with"):
        load_config(configure(tmp_path, small))


def test_pooled_wells_are_put_in_the_fields_own_zone(tmp_path, client):
    write_fields(tmp_path)
    heads = [(f"B{n}", 3.0, 30.0) for n in range(4)] + [(f"S{n}", 9.0, 30.0) for n in range(2)]
    pd.DataFrame(heads, columns=["well", "lon", "lat"]).to_csv(tmp_path / "h.csv", index=False)
    run_config(path := configure(tmp_path, well_heads={"path": "h.csv"}), client, ["ingest"])
    store = store_of(config := load_config(path))
    big, small = Fields(config, store).by_name.values()
    assert (big.utm_zone, small.utm_zone) == ("31N", "32N")
    pooled = {well.record.well: well for well in small.pooled}
    table = PooledReader({"Big": store.wells.read}, pooled, small.utm_zone)(("Small", "Big/B0"))
    assert table["well_x"][0].as_py() == pytest.approx(in_utm_zone((3, 30), "32N")[0], abs=0.05)


def test_a_sweep_in_a_new_store_pools_only_the_wells_that_a_run_would(tmp_path, client):
    write_fields(tmp_path)
    pairs = ("Shale", "Fine sandstone"), ("Siltstone", "Limestone")
    swap = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
    well = synthetic_well("B4", 500)
    well["lithology"] = well.lithology.replace(swap).map(CODES)
    write_las(tmp_path / "labelled/B4.las", well, "B4", "Big")
    trials = {"fields": ["Small"], "parameters": {"extra_trees.max_depth": [8]}}
    with Job(load_config(configure(tmp_path, sweep=trials)), given_client=client) as job:
        (table,) = sweep(job).tables
    assert "Big/B4" not in Fields(job.config, job.store).by_name["Small"].trained_on
    outcome = run_config(tmp_path / "out/sweeps/default/winner.yaml", client, ["train"])
    assert f"{outcome.fields[1].accuracy:.4f}" == table.rows[0][1]
