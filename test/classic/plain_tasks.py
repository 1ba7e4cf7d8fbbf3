"""The shipped examples, and small random STRIPS tasks with a plain search to judge them by."""

import itertools
import random
from functools import cache

from strips_planner.classic.advice import read_advice
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Literal
from strips_planner.model.limits import Deadline
from strips_planner.model.state import State
from strips_planner.model.transition import apply
from strips_planner.pddl.reader import parse_domain, parse_task, read_files
from strips_planner.planning.dcomp import partial_order
from strips_planner.shipped import CONFIG
from strips_planner.strategies import solve

EXAMPLES = CONFIG / "examples"
FLUENT = {"p": 0, "q": 1, "r": 1, "s": 2}
PREDICATES = {**FLUENT, "link": 2}
OBJECTS = ["a", "b", "k"]
TYPES = ["object", "object", "object", "big", "small", "(either big small)"]


def example(name):
    """Such as `blocks/sussman`."""
    problem = EXAMPLES / f"{name}.pddl"
    return read_files(problem.with_name("domain.pddl"), problem)


def solved(strategy, name, advice=None, **options):
    """The method's solution of an example, once the model has found it valid."""
    task = example(name)
    advice = advice and read_advice(EXAMPLES / advice, task.domain)
    solution = solve(strategy, task, Deadline(), advice=advice, **options)
    partial_order(task, solution.calls)
    return solution


def words(calls):
    return ", ".join(" ".join(call) for call in calls)


def lines(trace, title):
    """The entries of all the sections whose title starts so."""
    chosen = [section for section in trace.sections if section.title.startswith(title)]
    return [entry.text.strip() for section in chosen for entry in section.entries]


@cache
def random_task(seed):
    """A task with types, a constant, equality and negation, and its fewest steps or None."""
    rng = random.Random(seed)
    while True:
        actions = " ".join(_action(rng, number) for number in range(rng.randint(3, 5)))
        signatures = " ".join(f"({n} {' '.join(['?x', '?y'][:k])})" for n, k in PREDICATES.items())
        domain = parse_domain(f"""(define (domain random)
          (:requirements :strips :typing :equality :negative-preconditions)
          (:types big small) (:constants k - small) (:predicates {signatures}) {actions})""")
        facts = [Literal(fact) for fact in _facts(PREDICATES) if rng.random() < 0.4]
        depths = _depths(_task(domain, facts, []))
        if 4 <= len(depths) <= 200:
            break
    start, *_, far = depths
    goal = [Literal(fact, fact in far.fluents) for fact in sorted(far.fluents ^ start.fluents)]
    if rng.random() < 0.4:
        changing = sorted({fact for state in depths for fact in state.fluents ^ start.fluents})
        goal = [Literal(rng.choice(changing), rng.random() < 0.6) for _ in range(4)]
    task = _task(domain, facts, rng.sample(goal, min(4, len(goal))))
    return task, next((depth for state, depth in depths.items() if state.holds(task.goal)), None)


def every_call(state):
    return [
        (action.name, *args)
        for action in state.universe.domain.actions.values()
        for args in itertools.product(*(state.universe.members(p.types) for p in action.parameters))
    ]


def _facts(arities):
    return [(n, *args) for n, k in arities.items() for args in itertools.product(OBJECTS, repeat=k)]


def _action(rng, number):
    names = ["?x", "?y"][: rng.choice([0, 1, 2, 2])]

    def atom(arities):
        name = rng.choice(list(arities))
        return f"({' '.join([name, *rng.choices([*names * 3, 'k'], k=arities[name])])})"

    used = [atom(FLUENT) for _ in range(rng.randint(1, 2))]
    extras = [
        atom(PREDICATES),
        f"(not {atom(PREDICATES)})",
        atom({"=": 2}),
        f"(not {atom({'=': 2})})",
    ]
    needs = used + [extra for extra in extras if rng.random() < 0.2]
    effects = [f"(not {each})" for each in [*used, atom(FLUENT)] if rng.random() < 0.6]
    effects += [atom(FLUENT) for _ in range(rng.randint(1, 2))]
    parameters = " ".join(f"{name} - {rng.choice(TYPES)}" for name in names)
    return f"""(:action act{number} :parameters ({parameters})
      :precondition (and {" ".join(needs)}) :effect (and {" ".join(effects)}))"""


def _task(domain, facts, goal):
    init, wanted = (" ".join(map(str, literals)) for literals in (facts, goal))
    head = "(problem random) (:domain random) (:objects a - big b - small)"
    return parse_task(domain, f"(define {head} (:init {init}) (:goal (and {wanted})))")


def _depths(task):
    """Try every call in every state, with no grounding. It stops soon after 200 states."""
    start = State.of(task)
    calls, states, depths = every_call(start), [start], {start.fluents: 0}
    for state in itertools.takewhile(lambda _: len(states) <= 200, states):
        for call in calls:
            try:
                after = apply(state, call)[1]
            except InvalidPlan:
                continue
            if after.fluents not in depths:
                depths[after.fluents] = depths[state.fluents] + 1
                states.append(after)
    return {state: depths[state.fluents] for state in states}
