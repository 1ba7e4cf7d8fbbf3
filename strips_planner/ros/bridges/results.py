"""Judging how a goal that was sent to someone else's action server ended."""

from collections.abc import Mapping
from typing import Any

from strips_planner.model.world import Ending
from strips_planner.ros.conversions.fields import Field, same


def complaints(result: Any, expect: Mapping[str, object] | None) -> list[str]:
    """What speaks against a result. `expect` gives fields by their paths, and their values."""
    wanted = _conventions(result) if expect is None else expect
    found = {path: Field(type(result), path).read(result) for path in wanted}
    return [
        f"{path} is {value!r}, not {wanted[path]!r}"
        for path, value in found.items()
        if not same(value, wanted[path])
    ]


def stopped_from_outside(ending: Ending, result: Any) -> bool:
    """Whether a goal that we did not cancel was stopped by an operator or by the robot's guards.

    A trajectory controller aborts a goal when the arm does not follow, as in a protective stop.
    """
    if ending is not Ending.FAILED or result is None:
        return ending is Ending.CANCELED
    code: Any = getattr(result, "error_code", None)
    if type(code).__name__ == "MoveItErrorCodes":
        return code.val in (code.CONTROL_FAILED, code.PREEMPTED)
    return type(result).__name__ == "FollowJointTrajectory_Result"


def explanation(result: Any) -> list[str]:
    """The server's own words, under the names that Nav2, ros2_control and MoveIt give them."""
    holders = result, getattr(result, "error_code", None)
    texts = [getattr(h, n, "") for h in holders for n in ("error_msg", "error_string", "message")]
    return [text for text in texts if text and isinstance(text, str)]


def _conventions(result: Any) -> dict[str, object]:
    """The usual fields of success, since many servers say SUCCEEDED of a failed result."""
    wanted: dict[str, object] = {}
    if isinstance(getattr(result, "success", None), bool):
        wanted["success"] = True
    if isinstance(code := getattr(result, "error_code", None), int):
        wanted["error_code"] = 0
    elif type(code).__name__ == "MoveItErrorCodes":
        wanted["error_code.val"] = 1
    return wanted
