"""The steps that must not be taken, and why: one account for the planner and the dispatcher."""

from collections.abc import Iterable, Set

from strips_planner.execution.belief_state import BeliefState, Fault
from strips_planner.execution.dispatcher import Dispatcher
from strips_planner.execution.events import ResultCode
from strips_planner.execution.failure_history import FailureHistory
from strips_planner.execution.in_doubt import StepsInDoubt, cut_short
from strips_planner.execution.messages import Avoid
from strips_planner.execution.outbox import Abort, Outbox
from strips_planner.execution.patterns import matches
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Call, Literal, show
from strips_planner.model.step import Step


class Exclusions:
    """What failures, doubts and lost performers rule out for the current goals."""

    def __init__(
        self, beliefs: BeliefState, dispatcher: Dispatcher, settings: MonitorSettings, out: Outbox
    ) -> None:
        self.failures = FailureHistory(settings, out)
        self.in_doubt = StepsInDoubt(beliefs, dispatcher, settings)
        self._beliefs = beliefs
        self._dispatcher = dispatcher
        self._settings = settings
        # Which calls clash with a step in doubt or a stuck one only shows when a plan has them.
        self._clashes: dict[Call, tuple[Call, Fault]] = {}

    def key(self) -> object:
        """A value that stays equal for as long as `forbids` gives the same answers."""
        doubts, given_up = tuple(self.in_doubt.changes()), self._dispatcher.given_up()
        return self.failures.version, doubts, given_up, self._beliefs.world.gone

    def forbids(self, step: Step, supplies: Iterable[Literal], started: bool) -> Fault | None:
        """Why a step of the current plan must not be taken."""
        call = step.call
        if gone := self._beliefs.world.gone.intersection(call[1:]):
            return Fault(ResultCode.OBJECT_GONE, has_gone(gone))
        if started and call in self.failures.spent:
            return _not_repeatable(call)
        once = call[0] in self._settings.not_repeatable
        if once and (repeat := self.in_doubt.repeated_by(step, supplies)):
            earlier = repeat.earlier
            doubt = Fault(ResultCode.STEP_IN_DOUBT, cut_short(earlier))
            fault = _not_repeatable(earlier) if earlier in self.failures.spent else doubt
            self._clashes[repeat.pattern] = earlier, fault
            return fault
        for attempt in self._dispatcher.stuck():
            if attempt.interferes(step):
                self._clashes[call] = attempt.step.call, self._lost(attempt.performer)
                return self._clashes[call][1]
        return self._ruled_out(call, self._dispatcher.given_up())

    def require_room(self, outer: Step, inner: Iterable[Step]) -> None:
        """Raise `Abort` if the settings do not let these steps run inside that one."""
        settings = self._settings
        performer = settings.performer(outer.call)
        for step in inner:
            if (
                performer
                and not performer.concurrent
                and settings.performer(step.call) is performer
            ):
                message = f"no performer can run {step} inside {outer}"
                raise Abort(
                    ResultCode.PERFORMER_LOST,
                    f"{message}, since their performer is not 'concurrent'",
                    step.id,
                )

    def require_progress(self) -> None:
        """Raise `Abort` if no step can ever start: one at a time, and one may be running."""
        if self._settings.serial and (stuck := self._dispatcher.stuck()):
            raise Abort(*self._lost(stuck[0].performer))

    def avoid(self, spared: Set[str | Call] = frozenset()) -> Avoid | None:
        """What a new plan must do without, if it is also to spare these performers and patterns."""
        unsettled = self._beliefs.world.in_doubt | {a.step.call for a in self._dispatcher.stuck()}
        self._clashes = {c: clash for c, clash in self._clashes.items() if clash[0] in unsettled}
        calls = frozenset([*self.failures.banned, *self.failures.spent, *self._clashes])
        calls |= {each for each in spared if isinstance(each, tuple)}
        absent = self._dispatcher.absent() | {each for each in spared if isinstance(each, str)}
        roster = self._settings.performers
        if not absent and any(not (each.actions or each.argument) for each in roster):
            return Avoid(calls) if calls else None
        return Avoid(calls, roster=roster, absent=frozenset(absent))

    def reasons(self, calls: Iterable[Call]) -> list[Fault]:
        """Why `avoid` has those of these calls that it has, the most lasting reason first."""
        faults = {self._avoided(call): None for call in calls}
        return sorted(filter(None, faults), key=lambda fault: fault.code)

    def _avoided(self, call: Call) -> Fault | None:
        if call in self.failures.spent:
            return _not_repeatable(call)
        for pattern, (_, fault) in self._clashes.items():
            if matches(pattern, call):
                return fault
        return self._ruled_out(call, self._dispatcher.absent())

    def _ruled_out(self, call: Call, absent: Iterable[str]) -> Fault | None:
        for pattern, reason in reversed(self.failures.banned.items()):
            if matches(pattern, call):
                return Fault(ResultCode.STEP_FAILED, reason)
        performer = self._settings.performer(call)
        if performer is None:
            return Fault(ResultCode.PERFORMER_LOST, f"no performer serves {show(call)}")
        return self._lost(performer.name) if performer.name in absent else None

    def _lost(self, name: str) -> Fault:
        dispatcher = self._dispatcher
        reason = dispatcher.given_up().get(name) or dispatcher.watchdogs[name].complaint
        stuck = [
            f", and {a.step} may be running" for a in dispatcher.stuck() if a.performer == name
        ]
        return Fault(ResultCode.PERFORMER_LOST, reason + "".join(stuck))


def has_gone(objects: Iterable[str]) -> str:
    return f"object '{min(objects)}' has gone"


def _not_repeatable(call: Call) -> Fault:
    return Fault(ResultCode.STEP_FAILED, f"{show(call)} is not repeatable")
