import math

import pytest

from strips_planner.model.errors import InputError
from strips_planner.model.world import Observation
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.perception.world import WorldModel

DOMAIN = """(define (domain store) (:types box room) (:constants dock - room)
  (:predicates (in ?b - box ?r - room) (sealed ?b - box) (shipped ?b - box))
  (:functions (weight ?b - box))
  (:derived (shipped ?b - box) (in ?b dock))
  (:action seal :parameters (?b - box) :effect (sealed ?b)))"""
PROBLEM = """(define (problem day) (:domain store) (:objects a b - box hall - room)
  (:init (in a hall) (in b hall) (sealed a) (= (weight a) 2)) (:goal (sealed b)))"""


def facts(text):
    return frozenset(tuple(fact.split()) for fact in text.split(",") if fact)


def camera(stamp, text, **more):
    return Observation("camera", stamp, facts(text), frozenset({"in"}), **more)


@pytest.fixture
def world():
    task = parse_task(parse_domain(DOMAIN), PROBLEM)
    return WorldModel(task.domain, "epoch", task)


def test_a_source_replaces_the_predicates_that_it_senses_and_no_others(world):
    before = world.state(0)
    assert world.observe(camera(1, "in a dock"), 2)
    assert world.state(2).facts == facts("in a dock, sealed a")
    assert (before.sensed, world.state(2).sensed) == ({}, {"in": 1})


def test_believed_facts_change_one_by_one_and_an_add_wins(world):
    world.observe(Observation("user", 0, facts("sealed b"), deleted=facts("sealed a, sealed b")), 0)
    assert world.state(0).facts == facts("in a hall, in b hall, sealed b")


def test_a_late_batch_does_not_bring_back_the_past(world):
    world.observe(camera(2, "in a dock"), 3)
    assert not world.observe(camera(1, "in a hall"), 3)
    assert world.state(3).facts == facts("in a dock, sealed a")


def test_a_stamp_from_the_future_does_not_shut_out_later_batches(world):
    world.observe(camera(1e9, "in a dock"), 1)
    assert world.state(1).sensed == {"in": 1}
    assert world.observe(camera(2, "in a hall"), 2)


def test_observations_are_taken_again_after_the_clock_is_reset(world):
    world.observe(camera(100, "in a dock"), 100)
    assert world.state(1).sensed == {"in": -math.inf}
    assert world.observe(camera(1, "in a hall"), 1)


def test_an_unseen_object_stays_where_it_was(world):
    world.observe(camera(1, "in a hall, in b hall"), 1)
    world.observe(camera(2, "in b dock", unseen=frozenset("a")), 2)
    assert world.state(2).facts == facts("in a hall, in b dock, sealed a")
    assert world.state(2).unseen == {"a"}


def test_a_gone_object_takes_its_facts_and_values_and_may_come_back(world):
    world.observe(camera(1, "in b hall", gone=frozenset("a")), 1)
    state = world.state(1)
    assert (state.facts, state.values, state.gone) == (facts("in b hall"), {}, {"a"})
    world.observe(camera(2, "in a dock", objects={"a": "box"}), 2)
    assert not world.state(2).gone


def weighing(stamp, **weights):
    return Observation("scales", stamp, values={("weight", box): n for box, n in weights.items()})


def test_a_late_value_does_not_replace_a_newer_one_or_take_other_values_with_it(world):
    assert world.observe(weighing(2, a=5), 3)
    assert not world.observe(weighing(1, a=4), 3)
    assert world.observe(weighing(1, a=4, b=7), 3)
    assert world.state(3).values == {("weight", "a"): 5, ("weight", "b"): 7}
    assert world.state(3).value_stamps == {("weight", "a"): 2, ("weight", "b"): 1}


@pytest.mark.parametrize(("stamp", "now"), [(1e9, 1), (100, 100)], ids=["future", "reset"])
def test_the_stamp_of_a_value_does_not_shut_out_the_next_if_a_clock_was_wrong(world, stamp, now):
    world.observe(weighing(stamp, a=5), now)
    assert world.observe(weighing(2, a=6), 2)


def test_an_announced_predicate_is_owned_and_awaited_until_it_is_observed(world):
    announcement = Observation("camera", 1, announces=frozenset({"in"}))
    world.observe(announcement, 1)
    assert world.state(1).sensed == {"in": -math.inf}
    with pytest.raises(InputError, match="sensed by 'camera'"):
        world.observe(Observation("user", 1, facts("in a dock")), 1)
    world.observe(camera(2, "in a dock", unseen=frozenset("a")), 2)
    world.observe(announcement, 3)
    assert (world.state(3).sensed, world.state(3).facts) == (
        {"in": 2},
        facts("in a dock, sealed a"),
    )


