"""A scenario file in the cell: its start, and the disturbances that a person can cause."""

from collections.abc import Collection, Iterable

from strips_planner.geometry.poses import Pose, to_pose, transform
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Call, Fact, show
from strips_planner.model.task import Task
from strips_planner.motion.cell import Cell
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.mujoco.ground_truth import GroundTruth
from strips_planner.sim.mujoco.simulator import Simulator
from strips_planner.sim.step_faults import StepFaults
from strips_planner.workcell.vocabulary import Vocabulary

_MOVES = "at", "ontable", "on"


class ScenarioCell(Simulator):
    """A simulator in which a person makes the added `on`, `ontable` and `at` facts true.

    The person waits until no hand is near. What else that changes is left to the physics.
    """

    def __init__(
        self,
        cell: Cell,
        vocabulary: Vocabulary,
        task: Task,
        disturbances: Iterable[Disturbance],
        seed: int,
    ) -> None:
        super().__init__(cell, _arrange(cell, task.facts), seed, vocabulary=vocabulary)
        self.machines.made |= {
            fact: True for fact in task.facts if fact[0] not in vocabulary.sensed
        }
        self.finished = 0
        """The steps that have finished so far."""
        self._pending = list(disturbances)
        self._failures = StepFaults()
        self._moves: list[tuple[Fact, frozenset[Fact]]] = []
        for number, each in enumerate(self._pending, 1):
            moves = _placements(each.add)
            possible = moves or not (each.add or each.delete)
            others = each.gone, each.in_vain, each.hide, each.blind, each.kill, each.slow
            if not possible or any(others) or each.values or each.objects:
                raise InputError(
                    f"disturbance {number}: a cell stages only 'fail', and 'add' with a fact "
                    "(on ...), (ontable ...) or (at ...)"
                )

    def fails(self, call: Call) -> bool:
        """Whether the scenario makes this attempt at a step fail."""
        self._trigger()
        return bool(self._failures.strike(call))

    def _trigger(self) -> None:
        for each in list(self._pending):
            if self.finished >= each.after_steps and self.time >= each.at:
                self._pending.remove(each)
                self._failures.add(each.fail, each.times)
                self._moves += [(fact, each.add) for fact in _placements(each.add)]

    def _interfere(self) -> None:
        self._trigger()
        for move in list(self._moves):
            (relation, part, *other), added = move
            truth = GroundTruth(self.cell, self.physics)
            if relation == "on":
                poses = [] if truth.held(other[0]) else [truth.above(part, other[0])]
            else:
                usual = truth.placements[part].zone or next(iter(self.cell.locations))
                poses = truth.free_spots(part, [*_locations(part, added), usual][0])
            pose = next((p for p in poses if truth.safe(p) and truth.is_vacant(part, p)), None)
            if pose and not any(each.other == part for each in truth.placements.values()):
                self.physics.move(part, pose)
                self._moves.remove(move)


def _placements(facts: Iterable[Fact]) -> list[Fact]:
    """One for each part."""
    listed = sorted(
        (fact for fact in facts if fact[0] in _MOVES), key=lambda f: (_MOVES.index(f[0]), f)
    )
    return sorted({fact[1]: fact for fact in listed}.values())


def _locations(part: str, facts: Iterable[Fact]) -> list[str]:
    return sorted({fact[2] for fact in facts if fact[:2] in (("in", part), ("at", part))})


def _arrange(cell: Cell, facts: Collection[Fact]) -> dict[str, Pose]:
    """Poses for the parts and the stacks that the facts describe."""
    spots = {name: list(cell.spots(name)) for name in cell.locations}
    above = {fact[2]: fact[1] for fact in facts if fact[0] == "on"}
    poses: dict[str, Pose] = {}
    for base in _placements(facts):
        if base[0] == "on":
            continue
        locations = _locations(part := base[1], facts)
        if len(locations) != 1 or not spots.get(locations[0]):
            raise InputError(
                f"{show(base)} needs one fact (in {part} ...) or (at {part} ...), with room there"
            )
        floor = spots[locations[0]].pop(0).frame
        while part and part not in poses:
            half = transform((0, 0, cell.solid(part).size[2] / 2))
            poses[part], floor, part = (
                to_pose(floor @ half),
                floor @ half @ half,
                above.get(part, ""),
            )
    if floating := cell.movables.keys() - poses.keys():
        raise InputError(
            f"'{min(floating)}' must start on the table, at a place, or alone on another part"
        )
    return poses
