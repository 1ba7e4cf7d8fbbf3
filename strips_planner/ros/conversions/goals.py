"""Goals, their results and the monitor's status as messages, and back."""

import strips_planner.msg as msg
from strips_planner.action import AchieveGoal
from strips_planner.execution.events import GoalResult, Progress, ResultCode
from strips_planner.execution.messages import Achieve, Mode
from strips_planner.execution.status import GoalState, GoalStatus, MonitorState, Status, StepStatus
from strips_planner.model.errors import InputError
from strips_planner.model.facts import show
from strips_planner.pddl.plan_file import plan_text
from strips_planner.ros.conversions.convert import from_text, to_plan, to_stamp

_MODES = {getattr(AchieveGoal.Goal, mode.name): mode for mode in Mode}


def to_goal(goal: Achieve) -> AchieveGoal.Goal:
    return AchieveGoal.Goal(
        goal=goal.text,
        mode=getattr(AchieveGoal.Goal, goal.mode.name),
        plan=goal.plan,
        partial=goal.partial,
        dry_run=goal.dry_run,
    )


def from_goal(key: str, goal: AchieveGoal.Goal) -> Achieve:
    if goal.mode not in _MODES:
        known = ", ".join(f"{mode.name} ({number})" for number, mode in _MODES.items())
        raise InputError(f"unknown mode {goal.mode}; expected one of: {known}")
    return Achieve(key, goal.goal, _MODES[goal.mode], goal.plan, goal.partial, goal.dry_run)


def to_result(result: GoalResult) -> AchieveGoal.Result:
    reply = AchieveGoal.Result(
        code=int(result.code),
        message=result.message,
        replans=result.replans,
        unreached=result.unreached,
    )
    if result.plan and result.plan.plan:
        reply.plan, reply.plan_text = to_plan(result.plan), plan_text(result.plan.plan)
    return reply


def from_result(key: str, result: AchieveGoal.Result) -> GoalResult:
    """All but a dry run's plan, which cannot be rebuilt without its task."""
    code, unreached = ResultCode(result.code), tuple(result.unreached)
    return GoalResult(key, code, result.message, result.replans, unreached)


def to_feedback(progress: Progress) -> AchieveGoal.Feedback:
    return AchieveGoal.Feedback(
        kernel=progress.kernel,
        steps=progress.steps,
        running=list(map(show, progress.running)),
        replans=progress.replans,
        waiting=progress.waiting,
    )


def to_status(status: Status, now: float) -> msg.MonitorStatus:
    goals = [
        msg.GoalStatus(
            id=each.goal_id,
            goal=each.text,
            state=each.state.value,
            waiting=each.waiting,
            replans=each.replans,
        )
        for each in status.goals
    ]
    steps = [
        msg.StepStatus(
            step=show(each.call),
            performer=each.performer,
            goal_id=each.goal_id,
            running=each.running,
            waiting=each.waiting,
        )
        for each in status.steps
    ]
    return msg.MonitorStatus(
        stamp=to_stamp(now), state=status.state.value, goals=goals, steps=steps
    )


def from_status(message: msg.MonitorStatus) -> Status:
    goals = [
        GoalStatus(each.id, each.goal, GoalState(each.state), each.waiting, each.replans)
        for each in message.goals
    ]
    steps = [
        StepStatus(from_text(each.step), each.performer, each.goal_id, each.running, each.waiting)
        for each in message.steps
    ]
    return Status(MonitorState(message.state), tuple(goals), tuple(steps))
