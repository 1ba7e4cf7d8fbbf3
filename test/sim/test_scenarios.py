import json
import subprocess
import sys

import pytest

from strips_planner.execution.events import Event, EventKind
from strips_planner.model.errors import InputError
from strips_planner.shipped import CONFIG
from strips_planner.sim.loop import run
from strips_planner.sim.scenario import read_scenario
from strips_planner.views.events import describe

EXAMPLES = CONFIG / "examples"
SLIP = EXAMPLES / "blocks/slip.yaml"


@pytest.fixture
def write(tmp_path):
    def scenario(text="", folder="blocks", problem="sussman"):
        path = tmp_path / "scenario.yaml"
        files = EXAMPLES / folder
        path.write_text(f"domain: {files}/domain.pddl\nproblem: {files}/{problem}.pddl\n{text}")
        return path

    return scenario


def play(path, seed=0, **options):
    return run(*read_scenario(path).stage(seed), **options)


def command(*args):
    line = [sys.executable, "-m", "strips_planner", "run", *map(str, args)]
    return subprocess.run(line, capture_output=True, text=True, check=False, timeout=120)


def test_the_slip_is_repaired_from_kernel_4_with_no_replanning():
    result = play(SLIP)
    (line,) = [describe(event) for event in result.events if event.kind == "repeated"]
    assert line.endswith("by robot: its effect was not observed, kernel 4, (on b c) is false")
    assert (result.exit_code, result.replans, len(result.plans)) == (0, 0, 1)


def test_a_run_keeps_the_last_world_state(write):
    assert ("on", "a", "b") in play(write()).world.facts


def test_an_undisturbed_run_takes_the_makespan(write):
    assert play(write(folder="two-hands", problem="easy")).sim_seconds == 3


def test_a_disturbance_after_no_steps_comes_between_planning_and_the_first_step(write):
    path = write('disturbances: [{add: ["(ontable c)", "(clear a)"], delete: ["(on c a)"]}]')
    assert [event.kind for event in play(path).events][2:5] == ["planned", "skipped", "skipped"]


def test_a_step_fails_as_often_as_the_script_says(write):
    result = play(write('disturbances: [{fail: "(PICKUP A)", times: 2}]'))
    assert [event.step for event in result.events if event.kind == "failed"] == [
        ("pickup", "a")
    ] * 2
    assert result.exit_code == 0


def test_the_shipped_two_arm_scenario_survives_its_faults():
    result = play(EXAMPLES / "two-hands/faults.yaml")
    assert {"failed", "repeated", "lost", "recovered"} <= {event.kind for event in result.events}
    assert (result.exit_code, result.replans) == (0, 0)


def test_an_event_is_one_printable_line_whatever_its_text():
    assert (
        describe(Event(1.0, EventKind.ACCEPTED, "(on a\n\x1b b)"))
        == "   1.00  accepted     (on a b)"
    )


def test_the_seed_alone_decides_the_jitter(write):
    path = write("jitter: 0.5\nlatency: 0.3")
    assert play(path, 1).to_dict() == play(path, 1).to_dict() != play(path, 2).to_dict()


def test_an_interrupted_run_is_canceled(write):
    events = []
    result = play(write(), on_event=events.append, canceled=lambda: len(events) > 3)
    assert result.to_dict()["status"] == "canceled"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("disturbance: []", "did you mean 'disturbances'"),
        ('disturbances: [{add: ["(on a z)"]}]', "disturbance 1: .*'z'"),
        ('disturbances: [{fail: "(pickup a b)"}]', "pickup"),
        ("disturbances: [{after_steps: 2}]", "does nothing"),
        ("disturbances: [{after_steps: -1, blind: true}]", "negative"),
        ("disturbances: [{times: 2, blind: true}]", "'times' goes with"),
        ("disturbances: [{kill: left}]", "unknown performer 'left'"),
        ("disturbances: [{hide: [z]}]", "unknown object 'z'"),
        ('disturbances: [{set: {"(weight a)": 1}}]', "unknown function 'weight'"),
        ("disturbances: [{objects: {z: brick}}]", "disturbance 1: unknown type 'brick'"),
        ('disturbances: [{objects: {"?z": object}}]', "not a PDDL name"),
        ('disturbances: [{slow: "(pickup * *)"}]', "pickup"),
        ('goals: [{goal: "(on a z)"}]', "(?s)goal 1: .*'z'"),
        ('goals: [{goal: "(on a b)", mode: jion}]', "did you mean 'join'"),
        ("planning_time: -1", "planning_time"),
        ("plan: missing.plan", "missing.plan"),
        ("monitor: {actions: {stak: {timeout: 1}}}", "did you mean 'stack'"),
        ("believed: [held]", "unknown predicate 'held'"),
        ("monitor: {not_repeatable: [stak]}", "did you mean 'stack'"),
        ("monitor: {max_age: 0}", "above 0"),
        ("monitor: {performers: []}", "at least one"),
    ],
)
def test_a_mistake_in_a_scenario_is_named(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_scenario(write(text))


def test_the_command_prints_one_json_object():
    done = command(SLIP, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["replans"]) == (0, "succeeded", 0)
    assert result["sim_seconds"] == result["events"][-1]["time"]
    assert [e["step"] for e in result["events"] if e["kind"] == "repeated"] == ["(stack b c)"]


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        ('disturbances: [{fail: "(stack a b)", times: 99}]', 1, "(stack a b) failed 4 times"),
        ("colour: red", 2, "unknown key 'colour'"),
    ],
)
def test_the_command_exits_with_1_for_an_aborted_goal_and_2_for_bad_input(write, text, code, cause):
    done = command(write(text))
    assert done.returncode == code
    assert cause in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_the_run_succeeds_only_if_every_goal_does_and_tells_of_the_first_that_did_not(write):
    goals = '[{at: 99, goal: "(holding a)"}, {at: 1, goal: "(and (on a b) (on b a))"}]'
    result = play(write(f"goals: {goals}")).to_dict()
    assert [goal["status"] for goal in result["goals"]] == ["succeeded", "aborted", "succeeded"]
    assert (result["status"], result["message"]) == ("aborted", result["goals"][1]["message"])
    assert {"(holding a)", "(on b c)"} <= set(result["truth"])


def test_a_domain_may_be_a_list_of_files(tmp_path):
    for name, text in {
        "a.pddl": "(define (domain d) (:predicates (p)) (:action one :effect (p)))",
        "b.pddl": "(define (domain d) (:predicates (q)) (:action two :effect (q)))",
        "p.pddl": "(define (problem p) (:domain d) (:goal (and (p) (q))))",
        "s.yaml": "{domain: [a.pddl, b.pddl], problem: p.pddl}",
    }.items():
        (tmp_path / name).write_text(text)
    assert play(tmp_path / "s.yaml").to_dict()["truth"] == ["(p)", "(q)"]
