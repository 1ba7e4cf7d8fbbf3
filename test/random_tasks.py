"""Small random PDDL tasks that use the whole language, and a plain search to judge them by."""

import itertools
import random
from contextlib import suppress
from functools import cache

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Literal, show
from strips_planner.model.state import State
from strips_planner.model.transition import apply
from strips_planner.pddl.reader import parse_domain, parse_goal, parse_task
from strips_planner.planning.validation import validate

PREDICATES = {"p": 0, "q": 1, "r": 1, "s": 2, "fixed": 1, "link": 2}
FLUENT = ["p", "q", "r", "s"]
OBJECTS = {"a": "big", "b": "small", "k": "small"}
TYPES = ["thing", "thing", "big", "small", "(either big small)"]


KINDS = {
    "strips": {"rich": False},
    "adl": {},
    "durative": {"rich": False, "durative": True},
    "durative adl": {"durative": True},
}
NUMERIC_KINDS = {
    "numeric": {"numeric": True},
    "durative numeric": {"numeric": True, "durative": True},
}
BOUNDED = (
    "(forall (?z - thing) (and (< (level ?z) 3) (> (level ?z) -1) (< (stock) 3) (> (stock) -1)))"
)


class Writer:
    """`portable` leaves out what Unified Planning does not read."""

    def __init__(self, seed, *, durative=False, rich=True, portable=False, numeric=False):
        self.numeric = numeric
        self.rng = random.Random(seed)
        self.durative, self.rich, self.portable = durative, rich, portable
        self.derived = rich and self.rng.random() < 0.5 and not portable
        self.types = TYPES[:-1] if portable else TYPES

    def atom(self, terms, names):
        name = self.rng.choice(names)
        args = self.rng.choices(terms, k=PREDICATES.get(name, 1))
        return f"({' '.join([name, *args])})"

    def term(self, terms):
        return self.rng.choice(["(stock)", f"(level {self.rng.choice(terms)})"])

    def amount(self, terms):
        term = self.term(terms)
        return self.rng.choice(
            ["1", "1", "1", "2", "0", term, f"(- 2 {term})", f"(* {term} (stock))"]
        )

    def comparison(self, terms):
        relation = self.rng.choice(["<", "<=", "=", ">=", ">=", ">"])
        text = f"({relation} {self.term(terms)} {self.amount(terms)})"
        return self.rng.choice([text, text, text, f"(not {text})"])

    def condition(self, terms, depth, usable=None, negatable=None):
        rng = self.rng
        if self.numeric and rng.random() < 0.3:
            return self.comparison(terms)
        every = [*PREDICATES, *FLUENT, *(["d", "e"] if self.derived else [])]
        usable, negatable = usable or every, negatable or every
        kinds = ["atom"] * 4 + ["not", "not", "=", "<"] + ["and", "or", "imply", "quantify"] * depth
        kind = rng.choice(kinds) if self.rich else "atom"
        if kind in ("and", "or"):
            parts = [self.condition(terms, depth - 1, usable, negatable) for _ in range(2)]
            return f"({kind} {' '.join(parts)})"
        if kind == "imply":
            premise = self.condition(terms, depth - 1, negatable, negatable)
            return f"(imply {premise} {self.condition(terms, depth - 1, usable, negatable)})"
        if kind == "quantify":
            name = f"?u{depth}" if self.portable else rng.choice(["?u", "?v", "?x"])
            body = self.condition([*terms, name, name], depth - 1, usable, negatable)
            return (
                f"({rng.choice(['exists', 'forall'])} ({name} - {rng.choice(self.types)}) {body})"
            )
        one, other = rng.choices(terms, k=2)
        return {
            "atom": self.atom(terms, usable),
            "not": f"(not {self.atom(terms, negatable)})",
            "=": rng.choice(["(= {} {})", "(not (= {} {}))"]).format(one, other),
            "<": f"(<= (size {one}) (+ 1 (size {other})))",
        }[kind]

    def effect(self, terms, depth):
        kind = self.rng.choice(["add", "add", "delete", "delete"] + ["when", "forall"] * depth)
        if kind == "when":
            return f"(when {self.condition(terms, 1)} {self.effect(terms, 0)})"
        if kind == "forall":
            inner = [*terms, "?w", "?w"]
            body = f"(when {self.condition(inner, 0)} {self.effect(inner, 0)})"
            return f"(forall (?w - {self.rng.choice(self.types)}) {body})"
        if self.numeric and self.rng.random() < 0.45:
            word = self.rng.choice(["increase", "decrease"])
            return f"({word} {self.term(terms)} {self.amount(terms)})"
        atom = self.atom(terms, FLUENT)
        return atom if kind == "add" else f"(not {atom})"

    def action(self, number):
        rng = self.rng
        names = ["?x", "?y"][: rng.randint(0, 2)]
        terms = [*names, *names, "k"]
        parameters = " ".join(f"{name} - {rng.choice(self.types)}" for name in names)
        head = f"act{number} :parameters ({parameters})"
        needs = [self.condition(terms, 2) for _ in range(rng.randint(1, 2))]
        effects = [self.effect(terms, int(self.rich)) for _ in range(rng.randint(2, 4))]
        if self.numeric and rng.random() < 0.3:  # an assignment may meet no other update
            effects = [each for each in effects if "crease" not in each]
            word, amount = rng.choice([("assign", self.amount(terms)), ("scale-up", "2")])
            effects.append(f"({word} {self.term(terms)} {amount})")
        bounded = [BOUNDED] * self.numeric
        if not self.durative:
            needs += bounded
            effects.append(f"(increase (total-cost) (size {rng.choice(terms)}))")
            needed, made = " ".join(needs), " ".join(effects)
            return f"(:action {head} :precondition (and {needed}) :effect (and {made}))"
        times = ["at start", "at start", "over all", "at end"]
        needs = " ".join(f"({rng.choice(times)} {each})" for each in needs)
        needs += "".join(f"(at start {each})" for each in bounded)
        effects = " ".join(f"(at {rng.choice(['start', 'end'])} {each})" for each in effects)
        if self.rich and rng.random() < 0.2 and not self.portable:
            effects += (
                f"(when (at start {self.condition(terms, 0)}) (at end {self.effect(terms, 0)}))"
            )
        return (
            f"(:durative-action {head} :duration (= ?duration (size {rng.choice(terms)}))"
            f" :condition (and {needs}) :effect (and {effects}))"
        )

    def domain(self):
        signatures = {**PREDICATES, "d": 1, "e": 1}.items()
        parameters = ["?x - thing", "?y - thing"]
        predicates = " ".join(f"({n} {' '.join(parameters[:k])})" for n, k in signatures)
        basic, terms = list(PREDICATES), ["?x", "?x", "k"]
        rules = self.derived * (
            f"(:derived (d ?x - thing) {self.condition(terms, 2, [*basic, 'd', 'd'], basic)})"
            f"(:derived (e ?x - thing) "
            f"{self.condition(terms, 2, [*basic, 'd', 'e'], [*basic, 'd'])})"
        )
        return f"""(define (domain random)
          (:requirements :adl :fluents :durative-actions :action-costs)
          (:types big small - thing) (:constants k - small) (:predicates {predicates})
          (:functions (size ?x - thing) (total-cost) {"(level ?x - thing) (stock)" * self.numeric})
          {rules} {" ".join(self.action(number) for number in range(self.rng.randint(3, 5)))})"""

    def task(self):
        """The texts of a domain and a problem, and whether steps in sequence can solve it.

        Most goals describe the state that is furthest away, so that plans are not all trivial.
        """
        rng, domain = self.rng, self.domain()
        facts = [
            f"({' '.join([name, *args])})"
            for name, arity in PREDICATES.items()
            for args in itertools.product(OBJECTS, repeat=arity)
            if rng.random() < (0.45 if name in FLUENT else 0.7)
        ]
        facts += [f"(= (size {name}) {rng.randint(1, 4)})" for name in OBJECTS]
        terms = ["(stock)", *[f"(level {name})" for name in OBJECTS]] * self.numeric
        facts += [f"(= {term} {rng.randint(0, 2)})" for term in terms]
        metric = rng.choice(["", "" if self.durative else "(:metric minimize (total-cost))"])

        def problem(goals):
            return f"""(define (problem random) (:domain random) (:objects a - big b - small)
              (:init (= (total-cost) 0) {" ".join(facts)})
              (:goal (and {" ".join(goals)})) {metric})"""

        task = parse_task(parse_domain(domain), problem([]))
        states = reachable_states(task)
        if states is None:
            return self.task()
        far = states[-1]
        changing = [*FLUENT, *(["d", "e"] if self.derived else [])]
        goals = [self.condition(list(OBJECTS), 1, changing, changing) for _ in range(2)]
        if rng.random() < 0.7:
            goals = [g for g in goals if far.holds(parse_goal(g, task.domain, task.objects))]
        changed = sorted(far.fluents ^ states[0].fluents)
        goals += [str(Literal(fact, fact in far.fluents)) for fact in changed]
        moved = sorted(term for term, n in far.changed.items() if n != task.values[term])
        goals += [
            f"(= {show(term)} {far.values[term] + rng.choice([0, 0, 0, 1])})" for term in moved
        ]
        goal = parse_goal(f"(and {' '.join(goals)})", task.domain, task.objects)
        return domain, problem(goals), any(state.holds(goal) for state in states)


