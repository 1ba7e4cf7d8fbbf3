"""Where two arms can meet to pass a part from hand to hand."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from strips_planner.geometry.poses import UP, Array, Matrix, inverse, transform
from strips_planner.motion.collisions import Load, Scene
from strips_planner.motion.reach import Options, Reach, Stance
from strips_planner.motion.reservations import BERTH

type Onward = Callable[[Stance], float]
"""The seconds for what an arm does next with a part, or infinity if that grasp is no use for it."""

_RISES = 0.24, 0.12, 0.36, 0.0, -0.12  # of a meeting above the two shoulders, the likeliest first
_SIDES = 0.0, 0.25, -0.25, 0.45, -0.45  # and beside the line between them
_OFFERS, _TAKES = 3, 4  # compared at one point: more find a quicker meeting, and take longer
# The giver's hand points at the taker, or ever further down, and is rolled by quarter turns.
_HANDS = np.array(
    [
        transform(rpy=(0, math.radians(90 + dip), 0)) @ transform(rpy=(0, 0, math.radians(roll)))
        for dip in (0, 30, 60, 90)
        for roll in (0, 90, 180, 270)
    ]
)
_FAR_ABOVE = transform((0, 0, 100))


class Meeting(NamedTuple):
    """The giver's stance and the taker's, and the seconds that they cost with what follows."""

    offer: Stance
    take: Stance
    cost: float


def meet(
    giver: Reach, taker: Reach, load: Load, scene: Scene, near: Array, onward: Onward | None = None
) -> Meeting | None:
    """The best meeting at the first point that has one, for a giver that sets off from `near`."""
    hand = giver.collisions.hand_spheres(_FAR_ABOVE @ load.grasp)
    apart = taker.collisions.checker(crowd=hand, berth=BERTH, fixed=False)
    options = taker.around(load.part, _FAR_ABOVE, aloft=True)
    options = options.where(apart.hand_is_free(options.poses @ options.grasps))
    for poses in _poses(giver, taker, load) if len(options.poses) else ():
        grasps, zeros = np.broadcast_to(load.grasp, poses.shape), np.zeros(len(poses))
        offers = giver.stances(
            Options(load.part, poses, grasps, zeros, zeros, True), scene, near, thorough=False
        )
        meetings = []
        for offer in itertools.islice(offers, _OFFERS):
            there = options._replace(poses=np.broadcast_to(offer.pose, options.poses.shape))
            crowd = giver.collisions.spheres(offer.empty).reshape(-1, 4)
            if found := take(taker, there, crowd, scene, None, onward):
                meetings.append(Meeting(offer, found[1], offer.cost + found[0]))
        if meetings:
            return min(meetings, key=lambda each: each.cost)
    return None


def can_pass(giver: Reach, taker: Reach, part: str) -> bool:
    """Whether there is any grasp with which a part can go from one arm to the other."""
    found, turns = giver.grasps(part), giver.solid(part).symmetry.turns
    tried: set[bytes] = set()
    for grasp in found.poses[found.costs.argsort(kind="stable")]:
        if (grasp.round(3) + 0.0).tobytes() not in tried:
            tried.update(each.tobytes() for each in (turns @ grasp).round(3) + 0.0)
            if meet(giver, taker, Load(part, grasp), (), giver.kinematics.home):
                return True
    return False


def take(
    taker: Reach,
    options: Options,
    giver: Array,
    scene: Scene,
    near: Array | None,
    onward: Onward | None,
) -> tuple[float, Stance] | None:
    """The cheapest way to take a part that is held out, clear of the spheres of the `giver`."""
    apart = taker.collisions.checker(crowd=giver, berth=BERTH, fixed=False)
    near = taker.kinematics.turned(options.poses[0, :3, 3]) if near is None else near
    stances = taker.stances(options, scene, near, apart, thorough=False)
    priced = ((each.cost + (onward(each) if onward else 0), each) for each in stances)
    useful = itertools.islice(
        (each for each in priced if each[0] < math.inf), _TAKES if onward else 1
    )
    return min(useful, key=lambda each: each[0], default=None)


def _poses(giver: Reach, taker: Reach, load: Load) -> Iterator[Matrix]:
    """For each point that both arms may reach, the poses of a part whose middle is there."""
    first, second = giver.kinematics, taker.kinematics
    x, y, _ = second.shoulder - first.shoulder
    facing = transform(rpy=(0, 0, math.atan2(y, x)))
    share = first.length / (first.length + second.length)
    middle = first.shoulder + share * (second.shoulder - first.shoulder)
    ideal = math.sqrt(max((0.45 * first.length) ** 2 - (share * math.hypot(x, y)) ** 2, 0))
    homes = (first.tool(first.home) + second.tool(second.home))[:3, 3] / 2 - middle
    ideal = math.copysign(ideal, homes @ facing[:3, 1])
    sides = sorted(_SIDES, key=lambda side: abs(side - ideal))
    for side, rise in itertools.product(sides, _RISES):
        point = middle + side * facing[:3, 1] + rise * UP
        if all(math.dist(point, each.shoulder) < each.length for each in (first, second)):
            poses = facing @ _HANDS @ inverse(load.grasp)
            poses[:, :3, 3] = point
            yield poses
