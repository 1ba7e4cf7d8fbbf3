import itertools
import random

import numpy as np
import pytest

from strips_planner.motion.reservations import (
    REFUSED,
    ROLL_CALL,
    Grant,
    Release,
    Request,
    Reservations,
)

RADIUS = 0.1


def route(*corners):
    """One sphere that moves through the corners in the plane, in ten waypoints each."""
    legs = [np.linspace(a, b, 11)[1:] for a, b in itertools.pairwise(corners)]
    points = np.vstack([corners[:1], *legs])
    return np.array([[(x, y, 0, RADIUS)] for x, y in points], dtype=np.float32)


def tell(authority, *messages):
    for message in messages:
        authority.receive(message)
    return {grant.arm: grant for grant in authority.grants()}


@pytest.fixture
def authority():
    authority = Reservations(["left", "right"])
    tell(authority, Request("left", 1, route((-1, 0))), Request("right", 1, route((1, 0))))
    return authority


def test_nothing_is_granted_until_every_arm_has_said_where_it_stands():
    grants = tell(
        Reservations(["left", "right"]),
        Request("left", 1, route((-1, 0), (0, 0))),
        Release("left", 1, 0, 10),
    )
    assert grants == {"left": Grant("left", 1, 0), "right": Grant("right", ROLL_CALL, REFUSED)}


def test_an_arm_follows_another_into_space_as_that_is_released(authority):
    tell(authority, Request("left", 2, route((-1, 0), (0, 0), (-1, 0))), Release("left", 2, 0, 10))
    grants = tell(
        authority, Request("right", 2, route((1, 0), (0, 0), (1, 0))), Release("right", 2, 0, 10)
    )
    assert grants["right"].upto == 7
    assert grants["left"].make_way
    assert tell(authority, Release("left", 2, 10, 20))["left"].upto == 20
    assert tell(authority, Release("left", 2, 11, 20))["right"].upto == 8
    grants = tell(authority, Release("left", 2, 13, 20))
    assert grants["right"].upto == 10
    assert not grants["left"].make_way


def test_a_parked_arm_takes_up_space(authority):
    grants = tell(authority, Request("left", 2, route((-1, 0), (1, 0))), Release("left", 2, 0, 10))
    assert grants["left"].upto == 8
    assert grants["right"].make_way


def test_a_route_that_would_close_a_cycle_is_refused(authority):
    tell(authority, Request("left", 2, route((-1, 0), (1, 0))), Release("left", 2, 0, 10))
    grants = tell(authority, Request("right", 2, route((1, 0), (-1, 0))))
    assert grants["right"] == Grant("right", 2, REFUSED)


def test_a_release_of_an_earlier_route_frees_nothing(authority):
    tell(authority, Request("left", 2, route((-1, 0), (0, 0), (-1, 0))))
    tell(authority, Request("right", 2, route((1, 0), (0, 0))), Release("right", 2, 0, 10))
    assert tell(authority, Release("left", 1, 20, 20)) == {}


@pytest.mark.parametrize("seed", range(25))
def test_three_arms_on_crossing_routes_never_touch_and_all_get_their_work_done(seed):
    chance = random.Random(seed)
    homes = {"a": (-1.5, -1), "b": (1.5, -1), "c": (0, 1.5)}
    authority, tickets = Reservations(homes), itertools.count(2)
    routes = {arm: route(home) for arm, home in homes.items()}
    grants = tell(authority, *[Request(arm, 1, routes[arm]) for arm in homes])
    passed, jobs = dict.fromkeys(homes, 0), dict.fromkeys(homes, 5)
    for _ in range(3000):
        arm = chance.choice(list(homes))
        if jobs[arm] and (passed[arm] >= 10 or len(routes[arm]) == 1):
            work = (chance.uniform(-0.4, 0.4), chance.uniform(-0.4, 0.4))
            new = route(tuple(routes[arm][passed[arm], 0, :2]), work, homes[arm])
            news = tell(authority, Request(arm, next(tickets), new))
            if news[arm].upto == REFUSED:
                news[arm] = grants[arm]
            else:
                routes[arm], passed[arm], jobs[arm] = new, 0, jobs[arm] - 1
            grants |= news
        passed[arm] = min(passed[arm] + 1, grants[arm].upto)
        grants |= tell(authority, Release(arm, grants[arm].ticket, passed[arm], 20))
        for first, second in itertools.combinations(homes, 2):
            here, there = routes[first][passed[first], 0], routes[second][passed[second], 0]
            assert np.linalg.norm(here - there) > 2 * RADIUS
        if not any(jobs.values()) and set(passed.values()) == {20}:
            return
    pytest.fail("deadlock")
