import json
import pickle

import numpy as np
import pandas as pd
import pytest

from lithodask.commands.compare import compare
from lithodask.config.experiments import CONTENDERS
from lithodask.config.load import load_config
from lithodask.experiments.baselines import Baseline
from lithodask.job import Job
from lithodask.synthetic import synthetic_well, write_las
from tests.support import quick_config, write_wells


def compared(folder, client, **settings):
    config = quick_config(folder, inputs=[{"path": "labelled", "label": "LITH"}], compare=settings)
    with Job(load_config(config), given_client=client) as job:
        findings = compare(job)
    assert not any(problem.left_out for problem in findings.problems)
    return findings, {f.stem: pd.read_parquet(f) for f in folder.glob("out/compare/*.parquet")}


def test_protocols_and_removals_stand_side_by_side(tmp_path, client):
    write_wells(tmp_path, unlabelled=0, samples=300)
    findings, tables = compared(tmp_path, client, models=["coarse_to_fine", "lithodask"], repeats=2)
    scored = tables["splits"].groupby(["model", "outliers", "protocol"])["samples"].sum()
    assert scored["coarse_to_fine", "lof", "wells"] == scored["lithodask", "tuned", "wells"] == 900
    assert (
        scored["coarse_to_fine", "lof", "rows"] == scored["coarse_to_fine", "none", "paper"] == 360
    )
    assert (
        320 < scored["coarse_to_fine", "lof", "paper"] == scored["lithodask", "lof", "paper"] < 360
    )
    assert scored["coarse_to_fine", "isolation_forest", "paper"] < 360

    own = "model == 'lithodask' and protocol == 'wells'"
    confusion, result = tables["confusion"].query(own), tables["results"].query(own).iloc[0]
    right = confusion.query("truth == answer")["samples"].sum()
    assert result["accuracy"] == pytest.approx(right / 900)
    assert result["accuracy"] == pytest.approx(tables["wells"].query(own)["accuracy"].mean())
    assert tables["validation_curves"]["parameter"].nunique() == 6
    summary = json.loads((tmp_path / "out/compare/summary.json").read_text())
    assert summary["tables"][0]["rows"] == findings.tables[0].rows


def test_many_fields_are_scored_apart_and_fit_a_terminal(tmp_path, client):
    write_wells(tmp_path, fields="ABC", labelled=2, unlabelled=0, samples=100)
    settings = {"models": ["coarse_to_fine", "extra_trees"], "outliers": "none", "repeats": 1}
    settings["validation_curves"] = False
    findings, tables = compared(tmp_path, client, **settings)
    best = tables["results"].query("protocol == 'wells'").groupby("field")["accuracy"].max()
    [shown] = findings.tables
    assert {row[0]: row[-1][:5] for row in shown.rows} == best.map("{:.3f}".format).to_dict()
    published = json.loads((tmp_path / "out/compare/summary.json").read_text())["tables"]
    assert sum(table["title"].startswith("Macro-F1") for table in published) == 3
    findings, alone = compared(tmp_path, client, fields="B", **settings)
    assert len(findings.tables) == 1
    together = tables["results"].query("field == 'B'").reset_index(drop=True)
    pd.testing.assert_frame_equal(alone["results"], together)


def test_a_fitted_baseline_imports_its_whole_library_before_any_part_of_it():
    features, labels = np.eye(4), np.array([0, 1, 0, 1])
    fitted = Baseline("xgboost", {"max_depth": 2}).fit(features, labels)
    saved = pickle.dumps(fitted)
    assert saved.index(b"_with_its_library") < saved.index(b"xgboost.sklearn")
    again = pickle.loads(saved)
    assert again.get_params() == fitted.get_params()
    np.testing.assert_array_equal(again.predict(features), fitted.predict(features))


def test_no_model_sees_its_test_rows(tmp_path, client):
    rng = np.random.default_rng(0)
    for name in "abc":
        well = synthetic_well(name, 150).assign(lithology=rng.choice(["Sand", "Shale"], 150))
        write_las(tmp_path / "labelled" / f"{name}.las", well, name, "A")
    settings = {"protocols": "rows", "outliers": "none", "validation_curves": False}
    results = compared(tmp_path, client, repeats=1, **settings)[1]["results"]
    assert results["model"].tolist() == list(CONTENDERS)
    assert results["accuracy"].between(0.3, 0.7).all()


def test_a_split_that_cannot_be_trained_is_named_and_the_rest_are_scored(tmp_path, client):
    for name, labelled in {"a": 200, "b": 4, "c": 4}.items():
        well = synthetic_well(name, 200).drop(columns=[] if name == "b" else "DT")
        well.loc[labelled:, "lithology"] = None
        write_las(tmp_path / "labelled" / f"{name}.las", well, name, "A")
    settings = {"models": "gradient_boosting", "protocols": "wells", "validation_curves": False}
    config = quick_config(
        tmp_path, inputs=[{"path": "labelled", "label": "LITH"}], compare=settings
    )
    with Job(load_config(config), given_client=client) as job:
        (problem,) = (each for each in compare(job).problems if each.left_out)
    assert problem.subject == "field A, gradient_boosting, wells split 1"
    assert pd.read_parquet(tmp_path / "out/compare/wells.parquet")["well"].tolist() == ["b", "c"]
