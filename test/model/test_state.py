import pytest

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Literal
from strips_planner.model.state import State
from strips_planner.model.transition import apply

TOWERS = """(:predicates (on ?x ?y) (above ?x ?y) (free ?x))
  (:derived (above ?x ?y) (or (on ?x ?y) (exists (?z) (and (on ?x ?z) (above ?z ?y)))))
  (:derived (free ?y) (not (exists (?x) (above ?x ?y))))
  (:action lift :parameters (?x ?y) :precondition (on ?x ?y) :effect (not (on ?x ?y)))"""


def test_a_derived_fact_rests_on_the_basic_facts_of_its_proof(task_of):
    task = task_of(TOWERS, "(:objects a b c) (:init (on a b) (on b c)) (:goal (above a c))")
    state = State.of(task)
    holds, reasons = state.support(task.goal)
    assert holds
    assert set(reasons) == {Literal(("on", "a", "b")), Literal(("on", "b", "c"))}
    after = apply(state, ("lift", "b", "c"))[1]
    assert not after.holds(task.goal)
    assert after.holds(Literal(("free", "c")))


def test_rules_in_a_circle_do_not_support_each_other(task_of):
    task = task_of(TOWERS, "(:objects a b c) (:init (on a b) (on b a)) (:goal (above a c))")
    assert not State.of(task).holds(task.goal)


def test_an_add_wins_over_a_delete_and_locks_the_fact(task_of):
    task = task_of("(:predicates (p)) (:action a :effect (and (p) (not (p))))", "(:goal (p))")
    step, after = apply(State.of(task), ("a",))
    assert (after.facts, step.resources) == ({("p",)}, {("p",)})


def test_a_durative_action_can_break_its_own_invariant(task_of):
    action = """(:durative-action a :duration (= ?duration 2)
      :condition (over all (p)) :effect (at start (not (p))))"""
    task = task_of(f"(:predicates (p)) {action}", "(:init (p)) (:goal (p))")
    with pytest.raises(InvalidPlan, match=r"over all condition \(p\)"):
        apply(State.of(task), ("a",))
