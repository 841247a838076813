"""The docs' commands, configs and code, and the package's shape, are as the docs say."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
import yaml

import lithodask
from docs.make_config_reference import PAGE, page
from lithodask.cli.commands import app
from lithodask.commands.demo import write_demo
from lithodask.config.load import check_config, load_config
from lithodask.config.schema import merged
from tests.support import QUICK, write_wells

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", path.read_text(encoding="utf-8"), re.S)


def commands(path):
    lines = (line for block in blocks(path, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("lithodask ")]


def test_the_config_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == page()


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/**/*.yaml")), ids=lambda path: path.name)
def test_every_shipped_config_loads(path):
    assert load_config(path).inputs


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_pages_settings_commands_and_links_exist(path):
    for block in (block for block in blocks(path, "yaml") if ".lithodask" not in block):
        assert check_config({"store": "out", "inputs": {"path": "wells"}, **yaml.safe_load(block)})
    for name, *arguments in commands(path):
        assert typer.main.get_command(app).commands[name].make_context(name, arguments)
    for link in re.findall(r"\]\(([^)#:]+)[#)]", path.read_text(encoding="utf-8")):
        assert (path.parent / link).exists()


@pytest.mark.slow
def test_the_guides_commands_run_in_order(tmp_path):
    write_wells(tmp_path / "wells", samples=300)
    names = "experiments", "outputs", "report", "exports", "zones", "handover"
    guides = [ROOT / f"docs/{name}.md" for name in names]
    start = [["init", "wells"], ["run", "lithodask.yaml"]]
    for arguments in [*start, *(arguments for guide in guides for arguments in commands(guide))]:
        command = [sys.executable, "-m", "lithodask", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, (arguments, done.stderr)
        if arguments[0] == "init":
            config = tmp_path / "lithodask.yaml"
            quick = {key: QUICK[key] for key in ("search", "validation", "cluster")}
            sweep = yaml.safe_load(blocks(guides[0], "yaml")[0])
            config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | quick | sweep))
    assert len(list(tmp_path.glob("las/**/*.las"))) == 4
    assert "The best of" in next(tmp_path.glob("out/report/**/f-*/index.html")).read_text()


@pytest.mark.slow
def test_the_python_pages_code_runs(tmp_path):
    config = write_demo(tmp_path / "demo")
    quick = merged(yaml.safe_load(config.read_text()), {"search": QUICK["search"]})
    config.write_text(yaml.safe_dump(quick))
    (tmp_path / "page.py").write_text("\n".join(blocks(ROOT / "docs/python.md", "python")))
    subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True)
    assert (tmp_path / "Alder-7.html").exists()


@pytest.mark.slow
def test_a_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    """The dependencies are this environment's, so that the test downloads only the build tool."""
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT / "lithodask", source / "lithodask", ignore=shutil.ignore_patterns("__py*")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob(f"lithodask-{lithodask.__version__}-*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)
    done = subprocess.run(
        [sys.executable, "-m", "lithodask", "demo", "--set", "cluster.workers=2"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "synthetic" in done.stdout
    assert (site / "lithodask/py.typed").exists()
    assert list(site.rglob("*.nbi")), "the wheel's own kernels ran"
    assert (tmp_path / "demo/out/report/index.html").exists()
