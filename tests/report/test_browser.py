import re
import xml.etree.ElementTree as ET
from urllib.parse import quote

import pandas as pd
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import lithodask
from lithodask.report.colors import color_of
from lithodask.report.site import field_file, well_file
from tests.report.browser import PROGRAMS, Tab, colors_on_paper, start
from tests.report.project import (
    FORMULA,
    MARKUP,
    SHIFT,
    section_config,
    store_facies_and_a_pick,
    write_field,
    write_section,
)
from tests.support import run_config

pytestmark = pytest.mark.services
MANY = [f"B{number}" for number in range(1, 102)]


@pytest.fixture(scope="session")
def wide(tmp_path_factory, client):
    """The section, and a field of 101 short wells that borrows its model."""
    folder = tmp_path_factory.mktemp("wide")
    write_section(folder)
    write_field(folder, "B", MANY, [], 12)
    path = section_config(folder, fields={"B": {"model_from": "S"}}, report={"explain": "S1"})
    run_config(path, client, ["ingest", "train", "predict"])
    store_facies_and_a_pick(path, ("S", "S6"))
    run_config(path, client, ["report"])
    return path


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with start(request.param, downloads) as driver:
        yield Tab(driver, downloads)


@pytest.fixture
def tab(browser):
    """Fails its test on any error in a script."""
    browser.faults.clear()
    yield browser
    assert browser.faults == []


def report(config, name):
    return config.parent / "out" / "report" / name


def open_well(tab, config, field, well, address=""):
    tab.open(report(config, well_file((field, well))), address)


def typed(tab):
    return [float(value) for value in tab.each("#top, #base", "e.value")]


def drawn(tab):
    """The depths that are written on the figure."""
    return [float(depth) for depth in tab.each("#figure [data-track=depth] text")]


def readout(tab):
    return dict(tab.each("#readout tr", "[...e.cells].map(cell => cell.textContent)"))


def read_at(tab, depth):
    """Zoom to the metre around a depth, and put the cursor in the middle."""
    tab.js(f"location.hash = 'top={depth - 0.5}&base={depth + 0.5}'")
    tab.until(lambda: typed(tab) == pytest.approx([depth - 0.5, depth + 0.5]))
    tab.settle()
    tab.js("document.getElementById('plot').onfocus()")
    return readout(tab)


def test_typed_depths_are_shown_as_typed_or_refused_with_a_reason(tab, wide):
    open_well(tab, wide, "S", "bare")
    first, last = typed(tab)
    top = round(last) - 20
    for name, depth in (("#top", 1000), ("#base", 2000), ("#top", top)):
        tab.type(name, depth)
    assert "must be above the base" in tab.text("#message") and max(drawn(tab)) == 2000
    tab.type("#base", top + 7)
    assert typed(tab) == [top, top + 7] == [min(drawn(tab)), max(drawn(tab))]
    assert tab.text("#message") == ""
    tab.type("#base", 9000)
    assert f"only from {first:g} to {last:g} m" in tab.text("#message")
    tab.type("#top", 8000)
    assert "outside the logs" in tab.text("#message") and typed(tab) == [8000, 9000]


def test_a_view_outlasts_a_reload_and_its_scales_go_on_to_the_next_well(tab, wide):
    open_well(tab, wide, "S", "S1")
    whole = typed(tab)
    tab.unfold()
    tab.type("[aria-label='GR right']", 222)
    plot = tab.find("#figure")
    tab.act(lambda do: do.move_to_element(plot))
    tab.act(lambda do: do.scroll_from_origin(ScrollOrigin.from_element(plot), 0, -400))
    tab.until(lambda: typed(tab) != whole)
    near = typed(tab)
    tab.act(lambda do: do.click_and_hold(plot).move_by_offset(0, -40).release())
    moved = typed(tab)
    assert whole[0] < near[0] < moved[0] < moved[1] < whole[1]
    tab.until(lambda: f"top={moved[0]:.10g}&" in tab.driver.current_url)
    tab.driver.refresh()
    tab.settle()
    assert typed(tab) == moved and "222" in tab.each("#figure text")
    assert not tab.find("#previous").is_displayed()
    tab.follow("#next")
    assert tab.text("h1") == "S2" and "222" in tab.each("#figure text")
    tab.follow("#correlate")
    assert "S2" in tab.each("#chosen a") and all(tab.each(".levels", "e.getTotalLength()") or [0])


