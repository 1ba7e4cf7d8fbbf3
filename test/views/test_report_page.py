"""The report as a reader sees it, in headless Chromium and Firefox."""

import pytest
from browsers import END, LEFT

from strips_planner.cli.main import main
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.execution.triangle_table import TriangleTable
from strips_planner.model.world import StepWaiting
from strips_planner.sim import loop
from strips_planner.sim.symbolic.robot import SymbolicRobot
from strips_planner.views.report import report

MARKUP = "</script><img/src=x/onerror=document.title=1><!--$data&amp"
HELPED = """disturbances:
- {after_steps: 2, add: ["(on b c)"], delete: ["(ontable b)", "(clear c)"]}"""
HINDERED = """disturbances:
- {after_steps: 2, add: ["(on a b)"], delete: ["(ontable a)", "(clear b)"]}"""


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
    page.find(".bar").click()
    finished = float(page.text("#now .cause").split()[3])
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
    page.find("body").send_keys(LEFT)
    assert page.texts("#order .step") == list(map(str, run.plans[0].plan.steps))


def test_each_arm_has_a_lane_with_its_own_steps(page, examples):
    assert main(["run", str(examples / "two-hands/faults.yaml"), "--report", str(page.file)]) == 0
    page.open()
    assert page.texts("#lane-names div") == ["left", "right", "plans", "monitor"]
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
    page.open(scenario().recording)
    page.slide(5.9)
    page.find("#play").click()
    page.until(lambda: page.find("#clock").text == "6.00 s")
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
        assert page.text(selector) == f"({name} {name})"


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


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ('{fail: "(stack c b *)", times: 99}', "failed"),
        ("{kill: left}", "has gone silent"),
    ],
)
def test_a_plan_that_is_given_up_for_a_step_or_a_performer_blames_no_kernel(
    page, scenario, fault, reason
):
    hands = "performers: [{name: left, argument: left}, {name: right, argument: right}]"
    lines = f"monitor: {{{hands}}}\ndisturbances: [{fault}]"
    page.open(scenario(lines, "two-hands/domain.pddl", "two-hands/easy.pddl").recording)
    cause = page.cause("replanned")
    assert reason in cause
    assert page.text("#kernel-name") == f"Plan 1 is given up: {cause}"
    assert page.texts("#kernel .false") == page.texts("#triangle .literal.false") == []


def test_a_cause_names_no_fact_that_had_no_part_in_it(page, scenario):
    page.open(scenario('disturbances: [{fail: "(pickup b)"}]').recording)
    assert page.cause("repeated").startswith("the last try failed")
    assert "(holding b)" not in page.cause("repeated")
    page.open(scenario(HELPED).recording)
    assert page.cause("skipped") == "the goal no longer needs anything that it supplies"


def test_waiting_is_drawn_over_the_bar_and_says_for_what(page, example_task):
    class Hindered(SymbolicRobot):
        def start(self, command):
            self.attempt = command.attempt
            super().start(command)

        def advance(self):
            reports = self.advance_to(self.time + 0.25)
            reason = "the lift" * (0.75 <= self.time < 1.25)
            return [*reports, StepWaiting(getattr(self, "attempt", ""), reason)]

    task = example_task("blocks", "sussman")
    page.open(loop.run(task, Hindered(task), MonitorSettings()).recording)
    assert page.texts(".bar.waiting") == ["waiting for the lift"]
    (wait,), bar = page.boxes(".bar.waiting"), page.boxes(".bar.finished")[0]
    assert (wait["top"], wait["width"]) == (bar["top"], pytest.approx(bar["width"] / 2, abs=2))
    page.find(".bar.waiting").click()
    assert page.text("#now .cause").endswith("· waiting for the lift")


def test_the_wait_for_a_retry_or_a_window_has_a_bar(page, scenario):
    page.open(scenario("", "rover/domain.pddl", "rover/problem.pddl").recording)
    (text,) = page.texts(".bar.waiting")
    assert text.endswith("it may not start until 15.0 s after the goal's arrival")


def test_a_click_describes_what_was_clicked_and_no_mark_hides_another(page, examples, scenario):
    assert main(["run", str(examples / "two-hands/faults.yaml"), "--report", str(page.file)]) == 0
    page.open()
    for lane in (2, 3):
        page.find(f".lane:nth-child({lane}) .bar").click()
        assert page.text("#now code") == page.text(f".lane:nth-child({lane}) .bar.chosen")
    page.open(scenario(HELPED).recording)
    first, second, _ = page.boxes(".mark.skipped")
    assert (first["left"], first["bottom"] <= second["top"]) == (second["left"], True)


def test_plans_are_numbered_and_the_title_has_the_goal_and_the_date(page, scenario):
    recording = scenario(HINDERED).recording
    page.open(recording)
    assert page.texts(".bar.plan") == ["Plan 1", "Plan 2"]
    page.find("body").send_keys(END)
    assert set(page.texts(".plan-number")) == {"plan 2 of 2"}
    assert page.text("title") == f"{recording.goal} · succeeded · {recording.date:%Y-%m-%d %H:%M}"


def test_wide_names_fit_and_right_to_left_names_keep_their_order(page, task_of):
    domain = "(:predicates (p ?x ?y)) (:action 積み上げる :parameters (?x ?y) :effect (p ?x ?y))"
    goal = "(:goal (and (p 赤い大きな箱 蓝色的小盒子) (p אדום أزرق)))"
    task = task_of(domain, f"(:objects 赤い大きな箱 蓝色的小盒子 אדום أزرق) (:init) {goal}")
    page.open(loop.run(task, SymbolicRobot(task), MonitorSettings()).recording)
    for box, text in zip(page.boxes(".step rect"), page.boxes(".step text"), strict=True):
        assert box["left"] < text["left"] < text["right"] < box["right"]
    places = """return [...document.querySelectorAll('#goal, .bar, .step text, #levels code')]
        .map((e) => e.lastChild).filter((text) => text.data.includes('אדום'))
        .map((text) => ['אדום', 'أزرق'].map((name) => {
            const range = new Range(), at = text.data.indexOf(name);
            range.setStart(text, at); range.setEnd(text, at + 4);
            return range.getBoundingClientRect().left; }))"""
    assert len(found := page.run(places)) >= 5
    assert all(first < second for first, second in found)


def test_a_folder_gets_a_report_for_each_goal_and_an_index(page, examples, tmp_path):
    blocks, folder = examples / "blocks", tmp_path / "reports"
    later = '[{at: 20, goal: "(on c a)"}, {at: 60, goal: "(and (on a b) (on b a))"}]'
    lines = f"domain: {blocks}/domain.pddl\nproblem: {blocks}/sussman.pddl\ngoals: {later}"
    (file := tmp_path / "shift.yaml").write_text(lines)
    folder.mkdir()
    (folder / "index.html").write_text("<html>someone else's")
    assert main(["run", str(file), "--report", str(folder)]) == 1
    assert (folder / "index.html").read_text() == "<html>someone else's"
    page.visit((folder / "index-2.html").as_uri())
    assert page.text("#summary") == "3 goals · 1 aborted · 2 succeeded"
    assert page.texts("#runs code")[:2] == ["(and (on a b) (on b a))", "(on c a)"]
    page.find("#filter").send_keys("on c")
    page.find("#runs a").click()
    page.until(lambda: page.text("#goal") == "(on c a)")
