"""Goals queue, join, pause, come with a plan, are partial or dry, and outlast a restart."""

import pytest
from farm import FARM, TRACTORS, farm, sown

from strips_planner.execution.events import Event, GoalResult, ResultCode
from strips_planner.execution.messages import Achieve, Cancel, CutOff, Mode, Pause, Resume
from strips_planner.execution.settings import Performer
from strips_planner.execution.status import GoalState, MonitorState
from strips_planner.model.errors import InputError
from strips_planner.model.world import Ending, Heartbeat, StepCommand, StepOutcome

OK = ResultCode.SUCCEEDED
ROUND = "a b, b c, a c"
THE_LONG_WAY = "(drive t1 a b) (drive t1 b c) (sow t1 c)"


@pytest.fixture
def sowing(bench, task_of):
    """The first tractor is on its way to sow c."""
    performers = tuple(Performer(**each) for each in TRACTORS)
    run = bench(task_of(FARM, farm("c")), performers=performers).achieve()
    run.until_seen("started")
    return run


def status(run):
    return run.wires.monitor.status()


def test_queued_goals_are_taken_in_turn_whatever_became_of_those_before(sowing):
    sowing.achieve("(track a z)", "impossible", mode=Mode.QUEUE).achieve(
        sown("y"), "last", mode=Mode.QUEUE
    )
    assert [goal.state for goal in status(sowing).goals] == ["active", "queued", "queued"]
    assert sowing.finish("last").code is OK
    assert [(r.goal_id, r.code) for r in sowing.sent(GoalResult)][:2] == [
        ("goal", OK),
        ("impossible", ResultCode.UNSOLVABLE),
    ]
    assert sowing.time_of("started", "(drive t2 x y)") >= sowing.events("succeeded")[0].time


def test_a_joined_goal_has_its_own_result_and_its_own_events(sowing):
    assert sowing.achieve(sown("y"), "more", mode=Mode.JOIN).finish("more").code is OK
    assert not sowing.holds("sown c")
    assert sowing.finish().code is OK
    owners = {(e.performer, e.goal_id) for e in sowing.sent(Event) if e.performer}
    assert owners == {("t1", "goal"), ("t2", "more")}


def test_a_joined_goal_goes_to_the_tractor_that_is_idle(play):
    more = {"at": 6, "goal": sown("e"), "mode": "join"}
    problem = farm("b c", "a b, b c, c e, x y, y e")
    run = play(FARM, problem, planning_time=3, goals=[more], monitor={"performers": TRACTORS})
    assert (run.succeeded, run.times("started", "(drive t2 x y)")) == (True, [9])


def test_canceling_one_of_two_goals_stops_only_its_steps(sowing):
    sowing.achieve(sown("z"), "more", mode=Mode.JOIN).until_seen("started", 2)
    sowing.turn(Cancel("goal"))
    assert (sowing.finish().code, sowing.finish("more").code) == (ResultCode.CANCELED, OK)
    assert sowing.steps("stopped") == ["(drive t1 a b)"]
    assert sum(command.performer == "t1" for command in sowing.sent(StepCommand)) == 1


def test_a_canceled_goal_is_not_reached_on_the_way_to_another(sowing):
    sowing.achieve(sown("d"), "more", mode=Mode.JOIN).wait(2)
    sowing.turn(Cancel("goal"))
    assert (sowing.finish("more").code, sowing.holds("sown c")) == (OK, False)


@pytest.mark.parametrize("text", ["(track a z)", "(not (sown c))"])
def test_a_goal_that_cannot_join_is_aborted_alone(sowing, text):
    sowing.achieve(f"(and (sown b) {text})", "bad", mode=Mode.JOIN)
    assert (sowing.finish("bad").code, sowing.finish().code) == (ResultCode.UNSOLVABLE, OK)
    assert not sowing.events("stopping")


def test_a_goal_that_has_succeeded_is_not_pursued_again(sowing):
    sowing.achieve(sown("x"), "more", mode=Mode.JOIN).finish("more")
    sowing.disturb(delete="sown x")
    assert (sowing.finish().code, sowing.steps("started").count("(sow t2 x)")) == (OK, 1)


def test_a_joined_goal_waits_for_the_world_while_the_other_succeeds(sowing):
    sowing.achieve(sown("z"), "more", mode=Mode.JOIN).until_seen("started", 2)
    sowing.disturb(delete="track y z")
    assert sowing.finish().code is OK
    (waiting,) = status(sowing).goals
    assert (waiting.state, "(track y z)" in waiting.waiting) == (GoalState.WAITING, True)
    sowing.disturb(add="track y z")
    assert sowing.finish("more").code is OK


