"""Credentials reach the file system, and nothing that is shown or stored."""

import base64
import functools
import http.server
import os
import re
import subprocess
import sys
import threading

import pytest

from lithodask.config.load import load_config
from lithodask.errors import ConfigError, explain
from lithodask.job import Problem, store_of
from lithodask.redaction import redacted, without_secrets
from tests.operations.processes import free_ports, lithodask
from tests.support import predictions, quick_config

SECRETS = ("user-7f3a", "password-7f3a", "query-7f3a", "header-7f3a", "job-7f3a", "line-7f3a")
LOGIN = "user-7f3a:password-7f3a"


class Guarded(http.server.SimpleHTTPRequestHandler):
    def send_head(self):
        is_known = (
            self.headers["Authorization"] == f"Basic {base64.b64encode(LOGIN.encode()).decode()}"
        )
        if is_known and self.path.endswith("?sig=query-7f3a") and "refused" not in self.path:
            return super().send_head()
        return self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path):
    handler = functools.partial(Guarded, directory=tmp_path / "served")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://{LOGIN}@127.0.0.1:{server.server_port}/{{}}?sig=query-7f3a"
        server.shutdown()


def test_no_credential_is_in_the_store_or_the_outcome(done, served):
    (done.folder / "served").mkdir()
    text = (done.folder / "new/A4.las").read_text().replace("WELL. A4", "WELL. A5")
    (done.folder / "served/A5.las").write_text(text)
    (done.folder / "served/bad.las").write_text("nonsense")
    remote = [{"path": served.format(name)} for name in ("A5.las", "bad.las", "refused.las")]
    outcome = done.set(
        inputs=[{"path": "labelled", "label": "LITH"}, {"path": "new"}, *remote],
        storage_options={"headers": {"X-Token": "header-7f3a"}},
        cluster={
            "kind": "slurm",
            "options": {"job_extra_directives": ["--export=TOKEN=job-7f3a"]},
            "prologue": "export TOKEN=line-7f3a",
        },
    ).run()
    assert "A5" in set(predictions(done.store)["well"])
    assert sum(problem.left_out for problem in outcome.problems) == 2
    stored = b"".join(path.read_bytes() for path in done.store.rglob("*") if path.is_file())
    assert b"127.0.0.1" in stored
    assert [s for s in SECRETS if s.encode() in stored or s in repr(outcome)] == []


def test_errors_and_tracebacks_hold_none(tmp_path):
    nowhere = f"http://{LOGIN}@127.0.0.1:{free_ports(1)[0]}/store?sig=query-7f3a"
    config = quick_config(tmp_path, store=nowhere)
    failed = lithodask("run", config, env=os.environ | {"LITHODASK_DEBUG": "1"})
    assert failed.returncode == 1
    assert "Traceback" in failed.stderr
    assert "Error: cannot read the store at http://127.0.0.1" in failed.stderr
    assert "7f3a" not in failed.stdout + failed.stderr


def test_dasks_log_is_shown_only_to_debug_and_holds_none():
    script = """
import logging
from lithodask.cli.session import guarded
with guarded():
    import distributed
    logging.getLogger("distributed.core").error("lost ftp://me:password-7f3a@host/a")"""

    def logged(debug):
        command, env = [sys.executable, "-c", script], os.environ | {"LITHODASK_DEBUG": debug}
        return subprocess.run(command, env=env, capture_output=True, text=True).stderr

    assert (logged(""), logged("1")) == ("", "lost ftp://host/a\n")


def test_a_secret_that_a_library_quotes_is_masked(tmp_path):
    options = {"client_kwargs": {"aws_secret_access_key": "quoted-7f3a", "region_name": "north-9"}}
    store_of(load_config(quick_config(tmp_path, storage_options=options)))
    assert explain(OSError("quoted-7f3a in north-9")) == "OSError: *** in north-9"
    assert Problem("a.las", "quoted-7f3a is wrong").reason == "*** is wrong"


def test_storage_options_are_typed_but_credentials_stay_text(tmp_path):
    given = ["anon=false", "port=22", "password=1234", "username=007", "more={timeout: 1.5}"]
    config = load_config(quick_config(tmp_path), [f"storage_options.{each}" for each in given])
    assert config.storage_options == {
        **{"anon": False, "port": 22, "more": {"timeout": 1.5}},
        **{"password": "1234", "username": "007"},
    }


