import json
import shutil
from collections import Counter, defaultdict
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from distributed import KilledWorker

from lithodask.cluster.tasks import Tasks
from lithodask.commands.sweep import sweep
from lithodask.config.learning import Learning
from lithodask.config.load import load_config
from lithodask.errors import ConfigError
from lithodask.experiments.sweep.batches import batches_of
from lithodask.experiments.sweep.space import make_trial
from lithodask.experiments.sweep.trials import member_predictions
from lithodask.job import Job
from lithodask.models.base import combinations
from tests.support import quick_config, run_config, write_wells


@pytest.fixture
def swept(tmp_path, client):
    write_wells(tmp_path, samples=300)

    def run_sweep(**settings):
        with Job(load_config(quick_config(tmp_path, sweep=settings)), given_client=client) as job:
            findings = sweep(job)
        folder = tmp_path / "out/sweeps/default/trials"
        return (
            findings,
            pd.read_parquet(folder) if folder.exists() else None,
            job.counts["trials_run"],
        )

    return run_sweep


def test_a_widened_or_interrupted_sweep_runs_only_what_is_missing(swept, tmp_path):
    depths = {"extra_trees.max_depth": [1, 8], "outliers.contamination": [0, 0.05]}
    assert swept(parameters=depths)[2] == 4
    _, trials, ran = swept(
        parameters=depths | {"extra_trees.max_depth": [1, 8, None]}, seeds=[0, 1]
    )
    assert (ran, len(trials), trials["trial"].nunique()) == (8, 12, 12)
    assert trials["fold_accuracy"].map(len).eq(3).all()
    for file in tmp_path.glob("out/sweeps/default/trials/*"):
        file.write_bytes(b"cut short")
    assert swept(parameters=depths)[2] == 4


def test_another_versions_trials_are_kept_but_not_ranked(swept, monkeypatch):
    depths = {"extra_trees.max_depth": [1, 8]}
    swept(parameters=depths)
    monkeypatch.setattr("lithodask.experiments.sweep.field.__version__", "99")
    findings, trials, ran = swept(parameters=depths)
    assert (ran, len(trials), len(findings.tables[0].rows)) == (2, 4, 2)


@pytest.mark.parametrize("model", ["ga_svm", "lithodask"])
def test_run_takes_the_winner_and_gets_its_score(swept, tmp_path, client, model):
    parameters = {"svm.sigma": [0.01, 1], "svm.C": [1, 10], "features.context": [True, False]}
    findings, trials, _ = swept(models=model, parameters=parameters)
    best = trials.loc[trials["accuracy"].idxmax()]
    assert findings.tables[0].rows[0][1] == f"{best['accuracy']:.4f}"
    field = run_config(tmp_path / "out/sweeps/default/winner.yaml", client).fields[0]
    assert field.chosen["svm"]["svm"]["sigma"] == json.loads(best["parameters"])["svm.sigma"]
    assert field.accuracy == pytest.approx(best["accuracy"])


def test_trials_share_their_members_fits_and_score_as_they_would_alone(swept, monkeypatch):
    parameters = {
        "extra_trees.max_features": [1, 4],
        "svm.sigma": [0.3, 1, 3],
        "outliers.neighbors": [3, 5],
    }
    fitted, submit = [], Tasks.submit

    def counting(tasks, function, *arguments):
        if arguments and arguments[0] is member_predictions:
            fitted.append(arguments[-1][0])
        return submit(tasks, function, *arguments)

    monkeypatch.setattr(Tasks, "submit", counting)
    findings, trials, ran = swept(models="lithodask", parameters=parameters)
    assert ran == 12
    assert Counter(fitted) == {"extra_trees": 2 * 3, "svm": 3 * 3, "boosted_trees": 3}
    for trial in trials.iloc[[0, 5, 11]].itertuples():
        shutil.rmtree(findings.folder)
        alone = {name: [value] for name, value in json.loads(trial.parameters).items()}
        assert swept(models="lithodask", parameters=alone)[1]["accuracy"][0] == trial.accuracy


