"""Search's own form in bits is held to the meaning of a step in `model/`, on random tasks."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest
from random_tasks import KINDS, all_calls, random_task, reachable_states

from strips_planner.grounding.grounder import Grounding
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Literal
from strips_planner.model.formulas import all_of, conjuncts
from strips_planner.model.limits import Deadline
from strips_planner.model.state import State
from strips_planner.model.transition import apply
from strips_planner.planning.sequence import apply_sequence
from strips_planner.search.best_first import BestFirstSearch
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.state_space import StateSpace

SEEDS = range(25)


class Both:
    """A task in both forms. With `whole`, every fact matters, so that search prunes nothing."""

    def __init__(self, task, whole=False):
        self.task, self.grounding = task, Grounding(task, Deadline())
        self.ground = self.grounding.ground
        goal = self.grounding.literals(task.goal, Deadline())
        self.space = StateSpace(
            self.ground, list(range(2, 2 * len(self.ground.facts))) if whole else goal
        )

    def bits(self, state):
        return self.space.state(self.grounding.start(replace(self.task, facts=state.facts)))

    def successors(self, bits):
        space = self.space
        return {
            (self.ground.call(operator), space.after(bits, [operator]))
            for operator in range(space.operators)
            if all(space.is_true(bits, literal) for literal in space.conditions[operator])
        }


def successors(state):
    for call in all_calls(state):
        with suppress(InvalidPlan):
            yield apply(state, call)


@pytest.mark.parametrize("kind", KINDS)
def test_a_state_has_the_successors_that_the_definition_gives_it(kind):
    compared = 0
    for seed in SEEDS:
        both = Both(task := random_task(seed, kind), whole=True)
        for state in reachable_states(task)[:20]:
            bits = both.bits(state)
            defined = {(step.call, both.bits(after)) for step, after in successors(state)}
            moves = [
                {move for move in way if move[1] != bits}
                for way in (defined, both.successors(bits))
            ]
            assert moves[0] == moves[1], seed
            compared += len(moves[0])
    assert compared > 200


def goal_distances(task, states):
    """By breadth-first search back from the goal. A dead end has none."""
    after = {state.fluents: {later.fluents for _, later in successors(state)} for state in states}
    distances = {state.fluents: 0 for state in states if state.holds(task.goal)}
    for distance in range(1, len(states)):
        nearer = set(distances)
        distances |= {s: distance for s in after.keys() - nearer if after[s] & nearer}
    return distances


@pytest.mark.parametrize("kind", KINDS)
def test_the_heuristic_is_0_at_a_goal_and_calls_no_state_a_dead_end_that_is_none(kind):
    seen = Counter()
    for seed in SEEDS:
        both = Both(task := random_task(seed, kind))
        states, heuristic = reachable_states(task), FFHeuristic(both.space)
        distances = goal_distances(task, states)
        for state in states:
            relaxed, distance = (
                heuristic.relaxed_plan(both.bits(state)),
                distances.get(state.fluents),
            )
            assert relaxed is not None or distance is None, seed
            assert relaxed == [] or distance != 0, seed
            assert (
                relaxed != [] or distance == 0 or task.domain.rules or KINDS[kind].get("rich", True)
            ), seed
            seen["dead end" if relaxed is None else min(len(relaxed), 2)] += 1
    assert min(seen[key] for key in ("dead end", 0, 1, 2)) >= 3, seen


def test_a_relaxed_plan_reaches_the_goal_without_deletes_and_exists_whenever_one_does():
    found = Counter()
    for seed in range(60):
        task = random_task(seed, "strips")
        states = reachable_states(task)
        wanted = sorted({fact for state in states for fact in state.fluents})
        both = Both(task := replace(task, goal=all_of(map(Literal, wanted[::2]))))
        for state in states[:10]:
            relaxed = FFHeuristic(both.space).relaxed_plan(both.bits(state))
            calls = all_calls(state) if relaxed is None else list(map(both.ground.call, relaxed))
            reached = without_deletes(state, calls)
            assert all(map(reached.holds, conjuncts(task.goal))) == (relaxed is not None), seed
            found[relaxed is None, bool(relaxed)] += 1
    assert min(found[True, False], found[False, True]) >= 10, found


def without_deletes(state, calls):
    for _ in range(len(calls) + 1):
        before = state.fluents
        for call in calls:
            with suppress(InvalidPlan):
                state = state.after(each for each in apply(state, call)[0].effects if each.positive)
        if state.fluents == before:
            break
    return state


@pytest.mark.parametrize("kind", KINDS)
def test_search_finds_a_valid_plan_just_when_there_is_one(kind):
    solved = Counter()
    for seed in range(60):
        both, start = Both(task := random_task(seed, kind)), State.of(task)
        search = BestFirstSearch(FFHeuristic(both.space), both.bits(start), Deadline())
        operators = search.run()
        solvable = any(state.holds(task.goal) for state in reachable_states(task))
        assert (operators is not None) == solvable, seed
        if solvable:
            apply_sequence(start, list(map(both.ground.call, operators)), task.goal)
        else:
            assert search.exhausted
        solved[solvable] += 1
    assert min(solved[True], solved[False]) >= 2, solved
