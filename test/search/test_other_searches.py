import pytest
from random_tasks import KINDS, Writer

from strips_planner.grounding.grounder import Grounding
from strips_planner.model.limits import Deadline
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planning.attempts import by_width, finish
from strips_planner.planning.search_task import SearchTask
from strips_planner.scheduling.shortcuts import Shortcuts
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.successors import Successors


def search_task(task):
    return SearchTask(task, Grounding(task, Deadline()), None, Deadline())


def shortened(problem, plan):
    space, start = problem.space, problem.start
    shortcuts = Shortcuts(Successors(space, start), start, space.ground.costs)
    shortcuts.offer(plan)
    shortcuts.run(200_000, Deadline())
    return shortcuts.best


@pytest.mark.parametrize("kind", KINDS)
def test_width_search_and_shortcuts_give_valid_plans(kind):
    solved = 0
    for seed in range(40):
        domain, text, solvable = Writer(seed, **KINDS[kind]).task()
        problem = search_task(parse_task(parse_domain(domain), text))
        plan = finish(by_width(FFHeuristic(problem.space), problem.start, Deadline()))
        if plan is not None:
            assert solvable
            assert problem.order(shortened(problem, plan)).cost <= problem.order(plan).cost
            solved += 1
    assert solved >= 10


def test_a_shortcut_may_end_in_a_state_that_the_plan_never_has(task_of):
    problem = search_task(
        task_of(
            """(:predicates (a) (b) (c) (mess) (done))
            (:action one :effect (a))
            (:action two :precondition (a) :effect (b))
            (:action three :precondition (b) :effect (c))
            (:action jump :effect (and (c) (mess)))
            (:action end :precondition (c) :effect (done))""",
            "(:goal (done))",
        )
    )
    calls = [("one",), ("two",), ("three",), ("end",)]
    plan = shortened(problem, problem.space.operators_for(problem.start, calls))
    assert list(map(problem.space.ground.call, plan)) == [("jump",), ("end",)]
