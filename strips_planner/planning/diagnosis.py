"""Why a goal is out of reach, by this project's own walk back to what nothing achieves."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from strips_planner.grounding.splitting import made, wishes
from strips_planner.model.facts import Binding, Call, CallFilter, Fact, Literal, bind, show
from strips_planner.model.formulas import (
    FALSE,
    And,
    Comparison,
    Condition,
    Formula,
    Or,
    Quantified,
    Variable,
    all_of,
    conjuncts,
    substitute,
)
from strips_planner.model.limits import Deadline
from strips_planner.model.numbers import (
    DURATION,
    Expression,
    bind_expression,
    evaluate,
    function_terms,
    outcomes,
    why_undefined,
)
from strips_planner.model.task import Action, Effect, Task
from strips_planner.model.unification import unify_atoms
from strips_planner.model.universe import Universe
from strips_planner.model.windows import Windows

_MAX_WAYS = 2000  # more achievers may show a plainer cause, and delay the answer
_MAX_DEPTH = 12  # a longer chain gets nearer the root cause, and is harder to read


class _Way(NamedTuple):
    """A step or rule, and what stands in its way: conditions that it needs, or other reasons."""

    step: str
    obstacles: list[Formula | str]


class Diagnosis:
    """An explainer of failure. `reachable` says if a fluent condition can hold, deletes ignored."""

    def __init__(
        self,
        task: Task,
        deadline: Deadline,
        reachable: Callable[[Condition], bool],
        avoid: CallFilter,
        is_late: Callable[[Call], bool],
    ) -> None:
        self._task, self._windows = task, Windows(task)
        self._universe = Universe(self._windows.task, deadline)
        self._reachable, self._avoid, self._is_late = reachable, avoid, is_late

    def explain(self) -> str:
        culprit = [*self._obstacles(self._task.goal, {}), self._task.goal][0]
        head, seen, needs = f"the goal {culprit} cannot be reached", [culprit], ""
        while len(seen) < _MAX_DEPTH:
            last = seen[-1]
            if plain := self._plain_cause(last, seen[:-1]):
                return f"{head}{needs}{', but' if needs else ':'} {plain}"
            if not isinstance(last, Condition):
                break
            ways = [way for way in islice(self._ways(last), _MAX_WAYS) if way.obstacles]
            if not ways:
                return f"{head}{needs}{self._nothing_helps(last, bool(needs))}"
            fresh = [way for way in ways if not set(way.obstacles) & set(seen)]
            if not fresh:
                break
            step, obstacles = min(fresh, key=self._remoteness)
            needs += f"{';' if needs else ':'} {step} "
            if isinstance(obstacles[0], str):
                return f"{head}{needs}{obstacles[0]}"
            needs += f"needs {obstacles[0]}"
            seen.append(obstacles[0])
        return f"{head}{needs}{needs and ', which can never hold'}"

    def _remoteness(self, way: _Way) -> tuple[int, int]:
        """A step that static facts allow is the likelier meant, however much else it lacks."""
        literals = [each for each in way.obstacles if isinstance(each, Literal)]
        return sum(each.fact[0] in self._universe.static for each in literals), len(way.obstacles)

    def _plain_cause(self, condition: Formula, earlier: list[Formula]) -> str:
        """A cause that no step can be blamed for: a missing value, object or whereabouts."""
        universe = self._universe
        if isinstance(condition, Comparison):
            return self._undefined(condition.left) or self._undefined(condition.right)
        if isinstance(condition, Quantified) and not condition.universal:
            return self._empty_type(condition.variables)
        if isinstance(condition, Literal) and condition.positive:
            name, *args = condition.fact
            for other in (each.fact for each in earlier if isinstance(each, Literal)):
                if other[0] == name and name in universe.domain.fluent:
                    places = list(
                        zip(args, other[1:], universe.domain.predicates[name], strict=True)
                    )
                    pattern = (name, *[a if a == b else each.name for a, b, each in places])
                    if all(unify_atoms(pattern, fact) is None for fact in self._task.facts):
                        kinds = " and ".join(" or ".join(v.types) for a, b, v in places if a != b)
                        return f"{show(pattern)} holds for no {kinds} at the start"
        return ""

    def _nothing_helps(self, condition: Condition, needed: bool) -> str:
        if isinstance(condition, Literal):
            return (
                ", which nothing achieves"
                if needed
                else ": it does not hold and nothing achieves it"
            )
        values = self._universe.values
        terms = [term for term in dict.fromkeys(condition.terms()) if term in values]
        numbers = " and ".join(f"{show(term)} is {values[term]:.10g}" for term in terms[:3])
        lead = ", but" if needed else ":"
        return f"{lead} {numbers or 'it does not hold'}, and nothing makes up for that"

    def _obstacles(self, formula: Formula, binding: Binding) -> list[Formula]:
        """The parts of a conjunction that can never hold, narrowed to one fact where possible."""
        obstacles: list[Formula] = []
        for part in conjuncts(formula):
            ground = self._universe.instantiate(part, binding)
            if not self._possible(ground):
                facts = [each for each in conjuncts(ground) if isinstance(each, Condition)]
                blocked = [each for each in facts if not self._reachable(each)]
                obstacles.append([*blocked, substitute(part, binding)][0])
        return obstacles

    def _possible(self, ground: Formula) -> bool:
        if isinstance(ground, And | Or):
            return (all if isinstance(ground, And) else any)(map(self._possible, ground.parts))
        return isinstance(ground, Condition) and self._reachable(ground)

    def _ways(self, condition: Condition) -> Iterator[_Way]:
        """Each step or rule that could achieve a condition, or bring it nearer."""
        domain = self._universe.domain
        if isinstance(condition, Literal) and condition.positive:
            for rule in domain.rules.get(condition.fact[0], ()):
                names = [variable.name for variable in rule.parameters]
                binding = dict(zip(names, condition.fact[1:], strict=True))
                yield _Way(show(condition.fact), [*self._obstacles(rule.body, binding)])
        for action in domain.actions.values():
            for effect in action.effects + action.end_effects:
                for pattern, target in _matches(effect, condition):
                    if (known := unify_atoms(pattern, target)) is not None:
                        yield from islice(self._steps(action, effect, known), _MAX_WAYS // 4)

    def _steps(self, action: Action, effect: Effect, known: Binding) -> Iterator[_Way]:
        universe, variables = self._universe, action.parameters + effect.variables
        if any(
            known[v.name] not in universe.members(v.types) for v in variables if v.name in known
        ):
            return
        rest = tuple(variable for variable in variables if variable.name not in known)
        pattern = (action.name, *[each.name for each in action.parameters])
        if empty := self._empty_type(rest):
            yield _Way(show(bind(pattern, known)), [f"cannot be taken, since {empty}", FALSE])
        needs = all_of([action.conditions, effect.start_condition, effect.condition])
        allowed = list(islice(universe.bindings(rest, known, needs), _MAX_WAYS // 8))
        for binding in [*allowed, *islice(universe.bindings(rest, known), _MAX_WAYS // 8)]:
            call = bind(pattern, binding)
            bans = ["is ruled out"] if self._avoid and self._avoid(call) else []
            unusable = [*bans, *self._bad_amounts(action, binding), *self._missed(action, call)]
            yield _Way(show(call), [*self._obstacles(needs, binding), *unusable])

    def _empty_type(self, variables: tuple[Variable, ...]) -> str:
        empty = (each.types for each in variables if not self._universe.members(each.types))
        return next((f"there is no object of type {' or '.join(types)}" for types in empty), "")

    def _undefined(self, expression: Expression) -> str:
        """Why a ground expression can never have a value, if that is so."""
        values, actions = self._universe.values, self._universe.domain.actions.values()
        assigned = {update.term[0] for each in actions for update in each.updates if update.assigns}
        terms = [term for term in function_terms(expression) if term != DURATION]
        if missing := [term for term in terms if term not in values and term[0] not in assigned]:
            return f"{show(missing[0])} has no value"
        fixed = self._universe.changing.isdisjoint(term[0] for term in terms)
        if (
            fixed
            and DURATION not in function_terms(expression)
            and math.isnan(evaluate(expression, {}, values))
        ):
            return why_undefined(expression, values)
        return ""

    def _bad_amounts(self, action: Action, binding: Binding) -> Iterator[str]:
        for name, amount in {"duration": action.duration, "cost": action.cost}.items():
            if cause := self._undefined(bind_expression(amount, binding)):
                yield f"has no {name}, since {cause}"
            elif (
                value := evaluate(amount, binding, self._universe.values)
            ) < 0 or value == math.inf:
                yield f"has a {name} of {value:g}"
        for effect in action.effects + action.end_effects:
            for update in (each.bound(binding) for each in effect.updates if not effect.variables):
                if cause := self._undefined(update.amount) or self._undefined(
                    outcomes([update])[update.term]
                ):
                    yield f"cannot change {show(update.term)}, since {cause}"

    def _missed(self, action: Action, call: Call) -> Iterator[str]:
        for _, (fact, positive) in self._windows.needs[action.name] if self._is_late(call) else ():
            literal = Literal(bind(fact, action.binding(call)), positive)
            spans = self._windows.spans(literal)
            if not spans:
                yield f"needs {literal}, which never holds"
            elif spans[-1].closes < math.inf:
                times = " and ".join(f"from {max(a, 0):g} to {b:g}" for a, b in spans[:3])
                more = " and so on" if spans[3:] else ""
                yield f"cannot be done in time: {literal} holds only {times}{more}"


def _matches(effect: Effect, condition: Condition) -> Iterator[tuple[Fact, Fact]]:
    """The pairs of what an effect writes and what a condition reads, where that could help."""
    if isinstance(condition, Literal):
        yield from (
            (f, condition.fact) for f, sign in effect.literals if sign == condition.positive
        )
    elif not made((effect,)).isdisjoint(wishes(condition)):
        yield from ((each.term, term) for each in effect.updates for term in condition.terms())
