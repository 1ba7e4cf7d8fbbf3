"""The demo's cell: a scrambled start, a goal, and a person who interferes."""

import itertools
import random

from strips_planner.model.errors import InputError
from strips_planner.model.facts import Literal
from strips_planner.model.formulas import conjuncts
from strips_planner.motion.cell import Cell, read_cell
from strips_planner.pddl.reader import parse_goal
from strips_planner.sim.mujoco.ground_truth import GroundTruth
from strips_planner.sim.mujoco.person import Intervention, Person
from strips_planner.sim.mujoco.physics import Physics
from strips_planner.sim.mujoco.simulator import Engine, Simulator
from strips_planner.sim.mujoco.starts import scramble
from strips_planner.workcell.survey import Survey
from strips_planner.workcell.vocabulary import Vocabulary

DEFAULT_BLOCKS = 5
MAX_DISTURBANCES = 100

_PAUSE = (0.5, 3.0)  # seconds before a random disturbance looks for its moment
_WAIT = 3.0  # and how long, before one of any kind will do


def demo_cell(blocks: int | None = None) -> Cell:
    return read_cell("tower").with_blocks(DEFAULT_BLOCKS if blocks is None else blocks)


def demo_goal(cell: Cell, vocabulary: Vocabulary) -> str:
    """The cell file's, or else a tower of its blocks in order, in the zone that most arms reach."""
    if cell.goal:
        return cell.goal
    if not (cell.blocks and cell.zones):
        raise InputError("for a demo, the cell file needs a 'goal'")
    reached = [fact[2] for fact in Survey(cell, vocabulary).fixed.facts if fact[0] == "reaches"]
    zone, base = max(cell.zones, key=reached.count), list(cell.blocks)[-1]
    stacked = [f"(on {x} {y})" for x, y in itertools.pairwise(cell.blocks)]
    return f"(and {' '.join([*stacked, f'(ontable {base})'])} (in {base} {zone}))"


class SimulatedCell(Simulator):
    """The demo's simulator.

    `disturb` is a number of random disturbances. With None there are two: the person undoes one
    move of the robot, and makes one for it. The person waits until an arm has moved.
    """

    def __init__(
        self, cell: Cell, seed: int = 0, disturb: int | None = None, engine: Engine = Physics
    ) -> None:
        if not 0 <= (disturb or 0) <= MAX_DISTURBANCES:
            raise InputError(f"there can be 0 to {MAX_DISTURBANCES} disturbances, not {disturb}")
        self._chance = chance = random.Random(seed)
        super().__init__(cell, scramble(cell, chance), seed, engine)
        self.goal = demo_goal(cell, self.vocabulary)
        self._formula = parse_goal(self.goal, self.vocabulary.domain, self.vocabulary.objects)
        wanted = [
            each.fact
            for each in conjuncts(self._formula)
            if isinstance(each, Literal) and each.positive
        ]
        self._person = person = Person(cell, self.vocabulary, wanted, chance)
        self.disturbances: list[tuple[float, str]] = []
        """What the person has done, and when."""
        self._random = disturb is not None
        self._pending: list[Intervention] = (
            [person.undo, person.help]
            if disturb is None
            else chance.choices(person.kinds, k=disturb)
        )
        self._due: float | None = None

    def goal_holds(self) -> bool:
        """Whether it is true of the simulator's own poses."""
        return self.state().holds(self._formula)

    def _interfere(self) -> None:
        physics, now = self.physics, self.time
        if self._due is None and physics.driven:
            self._due = now + self._pause()
        if self._due is None or not self._pending:
            return
        truth = GroundTruth(self.cell, physics)
        for index, disturbance in self._options(truth, now - self._due):
            if move := disturbance(truth):
                if move.pose:
                    physics.move(move.part, move.pose)
                else:
                    self.detector.hide(move.part, now + move.seconds)
                self.disturbances.append((now, move.words))
                self._due = now + self._pause()
                del self._pending[index]
                break
        self._person.watch(truth)

    def _pause(self) -> float:
        return self._chance.uniform(*_PAUSE) if self._random else 0.0

    def _options(self, truth: GroundTruth, overdue: float) -> list[tuple[int, Intervention]]:
        if not self._random:
            return list(enumerate(self._pending))
        if not truth.holders and self.goal_holds():  # the last chance
            return [(0, self._person.knock)]
        kinds = (
            [] if overdue < 0 else self._pending[:1] + self._person.kinds[:3] * (overdue > _WAIT)
        )
        return [(0, kind) for kind in kinds]
