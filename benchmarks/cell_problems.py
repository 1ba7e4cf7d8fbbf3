"""Seeded problems for the kitting and tending examples, with any number of arms."""

import random
from itertools import permutations


def kitting(parts: int, arms: int, seed: int) -> str:
    """Arms stand in a row. Neighbours share a tray, and can pass parts between their gates."""
    rng = random.Random(f"kitting {parts} {arms} {seed}")
    place: dict[str, int] = {}
    facts: list[str] = []
    for arm in range(arms):
        own = {f"bin{arm}": 4 * arm, f"kit{arm}": 4 * arm + 1}
        shared = {f"tray{k}": 4 * k + 2 for k in (arm - 1, arm) if 0 <= k < arms - 1}
        gates = {f"gate{arm}": 4 * arm + 2}
        place |= own | shared | gates
        facts += [f"(reaches arm{arm} {station})" for station in own | shared | gates]
        facts += [f"(arm-at arm{arm} gate{arm}) (empty arm{arm})"]
        facts += [f"(= (speed arm{arm}) {rng.choice([0.5, 1, 2])})"]
        facts += [f"(facing gate{arm} gate{k})" for k in (arm - 1, arm + 1) if 0 <= k < arms]
    stores = [station for station in place if not station.startswith("gate")]
    facts += [f"(stores {station}) (vacant {station})" for station in stores]
    for one, other in permutations(place, 2):
        facts.append(f"(= (distance {one} {other}) {1 + abs(place[one] - place[other]) / 2})")
    names = [f"p{number}" for number in range(parts)]
    sources = [station for station in stores if not station.startswith("kit")]
    facts += [f"(part-at {part} {rng.choice(sources)})" for part in names]
    goals = [f"(part-at {part} kit{rng.randrange(arms)})" for part in names]
    objects = {"arm": [f"arm{arm}" for arm in range(arms)], "part": names, "station": list(place)}
    return _problem("kitting", objects, facts, goals)


def tending(parts: int, arms: int, seed: int) -> str:
    """There is one machine more than there are arms, and each arm serves the two beside it."""
    rng = random.Random(f"tending {parts} {arms} {seed}")
    machines = [f"machine{number}" for number in range(arms + 1)]
    names = [f"p{number}" for number in range(parts)]
    facts = ["(free brush)"]
    for arm in range(arms):
        facts += [f"(empty arm{arm}) (= (pace arm{arm}) {rng.choice([1, 1.5, 2])})"]
        facts += [f"(serves arm{arm} {machine})" for machine in machines[arm : arm + 2]]
    facts += [
        f"(open {machine}) (= (cycle {machine}) {rng.randint(6, 14)})" for machine in machines
    ]
    for part in names:
        suits = " ".join(f"(suits {machine} {part})" for machine in rng.sample(machines, 2))
        facts.append(f"(waiting {part}) (raw {part}) {suits}")
    objects = {
        "arm": [f"arm{arm}" for arm in range(arms)],
        "part": names,
        "machine": machines,
        "tool": ["brush"],
    }
    return _problem("tending", objects, facts, [f"(delivered {part})" for part in names])


def _problem(domain: str, objects: dict[str, list[str]], facts: list[str], goals: list[str]) -> str:
    declared = "\n    ".join(f"{' '.join(names)} - {kind}" for kind, names in objects.items())
    start, goal = "\n    ".join(facts), "\n    ".join(goals)
    return (
        f"(define (problem {domain})\n  (:domain {domain})\n  (:objects\n    {declared})\n"
        f"  (:init\n    {start})\n  (:goal (and\n    {goal}))\n  (:metric minimize (total-time)))\n"
    )
