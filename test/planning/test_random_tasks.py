import random
from collections import Counter

import pytest
from random_tasks import Writer, random_order, random_times

from strips_planner.model.plan import Status
from strips_planner.pddl.plan_file import WrittenPlan, WrittenStep
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planning.planner import Planner
from strips_planner.planning.validation import validate

KINDS = {
    "strips": {"rich": False},
    "adl": {},
    "durative": {"rich": False, "durative": True},
    "durative adl": {"durative": True},
}


def check(seed, kind):
    """Compare both strategies with exhaustive search. Returns the length of the longer plan."""
    domain, problem, solvable = Writer(seed, **KINDS[kind]).task()
    task = parse_task(parse_domain(domain), problem)
    rng, length = random.Random(seed), -1
    for strategy, improve in (("abstrips", 0.01), ("search", 0)):
        result = Planner().plan(task, strategy=strategy, improve=improve)
        assert (result.status == Status.SOLVED) == solvable, (seed, result.message)
        if not solvable:
            assert result.status == Status.UNSOLVABLE or "overlap" in result.message, seed
            continue
        plan = result.plan
        length = max(length, len(plan.steps))
        for _ in range(4):
            validate(task, WrittenPlan(tuple(map(WrittenStep, random_order(plan, rng)))))
            timed = zip(plan.steps, random_times(plan, rng), strict=True)
            validate(task, WrittenPlan(tuple(WrittenStep(step.call, at) for step, at in timed)))
    return length


@pytest.mark.parametrize("kind", KINDS)
def test_answers_agree_with_exhaustive_search_and_every_allowed_order_is_valid(kind):
    lengths = Counter(min(2, check(seed, kind)) for seed in range(100))
    assert lengths[-1] >= 10, "too few unsolvable tasks to mean anything"
    assert lengths[2] >= 10, "too few plans of several steps to mean anything"
