import shutil

import pytest

import lithodask
from lithodask.report.colors import color_of
from lithodask.report.site import well_file
from tests.report.project import FORMULA, MARKUP

pytestmark = pytest.mark.services
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def tab(browser):
    """Fails its test on any console message, script error, dialog or request to a network."""
    page, faults = browser.new_page(offline=True), []
    page.set_default_timeout(15_000)
    for event in ("console", "pageerror", "requestfailed", "dialog"):
        page.on(event, lambda what: faults.append(str(what)))
    page.on("request", lambda asked: asked.url.startswith("file:") or faults.append(asked.url))
    yield page
    page.close()
    assert faults == []


def shown(tab):
    tab.wait_for_selector("#plot[data-shown]")
    tab.evaluate("new Promise(requestAnimationFrame)")
    return [float(depth) for depth in tab.get_attribute("#plot", "data-shown").split()]


def open_well(tab, config, well):
    tab.goto((config.parent / "out" / "report" / well_file(("A", well))).as_uri())
    return shown(tab)


def read_at(tab, depth):
    """Zoom to the metre around a depth, and point at the middle of the tracks."""
    for name, end in {"#top": depth - 0.5, "#base": depth + 0.5}.items():
        tab.fill(name, str(end))
        tab.keyboard.press("Tab")
    assert shown(tab) == pytest.approx([depth - 0.5, depth + 0.5])
    box = tab.locator("#plot").bounding_box()
    tab.mouse.move(box["x"] + 200, box["y"] + box["height"] / 2 + 23)
    return dict(line.split("\t") for line in tab.inner_text("#readout").splitlines())


def test_every_link_leads_to_a_page_that_draws(tab, config):
    root = config.parent / "out" / "report"
    waiting, titles = [(root / "index.html").as_uri()], {}
    while waiting:
        if (url := waiting.pop()) not in titles:
            tab.goto(url)
            if "/w-" in url:
                shown(tab)
            titles[url] = tab.inner_text("h1")
            waiting += tab.evaluate("[...document.links].map(link => link.href.split('#')[0])")
    assert set(titles) == {path.as_uri() for path in root.rglob("*.html")}
    assert {MARKUP, FORMULA} <= set(titles.values())


def test_the_wheel_zooms_and_a_drag_moves(tab, config):
    top, base = open_well(tab, config, "A1")
    tab.mouse.move(400, 400)
    tab.mouse.wheel(0, -500)
    tab.wait_for_function(f"Number(document.getElementById('top').value) > {top + 1}")
    near_top, near_base = shown(tab)
    assert top < near_top < near_base < base
    tab.mouse.down()
    tab.mouse.move(400, 300)
    tab.mouse.up()
    assert shown(tab)[0] > near_top
    tab.click("#whole")
    assert shown(tab) == pytest.approx([top, base])


def test_a_metre_of_the_well_shows_the_stored_values_in_the_class_color(tab, config):
    logs = lithodask.read_wells(config, wells="A1")
    answers = lithodask.read_predictions(config, wells="A1")
    open_well(tab, config, "A1")
    sample, answer = logs.iloc[300], answers.iloc[300]
    read = read_at(tab, sample.depth)
    for name in ("depth", "GR", "RHOB", "NPHI", "RDEEP"):
        value = float(read[name.replace("depth", "Depth")].split()[0])
        assert value == pytest.approx(sample[name], rel=1e-6 if name == "depth" else 1e-3)
    assert (read["True"], read["Trained on"]) == (sample.label, "yes")
    assert read["Held out"].startswith(answer.held_out)
    across = tab.evaluate(
        """() => { const c = document.getElementById("plot");
        return [...c.getContext("2d").getImageData(0, c.height / 2 + 23, c.width, 1).data]; }"""
    )
    pixels = [f"#{bytes(across[at : at + 3]).hex()}" for at in range(0, len(across), 4)]
    assert pixels.count(color_of(sample.label, {})) > 60


def test_gaps_intervals_feet_and_samples_with_no_answer(tab, config):
    open_well(tab, config, "intervals")
    assert read_at(tab, 102)["Depth"] == "101 – 103 m"
    assert "no sample" in read_at(tab, 107)["Depth"]
    open_well(tab, config, FORMULA)
    assert read_at(tab, 5100)["Depth"] == "5100 ft"
    answers = lithodask.read_predictions(config, wells=MARKUP)
    open_well(tab, config, MARKUP)
    blank = answers.depth[answers.lithology.isna()].iloc[5]
    assert read_at(tab, blank)["Predicted"] == "none: no reading of the rock"


def test_a_plot_draws_in_a_notebook_and_from_a_file(tab, config, tmp_path):
    plot = lithodask.plot_well(config, MARKUP)
    plot.save(tmp_path / "well.html")
    tab.goto((tmp_path / "well.html").as_uri())
    alone = shown(tab)
    tab.goto("about:blank")
    tab.set_content(plot._repr_html_())
    cell = tab.wait_for_selector("iframe").content_frame()
    assert (shown(cell), cell.inner_text("h1")) == (alone, MARKUP)
