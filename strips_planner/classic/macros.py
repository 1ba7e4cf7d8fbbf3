"""Macro operators (Fikes, Hart and Nilsson, 1972): a sequence of actions composed into one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from strips_planner.classic.operators import Goal, Operator, listed, schema
from strips_planner.classic.regression import regress
from strips_planner.model.errors import InputError, require_known
from strips_planner.model.facts import Call, Literal, bind, is_variable, show
from strips_planner.model.formulas import Variable
from strips_planner.model.numbers import Arithmetic, bind_expression
from strips_planner.model.task import Action, Domain
from strips_planner.model.unification import variables


@dataclass(frozen=True)
class Macro:
    """A macro operator. Its `action` does just what `steps` do, wherever its precondition holds."""

    steps: tuple[Call, ...]
    operator: Operator
    action: Action

    def __str__(self) -> str:
        op = self.operator
        steps, adds, deletes = (listed(map(show, x)) for x in (self.steps, op.adds, op.deletes))
        return f"{op} is {steps}: needs {listed(op.preconditions)}; adds {adds}; deletes {deletes}"

    def expand(self, call: Call) -> list[Call]:
        return [bind(step, self.action.binding(call)) for step in self.steps]


def macro(domain: Domain, name: str, steps: Sequence[Call]) -> Macro:
    """Compose steps whose arguments are variables or constants. Raises `InputError`."""
    if not steps:
        raise InputError("it has no steps")
    parameters = _parameters(domain, steps)
    whole = Operator((name, *[parameter.name for parameter in parameters]), (), (), ())
    for step in steps:
        whole = compose(whole, schema(domain, step[0]).on(step[1:]))
    parts = [(domain.actions[step[0]], step) for step in steps]
    costs = tuple([bind_expression(part.cost, part.binding(step)) for part, step in parts])
    times = tuple([bind_expression(part.duration, part.binding(step)) for part, step in parts])
    action = whole.action(parameters)
    action = replace(action, cost=Arithmetic("+", costs), duration=Arithmetic("+", times))
    return Macro(tuple(steps), whole, action)


def compose(first: Operator, second: Operator) -> Operator:
    """One operator for two in a row.

    Where it matters whether two variables are the same object, it requires that they are not.
    """
    needs = list(first.preconditions)
    for need in second.preconditions:
        if not (cases := regress(need, first)):
            raise InputError(f"{second} needs {need}, which an earlier step undoes")
        needs += _general(cases, needs)
    kept = []
    for fact in first.adds:
        if cases := regress(Literal(fact), second):
            needs += [part for part in _general(cases, needs) if part.fact[0] == "="]
            kept.append(fact)
    adds = dict.fromkeys([*kept, *second.adds])
    deletes = dict.fromkeys(fact for fact in first.deletes + second.deletes if fact not in adds)
    return Operator(first.call, _distinct(needs), tuple(adds), tuple(deletes))


def _general(cases: list[Goal], assumed: list[Literal]) -> Goal:
    """The case that equates no variables, and that assumes the least beyond `assumed`."""

    def narrowness(case: Goal) -> tuple[int, int]:
        equalities = sum(positive and fact[0] == "=" for fact, positive in case)
        return equalities, len(_distinct([*assumed, *case]))

    return min(cases, key=narrowness)


def _distinct(literals: Iterable[Literal]) -> Goal:
    """The literals without repeats, whichever way round an equality is written."""
    ordered = (Literal(("=", *sorted(f[1:])) if f[0] == "=" else f, sign) for f, sign in literals)
    return tuple(dict.fromkeys(ordered))


def _parameters(domain: Domain, steps: Sequence[Call]) -> tuple[Variable, ...]:
    """The variables as they first appear, each with the types that fit all its uses."""
    kinds = {name: list(domain.types) for name in variables(tuple(steps))}
    for name, *args in steps:
        step = show((name, *args))
        require_known("action", name, domain.actions)
        if len(args) != len(parameters := domain.actions[name].parameters):
            raise InputError(f"{step}: '{name}' takes {len(parameters)} arguments")
        for arg, parameter in zip(args, parameters, strict=True):
            if not is_variable(arg) and arg not in domain.constants:
                raise InputError(
                    f"'{arg}' is no constant of the domain; a variable starts with '?'"
                )
            possible = kinds[arg] if is_variable(arg) else [domain.constants[arg]]
            possible[:] = [kind for kind in possible if domain.is_a(kind, parameter.types)]
            if not possible:
                raise InputError(f"{step}: {arg} cannot be of the type of {parameter}")
    return tuple([Variable(name, tuple(types)) for name, types in kinds.items()])
