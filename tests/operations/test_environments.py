"""Hosts unlike a developer's: no folder to write caches in, or a console of few letters."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lithodask as package
from tests.operations.processes import lithodask
from tests.support import quick_config, write_well

COMPILE = """
import numba, numpy
from lithodask.kernels import along_depth
kernel = next(f for f in vars(along_depth).values() if numba.extending.is_jitted(f))
print(kernel.stats.cache_path)"""


@pytest.mark.parametrize("planted", [False, True])
def test_kernels_load_with_no_cache_folder_and_never_from_one_open_to_others(tmp_path, planted):
    source, ignored = Path(package.__file__).parent, shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(source, tmp_path / "site/lithodask", ignore=ignored)
    # A file where a folder should be stops root too.
    for path in [tmp_path / "home", *(f.parent / "__pycache__" for f in copy.rglob("__init__.py"))]:
        path.touch()
    usual = tmp_path / f"lithodask-kernels-{os.getuid()}"
    if planted:
        usual.mkdir()
        usual.chmod(0o777)
    env = {"HOME": tmp_path / "home", "TMPDIR": tmp_path, "PYTHONPATH": copy.parent}
    command = [sys.executable, "-c", COMPILE]
    folder = Path(subprocess.check_output(command, env=env, cwd=tmp_path, text=True).strip()).parent
    assert folder.parent == tmp_path
    assert (folder == usual, folder.exists()) == (not planted, not planted)


def test_a_cp1252_console_shows_what_it_can(tmp_path):
    write_well(tmp_path, "Łódź-1", field="鄂尔多斯 Å", labelled=False, samples=30)
    config = quick_config(tmp_path, inputs=[{"path": "new"}], cluster={"workers": 1})
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    for command in ("ingest", "status"):
        done = lithodask(command, config, env=env, encoding="cp1252")
        assert done.returncode == 0, done.stderr
        assert r"\u9102\u5c14\u591a\u65af Å" in done.stdout