@pytest.mark.parametrize(("answer", "sealed"), [("happened", True), ("cleared", False)])
def test_a_step_in_doubt_gets_its_effects_only_if_it_happened(world, answer, sealed):
    world.observe(Observation("monitor", 0, in_doubt=facts("seal a, seal b")), 0)
    world.observe(Observation("user", 0, **{answer: facts("seal b")}), 0)
    assert world.state(0).in_doubt == facts("seal a")
    assert (("sealed", "b") in world.state(0).facts) == sealed


def test_a_batch_with_a_receipt_is_applied_once(world):
    seal = Observation("monitor", 0, facts("sealed b"), receipt="1")
    world.observe(seal, 0)
    world.observe(Observation("user", 0, deleted=facts("sealed b")), 0)
    assert not world.observe(seal, 0)
    assert world.state(0).receipt == "1"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"facts": facts("in a dock")}, "sensed by 'camera'"),
        ({"senses": frozenset({"in"})}, "sensed by 'camera'"),
        ({"facts": facts("seeled b")}, "did you mean 'sealed'"),
        ({"facts": facts("sealed c")}, "unknown object 'c'"),
        ({"facts": facts("sealed hall")}, "does not fit"),
        ({"facts": facts("sealed a b")}, "takes 1 argument"),
        ({"facts": facts("shipped a")}, "derived"),
        ({"objects": {"a": "room"}}, "of type box"),
        ({"objects": {"c": "crate"}}, "unknown type"),
        ({"objects": {"?c": "box"}}, "not a PDDL name"),
        ({"objects": {"c d": "box"}}, "not a PDDL name"),
        ({"objects": {"": "box"}}, "not a PDDL name"),
        ({"values": {("weight", "a"): math.nan}}, "finite"),
        ({"values": {("mass", "a"): 1.0}}, "unknown function"),
        ({"gone": frozenset({"dock"})}, "constant"),
        ({"announces": frozenset({"in"})}, "sensed by 'camera'"),
        ({"happened": facts("seal b")}, "not in doubt"),
        ({"cleared": facts("seel b")}, "did you mean 'seal'"),
    ],
)
def test_a_bad_batch_is_refused_whole(world, fields, cause):
    world.observe(camera(1, "in a hall"), 1)
    before = world.state(1)
    with pytest.raises(InputError, match=cause):
        world.observe(Observation("user", 1, deleted=facts("sealed a"), **fields), 1)
    assert world.state(1) == before


def scale(source, stamp, box, kilograms):
    weights = {("weight", box): kilograms}
    return Observation(source, stamp, senses=frozenset({"weight"}), values=weights)


def test_several_sources_sense_one_function_and_each_value_has_its_own_age(world):
    assert world.observe(scale("left", 5, "a", 3), 6)
    assert world.observe(scale("right", 4, "b", 7), 6)
    assert not world.observe(scale("right", 3, "b", 9), 6)
    state = world.state(6)
    assert state.values == {("weight", "a"): 3, ("weight", "b"): 7}
    assert state.value_stamps == {("weight", "a"): 5, ("weight", "b"): 4}
    assert state.sensed == {"weight": 5}


def test_a_sensed_function_is_not_set_by_a_user_or_by_believed_effects(world):
    world.observe(scale("left", 1, "a", 3), 1)
    guess = {("weight", "a"): 0}
    with pytest.raises(InputError, match="'weight' is sensed by 'left'"):
        world.observe(Observation("user", 2, values=guess), 2)
    assert world.observe(Observation("execution_monitor", 2, values=guess, receipt="r"), 2)
    assert (world.state(2).values, world.state(2).receipt) == ({("weight", "a"): 3}, "r")


def test_a_step_that_happened_changes_its_believed_numbers_or_else_nothing_changes(task_of):
    task = task_of(
        """(:predicates (dosed)) (:functions (stock) (hours) (rate))
        (:durative-action dose :parameters () :duration (= ?duration 2)
          :effect (and (at start (decrease (stock) (rate))) (at end (dosed))
                       (at end (increase (hours) ?duration))))""",
        "(:init (= (stock) 5) (= (hours) 1)) (:goal (dosed))",
    )
    world, dose = WorldModel(task.domain, "", task), frozenset({("dose",)})
    world.observe(Observation("execution_monitor", 0, in_doubt=dose), 0)
    before = world.state(0)
    with pytest.raises(InputError, match=r"\(dose\): .*\(rate\) has no value"):
        world.observe(Observation("user", 0, happened=dose), 0)
    assert world.state(0) == before
    world.observe(Observation("user", 0, values={("rate",): 1.5}), 0)
    world.observe(Observation("user", 0, happened=dose), 0)
    assert world.state(0).values == {("stock",): 3.5, ("hours",): 3, ("rate",): 1.5}
    assert (world.state(0).facts, world.state(0).in_doubt) == ({("dosed",)}, set())
