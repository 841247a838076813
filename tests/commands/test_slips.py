"""Plausible slips in a config or an archive change no answer silently."""

import pytest

from lithodask.config.load import load_config
from lithodask.job import store_of
from lithodask.project.advice import advice
from lithodask.project.fields import Fields
from lithodask.synthetic import UNITS, synthetic_well, write_las
from tests.support import predictions, quick_config, run_config, write_wells

CORE = ("ingest", "train", "predict")


@pytest.fixture
def ran(tmp_path, client):
    write_wells(tmp_path, samples=300)
    return lambda **settings: run_config(
        quick_config(tmp_path, models="extra_trees", **settings), client, CORE
    )


def test_a_well_under_two_names_does_not_flatter_the_score(ran, tmp_path):
    before = ran().fields[0]
    write_las(tmp_path / "labelled/copy.las", synthetic_well("A1", 300), "copy", "A")
    outcome = ran()
    assert (outcome.fields[0].model_id, outcome.fields[0].accuracy) == (
        before.model_id,
        before.accuracy,
    )
    assert "copy has the same logs as A1" in outcome.problems[0].reason
    assert predictions(tmp_path / "out").query("well == 'copy'")["in_training"].all()


def test_curves_in_lower_case_give_the_same_answers(ran, tmp_path):
    ran()
    ran(curves=[curve.lower() for curve in UNITS], store="lower")
    upper, lower = (
        predictions(tmp_path / name)[["confidence", "lof"]] for name in ("out", "lower")
    )
    assert upper.equals(lower)


def test_a_curve_that_training_never_had_is_nothing_to_go_on(tmp_path, client):
    for name in "abc":
        write_las(
            tmp_path / f"labelled/{name}.las",
            synthetic_well(name, 300).drop(columns="DT"),
            name,
            "A",
        )
    write_las(tmp_path / "new/d.las", synthetic_well("d", 300)[["depth", "DT"]], "d", "A")
    outcome = run_config(quick_config(tmp_path, models="extra_trees"), client, CORE)
    assert "no labelled well has DT" in outcome.problems[0].reason
    assert predictions(tmp_path / "out").query("well == 'd'")["lithology"].isna().all()


def test_names_that_match_nothing_are_noted(ran):
    lithology = {"rename": {"Shael": "Mud"}, "groups": {"Sandstone": ["Fine sandstne"]}}
    notes = " ".join(
        p.reason for p in ran(lithology=lithology, features={"coordinates": ["X", "Y"]}).problems
    )
    for expected in ("did you mean 'Shale'", "did you mean 'Fine sandstone'", "coordinates X, Y"):
        assert expected in notes


def test_a_pinned_model_is_not_used_without_its_coordinates(ran):
    model_id = ran(features={"coordinates": ["GR", "DT"]}).fields[0].model_id
    (problem,) = ran(fields={"A": {"model_id": model_id}}).problems
    assert problem.left_out
    assert "needs the `coordinates`" in problem.reason


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"features": {"context": False, "smoothing": [1]}}, ["these do nothing: smoothing"]),
        ({"features": {"neighbours": 5}, "validation": {"split": "rows"}}, ["neighbours does no"]),
        ({"features": {"neighbours": 5, "smoothing": [1]}}, []),
        ({"features": {"context": False}, "validation": {"split": "rows"}}, []),
    ],
)
def test_a_setting_that_another_turns_off_is_noted(tmp_path, client, settings, said):
    write_wells(tmp_path, samples=300)
    run_config(path := quick_config(tmp_path, **settings), client, ["ingest"])
    config = load_config(path)
    notes = advice(Fields(config, store_of(config)).by_name["A"], config)
    idle = [note.reason for note in notes if "nothing" in note.reason]
    assert len(idle) == len(said) and all(map(str.__contains__, idle, said))
