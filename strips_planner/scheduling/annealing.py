# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Simulated annealing (Kirkpatrick et al., 1983) over a plan's order, arms and detours."""

import math
from bisect import bisect_left
from typing import TYPE_CHECKING

import cython
from cython.cimports.libc.math import log
from cython.cimports.libcpp.algorithm import rotate
from cython.cimports.libcpp.vector import vector

from strips_planner.model.limits import Deadline

if TYPE_CHECKING:
    from strips_planner.scheduling.list_scheduler import ListScheduler
    from strips_planner.search.dice import Dice
    from strips_planner.search.state_space import StateSpace
    from strips_planner.search.timeline import Timeline
else:
    from cython.cimports.strips_planner.scheduling.list_scheduler import ListScheduler
    from cython.cimports.strips_planner.search.dice import Dice
    from cython.cimports.strips_planner.search.state_space import StateSpace
    from cython.cimports.strips_planner.search.timeline import Timeline

# Temperatures and penalties are in units of the mean step: its duration, or its cost.
HOT = cython.declare(cython.double, 0.6)  # hotter leaves deeper local minima, and wanders more
COLD = cython.declare(cython.double, 0.08)  # colder polishes more, and sticks sooner
PIN = cython.declare(cython.double, 0.1)  # for a fixed arm: more frees arms that were well chosen
GENE = cython.declare(cython.double, 0.02)  # for each gene: more favours short lists over makespan
BUSY = cython.declare(cython.double, 0.3)  # for time at work: more favours less work over overlap
TINY = cython.declare(cython.double, 1e-9)
CYCLE = cython.declare(cython.int, 25)  # moves a step in the first cooling: more is slow but sure
LOOK = cython.declare(cython.int, 400_000)  # work between looks for a cancel: more answers later
UNLIMITED = cython.declare(cython.size_t, 1 << 30)
WINDOW = cython.declare(cython.int, 10)  # genes to replan: more finds more, in longer searches
PRUNING_WORK = 1_000_000  # more shortens the first plan, and delays it


