"""One try at a step, from its dispatch until the world state shows what came of it."""

import math
from dataclasses import replace
from typing import NamedTuple

from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.effects import Effects, EffectTracker
from strips_planner.execution.events import EventKind
from strips_planner.execution.findings import believe
from strips_planner.execution.guard import Guard
from strips_planner.execution.messages import StopStep
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.status import StepStatus
from strips_planner.model.facts import Fact, Literal, show
from strips_planner.model.numbers import TOLERANCE, Update, updated
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.model.transition import GroundAction
from strips_planner.model.world import Ending, StepCommand, StepOutcome

_PAST = 1e-6  # seconds after its deadline at which a step is late, and not just on time
_REPORTS = {
    Ending.SUCCEEDED: EventKind.FINISHED,
    Ending.FAILED: EventKind.FAILED,
    Ending.CANCELED: EventKind.STOPPED,
    Ending.INTERRUPTED: EventKind.FAILED,
}


class Assignment(NamedTuple):
    """A step, who is to do it, for which goal, and by what robot time it must have ended."""

    step: Step
    performer: str
    goal_id: str = ""
    deadline: float = math.inf


class Attempt:
    """A dispatched step. It runs until its outcome arrives, and settles once that is observed.

    One that is not repeatable is sent only when the world model has it on record as in doubt, so
    that no crash can hide it from the next monitor.
    """

    def __init__(
        self,
        assignment: Assignment,
        state: State,
        beliefs: BeliefState,
        settings: MonitorSettings,
        out: Outbox,
    ) -> None:
        self.tag = out.tag()
        self.step, self.performer, self.goal_id, self._deadline = assignment
        self.index: int | None = None
        """Its step's place in the plan that was adopted last."""
        self.started = out.now.robot
        self.outcome: StepOutcome | None = None
        self.failure = ""
        """Why it did not do its work; empty if it did."""
        self.blameless = False
        """Whether it was stopped for no fault of its own."""
        self.confirmed = False
        """Whether its performer has said that it runs."""
        self.inner: list[Attempt] = []
        """The attempts that rely on it while it runs."""
        self.waiting = ""
        """What holds it up: by its performer's word while it runs, and then by perception's."""
        self.blamed: Literal | None = None
        """The false literal for which it was stopped, or was found not to have worked."""
        self._beliefs = beliefs
        self._settings = settings
        self._out = out
        instance = GroundAction(state.universe, self.step.call)
        self._guard = Guard(instance, self.step, beliefs, state)
        self._effects = EffectTracker(instance, self.step, beliefs, state)
        self.unseen = set(self._effects.early.literals)
        """The effects of its start that the world state has not shown yet."""
        self._before = state
        self._stop_asked = self._denied = math.inf
        self._stop_sent = -math.inf
        self._repeatable = self.step.call[0] not in settings.not_repeatable
        self._sent = False
        if self._repeatable:
            self._send()
        else:
            beliefs.updates.set_in_doubt(self.step.call, True)

    @property
    def running(self) -> bool:
        return self.outcome is None

    @property
    def is_open(self) -> bool:
        """Whether it is a split step that is running well, so that others may lie inside it."""
        return self.step.split and self.running and not self.failure

    @property
    def unstoppable(self) -> bool:
        return self.running and self._out.now.robot - self._stop_asked > self._settings.patience

    @property
    def early(self) -> Effects:
        return self._effects.early

    @property
    def updates(self) -> tuple[Update, ...]:
        return self._effects.updates

    def status(self) -> StepStatus:
        """Its state, with what it waits for other than its own end."""
        if self.running:
            waiting = f"to stop: {self.failure}" if self.failure else self.waiting
        else:
            waiting = self.waiting or "an observation of its effects"
        return StepStatus(self.step.call, self.performer, self.goal_id, self.running, waiting)

    def shortcoming(self) -> str:
        """Why it has to be repeated, once it has settled with a failure."""
        if self.outcome and self.outcome.ending is Ending.SUCCEEDED:
            return "its effect was not observed" if self.blamed else self.failure
        ending = _REPORTS[self.outcome.ending] if self.outcome else EventKind.STOPPED
        return f"the last try {ending}" + f": {self.failure}" * (self.failure != ending)

    def interferes(self, other: Step) -> bool:
        """Whether `other` must wait: it relies on a fact in flux, or the two could clash."""
        step = self.step
        if self.failure and not _written(step).isdisjoint(_written(other)):
            return True  # it may yet do the very thing that `other` is meant to do instead
        return step.call == other.call or bool(step.interference(other))

    def stop(self, reason: str, fact: Literal | None = None, blameless: bool = True) -> None:
        """Ask it to stop, after the steps inside it."""
        if self.running and self._stop_asked == math.inf:
            self._stop_asked = self._out.now.robot
            self.failure, self.blamed, self.blameless = reason, fact, blameless
            self._stop_inner("is being stopped")
            self._report(EventKind.STOPPING, reason, fact)
            if self._sent:
                self._send_stop()
            else:
                self.end(StepOutcome(self.tag, Ending.CANCELED, self.started, refused=True))

    def cut_off(self, reason: str) -> None:
        """Stop it, since its performer is lost. Its time to stop runs from when that is back."""
        self.stop(reason, blameless=False)
        self._stop_asked = self._out.now.robot

    def end(self, outcome: StepOutcome) -> None:
        if not self.running:
            return
        ending, message = outcome.ending, outcome.message
        if ending is Ending.CANCELED and self._stop_asked == math.inf:
            ending, message = Ending.INTERRUPTED, message or "someone else canceled it"
        stamp = min(max(outcome.stamp, self.started), self._out.now.robot)
        self.outcome, self.waiting = replace(outcome, ending=ending, stamp=stamp), ""
        self.failure = "" if ending is Ending.SUCCEEDED else self.failure or message or ending.value
        self._report(_REPORTS[ending], message)
        if not self._repeatable and outcome.refused:
            self._beliefs.updates.set_in_doubt(self.step.call, False)

    def listed(self, listed: bool) -> None:
        """Note a heartbeat. One may cross a command or an outcome, so a denial has to last."""
        now = self._out.now
        self._denied = math.inf if listed or not self._sent else min(self._denied, now.steady)
        if now.steady - self._denied > self._settings.liveness_timeout:
            message = f"performer '{self.performer}' is not running it, and gave no outcome"
            self.end(StepOutcome(self.tag, Ending.FAILED, now.robot, message))
        if listed and self._sent and self.is_open and not self.confirmed:
            self.confirmed = True
            self._believe_assignments()

    def supervise(self, state: State) -> None:
        """Stop a running step that is late, or whose `over all` condition is broken or stale."""
        self._effects.observe(state)
        if self.step.split:
            self.unseen = {each for each in self.unseen if not self._beliefs.holds(each)}
        limit = self.step.duration + self._settings.timeout(self.step.call)
        if self._stop_asked < math.inf:
            self._send_stop()
        elif self._out.reached(self.started + limit):
            self.stop(f"it has not ended after {limit:g} s", blameless=False)
        elif violation := self._guard.violation(state):
            self.stop(*violation)
        elif self._out.reached(self._deadline + _PAST):
            self.stop("it has not ended by its deadline")
        elif not self._sent and not self._beliefs.doubt():
            self._send()

    def settle(self, state: State) -> bool:
        """Whether the world state now tells what the ended step did. If so, update the beliefs."""
        beliefs, outcome = self._beliefs, self.outcome
        if outcome is None:
            return False
        self._stop_inner("has ended")
        ended = min(outcome.stamp, self._out.now.robot)  # the clock may have been reset
        self.outcome = replace(outcome, stamp=ended) if ended < outcome.stamp else outcome
        self._effects.observe(state)
        effects, watched = self._effects.effects(ended), beliefs.sensed - beliefs.retired()
        sensed = {each for each in effects.literals if each.fact[0] in watched}
        missing = sorted(effect for effect in sensed if not beliefs.holds(effect))
        terms = [each.term for each in effects.updates if each.term[0] in watched]
        unmoved = self._unmoved(effects, terms)
        wait = self._settings.settle_time if missing or unmoved else 0.0
        if beliefs.observed() < ended + wait + self._wait_for_sight(missing, ended) - TOLERANCE:
            return False
        if beliefs.measured(terms) < ended and not beliefs.stale_terms(terms):
            return False
        if outcome.ending is Ending.SUCCEEDED:
            self._credit(effects, sensed, missing, unmoved)
        else:
            self._believe(Effects())
        return True

    def _unmoved(self, effects: Effects, terms: list[Fact]) -> Fact | None:
        """A sensed number that is just as it was, if the step did nothing but change numbers.

        Any other step may well use less than a gauge can show.
        """
        before, now = self._before, self._beliefs.world.values
        if not terms or not all(map(before.holds, effects.literals)):
            return None
        expected = updated(effects.updates, before.values)
        moving = [term for term in terms if expected[term] != before.values.get(term)]
        still = all(now.get(term) == before.values.get(term) for term in moving)
        return moving[0] if moving and still else None

    def _wait_for_sight(self, missing: list[Literal], ended: float) -> float:
        """The further wait for effects on objects that are out of sight, and so are unknown."""
        hidden = self._beliefs.world.unseen.intersection(n for e in missing for n in e.fact[1:])
        settings, told, self.waiting = self._settings, self.waiting, ""
        if not hidden:
            return 0.0
        if self._out.now.robot - ended >= settings.settle_time:
            self.waiting = f"'{min(hidden)}' is out of sight"
            if self.waiting != told:
                self._report(EventKind.WAITING, self.waiting)
        return settings.patience if self.failure else max(settings.patience, settings.max_wait)

    def _credit(
        self, effects: Effects, sensed: set[Literal], missing: list[Literal], unmoved: Fact | None
    ) -> None:
        news = {effect for effect in sensed if not self._before.holds(effect)}
        in_vain = unmoved or (news and news.issubset(missing))
        self._believe(Effects() if in_vain else effects)
        if missing:
            fact = max(missing, key=lambda effect: (effect.positive, len(effect.fact)))
            self.failure, self.blamed = f"its effect {fact} was not observed", fact
            self._report(EventKind.UNCONFIRMED, fact=fact)
        elif unmoved:
            self.failure = f"its effect on {show(unmoved)} was not observed"
            self._report(EventKind.UNCONFIRMED, self.failure)
        elif not self._repeatable:
            self._beliefs.updates.set_in_doubt(self.step.call, False)

    def _believe(self, effects: Effects) -> None:
        for fault in believe(self._beliefs, self.tag, self.step.call, effects, self.outcome):
            self._report(EventKind.UNCONFIRMED, fault)

    def _believe_assignments(self) -> None:
        """Write what its start assigns now, lest that overwrite what the steps inside it add."""
        early, sensed = self.early, self._beliefs.sensed
        if now := [each for each in early.updates if each.assigns and each.term[0] not in sensed]:
            self._beliefs.updates.believe((), updated(now, {}))
            rest = tuple(each for each in early.updates if each not in now)
            self._effects.early = early._replace(updates=rest)

    def _stop_inner(self, news: str) -> None:
        for attempt in self.inner:
            attempt.stop(f"{self.step}, which it lies inside, {news}")

    def _send(self) -> None:
        self._sent = True
        self._out.send(StepCommand(self.performer, self.tag, self.step.call, self.step.duration))

    def _send_stop(self) -> None:
        """Ask for the stop, again and again, since a cut link may swallow it."""
        grace = self._stop_asked + self._settings.liveness_timeout
        if any(each.running for each in self.inner) and not self._out.reached(grace):
            return
        if self._out.now.steady - self._stop_sent >= self._settings.liveness_timeout:
            self._stop_sent = self._out.now.steady
            self._out.send(StopStep(self.performer, self.tag))

    def _report(self, kind: EventKind, message: str = "", fact: Literal | None = None) -> None:
        about = {"step": self.step.call, "index": self.index, "performer": self.performer}
        self._out.report(kind, message, fact=fact, goal_id=self.goal_id, **about)


def _written(step: Step) -> set[Literal | Fact]:
    return {*step.effects, *(update.term for update in step.updates if update.assigns)}
