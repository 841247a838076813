"""Tops carried across synthetic wells that cut the same beds at other depths and thicknesses."""

import shutil

import numpy as np
import pandas as pd
import pytest

import lithodask
from lithodask.commands.status import status
from lithodask.config.load import load_config
from lithodask.job import Job
from lithodask.report.site import well_file
from lithodask.synthetic import STEP, synthetic_well, write_las
from tests.support import predictions, quick_config

STAGES = ["ingest", "train", "predict"]
SECTION = synthetic_well("section", 4000)
UNITS = {"Upper Gp.": 400, "Ash Fm.": 400, "Birch Fm.": 1100, "Cedar Fm.": 1700}
UNITS |= {"Lower Gp.": 2300, "Dale Fm.": 2300, "Elm Fm.": 3200}
SETTINGS = {"models": ["extra_trees"], "outliers": {"contamination": [0]}}
SETTINGS["tops"] = [{"path": "tops.csv"}]


def write_well(folder, name, seed, kind="new", without=range(0)):
    """Returns its tops. `without` are the rows of the section that it lacks."""
    random = np.random.default_rng(seed)
    kept = np.setdiff1d(np.arange(len(SECTION)), without)
    rows = kept[np.arange(0, len(kept), random.uniform(0.85, 1.15)).astype(int)]
    well = SECTION.iloc[rows].reset_index(drop=True)
    well["depth"] = (random.integers(8000, 12000) + well.index * 1.0) * STEP
    well["GR"] += random.normal(0, 6, len(well)) + random.normal(0, 5)
    well = well.round(4) if kind == "labelled" else well.round(4).drop(columns="lithology")
    write_las(folder / kind / f"{name}.las", well, name, "A")
    found = {unit: row for unit, row in UNITS.items() if row not in without}
    return {unit: well.depth[np.searchsorted(rows, row)] for unit, row in found.items()}