@cython.final
@cython.cclass
class Annealer:
    """A local search from a valid plan. `best` stays valid, and depends only on the work done."""

    decoder: ListScheduler
    timeline: Timeline
    space: StateSpace
    by_cost = cython.declare(cython.bint, visibility="readonly")
    haste = cython.declare(cython.double, visibility="readonly")
    genes: vector[cython.int]
    trial: vector[cython.int]
    origins: vector[cython.int]
    steps = cython.declare(vector[cython.int], visibility="readonly")
    energy: cython.double
    length: cython.size_t
    scale: cython.double
    cursor: cython.int
    moves: cython.long
    cycle: cython.long
    dice: Dice
    best_first: cython.double
    best_second: cython.double
    best = cython.declare(vector[cython.int], visibility="readonly")
    idle = cython.declare(cython.long, visibility="readonly")
    """Moves since `best` last changed."""

    def __init__(
        self,
        space: StateSpace,
        start: bytes,
        operators: list[int],
        by_cost: bool,
        haste: float = 1.0,
    ) -> None:
        """It lowers the makespan or, `by_cost`, the metric, to which a second adds `haste`."""
        self.decoder, self.space, self.by_cost = ListScheduler(space, start), space, by_cost
        self.timeline, self.haste = self.decoder.timeline, haste
        unspent: cython.double = self.timeline.metric()
        self.dice = Dice()
        self.energy = self.best_first = self.best_second = self.decoder.horizon = math.inf
        self.length = len(operators)
        self.trial = [2 * operator for operator in operators]
        self._offer(math.inf, True)
        self.scale = (
            abs(self.timeline.metric() - unspent) if by_cost else self.timeline.busy
        ) / max(1, len(operators))
        self.energy += (PIN + GENE) * self.scale * len(operators)
        self.trial = [2 * operator + 1 for operator in operators]
        self._offer(self.energy, False)
        self.cursor = self.genes.size()
        self.cycle = CYCLE * (len(operators) + 1)

    @property
    def work(self) -> int:
        return self.timeline.work

    @property
    def merit(self) -> tuple[float, float]:
        """What is minimized, and what breaks ties, in `best`."""
        return self.best_first, self.best_second

    def prune(self, work: cython.longlong, patience: cython.longlong = 1 << 60) -> None:
        """Go back through the plan once, dropping steps and freeing arms where that is no loss.

        It stops early after `patience` work with no gain.
        """
        limit: cython.longlong = self.timeline.work + work
        due: cython.longlong = self.timeline.work + patience
        while self.cursor > 0 and self.timeline.work < min(limit, due):
            length: cython.size_t = self.steps.size()
            first: cython.double = self.best_first
            self.cursor = min(self.cursor, self.genes.size()) - 1
            self.trial = self.genes
            self.trial.erase(self.trial.begin() + self.cursor)
            if not self._offer(self.energy, False) and not self.genes[self.cursor] & 1:
                self.trial = self.genes
                self.trial[self.cursor] |= 1
                self._offer(self.energy, True)
            if self.steps.size() < length or self.best_first < first:
                due = self.timeline.work + patience

    def anneal(self, work: cython.longlong, deadline: Deadline) -> None:
        """Finish pruning, then cool again and again, each time more slowly."""
        limit: cython.longlong = self.timeline.work + work
        self.prune(work)
        self.length = UNLIMITED
        looked: cython.longlong = 0
        while self.timeline.work < limit and not self.genes.empty():
            if self.timeline.work > looked + LOOK:
                looked = self.timeline.work
                if deadline.passed():
                    break
            if self.moves == self.cycle:
                self.moves, self.cycle = 0, self.cycle * 3 // 2
            self.moves += 1
            self.idle += 1
            self.trial = self.genes
            strict: cython.bint = self._mutate()
            self._offer(self._threshold(), strict)

    def release(self, step: cython.size_t, literal: cython.int) -> None:
        """Try giving a literal back straight after the step that took it."""
        if step < self.steps.size():
            self.length = UNLIMITED
            self._spell_out()
            self.trial.insert(self.trial.begin() + step + 1, -1 - literal)
            self._offer(
                self.energy + GENE * self.scale * (self.steps.size() - self.genes.size()), False
            )

    def window(self) -> tuple[int, int]:
        """A random run of `steps` that begins and ends where genes do."""
        origins: list[int] = self.origins
        first = self.dice.below(self.genes.size())
        last = first + 1 + self.dice.below(2 + self.dice.below(WINDOW))
        return bisect_left(origins, first), bisect_left(origins, last)

    def replace(self, first: cython.int, last: cython.size_t, operators: list[int]) -> None:
        """Try other operators in place of a window, with their arms free and then as given."""
        genes: list[int] = self.genes
        head = genes[: self.origins[first]]
        tail = genes[self.origins[last] :] if last < self.steps.size() else []
        for free in (1, 0):
            self.trial = head + [2 * operator + free for operator in operators] + tail
            if self._offer(
                self._threshold() + (not free) * PIN * self.scale * len(operators), False
            ):
                return

    @cython.cfunc
    def _threshold(self) -> cython.double:
        temperature: cython.double = HOT + (COLD - HOT) * self.moves / self.cycle
        return self.energy - self.scale * temperature * log(self.dice.chance())

    @cython.cfunc
    def _offer(self, threshold: cython.double, strict: cython.bint) -> cython.bint:
        """Adopt `trial` if it reaches the goal with no more energy than `threshold`."""
        line: Timeline = self.timeline
        if not self.by_cost and not self.space.lenient:
            self.decoder.horizon = threshold + TINY
        if not self.decoder.play(self.trial.data(), self.trial.size(), strict):
            return False
        if line.steps.size() > self.length:
            return False
        first: cython.double = line.metric() if self.by_cost else line.makespan
        if self.space.lenient:
            first = line.tardiness
        second: cython.double = (
            line.makespan if self.by_cost else line.busy + TINY * 10 * line.steps.size()
        )
        if first < self.best_first - TINY or (
            first < self.best_first + TINY and second < self.best_second - TINY
        ):
            self.best_first, self.best_second, self.best, self.idle = first, second, line.steps, 0
        energy: cython.double = first
        gene: cython.int
        # Less work and earlier ends make room for the next gain.
        energy += self.haste * (BUSY * line.busy + line.ends / max(1, line.steps.size()))
        for gene in self.decoder.kept:
            energy += self.scale * (GENE if gene & 1 else GENE + PIN)
        if energy > threshold + TINY:
            return False
        self.energy, self.genes, self.steps, self.origins = (
            energy,
            self.decoder.kept,
            line.steps,
            self.decoder.origins,
        )
        if self.length < UNLIMITED:
            self.length = line.steps.size()
        return True

    @cython.cfunc
    def _mutate(self) -> cython.bint:
        """Change `trial` a little. True if the change is no good unless every gene gives a step."""
        place: cython.int = self.dice.below(self.trial.size())
        kind: cython.int = self.dice.below(100)
        if kind < 60:
            self._shift(place)
        elif kind < 72:
            self.trial.erase(self.trial.begin() + place)
        elif kind < 88:
            self._rebind(place)
        else:
            self._restore(self.dice.below(self.steps.size()))
        return kind < 45

    @cython.cfunc
    def _shift(self, place: cython.int) -> cython.void:
        """Swap two neighbouring runs of genes, one of them short."""
        size: cython.int = self.trial.size()
        short: cython.int = 1 + self.dice.below(1 + self.dice.below(4))
        long: cython.int = 1 + self.dice.below(1 + self.dice.below(1 + self.dice.below(size)))
        if self.dice.below(2):
            short, long = long, short
        middle: cython.int = min(place + short, size)
        begin = self.trial.begin()
        rotate(begin + place, begin + middle, begin + min(middle + long, size))

    @cython.cfunc
    def _rebind(self, place: cython.int) -> cython.void:
        """Free a gene, or pin it to one of its variants."""
        variants = self.decoder.variants
        family: cython.int = self.decoder.family[self.trial[place] >> 1]
        count: cython.int = variants.starts[family + 1] - variants.starts[family]
        if not self.trial[place] & 1 and self.dice.below(2):
            self.trial[place] |= 1
        elif count:
            self.trial[place] = 2 * variants.items[variants.starts[family] + self.dice.below(count)]

    @cython.cfunc
    def _restore(self, step: cython.int) -> cython.void:
        """Give back something that a step took, or achieve one of its effects in another way."""
        operator: cython.int = self.steps[step]
        place: cython.int = self.origins[step]
        if not self.dice.below(4):  # patches that made do with one arm may not survive the change
            self._spell_out()
            place = step
        effects = self.space.effects
        count: cython.int = effects.starts[operator + 1] - effects.starts[operator]
        if count:
            literal: cython.int = effects.items[effects.starts[operator] + self.dice.below(count)]
            if self.trial[place] >> 1 != operator:  # it was a patch: spell it out
                self.trial.insert(self.trial.begin() + place, 2 * operator + 1)
            if literal & 1:
                self.trial.insert(self.trial.begin() + place + 1, -1 - (literal ^ 1))
            else:
                self.trial[place] = -1 - literal

    @cython.cfunc
    def _spell_out(self) -> cython.void:
        """Make `trial` a gene for every step, patches too."""
        k: cython.size_t
        self.trial = self.steps
        for k in range(self.trial.size()):
            self.trial[k] = 2 * self.steps[k] + (self.genes[self.origins[k]] & 1)


def pruned(
    space: StateSpace, start: bytes, operators: list[int], by_cost: bool, haste: float
) -> Annealer:
    """An annealer that has had a quick first look at a plan."""
    annealer: Annealer = Annealer(space, start, operators, by_cost, haste)
    annealer.prune(PRUNING_WORK, 60_000 + 60 * space.operators)
    return annealer
