import itertools
import random

import numpy as np
import pytest

from strips_planner.motion.reservations import ROLL_CALL, Grant, Release, Request, Reservations

RADIUS = 0.1


def route(arm, ticket, *corners):
    """One sphere that moves through the corners in the plane, in ten waypoints each."""
    legs = [np.linspace(a, b, 11)[1:] for a, b in itertools.pairwise(corners)]
    points = np.vstack([corners[:1], *legs])
    spheres = np.array([[(x, y, 0, RADIUS)] for x, y in points], dtype=np.float32)
    return Request(arm, ticket, spheres, np.arange(len(points), dtype=np.float32) / 50)


def going(arm, passed, wanted, urgency=1.0, ticket=2, **more):
    return Release(arm, ticket, passed, wanted, committed=True, urgency=urgency, **more)


def tell(authority, *messages):
    for message in messages:
        authority.receive(message)
    return {grant.arm: grant for grant in authority.grants()}


@pytest.fixture
def authority():
    authority = Reservations(["left", "right"])
    tell(authority, route("left", 1, (-1, 0)), route("right", 1, (1, 0)))
    return authority


def test_nothing_is_granted_until_every_arm_has_said_where_it_stands():
    messages = route("left", 2, (-1, 0), (0, 0)), going("left", 0, 10)
    grants = tell(Reservations(["left", "right"]), *messages)
    assert grants == {"left": Grant("left", 2, 0), "right": Grant("right", ROLL_CALL, 0)}


def test_an_arm_follows_another_into_space_as_that_is_released(authority):
    tell(authority, route("left", 2, (-1, 0), (0, 0), (-1, 0)), going("left", 0, 20))
    grants = tell(authority, route("right", 2, (1, 0), (0, 0), (1, 0)), going("right", 0, 20))
    assert (grants["right"].upto, grants["right"].waits_for) == (7, "left")
    assert (grants["left"].awaited, grants["left"].make_way) == (True, "")
    assert tell(authority, going("left", 11, 20))["right"].upto == 8
    grants = tell(authority, going("left", 13, 20))
    assert grants["right"].upto == 20
    assert not grants["left"].awaited


def test_an_arm_with_no_step_takes_up_space_and_is_told_to_make_way(authority):
    grants = tell(authority, route("left", 2, (-1, 0), (1, 0)), going("left", 0, 10))
    assert (grants["left"].upto, grants["right"].make_way) == (8, "left")


@pytest.mark.parametrize(("urgent", "other"), list(itertools.permutations(["left", "right"])))
def test_the_arm_on_the_critical_path_crosses_first_whichever_asks_first(authority, urgent, other):
    routes = route("left", 2, (-1, 0), (0, 0), (0, 1)), route("right", 2, (1, 0), (0, 0), (0, -1))
    grants = tell(authority, *routes, going(other, 0, 20, 3), going(urgent, 0, 20, 9))
    assert (grants[urgent].upto, grants[other].upto) == (20, 7)


def test_an_arm_whose_step_has_not_started_never_stops_in_the_way_of_one_whose_has(authority):
    tell(authority, route("right", 2, (1, 0), (0, 0)), going("right", 0, 0))
    grants = tell(
        authority, route("left", 2, (-1, 0), (0, 0)), Release("left", 2, 0, 10, urgency=9)
    )
    assert grants["left"].upto == 7


def test_of_two_arms_that_wait_for_each_other_the_less_urgent_yields_unless_it_cannot(authority):
    routes = route("left", 2, (-1, 0), (1, 0)), route("right", 2, (1, 0), (-1, 0))
    grants = tell(authority, *routes, going("left", 0, 10, 9), going("right", 0, 10, 3))
    assert (grants["left"].make_way, grants["right"].make_way) == ("", "left")
    assert tell(authority, going("right", 0, 10, 3, cornered=True))["left"].make_way == "right"


def test_a_release_of_an_earlier_route_frees_nothing(authority):
    tell(authority, route("left", 2, (-1, 0), (0, 0), (-1, 0)), going("left", 0, 20))
    tell(authority, route("right", 2, (1, 0), (0, 0)), going("right", 0, 10))
    assert tell(authority, going("left", 20, 20, ticket=1)) == {}


@pytest.mark.parametrize("seed", range(25))
def test_three_arms_on_crossing_routes_never_touch_and_all_get_their_work_done(seed):
    chance = random.Random(seed)
    homes = {"a": (-1.5, -1), "b": (1.5, -1), "c": (0, 1.5)}
    authority, tickets = Reservations(homes), itertools.count(2)
    routes = {arm: route(arm, 1, home) for arm, home in homes.items()}
    grants = tell(authority, *routes.values())
    passed, jobs = dict.fromkeys(homes, 0), dict.fromkeys(homes, 5)
    for _ in range(3000):
        arm = chance.choice(list(homes))
        if jobs[arm] and passed[arm] == len(routes[arm].spheres) - 1:
            work = (chance.uniform(-0.4, 0.4), chance.uniform(-0.4, 0.4))
            routes[arm] = route(arm, next(tickets), homes[arm], work, homes[arm])
            passed[arm], jobs[arm] = 0, jobs[arm] - 1
            grants |= tell(authority, routes[arm])
        passed[arm] = min(passed[arm] + 1, grants[arm].upto)
        grants |= tell(authority, going(arm, passed[arm], 20, chance.random(), routes[arm].ticket))
        for first, second in itertools.combinations(homes, 2):
            here, there = (routes[each].spheres[passed[each], 0] for each in (first, second))
            assert np.linalg.norm(here - there) > 2 * RADIUS
        if not any(jobs.values()) and set(passed.values()) == {20}:
            return
    pytest.fail("deadlock")
