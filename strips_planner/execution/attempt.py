"""One try at a step, from its dispatch until the world state shows what came of it."""

import math

from strips_planner.execution.events import Kind
from strips_planner.execution.knowledge import Knowledge
from strips_planner.execution.messages import StopStep
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Literal
from strips_planner.model.plan import Step
from strips_planner.model.state import State
from strips_planner.model.transition import resolve
from strips_planner.model.world import Ending, StepOutcome

_REPORTS = {
    Ending.SUCCEEDED: Kind.FINISHED,
    Ending.FAILED: Kind.FAILED,
    Ending.CANCELED: Kind.STOPPED,
    Ending.INTERRUPTED: Kind.FAILED,
}


class Attempt:
    """It runs until its outcome arrives, and then settles until perception has caught up."""

    def __init__(
        self,
        step: Step,
        index: int,
        performer: str,
        knowledge: Knowledge,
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
        self._knowledge = knowledge
        self._settings = settings
        self._out = out
        self._news = [effect for effect in step.effects if not knowledge.holds(effect)]
        self._started = out.now.robot
        self._ended = self._stop_asked = self._denied = math.inf
        self._stop_sent = -math.inf

    @property
    def running(self) -> bool:
        return self.ending is None

    @property
    def unstoppable(self) -> bool:
        return self.running and self._out.now.robot - self._stop_asked > self._settings.patience

    def interferes(self, other: Step) -> bool:
        """Whether `other` must wait: it relies on a fact in flux, or the two could clash."""
        step = self.step
        if step.call == other.call or not step.effects.isdisjoint(other.needs):
            return True
        if self.failure and not step.effects.isdisjoint(other.effects):
            return True  # it may yet do the very thing that `other` is meant to do instead
        return _harms(step, other) or _harms(other, step)

    def stop(self, reason: str, fact: Literal | None = None) -> None:
        if self.running and self._stop_asked == math.inf:
            self._stop_asked = self._out.now.robot
            self.failure = reason
            self._report(Kind.STOPPING, reason, fact)
            self._send_stop()

    def cut_off(self, reason: str) -> None:
        """Its performer is lost. The time that it has to stop runs from when it is back."""
        self.stop(reason)
        self._stop_asked = self._out.now.robot

    def end(self, outcome: StepOutcome) -> None:
        if self.running:
            self.ending = outcome.ending
            self._ended = min(max(outcome.stamp, self._started), self._out.now.robot)
            done = outcome.ending is Ending.SUCCEEDED
            self.failure = "" if done else self.failure or outcome.message or outcome.ending.value
            self._report(_REPORTS[outcome.ending], outcome.message)

    def listed(self, listed: bool) -> None:
        """Note a heartbeat. One may cross a command or an outcome, so a denial has to last."""
        now = self._out.now
        self._denied = math.inf if listed else min(self._denied, now.steady)
        if now.steady - self._denied > self._settings.liveness_timeout:
            message = f"performer '{self.performer}' is not running it, and gave no outcome"
            self.end(StepOutcome(self.tag, Ending.FAILED, now.robot, message))

    def supervise(self) -> None:
        """Stop a running step that overruns or loses its `over all` condition."""
        limit = self.step.duration + self._settings.step_timeout
        if self._stop_asked < math.inf:
            self._send_stop()
        elif self._out.now.robot - self._started > limit:
            self.stop(f"it has not ended after {limit:g} s")
        elif broken := self._broken_invariant():
            self.stop("its over all condition no longer holds", broken)

    def settle(self) -> bool:
        """Whether the world state now tells what the ended step did. If so, update the beliefs."""
        knowledge = self._knowledge
        self._ended = min(self._ended, self._out.now.robot)  # the clock may have been reset
        sensed = {effect for effect in self.step.effects if effect.fact[0] in knowledge.sensed}
        missing = sorted(effect for effect in sensed if not knowledge.holds(effect))
        wait = self._settings.settle_time if missing else 0.0
        if any(not knowledge.world.unseen.isdisjoint(effect.fact[1:]) for effect in missing):
            wait += self._settings.patience
        if knowledge.observed < self._ended + wait:
            return False
        if self.ending is Ending.SUCCEEDED:
            news = sensed.intersection(self._news)
            in_vain = bool(news) and news.issubset(missing)
            if believed := self.step.effects - sensed:
                knowledge.believe(self.tag, () if in_vain else believed)
            if missing:
                fact = max(missing, key=lambda effect: (effect.positive, len(effect.fact)))
                self.failure = f"its effect {fact} was not observed"
                self._report(Kind.UNCONFIRMED, fact=fact)
        return True

    def _broken_invariant(self) -> Literal | None:
        """`keeps` is only one way to meet the condition, so the condition has the last word."""
        knowledge, step = self._knowledge, self.step
        own = step.locks | {effect.fact for effect in step.effects}
        broken = [kept for kept in step.keeps if kept.fact not in own and not knowledge.holds(kept)]
        if not broken or knowledge.fault():
            return None
        state = State.of(knowledge.task()).after(kept for kept in step.keeps if kept.fact in own)
        if knowledge.world.objects.keys() >= set(step.call[1:]):
            action, binding = resolve(state.universe, step.call)
            if state.holds(action.invariant, binding):
                return None
        return min(broken)

    def _send_stop(self) -> None:
        """Again and again, since a cut link may swallow it."""
        if self._out.now.steady - self._stop_sent >= self._settings.liveness_timeout:
            self._stop_sent = self._out.now.steady
            self._out.send(StopStep(self.performer, self.tag))

    def _report(self, kind: Kind, message: str = "", fact: Literal | None = None) -> None:
        step, index = self.step.call, self.index
        self._out.report(kind, message, step=step, index=index, performer=self.performer, fact=fact)


def _harms(step: Step, other: Step) -> bool:
    used = other.needs | other.keeps | other.effects
    touched = other.locks | {literal.fact for literal in used}
    undone = map(Literal.negated, step.effects)
    return not step.locks.isdisjoint(touched) or not used.isdisjoint(undone)
