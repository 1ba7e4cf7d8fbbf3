"""Sending steps to performers, and following each until it has settled."""

from strips_planner.execution.attempt import Assignment, Attempt
from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.belief_updates import EARLIER
from strips_planner.execution.effects import supposing, whole_effects
from strips_planner.execution.envelopes import encloses, opening
from strips_planner.execution.events import EventKind
from strips_planner.execution.findings import believe
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.projection import Projection
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.execution.watchdog import Watchdog
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.state import State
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
        self.projection = Projection(beliefs)
        self._beliefs = beliefs
        self._settings = settings
        self._out = out
        self._occupied: set[str] = set()  # by steps that an earlier monitor sent
        self._preparing: set[str] = set()
        self._inherited: dict[str, Heartbeat] = {}  # such steps that succeeded, and who said so

    def hear(self, heartbeat: Heartbeat) -> None:
        name, running = heartbeat.performer, heartbeat.running
        if name not in self.watchdogs:
            return
        self.watchdogs[name].hear()
        self._occupied.discard(name)
        (self._preparing.add if heartbeat.preparing else self._preparing.discard)(name)
        self._beliefs.updates.listed(name, heartbeat.finished)
        if all(watchdog.heard for watchdog in self.watchdogs.values()):
            self._beliefs.updates.listed(EARLIER, ())
        for tag in heartbeat.finished:
            if not self._out.issued(tag):
                self._inherited[tag] = heartbeat
            elif tag in self.attempts:
                bare = StepOutcome(tag, Ending.SUCCEEDED, self._out.now.robot)
                self.end(heartbeat.outcomes.get(tag, bare))
        for tag, message in heartbeat.interrupted.items():
            self.end(StepOutcome(tag, Ending.INTERRUPTED, self._out.now.robot, message))
        if not all(map(self._out.issued, running or ())):
            self._occupied.add(name)
        for attempt in self.attempts.values():
            if attempt.performer == name:
                attempt.listed(running is None or attempt.tag in running)

    def end(self, outcome: StepOutcome) -> None:
        attempt = self.attempts.get(outcome.attempt)
        if attempt and attempt.running:
            attempt.end(outcome)
            if attempt.outcome and attempt.outcome.ending is Ending.INTERRUPTED:
                cause = outcome.message and f": {outcome.message}"
                self.interruption = f"{attempt.step} was stopped from outside{cause}"

    def hold(self, tag: str, reason: str) -> None:
        """Note what a running step's performer waits for."""
        if (attempt := self.attempts.get(tag)) and attempt.running:
            attempt.waiting = reason and f"waiting for {reason}"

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
                attempt.supervise(self.present(attempt))
            elif attempt.settle(self.present(attempt)):
                settled.append(self.attempts.pop(attempt.tag))
        return settled

    def present(self, but: Attempt | None = None) -> State:
        """The world state, with the believed effects of the starts of steps that others lie in."""
        state, sensed = self._beliefs.state(), self._beliefs.sensed
        for attempt in self.attempts.values():
            if attempt.is_open and attempt.confirmed and attempt is not but:
                literals = [each for each in attempt.early.literals if each.fact[0] not in sensed]
                updates = [each for each in attempt.early.updates if each.term[0] not in sensed]
                state = supposing(state, literals, updates)
        return state

    def absent(self) -> set[str]:
        """The performers that a new plan cannot count on."""
        return {name for name, each in self.watchdogs.items() if each.away}.union(self.given_up())

    def given_up(self) -> dict[str, str]:
        """The performers that are no longer waited for, each with the reason."""
        reasons = {name: each.complaint for name, each in self.watchdogs.items() if each.given_up}
        for attempt in self.attempts.values():
            if attempt.unstoppable:
                name = attempt.performer
                reasons[name] = f"performer '{name}' does not stop {attempt.step}"
        return reasons

    def is_preparing(self) -> bool:
        """Whether a performer may be moving for a step that it has not been sent."""
        return any(self.watchdogs[name].alive for name in self._preparing)

    def running(self) -> list[Attempt]:
        return [each for each in self.attempts.values() if each.running]

    def stuck(self) -> list[Attempt]:
        """The attempts of performers that are given up. They may be running for all we know."""
        given_up = self.given_up() if self.attempts else {}
        return [each for each in self.running() if each.performer in given_up]

    def awaited(self) -> list[Attempt]:
        """The others, which are expected to settle."""
        stuck = self.stuck()
        return [each for each in self.attempts.values() if each not in stuck]

    def unaccounted(self) -> str:
        """A complaint about a performer that may be moving on another monitor's orders."""
        for name, watchdog in self.watchdogs.items():
            if not watchdog.lost and not watchdog.heard:
                return watchdog.complaint
            if not watchdog.lost and name in self._occupied:
                return f"performer '{name}' is running a step that this monitor did not send"
        return ""

    def is_full(self) -> bool:
        """Whether no performer can be given another step."""
        busy, settings = {each.performer for each in self.attempts.values()}, self._settings
        free = (each.concurrent or each.name not in busy for each in settings.performers)
        alone = settings.serial and not any(each.is_open for each in self.attempts.values())
        return bool(busy) and (alone or not any(free))

    def obstacle(self, step: Step, performer: Performer, outer: list[Attempt]) -> Attempt | None:
        """An attempt that has to settle before this step starts. Its plan lets it into `outer`."""
        for attempt in self.attempts.values():
            busy = attempt.performer == performer.name and not performer.concurrent
            twin = attempt.step.call == step.call
            clash = twin if attempt in outer else attempt.interferes(opening(step))
            inside = attempt in outer and encloses(attempt.step, step)
            if busy or clash or (self._settings.serial and not inside):
                return attempt
        return None

    def start(self, assignment: Assignment) -> Attempt:
        attempt = Attempt(assignment, self.present(), self._beliefs, self._settings, self._out)
        for outer in self.attempts.values():
            if outer.is_open and encloses(outer.step, attempt.step):
                outer.inner.append(attempt)
        self.projection.start(attempt, self.awaited())
        self.attempts[attempt.tag] = attempt
        return attempt

    def _credit(self, tag: str, heartbeat: Heartbeat) -> None:
        """Believe the effects of an earlier monitor's step, unless that monitor lived to do so."""
        beliefs, call = self._beliefs, heartbeat.finished[tag]
        if tag in beliefs.updates.credited:
            return
        state = beliefs.state()
        try:
            instance = GroundAction(state.universe, call)
            duration = heartbeat.durations.get(tag) or instance.duration(state.values)
        except InvalidPlan:
            return
        effects = whole_effects(instance, state, duration)
        believe(beliefs, tag, call, effects, heartbeat.outcomes.get(tag))
        if tag in beliefs.updates.credited:
            beliefs.updates.set_in_doubt(call, False)
            self._out.report(EventKind.RECOVERED, "it finished while no monitor ran", step=call)