def test_each_fit_is_made_once_and_few_are_held_at_a_time():
    grid = {
        "svm.sigma": [1, 2, 3, 4],
        "svm.C": [1, 2, 3, 4, 5],
        "extra_trees.max_depth": [2, 3, 4, 5, 6],
        "features.smoothing": [0, 1, 2],
        "outliers.contamination": [0, 0.1],
    }
    trials = [make_trial("lithodask", point, Learning()) for point in combinations(grid)]
    batches = list(batches_of(({"seed": seed}, trial) for trial in trials for seed in range(3)))
    assert sum(len(batch.rows) for batch in batches) == 3 * 600
    uses = defaultdict(list)
    for number, batch in enumerate(batches):
        for share in batch.shares:
            uses[share].append(number)
    assert len(uses) == 3 * 2 * (4 + 1 + 1)
    held = [sum(own[0] <= now <= own[-1] for own in uses.values()) for now in range(len(batches))]
    assert max(held) == 3


def test_the_latest_table_leaves_out_trials_on_other_folds(tmp_path, client):
    write_wells(tmp_path, samples=100)
    settings = {"models": "ga_svm", "parameters": {"curves": [["gr", "dt"]]}}
    for split in ("rows", "wells"):
        lithology = {"groups": {"Sandstone": ["Coal, Shale"]}}
        config = quick_config(
            tmp_path, sweep=settings, validation={"split": split}, lithology=lithology
        )
        with Job(load_config(config), given_client=client) as job:
            findings = sweep(job)
    every, latest = (
        pd.read_parquet(f"{findings.folder}/{n}") for n in ("trials", "latest.parquet")
    )
    assert (every["accuracy"].count(), len(latest)) == (2, 1)
    assert findings.tables[0].rows[0][1] == f"{latest['accuracy'][0]:.4f}"
    assert "no label is Coal, Shale" in findings.problems[0].reason


def test_failing_trials_are_recorded_and_stop_nothing(swept):
    parameters = {"random_forest.max_samples": [0.5], "random_forest.bootstrap": [True, False]}
    findings, trials, _ = swept(models="random_forest", parameters=parameters)
    assert trials["error"].count() == trials["accuracy"].count() == 1
    assert "1 trials failed" in findings.problems[0].reason
    assert not findings.problems[0].left_out
    assert swept(models="random_forest", parameters=parameters)[2] == 0


@pytest.mark.parametrize("fault", ["memory", "death"])
def test_a_trial_that_the_machine_failed_is_tried_again(swept, monkeypatch, fault):
    def failing(*_):
        raise MemoryError if fault == "memory" else KilledWorker("task", worker, 3)

    worker = SimpleNamespace(address="tcp://127.0.0.1:1")
    parameters = {"extra_trees.max_depth": [2, 3]}
    with monkeypatch.context() as patch:
        target = "member_predictions" if fault == "memory" else "BatchScorer._start"
        patch.setattr(f"lithodask.experiments.sweep.batches.{target}", failing)
        [problem] = swept(parameters=parameters)[0].problems
    assert problem.left_out and "tries them again" in problem.reason
    findings, trials, ran = swept(parameters=parameters)
    assert (ran, trials["accuracy"].count(), len(trials), findings.problems) == (2, 2, 2, [])


def test_the_winner_changes_only_what_was_tried_in_each_field(tmp_path, client):
    write_wells(tmp_path, fields="ABC", samples=100)
    path = quick_config(
        tmp_path,
        curves=["GR", "RHOB", "DT"],
        seed=7,
        lithology={"net": ["Sandstone"]},
        fields={
            "A": {"validation": {"max_samples": 250}, "lithology": {"net": ["Limestone"]}},
            "C": {"outliers": {"flag_above": 3}, "lithology": {"net": []}},
        },
        sweep={"fields": ["A", "B"], "parameters": {"extra_trees.max_depth": [1, 8]}},
    )
    with Job(load_config(path), given_client=client) as job:
        findings = sweep(job)
    file = tmp_path / "out/sweeps/default/winner.yaml"
    before, after = job.config, load_config(file)
    assert after.settings_for("C") == before.settings_for("C")
    assert [after.net_for(field) for field in "ABC"] == [["Limestone"], ["Sandstone"], []]
    for table in findings.tables:
        own, given = after.settings_for(table.field), before.settings_for(table.field)
        for name in ("curves", "seed", "validation", "lithology"):
            assert getattr(own, name) == getattr(given, name)
        assert own.search.svm == given.search.svm
        assert table.rows[0][-1] == f"extra_trees.max_depth={own.search.extra_trees.max_depth[0]}"
    written = yaml.safe_load(file.read_text())["fields"]
    assert set(written["B"]) == {"models", "features", "outliers", "search"}
    scores = {field.field: field.accuracy for field in run_config(file, client).fields}
    assert [f"{scores[name]:.4f}" for name in "AB"] == [t.rows[0][1] for t in findings.tables]


