"""Where an arm can hold a part: a grasp, a configuration, and a straight way in and out."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from strips_planner.geometry.poses import UP, Array, Matrix, to_pose
from strips_planner.geometry.solids import Solid
from strips_planner.motion.cell import Cell
from strips_planner.motion.collisions import Checker, Collisions, Load, Scene
from strips_planner.motion.grasps import Grasps, grasps
from strips_planner.motion.kinematics import Kinematics

LEAD = 0.06
"""The metres that a straight way is drawn on for, to have a corner that can be rounded."""

_INCH = 0.015  # between the waypoints of a straight line
_SHORTEST, _LONGEST = 2, 12  # of those in a way out
_JUMP = 0.2  # radians between two of them that show a singularity
# The slopes at which a load is drawn back. The second needs less headroom, but an edge may drag on
# the support, and tip the load in the fingers.
_STEEP, _RISE = 0.55, 0.3
_FROM_BELOW = 0.1  # a hand that points up by more than this sine cannot work on a surface
# The seconds that it is worth to be a second nearer the home posture, and off a joint's limit.
_POISE, _LIMIT = 0.25, 1.0
_TRESPASS = (
    1.2  # and that for each metre by which its wrist is nearer to its own base than to another
)
_WRIST, _OWN_SIDE = 0.25, 0.5  # how far that is behind the tool, and the most that counts
_CRAMPED, _PUT_OFF = 1.0, 6  # that of room to draw back further, and the stances passed over for it
_TRIED = 200  # ways that are compared for what blocks them: more may find one with fewer


class NoRoute(Exception):
    """The lack of a way to do something. The message says what is in the way."""


class NoGrasp(NoRoute):
    """The lack of one for the way in which the part is held. Another grasp might do."""


class Options(NamedTuple):
    """Ways to hold a part: in each row its pose, a grasp, that one's width, and a cost."""

    part: str
    poses: Matrix
    grasps: Matrix
    widths: Array
    costs: Array
    aloft: bool = False
    """Whether it rests on nothing."""

    def where(self, rows: Any) -> "Options":
        chosen = self.poses[rows], self.grasps[rows], self.widths[rows], self.costs[rows]
        return Options(self.part, *chosen, self.aloft)


class Stance(NamedTuple):
    """An arm at work on a part. Each way out starts with its configuration there."""

    load: Load
    width: float
    pose: Matrix
    empty: Array
    laden: Array
    cost: float

    @property
    def configuration(self) -> Array:
        first: Array = self.empty[0]
        return first


def drawn_on(line: Array) -> Array:
    """A straight way, and a point beyond it. Drawn on in joint space, it has no kink."""
    return (
        np.vstack([line, line[-1] + (line[-1] - line[-2]) * LEAD / _INCH])
        if len(line) > 1
        else line
    )


