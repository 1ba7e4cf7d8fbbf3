"""What holds of every method on any task."""

import itertools
from dataclasses import replace

import pytest
from plain_tasks import example, random_task, solved, words

from strips_planner.classic.advice import Advice
from strips_planner.model.errors import GaveUp, InputError, Unsolvable
from strips_planner.model.limits import Deadline
from strips_planner.model.state import State
from strips_planner.model.transition import apply
from strips_planner.pddl.reader import parse_domain, parse_goal, parse_task, read_domain
from strips_planner.planning.dcomp import partial_order
from strips_planner.shipped import CONFIG
from strips_planner.strategies import CLASSICAL, solve

ALL = [*CLASSICAL, "search", "abstrips"]
SHORTEST = ["forward", "backward", "green", "kowalski"]
COMPLETE = [*SHORTEST, "search"]
PLAIN_ONLY = [name for name in ALL if name not in ("forward", "search")]


def patience(checks):
    """A deadline that passes after so many looks at it, whatever the machine's speed."""
    looks = itertools.count()
    return Deadline(canceled=lambda: next(looks) >= checks)


def with_goal(name, goal):
    task = example(name)
    return replace(task, goal=parse_goal(goal, task.domain, task.objects))


@pytest.fixture(scope="module")
def tasks():
    return [random_task(seed) for seed in range(120)]


@pytest.mark.parametrize("strategy", COMPLETE)
def test_a_complete_method_agrees_with_exhaustive_search(strategy, tasks):
    assert 10 <= sum(fewest is None for _, fewest in tasks) <= 60
    for task, fewest in tasks:
        if fewest is None:
            with pytest.raises(Unsolvable):
                solve(strategy, task, Deadline())
        else:
            steps = partial_order(task, solve(strategy, task, Deadline()).calls).steps
            assert len(steps) == fewest or strategy not in SHORTEST


@pytest.mark.parametrize(
    ("strategy", "postpone"),
    [(name, False) for name in ALL if name not in COMPLETE]
    + [("abstrips", True), ("abstrips-strips", True)],
)
def test_an_incomplete_method_finds_a_valid_plan_or_gives_up(strategy, postpone, tasks):
    found = 0
    for task, _ in tasks:
        advice = Advice(
            postponed=dict.fromkeys(task.domain.actions, ("q", "p")) if postpone else {}
        )
        try:
            calls = solve(strategy, task, patience(3000), advice=advice).calls
        except GaveUp:
            continue
        partial_order(task, calls)
        found += 1
    assert found > 0.6 * sum(fewest is not None for _, fewest in tasks)


@pytest.mark.parametrize("strategy", ALL)
@pytest.mark.parametrize("goal", ["(and (on a b) (on b a))", "(and (on a b) (= a b))"])
def test_only_a_complete_method_calls_a_goal_unsolvable(strategy, goal):
    with pytest.raises(Unsolvable if strategy in COMPLETE else GaveUp):
        solve(strategy, with_goal("blocks/easy", goal), Deadline())


@pytest.mark.parametrize("strategy", ALL)
@pytest.mark.parametrize("goal", ["(and)", "(and (on c a) (not (= a b)) (not (on a c)))"])
def test_a_goal_that_holds_needs_no_step(strategy, goal):
    assert solve(strategy, with_goal("blocks/easy", goal), Deadline()).calls == []


@pytest.mark.parametrize("strategy", ALL)
def test_a_method_stops_at_the_deadline(strategy):
    with pytest.raises(GaveUp, match="canceled"):
        solve(strategy, example("eight-puzzle/unsolvable"), patience(50))


@pytest.mark.parametrize("strategy", ALL)
def test_a_method_leaves_out_the_calls_to_avoid(strategy):
    calls = solved(strategy, "two-hands/easy", avoid=lambda call: "left" in call).calls
    assert {call[-1] for call in calls} == {"right"}


@pytest.mark.parametrize("strategy", ALL)
def test_a_method_plans_with_durative_actions(strategy):
    problem = """(define (problem p) (:domain cell) (:objects a b - block z - zone arm - arm)
      (:init (reaches arm z) (handempty arm) (in a z) (in b z) (on b a) (ontable a) (clear b))
      (:goal (on a b)))"""
    task = parse_task(read_domain(CONFIG / "cell.pddl"), problem)
    assert len(partial_order(task, solve(strategy, task, Deadline()).calls).steps) >= 4


@pytest.mark.parametrize("strategy", PLAIN_ONLY)
@pytest.mark.parametrize(
    ("condition", "effect", "feature"),
    [
        ("(or (p ?x) (q))", "(q)", "the disjunction"),
        ("(forall (?y) (p ?y))", "(q)", "the quantifier"),
        ("(> (size) 1)", "(q)", "the numeric condition"),
        ("(d)", "(q)", "the derived predicate 'd'"),
        ("(p ?x)", "(when (p ?x) (q))", "a conditional effect"),
        ("(p ?x)", "(forall (?y) (p ?y))", "a quantified effect"),
    ],
)
def test_a_method_names_the_feature_that_it_lacks(strategy, condition, effect, feature):
    domain = parse_domain(f"""(define (domain d) (:requirements :adl :derived-predicates :fluents)
      (:predicates (p ?x) (q) (d)) (:functions (size)) (:derived (d) (q))
      (:action act :parameters (?x) :precondition {condition} :effect {effect}))""")
    task = parse_task(domain, "(define (problem p) (:domain d) (:objects a) (:init) (:goal (q)))")
    with pytest.raises(InputError, match=f"^{strategy} .*{feature}.*, in the action 'act'"):
        solve(strategy, task, Deadline())


@pytest.mark.parametrize("strategy", ["green", "kowalski"])
def test_the_words_of_the_calculus_are_free_for_users(strategy):
    domain = parse_domain("""(define (domain d) (:predicates (holds ?s) (poss ?s) (legal ?s ?u))
      (:action do :parameters (?s ?v1) :precondition (and (holds ?s) (legal ?s ?v1))
        :effect (and (not (holds ?s)) (holds ?v1) (poss ?s))))""")
    problem = """(define (problem p) (:domain d) (:objects s0 differ answer)
      (:init (holds s0) (legal s0 differ) (legal differ answer)) (:goal (poss differ)))"""
    calls = solve(strategy, parse_task(domain, problem), Deadline()).calls
    assert words(calls) == "do s0 differ, do differ answer"


@pytest.mark.parametrize("strategy", ["forward", "search"])
def test_above_is_the_closure_of_on_after_every_step(strategy):
    task = example("above/tower")
    state = State.of(task)
    for call in solved(strategy, "above/tower").calls:
        state = apply(state, call)[1]
        support = {fact[1]: fact[2] for fact in state.fluents if fact[0] == "on"}
        for upper, lower in itertools.product("abc", repeat=2):
            expected = lower in (support.get(upper), support.get(support.get(upper)))
            assert (
                state.holds(parse_goal(f"(above {upper} {lower})", task.domain, task.objects))
                == expected
            )


@pytest.mark.parametrize("strategy", ["forward", "search"])
def test_only_what_is_fragile_is_wrapped_before_it_is_dropped(strategy):
    calls = solved(strategy, "fragile/pack").calls
    assert sorted(calls) == [("drop", "ball"), ("drop", "vase"), ("wrap", "vase")]
    dropped = apply(State.of(example("fragile/pack")), ("drop", "vase"))[1]
    assert ("broken", "vase") in dropped.fluents
