"""The demo in one process."""

from collections.abc import Callable

from strips_planner.execution.events import Event
from strips_planner.motion.cell import Cell
from strips_planner.sim.loop import Run, run
from strips_planner.sim.mujoco.robot import CellRobot, cell_task, monitor_settings
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell


def build_tower(
    cell: Cell,
    simulator: SimulatedCell,
    serial: bool = False,
    on_event: Callable[[Event], object] | None = None,
    canceled: Callable[[], bool] | None = None,
    on_turn: Callable[[], object] | None = None,
) -> Run:
    """Pursue the rig's goal. Ask the rig afterwards whether the tower really stands."""
    task, settings = cell_task(cell, simulator.goal), monitor_settings(cell, serial)
    return run(task, CellRobot(cell, simulator), settings, on_event, canceled, on_turn)
