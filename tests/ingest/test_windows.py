"""Windows' paths and open files, as far as mocks can show them."""

import ntpath
import os
import types

import pytest

from lithodask import settings as base
from lithodask.config.load import check_config
from lithodask.errors import ConfigError
from lithodask.ingest.sources import FileLister
from lithodask.store import files
from tests.ingest.test_sources import folder, found  # noqa: F401


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"logs\*.las", "C:/job/logs/*.las"),
        (r"..\logs\**\*.las", "C:/logs/**/*.las"),
        (r"D:\logs\*.las", "D:/logs/*.las"),
        ("D://logs", "D:/logs"),
        (r"\\server\share\logs\*.las", "//server/share/logs/*.las"),
        (r"\\?\D:\logs", "D:/logs"),
        (r"\\?\UNC\server\share\logs", "//server/share/logs"),
        ("s3://bucket/logs", "s3://bucket/logs"),
    ],
)
def test_paths_on_windows(monkeypatch, path, expected):
    monkeypatch.setattr(base, "os", types.SimpleNamespace(**vars(os) | {"path": ntpath}))
    config = check_config({"store": "out", "inputs": {"path": path}}, r"C:\job")
    assert (config.store, config.inputs[0].path) == ("C:/job/out", expected)


@pytest.mark.parametrize("root", ["D:", "//server/share"])
def test_a_glob_at_the_root_of_a_drive_or_share(monkeypatch, root):
    listing = [{"name": f"{root}/{name}", "type": "file"} for name in ("a.las", "b.csv")]
    drive = types.SimpleNamespace(
        isfile=lambda path: False, isdir=lambda path: path == root, ls=lambda *_, detail: listing
    )
    monkeypatch.setattr(files, "os", types.SimpleNamespace(path=ntpath))
    _, path = files.open_location(ntpath.normpath(f"{root}/*.las"), {})
    assert FileLister(drive).files(path) == listing[:1]


def test_a_config_written_on_windows_works_elsewhere(folder):  # noqa: F811
    assert found(folder, inputs={"path": r".\sub\*.las"})[1] == ["sub/d.las"]
    (folder / "a\\b.las").touch()
    assert found(folder, inputs={"path": "a\\b.las"})[1] == ["a\\b.las"]
    with pytest.raises(ConfigError, match="names a Windows drive"):
        found(folder, inputs={"path": r"D:\logs"})


def test_a_file_that_is_open_is_waited_for_and_then_named(tmp_path, monkeypatch):
    store, waits, open_for = files.Folder(str(tmp_path)), [], 3

    def replace(draft, target, rename=os.replace):
        if len(waits) < open_for:
            raise PermissionError(13, "Access is denied")
        rename(draft, target)

    store.write("page", b"old")
    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(files, "time", types.SimpleNamespace(sleep=waits.append))
    store.write("page", b"new")
    open_for = 100
    with pytest.raises(PermissionError, match=r"open in another program.*page"):
        store.write("page", b"newer")
    assert (store.read("page"), list(store.stamps(""))) == (b"new", ["page"])
