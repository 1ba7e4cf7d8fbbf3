"""Seeded problems for robots that get about a site: rounds, carrying, and fetching."""

import math
import random

ROUNDS = """(define (domain rounds)
  (:requirements :typing :durative-actions :fluents)
  (:types robot place)
  (:predicates (at ?r - robot ?p - place) (inspected ?p - place))
  (:functions (distance ?a ?b - place))
  (:durative-action drive
    :parameters (?r - robot ?a ?b - place)
    :duration (= ?duration (distance ?a ?b))
    :condition (at start (at ?r ?a))
    :effect (and (at start (not (at ?r ?a))) (at end (at ?r ?b))))
  (:durative-action inspect
    :parameters (?r - robot ?p - place)
    :duration (= ?duration 5)
    :condition (over all (at ?r ?p))
    :effect (at end (inspected ?p))))
"""

STORES = """(define (domain stores)
  (:requirements :typing)
  (:types room item hand)
  (:predicates (in ?r - room) (door ?a ?b - room) (at ?i - item ?r - room)
    (free ?h - hand) (holding ?i - item ?h - hand))
  (:action move :parameters (?a ?b - room)
    :precondition (and (in ?a) (door ?a ?b)) :effect (and (not (in ?a)) (in ?b)))
  (:action pick :parameters (?i - item ?r - room ?h - hand)
    :precondition (and (in ?r) (at ?i ?r) (free ?h))
    :effect (and (holding ?i ?h) (not (at ?i ?r)) (not (free ?h))))
  (:action drop :parameters (?i - item ?r - room ?h - hand)
    :precondition (and (in ?r) (holding ?i ?h))
    :effect (and (at ?i ?r) (free ?h) (not (holding ?i ?h)))))
"""


def distances(stops: int, seed: int) -> list[list[int]]:
    """Seconds between places on a square floor, rounded up so that no detour pays. 0 is home."""
    rng = random.Random(f"{stops}-{seed}")
    points = [(rng.uniform(0, 100), rng.uniform(0, 100)) for _ in range(stops + 1)]
    return [[math.ceil(math.dist(a, b)) for b in points] for a in points]


def rounds(stops: int, robots: int, seed: int) -> str:
    """Robots leave one dock, and each stop must be inspected by one of them."""
    table, places = distances(stops, seed), range(stops + 1)
    fleet = [f"r{number}" for number in range(robots)]
    values = [f"(= (distance p{a} p{b}) {table[a][b]})" for a in places for b in places if a != b]
    return f"""(define (problem n{stops}-r{robots}-s{seed}) (:domain rounds)
  (:objects {" ".join(fleet)} - robot {" ".join(f"p{p}" for p in places)} - place)
  (:init {" ".join(f"(at {robot} p0)" for robot in fleet)} {" ".join(values)})
  (:goal (and {" ".join(f"(inspected p{p})" for p in places[1:])}))
  (:metric minimize (total-time)))
"""


def carrying(items: int) -> str:
    """Two hands take every item to the next room, at best in three steps an item, less one."""
    return _stores(2, [0] * items, dict.fromkeys(range(items), 1))


def fetching(items: int, rooms: int, seed: int) -> str:
    """One of many items is wanted in the first of a ring of rooms."""
    rng = random.Random(seed)
    return _stores(rooms, [rng.randrange(1, rooms) for _ in range(items)], {items // 2: 0})


def _stores(rooms: int, places: list[int], wanted: dict[int, int]) -> str:
    ring = [(room, (room + 1) % rooms) for room in range(rooms)]
    return f"""(define (problem stores) (:domain stores)
  (:objects left right - hand {" ".join(f"r{room}" for room in range(rooms))} - room
    {" ".join(f"i{item}" for item in range(len(places)))} - item)
  (:init (in r0) (free left) (free right)
    {" ".join(f"(door r{a} r{b}) (door r{b} r{a})" for a, b in ring)}
    {" ".join(f"(at i{item} r{room})" for item, room in enumerate(places))})
  (:goal (and {" ".join(f"(at i{item} r{room})" for item, room in wanted.items())})))
"""
