"""The demo in one process."""

from collections.abc import Callable
from dataclasses import replace

from strips_planner.execution.events import Code, Event
from strips_planner.motion.cell import Cell
from strips_planner.sim.cell_robot import CellRobot, cell_task, monitor_settings
from strips_planner.sim.loop import Run, run
from strips_planner.sim.rig import Rig

FALSE_SUCCESS = "perception saw the goal reached, but the tower does not stand in the simulator"


def build_tower(
    cell: Cell,
    rig: Rig,
    serial: bool = False,
    on_event: Callable[[Event], object] = id,
    canceled: Callable[[], bool] = bool,
) -> Run:
    """Pursue the rig's goal. A success that the simulator's own poses belie becomes an abort."""
    task, settings = cell_task(cell, rig.goal), monitor_settings(cell, serial)
    result = run(task, CellRobot(cell, rig), settings, on_event, canceled)
    if result.code is Code.SUCCEEDED and not rig.tower_stands():
        return replace(result, code=Code.UNKNOWN, message=FALSE_SUCCESS)
    return result