def test_a_narrow_window_holds_the_page_and_the_keyboard_reads_it(tab, wide):
    tab.driver.set_window_size(640, 900)
    try:
        for name in ("index.html", field_file("S"), well_file(("S", "S1"))):
            tab.open(report(wide, name))
            assert tab.js("document.documentElement.scrollWidth <= innerWidth")
        assert tab.each("#plot", "e.scrollWidth <= e.clientWidth") == [True]
    finally:
        tab.driver.set_window_size(1300, 900)
    tab.find("#png").send_keys(Keys.TAB)
    assert tab.each("#plot:focus", "getComputedStyle(e).outlineStyle") == ["solid"]
    before, line = readout(tab)["Depth"], tab.rect("#cursor")["y"]
    tab.act(lambda do: do.send_keys(Keys.DOWN * 2))
    assert readout(tab)["Depth"] > before and tab.rect("#cursor")["y"] > line

    tab.act(lambda do: do.move_to_element_with_offset(tab.find("#figure"), 0, -200))
    tab.find("#in").send_keys(Keys.ENTER * 3)
    tab.settle()
    top, base = typed(tab)
    assert top < float(readout(tab)["Depth"].split()[0]) < (top + base) / 2 < top + 15


def test_the_readout_gives_the_stored_values_and_a_bed_says_why(tab, wide):
    sample = lithodask.read_wells(wide, wells="S1").iloc[600]
    answers = lithodask.read_predictions(wide, wells="S1")
    open_well(tab, wide, "S", "S1")
    read = read_at(tab, sample.depth)
    for name, column in {"Depth": "depth", "TVDSS": "tvdss", "GR": "GR", "NPHI": "NPHI"}.items():
        assert float(read[name].split()[0]) == pytest.approx(sample[column], rel=1e-3)
    assert (read["Label"], read["Formation"]) == (sample.label, sample.formation)
    assert read["Held out"].startswith(answers.held_out[600]) and read["Trained on"] == "yes"
    fills = tab.each(f"[data-track=label] [data-class='{sample.label}']", "e.getAttribute('fill')")
    tile = tab.each(f"{fills[0][4:-1]} rect", "e.getAttribute('fill')") or fills
    assert tile == [color_of(sample.label, {})]
    tab.click("#figure")
    assert "The model gives it" in tab.text("#why") and tab.find("#marked").is_displayed()

    coal = answers.depth[answers.lithology == "Coal"].iloc[0]
    tab.unfold()
    tab.choose("#bed-class", "Coal")
    tab.click("#beds option")
    assert typed(tab)[0] < coal < typed(tab)[1] < coal + 12
    assert tab.text("#why b").startswith("Coal") and readout(tab)["Predicted"].startswith("Coal")
    ends = map(float, re.findall(r"[\d.]+", tab.text("#why b")))
    reasons = lithodask.explain(wide, "S1", *ends)
    name, push = next(iter(reasons.pushes.items()))
    assert f"in points: {name} +{100 * push:.0f}" in tab.text("#why")
    tab.follow("#why a")
    assert tab.text("h1") == reasons.similar[0].well
    assert typed(tab)[0] < reasons.similar[0].top < typed(tab)[1]


def test_a_moved_core_and_a_disputed_label_are_shown(tab, wide, client, tmp_path):
    lithodask.export(wide, tmp_path, format="disputes", client=client)
    listed = pd.read_csv(tmp_path / "disputes.csv").query("well == 'S5'")
    open_well(tab, wide, "S", "S5")
    assert f"1 core moved to the logs, by up to {SHIFT} m" in tab.text("#opening")
    assert tab.text("[data-track=cores] text") == f"+{SHIFT} m, core 1"
    assert tab.each("[data-track=delivered] path") and tab.each("[data-track=bad_hole] path")
    tab.click("#opening a")
    assert typed(tab)[0] < listed["top (m)"].iloc[0] < listed["base (m)"].iloc[0] < typed(tab)[1]
    assert typed(tab)[1] - typed(tab)[0] < 3 * listed["thickness (m)"].iloc[0]
    tab.unfold()
    tab.choose("#bed-class", f"Disputed labels ({len(listed)})")
    tab.click("#beds option")
    read = readout(tab)
    assert listed["top (m)"].iloc[0] < float(read["Depth"][:-2]) < listed["base (m)"].iloc[0]
    assert (read["Label"], read["Core"]) == ("Limestone, disputed", f"1, +{SHIFT} m, estimated")


