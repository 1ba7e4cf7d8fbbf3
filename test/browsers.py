"""Headless Chromium and Firefox behind one interface, and a page as a reader sees it."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import pytest

FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking
disable-component-update disable-sync window-size=1400,1000"""
LEFT, END = "\ue012", "\ue010"


@contextmanager
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs the extra [browser]")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver on the path")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in FLAGS.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield Page(chrome, chrome.get, chrome.execute_script, lambda: chrome.get_log("browser"))


@contextmanager
def firefox():
    """Driven by Mozilla's own client, since Debian has no geckodriver."""
    client = pytest.importorskip("marionette_driver.marionette", reason="needs the extra [browser]")
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox on the path")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as profile:
        with open(f"{profile}/user.js", "w") as settings:  # noqa: PTH123
            settings.write(f'user_pref("marionette.port", {port});')
        options = "--headless --marionette --no-remote --width 1400 --height 1000 --profile"
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([program, *options.split(), profile], **quiet) as process:
            try:
                driver = client.Marionette("127.0.0.1", port)
                driver.start_session(timeout=240)

                def run(script, *arguments):
                    return driver.execute_script(script, arguments, sandbox=None)

                yield Page(driver, driver.navigate, run, list)
                driver.delete_session()
            finally:
                process.terminate()


class Page:
    def __init__(self, driver, visit, run, complaints):
        self.driver, self.visit, self.run, self.complaints = driver, visit, run, complaints

    def texts(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((e) => e.checkVisibility()).map((e) => e.lastChild?.textContent ?? '')"""
        return self.run(script, selector)

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0])?.textContent", selector)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def boxes(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .map((e) => e.getBoundingClientRect().toJSON())"""
        return self.run(script, selector)

    def until(self, condition):
        deadline = time.monotonic() + 240
        while not condition():
            assert time.monotonic() < deadline, self.text("body")[:2000]
            time.sleep(0.05)

    def slide(self, time):
        script = "slider.value = arguments[0]; slider.dispatchEvent(new Event('input'))"
        self.run(script, time)

    def cause(self, kind):
        """Click the first event of a kind, and read why it came about."""
        self.find(f"#events .event:has(.{kind})").click()
        return self.text(f"#events .event:has(.{kind}) .cause")

    def in_sight(self, selector):
        script = """const e = document.querySelector(arguments[0]), a = e.getBoundingClientRect();
            const b = e.closest('.scroll').getBoundingClientRect();
            return a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom"""
        return self.run(script, selector)
