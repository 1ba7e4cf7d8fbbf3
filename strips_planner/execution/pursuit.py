"""The pursuit of one goal: start what is ready, and plan again when nothing else will do."""

import math

from strips_planner.execution.attempt import Attempt
from strips_planner.execution.course import Course
from strips_planner.execution.crew import Crew
from strips_planner.execution.events import Code, Event, Kind, Progress
from strips_planner.execution.kernels import Agenda
from strips_planner.execution.knowledge import Knowledge
from strips_planner.execution.messages import PlanAdopted
from strips_planner.execution.outbox import Abort, Outbox
from strips_planner.execution.planning import Planning, has_gone
from strips_planner.execution.setbacks import not_repeatable
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Literal
from strips_planner.model.formulas import conjuncts, literals
from strips_planner.model.plan import Plan, Step
from strips_planner.model.state import State
from strips_planner.model.transition import take


class Pursuit:
    """Success and replanning are decided only while no step is under way, on a settled world."""

    def __init__(
        self,
        goal_id: str,
        planning: Planning,
        knowledge: Knowledge,
        crew: Crew,
        settings: MonitorSettings,
        out: Outbox,
    ) -> None:
        self.goal_id = goal_id
        self.attempts: set[Attempt] = set()
        self.planning = planning
        self._knowledge = knowledge
        self._crew = crew
        self._settings = settings
        self._out = out
        self._course: Course | None = None
        self._performers: list[Performer] = []
        self._put_off = math.inf
        # A goal of plain literals is the last kernel itself. Any other can hold in other ways.
        goal, derived = planning.goal, knowledge.task().domain.rules
        self._plain = all(
            isinstance(part, Literal) and part.fact[0] not in derived for part in conjuncts(goal)
        )
        named = {name for literal in literals(goal) for name in literal.fact[1:]}
        self._named = named if self._plain else None

    def progress(self) -> Progress:
        course = self._course
        kernel, steps = (course.kernel, len(course.plan.steps)) if course else (0, 0)
        ahead = course.ahead if course else None
        running = tuple(each.step.call for each in self._crew.attempts.values() if each.running)
        return Progress(self.goal_id, kernel, steps, running, self.planning.replans, ahead)

    def record(self, attempt: Attempt) -> None:
        if attempt in self.attempts:
            self.attempts.remove(attempt)
            self.planning.setbacks.record(attempt)

    def advance(self) -> bool:
        """Act on a trustworthy world state. Returns whether the goal holds, or raises `Abort`."""
        awaited = self._crew.awaited()
        if self._course is None and not self.planning.under_way:
            if awaited or self._waits_for_sight():
                return False
            if self._reached():
                return True
            self.planning.begin()
        if self._course is None:
            self._adopt()
        return self._course is not None and self._follow(self._course, awaited)

    def _adopt(self) -> None:
        result = self.planning.poll()
        if result and result.plan:
            self._performers = [self._performer(step) for step in result.plan.steps]
            self._course = Course(result.plan, self._out)
            self._out.send(PlanAdopted(self.goal_id, result))
            self._out.report(Kind.PLANNED, _summary(result.plan, result.strategy))

    def _performer(self, step: Step) -> Performer:
        if performer := self._settings.performer(step.call):
            return performer
        raise Abort(Code.PERFORMER_LOST, f"no performer serves {step}")

    def _follow(self, course: Course, awaited: list[Attempt]) -> bool:
        facts = self._knowledge.world.facts
        agenda = course.locate(facts, awaited)
        if not awaited and not (self._plain and agenda and agenda.steps) and self._reached():
            if self._waits_for_sight(self._named):
                return False
            course.finish(facts)
            return True
        reason = self._objection(course, agenda) if agenda else ""
        if agenda and not reason:
            reason = self._dispatch(course, agenda)
        if (reason or not agenda) and not self._crew.awaited() and not self._waits_for_sight():
            self._course = None
            fact = None if agenda else course.broken(facts)
            self.planning.again(reason or "no kernel holds", fact)
            self._adopt()
        return False

    def _waits_for_sight(self, objects: set[str] | None = None) -> bool:
        """Whether to put off a verdict, since these objects, or any, may not be where they were."""
        unseen, now = self._knowledge.awaited_objects(), self._out.now.robot
        if not (unseen if objects is None else unseen & objects):
            self._put_off = math.inf
            return False
        self._put_off = min(self._put_off, now)
        return now - self._put_off < self._settings.patience

    def _reached(self) -> bool:
        return State.of(self._knowledge.task()).holds(self.planning.goal)

    def _objection(self, course: Course, agenda: Agenda) -> str:
        """Why the agenda cannot be seen through, so that none of it should be started."""
        setbacks = self.planning.setbacks
        given_up, gone = self._crew.given_up(), self._knowledge.world.gone
        if not agenda.steps:
            return "the plan is done, but the goal does not hold"
        if not (setbacks.banned or setbacks.spent or given_up or gone):
            return ""
        for index in agenda.steps:
            call = course.plan.steps[index].call
            if lost := set(call[1:]) & gone:
                return has_gone(lost)
            if call in setbacks.spent and index in course.starts:
                return not_repeatable(call)
            if reason := setbacks.banned.get(call) or given_up.get(self._performers[index].name):
                return reason
        return ""

    def _dispatch(self, course: Course, agenda: Agenda) -> str:
        """Start every ready step that is free to go. Returns why one of them never will be."""
        obstacles = []
        for index in sorted(agenda.ready, key=course.plan.starts.__getitem__):
            step, performer = course.plan.steps[index], self._performers[index]
            if obstacle := self._crew.obstacle(step, performer):
                obstacles.append(obstacle)
            elif self._crew.watches[performer.name].alive:
                if reason := self._refusal(course, index):
                    return reason
                self._start(course, index)
        if len(obstacles) == len(agenda.ready) and not self._crew.awaited():
            cause = self._crew.given_up()[obstacles[0].performer]
            raise Abort(Code.PERFORMER_LOST, f"{cause}, and {obstacles[0].step} may be running")
        return ""

    def _refusal(self, course: Course, index: int) -> str:
        """The last check before a motion, of the action's own conditions in the observed world."""
        step = course.plan.steps[index]
        if course.starts[index] > self._settings.max_repeats:
            return f"{step} has been repeated {self._settings.max_repeats} times"
        try:
            take(State.of(self._knowledge.task()), step.call)
        except InvalidPlan as error:
            return f"{step} cannot start: {error}"
        return ""

    def _start(self, course: Course, index: int) -> None:
        step, performer = course.plan.steps[index], self._performers[index].name
        setbacks, now = self.planning.setbacks, self._out.now.robot
        fact = course.supplied(index, self._knowledge.world.facts, False)
        again = index in course.starts or setbacks.has_failed(step.call)
        for kind in [Kind.REPEATED] * again + [Kind.STARTED]:
            self._out.send(Event(now, kind, "", step.call, index, performer, course.kernel, fact))
        self._put_off = math.inf
        course.start(index)
        setbacks.start(step.call)
        self.attempts.add(self._crew.start(step, index, performer))


def _summary(plan: Plan, strategy: str) -> str:
    steps = "1 step" if len(plan.steps) == 1 else f"{len(plan.steps)} steps"
    return f"{steps}, makespan {plan.makespan:g}, by {strategy}"
