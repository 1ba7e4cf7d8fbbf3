import os
import shutil

import pytest

from strips_planner.sim.loop import run
from strips_planner.sim.scenario import read_scenario

FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking
disable-component-update disable-sync window-size=1400,1000"""


@pytest.fixture(scope="session")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs the extra [browser]")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on the path")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in FLAGS.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def scenario(tmp_path, examples):
    """Runs the Sussman anomaly, or other files, with these further lines of a scenario."""

    def play(lines="", domain="blocks/domain.pddl", problem="blocks/sussman.pddl"):
        file = tmp_path / "scenario.yaml"
        file.write_text(f"domain: {examples / domain}\nproblem: {examples / problem}\n{lines}")
        return run(*read_scenario(file).stage(0))

    return play