def test_a_goal_that_joins_does_not_make_a_waiting_one_miss_its_chance(play):
    ways = [{"at": 5, "delete": ["(track b c)"]}, {"at": 30, "add": ["(track a c)"]}]
    more = {"at": 31, "goal": sown("y"), "mode": "join"}
    keys = {"planning_time": 4, "goals": [more], "monitor": {"performers": TRACTORS}}
    assert play(FARM, farm("c"), disturbances=ways, **keys).succeeded


def test_a_replacing_goal_ends_the_joined_and_the_queued(sowing):
    sowing.achieve(sown("y"), "joined", mode=Mode.JOIN).achieve(
        sown("z"), "queued", mode=Mode.QUEUE
    )
    assert sowing.achieve(sown("a"), "new").finish("new").code is OK
    assert {sowing.finish(key).code for key in ("goal", "joined", "queued")} == {
        ResultCode.PREEMPTED
    }


def test_a_goal_may_name_an_object_that_arrived_in_a_gap_in_perception(sowing):
    sowing.disturb(blind=True, seconds=6, objects={"n": "field"}, add="track x n, firm n")
    assert sowing.achieve(sown("n"), "more", mode=Mode.JOIN).finish("more").code is OK


def test_a_quantified_goal_takes_in_an_object_that_arrives(play):
    problem = farm("b", "a b", "t1 a").replace(sown("b"), "(forall (?f - field) (sown ?f))")
    new = {"at": 7, "objects": {"n": "field"}, "add": ["(track b n)", "(firm n)"]}
    run = play(FARM, problem, disturbances=[new])
    assert (run.succeeded, "(sown n)" in run.truth, run.times("replanned")[0] < 8) == (
        True,
        True,
        True,
    )


def test_a_partial_goal_reaches_the_most_conjuncts_that_one_plan_can(play):
    domain = """(:predicates (flour) (cake) (bread) (rolls) (pie))
      (:action bake-cake :precondition (flour) :effect (and (cake) (not (flour))))
      (:action bake-bread :precondition (flour) :effect (and (bread) (rolls) (not (flour))))"""
    run = play(domain, "(:init (flour)) (:goal (and (cake) (pie) (bread) (rolls)))", partial=True)
    assert (run.code, run.truth) == (ResultCode.UNSOLVABLE, {"(bread)", "(rolls)"})
    assert run.run.to_dict()["goals"][0]["unreached"] == ["(cake)", "(pie)"]


def test_a_partial_goal_takes_up_a_conjunct_that_becomes_reachable(play):
    bridge = {"at": 12, "add": ["(track d island)"]}
    assert play(FARM, farm("island d"), partial=True, disturbances=[bridge]).succeeded


def test_a_partial_goal_goes_on_without_an_object_that_has_gone(play):
    run = play(FARM, farm("d z"), partial=True, disturbances=[{"at": 2, "gone": ["z"]}])
    assert (run.code, "(sown d)" in run.truth) == (ResultCode.OBJECT_GONE, True)


def test_a_given_plan_repeats_and_waits_by_its_kernels(play):
    trouble = [
        {"fail": "(drive t1 a b)"},
        {"at": 12, "delete": ["(firm c)"]},
        {"at": 50, "add": ["(firm c)"]},
    ]
    run = play(FARM, farm("c", ROUND, "t1 a"), THE_LONG_WAY, disturbances=trouble)
    assert (run.succeeded, len(run.run.plans)) == (True, 1)
    assert run.steps("finished") == ["(drive t1 a b)", "(drive t1 b c)", "(sow t1 c)"]


def test_a_given_plan_is_entered_at_its_highest_true_kernel(play):
    run = play(FARM, farm("c", ROUND, "t1 b"), THE_LONG_WAY)
    assert (run.succeeded, run.replans, run.steps("skipped")) == (True, 0, ["(drive t1 a b)"])


def test_a_given_plan_of_which_no_kernel_holds_is_replanned(play):
    run = play(FARM, farm("c", "a b, a c", "t1 a"), THE_LONG_WAY)
    assert (run.succeeded, run.replans, run.steps("started")[0]) == (True, 1, "(drive t1 a c)")


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ("(fly t1 a c)", "unknown action 'fly'"),
        ("(drive t1 a b) (drive t1 a c)", "step 2, (drive t1 a c): the condition (at t1 a)"),
        ("drive", "expected"),
    ],
)
def test_a_plan_that_is_wrong_in_itself_is_refused_and_preempts_nothing(sowing, play, plan, cause):
    result = sowing.achieve(sown("c"), "bad", plan=plan).finish("bad")
    assert (result.code, cause in result.message) == (ResultCode.INVALID_GOAL, True)
    assert sowing.finish().code is OK
    with pytest.raises(InputError, match=r"given\.plan"):
        play(FARM, farm("c"), plan)


