"""A scenario file in the cell: its start, and the disturbances that a person can cause."""

from collections.abc import Collection, Iterable

from strips_planner.model.errors import InputError
from strips_planner.model.facts import Call, Fact, show
from strips_planner.model.pose import Pose
from strips_planner.motion.cell import Cell
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.mujoco.ground_truth import GroundTruth
from strips_planner.sim.mujoco.simulator import Simulator
from strips_planner.sim.step_faults import StepFaults


class ScenarioCell(Simulator):
    """A simulator in which a person makes the added `on` and `ontable` facts true.

    The person waits until no hand is near. What else that changes is left to the physics.
    """

    def __init__(
        self, cell: Cell, facts: Collection[Fact], disturbances: Iterable[Disturbance], seed: int
    ) -> None:
        super().__init__(cell, _arrange(cell, facts), seed)
        self.finished = 0
        """The steps that have finished so far."""
        self._cell = cell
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
                    "(on ...) or (ontable ...)"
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
            (_, block, *below), added = move
            truth = GroundTruth(self._cell, self.physics)
            zones = _zones(block, added) or [truth.zone(block) or next(iter(self._cell.zones))]
            places = [truth.above(below[0])] if below else truth.free_spots(zones[0])
            place = next((p for p in places if truth.safe(p) and not truth.at(p)), None)
            if place and truth.clear(block) and not any(map(truth.held, below)):
                self.physics.move(block, place)
                self._moves.remove(move)


def _placements(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(fact for fact in facts if fact[0] in ("on", "ontable"))


def _zones(block: str, facts: Iterable[Fact]) -> list[str]:
    return sorted(fact[2] for fact in facts if fact[:2] == ("in", block))


def _arrange(cell: Cell, facts: Collection[Fact]) -> dict[str, Pose]:
    """Poses for the stacks that the facts describe."""
    spots = {str(name): zone.spots(cell.spacing) for name, zone in cell.zones.items()}
    above = {fact[2]: fact[1] for fact in facts if fact[0] == "on"}
    poses: dict[str, Pose] = {}
    for base in sorted(fact for fact in facts if fact[0] == "ontable"):
        zones = _zones(base[1], facts)
        if len(zones) != 1 or not spots[zones[0]]:
            raise InputError(f"{show(base)} needs one fact (in {base[1]} ...), of a zone with room")
        (x, y), z, block = spots[zones[0]].pop(0), cell.block_size / 2, base[1]
        while block and block not in poses:
            poses[block] = (x, y, z, 0.0)
            z, block = z + cell.block_size, above.get(block, "")
    if floating := cell.blocks.keys() - poses.keys():
        raise InputError(f"'{min(floating)}' must start on the table, or alone on another block")
    return poses
