"""Kernels carry comparisons, and a believed number changes exactly once for each step."""

import pytest

from strips_planner.execution.events import ResultCode
from strips_planner.execution.messages import Cancel, PlanAdopted
from strips_planner.execution.settings import Performer
from strips_planner.execution.triangle_table import TriangleTable
from strips_planner.model.world import Heartbeat, Observation, StepCommand
from strips_planner.perception.world import WorldModel
from strips_planner.planning.dcomp import partial_order

OK = ResultCode.SUCCEEDED
PAINTING = """(:types wall) (:predicates (painted ?w - wall) (idle) (stocked))
  (:functions (paint) (humidity))
  (:durative-action spray :parameters (?w - wall) :duration (= ?duration 10)
    :condition (at start (and (idle) (>= (paint) 3)))
    :effect (and (at start (not (idle))) (at start (decrease (paint) 3))
                 (at end (idle)) (at end (painted ?w))))
  (:durative-action refill :duration (= ?duration (- 20 (paint)))
    :condition (at start (and (idle) (stocked)))
    :effect (and (at start (not (idle))) (at end (idle)) (at end (assign (paint) 10))))"""
FILLING = """(:types tap) (:predicates (plumbed ?t - tap)) (:functions (level))
  (:durative-action pour :parameters (?t - tap) :duration (= ?duration 2)
    :condition (at start (plumbed ?t)) :effect (at end (increase (level) 0.1)))"""
TAPS = """(:objects hot cold - tap) (:init (plumbed hot) (plumbed cold) (= (level) 0))
  (:goal (= (level) 0.5))"""


def walls(paint, stocked=True):
    return f"""(:objects north east west - wall)
      (:init (idle) {"(stocked)" * stocked} (= (paint) {paint}) (= (humidity) 40))
      (:goal (and (painted north) (painted east) (painted west)))"""


def reading(moment, **values):
    return {"at": moment, "set": {f"({name})": value for name, value in values.items()}}


def test_a_tank_that_is_a_little_off_changes_nothing(play):
    run = play(PAINTING, walls(10), disturbances=[reading(5, paint=6.4), reading(15, paint=3.6)])
    assert (run.succeeded, run.replans, run.seconds, run.steps("skipped")) == (True, 0, 30, [])


def test_a_tank_that_will_not_last_is_noticed_at_once_by_a_regressed_comparison(play):
    run = play(PAINTING, walls(10), disturbances=[reading(4, paint=5)])
    (replan,) = run.events("replanned")
    assert replan.message == "no kernel holds: (>= (paint) 6) is false"
    assert (run.succeeded, replan.time < 5, run.steps("failed")) == (True, True, [])


def test_the_triangle_tables_kernels_have_the_tightest_regressed_bound(task_of):
    calls = [("spray", "north"), ("refill",), ("spray", "east"), ("spray", "west")]
    table = TriangleTable(partial_order(task_of(PAINTING, walls(4)), calls))
    kernels = [" ".join(map(str, table.comparisons(k))) for k in range(1, 6)]
    assert kernels == ["(>= (paint) 3)", "", "(>= (paint) 6)", "(>= (paint) 3)", ""]


def test_the_last_paint_is_not_used_for_a_goal_that_it_cannot_finish(play):
    run = play(PAINTING, walls(10, stocked=False), disturbances=[reading(4, paint=5)])
    assert run.message.startswith("(paint) is now 5, so (>= (paint) 6) is false. ")
    assert len(run.steps("started")) == 1


def test_a_goal_that_waits_for_a_number_goes_on_when_it_is_back(play):
    trouble = [reading(4, paint=1), reading(40, paint=8)]
    run = play(PAINTING, walls(10, stocked=False), disturbances=trouble)
    assert (run.succeeded, run.times("started")[1]) == (True, 40)


def test_a_refill_that_someone_has_made_needless_is_skipped(play):
    run = play(PAINTING, walls(1), disturbances=[reading(0, paint=9.5)])
    assert (run.succeeded, run.replans, run.steps("skipped")) == (True, 0, ["(refill)"])


def test_a_step_is_sent_with_the_duration_that_the_numbers_give_it_then(play):
    run = play(PAINTING, walls(2), disturbances=[reading(0, paint=1)])
    assert run.times("finished", "(refill)") == [19]


@pytest.mark.parametrize("name", ["humidity", "paint"])
def test_a_drifting_value_does_not_turn_a_proof_into_spent_replans(play, name):
    drift = [reading(n / 4, **{name: 2 - n / 1000}) for n in range(100)]
    run = play(PAINTING, walls(2, stocked=False), planning_time=1, disturbances=drift)
    assert (run.code, run.replans, run.seconds) == (ResultCode.UNSOLVABLE, 0, 1)


@pytest.mark.parametrize("believed", [[], ["level"]])
@pytest.mark.parametrize("latency", [0, 0.7])
def test_increases_that_overlap_are_each_made_and_counted_once(play, believed, latency):
    plan = "(pour hot) (pour cold) (pour hot) (pour cold) (pour hot)"
    trouble = [{"fail": "(pour cold)"}]
    for seed in range(5):
        noise = {"believed": believed, "latency": latency, "jitter": 0.5, "seed": seed}
        run = play(FILLING, TAPS, plan, disturbances=trouble, **noise)
        assert (run.succeeded, run.replans, len(run.steps("finished"))) == (True, 0, 5)
        assert run.times("started")[0] == run.times("started")[1]


