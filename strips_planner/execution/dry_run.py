"""Planning for a goal as if it had been given, with nothing moved and no other goal touched."""

import math
from dataclasses import replace

from strips_planner.execution.context import Context
from strips_planner.execution.events import GoalResult, ResultCode
from strips_planner.execution.exclusions import Exclusions
from strips_planner.execution.given_plans import runnable
from strips_planner.execution.goals import Goal
from strips_planner.execution.outbox import Abort
from strips_planner.execution.plan_reports import summary
from strips_planner.execution.plan_runner import PlanRunner
from strips_planner.execution.plan_search import PlanSearch, TooLate
from strips_planner.model.errors import GaveUp, InvalidPlan
from strips_planner.model.plan import PlanResult


class DryRun:
    """A search for a goal's plan, from the state that the steps under way will leave."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal = goal
        exclusions = Exclusions(context.beliefs, context.dispatcher, context.settings, context.out)
        self._runner = PlanRunner(goal.parts, exclusions, context)
        self.search = PlanSearch(goal.parts, goal.parts, self._runner, exclusions, context)

    def poll(self) -> GoalResult | None:
        goal, search = self.goal, self.search
        try:
            if goal.given:
                task = self._runner.base(goal.parts, math.inf).task
                return self._planned(runnable(task, goal.given))
            if not search.poll():
                return None
        except InvalidPlan as error:
            return goal.result(ResultCode.INVALID_GOAL, f"the given plan: {error}")
        except Abort as abort:
            return goal.result(abort.code, str(abort))
        except GaveUp as limit:
            return goal.result(ResultCode.PLANNER_GAVE_UP, str(limit))
        except TooLate:
            message = "no plan was found that keeps its time bounds behind the running steps"
            return goal.result(ResultCode.PLANNER_GAVE_UP, message)
        if goal.order.partial:
            goal.unreached = tuple(str(part.formula) for part in search.refusals)
        if search.found:
            return self._planned(search.found.result)
        return goal.result(*next(iter(search.refusals.values())))

    def _planned(self, result: PlanResult) -> GoalResult:
        message = summary(result.plan, result.strategy) if result.plan else ""
        return replace(self.goal.result(ResultCode.PLANNED, message), plan=result)
