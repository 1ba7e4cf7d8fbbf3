"""Windows, overlaps and metrics on their way through messages, and the rover on plain processes."""

from contextlib import closing
from dataclasses import replace

import pytest
import scenarios
from harness import System, graph
from strips_planner.action import MakePlan

from strips_planner.execution.messages import Avoid, PlanRequest
from strips_planner.execution.settings import Performer
from strips_planner.planner import Planner
from strips_planner.ros.conversions import convert, plan_requests

ENVELOPE = (
    """(:predicates (held) (fastened))
    (:durative-action hold :parameters () :duration (and (>= ?duration 1) (<= ?duration 9))
      :effect (and (at start (held)) (at end (not (held)))))
    (:durative-action fasten :parameters () :duration (= ?duration 3)
      :condition (over all (held)) :effect (at end (fastened)))""",
    "(:init) (:goal (fastened))",
)
METRIC = (
    """(:functions (level) (noise))
    (:action pour :effect (and (increase (level) 0.1) (increase (noise) 1)))
    (:action dump :effect (and (increase (level) 0.3) (increase (noise) 9)))""",
    "(:init (= (level) 0) (= (noise) 0)) (:goal (>= (level) 0.3)) (:metric minimize (noise))",
)


@pytest.mark.parametrize("sections", [ENVELOPE, METRIC, None], ids=["envelope", "metric", "window"])
def test_a_task_and_its_plan_are_the_same_after_the_messages(sections, task_of, example_task):
    task = task_of(*sections) if sections else example_task("rover", "problem")
    goal = plan_requests.to_goal(PlanRequest("tag", task), task.metric)
    assert plan_requests.to_task(goal, task.domain, convert.from_world(goal.start), False) == task
    found = Planner().plan(task)
    reply = MakePlan.Result(code=MakePlan.Result.SOLVED, plan=convert.to_plan(found))
    rebuilt = plan_requests.from_result(reply, replace(task, metric=None))
    assert timetable(rebuilt.plan) == timetable(found.plan)
    assert reply.plan.metric == (3 if task.metric else 0)


def timetable(plan):
    return sorted(
        (t, s.call, s.duration, s.split) for t, s in zip(plan.starts, plan.steps, strict=True)
    )


def test_all_that_a_repair_avoids_reaches_the_planner(example_task):
    task = example_task("rover", "problem")
    roster = Performer("base", ("drive",), "scout"), Performer("rest")
    avoid = Avoid(frozenset({("drive", "*", "*", "crater")}), (), roster, frozenset({"base"}))
    goal = plan_requests.to_goal(PlanRequest("tag", task, avoid), None)
    arrived = plan_requests.avoided(goal, task)
    assert (arrived.calls, arrived.absent) == (avoid.calls, avoid.absent)
    assert (arrived(("drive", "scout", "base", "ridge")), arrived(("survey", "scout"))) == (
        True,
        False,
    )


def test_the_rover_recharges_and_meets_a_window(tmp_path):
    with closing(System(graph.rover_demo(), tmp_path)) as system:
        system.restore()
        scenarios.the_rover_recharges_and_reports_within_its_window(system)
