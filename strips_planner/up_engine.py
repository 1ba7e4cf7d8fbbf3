"""This planner as a oneshot engine of the Unified Planning library."""

import math
import time
from fractions import Fraction
from typing import IO, Any
from warnings import warn

from unified_planning.engines import Engine, LogLevel, LogMessage, PlanGenerationResult
from unified_planning.engines import PlanGenerationResultStatus as Outcome
from unified_planning.engines.mixins import OneshotPlannerMixin, OptimalityGuarantee
from unified_planning.environment import Environment, get_environment
from unified_planning.exceptions import UPException
from unified_planning.io import PDDLWriter
from unified_planning.model import DurativeAction, Problem, ProblemKind
from unified_planning.model.walkers import Simplifier
from unified_planning.plans import (
    ActionInstance,
    PartialOrderPlan,
    SequentialPlan,
    TimeTriggeredPlan,
)

from strips_planner.model.errors import InputError, InvalidPlan
from strips_planner.model.facts import Call, show
from strips_planner.model.numbers import TOLERANCE
from strips_planner.model.plan import Plan, PlanResult, Status
from strips_planner.model.separation import separated
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.temporal_network import SEPARATION
from strips_planner.model.transition import GroundAction, apply
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planner import DEFAULT_IMPROVE, Planner

NAME = "strips-planner"

_KIND_VERSION = 3
_FEATURES = """
    ACTION_BASED FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES EXISTENTIAL_CONDITIONS
    UNIVERSAL_CONDITIONS CONDITIONAL_EFFECTS FORALL_EFFECTS
    CONTINUOUS_TIME STATIC_FLUENTS_IN_DURATIONS INT_TYPE_DURATIONS REAL_TYPE_DURATIONS
    ACTIONS_COST STATIC_FLUENTS_IN_ACTIONS_COST INT_NUMBERS_IN_ACTIONS_COST
    REAL_NUMBERS_IN_ACTIONS_COST PLAN_LENGTH MAKESPAN UNDEFINED_INITIAL_NUMERIC
    SIMPLE_NUMERIC_PLANNING GENERAL_NUMERIC_PLANNING INT_FLUENTS REAL_FLUENTS INCREASE_EFFECTS
    DECREASE_EFFECTS STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_NUMERIC_ASSIGNMENTS
    FLUENTS_IN_DURATIONS FLUENTS_IN_ACTIONS_COST DURATION_INEQUALITIES FINAL_VALUE
"""
_OUTCOMES = {
    Status.SOLVED: Outcome.SOLVED_SATISFICING,
    Status.UNSOLVABLE: Outcome.UNSOLVABLE_PROVEN,
    Status.GAVE_UP: Outcome.UNSOLVABLE_INCOMPLETELY,
    Status.INVALID_INPUT: Outcome.UNSUPPORTED_PROBLEM,
}


def register(environment: Environment | None = None) -> None:
    """Make the engine known as `NAME`. Doing so twice does no harm."""
    factory = get_environment(environment).factory
    if NAME not in factory.engines:
        factory.add_engine(NAME, __name__, StripsPlanner.__name__)