def test_a_dry_run_gives_a_plan_and_touches_nothing(sowing):
    events = len(sowing.sent(Event))
    result = sowing.achieve(sown("y"), "dry", dry_run=True).finish("dry")
    assert (result.code, len(sowing.sent(Event))) == (ResultCode.PLANNED, events)
    assert [str(step) for step in result.plan.plan.steps] == ["(drive t2 x y)", "(sow t2 y)"]
    assert (sowing.finish().code, sowing.motions) == (OK, 3)


def test_a_dry_run_says_what_is_out_of_reach(sowing):
    text = "(and (sown y) (track a z))"
    sowing.achieve(text, "whole", dry_run=True).achieve(text, "part", dry_run=True, partial=True)
    assert sowing.finish("whole").code is ResultCode.UNSOLVABLE
    assert sowing.finish("part").unreached == ("(track a z)",)


def test_a_pause_lets_the_running_step_end_and_starts_no_other(sowing):
    sowing.turn(Pause())
    sowing.wait(200)
    assert (sowing.motions, sowing.steps("finished")) == (1, ["(drive t1 a b)"])
    paused = status(sowing)
    assert (paused.state, paused.steps[0].waiting) == (MonitorState.PAUSED, "a resume")
    sowing.turn(Resume())
    assert sowing.finish().code is OK


def test_a_pause_does_not_use_up_a_goals_patience(sowing):
    sowing.disturb(delete="track b c")
    sowing.until_seen("waiting")
    sowing.turn(Pause())
    sowing.disturb(blind=True, seconds=50)
    sowing.wait(200)
    sowing.turn(Resume())
    sowing.wait(30)
    sowing.disturb(add="track b c")
    assert sowing.finish().code is OK


def test_goals_that_were_cut_off_move_nothing_until_a_resume(sowing):
    sowing.restart_monitor()
    orders = (
        Achieve("goal", sown("c")),
        Achieve("more", sown("y"), Mode.JOIN),
        Achieve("no", sown("z")),
    )
    sowing.turn(CutOff(orders), Cancel("no"))
    sowing.wait(100)
    assert ([goal.state for goal in status(sowing).goals], sowing.motions) == (["cut_off"] * 2, 1)
    sowing.turn(Resume())
    assert [sowing.finish(order.goal_id).code for order in orders] == [OK, OK, ResultCode.CANCELED]


ASSAY = """(:predicates (sampled) (pure) (shipped)) (:functions (grade))
  (:action sample :effect (and (sampled) (pure)))
  (:action refine :precondition (sampled) :effect (pure))
  (:action ship :precondition (and (sampled) (pure)) :effect (shipped))"""


@pytest.mark.parametrize("by_heartbeat", [False, True])
def test_what_a_performer_finds_overrules_its_steps_effects(bench, task_of, by_heartbeat):
    run = bench(
        task_of(ASSAY, "(:goal (shipped))"), robot={"believed": ("pure", "grade")}
    ).achieve()
    run.wires.cut = lambda message: isinstance(message, StepOutcome) and not message.values
    run.until(lambda: run.holds("sampled"))
    (command,) = run.sent(StepCommand)
    found = {"deleted": frozenset({("pure",)}), "values": {("grade",): 0.4}}
    outcome = StepOutcome(command.attempt, Ending.SUCCEEDED, run.robot.time, **found)
    beat = Heartbeat(
        "robot", None, {command.attempt: command.call}, outcomes={command.attempt: outcome}
    )
    run.turn(beat if by_heartbeat else outcome)
    run.wires.cut = lambda message: False
    world = run.loop.world.state(run.robot.time)
    assert (("pure",) in world.facts, world.values) == (False, {("grade",): 0.4})
    assert (run.finish().code, run.motions) == (OK, 3)


@pytest.mark.parametrize(
    "found",
    [
        {"facts": frozenset({("clean",)})},
        {"facts": frozenset({("sampled",)})},
        {"values": {("grade", "x"): 1.0}},
        {"values": {("grade",): float("nan")}},
    ],
)
def test_a_finding_that_the_world_model_would_refuse_is_named_and_left_out(bench, task_of, found):
    run = bench(
        task_of(ASSAY, "(:goal (shipped))"), robot={"believed": ("pure", "grade")}
    ).achieve()
    run.wires.cut = lambda message: isinstance(message, StepOutcome)
    run.until(lambda: run.holds("sampled"))
    run.wires.cut = lambda message: False
    run.turn(
        StepOutcome(run.sent(StepCommand)[0].attempt, Ending.SUCCEEDED, run.robot.time, **found)
    )
    assert run.finish().code is OK
    assert "is left out" in run.events("unconfirmed")[0].message
