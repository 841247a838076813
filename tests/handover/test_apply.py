import subprocess
import sys

import lasio
import pandas as pd
import pytest

import lithodask
from lithodask.errors import ConfigError, InputError
from lithodask.store.predictions import PREDICTION_SCHEMA
from lithodask.synthetic import synthetic_well, write_las
from tests.handover.conftest import NEW, as_delivered


def reasons(outcome):
    return "\n".join(f"{problem.subject}: {problem.reason}" for problem in outcome.problems)


@pytest.fixture(scope="module")
def model(plain_file):
    return lithodask.load_model(plain_file)


@pytest.mark.parametrize("well", [NEW, "W1"])
def test_apply_gives_the_stores_rows(config, whole_file, tables, tmp_path, well):
    outcome = lithodask.apply(whole_file, config.parent / f"logs/{well}.csv", tmp_path, **tables)
    assert outcome.files == [str(tmp_path / f"{well}.parquet")]
    assert not any(problem.left_out for problem in outcome.problems)
    answers = pd.read_parquet(outcome.files[0])
    assert list(answers) == PREDICTION_SCHEMA.names
    stored = pd.read_parquet(config.parent / "out/predictions", filters=[("well", "=", well)])
    pd.testing.assert_frame_equal(
        answers.drop(columns="field"), stored.drop(columns="field"), check_exact=True
    )


def test_a_training_well_too_short_to_know_by_its_logs_is_not_its_own_neighbour(
    config, whole_file, tmp_path
):
    pd.read_csv(config.parent / "logs/W1.csv").head(60).to_csv(tmp_path / "W1.csv", index=False)
    (file,) = lithodask.apply(whole_file, tmp_path / "W1.csv", tmp_path / "to").files
    in_process = lithodask.load_model(whole_file).predict(tmp_path / "W1.csv")
    for answers in (pd.read_parquet(file), in_process):
        nearest = dict(answers.neighbour_depths.iloc[0])
        assert len(nearest) == 3 and "W1" not in nearest


def test_the_command_needs_no_cluster_and_says_what_is_missing(plain_file, tmp_path):
    well = synthetic_well("X", 200).drop(columns=["lithology", "DT"])
    write_las(tmp_path / "x.las", well, "X 1", "South")
    (tmp_path / "empty.las").touch()
    arguments = ["apply", plain_file, "x.las", "empty.las", "--to", "to", "--format", "las"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "lithodask", *arguments],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3, done.stderr
    for said in (
        "no DT",
        "no formation tops",
        "(longitude and latitude)",
        "empty.las: it is empty",
    ):
        assert said in done.stderr
    assert not any(f" {name}\n" in done.stderr for name in ("distributed", "sklearn", "lightgbm"))
    assert {path.name for path in tmp_path.iterdir()} == {"x.las", "empty.las", "to"}
    assert lasio.read(tmp_path / "to/South_X_1.las").df().LITH_PRED.notna().all()


def test_carried_settings_never_overrule_a_file_or_its_user(plain_file, tmp_path):
    well = synthetic_well("X", 100).drop(columns="lithology")
    well.rename(columns={"depth": "Tiefe (m)"}).to_csv(tmp_path / "stated.csv", index=False)
    well.to_csv(tmp_path / "usual.csv", index=False)
    as_delivered(well).to_csv(tmp_path / "bare.csv", index=False)
    outcome = lithodask.apply(plain_file, tmp_path, tmp_path / "to")
    assert len(outcome.files) == 3 and reasons(outcome).count("Tiefe is read in ft") == 1
    assert reasons(lithodask.apply(plain_file, tmp_path, tmp_path / "to")) == reasons(outcome)
    for file in outcome.files:
        assert [*pd.read_parquet(file).depth] == pytest.approx([*well.depth], abs=0.01)
    told = lithodask.apply(plain_file, tmp_path / "bare.csv", tmp_path / "m", units={"Tiefe": "m"})
    assert [*pd.read_parquet(told.files[0]).depth] == [*as_delivered(well).Tiefe]


