"""All that stands in for hardware: the physics, a detector and the machines."""

from collections.abc import Callable, Mapping

from strips_planner.geometry.poses import Pose, to_matrix
from strips_planner.model.formulas import TRUE
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.perception.poses import Frame
from strips_planner.sim.mujoco.detector import Detector
from strips_planner.sim.mujoco.ground_truth import GroundTruth
from strips_planner.sim.mujoco.machines import Machines
from strips_planner.sim.mujoco.physics import TICK, Physics
from strips_planner.workcell.vocabulary import Vocabulary

Engine = Callable[[Cell, Mapping[str, Pose]], Physics]

_TICKS_A_FRAME = 2  # fewer give fresher detections, and a slower run


class Simulator:
    """Physics and a detector: commands in, joints and detections out. The rest judges a run."""

    def __init__(
        self,
        cell: Cell,
        start: Mapping[str, Pose],
        seed: int = 0,
        engine: Engine = Physics,
        vocabulary: Vocabulary | None = None,
    ) -> None:
        self.cell, self.vocabulary = cell, vocabulary or Vocabulary(cell)
        self.machines = Machines(self.state)
        self._own = self.vocabulary.own_predicates()
        self.physics = engine(cell, start)
        self.detector = Detector(seed)
        self.overlap_seconds = 0.0
        """For how long two arms have moved at the same time."""

    @property
    def time(self) -> float:
        return self.physics.time

    @property
    def arm_contacts(self) -> int:
        return self.physics.arm_contacts

    @property
    def contacts(self) -> int:
        """All that nobody intended."""
        return max(len(self.physics.contacts.log), self.arm_contacts)

    def state(self) -> State:
        """The facts that follow from its own poses, with what the machines have made."""
        truth, vocabulary = GroundTruth(self.cell, self.physics), self.vocabulary
        facts = {fact for fact, true in self.machines.made.items() if true} | vocabulary.keep(
            truth.facts
        )
        taken = {each.place for each in truth.placements.values()}
        facts |= vocabulary.keep(
            ("free", place) for place in self.cell.places if place not in taken
        )
        if self._own:
            poses = {name: to_matrix(pose) for name, pose in (truth.poses | truth.tools).items()}
            self._own.update_poses(self.time, poses, poses)
            facts = facts.union(*(each.facts for each in self._own.observe("")))
        return State.of(Task(vocabulary.domain, vocabulary.objects, frozenset(facts), TRUE))

    def command(self, goal: Trajectory | Grip) -> None:
        self.physics.command(goal)

    def joint_positions(self) -> dict[str, float]:
        return self.physics.joint_positions()

    def step(self) -> list[Frame]:
        """Advance one tick, and return the detections that have arrived."""
        physics = self.physics
        self.overlap_seconds += TICK * (physics.driven > 1)
        physics.step()
        if round(self.time / TICK) % _TICKS_A_FRAME == 0:
            self._interfere()
            self.detector.capture(self.time, physics.parts(), physics.tools())
        return self.detector.due(self.time)

    def _interfere(self) -> None:
        """Let a person act, before each frame."""
