"""Grounding only what a goal is likely to need, where all of a world would be too much.

An effect such as `(at ?item ?room)` or `(on ?x ?y)` has a fact for each pair of objects, and brings
operators for each. Few of those matter: where things are, and where the goal wants them. So such an
effect is confined to the facts that the task names. That only leaves operators out, so any plan is
valid. If there is none, the planner grounds more (Gnad et al., 2019).
"""

import math
from functools import cached_property
from itertools import product

from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import Variable, conjuncts, literals
from strips_planner.model.task import Action, Task
from strips_planner.model.universe import Universe

MANY_FACTS = 30_000  # of one effect: with fewer, all of them are grounded in a moment
MANY_OBJECTS = 100  # in one of its places


class Focus:
    """For each action, the static conditions that confine it, and the `facts` that those allow."""

    def __init__(self, task: Task, universe: Universe) -> None:
        self._task, self._universe = task, universe
        self.facts: list[Fact] = []
        self.conditions: dict[str, list[Literal]] = {}
        if len(task.objects) >= MANY_OBJECTS and task.metric is None:
            for action in task.domain.actions.values():
                for effect in action.effects:
                    if not effect.variables:
                        self._confine(action, [fact for fact, adds in effect.literals if adds])

    def _confine(self, action: Action, added: list[Fact]) -> None:
        variables = {variable.name: variable for variable in action.parameters}
        for fact in added:
            ranges = [self._range(action, variables.get(term, term)) for term in fact[1:]]
            sizes = sorted(map(len, ranges))
            if len(sizes) < 2 or math.prod(sizes) < MANY_FACTS or sizes[-2] < 8:
                continue
            name = f"(named) {len(self.facts)}"
            if not (allowed := self._allowed(fact[0], ranges)):
                continue
            self.facts += [(name, *each) for each in allowed]
            self.conditions.setdefault(action.name, []).append(Literal((name, *fact[1:])))

    @cached_property
    def _goals(self) -> list[Fact]:
        ground = self._universe.instantiate(self._task.goal, {})
        return [fact for fact, positive in literals(ground) if positive]

    def _range(self, action: Action, term: Variable | str) -> dict[str, None]:
        """The objects that fit a term, by its type and by the static conditions on it alone."""
        if isinstance(term, str):
            return {term: None}
        universe, members = self._universe, self._universe.members(term.types)
        for part in conjuncts(action.precondition):
            alone = isinstance(part, Literal) and part.positive and part.fact[1:] == (term.name,)
            if isinstance(part, Literal) and alone and part.fact[0] in universe.static:
                members = {n: None for n in members if (part.fact[0], n) in universe.facts}
        return members

    def _allowed(self, predicate: str, ranges: list[dict[str, None]]) -> set[Fact]:
        """The arguments that the start or the goal has, and if those are few, all of some objects.

        These are the objects that the goal is about, and those that are nowhere, as one in a hand.
        """
        held = {fact[1:] for fact in self._task.facts if fact[0] == predicate}
        wanted = {fact[1:] for fact in self._goals if fact[0] == predicate}
        place = max(range(len(ranges)), key=lambda k: len(ranges[k]))
        free = ranges[place].keys() - {args[place] for args in held}
        free |= {name for goal in self._goals for name in goal[1:] if name in ranges[place]}
        wide = [*ranges[:place], free, *ranges[place + 1 :]]
        return held | wanted | set(product(*wide) if math.prod(map(len, wide)) < MANY_FACTS else ())
