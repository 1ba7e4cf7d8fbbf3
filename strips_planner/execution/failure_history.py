"""What has gone wrong for one goal, and so what its plans must do without."""

from collections import Counter

from strips_planner.execution.attempt import Attempt
from strips_planner.execution.belief_state import Fault
from strips_planner.execution.events import ResultCode
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Call, show

_BANS_TO_SUSPECT = 2  # 1 would give up an arm for one bad step; more would try a broken one longer


class FailureHistory:
    """One goal's failures. A step that keeps failing is banned, and its performer suspected."""

    def __init__(self, settings: MonitorSettings) -> None:
        self.banned: dict[Call, str] = {}
        """Each with the reason."""
        self.spent: set[Call] = set()
        """The steps that were started and are not repeatable."""
        self.in_doubt: dict[Call, str] = {}
        """The steps that would repeat one whose outcome is in doubt, each with the reason."""
        self._settings = settings
        self._failures: Counter[Call] = Counter()  # in a row, across plans
        self._bans: Counter[str] = Counter()  # since each performer's last success

    def has_failed(self, call: Call) -> bool:
        return call in self._failures

    def suspects(self) -> set[str]:
        return {name for name, bans in self._bans.items() if bans >= _BANS_TO_SUSPECT}

    def start(self, call: Call) -> None:
        if call[0] in self._settings.not_repeatable:
            self.spent.add(call)

    def record(self, attempt: Attempt) -> None:
        call = attempt.step.call
        if not attempt.failure:
            del self._failures[call], self._bans[attempt.performer]
            return
        self._failures[call] += 1
        if (count := self._failures[call]) > self._settings.max_repeats:
            times = "once" if count == 1 else f"{count} times"
            self.banned[call] = f"{show(call)} failed {times}: {attempt.failure}"
            self._bans[attempt.performer] += 1

    def excluded(self) -> dict[Call, Fault]:
        """The calls that a new plan must not use, each with the reason."""
        failed = {call: not_repeatable(call) for call in sorted(self.spent)} | self.banned
        return {call: Fault(ResultCode.STEP_FAILED, reason) for call, reason in failed.items()} | {
            call: Fault(ResultCode.STEP_IN_DOUBT, reason) for call, reason in self.in_doubt.items()
        }


def not_repeatable(call: Call) -> str:
    return f"{show(call)} is not repeatable"
