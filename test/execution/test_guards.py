"""A running step's `over all` condition is watched, whatever it reads and whoever senses that."""

import pytest

from strips_planner.execution.events import ResultCode
from strips_planner.model.world import Observation
from strips_planner.perception.world import WorldModel

WELDING = """(:types person)
  (:predicates (inside ?p - person) (trained ?p - person) (empty) (shut) (fenced) (gas) (welded))
  (:functions (pressure))
  (:derived (empty) (not (exists (?p - person) (inside ?p))))
  (:durative-action weld :duration (= ?duration 30) :condition (over all {})
    :effect (and (at start (gas)) (at end (welded))))"""
START = "(:objects ann - person) (:init (shut) (= (pressure) 6)) (:goal (welded))"
NOBODY = "(forall (?p - person) (not (inside ?p)))"


@pytest.fixture
def weld(bench, task_of):
    """A weld with this guard, five seconds in."""

    def build(guard, **options):
        run = bench(task_of(WELDING.format(guard), START), **options).achieve()
        run.until_seen("started")
        run.wait(5)
        assert not run.events("stopping")
        return run

    return build


@pytest.fixture
def weld_with_sensor(bench, task_of):
    """The same, with `fenced` from a sensor of its own, which has just fallen silent."""

    def build(guard):
        run = bench(task_of(WELDING.format(guard), START), robot={"believed": ("fenced",)})
        fence = frozenset({("fenced",)}), frozenset({"fenced"})
        run.achieve()
        while run.robot.time < 5:
            run.loop.world.observe(Observation("fence", run.robot.time, *fence), run.robot.time)
            run.turn()
        assert (run.motions, run.events("stopping")) == (1, [])
        return run

    return build


def stops_at_once(run):
    now = run.robot.time
    run.until_seen("stopping")
    return run.events("stopping")[0].time <= now + 0.25


@pytest.mark.parametrize(
    ("guard", "change", "fact"),
    [
        (NOBODY, {"add": "inside ann"}, "(not (inside ann))"),
        ("(empty)", {"add": "inside ann"}, "(not (inside ann))"),
        ("(or (fenced) (shut))", {"delete": "shut"}, "(shut)"),
        ("(exists (?p - person) (not (inside ?p)))", {"add": "inside ann"}, "(not (inside ann))"),
        (
            "(forall (?p - person) (imply (inside ?p) (trained ?p)))",
            {"add": "inside ann"},
            "(not (inside ann))",
        ),
        ("(gas)", {"delete": "gas"}, "(gas)"),
    ],
)
def test_a_step_stops_when_its_guard_breaks_and_the_fact_is_named(weld, guard, change, fact):
    run = weld(guard)
    run.disturb(**change)
    assert stops_at_once(run)
    assert str(run.events("stopping")[0].fact) == fact


def test_a_guard_covers_a_person_who_was_not_known_when_the_step_began(weld):
    run = weld(NOBODY, robot={"believed": ("inside",)})
    stranger = Observation("door", 5.0, frozenset({("inside", "bo")}), objects={"bo": "person"})
    run.loop.world.observe(stranger, run.robot.time)
    assert stops_at_once(run)
    assert (run.finish().code, run.motions) == (ResultCode.UNSOLVABLE, 1)


def test_a_guard_too_large_to_expand_in_full_still_stops_its_step(bench, task_of):
    domain = """(:predicates (between ?a ?b ?c) (safe ?a) (done))
      (:durative-action work :duration (= ?duration 9) :effect (at end (done))
        :condition (over all (forall (?a ?b ?c) (imply (between ?a ?b ?c) (safe ?b)))))"""
    objects = " ".join(f"o{number}" for number in range(90))
    run = bench(task_of(domain, f"(:objects {objects}) (:goal (done))")).achieve()
    run.until_seen("started")
    run.disturb(add="between o89 o89 o89")
    assert stops_at_once(run)