@cache
def random_task(seed, kind):
    domain, problem, _ = Writer(seed, **(KINDS | NUMERIC_KINDS)[kind]).task()
    return parse_task(parse_domain(domain), problem)


def is_valid(task, plan):
    try:
        validate(task, plan)
    except InvalidPlan:
        return False
    return True


def all_calls(state):
    members = state.universe.members
    return [
        (action.name, *args)
        for action in state.universe.domain.actions.values()
        for args in itertools.product(*(members(p.types) for p in action.parameters))
    ]


def random_walk(task, rng, length):
    """Up to `length` calls that work in sequence, and the state that they lead to."""
    state, calls = State.of(task), []
    for call in rng.choices(all_calls(state), k=10 * length):
        with suppress(InvalidPlan):
            if len(calls) < length:
                state = apply(state, call)[1]
                calls.append(call)
    return calls, state


def key(state):
    return state.fluents, frozenset(state.values.items())


def reachable_states(task):
    """Try every call in every state, with no grounding or heuristic. None if there are many."""
    start = State.of(task)
    calls = all_calls(start)
    states, seen = [start], {key(start)}
    for state in states:
        if len(states) > 150:
            return None
        for call in calls:
            try:
                after = apply(state, call)[1]
            except InvalidPlan:
                continue
            if key(after) not in seen:
                seen.add(key(after))
                states.append(after)
    return states


def random_order(plan, rng):
    """The plan's calls in one of the orders that it allows."""
    waiting, calls = set(range(len(plan.steps))), []
    while waiting:
        blocked = {after for before, after in plan.orderings if before in waiting}
        index = rng.choice(sorted(waiting - blocked))
        waiting.remove(index)
        calls.append(plan.steps[index].call)
    return calls


def random_times(plan, rng):
    """Start times that respect the orderings, with delays that make other steps overlap."""
    starts = []
    for index in range(len(plan.steps)):
        ends = [starts[a] + plan.steps[a].duration for a, b in plan.orderings if b == index]
        starts.append(max(ends, default=0) + rng.uniform(0.01, 2))
    return starts
