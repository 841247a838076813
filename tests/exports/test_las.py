"""LAS files that drop into another program's project."""

import shutil
from types import SimpleNamespace

import lasio
import numpy as np
import pandas as pd
import pytest

import lithodask
from lithodask.commands.export import export
from lithodask.config.load import check_config, load_config
from lithodask.exports.destination import Destination
from lithodask.exports.las import _depth_unit, _step
from lithodask.exports.las_files import file_names
from lithodask.ingest.readers.las import read_las
from lithodask.job import Job, store_of
from lithodask.store.files import safe_name
from tests.report.project import FORMULA, trained


@pytest.fixture(scope="module")
def config(tmp_path_factory, client):
    return trained(tmp_path_factory, client)


def test_results_only_with_probabilities_in_feet(config, client, tmp_path):
    options = {"probabilities": True, "results_only": True, "depth_unit": "ft"}
    lithodask.export(config, tmp_path, client=client, **options)
    las, rows = lasio.read(tmp_path / "A_A4.las"), lithodask.read_predictions(config, wells="A4")
    assert "GR" not in las.curvesdict and (las.index_unit, las.well["STEP"].value) == ("FT", 0.5)
    np.testing.assert_allclose(las.depth_m, rows.depth, atol=1e-6)
    expected = pd.DataFrame(map(dict, rows.probabilities))
    for name in expected:
        curve = las["PROB_" + name.upper().replace(" ", "_")]
        np.testing.assert_allclose(curve, expected[name], atol=1e-6)


SOURCE = """~Version
VERS. 2.0 :
WRAP. NO :
~Well
NULL. -999.25 :
WELL. Kern 7 : WELL
FLD . Kern River : FIELD
UWI . 04-029-00007 : UNIQUE WELL ID
LOC . 660 FNL, 1980 FEL : LOCATION
LATI.DEG 35.44 : LATITUDE
DATE. 2020-08-09 20:01:17 : LOG DATE
~Parameter
EKB . 412.5 : KELLY BUSHING
BHT .DEGF 150 : OF ONE RUN
~Curve
{depth}.F :
GR.GAPI :
~A
"""


@pytest.mark.parametrize(("depth", "kind"), [("DEPT", "MD"), ("TVD", "TVD")])
def test_the_sources_header_and_kind_of_depth_are_kept(config, client, tmp_path, depth, kind):
    shutil.copytree(config.parent / "out/models", tmp_path / "out/models")
    shutil.copy(config.parent / "out/lithodask.json", tmp_path / "out")
    rows = "".join(f"{5000 + at / 2} {40 + at * 37 % 70}\n" for at in range(60))
    (tmp_path / "in.las").write_text(SOURCE.format(depth=depth) + rows)
    own = {"store": tmp_path / "out", "inputs": {"path": tmp_path / "in.las", "field": "new"}}
    own["fields"] = {"new": {"model_from": "A"}}
    lithodask.run(own, client=client, stages=["ingest", "predict"])
    (file,) = lithodask.export(own, tmp_path / "to", depth_unit="m", client=client).files
    source, las = lasio.read(tmp_path / "in.las"), lasio.read(file)
    for item in source.well:
        kept = las.well[item.mnemonic]
        assert (kept.unit, kept.value) == (item.unit, item.value)
    assert (las.params["EKB"].unit, las.params["EKB"].value, las.index[0]) == ("FT", 412.5, 1524)
    again = {"store": tmp_path / "again", "inputs": {"path": file}}
    lithodask.run(again, client=client, stages="ingest")
    (entry,) = store_of(check_config(again)).wells.scan().entries.values()
    assert entry.record.depth_kind == kind


def test_the_caption_of_an_empty_item_of_las_1_2_is_not_kept_as_its_value():
    text = "~V\nVERS. 1.2 :\n~W\nSECT. Section:\nSTAT. State: TEXAS\n~C\nDEPT.M :\n~A\n1\n"
    assert read_las(text.encode())[0].header == {"STAT": ["", "TEXAS", "State"]}


def test_files_are_named_for_people():
    names = {
        ("north sea", "15/9-19 A"): "north_sea_15_9-19_A.las",
        ("default", "Скв. 7"): "Скв._7.las",
        ("default", "../../etc"): "etc.las",
        ("A", FORMULA): "A_1_1_Ø_井.las",
    }
    assert file_names(names) == names


def test_names_that_a_disk_would_confuse_or_refuse_get_a_digest():
    wells = ["1/2", "1_2", "a", "A", "nul", "???", "x" * 300]
    keys = [("default", well) for well in wells]
    assert file_names(keys) == {key: safe_name("\0".join(key)) + ".las" for key in keys}


def test_a_file_under_its_released_name_is_replaced_unless_it_was_edited(config, client, tmp_path):
    old = [safe_name(f"A\0{well}") + ".las" for well in ("A1", "A2")]
    earlier = Destination(str(tmp_path), {})
    for name in old:
        earlier.write(name, b"as released")
    earlier.save_receipt()
    (tmp_path / old[1]).write_text("edited")
    problems = lithodask.export(config, tmp_path, client=client).problems
    assert [(tmp_path / name).exists() for name in (*old, "A_A1.las")] == [False, True, True]
    assert str(tmp_path / old[1]) in [problem.subject for problem in problems]


def test_only_files_that_would_differ_are_made_again(config, client, tmp_path):
    def made(**options):
        totals = [0]
        with Job(load_config(config), lambda *told: totals.append(told[2]), False, client) as job:
            files = export(job, "las", str(tmp_path), **options).files
        return totals[-1], len(files)

    _, count = made()
    assert made() == (0, count)
    (tmp_path / "A_A1.las").unlink()
    assert made() == (1, count)
    assert made(results_only=True) == (count, count)


@pytest.mark.parametrize(
    ("source", "metres", "written"),
    [
        ("cm", 0.01, ("M", 1)),
        ("0.1in", 0.00254, ("FT", 0.3048)),
        ("ftUS", 0.3048006, ("FT", 0.3048006)),
        ("", 1, ("M", 1)),
    ],
)
def test_depths_are_in_metres_or_feet_whatever_the_sources_unit(source, metres, written):
    assert _depth_unit(SimpleNamespace(depth_unit=source, metres_per_unit=metres), None) == written


def test_a_step_is_stated_through_rounding_but_not_through_a_gap():
    even = 2000 + 0.1524 * np.arange(5000)
    assert (_step(even.round(3)), _step(np.delete(even, 70)), _step(even[:1])) == (0.1524, 0, 0)
