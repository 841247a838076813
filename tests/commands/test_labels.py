"""Exclusions, core shifts, disputes and corrections, on one synthetic field with core tables."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import lithodask
from lithodask.config.load import load_config
from lithodask.job import store_of
from lithodask.project.fields import Fields
from lithodask.synthetic import STEP, synthetic_well, write_las
from tests.support import predictions, quick_config, run_config

WELLS = {name: synthetic_well(name, 900) for name in ("A1", "A2", "A3", "A4")}
SHIFT = 1.6
SETTINGS = {
    "inputs": [{"path": "logs"}],
    "labels": [{"path": "cores.csv"}],
    "tops": [{"path": "tops.csv"}],
    "models": ["extra_trees"],
    "features": {"neighbours": 0},
    "outliers": {"contamination": [0]},
    "search": {"extra_trees": {"n_estimators": [20], "max_depth": [12]}},
}


def beds(well):
    rock = well["lithology"]
    runs = well.groupby((rock != rock.shift()).cumsum())
    ends = {"top": runs["depth"].first() - STEP / 2, "base": runs["depth"].last() + STEP / 2}
    return pd.DataFrame(ends | {"lithology": runs["lithology"].first()}).round(4)


SHALES = beds(WELLS["A2"]).iloc[1:-1].query("lithology == 'Shale'")
WRONG = SHALES.loc[(SHALES["base"] - SHALES["top"]).idxmax()]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, client):
    """A1's core is delivered too shallow, and one of A2's shales is described as limestone."""
    folder, tables, tops = tmp_path_factory.mktemp("labels"), {}, []
    for name, well in WELLS.items():
        write_las(folder / f"logs/{name}.las", well.drop(columns="lithology"), name, "A")
        tables[name] = beds(well).iloc[1:-1].assign(well=name)
        tops += [(name, "Tor Fm.", well["depth"][0]), (name, "ZECHSTEIN GP.", well["depth"][700])]
    tables["A1"][["top", "base"]] -= SHIFT
    tables["A2"].loc[WRONG.name, "lithology"] = "Limestone"
    pd.concat(tables).to_csv(folder / "cores.csv", index=False)
    pd.DataFrame(tops, columns=["well", "formation", "top"]).to_csv(
        folder / "tops.csv", index=False
    )
    return folder, run_config(
        quick_config(folder, **SETTINGS), client, ["ingest", "train", "predict"]
    )


@pytest.fixture
def again(trained, tmp_path, client):
    shutil.copytree(trained[0], tmp_path, dirs_exist_ok=True)
    stages = ["train", "predict"]
    return lambda **more: run_config(quick_config(tmp_path, **SETTINGS, **more), client, stages)


def exported(folder, client, format, **options):
    to = folder / "out/export"
    lithodask.export(folder / "lithodask.yaml", to, format=format, client=client, **options)
    return pd.read_csv(to / f"{format}.csv")


def agreement(table, well):
    label = table.query("well == @well")["label"].reset_index(drop=True)
    return (label == WELLS[well]["lithology"])[label.notna()].mean()


def card(folder):
    model = predictions(folder / "out")["model_id"][0]
    return json.loads(next(folder.glob(f"out/models/*/{model}/card.json")).read_text())


def test_a_core_is_moved_to_the_logs_and_wells_keeps_what_was_delivered(trained, client):
    folder, outcome = trained
    shifts = exported(folder, client, "shifts")
    assert shifts["shift (m)"].tolist() == pytest.approx([SHIFT, 0, 0, 0], abs=0.11)
    assert shifts["source"].tolist() == ["estimated", *["left in place"] * 3]
    assert agreement(predictions(folder / "out"), "A1") > 0.96
    assert agreement(pd.read_parquet(folder / "out/wells"), "A1") < 0.8
    (field,) = outcome.fields
    assert field.shifts == [shifts["shift (m)"][0]]
    assert field.delivered_accuracy < field.accuracy - 0.02
    delivered = pd.read_parquet(folder / "out/wells")["label"].count()
    assert card(folder)["held_out"]["as_delivered"]["samples"] == delivered


def test_nothing_is_done_again_and_a_shift_can_be_fixed_or_turned_off(again, tmp_path, client):
    assert again().counts == {"fields_trained": 0, "wells_predicted": 0}
    again(
        core_shift={
            "fixed": [{"well": "a1", "shift": 0}, {"well": "A3", "shift": 10, "unit": "ft"}]
        }
    )
    shifts = exported(tmp_path, client, "shifts")
    assert shifts["shift (m)"].tolist() == [0, 0, 3.048, 0]
    assert shifts["source"].tolist()[::2] == ["fixed", "fixed"]
    (field,) = again(core_shift=False).fields
    assert field.delivered_accuracy is None
    delivered = pd.read_parquet(tmp_path / "out/wells").sort_values(["well", "depth"])["label"]
    assert predictions(tmp_path / "out")["label"].tolist() == delivered.tolist()


def test_the_worst_dispute_is_the_wrong_label_and_a_correction_settles_it(again, tmp_path, client):
    before = again().fields[0]
    disputes = exported(tmp_path, client, "disputes", depth_unit="ft", min_confidence=0.5)
    worst = disputes.iloc[0]
    assert worst[["well", "label", "answer"]].tolist() == ["A2", "Limestone", "Shale"]
    assert worst["top (ft)"] * 0.3048 == pytest.approx(WRONG["top"], abs=0.6)
    assert disputes["confidence"].min() >= 0.5

    disputes["correction"] = ["shale", "Keep", *[None] * (len(disputes) - 2)]
    disputes.to_csv(tmp_path / "reviewed.csv", index=False, sep=";", decimal=",")
    outcome = again(corrections=[{"path": "reviewed.csv"}])
    assert not any(problem.left_out for problem in outcome.problems)
    table = predictions(tmp_path / "out")
    inside = (table["depth"] / 0.3048).between(worst["top (ft)"], worst["base (ft)"])
    assert set(table["label"][inside & (table["well"] == "A2")]) == {"Shale"}
    assert outcome.fields[0].accuracy > before.accuracy + 0.01
    assert outcome.fields[0].delivered_accuracy < outcome.fields[0].accuracy - 0.01
    left = exported(tmp_path, client, "disputes", depth_unit="ft", min_confidence=0.5)
    assert left.merge(disputes[:2], on=["well", "top (ft)"]).empty


def test_excluded_rows_are_predicted_and_their_labels_bear_on_nothing(again, tmp_path, client):
    (tmp_path / "out.csv").write_text(
        f"Bad data\nWell;From;To;Why\nA2;{WRONG['top']};{WRONG['base']};?"
    )
    exclude = [{"path": "out.csv"}, {"formation": "zechstein"}, {"well": "A4", "bad_hole": True}]
    assert again(exclude=exclude).counts["fields_trained"] == 1
    table = predictions(tmp_path / "out")
    is_out = (table["well"] == "A2") & table["depth"].between(WRONG["top"], WRONG["base"])
    is_out |= (table["formation"] == "ZECHSTEIN GP.") | (
        (table["well"] == "A4") & table["bad_hole"]
    )
    assert table["lithology"].notna().all() and table["label"][is_out].count() > 500
    for trains in (table["in_training"], table["held_out"].notna()):
        np.testing.assert_array_equal(trains, table["label"].notna() & ~is_out)
    assert sum(card(tmp_path)["class_counts"]) == table["in_training"].sum()

    cores = pd.read_csv(tmp_path / "cores.csv")
    cores.loc[(cores["well"] == "A2") & (cores["top"] == WRONG["top"]), "lithology"] = "Coal"
    cores.to_csv(tmp_path / "cores.csv", index=False)
    run_config(tmp_path / "lithodask.yaml", client, ["ingest", "train", "predict"])
    after = predictions(tmp_path / "out")
    assert after["model_id"][0] != table["model_id"][0]
    pd.testing.assert_series_equal(after["confidence"], table["confidence"])


def test_an_entry_that_does_nothing_is_named(again):
    top = float(WRONG["top"])
    outcome = again(
        exclude=[{"formation": "Zechstien"}, {"well": "A1", "top": 9000}, "A9"],
        corrections=[{"well": "A2", "top": top, "base": top + 1, "correction": "Shael"}],
        core_shift={"fixed": [{"well": "A1", "core": "7", "shift": 1}]},
    )
    lost = "\n".join(problem.reason for problem in outcome.problems if problem.left_out)
    for part in ("mean 'ZECHSTEIN GP.'", "is outside A1", "mean 'Shale'", "no core of A1"):
        assert part in lost
    assert "A9" not in lost and any("A9" in problem.reason for problem in outcome.problems)


def test_the_papers_method_moves_no_core(trained):
    config = load_config(trained[0] / "lithodask.yaml", ["features.context=false"])
    field = Fields(config, store_of(config)).by_name["A"]
    assert field.history.core_shifts and not field.label_edits


def test_a_pooled_well_is_lent_as_its_own_field_trains_on_it(again, tmp_path, client):
    for name in ("B1", "B2"):
        write_las(tmp_path / f"b/{name}.las", synthetic_well(name, 300), name, "B")
    settings = SETTINGS | {
        "inputs": [{"path": "logs"}, {"path": "b", "label": "LITH"}],
        "fields": {"B": {"train_with": ["A"]}},
        "exclude": [{"formation": "Zechstein"}],
    }
    run_config(quick_config(tmp_path, **settings), client, ["ingest", "train"])
    config = load_config(tmp_path / "lithodask.yaml")
    fields = Fields(config, store_of(config))
    own, pooled = (fields.model_for(field).card() for field in fields.by_name.values())
    assert sum(pooled["class_counts"]) == sum(own["class_counts"]) + 600
    assert sum(own["class_counts"]) <= 4 * 700


def test_a_correction_does_not_flatter_a_borrowed_model(again, tmp_path, client):
    write_las(tmp_path / "b/B1.las", synthetic_well("B1", 300), "B1", "B")
    settings = SETTINGS | {
        "inputs": [{"path": "logs"}, {"path": "b", "label": "LITH"}],
        "fields": {"B": {"model_from": "A"}},
    }
    stages = ["ingest", "predict"]
    before = run_config(quick_config(tmp_path, **settings), client, stages)
    settings["corrections"] = [{"well": "B1", "top": 0, "base": 9000, "correction": "Coal"}]
    after = run_config(quick_config(tmp_path, **settings), client, stages)
    assert after.counts["wells_predicted"] == 1
    assert set(predictions(tmp_path / "out").query("well == 'B1'")["label"]) == {"Coal"}
    assert after.fields[1].unseen == before.fields[1].unseen
    assert before.fields[1].unseen.samples == 300


def test_excluded_samples_do_not_count_against_a_borrowed_model(again, tmp_path, client):
    well = synthetic_well("B1", 300)
    write_las(tmp_path / "b/B1.las", well, "B1", "B")
    settings = SETTINGS | {
        "inputs": [{"path": "logs"}, {"path": "b", "label": "LITH"}],
        "fields": {"B": {"model_from": "A"}},
        "exclude": [{"well": "B1", "top": float(well["depth"][100]) - 0.01}],
    }
    outcome = run_config(quick_config(tmp_path, **settings), client, ["ingest", "predict"])
    rows = predictions(tmp_path / "out").query("well == 'B1'")[:100]
    assert outcome.fields[1].unseen.samples == 100
    assert outcome.fields[1].accuracy == pytest.approx((rows.lithology == rows.label).mean())
