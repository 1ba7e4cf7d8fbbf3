"""The `gazebo_simulator` node: the topics of `mujoco_simulator`, with Gazebo behind them."""

from collections.abc import Mapping

from strips_planner.geometry.poses import Pose
from strips_planner.model.errors import InputError
from strips_planner.motion.cell import Cell
from strips_planner.ros.nodes.mujoco_simulator import MujocoNode
from strips_planner.sim.gazebo.physics import GazeboPhysics
from strips_planner.sim.gazebo.server import GazeboLost, GazeboReset
from strips_planner.sim.mujoco.physics import Physics


class GazeboNode(MujocoNode):
    """The cell in Gazebo, started on configuring. Losing it would stop time, so that exits 2."""

    def engine(self, cell: Cell, start: Mapping[str, Pose]) -> Physics:
        try:
            physics = GazeboPhysics(cell, start, self.parameter("gui", False, "Open a window."))
        except GazeboLost as error:
            raise InputError(str(error)) from None
        self.resources.callback(physics.gazebo.close)
        self.get_logger().info(f"for 'gz topic', set GZ_PARTITION={physics.gazebo.partition}")
        return physics

    def advance(self) -> None:
        try:
            super().advance()
        except GazeboReset:
            self.get_logger().warning("the world was reset; starting the cell afresh")
            self.start_afresh()
        except GazeboLost as error:
            self.get_logger().error(str(error))
            raise SystemExit(2) from None
