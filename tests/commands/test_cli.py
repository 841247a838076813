import subprocess
import sys

import pytest

from lithodask.cli.commands import main
from lithodask.errors import MissingExtraError, import_extra
from tests.support import quick_config, run_config, write_well, write_wells


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["lithodask", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def test_help_loads_no_heavy_library():
    code = "import sys, lithodask.cli.commands; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert {"typer"} == {"typer", "numpy", "pydantic", "dask"} & set(loaded.stdout.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.yaml"], "cannot read the config absent.yaml"),
        (["run", "lithodask.yaml", "--set", "modles=svm"], "did you mean 'models'"),
        (["run", "lithodask.yaml", "--set", "seed"], "key.path=value"),
        (["run", "lithodask.yaml", "--set", "lithology.penalty=no.csv"], "lithology.penalty"),
        (["init", "."], "lithodask.yaml exists"),
        (["demo", "."], "in use"),
    ],
)
def test_a_mistake_gets_one_line_and_touches_nothing(command, tmp_path, arguments, message):
    quick_config(tmp_path)
    status, _, errors = command(*arguments)
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
    assert [path.name for path in tmp_path.iterdir()] == ["lithodask.yaml"]


def test_a_run_ends_with_each_fields_figures_and_names_what_it_left_out(command, tmp_path, client):
    write_wells(tmp_path, fields=["[bold]A"])
    write_well(tmp_path, "B1", "B", labelled=False)
    field = run_config(quick_config(tmp_path, electrofacies=False), client).fields[1]
    status, output, errors = command("run", "lithodask.yaml")
    assert status == 3
    assert "fields.B.model_from" in errors
    for shown in ("[bold]A", "2,000", f"{field.accuracy:.3f}", str(tmp_path / "out")):
        assert shown in output
    assert "Nothing is stale" in command("status", "lithodask.yaml")[1]
    next(tmp_path.glob("out/report/**/w-*.html")).unlink()
    assert "Would report 1 page:" in command("run", "lithodask.yaml", "--dry-run")[1]


def test_a_missing_extra_gives_its_install_command():
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[dlis\]"'):
        import_extra("not_installed", "dlis")
