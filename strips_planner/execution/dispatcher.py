"""Sending steps to performers, and following each until it has settled."""

from strips_planner.execution.attempt import Attempt
from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.events import EventKind
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.execution.watchdog import Watchdog
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Call
from strips_planner.model.step import Step
from strips_planner.model.transition import GroundAction
from strips_planner.model.world import Ending, Heartbeat, StepOutcome


class Dispatcher:
    """The performers and their attempts, which outlive their plans and their goals."""

    def __init__(self, beliefs: BeliefState, settings: MonitorSettings, out: Outbox) -> None:
        self.attempts: dict[str, Attempt] = {}
        self.watchdogs = {
            each.name: Watchdog(f"performer '{each.name}'", settings, out, each.name)
            for each in settings.performers
        }
        self.interruption = ""
        """Tells of a step that someone else has stopped, until the monitor has acted on it."""
        self._beliefs = beliefs
        self._settings = settings
        self._out = out
        self._occupied: set[str] = set()  # by steps that an earlier monitor sent
        self._inherited: dict[str, Call] = {}  # such steps that succeeded

    def hear(self, heartbeat: Heartbeat) -> None:
        name, running = heartbeat.performer, heartbeat.running
        if name not in self.watchdogs:
            return
        self.watchdogs[name].hear()
        self._occupied.discard(name)
        for tag, call in heartbeat.finished.items():
            if self._out.issued(tag):
                self.end(StepOutcome(tag, Ending.SUCCEEDED, self._out.now.robot))
            else:
                self._inherited[tag] = call
        for tag, message in heartbeat.interrupted.items():
            self.end(StepOutcome(tag, Ending.INTERRUPTED, self._out.now.robot, message))
        if running is not None:
            if not all(map(self._out.issued, running)):
                self._occupied.add(name)
            for attempt in self.attempts.values():
                if attempt.performer == name:
                    attempt.listed(attempt.tag in running)

    def end(self, outcome: StepOutcome) -> None:
        attempt = self.attempts.get(outcome.attempt)
        if attempt and attempt.running:
            attempt.end(outcome)
            if attempt.ending is Ending.INTERRUPTED:
                cause = outcome.message and f": {outcome.message}"
                self.interruption = f"{attempt.step} was stopped from outside{cause}"

    def review(self) -> list[Attempt]:
        """Supervise the running attempts, and hand over those that have settled."""
        for watchdog in self.watchdogs.values():
            watchdog.review()
        while self._inherited and not self._beliefs.doubt():
            tag = next(iter(self._inherited))
            self._credit(tag, self._inherited.pop(tag))
        settled = []
        for attempt in list(self.attempts.values()):
            watchdog = self.watchdogs[attempt.performer]
            if watchdog.lost:
                attempt.cut_off(watchdog.complaint)
            if attempt.running:
                attempt.supervise()
            elif attempt.settle():
                settled.append(self.attempts.pop(attempt.tag))
        return settled

    def given_up(self) -> dict[str, str]:
        """The performers that are no longer waited for, each with the reason."""
        reasons = {name: each.complaint for name, each in self.watchdogs.items() if each.given_up}
        for attempt in self.attempts.values():
            if attempt.unstoppable:
                name = attempt.performer
                reasons[name] = f"performer '{name}' does not stop {attempt.step}"
        return reasons

    def running(self) -> list[Attempt]:
        return [each for each in self.attempts.values() if each.running]

    def awaited(self) -> list[Attempt]:
        """The attempts that are expected to settle. The others may be running for all we know."""
        given_up = self.given_up()
        attempts = self.attempts.values()
        return [each for each in attempts if not (each.running and each.performer in given_up)]

    def unaccounted(self) -> str:
        """A complaint about a performer that may be moving on another monitor's orders."""
        for name, watchdog in self.watchdogs.items():
            if not watchdog.lost and not watchdog.heard:
                return watchdog.complaint
            if not watchdog.lost and name in self._occupied:
                return f"performer '{name}' is running a step that this monitor did not send"
        return ""

    def obstacle(self, step: Step, performer: Performer) -> Attempt | None:
        """An attempt that has to settle before this step starts."""
        for attempt in self.attempts.values():
            busy = attempt.performer == performer.name and not performer.concurrent
            if busy or self._settings.serial or attempt.interferes(step):
                return attempt
        return None

    def can_start(self, step: Step, performer: Performer) -> bool:
        return self.watchdogs[performer.name].alive and not self.obstacle(step, performer)

    def start(self, step: Step, index: int, performer: str) -> Attempt:
        attempt = Attempt(step, index, performer, self._beliefs, self._settings, self._out)
        self.attempts[attempt.tag] = attempt
        return attempt

    def _credit(self, tag: str, call: Call) -> None:
        """Believe the effects of an earlier monitor's step, unless that monitor lived to do so."""
        beliefs = self._beliefs
        if tag in beliefs.updates.credited:
            return
        state = beliefs.state()
        try:
            instance = GroundAction(state.universe, call)
        except InvalidPlan:
            return
        effects = instance.final_effects(state, state.after(instance.early_effects(state)))
        believed = [effect for effect in effects if effect.fact[0] not in beliefs.sensed]
        if believed or call in beliefs.world.in_doubt:
            beliefs.updates.believe(tag, believed)
            beliefs.updates.set_in_doubt(call, False)
            self._out.report(EventKind.RECOVERED, "it finished while no monitor ran", step=call)
