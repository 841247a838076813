"""What a scheduled run does with bad labels, worse models and models from elsewhere."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import lithodask
from lithodask.cli.commands import app
from lithodask.commands.models import list_models
from lithodask.commands.status import status
from lithodask.config.load import load_config
from lithodask.errors import ConfigError
from lithodask.job import Job
from lithodask.synthetic import synthetic_well, write_las
from tests.support import predictions, quick_config, run_config, write_well, write_wells

LIGHT = {"models": ["extra_trees"], "outliers": {"contamination": [0]}}
HALITE = {"GR": 5, "RHOB": 1.95, "NPHI": -0.02, "DT": 63, "RDEEP": 900, "RMED": 900}
SWAP = {"Shale": "Fine sandstone", "Fine sandstone": "Shale"}
SWAP |= {"Siltstone": "Limestone", "Limestone": "Siltstone"}


class Site:
    def __init__(self, folder, client):
        self.folder, self.client, self.store = folder, client, folder / "out"

    def config(self, **settings):
        return quick_config(self.folder, **{**LIGHT, **settings})

    def run(self, **settings):
        self.outcome = run_config(self.config(**settings), self.client)
        return [f"{p.subject}: {p.reason}" for p in self.outcome.problems if p.left_out]

    def notes(self):
        return "\n".join(p.reason for p in self.outcome.problems if not p.left_out)

    def cli(self, command, *arguments):
        return CliRunner().invoke(app, [command, str(self.folder / "lithodask.yaml"), *arguments])

    def add(self, name, change=lambda well: well, field="A"):
        write_las(
            self.folder / f"labelled/{name}.las", change(synthetic_well(name, 500)), name, field
        )

    def states(self):
        models = list_models(Job(load_config(self.folder / "lithodask.yaml")))
        return [model.state for model in models]

    def pages(self):
        return {path: path.read_text() for path in self.store.glob("report/**/*.html")}


def relabelled(names):
    return lambda well: well.assign(lithology=well["lithology"].replace(names))


@pytest.fixture(scope="module")
def trained(tmp_path_factory, client):
    site = Site(tmp_path_factory.mktemp("trained"), client)
    write_wells(site.folder, labelled=4)
    assert site.run() == []
    site.expected = predictions(site.store)
    return site


@pytest.fixture
def site(trained, tmp_path):
    shutil.copytree(trained.folder, tmp_path, dirs_exist_ok=True)
    copy = Site(tmp_path, trained.client)
    copy.expected = trained.expected
    copy.run()
    return copy


def assert_answers_kept(site, columns=slice(None)):
    rows = predictions(site.store)
    rows = rows[rows["well"].isin(site.expected["well"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(rows.loc[:, columns], site.expected.loc[:, columns])


@pytest.mark.parametrize("is_new_store", [False, True])
def test_a_well_with_swapped_labels_is_named_and_changes_no_other_answer(site, is_new_store):
    site.add("A0", relabelled(SWAP))
    if is_new_store:
        shutil.rmtree(site.store)
    for _ in range(2):
        (problem,) = site.run()
        assert problem.startswith("well A0 of field A: its labels contradict")
        assert_answers_kept(site)
    assert not predictions(site.store).query("well == 'A0'")["in_training"].any()
    assert site.run(exclude=["A0"]) == []
    assert_answers_kept(site)
    assert site.run(trust=["A0"]) == []
    assert predictions(site.store).query("well == 'A0'")["in_training"].all()


@pytest.mark.parametrize(
    "change",
    [
        lambda well: well.assign(GR=well["GR"] + 90, RHOB=well["RHOB"] - 0.2),
        lambda well: well.assign(lithology="Halite", **(well[[*HALITE]] / 20 + pd.Series(HALITE))),
        lambda well: well.assign(lithology=well["lithology"].where(well["lithology"] == "Shale")),
    ],
    ids=["other tools", "other rock", "one class"],
)
def test_a_well_that_is_only_different_stays(site, change):
    site.add("A0", change)
    assert not [problem for problem in site.run() if problem.startswith("well")]
    assert site.outcome.fields[0].labelled_wells == 5


def test_a_clearly_worse_model_is_held_back_until_it_is_accepted(site, monkeypatch):
    for name in ("A0", "A6", "A7", "A8"):
        site.add(name, relabelled(SWAP))
    # With half of the wells against the rest, chance decides if the check of labels names one.
    monkeypatch.setattr("lithodask.project.train_field.contradicting_wells", lambda *_: {})
    for _ in range(2):
        problems = site.run()
        assert "`lithodask models CONFIG --accept A`" in problems[-1]
        assert_answers_kept(site)
        shutil.rmtree(site.store / "state")
    assert site.states() == ["held back", "live"]
    assert "held back" in site.cli("models").stdout
    assert site.cli("models", "--accept", "A").exit_code == 0
    assert site.run() == []
    assert site.states() == ["live", ""]
    assert predictions(site.store)["model_id"].ne(site.expected["model_id"][0]).all()
    assert isinstance(site.cli("models", "--accept", "A").exception, ConfigError)
    site.config(fields={"A": {"model_id": site.expected["model_id"][0]}})
    listed = json.loads(site.cli("models", "--json").stdout)
    assert [(model["wells"], model["state"]) for model in listed] == [(8, ""), (4, "pinned")]


def test_a_worse_model_that_a_setting_asks_for_goes_live(site):
    site.add("A0")
    assert site.run(curves=["GR", "CALI"], fields={"A": {"curves": ["GR"]}}) == []
    assert site.states() == ["live", ""]


@pytest.mark.parametrize(
    "names",
    [
        {"Shale": "1", "Siltstone": "2", "Limestone": "3", "Coal": "4"}
        | {"Fine sandstone": "5", "Coarse sandstone": "6"},
        {"Shale": "SH", "Siltstone": "SI", "Limestone": "LS", "Coal": "C"}
        | {"Fine sandstone": "FS", "Coarse sandstone": "CS"},
    ],
    ids=["numbers", "letters"],
)
def test_two_vocabularies_are_refused_until_renamed(site, names):
    site.add("A0", relabelled(names))
    (problem,) = site.run()
    assert "lithology.rename" in problem
    assert "(in A0)" in problem
    assert_answers_kept(site)
    assert site.run(lithology={"rename": {code: name for name, code in names.items()}}) == []
    assert set(predictions(site.store)["label"].dropna()) == set(names)


def test_a_borrowed_model_is_scored_and_called_useless_wherever_it_answers(site):
    site.add("B1", relabelled(SWAP), "B")
    assert site.run(fields={"B": {"model_from": "A"}}) == []
    rows, field = predictions(site.store).query("field == 'B'"), site.outcome.fields[1]
    assert field.accuracy == pytest.approx((rows["label"] == rows["lithology"]).mean())
    assert field.accuracy < field.commonest_class_accuracy
    verdict = "no better than always answering the commonest class"
    assert verdict in site.notes()
    assert verdict in site.cli("status").stdout
    called = {path.parent.name[:3] for path, text in site.pages().items() if verdict in text}
    assert called == {"rep", "f-B"}
    assert all(verdict in text for path, text in site.pages().items() if "f-B" in str(path))
    config = site.folder / "lithodask.yaml"
    exported = lithodask.export(config, site.folder / "las", client=site.client)
    assert [Path(f).name[0] for f in exported.files if verdict in Path(f).read_text()] == ["B"]
    assert verdict in lithodask.read_predictions(config).attrs["notes"][0]
    assert lithodask.read_predictions(config, fields="A").attrs["notes"] == []
    answers = lithodask.load_model(config, "B").predict(site.folder / "labelled/B1.las")
    assert verdict in answers.attrs["notes"][0]
    site.run(fields={"B": {"model_from": "A", "lithology": {"rename": SWAP}}})
    assert site.outcome.fields[1].accuracy > 0.7
    assert verdict not in site.notes()


def test_a_pinned_model_is_scored_on_labels_that_came_later(site):
    site.add("A0")
    site.run(fields={"A": {"model_id": site.expected["model_id"][0]}})
    rows, unseen = predictions(site.store).query("well == 'A0'"), site.outcome.fields[0].unseen
    assert (unseen.wells, unseen.samples) == (1, 500)
    assert unseen.accuracy == pytest.approx((rows["label"] == rows["lithology"]).mean())


def test_the_order_of_models_changes_nothing(site):
    found = []
    for models in (["extra_trees", "boosted_trees"], ["boosted_trees", "extra_trees"]):
        shutil.rmtree(site.store)
        site.run(models=models)
        found.append(predictions(site.store))
    pd.testing.assert_frame_equal(*found)


def test_short_codes_that_differ_by_case_are_two_classes(tmp_path, client):
    site = Site(tmp_path, client)
    write_well(tmp_path, "new", labelled=False)
    for name, shale in {"A1": "Siltstone", "A2": "SILTSTONE", "A3": "Siltstone"}.items():
        site.add(name, relabelled({"Shale": "SH", "Fine sandstone": "Sh", "Siltstone": shale}))
    site.run()
    assert {"SH", "Sh"} < set(predictions(site.store)["lithology"])
    assert "one class: SILTSTONE and Siltstone" in site.notes()
    assert "different classes: SH and Sh" in site.notes()
    site.run(lithology={"rename": {"SH": "Shale", "Sh": "Sand"}})
    labels = predictions(site.store).query("well == 'A1'")["label"]
    truth = synthetic_well("A1", 500)["lithology"].replace({"Fine sandstone": "Sand"})
    assert labels.tolist() == truth.tolist()


def test_a_dry_run_refuses_a_lender_that_does_not_exist(site):
    site.run()
    job = Job(load_config(site.config(fields={"A": {"model_from": "Z"}})))
    with pytest.raises(ConfigError, match="there is no field 'Z'"):
        status(job, dry_run=True)


def test_wells_that_keep_an_old_prediction_are_not_called_unpredicted(site):
    write_well(site.folder, "A9", labelled=False)
    (problem,) = site.run(fields={"A": {"model_id": "nope"}})
    assert "Unpredicted wells: A9. Wells that keep an earlier prediction: A1, A2" in problem


def test_a_mended_model_or_prediction_is_told(site):
    for pattern in ("models/*/*/model.npz", "predictions/*/w-A2-*"):
        next(site.store.glob(pattern)).write_bytes(b"junk")
    assert site.run() == []
    assert "is damaged or missing, so it was trained again" in site.notes()
    assert "the files of A2 were damaged or missing" in site.notes()
    assert_answers_kept(site)


def test_the_summary_counts_in_the_singular_and_names_only_models_that_answer(site):
    site.config(models=["extra_trees", "svm"], features={"mix": {"extra_trees": 1}})
    shown = site.cli("train").stdout
    assert "1 field trained" in shown
    assert "extra_trees, coarse" in shown
    assert "sigma" not in shown
