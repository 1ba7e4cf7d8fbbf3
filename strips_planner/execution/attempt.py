"""One try at a step, from its dispatch until the world state shows what came of it."""

import math

from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.effects import EffectTracker
from strips_planner.execution.events import EventKind
from strips_planner.execution.guard import Guard
from strips_planner.execution.messages import StopStep
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Literal
from strips_planner.model.step import Step
from strips_planner.model.transition import GroundAction
from strips_planner.model.world import Ending, StepCommand, StepOutcome

_REPORTS = {
    Ending.SUCCEEDED: EventKind.FINISHED,
    Ending.FAILED: EventKind.FAILED,
    Ending.CANCELED: EventKind.STOPPED,
    Ending.INTERRUPTED: EventKind.FAILED,
}


class Attempt:
    """A dispatched step. It runs until its outcome arrives, and settles once that is observed.

    One that is not repeatable is sent only when the world model has it on record as in doubt, so
    that no crash can hide it from the next monitor.
    """

    def __init__(
        self,
        step: Step,
        index: int,
        performer: str,
        beliefs: BeliefState,
        settings: MonitorSettings,
        out: Outbox,
    ) -> None:
        self.tag = out.tag()
        self.step = step
        self.index = index
        self.performer = performer
        self.ending: Ending | None = None
        self.failure = ""
        """Why it did not do its work; empty if it did."""
        self._beliefs = beliefs
        self._settings = settings
        self._out = out
        instance = GroundAction(beliefs.state().universe, step.call)
        self._guard = Guard(instance, step, beliefs)
        self._effects = EffectTracker(instance, step, beliefs)
        self._before = beliefs.world.facts
        self._started = out.now.robot
        self._ended = self._stop_asked = self._denied = math.inf
        self._stop_sent = -math.inf
        self._repeatable = step.call[0] not in settings.not_repeatable
        self._sent = False
        if self._repeatable:
            self._send()
        else:
            beliefs.updates.set_in_doubt(step.call, True)

    @property
    def running(self) -> bool:
        return self.ending is None

    @property
    def unstoppable(self) -> bool:
        return self.running and self._out.now.robot - self._stop_asked > self._settings.patience

    def interferes(self, other: Step) -> bool:
        """Whether `other` must wait: it relies on a fact in flux, or the two could clash."""
        step = self.step
        if self.failure and not step.effects.isdisjoint(other.effects):
            return True  # it may yet do the very thing that `other` is meant to do instead
        return step.call == other.call or bool(step.interference(other))

    def stop(self, reason: str, fact: Literal | None = None) -> None:
        if self.running and self._stop_asked == math.inf:
            self._stop_asked = self._out.now.robot
            self.failure = reason
            self._report(EventKind.STOPPING, reason, fact)
            if self._sent:
                self._send_stop()
            else:
                self.end(StepOutcome(self.tag, Ending.CANCELED, self._started, refused=True))

    def cut_off(self, reason: str) -> None:
        """Stop it, since its performer is lost. Its time to stop runs from when that is back."""
        self.stop(reason)
        self._stop_asked = self._out.now.robot

    def end(self, outcome: StepOutcome) -> None:
        if not self.running:
            return
        ending, message = outcome.ending, outcome.message
        if ending is Ending.CANCELED and self._stop_asked == math.inf:
            ending, message = Ending.INTERRUPTED, message or "someone else canceled it"
        self.ending = ending
        self._ended = min(max(outcome.stamp, self._started), self._out.now.robot)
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

    def supervise(self) -> None:
        """Stop a running step that overruns, or whose `over all` condition is broken or stale."""
        self._effects.observe()
        limit = self.step.duration + self._settings.step_timeout
        if self._stop_asked < math.inf:
            self._send_stop()
        elif self._out.now.robot - self._started > limit:
            self.stop(f"it has not ended after {limit:g} s")
        elif violation := self._guard.violation():
            self.stop(*violation)
        elif not self._sent and not self._beliefs.doubt():
            self._send()

    def settle(self) -> bool:
        """Whether the world state now tells what the ended step did. If so, update the beliefs."""
        beliefs = self._beliefs
        self._ended = min(self._ended, self._out.now.robot)  # the clock may have been reset
        self._effects.observe()
        effects = self._effects.effects(self._ended)
        sensed = {effect for effect in effects if effect.fact[0] in beliefs.sensed}
        missing = sorted(effect for effect in sensed if not beliefs.holds(effect))
        wait = self._settings.settle_time if missing else 0.0
        if any(not beliefs.world.unseen.isdisjoint(effect.fact[1:]) for effect in missing):
            wait += self._settings.patience
        if beliefs.observed() < self._ended + wait:
            return False
        if self.ending is Ending.SUCCEEDED:
            self._credit(sensed, effects - sensed, missing)
        return True

    def _credit(
        self, sensed: set[Literal], believed: frozenset[Literal], missing: list[Literal]
    ) -> None:
        news = {effect for effect in sensed if (effect.fact in self._before) != effect.positive}
        in_vain = bool(news) and news.issubset(missing)
        updates = self._beliefs.updates
        if believed or not self._repeatable:
            updates.believe(self.tag, () if in_vain else believed)
        if missing:
            fact = max(missing, key=lambda effect: (effect.positive, len(effect.fact)))
            self.failure = f"its effect {fact} was not observed"
            self._report(EventKind.UNCONFIRMED, fact=fact)
        elif not self._repeatable:
            updates.set_in_doubt(self.step.call, False)

    def _send(self) -> None:
        self._sent = True
        self._out.send(StepCommand(self.performer, self.tag, self.step.call, self.step.duration))

    def _send_stop(self) -> None:
        """Ask for the stop, again and again, since a cut link may swallow it."""
        if self._out.now.steady - self._stop_sent >= self._settings.liveness_timeout:
            self._stop_sent = self._out.now.steady
            self._out.send(StopStep(self.performer, self.tag))

    def _report(self, kind: EventKind, message: str = "", fact: Literal | None = None) -> None:
        step, index = self.step.call, self.index
        self._out.report(kind, message, step=step, index=index, performer=self.performer, fact=fact)