def write_tops(folder, tops):
    rows = [(well, unit, depth) for well, own in tops.items() for unit, depth in own.items()]
    pd.DataFrame(rows, columns=["well", "formation", "top"]).to_csv(
        folder / "tops.csv", index=False
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("picked")
    given = {f"A{n}": write_well(folder, f"A{n}", n, "labelled") for n in (1, 2, 3)}
    write_tops(folder, given)
    true = {
        "whole": write_well(folder, "whole", 4),
        "faulted": write_well(folder, "faulted", 5, without=range(1080, 1700)),
    }
    unrelated = synthetic_well("unrelated", 4000).drop(columns="lithology")
    write_las(folder / "new/unrelated.las", unrelated, "unrelated", "A")
    config = quick_config(folder, **SETTINGS)
    assert lithodask.run(config, client=client, stages=STAGES).problems == []
    lithodask.export(config, folder / "to", format="tops", client=client)
    return folder, given, true


@pytest.fixture
def folder(project, tmp_path):
    return shutil.copytree(project[0], tmp_path / "copy")


def test_tops_are_picked_in_order_and_an_absent_one_is_left_out(project):
    folder, given, true = project
    table = pd.read_csv(folder / "to/tops.csv")
    for well, tops in true.items():
        own = table[table.well == well]
        formations = {unit: depth for unit, depth in tops.items() if "Fm." in unit}
        assert own.formation.tolist() == list(formations)
        assert own["top (m)"].tolist() == pytest.approx(list(formations.values()), abs=4)
        assert own.formation_group.tolist()[-3:] == ["Upper Gp.", "Lower Gp.", "Lower Gp."]
        assert (own.source == "picked").all() and own["uncertainty (m)"].between(2, 60).all()
    own = table[table.well == "A1"]
    assert (own.source == "given").all() and own["uncertainty (m)"].isna().all()
    assert own["top (m)"].iloc[0] == pytest.approx(given["A1"]["Ash Fm."])
    assert "unrelated" not in set(table.well)


def test_they_are_marked_and_serve_the_zones(project, client):
    rows = predictions(project[0] / "out")
    assert rows.formation_picked.isna().equals(rows.formation.isna())
    marked = rows.dropna(subset="formation")
    assert marked.formation_picked.astype(bool).equals(~marked.well.str.startswith("A"))
    zones = lithodask.read_zones(project[0] / "lithodask.yaml", client=client)
    own = zones[(zones.well == "whole") & (zones.level == "group")]
    assert own.zone.tolist() == ["Upper Gp.", "Lower Gp."] and own.picked.all()


def test_their_error_is_measured_on_wells_that_lend_none_of_their_own(folder, project, client):
    config = folder / "lithodask.yaml"
    score = lithodask.run(config, client=client).fields[0].picking_score
    assert (score["wells"], score["given"], score["picked"]) == (3, 21, 21)
    assert 0 < score["median_error"] < 2 and (score["widening"], score["unlisted"]) == (1, 0)
    page = (folder / "out/report" / well_file(("A", "whole"))).read_text(encoding="utf-8")
    assert "In 3 held-out wells, 21 of 21" in page

    shifts = {"A1": 0, "A2": 30, "A3": -30}
    write_tops(
        folder, {w: {u: d + by for u, d in project[1][w].items()} for w, by in shifts.items()}
    )
    score = lithodask.run(config, client=client, stages=STAGES).fields[0].picking_score
    assert score["median_error"] > 20
    assert score["within_uncertainty"] < 0.8 * score["picked"] and score["widening"] > 1
    lithodask.export(config, folder / "to", format="tops", client=client)
    whole = pd.read_csv(folder / "to/tops.csv").query("well == 'whole'")
    errors = abs(whole["top (m)"] - whole.formation.map(project[2]["whole"]))
    assert (errors <= whole["uncertainty (m)"]).all()


def test_a_figure_marks_them(project):
    config = project[0] / "lithodask.yaml"
    assert "picked" not in lithodask.plot_well(config, "A1").draw("svg").decode()
    assert "Birch Fm. (picked, ±" in lithodask.plot_well(config, "whole").draw("svg").decode()


def test_they_never_feed_the_lithology_model(folder, client):
    before = predictions(folder / "out")
    shutil.rmtree(folder / "out/predictions")
    lithodask.run(quick_config(folder, **SETTINGS, pick_tops=False), client=client, stages=STAGES)
    after = predictions(folder / "out")
    assert after.formation[after.well == "whole"].isna().all()
    assert after[["lithology", "confidence"]].equals(before[["lithology", "confidence"]])


def test_new_tops_replace_the_picks_and_are_carried_on(folder, project, client):
    config, before = folder / "lithodask.yaml", predictions(folder / "out")
    write_tops(folder, project[1] | {"whole": {"Mine Fm.": 1000}})
    lithodask.run(config, client=client, stages=["ingest"])
    due = {step.subject.split()[1]: step.why for step in status(Job(load_config(config))).stale}
    assert due.pop("whole") == "it changed"
    assert set(due) == {"faulted", "unrelated"} and "carried across" in due["faulted"]
    lithodask.run(config, client=client, stages=STAGES)
    after = predictions(folder / "out")
    assert set(after.formation[after.well == "whole"]) == {"Mine Fm."}
    assert after.lithology[after.well != "whole"].equals(before.lithology[before.well != "whole"])
    shutil.rmtree(folder / "out/predictions")
    lithodask.run(config, client=client, stages=STAGES)
    assert predictions(folder / "out").equals(after)


def test_a_zone_ends_where_the_given_ones_do_in_a_field_with_no_labels(tmp_path, client):
    tops = {f"A{n}": write_well(tmp_path, f"A{n}", n) for n in (1, 2, 3)}
    rows = [(well, "Pay", own["Birch Fm."], own["Cedar Fm."]) for well, own in tops.items()]
    table = pd.DataFrame(rows, columns=["well", "formation", "top", "base"])
    table[:2].to_csv(tmp_path / "tops.csv", index=False)
    config = quick_config(tmp_path, **SETTINGS, inputs=[{"path": "new"}])
    assert lithodask.run(config, client=client, stages=STAGES).problems == []
    zones = lithodask.read_zones(config, client=client).query("well == 'A3' and zone == 'Pay'")
    assert zones[["top", "base"]].values[0] == pytest.approx(rows[2][2:], abs=4)
