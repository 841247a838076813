import contextlib
import json
import shutil

import pandas as pd
import pytest

from lithodask.commands.status import status
from lithodask.config.load import load_config
from lithodask.job import Job
from tests.operations.services import DaskProcesses, s3_server
from tests.support import predictions, quick_config, run_config, write_wells


class Project:
    """Two synthetic fields, A and B, each with three labelled wells and a new one."""

    def __init__(self, folder, client, expected=None):
        self.folder, self.client, self.expected = folder, client, expected
        self.store = folder / "out"
        self.config = quick_config(folder)

    def set(self, **settings):
        quick_config(self.folder, **settings)
        return self

    def run(self, **options):
        return run_config(self.config, self.client, **options)

    def job(self):
        return Job(load_config(self.config), given_client=self.client)

    def stale(self):
        return {(step.stage, step.subject): step.why for step in status(self.job()).stale}

    def stamps(self, *folders):
        store = self.job().store.folder
        return {name: stamp for each in folders for name, stamp in store.stamps(each).items()}

    def file(self, dataset, well):
        return next(self.store.glob(f"{dataset}/*/w-{well}-*"))

    def model_ids(self):
        return dict(predictions(self.store).groupby("field")["model_id"].first())

    def last_record(self):
        return json.loads(max(self.store.glob("runs/*")).read_text())

    def assert_undisturbed(self, store=None):
        pd.testing.assert_frame_equal(
            predictions(store or self.store), self.expected, check_exact=True
        )


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, client):
    project = Project(tmp_path_factory.mktemp("undisturbed"), client)
    write_wells(project.folder, fields="AB", samples=300)
    assert not any(problem.left_out for problem in project.run().problems)
    project.expected = predictions(project.store)
    return project


@pytest.fixture
def fresh(undisturbed, tmp_path):
    """The inputs, and no store yet."""
    for name in ("labelled", "new"):
        shutil.copytree(undisturbed.folder / name, tmp_path / name)
    return Project(tmp_path, undisturbed.client, undisturbed.expected)


@pytest.fixture
def done(undisturbed, fresh):
    """A store with nothing stale."""
    shutil.copytree(undisturbed.store, fresh.store)
    fresh.run()
    return fresh


@pytest.fixture(scope="session")
def s3_options(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        with s3_server(tmp_path_factory.mktemp("s3")) as options:
            yield options


@pytest.fixture
def site(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield DaskProcesses(stack, tmp_path_factory.mktemp("site"))