def test_electrofacies_and_a_picked_top_are_shown(tab, wide):
    logs = lithodask.read_wells(wide, wells="S6")
    tab.open(report(wide, field_file("S")))
    medians = [float(text) for text in tab.each(".signature td:last-child")]
    assert medians == pytest.approx(list(logs.GR.groupby(logs.GR >= 70).median()), abs=0.5)
    clean, shaly = tab.each(".range b", "e.offsetLeft")
    assert clean < shaly and all(tab.each(".facies .dust", "e.getBBox().width"))
    tab.choose("#coloring", "Share of facies 1")
    assert tab.text("circle[data-well=S6]") == f"S6: {(logs.GR < 70).mean():.2f}"
    open_well(tab, wide, "S", "S6")
    assert "Avocet (picked, ±4 m)" in tab.each("#figure text")
    assert "1 top picked" in tab.text("#opening")
    assert read_at(tab, logs.depth[logs.GR.idxmin()])["Electrofacies"] == "Facies 1"
    tab.open(report(wide, "panel.html"), "well=S1&well=S6")
    assert tab.each("[data-top=Avocet] path", "e.hasAttribute('stroke-dasharray')") == [True]


def test_gaps_intervals_feet_awkward_names_and_samples_with_no_answer(tab, config):
    open_well(tab, config, "A", "intervals")
    assert read_at(tab, 102)["Depth"] == "101 – 103 m"
    assert "no sample" in read_at(tab, 107)["Depth"]
    open_well(tab, config, "A", FORMULA)
    assert read_at(tab, 5100)["Depth"] == "5100 ft" and tab.text("h1") == FORMULA
    answers = lithodask.read_predictions(config, wells=MARKUP)
    open_well(tab, config, "A", MARKUP)
    blank = answers.depth[answers.lithology.isna()].iloc[5]
    assert read_at(tab, blank)["Predicted"] == "none: no reading of the rock"
    tab.follow("#correlate")
    for name in ("intervals", "B1 (Borrower)", FORMULA):
        tab.type("#add", name)
        tab.until(lambda name=name: name.removesuffix(" (Borrower)") in tab.each("#chosen a"))
    shown = tab.each("#chosen a")
    tab.driver.refresh()
    tab.settle()
    assert tab.each("#figure [data-well]", "e.dataset.well") == shown and MARKUP in shown


def test_a_panel_in_feet_keeps_its_range_when_a_well_in_metres_joins(tab, config):
    tab.open(report(config, "panel.html"), f"well={quote(FORMULA)}&top=5010&base=5060")
    tab.until(lambda: typed(tab) == [5010, 5060])
    tab.type("#add", "intervals")
    tab.until(lambda: "intervals" in tab.each("#chosen a"))
    tab.settle()
    assert typed(tab) == pytest.approx([5010 * 0.3048, 5060 * 0.3048], abs=0.06)


def top_ends(tab, name):
    """The heights at which a top's line leaves each well and reaches the next."""
    lines = tab.each(f"#figure [data-top={name}] path", "e.getAttribute('d')")
    return [float(y) for line in lines for y in re.findall(r" (-?[\d.]+)", line)]


def test_wells_picked_on_the_map_make_a_panel_on_any_datum(tab, wide):
    tab.open(report(wide, field_file("S")))
    tab.choose("#coloring", "Net-to-gross, Avocet")
    zones = lithodask.read_zones(wide).query("well == 'S3' and zone == 'Avocet'")
    assert tab.text("circle[data-well=S3]") == f"S3: {zones.net_to_gross.item():.2f}"
    for selector in ("circle[data-well=S3]", "circle[data-well=S1]", ".pick[value=bare]"):
        tab.each(selector, "e.scrollIntoView({block: 'center'})")
        tab.click(selector)
    tab.follow("#open-panel")
    assert tab.each("#figure [data-well]", "e.dataset.well") == ["S3", "S1", "bare"]
    tab.click("[aria-label='Remove bare']")
    tops = pd.read_csv(wide.parent / "tops" / "S.csv").set_index(["Formation", "Well"])["MD (m)"]
    for hang, column in (("Measured", "depth"), ("TVDSS", "tvdss")):
        tab.choose("#hang", hang)
        logs = lithodask.read_wells(wide, wells=["S3", "S1"]).query("formation == 'Avocet'")
        depths = logs.groupby("well")[column].min()[["S3", "S1"]]
        top, base = typed(tab)
        height = tab.each("[data-track=GR]", "e.height.baseVal.value")[0]
        found = [top + y / height * (base - top) for y in top_ends(tab, "Avocet")]
        assert found == pytest.approx(list(depths), abs=0.25)
    tab.choose("#hang", "Avocet")
    assert len(set(top_ends(tab, "Avocet"))) == 1
    assert typed(tab)[0] < (tops["Heron"] - tops["Avocet"])["S1"] < 0
    tab.type("#add", "bare")
    tab.until(lambda: "No top of Avocet in this well" in tab.each("#figure text"))