def test_a_wells_files_are_joined_and_a_users_file_is_kept(plain_file, model, tmp_path):
    well = synthetic_well("X", 200).drop(columns="lithology")
    write_las(tmp_path / "in/a.las", well[["depth", "GR", "CALI"]], "X", "")
    write_las(tmp_path / "in/b.las", well.drop(columns=["GR", "CALI"]), "X", "")
    (file,) = lithodask.apply(plain_file, tmp_path / "in", tmp_path / "to").files
    assert [*pd.read_parquet(file).confidence] == [*model.predict(well).confidence]
    (tmp_path / "to/X.parquet").write_text("mine")
    outcome = lithodask.apply(plain_file, tmp_path / "in", tmp_path / "to")
    assert "not overwritten" in reasons(outcome) and not outcome.files


def test_bad_usage_is_refused_before_any_work(config, plain_file, tmp_path):
    logs = config.parent / f"logs/{NEW}.csv"
    faults = {
        "did you mean 'units'": {"unit": {"Tiefe": "m"}},
        "is for the format las": {"probabilities": True},
        "no format 'csv'": {"format": "csv"},
    }
    for message, options in faults.items():
        with pytest.raises(ConfigError, match=message):
            lithodask.apply(plain_file, logs, tmp_path, **options)
    with pytest.raises(ConfigError, match="the model comes first"):
        lithodask.apply(logs, plain_file, tmp_path)
    with pytest.raises(InputError, match="no file of logs"):
        lithodask.apply(plain_file, tmp_path / "none.las", tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_lasio_file_gives_its_units_and_header(model, tmp_path):
    well = synthetic_well("X", 200).drop(columns="lithology")
    write_las(tmp_path / "x.las", well.assign(depth=well.depth.round(1) + well.index), "X", "")
    text = (tmp_path / "x.las").read_text().replace("T.m ", "T.ft ")
    (tmp_path / "x.las").write_text(text.replace("FLD.", "LATI. 60.02 :\nLONG. 5.8 :\nFLD."))
    las = lasio.read(tmp_path / "x.las")
    answers = model.predict(las)
    assert answers.index.equals(las.df().index)
    assert answers.reset_index(drop=True).equals(
        model.predict(tmp_path / "x.las").reset_index(drop=True)
    )
    assert not answers.confidence.equals(model.predict(las.df()).confidence)


def test_a_welly_well_is_read_as_its_file_is(model, tmp_path):
    welly = pytest.importorskip("welly")
    write_las(tmp_path / "x.las", synthetic_well("X", 200).drop(columns="lithology"), "X", "")
    text = (tmp_path / "x.las").read_text().replace("T.m ", "T.ft ")
    (tmp_path / "x.las").write_text(text.replace("FLD.", "LATI. 60.02 :\nLONG. 5.8 :\nFLD."))
    answers = model.predict(welly.Well.from_las(str(tmp_path / "x.las"), index="existing"))
    assert [*answers.confidence] == [*model.predict(tmp_path / "x.las").confidence]


def test_tops_are_taken_in_any_form_and_their_lack_is_told(config, model, tables):
    frame, tops = pd.read_csv(config.parent / f"logs/{NEW}.csv"), pd.read_csv(tables["tops"])
    own = tops[tops.well == NEW]
    expected = model.predict(frame, tops=tables["tops"], well=NEW)
    for given in (own, own.drop(columns="well"), dict(zip(own.formation, own.top, strict=True))):
        assert model.predict(frame, tops=given).equals(expected)
    without = model.predict(frame)
    assert not without.equals(expected)
    assert ["no formation tops" in str(a.attrs["notes"]) for a in (without, expected)] == [1, 0]
    assert "knows none of its" in str(model.predict(frame, tops={"Other": 0}).attrs["notes"])
    with pytest.raises(InputError, match="give its name as `well`"):
        model.predict(frame, tops=tops)
    with pytest.raises(InputError, match="none of them is W1"):
        model.predict(config.parent / "logs/W1.csv", tops=own)
