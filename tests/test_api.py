import re
import subprocess
import sys
from pathlib import Path

import dask.dataframe as dd
import duckdb
import lasio
import numpy as np
import pandas as pd
import pytest

import lithodask
from lithodask.errors import ConfigError, InputError
from lithodask.store.predictions import PREDICTION_SCHEMA
from lithodask.store.wells import well_schema
from lithodask.synthetic import synthetic_well
from tests.report.project import FORMULA, MARKUP, trained
from tests.support import QUICK, write_wells

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(scope="module")
def config(tmp_path_factory, client):
    return trained(tmp_path_factory, client)


@pytest.fixture(scope="module")
def model(config):
    return lithodask.load_model(config, "A")


def assert_as_stored(answers, config, well):
    stored = lithodask.read_predictions(config, wells=well, columns=list(answers.columns))
    pd.testing.assert_frame_equal(answers.reset_index(drop=True), stored, check_exact=True)


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, lithodask; assert not {'numpy', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("name", lithodask.__all__)
def test_every_public_name_loads(name):
    assert getattr(lithodask, name).__name__ == name


def test_a_script_needs_no_main_guard(tmp_path):
    write_wells(tmp_path, samples=30)
    settings = QUICK | {"cluster": {"workers": 1}}
    script = f"import lithodask\nprint(lithodask.run({settings}, stages='ingest').fields[0].wells)"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout.split()) == (0, [b"4"]), done.stderr


def test_a_run_on_the_users_client_leaves_it_running(tmp_path, client, monkeypatch):
    write_wells(tmp_path, samples=30)
    monkeypatch.chdir(tmp_path)
    outcome = lithodask.run(QUICK, client=client, stages=["report", "ingest"])
    assert outcome.counts["wells_written"] == 4 and (tmp_path / "out/report/index.html").exists()
    assert client.submit(abs, -1).result() == 1


@pytest.mark.parametrize("read", [lithodask.read_wells, lithodask.read_predictions])
def test_a_lazy_frame_equals_the_plain_one(config, read):
    plain, lazy = read(config, fields="A"), read(config, fields="A", lazy=True)
    assert lazy.npartitions == plain.well.nunique() == 7
    computed = lazy.compute(scheduler="sync").reset_index(drop=True)
    assert computed.to_json() == plain.to_json()
    assert list(read(config, wells=["A1"], columns=["depth", "well"], lazy=True)) == [
        "depth",
        "well",
    ]


@pytest.mark.parametrize("asked", [{"wells": "A11"}, {"fields": "Borower"}, {"columns": "RHO"}])
def test_an_unknown_name_gets_a_suggestion(config, asked):
    with pytest.raises(ConfigError, match="did you mean"):
        lithodask.read_wells(config, **asked)


def test_pandas_dask_and_duckdb_read_the_store_with_no_options(config):
    store = config.parent / "out"
    readers = [
        pd.read_parquet,
        lambda folder: dd.read_parquet(folder).compute(scheduler="sync"),
        lambda folder: duckdb.sql("from read_parquet($1)", params=[f"{folder}/*/*.parquet"]).df(),
    ]
    wells, predictions = lithodask.read_wells(config), lithodask.read_predictions(config)
    expected = predictions[predictions.well == "A4"].iloc[0]
    for read in readers:
        logs, answers = read(store / "wells"), read(store / "predictions")
        assert (logs.shape, answers.shape) == (wells.shape, predictions.shape)
        row = answers[answers.well == "A4"].sort_values("depth").iloc[0]
        assert dict(row.answers) == dict(expected.answers)
        assert dict(row.probabilities) == pytest.approx(dict(expected.probabilities))


def test_a_frame_gets_the_answers_that_its_file_got(config, model):
    frame = lasio.read(config.parent / "new" / "A4.las").df()
    answers = model.predict(frame)
    assert answers.index.equals(frame.index)
    assert_as_stored(answers, config, "A4")
    assert_as_stored(model.predict(pd.read_csv(config.parent / "new/feet.csv")), config, FORMULA)


