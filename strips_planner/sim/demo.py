"""The demo in one process."""

from collections.abc import Callable

from strips_planner.execution.events import Event
from strips_planner.motion.cell import Cell
from strips_planner.sim.cell_robot import CellRobot, cell_task, monitor_settings
from strips_planner.sim.loop import Run, run
from strips_planner.sim.rig import Rig


def build_tower(
    cell: Cell,
    rig: Rig,
    serial: bool = False,
    on_event: Callable[[Event], object] = id,
    canceled: Callable[[], bool] = bool,
    on_turn: Callable[[], object] = bool,
) -> Run:
    """Pursue the rig's goal. Ask the rig afterwards whether the tower really stands."""
    task, settings = cell_task(cell, rig.goal), monitor_settings(cell, serial)
    return run(task, CellRobot(cell, rig), settings, on_event, canceled, on_turn)
