"""The tables of zones and of tops, from a whole project."""

import shutil

import lasio
import numpy as np
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

import lithodask
from lithodask.cli.commands import app
from lithodask.config.load import load_config
from lithodask.errors import ConfigError, LithodaskError
from tests.support import quick_config, run_config, write_well, write_wells

STAGES = ["ingest", "train", "predict"]
NAMES = ["=1+1", "<r><t>井</t></r>", "007"]
SETTINGS = {
    "models": ["extra_trees"],
    "tops": [{"path": "tops.csv"}],
    "fields": {"B": {"model_from": "A"}},
}


@pytest.fixture(scope="module")
def project(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("zones")
    write_wells(folder, samples=300)
    write_well(folder, "B1", "B", labelled=False, samples=300)
    config = quick_config(folder, models=["extra_trees"])
    run_config(config, client, ["ingest"])
    first = lithodask.read_wells(config).groupby("well").depth.min()
    offsets = {"Main Gp.": -5, **dict(zip(NAMES, (-5, 12.34, 30), strict=True))}
    tops = [(well, name, first[well] + at) for well in first.index for name, at in offsets.items()]
    pd.DataFrame(tops, columns=["well", "formation", "top (m)"]).to_csv(
        folder / "tops.csv", index=False
    )
    run_config(quick_config(folder, **SETTINGS, lithology={"net": "sandstone"}), client, STAGES)
    return config


@pytest.fixture(scope="module")
def zones(project, client):
    return lithodask.read_zones(project, client=client)


@pytest.fixture
def folder(project, tmp_path):
    return shutil.copytree(project.parent, tmp_path / "copy")


def test_the_zones_add_up_to_the_predictions(project, zones):
    samples = lithodask.read_predictions(project)
    is_net = samples.lithology.isin(["Fine sandstone", "Coarse sandstone"])
    net = is_net.groupby(samples.well).sum() * 0.1524
    assert net.min() > 0
    for _, rows in zones.groupby("level"):
        np.testing.assert_allclose(rows.groupby("well").net.sum(), net, atol=1e-3)
    parts = zones.filter(like="thickness: ").sum(axis=1) + zones.unpredicted
    np.testing.assert_allclose(parts, zones.gross, atol=1e-3)
    assert set(zones.gross[zones.zone == NAMES[0]]) == {17.34}


def test_new_wells_have_a_range_and_a_borrowers_is_warned_of(zones):
    new = zones[zones.well.isin(["A4", "B1"])]
    assert (new.net_to_gross_p10 < new.net_to_gross_p90).all()
    assert set(zones.well[zones.warning.str.contains("errors in A", na=False)]) == {"B1"}


def test_net_retrains_and_predicts_nothing(folder, project, zones, client):
    settings = SETTINGS | {"fields": {"B": {"model_from": "A", "lithology": {"net": []}}}}
    config = quick_config(folder, **settings, lithology={"net": ["Limestone", "Coal"]})
    result = run_config(config, client, STAGES[1:])
    assert (result.counts["fields_trained"], result.counts["wells_predicted"]) == (0, 0)
    assert not [problem for problem in result.problems if "do nothing" in problem.reason]
    other = lithodask.read_zones(config, client=client)
    assert (other.model_id == zones.model_id).all() and other.net[other.field == "B"].isna().all()
    own = other[other.field == "A"]
    np.testing.assert_allclose(
        own.net, own["thickness: Limestone"] + own["thickness: Coal"], 0, 1e-3
    )


def test_a_survey_gives_vertical_figures_in_every_format(folder, client):
    (folder / "survey.csv").write_text("well,MD (m),inclination,azimuth\nA4,0,60,0\nA4,9000,60,0\n")
    config = quick_config(folder, **SETTINGS, surveys=[{"path": "survey.csv"}])
    run_config(config, client, STAGES, prune=True)
    zones = lithodask.read_zones(config, net="Shale", client=client)
    assert set(zones.well[zones.net_tvd.notna()]) == {"A4"}
    own = zones[zones.well == "A4"]
    np.testing.assert_allclose(own.net_tvd, own.net / 2, atol=1e-3)
    for format in ("las", "tops"):
        lithodask.export(config, folder / "to", format=format, client=client)
    las = lasio.read(folder / "to/A_A4.las")
    np.testing.assert_allclose(np.diff(las["TVD"]), 0.1524 / 2, atol=1e-3)
    tops = pd.read_csv(folder / "to/tops.csv").dropna(subset="top_tvd (m)")
    assert np.diff(tops["top_tvd (m)"]) == pytest.approx([(30 - 12.34) / 2], abs=0.011)


def test_a_misspelt_net_class_is_refused(project, client):
    with pytest.raises(ConfigError, match="did you mean 'Limestone'"):
        lithodask.read_zones(project, net=["Coal", "Limstone"], client=client)


def test_a_field_with_none_of_the_net_classes_is_named(folder, client):
    for name in ("C1", "C2"):
        write_well(folder, name, "C", samples=100)
    groups = {"C": {"lithology": {"groups": {}}}}
    settings = SETTINGS | {"fields": SETTINGS["fields"] | groups}
    run_config(config := quick_config(folder, **settings), client, STAGES, prune=True)

    def problems(net):
        found = lithodask.export(config, folder / "to", format="zones", net=net, client=client)
        return [(problem.subject, problem.left_out) for problem in found.problems], found.problems

    assert ("field C", True) in problems("Sandstone")[0]
    assert pd.read_csv(folder / "to/zones.csv").query("field == 'C'").net.isna().all()
    assert any("whole held-out wells" in problem.reason for problem in problems("Shale")[1])
    assert ("lithology.net", False) in problems(None)[0]


def test_both_files_hold_the_table_and_text_stays_text(project, zones, client, tmp_path):
    files = lithodask.export(project, tmp_path, format="zones", client=client).files
    table = pd.read_csv(files[0], dtype={"zone": str})
    pd.testing.assert_frame_equal(table.select_dtypes(float), zones.select_dtypes(float))
    assert [*table.zone[:3]] == ["'=1+1", *NAMES[1:]]
    book = openpyxl.load_workbook(files[1])
    assert book.sheetnames == ["Formations", "Groups", "Wells", "Notes"]
    columns = {heading.value: cells for heading, *cells in book["Formations"].columns}
    assert [(c.value, c.data_type) for c in columns["Zone"][:3]] == [(n, "s") for n in NAMES]
    assert [cell.value for cell in columns["Net (m)"]] == [*zones.net[zones.level == "formation"]]

    written = [path.stat().st_mtime_ns for path in sorted(tmp_path.iterdir())]
    assert lithodask.export(project, tmp_path, format="zones", client=client).files == files
    assert [path.stat().st_mtime_ns for path in sorted(tmp_path.iterdir())] == written


def test_the_command_line_and_the_config_set_net_and_the_unit(project, zones, tmp_path):
    options = ["--format", "zones", "--net", "Coal", "--net", "Shale", "--to", str(tmp_path)]
    options += ["--set", "export.depth_unit=FT", "--set", "cluster.workers=1"]
    assert CliRunner().invoke(app, ["export", str(project), *options]).exit_code == 0
    metres = zones["thickness: Coal"] + zones["thickness: Shale"]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "zones.csv").net, metres / 0.3048, 0, 1e-3)


