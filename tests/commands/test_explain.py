import itertools
import json

import numpy as np
import pytest
from typer.testing import CliRunner

import lithodask
from lithodask.cli.commands import app
from lithodask.errors import ConfigError
from lithodask.features.similar import LabelledIntervals
from lithodask.models.pushes import pushes_towards, unsmoothed_probabilities
from lithodask.synthetic import synthetic_well, write_las
from lithodask.wells.logs import WellLogs
from tests.support import logs_of_frame, quick_config, run_config

CURVES = ["GR", "RHOB", "DT"]
STEP = 0.25


def planted(seed):
    """Beds of 5 m. Only GR tells sand from shale, and only RHOB tells coal."""
    rng = np.random.default_rng(seed)
    well = synthetic_well(f"P{seed}", 600)[["depth", *CURVES]]
    rock = rng.permutation(np.tile(["Sand", "Shale", "Coal"], 10)).repeat(20)
    is_hot = np.where(rock == "Coal", rng.integers(0, 2, 30).repeat(20), rock == "Shale")
    return well.assign(
        depth=1000 + STEP * np.arange(600),
        GR=np.where(is_hot, 110, 40) + rng.normal(0, 6, 600),
        RHOB=np.where(rock == "Coal", 1.5, 2.4) + rng.normal(0, 0.03, 600),
        DT=rng.normal(90, 5, 600),
        lithology=rock,
    ).round(3)


def bed_of(well, rock):
    top = float(well.depth[well.lithology == rock].iloc[100])
    return top, top + 5


@pytest.fixture(scope="module")
def project(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("planted")
    for seed in range(4):
        write_las(folder / f"labelled/P{seed}.las", planted(seed), f"P{seed}", "A")
    write_las(folder / "new/again.las", planted(0).drop(columns="lithology"), "again", "B")
    config = quick_config(
        folder,
        curves=CURVES,
        models=["extra_trees"],
        features={"smoothing": [0]},
        search={"extra_trees": {"n_estimators": [30]}},
        fields={"B": {"model_from": "A"}},
    )
    run_config(config, client, ["ingest", "train", "predict"])
    return config


@pytest.mark.parametrize(("rock", "curve"), [("Coal", "RHOB"), ("Sand", "GR"), ("Shale", "GR")])
def test_the_curve_that_tells_a_rock_pushes_most(project, rock, curve):
    top, base = bed_of(planted(1), rock)
    found = lithodask.explain(project, "P1", top, base)
    assert found.lithology == rock and next(iter(found.pushes)) == curve
    assert found.pushes[curve] > 0.2 and abs(found.pushes["DT"]) < 0.01
    stored = lithodask.read_predictions(project, wells="P1").query("@top <= depth < @base")
    mean = np.mean([dict(row)[rock] for row in stored.probabilities])
    assert found.probability == pytest.approx(mean, abs=0.02)
    assert [(one.label, one.well != "P1") for one in found.similar] == [(rock, True)] * 3
    for one in found.similar:
        labels = lithodask.read_wells(project, wells=one.well)
        assert set(labels.label[labels.depth.between(one.top, one.base, "left")]) == {rock}


def test_it_says_what_speaks_against_another_class(project):
    found = lithodask.explain(project, "P1", *bed_of(planted(1), "Shale"), lithology="sand")
    assert (found.lithology, found.share, [*found.pushes][-1]) == ("Sand", 0, "GR")
    assert found.pushes["GR"] < -0.1


def test_a_borrower_is_shown_the_lenders_wells_but_not_its_own_copy(project):
    found = lithodask.explain(project, "again", 1010.1)
    assert {one.well for one in found.similar} == {"P1", "P2", "P3"}


def test_sampled_pushes_are_the_exact_shapley_values(project):
    model = lithodask.load_model(project, "A")._fitted
    features, sources = (
        model.wells(logs_of_frame(planted(9), CURVES))[0].features,
        model.feature_sources(),
    )
    sample, background = features[300:301], features[::38]
    target = int(unsmoothed_probabilities(model, sample).argmax())
    found = pushes_towards(model, sources, sample, background, target)

    def worth(known):
        rows = np.where([{*own} <= {*known} for own in sources], sample, background)
        return unsmoothed_probabilities(model, rows)[:, target].mean()

    orders, exact = [*itertools.permutations(found.by_input)], dict.fromkeys(found.by_input, 0)
    for order in orders:
        for turn, name in enumerate(order):
            exact[name] += (worth(order[: turn + 1]) - worth(order[:turn])) / len(orders)
    assert len(exact) == 5 and found.by_input == pytest.approx(exact, abs=0.02)
    assert found.baseline == pytest.approx(worth([]))


def test_labelled_intervals_end_at_changes_gaps_and_ten_metres():
    depth = np.r_[0:25, 40:43].astype(float)
    label = np.array([0] * 22 + [-1, 1, 1, 1, 1, 1])
    found = LabelledIntervals.of(WellLogs(depth, depth * np.nan, depth), depth[:, None], label)
    assert [*zip(found.top, found.base, strict=True)] == [
        (0, 10),
        (10, 20),
        (20, 22),
        (23, 25),
        (40, 43),
    ]
    assert found.nearest(np.array([23.0])) == (3, 0.5) and found.nearest(np.array([np.nan])) is None


def test_the_command_prints_it_for_people_and_for_scripts(project):
    arguments = ["explain", str(project), "P1", "--top", "1000", "--base", "1005"]
    text, data = (CliRunner().invoke(app, [*arguments, *more]).stdout for more in ([], ["--json"]))
    rock = planted(1).lithology[0]
    assert f"{rock} is the answer" in text and json.loads(data)["similar"][0]["label"] == rock


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("P11", 1000), "did you mean 'P1'"),
        (("P1", 3300, 3310), "its logs run from 1000"),
        (("P1", 1010, 1000), "must lie below"),
    ],
)
def test_a_wrong_question_is_told_why(project, arguments, said):
    with pytest.raises(ConfigError, match=said):
        lithodask.explain(project, *arguments)
