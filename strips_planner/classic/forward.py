"""Forward search: breadth first, which finds a shortest plan, or guided by relaxed plans.

Both work on the ground task, so they take all the PDDL that the reader does.
"""

from collections.abc import Iterable

from strips_planner.classic.problem import Problem
from strips_planner.grounding.ground_task import GroundTask
from strips_planner.grounding.grounder import Grounding
from strips_planner.model.errors import Unsolvable
from strips_planner.model.facts import Call, show
from strips_planner.planning.flat import FlatSearch
from strips_planner.planning.search_task import SearchTask
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.state_space import StateSpace


def forward(problem: Problem) -> list[Call]:
    """Apply every action to every state, oldest state first."""
    grounding = Grounding(problem.task, problem.deadline)
    ground = grounding.ground
    goal_mask, goal_value = _test(grounding.literals(problem.task.goal, problem.deadline))
    every_literal = list(range(2 * len(ground.facts)))  # so that no action is left out as useless
    space = StateSpace(ground, every_literal)
    tests = [
        (operator, *_test(ground.conditions[operator]))
        for operator in range(len(ground.calls))
        if not (problem.avoid and problem.avoid(ground.call(operator)))
    ]
    states = [space.state(grounding.start(problem.task))]
    origins: dict[bytes, tuple[bytes, int] | None] = {states[0]: None}
    tree = problem.trace.section("States")
    tree.add(f"1. {_facts(problem, ground, states[0])}")
    try:
        for number, state in enumerate(states):
            bits = int.from_bytes(state, "little")
            if bits & goal_mask == goal_value:
                tree.add("the goal holds", number)
                return [ground.call(operator) for operator in _path(origins, state)]
            problem.deadline.check()
            for operator in [op for op, mask, value in tests if bits & mask == value]:
                if (child := space.after(state, [operator])) not in origins:
                    problem.spend()
                    origins[child] = state, operator
                    states.append(child)
                    facts = "" if tree.full else _facts(problem, ground, child)
                    tree.add(f"{len(states)}. {show(ground.call(operator))}: {facts}", number)
        raise Unsolvable(f"none of the {len(states):,} reachable states satisfies the goal")
    finally:
        tree.title = f"{len(states):,} states, numbered breadth first"


def search(problem: Problem) -> list[Call]:
    """The planner's own flat search, with its estimate at each state of the plan."""
    task, deadline, avoid = problem.task, problem.deadline, problem.avoid
    flat = SearchTask(task, Grounding(task, deadline), avoid, deadline)
    space, ground, state, operators = (
        flat.space,
        flat.space.ground,
        flat.start,
        FlatSearch(flat).run(),
    )
    section = problem.trace.section("The way taken, and the relaxed plan that estimates the rest")
    heuristic = FFHeuristic(space)
    for operator in operators:
        problem.deadline.check()
        rest = [show(ground.call(each)) for each in heuristic.relaxed_plan(state) or ()]
        entry = section.add(f"h = {len(rest)}: {' '.join(rest)}")
        section.add(f"take {show(ground.call(operator))}", entry)
        state = space.after(state, [operator])
    return [ground.call(operator) for operator in operators]


def _test(literals: Iterable[int]) -> tuple[int, int]:
    """The bits of a state that a conjunction reads, and the value that it needs them to have."""
    literals = set(literals)
    true, false = (sum(1 << (k >> 1) for k in literals if k & 1 == sign) for sign in (0, 1))
    return true | false, -1 if true & false else true


def _path(origins: dict[bytes, tuple[bytes, int] | None], state: bytes) -> list[int]:
    path = []
    while origin := origins[state]:
        state, operator = origin
        path.append(operator)
    return path[::-1]


def _facts(problem: Problem, ground: GroundTask, state: bytes) -> str:
    bits = int.from_bytes(state, "little")
    true = [fact for number, fact in enumerate(ground.facts) if bits >> number & 1]
    return " ".join([show(f) for f in sorted(true) if f[0] in problem.task.domain.predicates])
