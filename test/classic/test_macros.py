"""Macro operators, and the advice file that names them."""

import itertools
import random

import pytest
from plain_tasks import example, lines, random_task, solved, words

from strips_planner.classic.advice import read_advice
from strips_planner.classic.macros import macro
from strips_planner.classic.operators import listed, unmet
from strips_planner.model.errors import InputError
from strips_planner.model.state import State
from strips_planner.model.transition import apply
from strips_planner.strategies import CLASSICAL


def test_pickup_then_stack_is_put():
    steps = [("pickup", "?x"), ("stack", "?x", "?y")]
    put = macro(example("blocks/easy").domain, "put", steps)
    assert put.operator.call == ("put", "?x", "?y")
    needs = "(ontable ?x) (clear ?x) (handempty) (not (= ?x ?y)) (clear ?y)"
    assert listed(put.operator.preconditions) == needs
    assert words(put.operator.adds) == "on ?x ?y, clear ?x, handempty"
    assert words(put.operator.deletes) == "ontable ?x, holding ?x, clear ?y"
    assert words(put.expand(("put", "a", "b"))) == "pickup a, stack a b"


def test_wherever_a_macro_applies_it_does_what_its_steps_do():
    applied = 0
    for seed in range(60):
        rng, (task, _) = random.Random(seed), random_task(seed)
        start = State.of(task)
        for _ in range(20):
            actions = rng.choices(list(task.domain.actions.values()), k=rng.randint(2, 3))
            steps = [
                (a.name, *rng.choices(["?x", "?y", "?z", "k"], k=len(a.parameters)))
                for a in actions
            ]
            try:
                whole = macro(task.domain, "whole", steps)
            except InputError:
                continue
            ranges = [start.universe.members(each.types) for each in whole.action.parameters]
            for operator in map(whole.operator.on, itertools.product(*ranges)):
                if not unmet(operator.preconditions, task.facts):
                    state = start
                    for call in whole.expand(operator.call):
                        state = apply(state, call)[1]
                    assert state.facts == operator.after(task.facts)
                    applied += 1
    assert applied > 200


@pytest.mark.parametrize("strategy", [*CLASSICAL, "search", "abstrips"])
def test_a_plan_with_macros_comes_out_as_primitive_steps(strategy):
    solution = solved(strategy, "blocks/sussman", "blocks/macros.yaml")
    assert "(put " in lines(solution.trace, "The plan before")[0]
    assert {call[0] for call in solution.calls} <= {"pickup", "putdown", "stack", "unstack"}


def test_macros_halve_the_depth_of_the_search():
    trace = solved("forward", "blocks/sussman", "blocks/macros.yaml").trace
    assert lines(trace, "The plan before") == ["(take-off c a) (put b c) (put a b)"]


def test_a_macro_is_avoided_if_one_of_its_steps_is():
    barred = ("putdown", "c")
    calls = solved("forward", "blocks/clear-a", "blocks/macros.yaml", avoid=barred.__eq__).calls
    assert words(calls) == "unstack c a, stack c b"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("macro: {}", "unknown key 'macro'; did you mean 'macros'"),
        ("macros: {m: []}", "the macro 'm': it has no steps"),
        ("macros: {stack: ['(pickup ?x ?h)']}", "names no action"),
        ("macros: {m: ['pickup ?x']}", "expected a step such as"),
        ("macros: {m: ['(pickp ?x ?h)']}", "did you mean 'pickup'"),
        ("macros: {m: ['(pickup ?x)']}", "takes 2 arguments"),
        ("macros: {m: ['(pickup a ?h)']}", "'a' is no constant"),
        ("macros: {m: ['(pickup ?x ?x)']}", "cannot be of the type"),
        ("macros: {m: ['(pickup ?x ?h)', '(pickup ?y ?h)']}", "which an earlier step undoes"),
        ("differences: {onn: [stack]}", "did you mean 'on'"),
        ("differences: {on: [pickup]}", "'on' is not changed by an action 'pickup'"),
        ("postponed: {lift: [clear]}", "unknown action 'lift'"),
        ("postponed: {stack: [on]}", "'stack' has no changeable condition 'on'"),
    ],
)
def test_bad_advice_is_refused_with_the_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "advice.yaml").write_text(text)
    with pytest.raises(InputError, match=f"advice.yaml.*{cause}"):
        read_advice(tmp_path / "advice.yaml", example("two-hands/easy").domain)


def test_criticalities_and_postponed_conditions_exclude_each_other():
    with pytest.raises(InputError, match="not both"):
        solved("abstrips", "blocks/easy", "blocks/postponed.yaml", criticality={"on": 3})
