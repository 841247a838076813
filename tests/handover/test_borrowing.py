import shutil

import pyarrow as pa
import pytest
import yaml

import lithodask
from lithodask.commands.status import status
from lithodask.config.load import load_config
from lithodask.errors import ConfigError
from lithodask.job import Job
from lithodask.wells.location import in_utm_zone
from lithodask.wells.reprojection import reprojected
from tests.handover.conftest import NEW
from tests.support import run_config


def borrower(folder, config, tables, file):
    """A project of one new well, whose field has the lender's name."""
    shutil.copy(file, folder / "m.lithodask")
    logs = yaml.safe_load(config.read_text())["inputs"][0]
    settings = {
        "store": "out",
        "inputs": logs | {"path": str(config.parent / f"logs/{NEW}.csv")},
        "curves": ["GR"],
        "fields": {"North": {"model_from": "m.lithodask"}},
        **{kind: {"path": str(path)} for kind, path in tables.items()},
    }
    (folder / "c.yaml").write_text(yaml.safe_dump(settings))
    return folder / "c.yaml"


def test_a_field_borrows_from_a_file(config, tables, whole_file, plain_file, tmp_path, client):
    own = borrower(tmp_path, config, tables, whole_file)
    outcome = run_config(own, client)
    assert not any(
        problem.left_out or "do nothing" in problem.reason for problem in outcome.problems
    )
    assert outcome.fields[0].accuracy is None  # the lender's score is of other rock
    assert lithodask.read_wells(own).well_x[0] < 400_000 < lithodask.read_wells(config).well_x[0]
    found, stored = lithodask.read_predictions(own), lithodask.read_predictions(config, wells=NEW)
    assert [*found.confidence] == pytest.approx([*stored.confidence], abs=0.02)
    again = lithodask.load_model(whole_file).predict(lithodask.read_wells(own))
    assert [*again.confidence] == [*found.confidence]
    assert run_config(own, client).counts["wells_predicted"] == 0
    assert len(lithodask.export(own, tmp_path / "las", client=client).files) == 1

    shutil.copy(plain_file, tmp_path / "m.lithodask")
    due = status(Job(load_config(own)))
    assert [step.why for step in due.stale] == ["it gets a new model"]
    assert not any(problem.left_out for problem in due.problems)
    outcome = run_config(own, client)
    assert (
        outcome.counts["wells_predicted"] == 1 and lithodask.read_predictions(own).lof.isna().all()
    )
    assert not [problem for problem in outcome.problems if problem.left_out]

    (tmp_path / "m.lithodask").unlink()
    with pytest.raises(ConfigError, match="model_from: cannot read"):
        run_config(own, client)


def located(point, zone):
    x, y = in_utm_zone(point, zone)
    return pa.table({"well_x": [x, None], "well_y": [y, None]})


def test_coordinates_move_to_the_models_zone():
    moved, fault = reprojected(located((6.5, 60), "32N"), "32N", "31N")
    assert fault is None and moved["well_x"].null_count == 1
    assert [*moved.to_pylist()[0].values()] == pytest.approx(
        in_utm_zone((6.5, 60), "31N"), abs=0.02
    )


@pytest.mark.parametrize(
    ("own", "zone", "said"),
    [
        ("32N", "14N", "far outside"),
        ("32N", "", "give it x and y"),
        ("", "31N", "give it longitude"),
    ],
)
def test_coordinates_that_cannot_be_related_are_not_used(own, zone, said):
    moved, fault = reprojected(located((6.5, 60), "32N"), own, zone)
    assert said in fault and moved["well_x"].null_count == 2
