import json
import random
from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations

import pytest
from random_tasks import (
    KINDS,
    NUMERIC_KINDS,
    Writer,
    is_valid,
    random_order,
    random_task,
    random_times,
    random_walk,
)

from strips_planner.model.facts import Literal
from strips_planner.model.formulas import all_of
from strips_planner.model.plan import Status
from strips_planner.model.state import State
from strips_planner.pddl.plan_file import WrittenPlan, WrittenStep, parse_plan, plan_text
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planner import Planner
from strips_planner.planning.dcomp import partial_order
from strips_planner.planning.validation import validate


def check(seed, kind):
    """Compare both strategies with exhaustive search. Returns the length of the longer plan."""
    domain, problem, solvable = Writer(seed, **(KINDS | NUMERIC_KINDS)[kind]).task()
    task = parse_task(parse_domain(domain), problem)
    rng, length = random.Random(seed), -1
    for strategy, improve in (("abstrips", 0.01), ("search", 0)):
        result = Planner().plan(task, strategy=strategy, improve=improve)
        if result.plan and result.plan.is_timed:
            validate(task, parse_plan(plan_text(result.plan)))
            continue
        assert (result.status == Status.SOLVED) == solvable, (seed, result.message)
        if not solvable:
            assert result.status == Status.UNSOLVABLE or "overlap" in result.message, seed
            continue
        plan = result.plan
        length = max(length, len(plan.steps))
        validate(task, parse_plan(json.dumps(result.to_dict())))
        for _ in range(4):
            validate(task, WrittenPlan(tuple(map(WrittenStep, random_order(plan, rng)))))
            timed = zip(plan.steps, random_times(plan, rng), strict=True)
            validate(task, WrittenPlan(tuple(WrittenStep(step.call, at) for step, at in timed)))
    return length


@pytest.mark.parametrize("kind", KINDS | NUMERIC_KINDS)
def test_answers_agree_with_exhaustive_search_and_every_allowed_order_is_valid(kind):
    lengths = Counter(min(2, check(seed, kind)) for seed in range(100))
    assert lengths[-1] >= 10, "too few unsolvable tasks to mean anything"
    assert lengths[2] >= 10, "too few plans of several steps to mean anything"


@pytest.mark.parametrize("kind", KINDS | NUMERIC_KINDS)
def test_a_partial_order_that_is_accepted_has_no_order_that_fails(kind):
    verdicts = Counter()
    for seed in range(30):
        task, rng = random_task(seed, kind), random.Random(seed)
        for _ in range(8):
            calls, end = random_walk(task, rng, 4)
            changed = end.fluents ^ State.of(task).fluents
            walked = replace(task, goal=all_of(Literal(f, f in end.fluents) for f in changed))
            steps, places = tuple(map(WrittenStep, calls)), range(len(calls))
            orderings = tuple(pair for pair in combinations(places, 2) if rng.random() < 0.6)
            all_work = all(
                is_valid(walked, WrittenPlan(tuple(steps[place] for place in order)))
                for order in permutations(places)
                if all(order.index(a) < order.index(b) for a, b in orderings)
            )
            accepted = is_valid(walked, WrittenPlan(steps, orderings))
            assert all_work or not accepted, (seed, calls, orderings)
            verdicts[all_work, accepted] += 1
            needed = partial_order(walked, calls).orderings
            assert is_valid(walked, WrittenPlan(steps, needed)), (seed, calls)
    assert min(verdicts[True, True], verdicts[False, False]) >= 10, verdicts
