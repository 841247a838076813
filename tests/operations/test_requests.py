"""On an object store, the requests of a run with little to do do not grow with the wells."""

import contextlib
import re
import select
import socket
import socketserver
import threading

import fsspec
import pytest

from tests.support import quick_config, run_config, write_well


@contextlib.contextmanager
def counted(endpoint):
    """Another endpoint for a server on loopback, and a list of the requests that pass through."""
    requests = []

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            server = socket.create_connection(("127.0.0.1", int(endpoint.rpartition(":")[2])))
            other = {self.request: server, server: self.request}
            with server, contextlib.suppress(OSError):
                while data := (end := select.select([*other], [], [])[0][0]).recv(1 << 16):
                    requests.extend(re.findall(rb"^([A-Z]+ /\S*) HTTP/1", data))
                    other[end].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}", requests
        finally:
            relay.shutdown()


@pytest.mark.services
def test_no_request_is_made_for_each_well(tmp_path, client, s3_options):
    s3, root = fsspec.filesystem("s3", **s3_options), f"wells/{tmp_path.name}"

    def deliver(numbers, labelled=False):
        for number in numbers:  # each in a folder of its own
            path = write_well(tmp_path, f"A{number}", labelled=labelled, samples=200)
            s3.pipe_file(f"{root}/{path.parent.name}/{number}/logs.las", path.read_bytes())

    def count(predicted):
        requests.clear()
        assert run_config(config, client).counts["wells_predicted"] == predicted
        return sum(b"state/lock" not in each and b"state%2Flock" not in each for each in requests)

    with counted(s3_options["endpoint_url"]) as (endpoint, requests):
        config = quick_config(
            tmp_path,
            store=f"s3://{root}/out",
            inputs=[
                {"path": f"s3://{root}/labelled", "label": "LITH"},
                {"path": f"s3://{root}/new"},
            ],
            storage_options=s3_options | {"endpoint_url": endpoint},
            models=["extra_trees"],
        )
        deliver(range(3), labelled=True)
        found = []
        for first, last in ((3, 25), (26, 55)):  # a field's crossplot reads up to 24 wells
            deliver(range(first, last))
            assert count(last - first * bool(found)) > last - first
            count(0)  # this one saves the export codes
            idle = count(0)
            deliver([last])
            found.append((idle, count(1)))
    print("Requests with nothing to do, and with one new well, for 25 and 55 wells:", found)
    (idle, new), (more_idle, more_new) = found
    assert 0 < more_idle <= idle
    assert more_new <= new + 10  # either worker may have to load the model
