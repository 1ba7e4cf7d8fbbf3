"""The goals that an arm has at its controllers, and what the end of each one means."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

from strips_planner.model.world import Ending
from strips_planner.motion.arm import Arm
from strips_planner.motion.commands import Grip, Hold, Trajectory

SUCCESSFUL, INVALID_GOAL = 0, -1
"""Error codes of `FollowJointTrajectory`."""


@dataclass(frozen=True)
class Result:
    """What a controller of either kind says of a goal that it had accepted."""

    error_code: int = SUCCESSFUL
    error_string: str = ""
    stalled: bool = False


class Goals:
    """An arm's open goals. The arm is told of them, and interrupted if someone else ends one.

    A controller has one goal at a time, so each that it accepts replaces the one before. A goal
    that was rejected or lost ends with no result. `names` are those of the two actions.
    """

    def __init__(
        self,
        arm: Arm,
        names: tuple[str, str],
        send: Callable[[str, Trajectory | Grip], None],
        cancel: Callable[[str], None],
    ) -> None:
        self._arm, self._names, self._send, self._cancel = arm, names, send, cancel
        self._tags = map(str, itertools.count())
        self._trajectories: dict[str, bool] = {}  # the open ones in order, and whether canceled
        self._grip = self._latest = ""
        self._aborts_replaced = False  # older controllers cancel a goal that they replace

    @property
    def running(self) -> list[str]:
        """The goals that may take any time, since they are neither replaced nor canceled."""
        canceled = self._trajectories.get(self._latest, True)
        return [self._latest] * (not canceled) + [self._grip] * bool(self._grip)

    def send(self, command: Trajectory | Grip) -> None:
        if isinstance(command, Hold):
            self._cancel_trajectories()  # the controller knows better where the arm is
            return
        tag = next(self._tags)
        if isinstance(command, Trajectory):
            self._latest, self._trajectories[tag] = tag, False
        else:
            self._grip = tag
        self._tell()
        self._send(tag, command)

    def followed(self, tag: str, ending: Ending, result: Result | None) -> None:
        """Take the end of a trajectory's goal. A canceled one has the error code of success."""
        if tag not in self._trajectories:
            return
        canceled, replaced = self._trajectories.pop(tag), tag != self._latest
        code = result.error_code if result else None
        if replaced and ending is Ending.FAILED and code == INVALID_GOAL:
            self._aborts_replaced = expected = True
        elif ending is Ending.CANCELED:
            expected = canceled or (replaced and not self._aborts_replaced)
        else:
            expected = (ending is Ending.SUCCEEDED and code == SUCCESSFUL) or (
                replaced and not result
            )
        if result and not replaced:
            self._trajectories.clear()
        if not expected:
            self._cancel_trajectories()  # one runs on if its successor was rejected
            self._arm.interrupt(_blame(self._names[0], ending, result), holding=True)
        self._tell()

    def gripped(self, tag: str, ending: Ending, result: Result | None) -> None:
        """Take the end of a grip. A good one stalls and aborts; joint states tell what is held."""
        if tag != self._grip:
            return
        self._grip = ""
        if ending is Ending.SUCCEEDED or (ending is Ending.FAILED and result and result.stalled):
            self._arm.witness_grip()
        else:
            self._arm.interrupt(_blame(self._names[1], ending, result))
        self._tell()

    def _cancel_trajectories(self) -> None:
        for tag in [tag for tag, canceled in self._trajectories.items() if not canceled]:
            self._trajectories[tag] = True
            self._cancel(tag)

    def _tell(self) -> None:
        self._arm.note_goals(bool(self._trajectories), bool(self._grip))


def _blame(name: str, ending: Ending, result: Result | None) -> str:
    if result is None:
        return f"'{name}' rejected its goal, or lost it"
    verb = "canceled" if ending is Ending.CANCELED else "aborted"
    reason = result.error_code and (result.error_string or f"error code {result.error_code}")
    return f"'{name}' {verb} its goal" + (f": {reason}" if reason else "")
