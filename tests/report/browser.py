"""Chromium and Firefox behind one small interface."""

import os
import shutil
import subprocess
import xml.etree.ElementTree as ET
from base64 import b64decode

import numpy as np
import pytest

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SETTLED = """const done = arguments[0], plot = document.getElementById("plot");
(function look() {
  requestAnimationFrame(() => (plot?.ariaBusy === "true" ? look() : setTimeout(done)));
})();"""


def program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
    return path


def start(name, downloads):
    """Neither can look up a host, so a page that needed the network would fail."""
    from selenium import webdriver

    binary, driver = map(program, PROGRAMS[name])
    if name == "chromium":
        options, service = webdriver.ChromeOptions(), webdriver.ChromeService(driver)
        as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        for flag in ("--headless", "--host-resolver-rules=MAP * ~NOTFOUND", *QUIET, *as_root):
            options.add_argument(flag)
        wishes = {"download.default_directory": str(downloads)}
        wishes["profile.default_content_setting_values.automatic_downloads"] = 1
        options.add_experimental_option("prefs", wishes)
    else:
        options, service = webdriver.FirefoxOptions(), webdriver.FirefoxService(driver)
        options.add_argument("-headless")
        options.set_preference("network.dns.disabled", True)
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
    options.binary_location, options.enable_bidi = binary, True
    return (webdriver.Chrome if name == "chromium" else webdriver.Firefox)(options, service)


class Tab:
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.faults = driver, downloads, []
        driver.script.add_javascript_error_handler(lambda error: self.faults.append(str(error)))
        driver.set_window_size(1300, 900)

    def settle(self):
        self.driver.execute_async_script(SETTLED)

    def open(self, path, address=""):
        self.driver.get("about:blank")
        self.driver.get(f"{path.as_uri()}#{address}")
        self.settle()

    def js(self, expression, *values):
        return self.driver.execute_script(f"return {expression}", *values)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, expression="e.textContent"):
        return self.js(
            f"[...document.querySelectorAll(arguments[0])].map(e => {expression})", selector
        )

    def text(self, selector):
        return self.each(selector)[0]

    def rect(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def type(self, selector, text):
        from selenium.webdriver import Keys

        self.each(selector, "(e.focus(), e.select())")
        self.act(lambda do: do.send_keys(str(text), Keys.TAB))

    def follow(self, link):
        address = self.each(link, "e.href")[0].partition("#")[0]
        self.find(link).click()
        self.until(lambda: self.driver.current_url.startswith(address))
        self.until(lambda: self.js("document.readyState") == "complete")
        self.settle()

    def choose(self, selector, start):
        """The first option whose text starts so."""
        place = [text.startswith(start) for text in self.each(f"{selector} option")].index(True)
        self.click(f"{selector} option:nth-child({place + 1})")

    def unfold(self):
        self.each("details", "e.open = true")
        self.settle()

    def act(self, gesture):
        from selenium.webdriver import ActionChains

        gesture(ActionChains(self.driver, duration=0)).perform()
        self.settle()

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 20, 0.03).until(lambda _: condition())

    def saved(self, button, name):
        path = self.downloads / name
        self.click(button)
        self.until(lambda: path.exists() and path.stat().st_size)
        data = path.read_bytes()
        path.unlink()
        return data

    def printed(self, path, orientation="portrait"):
        """Prints on A4. Returns each sheet's words, with their x and y in millimetres."""
        from selenium.webdriver.common.print_page_options import PrintOptions

        options = PrintOptions()
        options.orientation, options.page_width, options.page_height = orientation, 21.0, 29.7
        path.write_bytes(b64decode(self.driver.print_page(options)))
        words = subprocess.check_output([program("pdftotext"), "-bbox", path, "-"])
        return [
            [(w.text, *(float(w.get(key)) * 25.4 / 72 for key in ("xMin", "yMax"))) for w in sheet]
            for sheet in ET.fromstring(words).findall(".//{*}page")
        ]


def colors_on_paper(path, below):
    """Those of a PDF's first sheet, under a height in millimetres."""
    image = subprocess.check_output([program("pdftoppm"), "-r", "96", "-l", "1", path])
    _, size, _, pixels = image.split(b"\n", 3)
    rows = np.frombuffer(pixels, np.uint8).reshape(int(size.split()[1]), -1)
    found = np.unique(rows[int(below * 96 / 25.4) :].reshape(-1, 3), axis=0)
    return {f"#{bytes(color).hex()}" for color in found}
