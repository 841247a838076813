import pytest

from tests.report.project import trained


@pytest.fixture(scope="session")
def config(tmp_path_factory, client):
    return trained(tmp_path_factory, client)