def test_another_librarys_winner_gives_only_its_swept_settings(swept, tmp_path):
    swept(models="gradient_boosting", parameters={"curves": [["GR", "DT"]]})
    winner = yaml.safe_load((tmp_path / "out/sweeps/default/winner.yaml").read_text())
    assert winner["fields"] == {"A": {"curves": ["GR", "DT"]}}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("extra_trees.min_samples_split", [4, 1]),
        ("outliers.contamination", {"low": 0, "high": 0.5}),
        ("outliers.neighbors", [[3, 5]]),
        ("svm.C", [1, "big"]),
        ("svm.max_samples", [100, None]),
        ("curves", [["GR"], ["GR", "PEF"]]),
        ("features.coordinates", [["x", "y"]]),
        ("random_forest.n_estimators", [5, -1]),
        ("random_forest.criterion", ["gini", "ginny"]),
        ("xgboost.max_depth", [-2]),
    ],
)
def test_an_invalid_value_is_a_config_error(swept, tmp_path, name, values):
    with pytest.raises(ConfigError, match=f"sweep.parameters: {name}"):
        swept(models=["lithodask", "random_forest", "xgboost"], parameters={name: values})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("strategy", ["random", "genetic"])
def test_a_budget_of_trials_is_kept_and_can_be_raised(swept, strategy):
    ranges = {"svm.sigma": {"low": 0.1, "high": 10, "log": True}, "svm.C": {"low": 1, "high": 50}}
    settings = {"models": "ga_svm", "parameters": ranges, "strategy": strategy, "population": 4}
    assert swept(trials=6, **settings)[2] == 6
    _, trials, ran = swept(trials=9, **settings)
    assert ran == 3
    assert trials["parameters"].map(lambda text: 0.1 <= json.loads(text)["svm.sigma"] <= 10).all()


def test_the_models_share_a_budget_of_distinct_trials(swept):
    parameters = {"extra_trees.max_depth": [2, 3], "svm.C": [1, 2, 3, 4, 5, 6]}
    trials = swept(models=["extra_trees", "ga_svm"], parameters=parameters, trials=6)[1]
    assert trials["model"].value_counts().to_dict() == {"ga_svm": 4, "extra_trees": 2}


def test_no_trial_starts_after_the_time_is_up(swept):
    findings, _, ran = swept(parameters={"extra_trees.max_depth": [2, 3]}, minutes=1e-9)
    assert ran == 0
    assert "ran out" in findings.problems[0].reason


def test_time_is_spent_on_all_seeds_of_some_trials(swept, monkeypatch):
    ticks = iter([0] * 6)
    clock = SimpleNamespace(monotonic=lambda: next(ticks, float("inf")))
    monkeypatch.setattr("lithodask.experiments.sweep.field.time", clock)
    parameters = {"svm.sigma": list(range(1, 13))}
    findings, _, ran = swept(models="ga_svm", parameters=parameters, seeds=[0, 1], minutes=1)
    assert (ran, findings.problems) == (6, [])
    assert len(findings.tables[0].rows) >= 2


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"extra_trees.max_dept": [1]}, "did you mean 'extra_trees.max_depth'"),
        ({"svm.C": [1]}, "not a setting of coarse_to_fine"),
        ({}, "name the settings"),
        ({"curves": ["GR", "DT"]}, "list of lists"),
        (
            {
                f"extra_trees.{n}": [*range(10, 68)]
                for n in ("max_depth", "n_estimators", "max_samples")
            },
            "limit",
        ),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(swept, tmp_path, parameters, message):
    with pytest.raises(ConfigError, match=message):
        swept(parameters=parameters)
    assert not (tmp_path / "out").exists()
