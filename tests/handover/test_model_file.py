import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lithodask
from lithodask.errors import ConfigError, DamagedFileError
from lithodask.store.model_archive import ModelArchive, archive_bytes
from lithodask.synthetic import synthetic_well
from tests.handover.conftest import NEW, as_delivered
from tests.support import predictions, quick_config, run_config, write_wells


def arrays_in(file):
    with zipfile.ZipFile(file) as archive:
        parts = [name for name in archive.namelist() if name.endswith(".npz")]
        return {
            f"{part}/{name}": array
            for part in parts
            for name, array in np.load(io.BytesIO(archive.read(part))).items()
        }


def test_only_the_file_with_samples_holds_any(plain_file, whole_file):
    def samples(file):
        of_samples = ("samples.npz", "held_out.npz", "model.npz/members/svm")
        arrays = arrays_in(file)
        return {n for n, array in arrays.items() if n.startswith(of_samples) and array.size}

    expected = {"samples.npz/reference", "model.npz/members/svm/vectors", "held_out.npz/answer"}
    assert expected | {"samples.npz/neighbours/wells/0/shares"} <= samples(whole_file)
    assert not samples(plain_file)
    trees = ("model.npz/members/extra_trees", "model.npz/members/boosted_trees")
    others = [a for name, a in arrays_in(plain_file).items() if not name.startswith(trees)]
    assert max(array.size for array in others) < 100  # a value for each feature at most


def test_a_file_holds_no_path(config, whole_file):
    assert config.parent.name not in json.dumps(ModelArchive(str(whole_file)).card)


@pytest.mark.parametrize("well", [NEW, "W1"])
def test_with_samples_it_gives_exactly_the_stores_answers(config, whole_file, tables, well):
    answers = lithodask.load_model(whole_file).predict(config.parent / f"logs/{well}.csv", **tables)
    stored = lithodask.read_predictions(config, wells=well, columns=list(answers.columns))
    pd.testing.assert_frame_equal(answers.reset_index(drop=True), stored, check_exact=True)


def test_each_card_states_its_own_files_accuracy(config, plain_file, whole_file):
    stored = lithodask.load_model(config).card
    plain, whole = (lithodask.load_model(file).card for file in (plain_file, whole_file))
    assert whole["held_out"] == stored["held_out"]
    assert plain["held_out"] == stored["without_samples"]["held_out"]
    assert plain["held_out"]["confusion"] != stored["held_out"]["confusion"]
    assert plain["held_out"]["samples"] == stored["held_out"]["samples"]
    assert (plain["with_samples"], plain["uses"]["neighbours"]) == (False, 0)


def test_without_samples_it_answers_about_as_well_as_its_card_says(plain_file):
    model, right = lithodask.load_model(plain_file), []
    for number in range(8):
        well = synthetic_well(f"blind {number}", 400)
        answers = model.predict(as_delivered(well).drop(columns="lithology"))
        right += [*(answers.lithology == well.lithology)]
    assert np.mean(right) == pytest.approx(model.card["held_out"]["accuracy"], abs=0.1)
    assert answers.lof.isna().all() and not answers.outlier.any()


def test_without_samples_it_still_knows_logs_unlike_its_own(plain_file):
    model, well = lithodask.load_model(plain_file), synthetic_well("hot", 200)
    assert not model.predict(well).outside_training.any()
    assert model.predict(well.assign(GR=well.GR + 120)).outside_training.all()


def test_a_second_export_leaves_the_file_alone(config, plain_file):
    before = plain_file.stat().st_mtime_ns
    exported = lithodask.export(config, plain_file.parent, format="model")
    assert [model.file for model in exported.models] == exported.files == [str(plain_file)]
    assert plain_file.stat().st_mtime_ns == before


def test_an_svm_is_handed_over_only_with_its_samples(tmp_path, client):
    write_wells(tmp_path, samples=120)
    config = quick_config(tmp_path, models=["svm"])
    run_config(config, client, ["ingest", "train"])
    refused = lithodask.export(config, tmp_path / "to", format="model")
    assert not refused.files and refused.problems[0].left_out
    assert "--with-samples" in refused.problems[0].reason
    assert lithodask.export(config, tmp_path / "to", format="model", with_samples=True).files
    again = lithodask.export(config, tmp_path / "to", format="model")
    assert any("earlier export" in one.reason and one.left_out for one in again.problems)


@pytest.mark.parametrize("with_samples", [False, True])
def test_a_model_of_format_1_is_handed_over(tmp_path, with_samples):
    shutil.copytree(Path(__file__).parents[1] / "stored/format-1", tmp_path, dirs_exist_ok=True)
    config = tmp_path / "lithodask.yaml"
    (file,) = lithodask.export(
        config, tmp_path / "to", format="model", with_samples=with_samples
    ).files
    answers = lithodask.load_model(file).predict(lithodask.read_wells(config, wells="A4"))
    stored = predictions(tmp_path / "out").query("well == 'A4'")
    assert (answers.lithology.to_numpy() == stored.lithology.to_numpy()).mean() > 0.99
    assert answers.lof.notna().any() == with_samples
    assert ("svm" in dict(answers.answers.iloc[-1])) == with_samples


def rewritten(source, target, change_arrays=lambda arrays: None, **card):
    """With checksums that hold."""
    archive = ModelArchive(str(source))
    files = archive.files()
    arrays = dict(np.load(io.BytesIO(files["model.npz"])))
    change_arrays(arrays)
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    target.write_bytes(archive_bytes(files | {"model.npz": buffer.getvalue()}, archive.card | card))
    return target


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_in_a_file_is_never_loaded(plain_file, tmp_path):
    pickled = np.array([Touch(tmp_path / "ran")])
    file = rewritten(plain_file, tmp_path / "m.lithodask", lambda a: a.update(class_shares=pickled))
    with pytest.raises(DamagedFileError):
        lithodask.load_model(file)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("sizes", lambda sizes: sizes + np.uint32(2)),
        ("sizes", lambda sizes: np.sort(sizes)[::-1].copy()),
        ("splits", lambda splits: splits[::-1].copy()),
        ("thresholds", lambda thresholds: thresholds[:-1]),
        ("leaf_values", lambda values: values[:-1]),
    ],
)
def test_trees_that_would_be_walked_out_of_bounds_are_refused(plain_file, tmp_path, name, change):
    key = f"members/extra_trees/forests/0/{name}"
    file = rewritten(
        plain_file, tmp_path / "m.lithodask", lambda a: a.update({key: change(a[key])})
    )
    with pytest.raises(DamagedFileError, match="do not hold together"):
        lithodask.load_model(file)


def test_a_file_that_is_not_whole_is_refused_by_name(plain_file, tmp_path):
    data = plain_file.read_bytes()
    middle = len(data) // 2
    (tmp_path / "cut.lithodask").write_bytes(data[:middle])
    (tmp_path / "flipped.lithodask").write_bytes(data[:middle] + b"12345" + data[middle + 5 :])
    rewritten(plain_file, tmp_path / "path.lithodask", model_id="../../elsewhere")
    rewritten(plain_file, tmp_path / "newer.lithodask", format=99)
    faults = {"cut": "damaged", "flipped": "damaged", "path": "damaged", "newer": "upgrade"}
    for name, message in (faults | {"absent": "No such file"}).items():
        with pytest.raises(ConfigError, match=f"{name}.lithodask.*{message}"):
            lithodask.load_model(tmp_path / f"{name}.lithodask")
