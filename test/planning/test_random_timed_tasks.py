"""Random tasks with windows, deadlines and steps that must overlap, against a search by ticks."""

import json
import random
from collections import Counter
from contextlib import suppress

from random_tasks import key

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.state import State
from strips_planner.model.transition import GroundAction, happen
from strips_planner.pddl.plan_file import parse_plan, plan_text
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planner import Planner
from strips_planner.planning.given import given_plan
from strips_planner.planning.validation import validate

TICKS = 3
"""In a second. Durations and times are whole seconds, so this many events fit between them."""
FACTS = ["(p)", "(q)", "(r)", "(s)"]


def texts(seed):
    rng = random.Random(seed)

    def literal(facts, true=0.7):
        return rng.choice(facts) if rng.random() < true else f"(not {rng.choice(facts)})"

    def action(number):
        own, other, needed = rng.sample(FACTS, 3)
        needs = [
            f"({rng.choice(['at start', 'over all', 'over all', 'at end'])} {condition})"
            for condition in [literal([needed], 0.9), literal(["(open)"], 0.9), "(>= (n) 1)"]
            if rng.random() < 0.3
        ]
        effects = rng.choice(
            [
                f"(at start {own}) (at end (not {own}))",
                f"(at start {own}) (at end (not {own}))",
                f"(at start (not {own})) (at end {own})",
                f"(at start {literal([own])}) (at end {literal([other, other, '(open)'])})",
                "(at start (increase (n) 1)) (at end (decrease (n) 1))",
                "",
            ]
        )
        if effects.startswith("(at start (not"):
            needs.append(f"(at start {own})")
        if "increase" in effects:
            needs.append("(at start (< (n) 2))")
        least = rng.randint(1, 3)
        length = f"(= ?duration {least})"
        if rng.random() < 0.15:
            length = f"(and (>= ?duration {least}) (<= ?duration {least + 1}))"
        return f"""(:durative-action a{number} :parameters () :duration {length}
          :condition (and {" ".join(needs)}) :effect (and {effects} (at end (done{number}))))"""

    domain = f"""(define (domain timed)
      (:requirements :adl :fluents :durative-actions :duration-inequalities :timed-initial-literals)
      (:predicates {" ".join(FACTS)} (open) (done0) (done1) (done2)) (:functions (n))
      {" ".join(map(action, range(3)))})"""
    is_open = rng.random() < 0.5
    facts = [fact for fact in FACTS if rng.random() < 0.4] + ["(open)"] * is_open
    for time in sorted(rng.sample(range(1, 6), rng.randint(0, 2))):
        facts.append(f"(at {time} {'(not (open))' if is_open else '(open)'})")
        is_open = not is_open
    goals = [f"(done{number})" for number in rng.sample(range(3), rng.randint(2, 3))]
    return (
        domain,
        f"""(define (problem timed) (:domain timed)
      (:init (= (n) 0) {" ".join(facts)}) (:goal (and {" ".join(goals)})))""",
    )


def has_plan(task):
    """Try every start at every tick, where no two events share one. None if that takes long."""
    start = State.of(task)
    steps = {name: GroundAction(start.universe, (name,)) for name in task.domain.actions}
    timed = {round(time * TICKS): literal for time, literal in task.timed}
    last = max(timed, default=-1)
    nodes, seen = [(start, (), 0)], set()
    for state, running, tick in nodes:
        if not running and tick > last and state.holds(task.goal):
            return True
        if len(nodes) > 4000:
            return None
        for after, still in successors(state, dict(running), steps, timed.get(tick)):
            left = tuple(sorted((name, ticks - 1) for name, ticks in still.items()))
            node = (after, left, min(tick + 1, last + 1))
            if (key(after), *node[1:]) not in seen:
                seen.add((key(after), *node[1:]))
                with suppress(InvalidPlan):
                    for name in still:
                        steps[name].invariant(after)
                    nodes.append(node)
    return False


def successors(state, running, steps, timed):
    ending = [name for name, ticks in running.items() if not ticks]
    if timed and not ending:
        yield state.after([timed]), running
    elif len(ending) == 1 and not timed:
        del running[ending[0]]
        with suppress(InvalidPlan):
            yield happen(state, steps[ending[0]].end(state, state), 0.0), running
    elif not ending:
        yield state, running
        for name in steps.keys() - running.keys():
            with suppress(InvalidPlan):
                after = happen(state, steps[name].start(state), 0.0)
                for length in set(steps[name].durations(state.values)):
                    yield after, running | {name: round(length * TICKS)}


def check(seed):
    domain, problem = texts(seed)
    task = parse_task(parse_domain(domain), problem)
    result = Planner().plan(task, improve=0.02)
    if result.plan is None:
        assert not has_plan(task), (seed, result.message)
        return result.status.value
    for text in (plan_text(result.plan), json.dumps(result.to_dict())):
        validate(task, parse_plan(text))
        assert len(given_plan(task, parse_plan(text)).steps) == len(result.plan.steps), seed
    return "overlap" if any(step.split for step in result.plan.steps) else "solved"


def test_no_plan_is_missed_and_each_is_valid_as_it_is_printed():
    outcomes = Counter(map(check, range(120)))
    assert min(outcomes["solved"], outcomes["overlap"], outcomes["unsolvable"]) >= 15, outcomes
    assert outcomes["gave_up"] <= outcomes["unsolvable"] / 2, outcomes