@pytest.mark.parametrize(
    ("url", "clean"),
    [
        ("s3://AKID:wJal7f3a/K7MD/bPx+7f3a@bucket/wells", "s3://bucket/wells"),
        ("s3://AKID:/wJal7f3a@bucket", "s3://bucket"),
        ("s3://AKID:12/wJal7f3a@bucket", "s3://bucket"),
        ("ftp://me:123/x7f3a@host/a.las", "ftp://host/a.las"),
        ("ftp://j.doe:a/x7f3a@host/a.las", "ftp://host/a.las"),
        ("ftp://me:two 7f3a words@host:21/a b.las", "ftp://host:21/a b.las"),
        ("ftp://me:1 7f3a@host/a.las", "ftp://host/a.las"),
        ("ftp://me@corp.example:p@ss/7f3a@host.example/a.las", "ftp://host.example/a.las"),
        ("https://me:a?b#7f3a@host.example/a@b.las", "https://host.example/a@b.las"),
        ("https://host.example/a.las?7f3a", "https://host.example/a.las"),
        ("https://host.example/a?k/7f3a=1", "https://host.example/a"),
        ("sftp://host/a.las?7f3a", "sftp://host/a.las"),
        ("zip://a.las::s3://k:x/7f3a@bucket/a.zip", "zip://a.las::s3://bucket/a.zip"),
        *(
            (plain, plain)
            for plain in (
                "http://nas:8080/a@b.las",
                "http://127.0.0.1:8080/me@corp.example/a.las",
                "https://files.example:8443/me@corp.example/a.las",
                "s3://bucket/12:30@site/w?.las",
                "s3://bucket/run.1?/well??.las",
                "file://C:/me@corp/a.las",
            )
        ),
    ],
)
def test_a_url_loses_its_credentials_however_they_are_spelled(url, clean):
    assert without_secrets(url) == clean
    assert redacted(f"cannot open '{url}' now") == f"cannot open '{clean}' now"


def test_unescaped_credentials_reach_no_message_record_or_page(fresh):
    host = f"127.0.0.1:{free_ports(1)[0]}"
    # The user is named localhost since a parser takes the text before such a slash for the host.
    urls = [f"http://localhost:two 7f3a@{host}/a.las", f"http://{host}/b.las?token 7f3a"]
    urls += [f"http://localhost:first7f3a/second7f3a@{host}/c.las"]
    fresh.set(inputs=[{"path": "new"}, *({"path": url} for url in urls)], cluster={"workers": 1})
    done = lithodask("run", fresh.config, env=os.environ | {"LITHODASK_DEBUG": "1"})
    assert done.returncode == 3
    assert f"http://{host}/c.las" in done.stderr
    stored = [file.read_bytes() for file in fresh.store.rglob("*") if file.is_file()]
    assert (fresh.store / "report/index.html").exists()
    assert not re.search(rb"(two|token|first|second).{0,3}7f3a", b"".join(stored))
    assert not re.search(r"(two|token|first|second).{0,3}7f3a", done.stdout + done.stderr)


@pytest.mark.parametrize(
    "override",
    [
        "storage_options.secret:x-7f3a",
        "storage_options.secret.x-7f3a",
        "storage_options.secret x-7f3a",
        "storage_options.secret:x-7f3a==",
        "storage_options.client_kwargs.token:x-7f3a=",
        "storage_options={secret:x-7f3a}",
        "storage_options.secret=*x-7f3a",
        "storage_options.secret=!x-7f3a",
        "cluster.prologue:export x-7f3a=1",
        "store:https://me:x-7f3a@host/?a=b",
    ],
)
def test_a_mistyped_override_is_refused_without_its_value(tmp_path, override):
    with pytest.raises(ConfigError) as refused:
        load_config(quick_config(tmp_path), [override])
    assert "x-7f3a" not in str(refused.value)


@pytest.mark.parametrize("option", ["--set storage_options.secret", "--set=storage_options.secret"])
def test_a_value_that_is_an_argument_of_its_own_is_not_shown(tmp_path, option):
    refused = lithodask("run", quick_config(tmp_path), *option.split(), "x-7f3a")
    assert (refused.returncode, "x-7f3a" in refused.stderr) == (2, False)
