"""Large neighbourhood search (Shaw, 1998): replanning windows of a plan, and shortening holds."""

import random
from collections import Counter

from strips_planner.model.limits import Deadline
from strips_planner.scheduling.annealing import Annealer
from strips_planner.search.best_first import BestFirstSearch
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.state_space import StateSpace

EVALUATIONS = 12
"""For one window. A way that takes longer to find is rarely a better one."""
LONG_HOLD = 5  # steps, and uses: fewer tries more holds, most of them not worth ending
MAX_HOLDS = 200  # more frees more resources, at one replay of the plan each
RELEASE_WORK = 20_000_000


class NeighborhoodSearch:
    """A source of the moves that reordering cannot find: another route, machine or handover."""

    def __init__(self, space: StateSpace, start: bytes, annealer: Annealer, by_cost: bool) -> None:
        self._space, self._start, self._annealer = space, start, annealer
        self._heuristic = FFHeuristic(space)
        self._random = random.Random(0)
        self._debt = 0
        amounts = space.ground.costs if by_cost else space.ground.durations
        if total := sum(amounts[step] for step in annealer.best):
            self._heuristic.weigh(amounts, total / len(annealer.best) / 4)

    def release_resources(self, deadline: Deadline) -> None:
        """Try to end each long hold on something that many steps take, such as a free hand."""
        limit = self._annealer.work + RELEASE_WORK
        taken: dict[int, int] = {}
        uses = Counter[int]()
        holds = []
        for place, operator in enumerate(self._annealer.steps):
            for effect in sorted(self._space.effects[operator], key=lambda each: not each & 1):
                if effect & 1:
                    taken[effect ^ 1] = place
                    uses[effect ^ 1] += 1
                elif place - (since := taken.pop(effect, place)) > LONG_HOLD:
                    holds.append((place - since, since, effect))
        longest = sorted((hold for hold in holds if uses[hold[2]] > LONG_HOLD), reverse=True)
        for _, since, literal in sorted(longest[:MAX_HOLDS], key=lambda hold: -hold[1]):
            if deadline.passed() or self._annealer.work > limit:
                break
            self._annealer.release(since, literal)

    def run(self, work: int, deadline: Deadline) -> None:
        self._debt -= work
        while self._debt < 0 and (steps := self._annealer.steps) and not deadline.passed():
            first, last = self._annealer.window()
            state = self._space.after(self._start, steps[:first])
            banned = self._random.choice([*steps[first:last], None])
            kernel = self._space.kernel(steps[last:])
            if self._space.numeric:  # of the bounds, those that the window leaves true
                left = self._space.after(state, steps[first:last])
                kernel = [literal for literal in kernel if self._space.is_true(left, literal)]
            self._heuristic.aim(kernel)
            if banned is not None:
                self._heuristic.ban(banned, 1)
            search = BestFirstSearch(self._heuristic, state, Deadline())
            path = search.run(EVALUATIONS)
            if banned is not None:
                self._heuristic.ban(banned, -1)
            before = self._annealer.work
            if path is not None and path != steps[first:last]:
                self._annealer.replace(first, last, path)
            searched = search.evaluations * (500 + 4 * self._space.units)
            if self._space.numeric:  # its search explores further, and repeats steps
                axioms = self._space.units - self._space.first_axiom
                searched = 3 * searched + search.walked * (20 + 4 * axioms)
                searched += self._annealer.work - before
            self._debt += 5000 + 150 * len(steps) + searched  # in the list scheduler's work units