def test_a_pour_that_does_not_show_on_the_gauge_is_repeated(play):
    run = play(FILLING, TAPS, "(pour hot)" * 5, disturbances=[{"in_vain": "(pour hot)"}])
    assert (run.succeeded, run.replans, len(run.steps("finished"))) == (True, 0, 6)
    assert "(level)" in run.events("unconfirmed")[0].message


def test_steps_that_only_raise_the_metric_are_taken(play):
    domain = """(:predicates (closed) (ripe ?x)) (:functions (crop))
      (:action pick :parameters (?x) :precondition (and (ripe ?x) (not (closed)))
        :effect (and (not (ripe ?x)) (increase (crop) 1)))
      (:action close :effect (closed))"""
    problem = "(:objects a b) (:init (ripe a) (ripe b) (= (crop) 0)) (:goal (closed))"
    run = play(domain, problem, "(pick a) (pick b) (close)")
    assert (run.succeeded, run.run.world.values) == (True, {("crop",): 2})


@pytest.fixture
def pouring(bench, task_of):
    """The second of five pours, which only the monitor counts."""

    def build(**settings):
        run = bench(task_of(FILLING, TAPS), robot={"believed": ("level",)}, serial=True, **settings)
        run.achieve().until(lambda: run.motions == 2)
        return run

    return build


def finished(run):
    return Heartbeat("robot", frozenset(), {c.attempt: c.call for c in run.sent(StepCommand)})


def test_an_update_whose_receipt_is_lost_is_not_applied_twice(pouring):
    run = pouring()
    end = run.robot.time + 3.5
    run.wires.cut = lambda message: hasattr(message, "receipt") and 1.5 < end - run.robot.time < 2
    batches = len(run.sent(Observation))
    run.wait(3)
    for batch in run.sent(Observation)[batches:] * 2:
        run.loop.world.observe(batch, run.robot.time)
    assert (run.finish().code, run.value("level"), run.motions) == (OK, 0.5, 5)


def test_an_outcome_that_comes_twice_counts_once(pouring):
    run = pouring()
    first = run.sent(StepCommand)[0]
    run.turn(Heartbeat("robot", None, {first.attempt: first.call}))
    assert (run.finish().code, run.value("level"), run.motions) == (OK, 0.5, 5)


def test_a_believed_number_survives_a_restart_of_the_world_model(pouring):
    run = pouring()
    run.loop.world = WorldModel(run.task.domain, "new", run.task)
    assert (run.finish().code, run.value("level"), run.motions) == (OK, 0.5, 5)


def test_a_pour_that_ends_between_monitors_is_counted_by_just_one_of_them(pouring):
    run = pouring()
    run.restart_monitor()
    run.wait(3)
    for _ in range(3):
        run.turn(finished(run))
        run.wait(1)
        run.restart_monitor()
        run.turn()
    assert run.value("level") == 0.2


def test_an_idle_performers_old_step_is_not_counted_again_after_many_others(bench, task_of):
    taps = tuple(Performer(name, argument=name) for name in ("hot", "cold"))
    run = bench(task_of(FILLING, TAPS), robot={"believed": ("level",)}, performers=taps)
    run.achieve("(>= (level) 0.1)", "cold", plan="(pour cold)").finish("cold")
    (command,) = run.sent(StepCommand)
    beats = run.robot._heartbeats
    run.robot._heartbeats = lambda: [
        *beats(),
        Heartbeat("cold", None, {command.attempt: command.call}),
    ]
    run.achieve("(>= (level) 8.1)", plan="(pour hot)" * 80).finish()
    run.restart_monitor()
    run.wait(3)
    assert run.value("level") == 8.1


def test_no_goal_succeeds_on_a_number_that_a_step_in_doubt_may_have_changed(pouring):
    run = pouring(not_repeatable=("pour",))
    run.turn(Cancel("goal"))
    run.finish()
    assert run.achieve("(<= (level) 0.1)", "next").finish("next").code is ResultCode.STEP_IN_DOUBT


def test_the_planned_values_are_told_with_their_times(bench, task_of):
    run = bench(task_of(PAINTING, walls(10))).achieve()
    run.until_seen("planned")
    (adopted,) = run.sent(PlanAdopted)
    points = [(time - adopted.origin, value) for time, _, value in adopted.forecast]
    assert points == [(0.25, 10), (0.25, 7), (10.25, 4), (20.25, 1)]


GAUGED = """(:types tank) (:predicates (drained ?t - tank)) (:functions (depth ?t - tank))
  (:durative-action pump :parameters (?t - tank) :duration (= ?duration 30)
    :condition (over all (> (depth ?t) 1)) :effect (at end (drained ?t)))"""


@pytest.mark.parametrize(("silent", "stops"), [("a", True), ("b", False)])
def test_a_guard_needs_a_fresh_reading_of_its_own_term(bench, task_of, silent, stops):
    problem = "(:objects a b - tank) (:init (= (depth a) 3)) (:goal (drained a))"
    run = bench(task_of(GAUGED, problem)).achieve()
    while run.robot.time < 10:
        tanks = [tank for tank in "ab" if tank != silent or run.robot.time < 5]
        values = {("depth", tank): 3.0 for tank in tanks}
        gauges = Observation("gauges", run.robot.time, senses=frozenset({"depth"}), values=values)
        run.loop.world.observe(gauges, run.robot.time)
        run.turn()
    assert (run.motions, bool(run.events("stopping"))) == (1, stops)
