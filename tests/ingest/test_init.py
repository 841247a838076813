import ntpath
import os
import types

import fsspec
import numpy as np
import pytest
import yaml

from lithodask import settings as base
from lithodask.commands import init
from lithodask.commands.init import starter_config
from lithodask.config.load import check_config, load_config
from lithodask.errors import ConfigError
from tests.ingest.samples import las, log, logs_las, problems, workbook


def run_as_written(project, *paths):
    text = starter_config([str(path) for path in paths], str(project.folder))
    config = load_config(project.write("lithodask.yaml", text))
    job = project.ingest(**yaml.safe_load(text))
    assert [problem for problem in job.problems if problem.left_out] == []
    return text, config, project.wells()


def test_a_folder_with_logs_labels_and_tops(project):
    folder = 'no: [1] #"x"'
    for name, extra in {"A": "DT.US/F", "B": "ROP.", "C": "ROP."}.items():
        curves = f"DEPT.M GR.GAPI PEF. LITH_CONFIDENCE. MY_LITHOLOGY. {extra}"
        project.write(f"{folder}/{name}.las", las("1 60 0.3 1 7 80\n", curves, f"WELL. {name} :"))
    project.write(f"{folder}/core.csv", "well,top,base,lithology\nA,0,5,Sand\n")
    project.write(f"{folder}/tops.csv", "well,formation,top\nB,Upper,0\n")
    project.write(f"{folder}/budget.csv", "item,cost\nbit,5\n")
    text, config, wells = run_as_written(project, project.folder / folder)
    assert config.curves == ["GR"]
    assert wells["label"].tolist() == ["Sand", "7", "7"]
    assert wells["formation"].dropna().tolist() == ["Upper"]
    assert "PEF is set aside in 3 of them" in text and "budget.csv: no depth column" in text
    assert str(project.folder) not in text


def test_sheets_become_fields_or_wells(project):
    table = [["well", "Depth", "GR", "Type", "SVM"], ["A", 1, 60, "FS", "CS"]]
    _, config, wells = run_as_written(project, project.write("a.xlsx", workbook(N=table, S=table)))
    assert wells[["field", "label"]].to_numpy().tolist() == [["N", "FS"], ["S", "FS"]]
    nameless = [row[1:] for row in table]
    path = project.write("b.xlsx", workbook(W1=nameless, W2=nameless))
    project.ingest(prune=True, **yaml.safe_load(starter_config([str(path)], str(project.folder))))
    assert project.well_keys() == [("default", "W1"), ("default", "W2")]
    assert config.curves == ["GR"]


def test_nothing_usable_is_a_clear_error(tmp_path):
    with pytest.raises(ConfigError, match="matches no file"):
        starter_config([str(tmp_path)], ".")
    (tmp_path / "a.las").write_text(las(curves="TIME.S GR.GAPI RHOB.G/CC"))
    with pytest.raises(ConfigError, match=r"a\.las: it is indexed by time"):
        starter_config([str(tmp_path)], ".")


def test_cao2018(project, real_data):
    _, config, wells = run_as_written(project, real_data / "cao2018")
    assert config.curves == ["GR", "RHOB", "DT", "RDEEP", "RSHAL", "CALI", "SP"]
    assert (len(wells), wells["well"].nunique(), wells["label"].nunique()) == (7470, 12, 5)
    assert wells["base"].notna().all()


def test_ordos_loses_no_reading(project, real_data):
    _, config, wells = run_as_written(project, real_data / "ordos")
    assert wells["field"].value_counts().to_dict() == {"HGF data": 1238, "DGF data": 915 - 9}
    assert wells[[*config.curves, "label"]].notna().all().all()
    assert (wells["RDEEP"].max(), wells["RHOB"].min()) == pytest.approx((99990, 1.21))
    assert wells["DT"].min() == pytest.approx(159 * 0.3048)


def labelled(well, field, logs, has_labels=True):
    labels = {"LITH.": np.arange(40) // 20} if has_labels else {}
    return logs_las(logs | labels, well=well, header=f"FLD. {field} :")


LOGS = {"GR.GAPI": log("GR"), "RHOB.G/CC": log("RHOB")}


def test_no_file_costs_the_others_a_curve_and_no_well_is_left_without_one(project):
    for well in "ABC":
        project.write(f"logs/{well}.las", labelled(well, "Elm", LOGS))
    project.write("logs/D.las", labelled("D", "Elm", LOGS | {"RHOB.G/CC": log("RHOB", 80)}))
    project.write("logs/E.las", labelled("E", "Elm", {"DT.US/F": log("DT")}))
    config = yaml.safe_load(starter_config([str(project.folder / "logs")], str(project.folder)))
    assert config["curves"] == ["GR", "RHOB", "DT"]
    assert "well D: RHOB is set aside" in problems(project.ingest(**config))
    assert len(project.well_keys()) == 5


def test_a_field_with_no_labels_borrows_a_model(project):
    for well, field in {"A": "Elm", "B": "Elm", "C": "Oak", "D": "WILDCAT"}.items():
        project.write(f"logs/{well}.las", labelled(well, field, LOGS, field == "Elm"))
    _, config, _ = run_as_written(project, project.folder / "logs")
    lenders = {name: own.model_from for name, own in config.fields.items()}
    assert lenders == {"Oak": "Elm", "default": "Elm"}


def test_fields_of_one_labelled_well_each_are_pooled(project):
    for well in "ABCD":
        project.write(f"logs/{well}.las", labelled(well, f"F{well}", LOGS, well != "D"))
    _, config, wells = run_as_written(project, project.folder / "logs")
    assert (set(wells["field"]), config.fields) == ({"all"}, {})


def test_a_path_with_backslashes(project):
    project.write("logs/north/A.las", labelled("A", "Elm", LOGS))
    text, _, wells = run_as_written(project, rf"{project.folder}\logs\north")
    assert '- path: "logs/north"' in text and len(wells) == 40


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (r"C:\job\new\tables", "new/tables"),
        (r"c:\logs\*.las", "../logs/*.las"),
        (r"D:\new\tables", "D:/new/tables"),
        (r"\\?\D:\logs", "D:/logs"),
        (r"\\server\share\logs", "//server/share/logs"),
    ],
)
def test_paths_on_windows(project, monkeypatch, given, written):
    project.write("A.las", labelled("A", "Elm", LOGS))
    windows = types.SimpleNamespace(**vars(os) | {"path": ntpath})
    drive = (fsspec.filesystem("file"), str(project.folder))
    monkeypatch.setattr(init, "open_location", lambda *_: drive)
    for module in (init, base):
        monkeypatch.setattr(module, "os", windows)
    config = yaml.safe_load(starter_config([given], r"C:\job"))
    assert config["inputs"][0]["path"] == written
    meant = given.removeprefix("\\\\?\\").replace("\\", "/")
    assert check_config(config, r"C:\job").inputs[0].path.lower() == meant.lower()


def test_geolink_needs_no_units(project, real_data):
    _, config, wells = run_as_written(project, real_data / "geolink")
    assert (len(config.curves), wells["well"].nunique()) == (7, 129)
    medians = wells.groupby("well")[["DT", "CALI", "NPHI"]].median()
    assert medians.count().tolist() == [123, 123, 116]
    assert (medians.min() > [60, 6, 0.03]).all() and (medians.max() < [170, 19, 0.55]).all()
    assert wells["formation_group"].notna().mean() > 0.9
