"""The main job through the stages, on synthetic wells."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithodask.cluster.start import start_cluster
from lithodask.config.cluster import Cluster
from lithodask.synthetic import synthetic_well, write_las
from tests.support import predictions, quick_config, run_config, write_well, write_wells

CORE = ("ingest", "train", "predict")


def card(store):
    (path,) = store.glob("models/*/*/card.json")
    return json.loads(path.read_text())


def accuracy(rows, truth):
    return (rows["lithology"].to_numpy() == truth["lithology"].to_numpy()).mean()


@pytest.fixture(scope="module")
def project(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("project")
    write_wells(folder, labelled=6, unlabelled=1, samples=700)
    well = synthetic_well("A7", 700).drop(columns="lithology")
    odd = well.copy()
    odd.loc[100:109, ["GR", "RHOB", "NPHI", "DT", "RDEEP", "RMED"]] = np.nan
    odd.loc[300, ["GR", "DT"]] = 900, 200
    shifted = well.assign(GR=well["GR"] + 200)
    for name, logs in {"odd": odd, "shifted": shifted, "no-GR": well.drop(columns="GR")}.items():
        write_las(folder / "new" / f"{name}.las", logs, name, "A")
    outcome = run_config(quick_config(folder), client, CORE)
    return folder, outcome, predictions(folder / "out").set_index("well")


def test_every_sample_has_one_row_and_a_new_well_is_mostly_right(project):
    folder, outcome, rows = project
    stored = pd.read_parquet(folder / "out" / "wells").sort_values(["well", "depth"])
    assert rows["depth"].tolist() == stored["depth"].tolist()
    assert not outcome.problems
    assert accuracy(rows.loc["A7"], synthetic_well("A7", 700)) > 0.8


def test_a_model_is_stored_where_the_docs_say(project):
    folder, outcome, _ = project
    page = (Path(__file__).parents[2] / "docs/outputs.md").read_text(encoding="utf-8")
    (shown,) = re.findall(r"`(models/\S*MODEL_ID/)`", page)
    shown = shown.replace("FIELD", "A").replace("DIGEST", "*")
    assert any(folder.glob(f"out/{shown.replace('MODEL_ID', outcome.fields[0].model_id)}card.json"))


def test_columns_agree_with_each_other(project):
    rows = project[2].loc["A7"]
    shares = pd.DataFrame(map(dict, rows["probabilities"]))
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-3)
    np.testing.assert_allclose(shares.max(axis=1), rows["confidence"])
    assert shares.idxmax(axis=1).tolist() == rows["lithology"].tolist()
    assert (
        rows["group"].tolist()
        == rows["lithology"].str.replace(".* sand", "Sand", regex=True).tolist()
    )
    assert list(dict(rows["answers"].iloc[0])) == ["extra_trees", "svm", "boosted_trees"]


def test_the_reported_accuracy_is_that_of_the_held_out_column(project):
    _, outcome, rows = project
    seen = rows[rows["in_training"]]
    assert set(seen.index) == {f"A{number}" for number in range(1, 7)}
    assert outcome.fields[0].accuracy == pytest.approx((seen["held_out"] == seen["label"]).mean())
    assert rows.loc["A7", "held_out"].isna().all()


def test_no_reading_gives_no_answer_and_a_spike_is_flagged_but_answered(project):
    odd = project[2].loc["odd"].reset_index()
    assert np.flatnonzero(odd["lithology"].isna()).tolist() == list(range(100, 110))
    assert odd["reason"].dropna().tolist() == ["no reading of the rock"] * 10
    assert odd.loc[300, "outlier"]
    assert odd["outlier"].mean() < 0.2


def test_only_the_miscalibrated_well_is_outside_the_training_data(project):
    rows = project[2]
    assert set(rows.index[rows["outside_training"]]) == {"shifted"}


def test_a_well_without_its_best_curve_degrades_gently(project):
    assert accuracy(project[2].loc["no-GR"], synthetic_well("A7", 700)) > 0.7


def test_one_worker_and_fewer_unlabelled_wells_give_the_same_predictions(project, tmp_path):
    folder, _, rows = project
    shutil.copytree(folder / "labelled", tmp_path / "labelled")
    write_well(tmp_path, "A7", labelled=False, samples=700)
    with start_cluster(Cluster(workers=1)) as single:
        run_config(quick_config(tmp_path), single, CORE)
    again = predictions(tmp_path / "out").set_index("well")
    pd.testing.assert_frame_equal(again, rows.loc[again.index.unique()], check_exact=True)


def test_labels_that_only_a_wells_identity_explains_are_not_learnt_from_held_out_wells(
    tmp_path, client
):
    for number in range(4):
        well = synthetic_well(f"W{number}", 200).assign(lithology=f"own{number}")
        write_las(tmp_path / "labelled" / f"{number}.las", well, f"W{number}", "A")
    write_well(tmp_path, "new", labelled=False)
    assert run_config(quick_config(tmp_path), client, CORE).fields[0].accuracy == 0
    leaky = quick_config(tmp_path, validation={"split": "rows"})
    field = run_config(leaky, client, CORE).fields[0]
    assert field.accuracy > 0.9
    assert "new wells do worse" in field.validation["note"]


def test_the_papers_method_gives_one_models_own_answer(tmp_path, client):
    write_wells(tmp_path, labelled=1)
    config = quick_config(tmp_path, features={"context": False}, models=["extra_trees", "svm"])
    field = run_config(config, client, CORE).fields[0]
    (best,) = field.chosen["blend"]["weights"]
    rows = predictions(tmp_path / "out")
    assert rows["lithology"].tolist() == [dict(answers)[best] for answers in rows["answers"]]
    assert field.validation["split"] == "blocks"


def test_a_field_with_no_labels_is_named_until_it_borrows_a_model(tmp_path, client):
    write_wells(tmp_path)
    write_well(tmp_path, "B1", "B", labelled=False)
    (problem,) = run_config(quick_config(tmp_path, electrofacies=False), client, CORE).problems
    assert problem.left_out
    assert "fields.B.model_from" in problem.reason
    assert "B1" in problem.reason
    outcome = run_config(quick_config(tmp_path, fields={"B": {"model_from": "A"}}), client, CORE)
    assert (outcome.counts["fields_trained"], outcome.counts["wells_predicted"]) == (0, 1)
    assert outcome.fields[1].model_id == outcome.fields[0].model_id
    assert outcome.fields[1].accuracy is None


def test_caps_bound_what_a_large_field_trains_and_scores_on(tmp_path, client):
    write_wells(tmp_path, labelled=10, samples=400)
    caps = {"search": {"max_training_samples": 600}, "validation": {"max_samples": 1000}}
    run_config(quick_config(tmp_path, **caps), client, CORE)
    found = card(tmp_path / "out")
    assert 500 < found["training_samples"] < 700
    assert found["held_out"]["samples"] == 1200
    assert predictions(tmp_path / "out")["in_training"].sum() == 4000


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_penalty_table_steers_answers_away_from_a_costly_miss(tmp_path, client, separator):
    write_wells(tmp_path)
    names = ["SHALE", "Siltstone", "Fine sandstone", "Coarse sandstone", "Limestone", "Coal"]
    costs = pd.DataFrame(1 - np.eye(6), names, names).rename_axis("true")
    costs.loc["Siltstone"] *= 1e6
    costs.to_csv(tmp_path / "costs.csv", sep=separator)
    config = quick_config(tmp_path, lithology={"penalty": "costs.csv"})
    assert not any(each.left_out for each in run_config(config, client, CORE).problems)
    assert (predictions(tmp_path / "out")["lithology"] == "Siltstone").mean() > 0.5
    costs.drop(columns="SHALE").to_csv(tmp_path / "costs.csv", sep=separator)
    (refusal,) = [each for each in run_config(config, client, CORE).problems if each.left_out]
    assert "a row and a column for Shale" in refusal.reason


@pytest.mark.parametrize(
    ("labels", "reason"),
    [("Shale", "needs two classes"), (np.arange(200), "limit is 64"), (None, "a model needs 10")],
)
def test_labels_that_cannot_train_are_explained(tmp_path, client, labels, reason):
    if labels is None:
        labels = ["Shale", "Coal"] * 2 + [None] * 196
    write_las(
        tmp_path / "labelled/w.las", synthetic_well("w", 200).assign(lithology=labels), "w", "A"
    )
    write_well(tmp_path, "new", labelled=False)
    problems = run_config(quick_config(tmp_path), client, CORE).problems
    assert reason in next(problem for problem in problems if problem.left_out).reason
