"""The unifier and the regression that the methods share."""

import itertools
import random

import pytest
from plain_tasks import OBJECTS, example, random_task

from strips_planner.classic.operators import bind_goal, holds, listed, schema, unmet
from strips_planner.classic.regression import regress
from strips_planner.model.facts import Literal
from strips_planner.model.unification import substitute, unify


def test_a_unifier_makes_nested_terms_equal():
    one, other = ("p", "?x", ("do", "?x", "?s")), ("p", "?y", ("do", "a", ("do", "?y", "s0")))
    unifier = unify(one, other)
    expected = ("p", "a", ("do", "a", ("do", "a", "s0")))
    assert substitute(one, unifier) == substitute(other, unifier) == expected


@pytest.mark.parametrize(
    "other", [("q", "a", "a"), ("p", "a"), ("p", "a", "b"), ("p", "?y", ("f", "?y")), "p"]
)
def test_terms_that_cannot_be_equal_have_no_unifier(other):
    assert unify(("p", "?x", "?x"), other) is None


@pytest.mark.parametrize(
    ("fact", "args", "cases"),
    [
        ("clear c", "b ?y", ["(= ?y c)", "(clear c)"]),
        ("clear c", "?x b", ["(not (= ?x c)) (clear c)"]),
        ("handempty", "?x ?y", []),
        ("holding b", "b ?y", ["nothing"]),
        ("ontable c", "?x ?y", ["(ontable c)"]),
    ],
)
def test_a_literal_regresses_through_unstack(fact, args, cases):
    unstack = schema(example("blocks/easy").domain, "unstack").on(args.split())
    assert [listed(case) for case in regress(Literal(tuple(fact.split())), unstack)] == cases


@pytest.mark.parametrize("seed", range(20))
def test_a_case_holds_before_just_when_the_literal_holds_after(seed):
    rng, (task, _) = random.Random(seed), random_task(seed)
    for name in task.domain.actions:
        lifted = schema(task.domain, name)
        for args in itertools.product(OBJECTS, repeat=len(lifted.call) - 1):
            ground, binding = lifted.on(args), dict(zip(lifted.call[1:], args, strict=True))
            state = frozenset(f for f in ground.adds + ground.deletes if rng.random() < 0.5)
            for pattern, sign in itertools.product(lifted.adds + lifted.deletes, (True, False)):
                literal = Literal((pattern[0], *rng.choices(OBJECTS, k=len(pattern) - 1)), sign)
                cases = [bind_goal(case, binding) for case in regress(literal, lifted)]
                before = any(not unmet(case, state) for case in cases)
                assert before == holds(literal, ground.after(state))
