"""Training takes any wells, and a model's id follows only what shapes the model."""

import numpy as np
import pytest

from lithodask.cluster.tasks import Tasks
from lithodask.config.learning import Learning
from lithodask.config.load import load_config
from lithodask.job import store_of
from lithodask.project.fields import Fields
from lithodask.synthetic import synthetic_well, write_las
from lithodask.training.cross_validation import CrossValidation
from lithodask.training.drawing import load_training_set
from lithodask.training.train import train_model
from lithodask.wells.curve_facts import is_logarithmic
from tests.support import quick_config, run_config, stored_wells, write_wells


@pytest.fixture(scope="module")
def folder(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("wells")
    write_wells(folder, fields="AB", labelled=2)
    run_config(quick_config(folder), client, ["ingest"])
    return folder


def cross_validation_of(config):
    wells = store_of(config).wells
    records = [entry.record for _, entry in sorted(wells.scan().entries.items())]
    data = load_training_set(Tasks(), wells.read, records, config)
    return CrossValidation.of(Tasks(), data, config)


def test_wells_of_several_fields_train_one_model_and_unlabelled_ones_need_no_labels(folder):
    config = load_config(quick_config(folder, models=["extra_trees"]))
    wells = store_of(config).wells
    records = [entry.record for _, entry in sorted(wells.scan().entries.items())]
    data = load_training_set(Tasks(), wells.read, records, config)
    scores = train_model(CrossValidation.of(Tasks(), data, config), config).summary["held_out"]
    assert list(scores["wells"]) == ["A/A1", "A/A2", "B/B1", "B/B2"]
    assert scores["accuracy"] > 0.7
    bare = load_training_set(Tasks(), wells.read, [r for r in records if not r.labels], config)
    assert (bare.wells, bare.classes.names) == ([("A", "A3"), ("B", "B3")], [])
    assert len(bare.samples.features) == 1000


@pytest.mark.parametrize("seed", range(4))
def test_a_field_keeps_its_own_wells_as_neighbours_before_pooled_ones(folder, monkeypatch, seed):
    monkeypatch.setattr("lithodask.training.drawing.MOST_NEIGHBOUR_WELLS", 2)
    config = load_config(quick_config(folder, seed=seed))
    wells = store_of(config).wells
    records = [e.record for _, e in sorted(wells.scan().entries.items()) if e.record.labels]
    data = load_training_set(Tasks(), wells.read, records, config, pooled=2)
    assert [well.name for well in data.neighbours.wells] == ["A1", "A2"]


@pytest.mark.parametrize(
    ("changes", "is_same"),
    [
        ({"search": {"svm": {"population": 6}}}, True),
        ({"lithology": {"rename": {"No such label": "Shale"}}}, True),
        ({"lithology": {"groups": {"Sandstone": ["Coarse sandstone", "Fine sandstone"]}}}, True),
        ({"outliers": {"flag_above": 3}, "seed": 0}, True),
        ({"search": {"extra_trees": {"max_depth": [4]}}}, False),
        ({"lithology": {"rename": {"Siltstone": "Shale"}}}, False),
        ({"seed": 1}, False),
    ],
)
def test_the_model_id_changes_only_with_what_shapes_the_model(folder, changes, is_same):
    def model_id(**settings):
        config = load_config(quick_config(folder, models=["extra_trees"], **settings))
        return Fields(config, store_of(config)).by_name["A"].wanted_id

    assert (model_id(**changes) == model_id()) == is_same


def test_a_resistivity_that_the_user_adds_is_taken_as_a_logarithm(tmp_path, client):
    for name in ("W1", "W2"):
        well = synthetic_well(name, 200).rename(columns={"RDEEP": "RFAR"})
        well.to_csv(tmp_path / f"{name}.csv", index=False)
    settings = {"inputs": [{"path": "*.csv", "label": "lithology", "field": "A"}]}
    settings |= {"curves": ["GR", "RFAR"], "catalogue": {"RFAR": {"unit": "ohmm"}}}
    path = quick_config(tmp_path, models=["extra_trees"], **settings)
    run_config(path, client, ["ingest", "train"])
    (stored,) = tmp_path.glob("out/models/*/*/model.json")
    assert '"logarithmic": ["RFAR"]' in stored.read_text()
    assert [is_logarithmic(name, {}) for name in ("LLD", "RXO", "GR")] == [True, True, False]


def test_wells_that_are_not_kept_whole_still_count_in_the_accuracy(tmp_path, client):
    write_wells(tmp_path, labelled=8, unlabelled=0, samples=300)

    def scores(most):
        settings = {"models": ["extra_trees"], "validation": {"max_samples": most}}
        settings["features"] = {"smoothing": [0], "balance": [0], "neighbours": 0}  # less chance
        config = load_config(quick_config(tmp_path, **settings))
        return train_model(cross_validation_of(config), config).summary["held_out"]

    run_config(quick_config(tmp_path), client, ["ingest"])
    for name in {f"A{number}" for number in range(1, 9)} - scores(100)["wells"].keys():
        well = synthetic_well(name, 300)
        well.loc[::2, "lithology"] = well["lithology"].to_numpy()[::-2]  # no model gets these
        write_las(tmp_path / f"labelled/{name}.las", well, name, "A")
    run_config(quick_config(tmp_path), client, ["ingest"])
    few, every = scores(100), scores(10_000)
    assert (len(few["wells"]), len(every["wells"])) == (3, 8)
    assert few["accuracy"] == pytest.approx(every["accuracy"], abs=0.05)
    assert few["accuracy"] < np.mean([w["accuracy"] for w in few["wells"].values()]) - 0.1


def test_a_draw_of_samples_is_credited_with_what_smoothing_gains():
    curves = ["GR", "RHOB"]
    stored = stored_wells({f"W{n}": synthetic_well(f"W{n}", 1500) for n in range(30)}, curves)

    def accuracy(most, smoothing):
        settings = Learning(
            curves=curves,
            models=["extra_trees"],
            features={"smoothing": [smoothing], "balance": [0], "neighbours": 0},
            outliers={"neighbors": [5], "contamination": [0], "max_reference": 500},
            validation={"max_samples": most, "folds": 3},
            search={"max_samples": 1000, "extra_trees": {"n_estimators": 3, "max_features": 0.15}},
        )
        cv = CrossValidation.of(Tasks(), load_training_set(Tasks(), *stored, settings), settings)
        return train_model(cv, settings).summary["held_out"]["accuracy"]

    in_full, drawn = (accuracy(most, 1) - accuracy(most, 0) for most in (10**6, 12_000))
    assert in_full > 0.02
    assert drawn == pytest.approx(in_full, abs=0.006)


def test_rare_classes_are_favoured_only_where_that_costs_little(folder):
    def trained(odds):
        settings = {"models": ["extra_trees"], "features": {"rare_odds": odds}}
        config = load_config(quick_config(folder, **settings))
        return train_model(cross_validation_of(config), config).summary

    slight, costly = trained(1.01), trained(10)
    assert [each["chosen"]["blend"]["rare_odds"] for each in (slight, costly)] == [1.01, 1]
