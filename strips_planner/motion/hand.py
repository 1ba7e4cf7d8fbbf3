"""An arm's gripper: what it has been told, and how far apart its fingers are."""

from strips_planner.motion.commands import Grip
from strips_planner.motion.robots import Gripper
from strips_planner.perception.tracker import LOOSE

# A grasp asks for so much less than the part's width. A Franka Hand allows 5 mm by default.
_SQUEEZE = 0.0045


class Hand:
    """A parallel gripper. The owner keeps `gap` up to date, and sends the `commands`."""

    def __init__(self, arm: str, gripper: Gripper) -> None:
        self._arm, self._gripper = arm, gripper
        self.gap = 0.0
        self.commands: list[Grip] = []
        self._asked = 0.0  # the gap of a grasp that the fingers should stall short of

    @property
    def is_open(self) -> bool:
        return self.gap > self._gripper.span - LOOSE

    @property
    def is_shut(self) -> bool:
        return self.gap < LOOSE

    def has_let_go(self, width: float) -> bool:
        return self.is_open or self.gap > (width + self._gripper.span) / 2

    def open(self) -> None:
        self._asked = 0.0
        self._send(self._gripper.span)

    def grasp(self, width: float) -> None:
        self._asked = max(width - _SQUEEZE, 0.0)
        self._send(self._asked)

    def follow_up(self, lost: bool = False) -> None:
        """Shut the fingers if they have got to where a part should have stopped them.

        Either it is thinner than it was said to be, or it has gone, and this shows which. If it is
        `lost`, they need only be on their way there: the step ends, so this is the last chance.
        """
        if self._asked and self.gap < self._asked + _SQUEEZE * (0.75 if lost else 0.25):
            self.grasp(0.0)

    def _send(self, gap: float) -> None:
        self.commands.append(Grip(self._arm, self._gripper.position(gap), self._gripper.effort))
