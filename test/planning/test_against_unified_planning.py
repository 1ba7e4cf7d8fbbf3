"""`validate` is compared with Unified Planning's validators on random plans, valid and broken."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from random_tasks import Writer, is_valid, random_walk

from strips_planner.model.facts import Literal
from strips_planner.model.formulas import all_of
from strips_planner.model.state import State
from strips_planner.model.transition import GroundAction
from strips_planner.pddl.plan_file import WrittenPlan, WrittenStep
from strips_planner.pddl.reader import parse_domain, parse_task

up = pytest.importorskip("unified_planning.shortcuts", reason="needs the extra [up]")

from unified_planning.io import PDDLReader  # noqa: E402
from unified_planning.plans import ActionInstance, SequentialPlan, TimeTriggeredPlan  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:'parseString' deprecated")


class Both:
    """A random task that both can read, whose goal a random walk reaches."""

    def __init__(self, seed, durative):
        self.rng = random.Random(seed)
        domain, problem, _ = Writer(seed, durative=durative, portable=True).task()
        task = parse_task(parse_domain(domain), problem)
        self.walk, end = random_walk(task, self.rng, 5)
        goals = [Literal(f, f in end.fluents) for f in sorted(end.fluents ^ State.of(task).fluents)]
        self.task = replace(task, goal=all_of(goals))
        self.problem = PDDLReader().parse_problem_string(domain, problem)
        self.problem.clear_goals()
        for (name, *args), positive in goals:
            atom = self.problem.fluent(name)(*map(self.problem.object, args))
            self.problem.add_goal(atom if positive else up.Not(atom))

    def variants(self):
        """The walk, and the walk with steps dropped, swapped or doubled."""
        yield self.walk
        for _ in range(4 if self.walk else 0):
            yield self.rng.choices(self.walk, k=self.rng.randint(1, len(self.walk)))

    def instance(self, call):
        return ActionInstance(self.problem.action(call[0]), [*map(self.problem.object, call[1:])])

    def theirs(self, validator, plan):
        with up.PlanValidator(name=validator) as engine:
            engine.skip_checks = True
            return bool(engine.validate(self.problem, plan).status)


def test_both_give_one_verdict_on_a_sequence():
    verdicts = Counter()
    for seed in range(30):
        both = Both(seed, durative=False)
        for calls in both.variants():
            ours = is_valid(both.task, WrittenPlan(tuple(map(WrittenStep, calls))))
            plan = SequentialPlan(list(map(both.instance, calls)))
            assert ours == both.theirs("sequential_plan_validator", plan), (seed, calls)
            verdicts[ours] += 1
    assert min(verdicts[True], verdicts[False]) >= 25, verdicts


def test_both_give_one_verdict_on_a_timed_plan():
    """No two events share a moment: there the library departs from PDDL's mutex rule."""
    verdicts = Counter()
    for seed in range(30):
        both = Both(seed, durative=True)
        universe = State.of(both.task).universe
        for calls in both.variants():
            timed, time = [], Fraction(0)
            for call in calls:
                length = int(GroundAction(universe, call).duration(universe.values))
                timed.append((time, call, length))
                time += both.rng.choice([length, length, 1, 0]) + Fraction(1, 100)
            steps = tuple(WrittenStep(call, float(at), length) for at, call, length in timed)
            ours = is_valid(both.task, WrittenPlan(steps))
            plan = TimeTriggeredPlan([(at, both.instance(c), Fraction(n)) for at, c, n in timed])
            assert ours == both.theirs("up_time_triggered_validator", plan), (seed, timed)
            verdicts[ours] += 1
    assert min(verdicts[True], verdicts[False]) >= 25, verdicts
