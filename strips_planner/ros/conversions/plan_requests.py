"""The monitor's plan requests as `MakePlan` goals, and the results as plans again."""

import strips_planner.msg as msg
from strips_planner.action import MakePlan
from strips_planner.execution.messages import Avoid, PlanRequest
from strips_planner.execution.patterns import ANY
from strips_planner.execution.settings import Performer
from strips_planner.model.errors import InputError, InvalidPlan, require_known
from strips_planner.model.facts import Call, show
from strips_planner.model.numbers import TOTAL_COST, TOTAL_TIME, function_terms
from strips_planner.model.plan import Level, Plan, PlanResult, Status
from strips_planner.model.task import Domain, Metric, Task
from strips_planner.model.temporal_network import ORIGIN, Constraint, TimePoint
from strips_planner.model.world import WorldState
from strips_planner.pddl.plan_file import WrittenPlan, WrittenStep
from strips_planner.pddl.reader import parse_call, parse_goal, parse_metric, parse_timed_literal
from strips_planner.planning.given import given_plan
from strips_planner.planning.timing import Piece, timed_order
from strips_planner.ros.conversions.convert import from_text, to_world

_STATUSES = {getattr(MakePlan.Result, status.name): status for status in Status}


def to_goal(request: PlanRequest, metric: Metric | None) -> MakePlan.Goal:
    """The request, less whatever names an object that has gone."""
    task, avoid = request.task, request.avoid or Avoid()
    names = {ANY, *task.objects}
    return MakePlan.Goal(
        goal=str(task.goal),
        use_start=True,
        start=to_world(WorldState("", 0.0, task.objects, task.facts, task.values)),
        timed=[
            msg.TimedLiteral(time=float(time), literal=str(literal))
            for time, literal in task.timed
            if names.issuperset(literal.fact[1:])
        ],
        metric=str(metric) if metric and _names_in(metric) <= names else "",
        avoid_steps=[show(call) for call in avoid.calls if names.issuperset(call[1:])],
        avoid_patterns=list(map(_to_pattern, avoid.performers)),
        performers=[
            msg.Performer(
                name=each.name, serves=_to_pattern(each), absent=each.name in avoid.absent
            )
            for each in avoid.roster
        ],
        request=request.request,
    )


def to_task(goal: MakePlan.Goal, domain: Domain, world: WorldState, minimize_cost: bool) -> Task:
    """The task that a request sets in a world. Its own metric overrules `minimize_cost`."""
    scope = domain, world.objects
    timed = [parse_timed_literal(f"(at {each.time} {each.literal})", *scope) for each in goal.timed]
    metric = parse_metric(goal.metric, *scope) if goal.metric else None
    if metric:
        minimize_cost = metric == Metric(TOTAL_COST) and TOTAL_COST[0] not in domain.changing
        metric = None if minimize_cost or metric == Metric(TOTAL_TIME) else metric
    formula, values = parse_goal(goal.goal, *scope), world.values
    return Task(*scope, world.facts, formula, values, minimize_cost, metric, tuple(sorted(timed)))


def avoided(goal: MakePlan.Goal, task: Task) -> Avoid | None:
    """The steps that a request rules out. One that the task cannot have raises `InputError`."""
    avoid = Avoid(
        frozenset(_from_step(text, task) for text in goal.avoid_steps),
        tuple(_from_pattern("", each) for each in goal.avoid_patterns),
        tuple(_from_pattern(each.name, each.serves) for each in goal.performers),
        frozenset(each.name for each in goal.performers if each.absent),
    )
    return None if avoid == Avoid() else avoid


def from_result(result: MakePlan.Result, task: Task) -> PlanResult | None:
    """The result, its plan checked and ordered by `task`; None if planning did not finish."""
    if (status := _STATUSES.get(result.code)) is None:
        return None
    if status is not Status.SOLVED:
        return PlanResult(status, result.message)
    try:
        plan = _ordered(result.plan, task)
    except InvalidPlan as error:
        return PlanResult(Status.GAVE_UP, f"the plan does not fit the monitor's domain: {error}")
    levels = [
        Level(each.criticality, tuple(map(from_text, each.steps))) for each in result.plan.levels
    ]
    return PlanResult(status, result.message, plan, result.plan.strategy, tuple(levels))


def _ordered(plan: msg.Plan, task: Task) -> Plan:
    """The plan's steps with the constraints that the task gives them."""
    steps = [
        WrittenStep((each.action, *each.args), each.start, each.duration) for each in plan.steps
    ]
    orderings = [(before, k) for k, step in enumerate(plan.steps) for before in step.after]
    if not task.timed and len(plan.constraints) <= len(orderings):
        return timed_order(task, [Piece(each.call, duration=each.duration) for each in steps])
    constraints = [
        Constraint(
            ORIGIN if each.earlier < 0 else TimePoint(each.earlier, each.earlier_end),
            TimePoint(each.later, each.later_end),
            each.least,
            each.most,
        )
        for each in plan.constraints
    ]
    return given_plan(task, WrittenPlan(tuple(steps), tuple(orderings), tuple(constraints)))


def _names_in(metric: Metric) -> set[str]:
    return {name for term in function_terms(metric.expression) for name in term[1:]}


def _to_pattern(performer: Performer) -> msg.StepPattern:
    return msg.StepPattern(
        actions=performer.actions, argument=performer.argument or "", peers=performer.peers
    )


def _from_pattern(name: str, pattern: msg.StepPattern) -> Performer:
    return Performer(
        name,
        tuple(each.lower() for each in pattern.actions),
        pattern.argument.lower(),
        peers=tuple(each.lower() for each in pattern.peers),
    )


def _from_step(text: str, task: Task) -> Call:
    if ANY not in (call := from_text(text)):
        return parse_call(text, task.domain, task.objects)
    require_known("action", call[0], task.domain.actions)
    if len(call) - 1 != (count := len(task.domain.actions[call[0]].parameters)):
        raise InputError(f"{show(call)}: '{call[0]}' takes {count} arguments")
    for name in set(call[1:]) - {ANY}:
        require_known("object", name, task.objects)
    return call
