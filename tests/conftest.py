import os
from pathlib import Path

import pytest

from lithodask.cluster.start import start_cluster
from lithodask.config.cluster import Cluster


@pytest.fixture(scope="session")
def client():
    """One two-worker cluster for the whole run: starting one takes seconds."""
    with start_cluster(Cluster(workers=2)) as started:
        yield started


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("LITHODASK_DATA"):
        pytest.skip("set LITHODASK_DATA to the folder of real wells")
    return Path(os.environ["LITHODASK_DATA"])
