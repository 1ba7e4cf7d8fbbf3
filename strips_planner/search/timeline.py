# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The earliest times of a sequence of operators, as DCOMP and the temporal network will give them.

Each fact has a clock. An end that comes too late for its start delays that start, and the sequence
is played again: this is Bellman and Ford's algorithm, with the sequence as the order of the edges.
"""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.vector import vector

from strips_planner.grounding.ground_task import Kind
from strips_planner.model.temporal_network import SEPARATION
from strips_planner.search.rigor import Rigor

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
    from strips_planner.search.numeric_clocks import NumericClocks
    from strips_planner.search.openings import Openings
    from strips_planner.search.state_space import StateSpace
else:
    from cython.cimports.strips_planner.grounding.table import Table
    from cython.cimports.strips_planner.search.numeric_clocks import NumericClocks
    from cython.cimports.strips_planner.search.openings import Openings
    from cython.cimports.strips_planner.search.state_space import StateSpace

WHOLE = cython.declare(cython.int, Kind.WHOLE)
START = cython.declare(cython.int, Kind.START)
DURING = cython.declare(cython.int, Kind.DURING)
END = cython.declare(cython.int, Kind.END)
TIMED = cython.declare(cython.int, Kind.TIMED)
PHASES = cython.declare(
    cython.double, 0.05 / SEPARATION
)  # in a unit of time: more merges fewer states
TINY = cython.declare(cython.double, 1e-9)


class Timeline:
    """A sequence, `steps`, with its `times`. `work` counts effort, the same on every machine.

    If the task is timed, events that depend on each other are kept apart.
    """

    if TYPE_CHECKING:
        durations: vector[cython.double]
        costs: vector[cython.double]
        releases: vector[cython.double]
        turns: vector[cython.double]
        repeated: vector[cython.int]
        times: vector[cython.double]
        lengths: vector[cython.double]
        start: vector[cython.uchar]
        state: vector[cython.uchar]
        lasting: vector[cython.uchar]
        clocks: vector[Any]
        pending: vector[Any]
        running: vector[Any]
        touched: vector[cython.int]
        steps: vector[cython.int]
        makespan: float
        now: float
        cost: float
        busy: float
        ends: float
        tardiness: float

    def __init__(self, space: StateSpace, start: bytes, rigor: Rigor = Rigor.LOOSE) -> None:
        self.space, self.start, self.doubtful = space, start, False
        self.numeric, self.timed = space.numeric, space.timed
        self.conditions, self.effects, self.children = (
            space.conditions,
            space.effects,
            space.children,
        )
        self.serial, self.exact = rigor is not Rigor.LOOSE, rigor is Rigor.EXACT
        durations: cython.double[::1] = space.ground.durations
        costs: cython.double[::1] = space.ground.costs
        operator: cython.int
        for operator in range(space.operators):
            self.durations.push_back(durations[operator])
            self.costs.push_back(costs[operator])
        self.clocks.resize(space.literals // 2)
        self.work = 0
        self.step_work = 16 + (space.units - space.first_axiom + space.derived.size()) // 2
        self.step_work += space.inputs.size() // 2 * (not space.numeric)
        self.gap, self.closing = SEPARATION if space.timed and not self.exact else 0, False
        if space.numeric:
            self.numbers = NumericClocks(space.numerics)
            self.turns.resize(space.operators)
            self._prepare_bases()
            self.step_work += (
                40
                + 2 * space.inputs.size()
                + space.numerics.watchers.items.size() // max(1, space.numerics.variables)
            )
        if space.timed:
            self.openings = Openings(space.ground, self.gap, space.lenient)
            self.closing = self.openings.closing
            self._prepare_marks()
            self._prepare_conditions()
        self.reset()

    def reset(self) -> cython.void:
        self.steps.clear()
        self.releases.clear()
        self._replay()

    def end(self, operator: cython.int) -> cython.double:
        """When the operator's step could end, or infinity if it fits no window."""
        length: cython.double = self.duration(operator)
        return self._begin(operator, length) + length

    def take(self, operator: cython.int) -> cython.bint:
        """Add an operator that applies. If it does not fit, return False, and only `reset` next."""
        self.steps.push_back(operator)
        if not self.timed:
            return self._place(operator)
        self.releases.push_back(0)
        return self._place(operator) and self._make_room() and self._settle(True)

    def fits(self, operator: cython.int) -> cython.bint:
        """Whether `take` would succeed."""
        if self.end(operator) == INFINITY:
            return False
        if self.running.empty() and self.space.kinds[operator] != START:
            return True
        releases: vector[cython.double] = self.releases
        fitting: cython.bint = self.take(operator)
        self.steps.pop_back()
        self.releases = releases
        self._replay()
        return fitting

    def follow(self, operators: vector[cython.int]) -> cython.bint:
        """Make these operators the sequence, and say if they fit."""
        self.steps = operators
        self.releases.assign(operators.size(), 0)
        return self._replay() and self._settle(False)

    def metric(self) -> cython.double:
        """What is to be minimized, if the task has a metric of its own. Else the cost."""
        if not self.space.numeric or self.space.numerics.metric < 0:
            return self.cost
        numerics = self.space.numerics
        numerics.time, numerics.cost = self.makespan, self.cost
        value: cython.double = numerics.value(numerics.metric, self.space.values(self.state.data()))
        return value if value < 1e100 else 1e100

    def phases(self) -> bytes:
        """If events are serial, roughly how long each running step has left."""
        n: cython.size_t
        left = []
        for n in range(self.running.size() * self.serial):
            if self.running[n].place >= 0:
                mark: cython.int = self.running[n].mark
                left.append((mark, round(max(0, self.clocks[mark].written - self.now) * PHASES)))
        return repr(sorted(left)).encode()

    def lateness(self) -> cython.double:
        """A number by which to prefer one way to a state to another. Negative if none compare."""
        n: cython.size_t
        if self.serial:
            for n in range(self.running.size()):
                if self.exact and self.running[n].place >= 0:
                    return -1
            return self.now
        total: cython.double = 0
        for n in range(self.touched.size()):
            if self.clocks[self.touched[n]].written > 0 and self.space.holds(
                self.state.data(), 2 * self.touched[n]
            ):
                total += self.clocks[self.touched[n]].written
                self.clocks[self.touched[n]].written *= -1  # so that it counts once
        for n in range(self.touched.size()):
            self.clocks[self.touched[n]].written = abs(self.clocks[self.touched[n]].written)
        return total

    def duration(self, operator: cython.int) -> cython.double:
        if not self.numeric:
            return self.durations[operator]
        node: cython.int = self.space.numerics.durations[operator]
        if node >= 0:
            return max(0, self.space.numerics.value(node, self.space.values(self.state.data())))
        return (
            0
            if self.space.timed and self.space.kinds[operator] == TIMED
            else self.durations[operator]
        )

    def _begin(self, operator: cython.int, length: cython.double) -> cython.double:
        ready: cython.double = self._ready(operator, True)
        k: cython.int
        for k in range(self.children.starts[operator], self.children.starts[operator + 1]):
            unit: cython.int = self.space.operators + self.children.items[k]
            ready = max(ready, self._ready(unit, self.space.meets(self.state.data(), unit)))
        if self.numeric:
            ready = max(ready, self.turns[operator])
        if not self.timed:
            return ready
        if self.space.kinds[operator] == TIMED:
            ready = max(ready, self.durations[operator])
        if self.times.size() < self.releases.size():
            ready = max(ready, self.releases[self.times.size()])
        return self.openings.fit(operator, max(ready, self.now * self.serial), length)

    def _ready(self, unit: cython.int, fires: cython.bint) -> cython.double:
        """When the unit's conditions are as they are now, and what it changes is not in use."""
        conditions: cython.p_int = self.conditions.items.data()
        effects: cython.p_int = self.effects.items.data()
        clocks = self.clocks.data()
        ready: cython.double = 0
        k: cython.int
        self.work += 6
        for k in range(self.conditions.starts[unit], self.conditions.starts[unit + 1]):
            time: cython.double = clocks[conditions[k] >> 1].written
            ready = max(ready, time - self.gap if self.timed and self.lasting[k] else time)
        for k in range(self.effects.starts[unit], self.effects.starts[unit + fires]):
            fact: cython.int = effects[k] >> 1
            rewrites: cython.bint = self._rewrites(unit, effects[k])
            ready = max(ready, clocks[fact].used if rewrites else clocks[fact].written)
        return max(ready, self._beneath(unit, fires, -1)) if self.numeric else ready

    def _beneath(self, unit: cython.int, fires: cython.bint, end: cython.double) -> cython.double:
        """The same for a unit's numbers, and for the facts under its derived conditions.

        Unless `end` is -1, it also takes them until then.
        """
        bound_of: cython.p_int = self.space.numerics.bound_of.data()
        values: cython.p_double = self.space.values(self.state.data())
        exact: cython.bint = unit >= self.space.operators
        ready: cython.double = 0
        k: cython.int
        n: cython.int
        for k in range(self.conditions.starts[unit], self.conditions.starts[unit + 1]):
            fact: cython.int = self.conditions.items[k] >> 1
            lax: cython.double = self.gap if self.timed and self.lasting[k] else 0
            if bound_of[fact] >= 0:
                ready = max(
                    ready, self.numbers.bound(bound_of[fact], values, exact, end >= 0) - lax
                )
            for n in range(self.bases.starts[fact], self.bases.starts[fact + 1]):
                base: cython.int = self.bases.items[n]
                ready = max(ready, self.clocks[base].written - lax)
                if bound_of[base] >= 0:
                    ready = max(
                        ready, self.numbers.bound(bound_of[base], values, True, end >= 0) - lax
                    )
                if end >= 0:
                    self._use(base, end - lax)
        return max(ready, self.numbers.changes(unit, values, end)) if fires else ready

    def _rewrites(self, unit: cython.int, effect: cython.int) -> cython.bint:
        """Whether an effect changes its fact, or is of a whole step that holds it as a resource."""
        if not (self.state[effect >> 4] >> (effect >> 1 & 7) ^ effect) & 1:
            return True
        if self.timed and self.space.kinds[self.space.owner[unit]] != WHOLE:
            return False
        return self.conditions.has(unit, effect)

    def _place(self, operator: cython.int) -> cython.bint:
        """Give the next step of the sequence its time, and apply it."""
        length: cython.double = self.duration(operator)
        time: cython.double = self._begin(operator, length)
        kind: cython.int = self.space.kinds[operator] if self.timed else WHOLE
        k: cython.int
        if self.timed and (time == INFINITY or not self._track(operator, time, length)):
            return False
        end: cython.double = time if kind == START else time + length
        self._occupy(operator, True, end + self.gap)
        for k in range(self.children.starts[operator], self.children.starts[operator + 1]):
            unit: cython.int = self.space.operators + self.children.items[k]
            self.work += 6
            self._occupy(unit, self.space.meets(self.state.data(), unit), end + self.gap)
        self.space.apply(self.state.data(), operator)
        if self.numeric:
            self._note(operator, time, length, end)
        if kind == START:
            self._hold(self.space.marks[operator], time + length)
        if kind != TIMED:
            self.makespan = max(self.makespan, time + length)
        self.cost += self.costs[operator]
        self.busy += length
        self.ends += end
        self.work += self.step_work
        return not self.state[0] & 1

    def _note(
        self, operator: cython.int, time: cython.double, length: cython.double, end: cython.double
    ) -> cython.void:
        """Keep what only tasks with numbers or time need to know of a step."""
        updates: Table = self.space.numerics.effects
        self.numbers.commit(end + self.gap)
        if updates.starts[operator] < updates.starts[operator + 1]:
            self.turns[operator] = end
            self.repeated.push_back(operator)
        self.times.push_back(time)
        self.lengths.push_back(length)
        self.now = max(self.now, end)
        if self.space.lenient:
            self.tardiness += self.openings.excess

    def _hold(self, mark: cython.int, end: cython.double) -> cython.void:
        """Keep a step's mark until its end and, if it can hold in only one way, its invariant."""
        self.clocks[mark].written, self.clocks[mark].used = end + self.gap, end
        unit: cython.int = self._invariant(mark)
        k: cython.int
        if unit >= 0 and self.by_mark.starts[mark + 1] - self.by_mark.starts[mark] == 2:
            for k in range(self.conditions.starts[unit], self.conditions.starts[unit + 1]):
                self._use(self.conditions.items[k] >> 1, end)

    def _track(
        self, operator: cython.int, time: cython.double, length: cython.double
    ) -> cython.bint:
        """Note a start or an end in `running`. False for a step that would overlap itself."""
        space: StateSpace = self.space
        n: cython.size_t
        k: cython.int
        if self.exact and not self.running.empty():
            for k in range(space.effects.starts[operator], space.effects.starts[operator + 1]):
                self.doubtful |= space.effects.has(operator, space.effects.items[k] ^ 1)
        if space.kinds[operator] < START:
            return True
        for n in range(self.running.size()):
            if self.running[n].mark == space.marks[operator]:
                if space.kinds[operator] == START:
                    self.doubtful |= not self._is_idempotent(operator)
                    return False
                fitting: cython.bint = self._stretch(n, time)
                self.running.erase(self.running.begin() + n)
                return fitting
        node: cython.int = space.numerics.longest[operator]
        most: cython.double = length
        if node >= 0:
            most = max(length, space.numerics.value(node, space.values(self.state.data())))
        n = self.running.size()
        self.running.resize(n + 1)
        self.running[n].mark, self.running[n].place = space.marks[operator], self.times.size()
        self.running[n].end, self.running[n].most = time + most, most
        return True

    def _is_idempotent(self, start: cython.int) -> cython.bint:
        """Whether a step only adds facts that nothing deletes, so that a twin could do no more."""
        space: StateSpace = self.space
        mark: cython.int = space.marks[start]
        n: cython.int
        k: cython.int
        for n in range(self.by_mark.starts[mark] - 1, self.by_mark.starts[mark + 1]):
            part: cython.int = start if n < self.by_mark.starts[mark] else self.by_mark.items[n]
            if space.children.starts[part] < space.children.starts[part + 1]:
                return False
            if space.numerics.effects.starts[part] < space.numerics.effects.starts[part + 1]:
                return False
            for k in range(space.effects.starts[part], space.effects.starts[part + 1]):
                undone: cython.int = space.effects.items[k] ^ 1
                if undone >> 1 != mark and (
                    space.relevant[undone]
                    or space.achievers.starts[undone] < space.achievers.starts[undone + 1]
                ):
                    return False
        return True

    def _occupy(self, unit: cython.int, fires: cython.bint, end: cython.double) -> cython.void:
        conditions: cython.p_int = self.conditions.items.data()
        effects: cython.p_int = self.effects.items.data()
        k: cython.int
        for k in range(self.conditions.starts[unit], self.conditions.starts[unit + 1]):
            self._use(conditions[k] >> 1, end - self.gap if self.timed and self.lasting[k] else end)
        for k in range(self.effects.starts[unit], self.effects.starts[unit + fires]):
            self._use(effects[k] >> 1, end)
            if self._rewrites(unit, effects[k]):
                self.clocks[effects[k] >> 1].written = end
        if self.numeric:
            self._beneath(unit, fires, end)

    def _use(self, fact: cython.int, until: cython.double) -> cython.void:
        self.clocks[fact].used = max(self.clocks[fact].used, until)
        self.touched.push_back(fact)

    def _invariant(self, mark: cython.int) -> cython.int:
        """A `DURING` operator that applies, or -1 if the running step's invariant is broken."""
        k: cython.int
        for k in range(self.by_mark.starts[mark], self.by_mark.starts[mark + 1]):
            operator: cython.int = self.by_mark.items[k]
            if self.space.kinds[operator] != END and self.space.meets(self.state.data(), operator):
                return operator
        return -1

    def _make_room(self) -> cython.bint:
        """See that each running step keeps its invariant, and can end after all that it must."""
        n: cython.size_t
        k: cython.int
        for n in range(self.running.size()):
            mark: cython.int = self.running[n].mark
            if self.by_mark.starts[mark] == self.by_mark.starts[mark + 1]:
                return False
            ending: cython.int = self.by_mark.items[self.by_mark.starts[mark + 1] - 1]
            due: cython.double = self.now * self.serial
            if self.running[n].place >= 0:
                unit: cython.int = self._invariant(mark)
                if unit < 0 or self.space.kinds[ending] != END:
                    return False
                due = max(due, self._ready(unit, False))
            for k in range(
                self.space.effects.starts[ending], self.space.effects.starts[ending + 1]
            ):
                effect: cython.int = self.space.effects.items[k]
                if effect >> 1 != mark and not self.space.holds(self.state.data(), effect):
                    due = max(due, self.clocks[effect >> 1].used)
            if not self._stretch(n, due):
                return False
        return True

    def _stretch(self, n: cython.size_t, end: cython.double) -> cython.bint:
        """Delay a running step so that it can end this late. A timed literal cannot be delayed."""
        step = self.running[n]
        if end <= step.end + TINY:
            return True
        if step.place >= 0:
            self.releases[step.place], self.pushed = end - step.most, True
        return step.place >= 0

    def _replay(self) -> cython.bint:
        n: cython.size_t
        for n in range(self.touched.size()):
            self.clocks[self.touched[n]].written = self.clocks[self.touched[n]].used = 0
        self.touched.clear()
        self.times.clear()
        self.lengths.clear()
        self.state, self.running = self.start, self.pending
        self.makespan = self.cost = self.busy = self.ends = self.now = 0
        self.pushed, self.tardiness = False, 0.0
        if self.numeric:
            self.numbers.reset()
            for n in range(self.repeated.size()):
                self.turns[self.repeated[n]] = 0
            self.repeated.clear()
            self.work += self.space.numerics.variables
        for n in range(self.steps.size()):
            if not self._place(self.steps[n]):
                return False
        return self._make_room()

    def _settle(self, fresh: cython.bint) -> cython.bint:
        """Play the sequence again until no start is delayed. False if that would never end.

        Any cycle runs through a `fresh` last step. With no window to jump to, that must stay put.
        """
        passes: cython.size_t = 0
        jumps: cython.longlong = -1
        while self.pushed:
            last: cython.double = self.times.back()
            self.openings.jumps = 0
            if not self._replay() or passes > self.steps.size():
                return False
            passes, jumps = passes + 1 if jumps == self.openings.jumps else 0, self.openings.jumps
            if fresh and not jumps and self.times.back() > last + TINY:
                return False
        return True

    def _prepare_marks(self) -> None:
        later: vector[cython.uchar]
        later.resize(self.space.operators + 1)
        operator: cython.int
        for operator in range(self.space.operators):
            kind: cython.int = self.space.kinds[operator]
            later[operator] = kind >= DURING and not self.space.conditions.has(operator, 0)
            if kind == TIMED:
                mark, end = self.space.marks[operator], self.durations[operator]
                self.pending.push_back({"mark": mark, "place": -1, "end": end, "most": 0})
        marks: Table = self.space.ground.marks
        self.by_mark = marks.inverted(self.space.literals // 2, later.data())

    def _prepare_conditions(self) -> None:
        """Find the conditions that are only needed over all."""
        space: StateSpace = self.space
        facts = space.ground.facts
        operator: cython.int
        fact: cython.int
        k: cython.int
        self.lasting.resize(space.conditions.items.size())
        for operator in range(space.operators):
            if space.usable[operator] or space.kinds[operator] == DURING:
                lasting = space.ground.role(operator).lasting
                for k in range(
                    space.conditions.starts[operator], space.conditions.starts[operator + 1]
                ):
                    fact = space.conditions.items[k] >> 1
                    self.lasting[k] = fact == space.marks[operator] or facts[fact][0] in lasting

    def _prepare_bases(self) -> None:
        """List the facts under each derived one. Where time is no constraint, they are left out."""
        strata = self.space.ground.strata if self.timed else {}
        fact: cython.int
        self.bases = Table()
        for fact in range(self.space.literals // 2):
            if strata and fact in strata:
                self.bases.append(self.space.bases(fact))
            else:
                self.bases.close()
