import pytest
import yaml

from lithodask.commands.init import starter_config
from lithodask.config.load import load_config
from lithodask.errors import ConfigError
from tests.ingest.samples import las, workbook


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
