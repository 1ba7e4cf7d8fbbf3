"""The engine, judged by Unified Planning's own validators."""

import io
import re
from fractions import Fraction
from itertools import islice
from pathlib import Path

import pytest

up = pytest.importorskip("unified_planning.shortcuts", reason="needs the extra [up]")

from unified_planning.engines import PlanGenerationResultStatus as Outcome  # noqa: E402
from unified_planning.io import PDDLReader  # noqa: E402
from unified_planning.plans import PartialOrderPlan, TimeTriggeredPlan  # noqa: E402

from strips_planner.up_engine import NAME, StripsPlanner, register  # noqa: E402


def solve(problem, timeout=30, **params):
    register()
    with up.OneshotPlanner(name=NAME, params={"improve": 0.02, **params}) as planner:
        return planner.solve(problem, timeout=timeout)


def valid(problem, plan):
    timed = isinstance(plan, TimeTriggeredPlan)
    name = "up_time_triggered_validator" if timed else "sequential_plan_validator"
    with up.PlanValidator(name=name) as validator:
        validator.skip_checks = True  # neither claims functions that are partly undefined
        return bool(validator.validate(problem, plan).status)


@pytest.fixture
def example(examples):
    return lambda folder, name: PDDLReader().parse_problem(
        str(examples / folder / "domain.pddl"), str(examples / folder / f"{name}.pddl")
    )


def painting(duration):
    """Names that are not PDDL's, and two jobs that can overlap before an instant one."""
    wall = up.UserType("Wall Type")
    painted, signed = up.Fluent("Is Painted", w=wall), up.Fluent("and")
    walls = [up.Object(name, wall) for name in ("North wall", "north wall")]
    paint, sign = up.DurativeAction("Paint!", w=wall), up.InstantaneousAction("1 sign")
    paint.set_fixed_duration(duration)
    paint.add_effect(up.EndTiming(), painted(paint.w), True)
    sign.add_precondition(up.And(map(painted, walls)))
    sign.add_effect(signed, True)
    problem = up.Problem("painting")
    for fluent in (painted, signed):
        problem.add_fluent(fluent, default_initial_value=False)
    problem.add_objects(walls)
    problem.add_actions([paint, sign])
    problem.add_goal(signed)
    return problem


def test_every_problem_of_the_library_that_it_claims_is_solved():
    from unified_planning.test.examples import get_example_problems  # noqa: PLC0415

    cases = [c for c in get_example_problems().values() if StripsPlanner.supports(c.problem.kind)]
    outcomes = {}
    for case in cases:
        result = solve(case.problem)
        outcomes[case.problem.name] = result.status
        assert result.plan is None or valid(case.problem, result.plan), case.problem.name
    unsolved = {n: status for n, status in outcomes.items() if status != Outcome.SOLVED_SATISFICING}
    assert len(cases) >= 25
    assert unsolved == {}


def test_the_manuals_example_runs(capsys):
    manual = (Path(__file__).parents[1] / "docs/unified-planning.md").read_text()
    exec(re.search(r"(?s)```python\n(.*?)```", manual)[1], {})
    assert capsys.readouterr().out.startswith("SOLVED_SATISFICING PartialOrderPlan")


def test_every_order_of_the_partial_order_is_valid(example):
    problem = example("two-hands", "easy")
    plan = solve(problem, partial_order=True).plan
    assert isinstance(plan, PartialOrderPlan)
    orders = list(islice(plan.all_sequential_plans(), 50))
    assert len(orders) > 1
    assert all(valid(problem, order) for order in orders)


@pytest.mark.filterwarnings("ignore:.*precision")
def test_a_timed_plan_overlaps_and_has_exact_durations_and_the_problems_own_names():
    problem = painting(Fraction(1, 3))
    problem.epsilon = Fraction(1, 10)
    plan = solve(problem).plan
    assert isinstance(plan, TimeTriggeredPlan)
    assert valid(problem, plan)
    timed = [(start, step.action.name, length) for start, step, length in plan.timed_actions]
    assert timed == [*[(0, "Paint!", Fraction(1, 3))] * 2, (Fraction(13, 30), "1 sign", None)]


@pytest.mark.parametrize("folder", ["kitting", "tending"])
def test_a_temporal_cell_gets_a_valid_timed_plan(example, folder):
    problem = example(folder, "problem")
    assert valid(problem, solve(problem).plan)


@pytest.mark.parametrize("timing", [up.StartTiming(), up.EndTiming()], ids=str)
def test_two_steps_never_set_one_fluent_at_the_same_moment(timing):
    problem, smell = painting(1), up.Fluent("smell")
    problem.add_fluent(smell, default_initial_value=False)
    problem.action("Paint!").add_effect(timing, smell, True)
    plan = solve(problem).plan
    assert valid(problem, plan)
    assert [start for start, _, _ in plan.timed_actions][:2] == [0, Fraction(1, 1000)]


@pytest.mark.parametrize("other_way", [True, False])
def test_a_step_that_lasts_0_is_not_used_to_set_a_fluent_twice(other_way):
    problem, wet = painting(0), up.Fluent("wet")
    problem.add_fluent(wet, default_initial_value=False)
    problem.action("Paint!").add_effect(up.StartTiming(), wet, True)
    problem.action("Paint!").add_effect(up.EndTiming(), wet, False)
    problem.add_goal(up.Not(wet))
    if other_way:
        slowly = problem.action("Paint!").clone()
        slowly.name = "paint slowly"
        slowly.set_fixed_duration(5)
        problem.add_action(slowly)
    result = solve(problem)
    assert valid(problem, result.plan) if other_way else result.plan is None


def test_a_goal_that_holds_gets_an_empty_plan():
    problem = painting(1)
    problem.clear_goals()
    result = solve(problem)
    assert (result.status, result.plan.timed_actions) == (Outcome.SOLVED_SATISFICING, [])


def test_a_proof_is_told_from_a_method_that_gave_up(example):
    problem = example("registers", "swap")
    assert solve(problem, strategy="strips").status == Outcome.UNSOLVABLE_INCOMPLETELY
    problem.clear_actions()
    assert solve(problem).status == Outcome.UNSOLVABLE_PROVEN


def test_a_timeout_is_reported_as_one(example):
    result = solve(example("eight-puzzle", "unsolvable"), timeout=0.01)
    assert (result.status, result.plan) == (Outcome.TIMEOUT, None)


def test_a_number_that_changes_is_planned_with():
    problem, fuel = painting(1), up.Fluent("fuel", up.IntType())
    problem.add_fluent(fuel, default_initial_value=0)
    problem.action("1 sign").add_precondition(up.GE(fuel, 3))
    problem.action("Paint!").add_increase_effect(up.EndTiming(), fuel, 1)
    plan = solve(problem).plan
    assert valid(problem, plan)
    assert len(plan.timed_actions) == 4


def test_object_fluents_are_not_claimed_and_are_refused_if_forced():
    problem = painting(1)
    problem.add_fluent(up.Fluent("favourite", problem.user_types[0]))
    problem.set_initial_value(problem.fluent("favourite"), problem.all_objects[0])
    assert not StripsPlanner.supports(problem.kind)
    engine, log = StripsPlanner(), io.StringIO()
    engine.skip_checks = True
    assert engine.solve(problem, output_stream=log).status == Outcome.UNSUPPORTED_PROBLEM
    assert log.getvalue()