def test_a_field_of_many_wells_sorts_filters_and_prints_whole(tab, wide, tmp_path):
    tab.open(report(wide, field_file("B")))
    assert "untested here" in tab.text("#opening") and len(tab.each("circle[data-well]")) == 101
    assert set(MANY) <= {word for sheet in tab.printed(tmp_path / "a.pdf") for word, *_ in sheet}
    for _ in range(2):
        tab.click(".wells th:nth-child(2) button")
    assert tab.each(".wells a") == MANY[::-1]
    tab.click(".wells th:nth-child(6) button")
    confidence = [*map(float, tab.each(".wells td:nth-child(6)"))]
    assert confidence == sorted(confidence) and len(set(confidence)) > 1
    tab.type(".filter input", "b10")
    assert sorted(tab.each(".wells tr:not([hidden]) a")) == ["B10", "B100", "B101"]

    # As wide a matrix as twenty-four classes make.
    tab.open(report(wide, field_file("S")))
    tab.each(
        "#confusion tr",
        "[1, 2, 3].forEach(() => e.cells[1].before(...[...e.querySelectorAll('.cell, .answer')]"
        ".slice(0, 6).map(cell => cell.cloneNode(true))))",
    )
    tab.each("#confusion", "(e.className = 'many', e.style.setProperty('--classes', 24))")
    tab.each("#confusion .cell", "e.textContent = '88,888'")
    tab.each("#confusion td:last-child", "e.textContent = 'last'")
    words = [word for sheet in tab.printed(tmp_path / "b.pdf") for word, *_ in sheet]
    assert words.count("last") == 6


@pytest.mark.parametrize(
    ("page", "address", "scale", "orientation"),
    [
        (well_file(("S", "S4")), "", 200, "portrait"),
        ("panel.html", "well=S1&well=S2&well=S3&well=S4&well=S5&hang=Avocet", 500, "landscape"),
    ],
    ids=["well", "panel"],
)
def test_paper_has_a_true_scale_a_header_and_a_legend(
    tab, wide, tmp_path, page, address, scale, orientation
):
    tab.open(report(wide, page), address)
    tab.choose("#scale", f"1:{scale}")
    wells = set(tab.each("#figure [data-well]", "e.dataset.well"))
    sheets = tab.printed(tmp_path / "logs.pdf", orientation)
    assert len(sheets) == len(tab.each("#sheets > svg")) > 1
    for sheet in sheets:
        words = {word for word, *_ in sheet}
        assert {f"1:{scale}", "GR", "Limestone"} <= words and not {"Print", "Hang"} & words
        assert wells & words
    assert wells <= {word for sheet in sheets for word, *_ in sheet}
    depths = [(float(w), y) for w, x, y in sheets[0] if x < 20 and re.fullmatch(r"-?\d+", w)]
    (upper, high), *_, (lower, low) = sorted(depths)[1:-1]
    assert (low - high) / (lower - upper) == pytest.approx(1000 / scale, rel=0.005)
    legend = max(y for word, _, y in sheets[0] if word == "Limestone") - 3
    assert color_of("Limestone", {}) in colors_on_paper(tmp_path / "logs.pdf", legend)


def test_the_browser_and_python_save_the_same_figure(tab, wide, tmp_path):
    plot = lithodask.plot_panel(wide, ["S2", "S1"], hang="tvdss", scale=500)
    plot.save(tmp_path / "panel.svg")
    tab.open(report(wide, "panel.html"), "well=S2&well=S1&hang=tvdss&scale=500")
    svg = tab.saved("#svg", "panel.svg")
    assert svg == (tmp_path / "panel.svg").read_bytes()
    png = tab.saved("#png", "panel.png")
    assert int.from_bytes(png[20:24]) == 2 * int(ET.fromstring(svg).get("height"))
    assert len(png) > 50_000


def test_a_plot_draws_in_a_notebook_and_from_a_file(tab, config, tmp_path):
    plot = lithodask.plot_well(config, MARKUP)
    plot.save(tmp_path / "well.html")
    tab.open(tmp_path / "well.html")
    alone = typed(tab)
    cell = f"<meta charset=utf-8>{plot._repr_html_()}"
    (tmp_path / "notebook.html").write_text(cell, encoding="utf-8")
    tab.open(tmp_path / "notebook.html")
    tab.driver.switch_to.frame(0)
    tab.until(lambda: drawn(tab))
    assert (typed(tab), tab.text("h1")) == (alone, MARKUP)
    tab.driver.switch_to.default_content()
