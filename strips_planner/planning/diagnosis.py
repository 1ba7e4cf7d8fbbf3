"""Why a goal is out of reach, by this project's own walk back to what nothing achieves."""

import math
from collections.abc import Callable, Iterator
from itertools import islice

from strips_planner.model.facts import Binding, CallFilter, Literal, show
from strips_planner.model.formulas import And, Formula, Or, all_of, conjuncts, substitute
from strips_planner.model.numbers import bind_expression, evaluate, function_terms
from strips_planner.model.task import Action
from strips_planner.model.unification import unify_atoms
from strips_planner.model.universe import Universe

_MAX_WAYS = 2000  # more achievers may show a plainer cause, and delay the answer
_MAX_DEPTH = 12  # a longer chain gets nearer the root cause, and is harder to read

_Way = tuple[str, list[Formula | str]]
"""A step or rule, and what stands in its way: conditions that it needs, or a reason in words."""


class Diagnosis:
    """An explainer of failure. `reachable` says if a fluent literal can hold, deletes ignored."""

    def __init__(
        self, universe: Universe, reachable: Callable[[Literal], bool], avoid: CallFilter
    ) -> None:
        self._universe, self._reachable, self._avoid = universe, reachable, avoid

    def explain(self, goal: Formula) -> str:
        culprit = [*self._obstacles(goal, {}), goal][0]
        seen, needs = [culprit], ""
        while len(seen) < _MAX_DEPTH and isinstance(last := seen[-1], Literal):
            ways = [way for way in islice(self._ways(last), _MAX_WAYS) if way[1]]
            if not ways:
                ending = " and nothing achieves it" if not needs else ", which nothing achieves"
                start = "" if needs else ": it does not hold"
                return f"the goal {culprit} cannot be reached{needs}{start}{ending}"
            fresh = [way for way in ways if not set(way[1]) & set(seen)]
            if not fresh:
                break
            step, obstacles = min(fresh, key=lambda way: len(way[1]))
            needs += f"{';' if needs else ':'} {step} "
            if isinstance(obstacles[0], str):
                return f"the goal {culprit} cannot be reached{needs}{obstacles[0]}"
            needs += f"needs {obstacles[0]}"
            seen.append(obstacles[0])
        return f"the goal {culprit} cannot be reached{needs}{needs and ', which can never hold'}"

    def _obstacles(self, formula: Formula, binding: Binding) -> list[Formula]:
        """The parts of a conjunction that can never hold, narrowed to one fact where possible."""
        obstacles: list[Formula] = []
        for part in conjuncts(formula):
            ground = self._universe.instantiate(part, binding)
            if not self._possible(ground):
                facts = [each for each in conjuncts(ground) if isinstance(each, Literal)]
                blocked = [each for each in facts if not self._reachable(each)]
                obstacles.append([*blocked, substitute(part, binding)][0])
        return obstacles

    def _possible(self, ground: Formula) -> bool:
        if isinstance(ground, And | Or):
            return (all if isinstance(ground, And) else any)(map(self._possible, ground.parts))
        return isinstance(ground, Literal) and self._reachable(ground)

    def _ways(self, literal: Literal) -> Iterator[_Way]:
        """Each step or rule that could achieve a literal."""
        universe = self._universe
        if literal.positive and literal.fact[0] in universe.domain.rules:
            for rule in universe.domain.rules[literal.fact[0]]:
                names = [variable.name for variable in rule.parameters]
                binding = dict(zip(names, literal.fact[1:], strict=True))
                yield show(literal.fact), [*self._obstacles(rule.body, binding)]
        for action in universe.domain.actions.values():
            yield from islice(self._steps(action, literal), _MAX_WAYS // 4)

    def _steps(self, action: Action, literal: Literal) -> Iterator[_Way]:
        for effect in action.effects + action.end_effects:
            variables = action.parameters + effect.variables
            needs = all_of([action.conditions, effect.start_condition, effect.condition])
            for fact, positive in effect.literals:
                known = unify_atoms(fact, literal.fact) if positive == literal.positive else None
                if known is None or any(
                    known[v.name] not in self._universe.members(v.types)
                    for v in variables
                    if v.name in known
                ):
                    continue
                rest = tuple(variable for variable in variables if variable.name not in known)
                for binding in self._universe.bindings(rest, known):
                    call = (action.name, *[binding[each.name] for each in action.parameters])
                    bans = ["is ruled out"] if self._avoid and self._avoid(call) else []
                    unusable = [*bans, *self._bad_amounts(action, binding)]
                    yield show(call), [*self._obstacles(needs, binding), *unusable]

    def _bad_amounts(self, action: Action, binding: Binding) -> Iterator[str]:
        values = self._universe.values
        for name, amount in {"duration": action.duration, "cost": action.cost}.items():
            terms = function_terms(bind_expression(amount, binding))
            if missing := [term for term in terms if term not in values]:
                yield f"has no {name}, since {show(missing[0])} has no value"
            elif not 0 <= (value := evaluate(amount, binding, values)) < math.inf:
                yield f"has a {name} of {value:g}"
