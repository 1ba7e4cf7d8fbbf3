"""The report as a reader sees it, in headless Chromium."""

import pytest

from strips_planner.cli.main import main
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.execution.triangle_table import TriangleTable
from strips_planner.sim import loop
from strips_planner.sim.symbolic.robot import SymbolicRobot
from strips_planner.views.report import report

MARKUP = "</script><img/src=x/onerror=document.title=1><!--$data&amp"
HELPED = """disturbances:
- {after_steps: 2, add: ["(on b c)"], delete: ["(ontable b)", "(clear c)"]}"""
HINDERED = """disturbances:
- {after_steps: 2, add: ["(on a b)"], delete: ["(ontable a)", "(clear b)"]}"""


class Page:
    def __init__(self, browser, file):
        self.browser, self.file = browser, file

    def open(self, recording=None, disturbances=()):
        if recording:
            self.file.write_text(report(recording, disturbances))
        self.browser.get(self.file.as_uri())

    def texts(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((e) => e.checkVisibility()).map((e) => e.lastChild?.textContent ?? '')"""
        return self.browser.execute_script(script, selector)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def slide(self, time):
        script = "slider.value = arguments[0]; slider.dispatchEvent(new Event('input'))"
        self.browser.execute_script(script, time)

    def cause(self, kind):
        """Click the first event of a kind, and read why it came about."""
        self.find(f".event:has(.{kind})").click()
        return self.find(f".event:has(.{kind}) .cause").text

    def in_sight(self, selector):
        script = """const e = document.querySelector(arguments[0]), a = e.getBoundingClientRect();
            const b = e.closest('.scroll').getBoundingClientRect();
            return a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom"""
        return self.browser.execute_script(script, selector)


@pytest.fixture
def page(browser, tmp_path):
    """Anything that the page tried to load would be refused, and so would be in the log."""
    yield Page(browser, tmp_path / "report.html")
    assert browser.get_log("browser") == []


def test_the_slider_lights_the_classical_kernel_in_every_panel_both_ways(page, scenario):
    run = scenario()
    steps, table = list(map(str, run.plans[0].plan.steps)), TriangleTable(run.plans[0].plan)
    page.open(run.recording)
    for done in (0, 5, 2, 3, 1, 4):
        page.slide(done + 0.5)
        kernel = set(map(str, table.kernel(done + 1)))
        assert page.find("#kernel-name").text == f"Plan 1, kernel {done + 1} of 7 holds"
        assert (
            set(page.texts("#kernel .true")) == set(page.texts("#triangle .literal.true")) == kernel
        )
        assert kernel <= set(page.texts("#facts code"))
        assert page.texts("#order .behind") == steps[:done]
        for panel in ("#order", "#triangle", "#levels > :last-child"):
            assert page.texts(f"{panel} .running") == [steps[done]]
    assert page.texts("#levels > :first-child code") == ["(stack b c)", "(stack a b)"]
    page.slide(99)
    assert set(page.texts("#facts code")) == {f"({' '.join(fact)})" for fact in run.world.facts}


def test_the_command_writes_a_page_that_says_why_a_step_was_repeated(page, examples):
    assert main(["run", str(examples / "blocks/slip.yaml"), "--report", str(page.file)]) == 0
    page.open()
    assert page.cause("repeated") == "its effect was not observed: (on b c) is false"
    assert page.find("#clock").text == "5.00 s"
    assert page.texts(".bar.unconfirmed") == page.texts(".bar.repeated") == ["(stack b c)"]


def test_a_step_is_under_way_until_its_effects_are_seen(page, scenario):
    page.open(scenario("latency: 0.5").recording)
    finished = page.browser.execute_script("return replay.tries[0].end")
    page.slide(finished + 0.1)
    assert (page.texts("#order .running"), page.texts("#order .behind")) == (["(unstack c a)"], [])
    page.slide(finished + 0.9)
    assert page.texts("#order .behind") == ["(unstack c a)"]


def test_a_skip_names_the_fact_that_came_true_and_when(page, scenario):
    page.open(scenario(HELPED).recording)
    page.cause("skipped")
    assert page.texts("#order .skipped") == ["(pickup b)", "(stack b c)"]
    assert "it was to supply (on b c), which has held since 2.00 s" in page.texts(".event")


def test_a_replan_shows_the_false_literal_and_then_the_new_plan(page, scenario):
    run = scenario(HINDERED)
    page.open(run.recording)
    assert page.cause("replanned") == "no kernel holds: (clear b) has been false since 2.00 s"
    assert page.find("#kernel-name").text == "Plan 1, kernel 3 of 7 is false"
    assert set(page.texts("#triangle .literal.false")) == {"(clear b)", "(ontable a)"}
    page.find("#forward").click()
    assert page.texts("#order .step") == list(map(str, run.plans[1].plan.steps))
    page.find("body").send_keys("\ue012")  # the left arrow
    assert page.texts("#order .step") == list(map(str, run.plans[0].plan.steps))


def test_each_arm_has_a_lane_with_its_own_steps(page, examples):
    assert main(["run", str(examples / "two-hands/faults.yaml"), "--report", str(page.file)]) == 0
    page.open()
    assert page.texts("#lane-names div") == ["left", "right", "monitor"]
    for lane, arm in ((2, "left"), (3, "right")):
        assert {step.split()[-1] for step in page.texts(f".lane:nth-child({lane}) .bar")} == {
            f"{arm})"
        }
    assert page.cause("repeated").startswith("the last try failed")


def test_a_value_is_plotted_as_planned_and_as_observed_and_no_constant_is(page, scenario):
    flat = 'disturbances: [{at: 6, set: {"(charge scout)": 33}}]'
    page.open(scenario(flat, "rover/domain.pddl", "rover/problem.pddl").recording)
    assert page.texts("#values .term") == ["(charge scout)"]
    for time, reading in [(3, "observed 25, planned 25"), (7, "observed 33, planned 40")]:
        page.slide(time)
        assert page.texts("#values .reading") == [reading]
    curves = [page.find(f".curve.{kind}").get_attribute("d") for kind in ("observed", "foreseen")]
    assert [curve.count("V") for curve in curves] == [5, 4]
    page.open(scenario().recording)
    assert not page.find("#values").is_displayed()


def test_playing_runs_to_the_end_and_stops(page, scenario):
    from selenium.webdriver.support.wait import WebDriverWait  # noqa: PLC0415

    page.open(scenario().recording)
    page.slide(5.9)
    page.find("#play").click()
    WebDriverWait(page.browser, 60, 0.05).until(lambda _: page.find("#clock").text == "6.00 s")
    assert (page.find("#play").text, len(page.texts("#order .behind"))) == ("Play", 6)


@pytest.mark.parametrize(("goal", "status"), [("(p)", "succeeded"), ("(q)", "aborted")])
def test_a_goal_with_no_plan_has_a_page_too(page, task_of, goal, status):
    task = task_of("(:predicates (p) (q))", f"(:init (p)) (:goal {goal})")
    settings = MonitorSettings()
    page.open(loop.run(task, SymbolicRobot(task), settings).recording)
    assert (page.find("#status").text, page.find("#order").text) == (status, "There was no plan.")


def test_names_stay_text(page, task_of):
    name = MARKUP.lower()
    action = f"(:action {name} :parameters (?x) :effect ({name} ?x))"
    task = task_of(
        f"(:predicates ({name} ?x)) {action}", f"(:objects {name}) (:init) (:goal ({name} {name}))"
    )
    settings = MonitorSettings((Performer(MARKUP),))
    run = loop.run(task, SymbolicRobot(task, [MARKUP]), settings)
    page.open(run.recording, [(0.5, MARKUP)])
    page.slide(9)
    assert page.texts("img") == []
    assert page.texts("#lane-names div")[0] == page.cause("disturbance") == MARKUP
    for selector in ("#goal", ".bar", "#order title", "#levels code", "#facts code"):
        assert page.find(selector).get_attribute("textContent") == f"({name} {name})"


def test_a_thousand_steps_are_followed_and_the_page_grows_linearly(page, task_of):
    def chores(count):
        names = [f"n{k}" for k in range(count + 2)]
        chain = " ".join(f"(next {a} {b})" for a, b in zip(names, names[2:], strict=False))
        task = task_of(
            """(:predicates (at ?x) (next ?x ?y)) (:action go :parameters (?x ?y)
            :precondition (and (at ?x) (next ?x ?y)) :effect (and (at ?y) (not (at ?x))))""",
            f"""(:objects {" ".join(names)}) (:init (at n0) (at n1) {chain})
            (:goal (and (at {names[-2]}) (at {names[-1]})))""",
        )
        settings = MonitorSettings()
        return loop.run(task, SymbolicRobot(task), settings).recording

    long = chores(1000)
    sizes = [len(report(recording)) for recording in (chores(2), chores(100), long)]
    assert sizes[2] - sizes[0] < 12 * (sizes[1] - sizes[0])
    page.open(long)
    for time, steps in (
        (450.5, ["(go n900 n902)", "(go n901 n903)"]),
        (3.5, ["(go n6 n8)", "(go n7 n9)"]),
    ):
        page.slide(time)
        assert sorted(page.texts("#order .running")) == steps
        assert page.in_sight(".cursor")
        assert page.in_sight("#order .running")
        assert page.in_sight("#triangle .running")
