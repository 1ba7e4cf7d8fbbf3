import browsers
import pytest

from strips_planner.sim.loop import run
from strips_planner.sim.scenario import read_scenario
from strips_planner.views.report import report


@pytest.fixture(scope="session", params=[browsers.chromium, browsers.firefox])
def browser(request):
    with request.param() as page:
        yield page


@pytest.fixture
def page(browser, tmp_path):
    """Anything that the page tried to load would be refused, and so would be in Chromium's log."""

    def open_report(recording=None, disturbances=()):
        if recording:
            browser.file.write_text(report(recording, disturbances))
        browser.visit(browser.file.as_uri())

    browser.file, browser.open = tmp_path / "report.html", open_report
    yield browser
    assert browser.complaints() == []


@pytest.fixture
def scenario(tmp_path, examples):
    """Runs the Sussman anomaly, or other files, with these further lines of a scenario."""

    def play(lines="", domain="blocks/domain.pddl", problem="blocks/sussman.pddl"):
        file = tmp_path / "scenario.yaml"
        file.write_text(f"domain: {examples / domain}\nproblem: {examples / problem}\n{lines}")
        return run(*read_scenario(file).stage(0))

    return play
