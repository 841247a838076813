"""A server that is out of reach is no fault of the file that a worker was reading."""

import pytest
from botocore.exceptions import EndpointConnectionError, ReadTimeoutError

from lithodask.cluster import outages
from lithodask.errors import ClusterError, outcome_of

LOST = [
    ConnectionResetError(),
    EndpointConnectionError(endpoint_url="https://s3.example"),
    ReadTimeoutError(endpoint_url="https://s3.example"),
]


def read(errors):
    if errors:
        raise errors.pop()
    return "rows"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(outages, "SECONDS_BETWEEN_TRIES", 0.01)


def test_a_lost_connection_is_tried_again_and_no_other_error_is():
    assert outages.retrying(read, list(LOST)) == "rows"
    assert "PermissionError" in outcome_of(outages.retrying, read, [PermissionError()]).reason


def test_a_server_that_stays_out_of_reach_ends_the_run_and_blames_no_file(monkeypatch):
    monkeypatch.setattr(outages, "SECONDS_TO_RETRY", 0.02)
    with pytest.raises(ClusterError, match=r"a worker on .* could not reach a server"):
        outcome_of(outages.retrying, read, LOST * 100)
