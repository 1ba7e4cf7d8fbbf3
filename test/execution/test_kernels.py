import random
from itertools import combinations

import pytest

from strips_planner.execution.kernels import Kernels
from strips_planner.execution.shortcuts import shortcut
from strips_planner.execution.triangle_table import TriangleTable
from strips_planner.model.facts import Literal
from strips_planner.model.plan import GOAL, Link, Plan
from strips_planner.model.step import Step
from strips_planner.model.temporal_network import Constraint, TimePoint
from strips_planner.pddl.reader import read_files
from strips_planner.planning.dcomp import partial_order
from strips_planner.shipped import CONFIG

FACTS = [(name,) for name in "pqrstuv"]
SUSSMAN = "unstack c a, putdown c, pickup b, stack b c, pickup a, stack a b"
KERNELS = [
    "on c a, clear c, handempty, ontable a, ontable b, clear b",
    "holding c, ontable a, clear a, ontable b, clear b",
    "handempty, clear c, ontable a, clear a, ontable b, clear b",
    "holding b, clear c, ontable a, clear a",
    "on b c, clear b, handempty, ontable a, clear a",
    "on b c, clear b, holding a",
    "on a b, on b c",
]


def tuples(text):
    return [tuple(part.split()) for part in text.split(",")]


def true(literals, facts):
    return all((fact in facts) == positive for fact, positive in literals)


def apply(step, facts):
    return facts - {f for f, sign in step.effects if not sign} | {
        f for f, sign in step.effects if sign
    }


def random_plan(rng, sequential):
    """A valid plan, with the states along it. Steps that share no fact may be unordered."""
    states = [{fact for fact in FACTS if rng.random() < 0.5}]
    steps, links, supplier = [], [], {}
    count = rng.randint(0, 7)
    ids = [*rng.sample(range(50), count), GOAL]  # as repairs would leave them
    for index in range(count + 1):
        needs = {Literal(fact, fact in states[-1]) for fact in rng.sample(FACTS, rng.randint(1, 2))}
        links += [Link(supplier.get(need.fact, -1), need, ids[index]) for need in sorted(needs)]
        if index < count:
            effects = {Literal(fact, rng.random() < 0.6) for fact in rng.sample(FACTS, 2)}
            steps.append(Step(ids[index], (f"s{index}",), frozenset(needs), frozenset(effects)))
            states.append(apply(steps[-1], states[-1]))
            supplier |= {effect.fact: ids[index] for effect in effects}
    touched = [{literal.fact for literal in step.uses} for step in steps]
    pairs = combinations(range(count), 2)
    orderings = [
        (a, b) for a, b in pairs if (b == a + 1 if sequential else touched[a] & touched[b])
    ]
    constraints = [
        Constraint(TimePoint(ids[a], True), TimePoint(ids[b], False)) for a, b in orderings
    ]
    return Plan(tuple(steps), tuple(constraints), tuple(links)), states


def cases(sequential):
    rng = random.Random(sequential)
    for _ in range(400):
        plan, states = random_plan(rng, sequential)
        for _ in range(5):
            yield plan, rng.choice(states) ^ set(rng.sample(FACTS, rng.randint(0, 2)))


def true_cuts(plan, facts):
    indexes = range(len(plan.steps))
    for size in range(len(plan.steps) + 1):
        for cut in map(set, combinations(indexes, size)):
            closed = all(a in cut for a, b in plan.orderings if b in cut)
            kernel = [
                lit for a, lit, b in plan.placed_links if (a < 0 or a in cut) and b not in cut
            ]
            if closed and true(kernel, facts):
                yield cut


def reaches_goal(plan, indexes, facts):
    for index in indexes:
        if not true(plan.steps[index].preconditions, facts):
            return False
        facts = apply(plan.steps[index], facts)
    return true([lit for _, lit, b in plan.placed_links if b == len(plan.steps)], facts)


@pytest.fixture
def sussman():
    folder = CONFIG / "examples/blocks"
    task = read_files(folder / "domain.pddl", folder / "sussman.pddl")
    return TriangleTable(partial_order(task, tuples(SUSSMAN)))


def test_the_sussman_plan_has_the_textbook_kernels(sussman):
    for number, kernel in enumerate(KERNELS, 1):
        assert sussman.kernel(number) == set(map(Literal, tuples(kernel)))
        assert sussman.highest_kernel(set(tuples(kernel))) == number


def test_a_cell_has_what_its_column_supplies_to_its_row(sussman):
    assert sussman.cell(4, 2) == {Literal(("clear", "c"))}
    assert sussman.cell(7, 4) == {Literal(("on", "b", "c"))}
    assert sussman.cell(7, 0) == set()


def test_the_scan_and_the_cuts_both_find_the_highest_true_kernel_of_a_sequence():
    for plan, facts in cases(sequential=True):
        table, kernels = TriangleTable(plan), Kernels(plan)
        numbers = [n for n in range(1, table.rows + 1) if true(table.kernel(n), facts)]
        agenda = kernels.highest(kernels.false(facts))
        assert table.highest_kernel(facts) == max(numbers, default=None)
        assert (agenda and table.rows - len(agenda.steps)) == max(numbers, default=None)


def test_the_agenda_is_what_the_largest_true_cut_leaves():
    for plan, facts in cases(sequential=False):
        kernels = Kernels(plan)
        agenda = kernels.highest(kernels.false(facts))
        cut = max(true_cuts(plan, facts), key=len, default=None)
        if cut is None:
            assert agenda is None
            continue
        left = sorted(set(range(len(plan.steps))) - cut)
        waiting = {b for a, b in plan.orderings if a in left}
        assert agenda == (left, [step for step in left if step not in waiting])
        assert reaches_goal(plan, agenda.steps, facts)


def test_a_shortcut_is_found_just_when_some_of_the_steps_reach_the_goal():
    for plan, facts in cases(sequential=False):
        kernels, indexes = Kernels(plan), range(len(plan.steps))
        agenda = shortcut(kernels, indexes, kernels.false(facts))
        parts = (part for size in range(len(indexes) + 1) for part in combinations(indexes, size))
        assert (agenda is not None) == any(reaches_goal(plan, part, facts) for part in parts)
        if agenda:
            assert reaches_goal(plan, agenda.steps, facts)
            assert agenda.ready[:1] == agenda.steps[:1]
            for first in agenda.ready:
                assert reaches_goal(plan, sorted(agenda.steps, key=lambda s: s != first), facts)


def test_a_plan_with_astronomically_many_cuts_is_located():
    effects = [Literal((f"done{index}",)) for index in range(300)]
    steps = tuple(
        Step(n, each.fact, frozenset(), frozenset([each])) for n, each in enumerate(effects)
    )
    links = tuple(Link(index, effect, GOAL) for index, effect in enumerate(effects))
    kernels = Kernels(Plan(steps, (), links))
    agenda = kernels.highest(kernels.false({effect.fact for effect in effects[::2]}))
    assert agenda.steps == agenda.ready == list(range(1, 300, 2))