class StripsPlanner(Engine, OneshotPlannerMixin):  # type: ignore[misc]
    """The engine: timed plans for temporal problems, and else sequences or partial orders."""

    def __init__(
        self,
        strategy: str = "abstrips",
        improve: float = DEFAULT_IMPROVE,
        partial_order: bool = False,
    ) -> None:
        Engine.__init__(self)
        OneshotPlannerMixin.__init__(self)
        self._options: dict[str, Any] = {"strategy": strategy, "improve": float(improve)}
        self._partial_order = partial_order

    @property
    def name(self) -> str:
        return NAME

    @staticmethod
    def supported_kind() -> ProblemKind:
        return ProblemKind(_FEATURES.split(), _KIND_VERSION)

    @staticmethod
    def supports(problem_kind: ProblemKind) -> bool:
        return bool(problem_kind <= StripsPlanner.supported_kind())

    @staticmethod
    def satisfies(optimality_guarantee: OptimalityGuarantee) -> bool:
        return bool(optimality_guarantee == OptimalityGuarantee.SATISFICING)

    def _solve(
        self,
        problem: Problem,
        heuristic: object = None,
        timeout: float | None = None,
        output_stream: IO[str] | None = None,
    ) -> PlanGenerationResult:
        if heuristic is not None:
            warn(f"{NAME} ignores the heuristic", stacklevel=3)
        start, limit = time.monotonic(), math.inf if timeout is None else timeout
        try:
            writer = PDDLWriter(problem)
            task = parse_task(parse_domain(writer.get_domain()), writer.get_problem())
        except (InputError, UPException) as error:
            result = PlanResult(Status.INVALID_INPUT, str(error))
        else:
            result = self._plan(task, start + limit)
        seconds, outcome = time.monotonic() - start, _OUTCOMES[result.status]
        if result.status is Status.GAVE_UP and seconds >= limit:
            outcome = Outcome.TIMEOUT
        elif result.status is Status.GAVE_UP and "memory limit" in result.message:
            outcome = Outcome.MEMOUT
        if output_stream:
            print(result.message or result.status, file=output_stream)
        return PlanGenerationResult(
            outcome,
            result.plan and self._translate(result.plan, problem, writer),
            NAME,
            {"engine_internal_time": str(seconds), "strategy": result.strategy},
            [LogMessage(LogLevel.INFO, result.message)] if result.message else [],
        )

    def _plan(self, task: Task, end: float) -> PlanResult:
        """Plan without the steps that the library would read otherwise than PDDL does."""
        planner, avoided = Planner(), set[Call]()
        while True:
            left = max(end - time.monotonic(), 1e-9)
            avoid = avoided.__contains__ if avoided else None
            result = planner.plan(task, time_limit=left, avoid=avoid, **self._options)
            if avoided and result.status is Status.UNSOLVABLE:
                message = f"{show(min(avoided))} lasts 0, and its start and its end conflict"
                return PlanResult(Status.GAVE_UP, message)
            if not (result.plan and (call := _ambiguous(task, result.plan))):
                return result
            avoided.add(call)

    def _translate(self, plan: Plan, problem: Problem, writer: PDDLWriter) -> object:
        items = ([*map(writer.get_item_named, step.call)] for step in plan.steps)
        steps = [ActionInstance(action, arguments) for action, *arguments in items]
        if problem.kind.has_continuous_time():
            return TimeTriggeredPlan(_timed(plan, steps, problem), problem.environment)
        if not self._partial_order:
            return SequentialPlan(steps, problem.environment)
        successors: dict[ActionInstance, list[ActionInstance]] = {step: [] for step in steps}
        for first, second in plan.orderings:
            successors[steps[first]].append(steps[second])
        return PartialOrderPlan(successors, problem.environment)


def _ambiguous(task: Task, plan: Plan) -> Call | None:
    """A durative step that lasts 0, and works otherwise if it starts and ends in one happening."""
    instants = [step.call for step in plan.steps if step.durative and not step.duration]
    if not instants or plan.is_timed:
        return next(iter(instants), None)
    state = State.of(task)
    for step in plan.steps:
        before, (_, state) = state, apply(state, step.call, step.id, step.duration)
        if step.durative and not step.duration:
            instance = GroundAction(state.universe, step.call)
            try:
                changes = instance.start(before).changes + instance.end(before, before).changes
            except InvalidPlan:
                return step.call
            if before.after(changes).fluents != state.fluents:
                return step.call
    return None


def _timed(
    plan: Plan, steps: list[ActionInstance], problem: Problem
) -> list[tuple[Fraction, ActionInstance, Fraction | None]]:
    """The plan with start times, and the problem's own fractions as durations.

    The library's validator compares exactly, and lets no two steps set a fluent at one moment,
    even to the same value.
    """
    simplify = Simplifier(problem.environment, problem).simplify

    def duration(step: ActionInstance, length: float) -> Fraction | None:
        if not isinstance(action := step.action, DurativeAction):
            return None
        binding = dict(zip(action.parameters, step.actual_parameters, strict=True))
        least = simplify(action.duration.lower.substitute(binding))
        if least.is_constant() and math.isclose(least.constant_value(), length):
            return Fraction(least.constant_value())
        return _fraction(length)

    spans = separated(plan, float(problem.epsilon or SEPARATION))
    timed = [
        (_fraction(at), step, duration(step, n)) for (at, n), step in zip(spans, steps, strict=True)
    ]
    return sorted(timed, key=lambda each: each[0])


def _fraction(value: float) -> Fraction:
    """The simplest fraction that a time can have been rounded from."""
    nearest = (Fraction(value).limit_denominator(10**digits) for digits in range(10))
    return next(each for each in nearest if abs(each - value) <= TOLERANCE)
