import pytest

from tests.report.project import section_config, trained, write_section
from tests.support import run_config


@pytest.fixture(scope="session")
def config(tmp_path_factory, client):
    return trained(tmp_path_factory, client)


@pytest.fixture(scope="session")
def section(tmp_path_factory, client):
    """The config of a field whose wells share their beds. It must not be changed."""
    folder = tmp_path_factory.mktemp("section")
    write_section(folder)
    run_config(path := section_config(folder), client)
    return path
