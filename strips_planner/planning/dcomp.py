"""DCOMP's adder and deleter analysis: only the orderings that a sequential plan really needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from strips_planner.model.facts import Call, Fact, Literal
from strips_planner.model.plan import Link, Plan, Step
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.transition import trace


def partial_order(task: Task, calls: list[Call], start: State | None = None) -> Plan:
    """The calls as a partial-order plan, in the order given. Raises `InvalidPlan`."""
    start = start or State.of(task)
    return deorder(start, *trace(start, calls, task.goal))


@dataclass(slots=True)
class _Stretch:
    """A time through which one fact keeps one value.

    The first adder supplies all the consumers. The deleter that ends the stretch must wait for
    every adder and consumer, since steps that are unordered may overlap.
    """

    value: bool
    earlier: int = 0
    """The steps of the stretch before, as a bit set."""
    supplier: int = -1
    members: int = 0


class _Stretches(dict[Fact, _Stretch]):
    """The latest stretch of each fact."""

    def __init__(self, start: State) -> None:
        self._start = start

    def __missing__(self, fact: Fact) -> _Stretch:
        self[fact] = _Stretch(fact in self._start.fluents)
        return self[fact]

    def write(self, effect: Literal, index: int, lock: bool) -> int:
        """Record an effect, and return the steps that it must wait for."""
        stretch, own = self[effect.fact], 1 << index
        if lock or stretch.value != effect.positive:
            earlier = stretch.members | own if lock else stretch.members
            self[effect.fact] = _Stretch(effect.positive, earlier, index, own)
            return stretch.members
        stretch.members |= own
        return stretch.earlier


def deorder(start: State, steps: Sequence[Step], goal: Iterable[Literal]) -> Plan:
    """Order traced steps by their causal links, and by what would threaten those links."""
    stretches = _Stretches(start)
    links: list[Link] = []
    orderings: list[tuple[int, int]] = []
    ancestors: list[int] = []
    starts: list[float] = []
    for index, step in enumerate(steps):
        before = 0
        for literal in sorted(step.needs):
            stretch = stretches[literal.fact]
            links.append(Link(stretch.supplier, literal, index))
            before |= 1 << stretch.supplier if stretch.supplier >= 0 else 0
            stretch.members |= 1 << index
        for effect in step.effects:
            before |= stretches.write(effect, index, effect.fact in step.locks)
        direct, implied = _reduce(before & ~(1 << index), ancestors)
        ancestors.append(implied)
        orderings += [(earlier, index) for earlier in direct]
        starts.append(max([round(starts[k] + steps[k].duration, 9) for k in direct], default=0.0))
    for literal in sorted(set(goal)):
        links.append(Link(stretches[literal.fact].supplier, literal, len(steps)))
    return Plan(tuple(steps), tuple(sorted(orderings)), tuple(links), tuple(starts))


def _reduce(before: int, ancestors: list[int]) -> tuple[list[int], int]:
    """Of a bit set of predecessors, those that the others do not imply; and all the ancestors."""
    direct, implied = [], 0
    while before:
        latest = before.bit_length() - 1
        direct.append(latest)
        implied |= ancestors[latest] | 1 << latest
        before &= ~implied
    return direct, implied
