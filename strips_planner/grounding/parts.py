"""A task with time as one with plain actions: whole steps, starts, ends and timed literals.

A fact, the mark, holds from a start to its end. A timed literal that is no window is the end of a
step that began at time 0.
"""

from collections.abc import Iterator, Set
from dataclasses import replace

from strips_planner.grounding.durations import duration_choices
from strips_planner.grounding.ground_task import Kind, Role
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import TRUE, Formula, Variable, all_of, conjuncts
from strips_planner.model.numbers import DURATION, Update
from strips_planner.model.task import Action, Effect, Task
from strips_planner.model.windows import Moment, Windows


class Parts:
    """`task` has the parts as its actions, and `roles` says what each is.

    The actions in `split` are split. A plain one among them takes no time.
    """

    def __init__(self, task: Task, split: Set[str]) -> None:
        self.windows = Windows(task)
        task = self.windows.task
        self._domain = domain = task.domain
        self._predicates, self._functions = dict(domain.predicates), dict(domain.functions)
        self._actions: dict[str, Action] = {}
        self.roles: dict[str, Role] = {}
        self.pending: set[Fact] = set()
        """The marks of the timed literals."""
        for action in domain.actions.values():
            for number, choice in enumerate(duration_choices(task, action)):
                name = f"{action.name} {number}" if number else action.name
                if action.durative and action.name in split:
                    self._split(name, choice)
                elif action.name in split:
                    self._add(name, replace(choice, duration=0.0), self._role(choice, Kind.INSTANT))
                else:
                    fixed = choice if choice.longest is None else replace(choice, longest=None)
                    self._add(name, fixed, self._role(choice, Kind.WHOLE))
        self._add_timed(task)
        self.task = task
        if all(domain.actions.get(name) is part for name, part in self._actions.items()):
            return
        parts = {"predicates": self._predicates, "functions": self._functions}
        self.task = replace(
            task,
            domain=replace(domain, actions=self._actions, **parts),  # type: ignore[arg-type]
            facts=task.facts | self.pending if self.pending else task.facts,
        )

    def _add(self, name: str, action: Action, role: Role) -> None:
        self._actions[name] = action if action.name == name else replace(action, name=name)
        self.roles[name] = role

    def _role(self, action: Action, kind: Kind, mark: Literal | None = None) -> Role:
        read = {Kind.START: [action.precondition], Kind.END: [action.end_condition]}
        instants = read.get(kind, [action.precondition, action.end_condition])
        lasting = self._domain.reads(action.invariant) if action.durative else frozenset()
        lasting = lasting and lasting - self._domain.reads(*instants)
        absent = {Kind.START: Moment.END, Kind.END: Moment.START}.get(kind)
        windows = [need for need in self.windows.needs[action.name] if need[0] != absent]
        return Role(action.name, kind, mark, lasting, tuple(windows))

    def _split(self, name: str, action: Action) -> None:
        parameters = action.parameters
        mark = self._fact(f"{name} running", parameters)
        length = (f"{name} duration", *mark.fact[1:])
        notes = [Effect((mark,))]
        endings = [Effect((mark.negated(),))]
        if action.reads_duration:
            self._functions[length[0]] = parameters
            notes.append(Effect((), updates=(Update(length, action.duration, True),)))
            endings.append(Effect((), updates=(Update(length, 0.0, True),)))
        for number, effect in enumerate(action.end_effects):
            updates = tuple(update.given({DURATION: length}) for update in effect.updates)
            condition = effect.condition
            if effect.start_condition is not TRUE:
                armed = self._fact(f"{name} armed {number}", parameters + effect.variables)
                notes.append(Effect((armed,), effect.variables, effect.start_condition))
                endings.append(Effect((armed.negated(),), effect.variables))
                condition = all_of([armed, condition])
            endings.append(Effect(effect.literals, effect.variables, condition, updates=updates))
        start = replace(
            action,
            effects=(*action.effects, *notes),
            invariant=all_of(self._known_before(action)),
            end_condition=TRUE,
            end_effects=(),
        )
        running = all_of([mark, action.invariant])
        idle = Action(name, parameters, running, (), cost=0.0, duration=0.0)
        end = replace(
            idle, precondition=all_of([running, action.end_condition]), effects=tuple(endings)
        )
        self._add(f"{name} starts", start, self._role(action, Kind.START, mark))
        self._add(f"{name} goes on", idle, self._role(action, Kind.DURING, mark))
        self._add(f"{name} ends", end, self._role(action, Kind.END, mark))

    def _known_before(self, action: Action) -> Iterator[Formula]:
        """The parts of an invariant that read no function that the start changes."""
        changed = {update.term[0] for effect in action.effects for update in effect.updates}
        parts = conjuncts(action.invariant)
        return (part for part in parts if self._domain.reads(part).isdisjoint(changed))

    def _add_timed(self, task: Task) -> None:
        last: dict[Fact, Literal] = {}
        for number, timed in enumerate(task.timed):
            name, fact = f"(timed) {number}", timed.literal.fact
            mark = self._fact(name, ())
            due = all_of([mark, last[fact].negated() if fact in last else TRUE])
            effect = Effect((timed.literal, mark.negated()))
            action = Action(name, (), due, (effect,), cost=0.0, duration=timed.time)
            self._add(name, action, Role(name, Kind.TIMED, mark, timed=timed))
            self.pending.add(mark.fact)
            last[fact] = mark

    def _fact(self, predicate: str, parameters: tuple[Variable, ...]) -> Literal:
        self._predicates[predicate] = parameters
        return Literal((predicate, *[parameter.name for parameter in parameters]))
