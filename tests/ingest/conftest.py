import pandas as pd
import pytest

from lithodask.config.load import check_config
from lithodask.ingest import ingest, pending
from lithodask.job import Job


class Project:
    """A folder of inputs with its store."""

    def __init__(self, folder, client):
        self.folder, self.client = folder, client
        self.settings = {"store": "out", "inputs": {"path": "logs"}}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def job(self, prune=False):
        config = check_config(self.settings, str(self.folder))
        return Job(config, prune=prune, given_client=self.client)

    def ingest(self, prune=False, **settings):
        self.settings |= settings
        with self.job(prune) as job:
            job.store.create()
            ingest(job)
        return job

    def pending(self):
        return pending(self.job())

    def wells(self):
        return pd.read_parquet(self.folder / self.settings["store"] / "wells")

    def well_keys(self):
        return sorted(self.job().store.wells.scan().entries)

    def stamps(self):
        return self.job().store.folder.stamps("wells")


@pytest.fixture
def project(tmp_path, client):
    return Project(tmp_path, client)
