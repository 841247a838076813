import re
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
import resvg_py
from typer.testing import CliRunner

import lithodask
from lithodask.cli.commands import app
from lithodask.errors import ConfigError
from lithodask.report import figures
from tests.report.project import FORMULA, MARKUP

PIXELS_IN_MILLIMETRE = 96 / 25.4


def drawn(plot):
    return ET.fromstring(plot.draw("svg"))


def track(svg, name):
    return svg.find(f".//*[@data-track='{name}']")


def words(svg):
    return [text.text for text in svg.findall(".//{*}text")]


def boxes(svg, column, name):
    """Each box's x, y and height."""
    paths = track(svg, column).findall(f".//*[@data-class='{name}']")
    pattern = r"M([\d.]+) (-?[\d.]+)h[\d.]+v([\d.]+)"
    return np.array([box for path in paths for box in re.findall(pattern, path.get("d"))], float)


@pytest.mark.parametrize(
    ("well", "top", "metres"), [("intervals", 100, 1), (FORMULA, 5010, 0.3048)]
)
def test_a_figure_has_a_true_scale_in_metres_and_in_feet(config, well, top, metres):
    svg = drawn(lithodask.plot_well(config, well, top=top, base=top + 50, scale="1:200"))
    millimetres = float(track(svg, "GR").get("height")) / PIXELS_IN_MILLIMETRE
    assert millimetres == pytest.approx(50 * metres * 1000 / 200, rel=1e-3)
    assert words(svg)[0] == well and "Scale 1:200" in words(svg)[1]


def test_every_coal_shows_when_a_pixel_is_metres_thick(section):
    samples = lithodask.read_predictions(section, wells="S1")
    svg = drawn(lithodask.plot_well(section, "S1", top=0, base=5000))
    height, coals = float(track(svg, "label").get("height")), boxes(svg, "label", "Coal")
    assert (coals[:, 0] > 0).any(), "some are stringers"
    for y in samples.depth[samples.label == "Coal"] / 5000 * height:
        assert ((coals[:, 1] - 1 <= y) & (y <= coals[:, 1] + coals[:, 2] + 1)).any()


def test_a_spike_of_one_sample_is_drawn_in_a_whole_well(section):
    gamma = lithodask.read_wells(section, wells="bare").GR
    svg = drawn(lithodask.plot_well(section, "bare", curves="gr"))
    (line,) = track(svg, "GR").findall("*[@stroke='#1a7f37']")
    across = np.array(line.get("d")[1:].split(), float)[::2]
    width, right = (
        float(track(svg, "GR").get("width")),
        int(words(svg)[words(svg).index("GR gAPI") - 1]),
    )
    assert len(across) < len(gamma) / 5 and track(svg, "RHOB") is None
    assert across.min() == pytest.approx(1 + (width - 2) * gamma.min() / right, abs=0.1)


def test_a_panel_shares_its_scales_and_is_level_on_its_top(section):
    svg = drawn(lithodask.plot_panel(section, ["S3", "bare", "S1", "S2"], hang="avocet"))
    wells = svg.findall(".//*[@data-well]")
    assert [well.get("data-well") for well in wells] == ["S3", "bare", "S1", "S2"]
    assert "No top of Avocet in this well" in words(wells[1])
    ends = [words(well)[words(well).index("GR gAPI") - 1] for well in wells]
    widest = max(lithodask.read_wells(section, wells=["S3", "bare"]).GR.quantile(0.99), 150)
    assert len(set(ends)) == 1 and float(ends[0]) >= widest
    own = [float(depth) for depth in words(track(wells[0], "own_depth"))]
    logged = lithodask.read_wells(section, wells="S3").depth
    assert len(own) > 3 and logged.min() - 0.1 < min(own) < max(own) < logged.max() + 0.1
    lines = {top.get("data-top"): top[0].get("d") for top in svg.findall(".//*[@data-top]")}
    ends = {name: set(re.findall(r" (-?[\d.]+)", line)) for name, line in lines.items()}
    assert len(ends["Avocet"]) == 1 < len(ends["Snipe"])


def test_names_stay_text_in_a_figure(config):
    svg = drawn(lithodask.plot_well(config, MARKUP))
    assert words(svg)[0] == MARKUP and svg.find(".//{*}img") is None


def test_figures_are_written_once_and_a_file_of_the_users_stays(section, client, tmp_path):
    def write(**options):
        return lithodask.write_figures(section, tmp_path, client=client, **options)

    (tmp_path / "S_S2.png").write_text("mine")
    first = write(wells=["S1", "S2", "bare"], format="png", hang="tvdss", top=0, base=3000)
    assert [Path(file).name for file in first.files] == ["S_S1.png"]
    reasons = {Path(problem.subject).name: problem.reason for problem in first.problems}
    assert "No well here has TVDSS" in reasons["S_bare.png"]
    assert "not overwritten" in reasons["S_S2.png"]
    picture = tmp_path / "S_S1.png"
    assert picture.read_bytes().startswith(b"\x89PNG")
    written = picture.stat().st_mtime_ns
    write(wells="S1", format="png", hang="tvdss", top=0, base=3000)
    assert picture.stat().st_mtime_ns == written
    (panel,) = write(wells=["S2", "S1"], panel=True).files
    assert Path(panel).read_bytes() == lithodask.plot_panel(section, ["S2", "S1"]).draw("svg")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hang": "Avoct"}, "did you mean 'Avocet'"),
        ({"curves": ["GRR"]}, "did you mean 'GR'"),
        ({"top": 2000, "base": 1000}, "must be above the base"),
        ({"top": 9000}, "outside the logs"),
        ({"scale": 1}, "over 100 m long"),
        ({"scale": 20}, "too large for a PNG"),
        ({"scale": "2:500"}, "scale"),
        ({"format": "png"}, "has no format"),
        ({"colour": "red"}, "unknown key"),
    ],
)
def test_a_figure_that_cannot_be_drawn_is_refused(section, tmp_path, options, message):
    with pytest.raises(ConfigError, match=message):
        lithodask.plot_well(section, "S1", **options).save(tmp_path / "well.png")
    assert not list(tmp_path.iterdir())


def test_a_png_with_no_font_is_refused(section, monkeypatch):
    def without_fonts(svg, zoom):
        return resvg_py.svg_to_bytes(svg, skip_system_fonts=True)

    monkeypatch.setattr(figures, "_pixels", without_fonts)
    monkeypatch.setattr(figures, "_has_font", figures._has_font.__wrapped__)
    with pytest.raises(lithodask.LithodaskError, match="needs a font"):
        lithodask.plot_well(section, "S1").draw("png")


def test_options_of_figures_need_a_folder(section):
    refused = CliRunner().invoke(app, ["report", str(section), "--scale", "1:500"])
    assert "add --figures DIR" in str(refused.exception)
