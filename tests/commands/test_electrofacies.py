"""Fields with no labels, from the files to the exports."""

import shutil

import lasio
import pandas as pd
import pytest
import yaml
from sklearn.metrics import adjusted_mutual_info_score

import lithodask
from lithodask.commands.init import starter_config
from lithodask.commands.status import status
from lithodask.config.load import load_config
from lithodask.errors import ConfigError
from lithodask.job import Job
from lithodask.synthetic import synthetic_well
from tests.support import predictions, quick_config, write_well, write_wells

STAGES = ["ingest", "train", "predict"]
TREES = {"models": ["extra_trees"], "outliers": {"contamination": [0]}}


@pytest.fixture(scope="module")
def archive(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("archive")
    write_wells(folder, labelled=0, unlabelled=3, samples=1500)
    config = folder / "lithodask.yaml"
    config.write_text(starter_config([str(folder / "new")], str(folder)))
    return folder, lithodask.run(config, client=client)


@pytest.fixture
def folder(archive, tmp_path):
    return shutil.copytree(archive[0], tmp_path / "copy")


@pytest.fixture
def fit(archive):
    return archive[1].fields[0].electrofacies_fit


def config_with(folder, **settings):
    path = folder / "changed.yaml"
    own = yaml.safe_load((folder / "lithodask.yaml").read_text())
    path.write_text(yaml.safe_dump(own | settings))
    return path


def left_out(result):
    return [problem.reason for problem in result.problems if problem.left_out]


def test_a_folder_with_no_labels_goes_from_init_to_electrofacies_of_its_rocks(archive):
    folder, result = archive
    assert result.problems == []
    assert (folder / "out/report/index.html").exists()
    rows = predictions(folder / "out")
    assert rows.lithology.isna().all() and rows.model_id.isna().all()
    truth = pd.concat(synthetic_well(f"A{n}", 1500) for n in (1, 2, 3))
    assert adjusted_mutual_info_score(truth.lithology, rows.electrofacies) > 0.6
    facies = result.fields[0].electrofacies
    gamma = [each.signature["GR"][1] for each in facies]
    assert gamma == sorted(gamma)
    assert "carbonate?" in facies[0].hint and "shale?" in facies[-1].hint
    assert any("coal?" in each.hint for each in facies)
    assert status(Job(load_config(folder / "lithodask.yaml"))).stale == []


def test_they_outlast_new_wells_and_state_until_the_user_refits(folder, fit, client):
    config, before = folder / "lithodask.yaml", predictions(folder / "out")
    write_well(folder, "A4", labelled=False, samples=3000)
    shutil.rmtree(folder / "out/state")
    result = lithodask.run(config, client=client, stages=STAGES)
    after = predictions(folder / "out")
    assert result.fields[0].electrofacies_fit == fit and result.counts["wells_predicted"] == 1
    assert after.electrofacies[: len(before)].equals(before.electrofacies)
    assert after.electrofacies.notna().all()

    named = config_with(folder, electrofacies={"fit": fit, "names": {1: "Limestone"}})
    result = lithodask.run(named, client=client, stages=STAGES, refit_electrofacies="A")
    new = result.fields[0].electrofacies_fit
    (reason,) = left_out(result)
    assert new != fit and f"belong to fit {fit}" in reason and new in reason
    assert predictions(folder / "out").lithology.isna().all()
    with pytest.raises(ConfigError, match="no field 'B'"):
        lithodask.run(config, client=client, stages="train", refit_electrofacies="B")


def test_a_new_count_refits_unless_the_fit_is_named(folder, fit, archive, client):
    same = config_with(folder, electrofacies={"count": len(archive[1].fields[0].electrofacies)})
    assert status(Job(load_config(same)), ["train", "predict"]).stale == []
    named = config_with(folder, electrofacies={"count": 3, "fit": fit, "names": {1: "Limestone"}})
    result = lithodask.run(named, client=client, stages=STAGES)
    assert result.fields[0].electrofacies_fit == fit
    assert "--refit-electrofacies A" in left_out(result)[0]
    lithodask.run(config_with(folder, electrofacies={"count": 3}), client=client, stages=STAGES)
    assert set(predictions(folder / "out").electrofacies) == {"1", "2", "3"}


def test_names_give_a_lithology_that_every_export_marks(folder, fit, client):
    names = {1: "Limestone", 2: "Sand", 3: "sand"}
    config = config_with(
        folder,
        electrofacies={"fit": fit.upper(), "names": names},
        lithology={"net": "Clastic", "groups": {"Clastic": ["Sand"]}},
    )
    assert lithodask.run(config, client=client).problems == []
    rows = predictions(folder / "out")
    expected = rows.electrofacies.map({"1": "Limestone", "2": "Sand", "3": "Sand"})
    assert rows.lithology.fillna("").tolist() == expected.fillna("").tolist()
    assert set(rows.group.dropna()) == {"Limestone", "Clastic"}
    assert set(rows.model_id) == {f"electrofacies-{fit}"} and rows.confidence.isna().all()
    assert set(rows.reason[rows.lithology.isna()]) == {"its electrofacies has no name"}

    for format in ("las", "beds", "zones"):
        exported = lithodask.export(config, folder / "to", format=format, client=client)
        assert left_out(exported) == []
        assert any("not validated" in problem.reason for problem in exported.problems)
    las, own = lasio.read(folder / "to/A_A1.las"), rows[rows.well == "A1"]
    assert las["EFACIES"].tolist() == own.electrofacies.astype(int).tolist()
    assert "not validated" in las.params.WARNING.value and "LITH_CONF" not in las.keys()  # noqa: SIM118
    assert las.params[f"LITH_{las['LITH_PRED'][las['EFACIES'] == 2][0]:.0f}"].value == "Sand"
    assert pd.read_csv(folder / "to/beds.csv").mean_confidence.isna().all()
    zones = pd.read_csv(folder / "to/zones.csv")
    assert zones.warning.str.contains("not validated").all()
    by_facies = zones[["electrofacies: 2", "electrofacies: 3"]].sum(axis=1)
    assert zones.net.tolist() == pytest.approx(by_facies.tolist(), abs=1e-3)


def test_unnamed_electrofacies_are_exported_in_beds_not_speckle(folder, client):
    config = folder / "lithodask.yaml"
    for format in ("las", "beds", "zones"):
        assert left_out(lithodask.export(config, folder / "to", format=format, client=client)) == []
    assert not {"LITH_PRED", "OUTLIER"} & set(lasio.read(folder / "to/A_A1.las").keys())
    beds = pd.read_csv(folder / "to/electrofacies.csv")
    assert beds.thickness.sum() == pytest.approx(4500 * 0.1524, abs=0.01)
    assert beds.thickness.median() > 1


def test_a_damaged_fit_or_a_number_that_it_lacks_is_reported(folder, fit, client):
    config = config_with(folder, electrofacies={"fit": fit, "names": {39: "Sand"}})
    assert "no electrofacies 39" in left_out(lithodask.run(config, client=client, stages=STAGES))[0]
    next(folder.glob("out/models/*/electrofacies.json")).write_text("{}")
    config = folder / "lithodask.yaml"
    assert "is damaged" in left_out(lithodask.run(config, client=client, stages=STAGES))[0]
    result = lithodask.run(config, client=client, stages=STAGES, refit_electrofacies="A")
    assert left_out(result) == [] and result.fields[0].electrofacies_fit == fit


@pytest.mark.parametrize(
    "settings",
    [{"inputs": [{"path": "new", "label": "LITH"}]}, {"electrofacies": False}],
    ids=["labels are asked for", "electrofacies are not"],
)
def test_a_field_with_no_labels_is_otherwise_left_out(folder, client, settings):
    result = lithodask.run(config_with(folder, **settings), client=client, stages=STAGES)
    assert any("it has no labels" in reason for reason in left_out(result))


def test_a_labelled_field_can_ask_and_its_lithology_stays(tmp_path, client):
    write_wells(tmp_path, samples=300)
    write_well(tmp_path, "B1", "B", labelled=False)
    first = lithodask.run(quick_config(tmp_path, **TREES), client=client, stages=STAGES)
    before = predictions(tmp_path / "out")
    assert left_out(first) == []
    assert before.electrofacies.notna().equals(before.field == "B")

    config = quick_config(tmp_path, **TREES, fields={"A": {"electrofacies": {"count": 5}}})
    second = lithodask.run(config, client=client, stages=STAGES)
    after = predictions(tmp_path / "out")
    assert second.counts["fields_trained"] == 0 and after.electrofacies.notna().all()
    assert after.drop(columns="electrofacies").equals(before.drop(columns="electrofacies"))
    table = lithodask.read_electrofacies(config, "A")
    counts = pd.crosstab(after.electrofacies, after.label)
    assert table[[f"labelled: {c}" for c in counts]].values.tolist() == counts.values.tolist()

    lithodask.run(quick_config(tmp_path, **TREES), client=client, stages=STAGES)
    assert predictions(tmp_path / "out").equals(before)


@pytest.mark.parametrize("names", [["Sand"], {"Sand": [1]}, {"1:Sand": None}, {1: "A", "01": "B"}])
def test_names_in_another_form_are_refused_with_an_example(tmp_path, names):
    with pytest.raises(ConfigError, match="1: Sandstone"):
        load_config(quick_config(tmp_path, electrofacies={"fit": "3f9a2c", "names": names}))


@pytest.mark.parametrize("given", [{"names": {1: "Sand"}}, {"fit": "3f9a2c"}, {"count": 1}])
def test_settings_that_cannot_work_are_refused(tmp_path, given):
    with pytest.raises(ConfigError, match="electrofacies"):
        load_config(quick_config(tmp_path, electrofacies=given))
