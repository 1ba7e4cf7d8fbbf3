"""The parts of the monitor that outlast its goals."""

from dataclasses import dataclass

from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.dispatcher import Dispatcher
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.planner_link import PlannerLink
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.timetable import Timetable


@dataclass(frozen=True)
class Context:
    """What every goal is pursued with."""

    settings: MonitorSettings
    out: Outbox
    beliefs: BeliefState
    dispatcher: Dispatcher
    link: PlannerLink
    timetable: Timetable
