"""The monitor's view of the world model: what it says, and whether that can be acted on."""

import math
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from strips_planner.execution.belief_updates import EARLIER, BeliefUpdates
from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.watchdog import Watchdog
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import TRUE
from strips_planner.model.state import State
from strips_planner.model.task import Domain, Task
from strips_planner.model.universe import Universe
from strips_planner.model.world import NEVER, WorldState


class Fault(NamedTuple):
    """A reason not to act on the world state."""

    code: ResultCode
    message: str


class BeliefState:
    """The latest world state, with the monitor's own updates to it, and the age of its parts."""

    def __init__(
        self, domain: Domain, settings: MonitorSettings, out: Outbox, timed: Set[str] = frozenset()
    ) -> None:
        self.domain = domain
        self.sensed: set[str] = set(settings.sensed)
        self.watched: Set[str] = frozenset()
        """What the goals and their plan read. Any other sensor may fall silent."""
        self.relevant: Set[str] = frozenset()
        """What their plans could read. Any other sensor need never have reported."""
        self.watchdog = Watchdog("the world model", settings, out)
        self.updates = BeliefUpdates(out)
        self._settings = settings
        self._out = out
        self._timed = timed  # the predicates of timed literals
        self._heard = WorldState("", 0.0)
        self._filled = False
        self._was_stale: Set[str] = frozenset()
        self._unseen_since: dict[str, float] = {}
        self._former_stamps: Mapping[
            str | Fact, float
        ] = {}  # of the world model before its restart
        self._known: tuple[WorldState, State] | None = None

    @property
    def world(self) -> WorldState:
        return self.updates.applied(self._heard)

    def holds(self, literal: Literal) -> bool:
        return (literal.fact in self.world.facts) == literal.positive

    def task(self) -> Task:
        world = self.world
        return Task(self.domain, world.objects, world.facts, TRUE, world.values)

    def state(self) -> State:
        """The state. It stays one object while nothing changes, and so does its universe."""
        world = self.world
        if self._known is None or self._known[0] is not world:
            state = self._known and _moved_on(*self._known, world)
            if state is None:
                task = self.task()
                state = State.of(task, Universe(task, varying=self._timed))
            self._known = world, state
        return self._known[1]

    def observed(self, names: Iterable[str] | None = None) -> float:
        """The time up to which all that is sensed, or what is among `names`, is known."""
        sensed = self.sensed - self.retired() if names is None else self.sensed.intersection(names)
        return min(map(self._stamp, sensed), default=self._out.now.robot)

    def measured(self, terms: Iterable[Fact]) -> float:
        """The time up to which the sensed ones of these function terms are known."""
        times = [self._stamp(term) for term in terms if term[0] in self.sensed]
        return min(times, default=self._out.now.robot)

    def stale(self) -> frozenset[str]:
        """The sensed predicates and functions that have no recent observation."""
        oldest = self._out.now.robot - self._settings.max_age
        return frozenset(name for name in self.sensed if self._stamp(name) < oldest)

    def retired(self) -> frozenset[str]:
        """Those of them that nothing reads, and so nothing waits for."""
        return self.stale() - self.watched

    def has_gap(self) -> bool:
        """Whether some sensor is stale, and has not been so for longer than `patience`."""
        given_up = self._out.now.robot - self._settings.max_age - self._settings.patience
        return any(self._stamp(name) > given_up for name in self.stale())

    def stale_terms(self, terms: Iterable[Fact]) -> frozenset[Fact]:
        """Those that are sensed, and have no recent reading of their own."""
        oldest = self._out.now.robot - self._settings.max_age
        return frozenset(term for term in terms if self.measured([term]) < oldest)

    def awaited_objects(self) -> set[str]:
        """The objects that are out of sight, but not for so long that waiting is pointless."""
        earliest = self._out.now.robot - self._settings.patience
        return {name for name, since in self._unseen_since.items() if since > earliest}

    def receive(self, world: WorldState) -> None:
        receipt, *credited = world.receipt.split(" ")
        if not self.watchdog.heard:
            self.updates.credited += credited
            self.updates.listed(EARLIER, credited)
        self.watchdog.hear()
        now = self._out.now.robot
        self._unseen_since = {name: self._unseen_since.get(name, now) for name in world.unseen}
        if world.epoch != self._heard.epoch and self._filled:
            message = "the world model restarted; restoring what it believed"
            self._out.report(EventKind.RECOVERED, message)
            stamped: list[str | Fact] = [*self.sensed, *self._heard.value_stamps]
            self._former_stamps = {each: self._stamp(each) for each in stamped}
            self.updates.restore(self._heard, world)
        else:
            self.updates.acknowledge(receipt)
        self.sensed.update(world.sensed)
        self._heard = world
        if (
            world.facts
            or world.values
            or world.sensed
            or len(world.objects) > len(self.domain.constants)
        ):
            self._filled = True

    def review(self) -> None:
        """Report changes in health."""
        self.watchdog.review()
        if self.watchdog.alive and max(self._heard.sensed.values(), default=NEVER) > NEVER:
            stale = self.stale()
            if lost := stale - self._was_stale:
                self._out.report(EventKind.LOST, no_observation(lost))
            elif back := self._was_stale - stale:
                about = f" about {', '.join(sorted(back))}" if stale else ""
                self._out.report(EventKind.RECOVERED, f"perception is up to date{about}")
            self._was_stale = stale

    def send_updates(self) -> None:
        if self.watchdog.alive:
            self.updates.send(self._heard)

    def fault(self, names: Set[str] | None = None) -> Fault | None:
        """What is wrong with the world model, or with the perception of these names or of any."""
        if not self.watchdog.alive:
            return Fault(ResultCode.WORLD_LOST, self.watchdog.complaint)
        if stale := self.stale() & (self.sensed if names is None else names):
            return Fault(ResultCode.PERCEPTION_LOST, no_observation(stale))
        if not self._filled:
            return Fault(
                ResultCode.WORLD_LOST, "the world model is empty: it has no objects or facts"
            )
        return None

    def doubt(self, since: float = -math.inf) -> Fault | None:
        """A fault, or else why the world state may be older than `since` or the last write."""
        if fault := self.fault(self.watched):
            return fault
        if self.updates.pending:
            return Fault(
                ResultCode.WORLD_LOST, "the world model does not take the monitor's updates"
            )
        awaited = self.sensed.intersection([*self.relevant, *self._settings.sensed])
        if unreported := [n for n in awaited if self._heard.sensed.get(n, NEVER) == NEVER]:
            return Fault(ResultCode.PERCEPTION_LOST, no_observation(unreported))
        if self.observed() < since:
            return Fault(
                ResultCode.PERCEPTION_LOST, "nothing has been observed since the goal arrived"
            )
        return None

    def _stamp(self, name: str | Fact) -> float:
        """When a name or a term was last observed. A restart of the world model leaves that."""
        heard = self._heard
        stamp = heard.sensed.get(name) if isinstance(name, str) else heard.value_stamps.get(name)
        if stamp is not None:
            return stamp
        former = self._former_stamps.get(name, NEVER)
        return former if former <= self._out.now.robot else NEVER  # the clock may have been reset


def _moved_on(old: WorldState, state: State, new: WorldState) -> State | None:
    """The state of `new`, given that of `old`, unless the universe has changed."""
    universe, changed = state.universe, state.changed
    if new.objects is not old.objects and new.objects != old.objects:
        return None
    flipped = frozenset() if new.facts is old.facts else new.facts ^ old.facts
    if new.values is not old.values and new.values != old.values:
        moved = dict(new.values.items() - old.values.items())
        if old.values.keys() - new.values.keys() or {t[0] for t in moved} - universe.changing:
            return None
        changed = {**changed, **moved}
    if any(fact[0] in universe.static for fact in flipped):
        return None
    if flipped or changed is not state.changed:
        return State(universe, state.fluents ^ flipped, changed=changed)
    return state


def no_observation(predicates: Iterable[str]) -> str:
    return f"perception has no recent observation of {', '.join(sorted(predicates))}"
