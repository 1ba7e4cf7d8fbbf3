"""What has gone wrong with steps, and what is learned from it."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass

from strips_planner.execution.attempt import Attempt
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.patterns import ANY, generalization, matches
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Call, Fact, show
from strips_planner.model.step import Step
from strips_planner.model.world import Retry

_BANS_TO_SUSPECT = 2  # 1 would give up an arm for one bad step; more would try a broken one longer
_LONGEST_DELAY = 16  # times the first: more spares a performer, and is later to see it recover


@dataclass
class _Streak:
    """A call's failures since its last success."""

    since: float
    next_try: float = 0.0
    delay: float = 0.0
    tries: int = 0
    faults: int = 0
    """The tries that its performer did not merely put off."""
    reason: str = ""


@dataclass(frozen=True)
class _Ban:
    """A call or a pattern that plans must do without, for as long as one of `goals` lasts."""

    reason: str
    performer: str
    aim: Fact | None
    goals: frozenset[str]


class FailureHistory:
    """The failures under the current goals. A step that keeps failing is banned.

    Two banned steps with one aim, such as drives to one place, ban all that share what they share.
    With other aims, what they share is only a suspect. So is a performer with two bans in a row.
    """

    def __init__(self, settings: MonitorSettings, out: Outbox) -> None:
        self.version = 0
        """It changes whenever what is banned or spent does."""
        self._settings = settings
        self._out = out
        self._performers = {each.argument for each in settings.performers}
        self._goals: frozenset[str] = frozenset()
        self._bans: dict[Call, _Ban] = {}
        self._spent: dict[Call, frozenset[str]] = {}
        self._streaks: dict[Call, _Streak] = {}
        self._suspect_patterns: set[Call] = set()
        self._bans_in_a_row: Counter[str] = Counter()

    @property
    def banned(self) -> dict[Call, str]:
        """The calls and patterns, each with the reason."""
        return {pattern: ban.reason for pattern, ban in self._bans.items()}

    @property
    def spent(self) -> Set[Call]:
        """The steps that were started and are not repeatable."""
        return self._spent.keys()

    def suspects(self) -> frozenset[str | Call]:
        """The performers and the patterns that a plan should do without if it can."""
        names = [name for name, bans in self._bans_in_a_row.items() if bans >= _BANS_TO_SUSPECT]
        return frozenset(
            [*(names if self._settings.performers[1:] else ()), *self._suspect_patterns]
        )

    def has_failed(self, call: Call) -> bool:
        return call in self._streaks

    def delay(self, call: Call) -> str:
        """Why a call must not be tried again yet."""
        streak = self._streaks.get(call)
        if streak is None or self._out.reached(streak.next_try):
            return ""
        return f"it is tried again after {streak.delay:g} s: {streak.reason}"

    def pursue(self, goals: frozenset[str]) -> None:
        """Note which goals there are, and forget what was learned under none of them."""
        self._goals = goals
        lifted = [pattern for pattern, ban in self._bans.items() if not ban.goals & goals]
        for pattern in lifted:
            self._bans_in_a_row.pop(self._bans.pop(pattern).performer, None)
            self._streaks.pop(pattern, None)
            self._clear(pattern)
        self._spent = {call: owners for call, owners in self._spent.items() if owners & goals}
        forgotten = self._out.now.robot - self._settings.max_wait
        self._streaks = {c: each for c, each in self._streaks.items() if each.next_try >= forgotten}
        self.version += 1

    def start(self, call: Call) -> None:
        if call[0] in self._settings.not_repeatable:
            self._spent[call] = self._goals

    def record(self, attempt: Attempt) -> None:
        call, outcome = attempt.step.call, attempt.outcome
        if outcome and outcome.refused and self._spent.pop(call, None) is not None:
            self.version += 1
        if not attempt.failure:
            self._streaks.pop(call, None)
            self._clear(call)
            del self._bans_in_a_row[attempt.performer]
        elif outcome and not attempt.blameless:
            streak = self._streaks.setdefault(call, _Streak(outcome.stamp))
            delay = self._settings.delay(call) * min(2**streak.tries, _LONGEST_DELAY)
            streak.delay = max(delay, outcome.retry_after)
            streak.next_try = outcome.stamp + streak.delay
            streak.tries += 1
            streak.faults += outcome.retry is not Retry.LATER
            streak.reason = attempt.failure
            if verdict := self._verdict(attempt.step, streak, outcome.retry):
                self._ban(attempt, f"{show(call)} {verdict}: {attempt.failure}")

    def _verdict(self, step: Step, streak: _Streak, retry: Retry) -> str:
        """Why not to try again. A step that is like two that are banned is repeated only once."""
        if retry is Retry.NEVER:
            return "can never be done"
        if retry is Retry.LATER:
            waited = self._out.now.robot - streak.since
            return f"was put off for {waited:.0f} s" if waited >= self._settings.max_wait else ""
        repeats = self._settings.repeats(step.call)
        known = [*self._suspect_patterns, *(each for each in self._bans if ANY in each)]
        is_suspect = any(_shared(each, step.call) for each in known)
        if streak.faults <= (min(repeats, 1) if is_suspect else repeats):
            return ""
        return "failed once" if streak.faults == 1 else f"failed {streak.faults} times"

    def _ban(self, attempt: Attempt, reason: str) -> None:
        call, aim = attempt.step.call, self._aim(attempt.step)
        alike = self._alike(attempt.step)
        others = [each for each in self._bans if each not in alike and _shared(each, call)]
        self._suspect_patterns.update(generalization(each, call) for each in others)
        self._bans[call] = _Ban(reason, attempt.performer, aim, self._goals)
        self._bans_in_a_row[attempt.performer] += 1
        self.version += 1
        for other in alike:
            pattern = generalization(other, call)
            if self._anyone(other) != self._anyone(call) and not matches(other, call):
                lesson = f"every {show(pattern)} that was tried has failed, last {reason}"
                self._bans[pattern] = _Ban(lesson, attempt.performer, aim, self._goals)

    def _clear(self, call: Call) -> None:
        self._suspect_patterns = {p for p in self._suspect_patterns if not matches(p, call)}

    def _alike(self, step: Step) -> list[Call]:
        """What is banned of the same action, with the same aim."""
        aim, name = self._aim(step), step.call[0]
        return [c for c, ban in self._bans.items() if aim and ban.aim == aim and c[0] == name]

    def _aim(self, step: Step) -> Fact | None:
        """What a step is for, whoever does it: of the facts that it adds, the most specific."""
        added = [fact for fact, true in step.effects if true and fact not in step.resources]
        aim = self._anyone(max(sorted(added), key=len, default=()))
        return aim if set(aim[1:]) - {ANY} else None

    def _anyone(self, words: Call) -> Call:
        return tuple(ANY if word in self._performers else word for word in words)


def _shared(first: Call, second: Call) -> bool:
    """Whether two calls are of one action, and have an object in the same place."""
    return first[0] == second[0] and bool(set(generalization(first, second)[1:]) - {ANY})
