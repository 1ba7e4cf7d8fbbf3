from dataclasses import replace

from strips_planner.grounding.grounder import Grounding
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Status
from strips_planner.planner import Planner

ROOMS = """(:predicates (at ?r) (door ?a ?b)) (:functions (length ?a ?b))
  (:action go :parameters (?a ?b) :precondition (and (at ?a) (door ?a ?b))
    :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (length ?a ?b))))"""
START = """(:objects a b c d) (:init (at a) (door a b) (door b c) (door d a)
  (= (length a b) 2) (= (length d a) 1))"""
MANY = f"(:objects {' '.join(f'o{n}' for n in range(100))})"


def test_only_reachable_operators_are_made(task_of):
    ground = Grounding(task_of(ROOMS, f"{START} (:goal (at b))"), Deadline()).ground
    calls = [ground.call(operator) for operator in range(len(ground.calls))]
    assert calls == [("go", "a", "b"), ("go", "b", "c")]


def test_an_action_whose_cost_has_no_value_cannot_be_taken(task_of):
    result = Planner().plan(task_of(ROOMS, f"{START} (:goal (at c))"))
    assert result.status == Status.UNSOLVABLE
    assert "(length b c)" in result.message


def test_a_grounding_covers_later_states_but_not_new_statics_or_unforeseen_facts(task_of):
    task = task_of(ROOMS, f"{START} (:goal (at b))")
    grounding = Grounding(task, Deadline())
    assert grounding.covers(replace(task, facts=task.facts ^ {("at", "a"), ("at", "b")}))
    assert not grounding.covers(replace(task, facts=task.facts | {("at", "d")}))
    assert not grounding.covers(replace(task, facts=task.facts | {("door", "c", "d")}))
    assert not grounding.covers(replace(task, objects={**task.objects, "e": "object"}))


def test_too_many_ground_actions_are_refused(task_of):
    action = "(:predicates (p)) (:action a :parameters (?a ?b ?c ?d ?e ?f) :effect (p))"
    result = Planner().plan(task_of(action, f"{MANY} (:goal (p))"))
    assert result.status == Status.GAVE_UP
    assert "limit of 3,000,000 ground actions" in result.message


def test_a_quantifier_that_expands_too_far_is_refused(task_of):
    goal = "(forall (?a ?b ?c ?d ?e ?f) (not (p ?a)))"
    domain = "(:predicates (p ?a)) (:action a :parameters (?a) :effect (p ?a))"
    result = Planner().plan(task_of(domain, f"{MANY} (:goal {goal})"))
    assert result.status == Status.GAVE_UP
    assert "quantifier expands past the limit" in result.message


def test_the_time_limit_ends_a_join_that_finds_nothing(task_of):
    needs = "(and (not (= ?a ?a)) (p))"
    names = "?b ?c ?d ?e ?f ?g ?a"
    domain = (
        f"(:predicates (p) (q)) (:action a :parameters ({names}) :precondition {needs} :effect (q))"
    )
    result = Planner().plan(task_of(domain, f"{MANY} (:init (p)) (:goal (q))"), time_limit=0.1)
    assert (result.status, result.message) == (
        Status.GAVE_UP,
        "the time limit of 0.1 s was reached",
    )
