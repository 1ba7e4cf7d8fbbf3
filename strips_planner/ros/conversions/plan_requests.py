"""The monitor's plan requests as `MakePlan` goals, and the results as plans again."""

import strips_planner.msg as msg
from strips_planner.action import MakePlan
from strips_planner.execution.messages import Avoid, PlanRequest
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import show
from strips_planner.model.plan import Level, PlanResult, Status
from strips_planner.model.task import Task
from strips_planner.model.world import WorldState
from strips_planner.planning.dcomp import partial_order
from strips_planner.ros.conversions.convert import from_text, to_world

_STATUSES = {getattr(MakePlan.Result, status.name): status for status in Status}


def to_goal(request: PlanRequest) -> MakePlan.Goal:
    task, avoid = request.task, request.avoid or Avoid()
    return MakePlan.Goal(
        goal=str(task.goal),
        use_start=True,
        start=to_world(WorldState("", 0.0, task.objects, task.facts, task.values)),
        avoid_steps=[show(call) for call in avoid.calls if task.objects.keys() >= set(call[1:])],
        avoid_patterns=[
            msg.StepPattern(actions=each.actions, argument=each.argument or "")
            for each in avoid.performers
        ],
        request=request.request,
    )


def from_result(result: MakePlan.Result, task: Task) -> PlanResult | None:
    """The result, its plan checked and ordered by `task`; None if planning did not finish."""
    if (status := _STATUSES.get(result.code)) is None:
        return None
    if status is not Status.SOLVED:
        return PlanResult(status, result.message)
    try:
        plan = partial_order(task, [(step.action, *step.args) for step in result.plan.steps])
    except InvalidPlan as error:
        return PlanResult(Status.GAVE_UP, f"the plan does not fit the monitor's domain: {error}")
    levels = [
        Level(each.criticality, tuple(map(from_text, each.steps))) for each in result.plan.levels
    ]
    return PlanResult(status, result.message, plan, result.plan.strategy, tuple(levels))