@pytest.mark.parametrize("unit", ["m", "ft"])
def test_exported_tops_read_back_as_the_same_zones(project, client, tmp_path, unit):
    (file,) = lithodask.export(
        project, tmp_path, format="tops", depth_unit=unit, client=client
    ).files
    inputs = [{"path": source.path} for source in load_config(project).inputs]
    again = {"store": tmp_path / "again", "inputs": inputs, "tops": {"path": file}}
    assert lithodask.run(again, client=client, stages="ingest").problems == []
    columns = ["well", "formation", "formation_group"]
    before, after = (lithodask.read_wells(each, columns=columns) for each in (project, again))
    pd.testing.assert_frame_equal(before, after)

    (second,) = lithodask.export(again, tmp_path / "second", format="tops", client=client).files
    given = pd.read_csv(project.parent / "tops.csv").query("formation != 'Main Gp.'")
    np.testing.assert_allclose(pd.read_csv(second)["top (m)"], given["top (m)"], 0, 1e-5)
    with pytest.raises(ConfigError, match="would read"):
        lithodask.export(again, tmp_path, format="tops", client=client)


def test_a_store_with_no_tops_has_none_to_export(tmp_path, client):
    write_wells(tmp_path, samples=20)
    run_config(config := quick_config(tmp_path), client, ["ingest"])
    with pytest.raises(LithodaskError, match="no stored well has tops"):
        lithodask.export(config, tmp_path / "to", format="tops", client=client)