def test_a_guard_on_a_number_stops_its_step(weld):
    run = weld("(> (pressure) 2)")
    run.loop.world.observe(Observation("gauge", 5.0, values={("pressure",): 0.5}), run.robot.time)
    assert stops_at_once(run)
    assert "(> (pressure) 2)" in run.events("stopping")[0].message


def test_a_later_steps_comparison_is_in_the_kernel_of_the_steps_before_it(bench, task_of):
    domain = """(:predicates (clamped) (welded)) (:functions (pressure))
      (:action clamp :effect (clamped))
      (:action weld :precondition (and (clamped) (> (pressure) 2)) :effect (welded))"""
    run = bench(task_of(domain, "(:init (= (pressure) 6)) (:goal (welded))")).achieve()
    run.loop.world.observe(Observation("gauge", 0.0, values={("pressure",): 1}), run.robot.time)
    assert (run.finish().code, run.motions) == (ResultCode.UNSOLVABLE, 0)
    assert run.events("replanned")[0].message == "no kernel holds: (> (pressure) 2) is false"


@pytest.mark.parametrize("believed", [(), ("gas",)])
def test_a_guard_that_the_step_itself_makes_true_does_not_stop_it(weld, believed):
    run = weld("(gas)", robot={"believed": believed, "latency": 1.0})
    assert (run.finish().code, run.motions) == (ResultCode.SUCCEEDED, 1)


@pytest.mark.parametrize(("believed", "stops"), [((), False), (("held",), True)])
def test_a_fact_that_the_step_undoes_at_its_end_is_watched_unless_it_may_show_early(
    bench, task_of, believed, stops
):
    domain = """(:predicates (held) (placed))
      (:durative-action place :duration (= ?duration 5) :condition (over all (held))
        :effect (at end (and (not (held)) (placed))))"""
    run = bench(task_of(domain, "(:init (held)) (:goal (placed))"), robot={"believed": believed})
    run.achieve().until_seen("started")
    run.disturb(delete="held")
    if believed:
        run.loop.world.observe(Observation("user", 0.0, deleted=frozenset({("held",)})), 1.0)
    run.wait(2)
    assert bool(run.events("stopping")) == stops


def test_a_stale_sensor_does_not_switch_off_a_guard_that_another_feeds(weld_with_sensor):
    run = weld_with_sensor(NOBODY)
    run.wait(4)
    assert "fenced" in run.events("lost")[0].message
    assert not run.events("stopping")
    run.disturb(add="inside ann")
    assert stops_at_once(run)


def test_a_guard_whose_own_sensor_is_stale_stops_its_step(weld_with_sensor):
    run = weld_with_sensor("(and (shut) (fenced))")
    run.until_seen("stopping")
    (stopping,) = run.events("stopping")
    assert stopping.time <= 5 + run.settings.max_age + 0.25
    assert "no recent observation of fenced" in stopping.message


def test_a_guard_that_fresh_sensors_alone_uphold_does_not_need_a_stale_one(weld_with_sensor):
    run = weld_with_sensor("(or (fenced) (shut))")
    run.wait(5)
    assert not run.events("stopping")
    run.disturb(delete="shut")
    assert stops_at_once(run)


def test_a_restart_of_the_world_model_stops_no_guarded_step(weld):
    run = weld("(and (shut) (> (pressure) 2))")
    run.disturb(blind=True, seconds=1)
    run.loop.world = WorldModel(run.task.domain, "new")
    assert (run.finish().code, run.events("stopping")) == (ResultCode.SUCCEEDED, [])


def test_a_restarted_world_model_keeps_a_reading_that_is_newer_than_the_one_restored(weld):
    run = weld(NOBODY)
    run.loop.world.observe(Observation("gauge", 4.0, values={("pressure",): 5}), run.robot.time)
    run.turn()
    run.loop.world = WorldModel(run.task.domain, "new", run.task)
    run.loop.world.observe(Observation("gauge", 5.0, values={("pressure",): 3}), run.robot.time)
    run.wait(1)
    assert run.loop.world.state(run.robot.time).values == {("pressure",): 3}