@pytest.mark.parametrize("well", ["A1", MARKUP, "intervals"])
def test_a_stored_well_gets_its_stored_answers(config, model, well):
    assert_as_stored(model.predict(lithodask.read_wells(config, wells=well)), config, well)


@pytest.mark.parametrize(("file", "well"), [("A4.las", "A4"), ("feet.csv", FORMULA)])
def test_a_path_is_read_as_a_file(config, model, file, well):
    answers = model.predict(str(config.parent / "new" / file))
    assert_as_stored(answers, config, well)
    assert [*answers.index] == [*lithodask.read_wells(config, wells=well).depth]


def test_what_is_no_single_well_is_refused(config, model, tmp_path):
    lithodask.read_wells(config, wells=["A1", "A2"]).to_csv(tmp_path / "two.csv", index=False)
    faults = {"two.csv": "must hold one well", "none.las": "cannot read", ".": "cannot read"}
    for name, message in faults.items():
        with pytest.raises(InputError, match=message):
            model.predict(tmp_path / name)
    with pytest.raises(InputError, match="DataFrame or a file's path"):
        model.predict(np.zeros((3, 3)))


def test_rows_keep_their_order_and_units_are_converted(config, model):
    frame = synthetic_well("A4", 500).rename(columns={"RHOB": "mine"})
    frame = frame.assign(mine=frame.mine * 1000).reindex(np.arange(500, -1, -1))
    answers = model.predict(frame, units={"mine": "kg/m3"}, columns={"RHOB": "mine"})
    assert pd.isna(answers.lithology[500])
    assert_as_stored(answers.sort_index()[["lithology"]].head(500), config, "A4")


def test_formations_and_coordinates_reach_the_model(tmp_path, client):
    wells = {f"W{n}": synthetic_well(f"W{n}", 150).assign(east=n, north=-n) for n in range(4)}
    del wells["W1"]["lithology"]
    tops = []
    for name, well in wells.items():
        well.to_csv(tmp_path / f"{name}.csv", index=False)
        well["formation"] = np.where(well.index < 70, "Upper", "Lower")
        tops += [(name, well.formation[row], well.depth[row]) for row in (0, 70)]
    pd.DataFrame(tops, columns=["well", "formation", "top"]).to_csv(tmp_path / "t.csv", index=False)
    config = QUICK | {
        "store": tmp_path / "out",
        "inputs": {"path": tmp_path / "W*.csv", "label": "lithology"},
        "tops": {"path": tmp_path / "t.csv"},
        "features": {"coordinates": ["east", "north"]},
        "models": ["extra_trees"],
    }
    lithodask.run(config, client=client)
    model = lithodask.load_model(config)
    answers = model.predict(wells["W1"])
    assert_as_stored(answers, config, "W1")
    assert_as_stored(model.predict(lithodask.read_wells(config, wells="W1")), config, "W1")
    for columns in (["formation"], ["east", "north"]):
        assert not model.predict(wells["W1"].drop(columns=columns)).equals(answers), columns


def test_a_frame_of_several_wells_is_refused(config, model):
    with pytest.raises(InputError, match="one well"):
        model.predict(lithodask.read_wells(config, wells=["A1", "A2"]))


def test_a_field_gives_the_model_that_predicts_it(config, model):
    assert lithodask.load_model(config, "Borrower").model_id == model.model_id
    with pytest.raises(ConfigError, match="name the field"):
        lithodask.load_model(config)
    with pytest.raises(lithodask.LithodaskError, match="no labels"):
        lithodask.load_model(config, "Unlabelled")


def test_a_plot_stands_alone(config, tmp_path):
    plot = lithodask.plot_well(config, MARKUP)
    plot.save(tmp_path / "well.html")
    saved = (tmp_path / "well.html").read_text(encoding="utf-8")
    assert "function paintCurves" in saved and "<script src" not in saved and "<img" not in saved
    assert plot._repr_html_().count("<") == 2


def test_the_docs_name_every_column():
    named = set(re.findall(r"`(\w+)`", (DOCS / "outputs.md").read_text(encoding="utf-8")))
    assert {*PREDICTION_SCHEMA.names, *well_schema([]).names} <= named
