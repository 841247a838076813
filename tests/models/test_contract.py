"""What every kind of model must do, and that a new kind is one file and one line."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import lithodask
from lithodask.models import KINDS
from lithodask.models.base import FitOptions, Wells
from lithodask.store.array_files import split_arrays, with_arrays
from lithodask.training.cross_validation import CrossValidation, Removal
from lithodask.training.train import best_parameters, tune
from tests.support import QUICK, predictions, quick_config, write_wells

OPTIONS = FitOptions(["sand", "sand", "mud", "coal", "never seen"], seed=0)


def wells_of(seed, count=900):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(count, 4)).astype(np.float32)
    label = (features[:, 0] > 0) + 2 * (features[:, 1] > 0)
    features[rng.random(features.shape) < 0.02] = np.nan
    return Wells.of(features, label=label, well=np.arange(count) * 3 // count)


@pytest.fixture(scope="module", params=KINDS)
def fit(request):
    kind, wells = KINDS[request.param], wells_of(0)
    settings = kind.Settings(**QUICK["search"].get(kind.name, {}))
    cv = CrossValidation.of_arrays(wells.features, wells.label, wells.well, 3, 0)
    cv = replace(cv, classes=replace(cv.classes, groups=OPTIONS.groups))
    chosen = best_parameters(tune(cv, kind, settings, Removal()))
    return lambda wells=wells: kind.fit(wells, settings, chosen, OPTIONS)


def test_it_learns_and_gives_no_weight_to_a_class_it_never_saw(fit):
    new = wells_of(1)
    found = fit().predict(replace(new, label=new.label * 0 - 1))
    assert (found.answer == new.label).mean() > 0.8
    assert found.probabilities.shape == (len(new), 5)
    np.testing.assert_allclose(found.probabilities.sum(axis=1), 1, atol=1e-4)
    assert found.probabilities[:, 4].max() < 1e-3


def test_it_is_seeded_and_answers_a_well_the_same_beside_others(fit):
    new = wells_of(1)
    together, alone = fit().predict(new), fit().predict(new[new.well == 1])
    np.testing.assert_allclose(
        alone.probabilities, together.probabilities[new.well == 1], atol=1e-4
    )


def test_it_takes_no_samples_and_a_fold_of_one_class(fit):
    wells = wells_of(0)
    assert fit().predict(wells[:0]).probabilities.shape == (0, 5)
    assert set(fit(wells[wells.label == 2]).predict(wells).answer) == {2}


def test_its_stored_form_is_json_and_arrays_and_answers_the_same(fit):
    model, new = fit(), wells_of(1)
    plain, arrays = split_arrays(model.save())
    assert not any(array.dtype.hasobject for array in arrays.values())
    loaded = type(model).load(with_arrays(json.loads(json.dumps(plain)), arrays))
    np.testing.assert_array_equal(
        loaded.predict(new).probabilities, model.predict(new).probabilities
    )


def test_a_toy_model_is_one_file_and_one_line(tmp_path):
    package = tmp_path / "site/lithodask"
    shutil.copytree(Path(lithodask.__file__).parent, package)
    shutil.copy(Path(__file__).with_name("toy_model.py"), package / "models/centroids.py")
    listing = package / "models/__init__.py"
    line = "from lithodask.models.centroids import Centroids; _KINDS.append(Centroids)\n"
    listing.write_text(listing.read_text().replace("\nKINDS =", f"\n{line}KINDS ="))
    write_wells(tmp_path)
    config = quick_config(
        tmp_path,
        models=["centroids"],
        search={"centroids": {"sharpness": [0.5, 5]}},
        sweep={"models": ["lithodask"], "parameters": {"centroids.sharpness": [1, 2]}},
        cluster={"workers": 1},
    )
    for command in ("run", "sweep"):
        done = subprocess.run(
            [sys.executable, "-m", "lithodask", command, config],
            cwd=package.parent,
            env={**os.environ, "PYTHONPATH": str(package.parent)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert "sharpness=" in done.stdout
    rows = predictions(tmp_path / "out").dropna(subset="label")
    assert (rows["held_out"] == rows["label"]).mean() > 0.5
    assert [name for name, _ in rows["answers"].iloc[0]] == ["centroids"]
