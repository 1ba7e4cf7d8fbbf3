"""Cutting and joining plans, held against every order that the result allows."""

import random

import pytest
from random_tasks import Writer

from strips_planner.execution.splice import renumbered, restricted, spliced
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.formulas import TRUE
from strips_planner.model.plan import INITIAL
from strips_planner.model.state import State
from strips_planner.model.transition import apply
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planning.dcomp import deorder
from strips_planner.planning.sequence import apply_sequence


def walk(state, rng, length):
    """A plan of random steps, and the state that it leaves."""
    start, calls, universe = state, [], state.universe
    for _ in range(20 * length):
        action = rng.choice(list(universe.domain.actions.values()))
        args = [rng.choice([*universe.members(each.types), "none"]) for each in action.parameters]
        try:
            state = apply(state, (action.name, *args))[1]
        except InvalidPlan:
            continue
        calls.append((action.name, *args))
        if len(calls) == length:
            break
    return deorder(start, *apply_sequence(start, calls, TRUE)), state


def ancestors(plan):
    before = {step.id: set() for step in plan.steps}
    for a, b in sorted(plan.orderings, key=lambda pair: pair[1]):
        before[plan.steps[b].id] |= {plan.steps[a].id} | before[plan.steps[a].id]
    return before


@pytest.fixture(scope="module")
def cases():
    made = []
    for seed in range(60):
        domain, problem, _ = Writer(seed, rich=False, durative=seed % 2).task()
        start, rng = State.of(parse_task(parse_domain(domain), problem)), random.Random(seed)
        old, middle = walk(start, rng, 5)
        new, end = walk(middle, rng, 5)
        new = renumbered(new, {step.id: step.id + 10 for step in new.steps})
        made.append((start, spliced(old, new), end, rng))
    assert sum(len(plan.steps) == 10 for _, plan, _, _ in made) > 20
    return made


def test_every_order_of_a_spliced_plan_works_and_ends_in_the_same_state(cases):
    for start, plan, end, rng in cases:
        before = ancestors(plan)
        for _ in range(10):
            state, done = start, set()
            while ready := [s for s in plan.steps if s.id not in done and before[s.id] <= done]:
                step = rng.choice(ready)
                state = apply(state, step.call)[1]
                done.add(step.id)
            assert state.facts == end.facts


def test_each_link_of_a_spliced_plan_has_a_supplier_that_comes_first(cases):
    for start, plan, _, _ in cases:
        before = ancestors(plan)
        for supplier, literal, consumer in plan.links:
            if supplier == INITIAL:
                assert start.holds(literal)
            else:
                assert supplier in before[consumer]
                assert literal in plan.steps[plan.places[supplier]].effects


def test_steps_keep_their_order_when_those_between_them_are_cut_out(cases):
    for _, plan, _, rng in cases:
        ids = {step.id for step in plan.steps if rng.random() < 0.6}
        whole = ancestors(plan)
        assert ancestors(restricted(plan, ids)) == {each: whole[each] & ids for each in ids}