class Reach:
    """One arm's geometry in its cell. It keeps no state, so threads may share it."""

    def __init__(self, cell: Cell, arm: str, tolerance: float = 0.0) -> None:
        self.arm, self._cell = arm, cell
        self.kinematics = Kinematics(cell, arm)
        self._bases = np.array(
            [cell.mount(each).base[:2] for each in sorted(cell.arms, key=arm.__ne__)]
        )
        self.collisions = Collisions(cell, self.kinematics, tolerance)

    def solid(self, part: str) -> Solid:
        return self._cell.solid(part)

    def grasps(self, part: str, shallow: bool = False) -> Grasps:
        return grasps(self._cell.movables[part], self.kinematics.model, shallow)

    def around(
        self, part: str, pose: Matrix, aloft: bool = False, shallow: bool = False
    ) -> Options:
        """Every grasp of a part at one pose."""
        found = self.grasps(part, shallow)
        return Options(part, np.broadcast_to(pose, found.poses.shape), *found, aloft)

    def grasping(
        self,
        part: str,
        pose: Matrix,
        scene: Scene,
        near: Array,
        thorough: bool = True,
        from_above: float = 0.0,
    ) -> Iterator[Stance]:
        """The stances at a part that rests at a pose. One `from_above` is worth so many seconds."""
        for shallow in (False, True):
            options = self.around(part, pose, shallow=shallow)
            slant = 1 + options.grasps[:, :3, 2] @ pose[2, :3]
            options = options._replace(costs=options.costs + from_above * slant)
            yield from self.stances(options, scene, near, thorough=thorough)

    def stances(
        self,
        options: Options,
        scene: Scene,
        near: Array,
        apart: Checker | None = None,
        thorough: bool = True,
    ) -> Iterator[Stance]:
        """Those that work, the quickest from `near` first. `apart` must pass the empty hand too."""
        part, collisions = options.part, self.collisions
        scene = [each for each in scene if each[0] != part]
        bare = collisions.at_work(scene)
        options = self._fitting(options, [bare, apart] if apart else [bare])
        cramped: list[Stance] = []
        for cost, row, configuration in self._solutions(options, near, thorough):
            if not bare.is_free(configuration) or (apart and not apart.is_free(configuration)):
                continue
            pose = options.poses[row]
            load = Load(part, options.grasps[row], None if options.aloft else pose[2, :3])
            empty = self.way_out(configuration, [*scene, (part, to_pose(pose))], None, [part])
            if empty is None or (apart and not apart.is_clear(empty)):
                continue
            if (laden := self.way_out(configuration, scene, load)) is not None:
                seconds, beyond = self.kinematics.seconds, drawn_on(empty)[-1]
                turning = seconds(near, beyond) + seconds(beyond, configuration) / 2
                price = cost + float(turning - seconds(near, configuration))
                stance = Stance(load, float(options.widths[row]), pose, empty, laden, price)
                if options.aloft or self._is_roomy(empty):
                    yield stance
                else:
                    cramped.append(stance._replace(cost=price + _CRAMPED))
            if len(cramped) == _PUT_OFF:
                yield from cramped
                cramped = []
        yield from cramped

    def _is_roomy(self, line: Array) -> bool:
        """Whether the obstacles let the hand go on out, and not just get clear."""
        ends = self.kinematics.tool(line[-1]), self.kinematics.tool(line[0])
        step = (ends[0] - ends[1])[:3, 3] / max(len(line) - 1, 1) * LEAD / _INCH / 2
        further = self.kinematics.chain.line(line[-1], step, 2)
        return len(further) == 3 and self.collisions.checker().is_clear(further)

    def way_out(
        self,
        start: Array,
        scene: Scene,
        load: Load | None,
        handled: Collection[str] = (),
        close: Checker | None = None,
    ) -> Array | None:
        """A straight line of the tool, to where the arm has its whole margin."""
        free = self.collisions.checker(scene, load)
        if free.is_free(start):
            return start[None]
        close = close or self.collisions.at_work(scene, load, handled)
        for direction in self._ways(start, bool(load)):
            line: Array = self.kinematics.chain.line(start, _INCH * direction, _LONGEST)
            end = next((k for k in range(_SHORTEST, len(line)) if free.is_free(line[k])), 0)
            line = line[: end + 1]
            if end and np.abs(np.diff(line, axis=0)).max() < _JUMP and close.is_clear(line):
                return line
        return None

    def blockers(self, stances: Iterable[Stance], scene: Scene) -> set[str] | None:
        """The fewest parts that are in the way of any of the stances. None if there are none."""
        best, collisions = None, self.collisions
        bare = collisions.at_work(scene, fixed=False), collisions.checker(scene, fixed=False)
        for stance in itertools.islice(stances, _TRIED):
            found = bare[0].culprits(stance.empty) | bare[1].culprits(stance.empty[-1:])
            if best is None or len(found) < len(best):
                found |= collisions.at_work(scene, stance.load, fixed=False).culprits(stance.laden)
                found |= collisions.checker(scene, stance.load, fixed=False).culprits(
                    stance.laden[-1:]
                )
                best = found if best is None or len(found) < len(best) else best
            if not best:
                break
        return best

    def excuse(self, options: Options, scene: Scene, what: str) -> NoRoute:
        """Why none of the options works."""
        home, others = self.kinematics.home, [each for each in scene if each[0] != options.part]
        if not len(options.poses):
            return NoRoute(f"{self.arm} has no grasp of {options.part}")
        if blockers := self.blockers(self.stances(options, (), home), others):
            return NoRoute(f"{what} is blocked by {' and '.join(sorted(blockers))}")
        for _, _, configuration in self._solutions(options, home, True):
            checker = self.collisions.at_work()
            hit = "" if checker.is_free(configuration) else f": the arm would hit {checker.culprit}"
            return NoGrasp(f"there is no grasp that works at {what}{hit}")
        return NoRoute(f"{what} is out of reach")

    def _fitting(self, options: Options, checkers: list[Checker]) -> Options:
        """Those that leave room for the hand."""
        tools = options.poses @ options.grasps
        rows = np.flatnonzero(options.aloft | (tools[:, 2, 2] < _FROM_BELOW))
        rows = rows[self.kinematics.may_reach(tools[rows])]
        for checker in checkers:
            rows = rows[checker.hand_is_free(tools[rows])]
        return options.where(rows)

    def _solutions(
        self, options: Options, near: Array, thorough: bool
    ) -> Iterator[tuple[float, int, Array]]:
        """Costs, rows and configurations. Rarer postures come only after all the usual ones."""
        kinematics, tools = self.kinematics, options.poses @ options.grasps
        for rare in (False, True)[: 1 + thorough]:
            if not (found := kinematics.solve(tools, near, rare)):
                continue
            rows, configurations = (np.array(column) for column in zip(*found, strict=True))
            posture = kinematics.turned(tools[rows[0], :3, 3])
            room = np.minimum(configurations - kinematics.low, kinematics.high - configurations)
            costs = options.costs[rows] + kinematics.seconds(near, configurations)
            costs += _POISE * kinematics.seconds(posture, configurations)
            costs += 0 if options.aloft else _TRESPASS * self._trespass(tools[rows])
            costs += _LIMIT * (0.2 - room.min(axis=1)).clip(0)
            for index in costs.argsort(kind="stable").tolist():
                yield float(costs[index]), int(rows[index]), configurations[index]

    def _trespass(self, tools: Matrix) -> Array:
        """How far the wrist is towards the other arms, from well on this one's side, and how far it
        is beyond the tool."""
        wrists = tools[:, :2, 3] - _WRIST * tools[:, :2, 2]
        own, *others = np.linalg.norm(wrists - self._bases[:, None], axis=2)
        beyond = (own - np.linalg.norm(tools[:, :2, 3] - self._bases[0], axis=1)).clip(0)
        return sum(((own - other + _OWN_SIDE).clip(0) for other in others), 2 * beyond)  # type: ignore[no-any-return]

    def _ways(self, configuration: Array, laden: bool) -> list[Array]:
        """Back along the hand, or up. A load has to rise from what it rests on."""
        back = -self.kinematics.tool(configuration)[:3, 2]
        if back[2] > 0.99:
            return [back]
        slopes = dict.fromkeys(max(each, back[2]) for each in (_STEEP, _RISE)[not laden :])
        rising = (back + UP * (slope - back[2]) for slope in slopes)
        ways = [*(each / np.linalg.norm(each) for each in rising), UP]
        return ways if laden or back[2] >= _RISE else [back, *ways]
