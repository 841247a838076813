"""A class keeps its code for good."""

import shutil
from pathlib import Path

import lasio
import pytest

import lithodask
from lithodask.errors import DamagedFileError
from lithodask.exports.codes import ModelClasses, extended_codes
from lithodask.synthetic import synthetic_well, write_las
from tests.support import quick_config, run_config, write_wells


def legend(config, client, field):
    to = config.parent / "las"
    lithodask.export(config, to, client=client)
    items = (item for file in to.glob(f"{field}_*.las") for item in lasio.read(file).params)
    return {item.value: int(item.mnemonic[5:]) for item in items if item.mnemonic[:5] == "LITH_"}


def add_anhydrite(folder):
    for name in ("B1", "B2"):
        well = synthetic_well(name, 100)
        well.loc[:30, "lithology"] = "Anhydrite"
        write_las(folder / "labelled" / f"{name}.las", well, name, "B")


def test_a_new_class_moves_no_code(tmp_path, client):
    write_wells(tmp_path, fields="A", samples=200)
    config = quick_config(tmp_path, models=["extra_trees"])
    run_config(config, client)
    before = legend(config, client, "A")
    shutil.rmtree(tmp_path / "out/state")
    add_anhydrite(tmp_path)
    run_config(config, client)
    assert legend(config, client, "A") == before
    other = legend(config, client, "B")
    assert other["Anhydrite"] > max(before.values())
    assert {other[name] == before[name] for name in other.keys() & before.keys()} == {True}

    (tmp_path / "out/export-codes.json").write_text("[")
    with pytest.raises(DamagedFileError, match="restore it"):
        legend(config, client, "A")
    assert any("export-codes.json" in p.reason for p in run_config(config, client).problems)


def test_a_released_store_keeps_the_codes_of_its_last_export(tmp_path, client):
    shutil.copytree(Path(__file__).parents[1] / "stored/format-1", tmp_path, dirs_exist_ok=True)
    config = tmp_path / "lithodask.yaml"
    add_anhydrite(tmp_path)
    run_config(config, client)
    assert "Anhydrite" in legend(config, client, "B")
    released = ["Coal", "Coarse sandstone", "Fine sandstone", "Limestone", "Shale", "Siltstone"]
    assert legend(config, client, "A") == {name: at + 1 for at, name in enumerate(released)}


def codes_after(*states):
    """Each state gives the classes of each field's model."""
    codes = {}
    for state in states:
        models = [ModelClasses(names, {}, {field: []}) for field, names in state.items()]
        codes = extended_codes(codes, models)
    return codes


def test_classes_take_the_numbers_of_their_labels_if_those_are_free():
    rename = {"30000": "sand", "5": None}
    model = ModelClasses(["2", "Coal", "Sand"], rename, {"A": ["Shale", "SHALE", "COAL", "5"]})
    codes = extended_codes({}, [model])
    assert codes == {"A": {"Coal": 1, "2": 2, "SHALE": 3, "Sand": 30000}}
    assert extended_codes(codes, [ModelClasses(["1"], {}, {"B": []})])["B"] == {"1": 4}


def test_the_code_of_a_class_that_has_gone_is_never_reused():
    assert codes_after({"A": ["Coal"]}, {"A": ["Salt"]}) == {"A": {"Coal": 1, "Salt": 2}}


def test_spellings_share_a_code_unless_one_field_has_both():
    assert codes_after({"A": ["Shale"]}, {"A": ["SHALE"], "B": ["shale"]}) == {
        "A": {"SHALE": 1},
        "B": {"shale": 1},
    }
    assert codes_after({"A": ["Sh"]}, {"A": ["SH", "Sh"], "B": ["SH"]}) == {
        "A": {"Sh": 1, "SH": 2},
        "B": {"SH": 2},
    }
    assert codes_after({"A": ["SH"], "B": ["Sh"]}, {"A": ["SH", "Sh"], "B": ["Sh"]}) == {
        "A": {"SH": 1, "Sh": 2},
        "B": {"Sh": 1},
    }
