from itertools import pairwise, permutations, product

import pytest

from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planner import Planner


@pytest.fixture(scope="module")
def site(generators):
    return generators("site_problems")


def planned(domain, problem, improve=0.05):
    return Planner().plan(parse_task(parse_domain(domain), problem), improve=improve).plan


def length(table, stops):
    return sum(table[a][b] for a, b in pairwise(stops))


@pytest.mark.parametrize("seed", [2, 3])
def test_two_robots_share_a_small_round_in_the_best_way(site, seed):
    table = site.distances(6, seed)
    best = min(
        max(length(table, [0, *part]) + 5 * len(part) for part in (order[:cut], order[cut:]))
        for order in permutations(range(1, 7))
        for cut in range(4)
    )
    assert planned(site.ROUNDS, site.rounds(6, 2, seed)).makespan == best


def test_a_long_round_is_close_to_a_routing_solvers(site):
    assert planned(site.ROUNDS, site.rounds(40, 3, 1), improve=0.2).makespan <= 1.05 * 242


def test_a_round_that_ends_at_the_dock_counts_the_way_back(site):
    table = site.distances(7, 4)
    best = min(length(table, [0, *order, 0]) for order in permutations(range(1, 8))) + 35
    problem = site.rounds(7, 1, 4).replace("(:goal (and", "(:goal (and (at r0 p0)")
    assert planned(site.ROUNDS, problem).makespan == best


def test_both_hands_are_full_on_every_trip(site):
    assert len(planned(site.STORES, site.carrying(60), improve=0.1).steps) == 179


def test_places_that_are_visited_by_arriving_are_routed_too(task_of):
    cells = list(product(range(6), repeat=2))
    pairs = [(a, b) for a in cells for b in cells if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1]
    task = task_of(
        """(:predicates (at ?p) (seen ?p) (next ?a ?b))
        (:action go :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b))
          :effect (and (not (at ?a)) (at ?b) (seen ?b)))""",
        f"""(:objects {" ".join(f"c{x}{y}" for x, y in cells)})
        (:init (at c22) (seen c22)
          {" ".join("(next c{}{} c{}{})".format(*a, *b) for a, b in pairs)})
        (:goal (forall (?p) (seen ?p)))""",
    )
    assert len(Planner().plan(task, improve=0.05).plan.steps) == 35


def test_a_route_never_runs_the_battery_flat(site):
    domain = (
        site.ROUNDS.replace("(:functions", "(:functions (charge ?r - robot)")
        .replace("(at start (at ?r ?a))", "(at start (and (at ?r ?a) (>= (charge ?r) 1)))")
        .replace("(at end (at ?r ?b))", "(at end (at ?r ?b)) (at end (decrease (charge ?r) 1))")
    )
    problem = site.rounds(8, 2, 1).replace("(:init", "(:init (= (charge r0) 2) (= (charge r1) 9)")
    drivers = [step.call[1] for step in planned(domain, problem).steps if step.call[0] == "drive"]
    assert drivers.count("r0") == 2
