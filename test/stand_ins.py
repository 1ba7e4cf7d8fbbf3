"""Controllers that behave as Jazzy's ros2_controllers do, with MuJoCo behind them and no ROS.

Each has one goal at a time, and calls `on_end` with the goal's key, its ending and its result.
"""

import math

import numpy as np

from strips_planner.model.world import Ending
from strips_planner.motion.commands import Trajectory
from strips_planner.motion.goals import INVALID_GOAL, Result
from strips_planner.sim.mujoco.physics import TICK

PATH_TOLERANCE_VIOLATED, GOAL_TOLERANCE_VIOLATED = -4, -5


class Controller:
    def __init__(self, rig, arm, on_end):
        self.rig, self.arm, self.on_end = rig, arm, on_end
        self.key, self.active, self.endings = None, True, []

    def end(self, ending, *result, **fields):
        key, self.key = self.key, None
        if key:
            self.endings.append(ending)
            self.on_end(key, ending, Result(*result, **fields))


class TrajectoryController(Controller):
    """A trajectory's clock starts at the true time, and runs at `scaling` times its pace.

    Before the trajectory's first point, the arm is led there from its measured state.
    """

    def __init__(self, rig, cell, arm, on_end):
        super().__init__(rig, arm, on_end)
        self.joints, self.scaling, self.jammed = cell.joints(arm), 1.0, False
        self.jump = self.fastest = 0.0
        """The largest step in the commanded position, and the highest commanded speed."""
        self.hold()

    def accept(self, key, trajectory, path_tolerance, goal_tolerance, goal_time):
        self.end(Ending.FAILED, INVALID_GOAL, "preempted")
        before, now = self.desired(), self.rig.time
        if (wait := trajectory.start + trajectory.times[0] - now) > 0:
            velocities = [self.rig.physics.data.joint(joint).qvel[0] for joint in self.joints]
            trajectory = Trajectory(
                self.arm,
                now,
                np.append(0, trajectory.times - trajectory.times[0] + wait),
                np.vstack([self.measured(), trajectory.positions]),
                np.vstack([velocities, trajectory.velocities]),
            )
        self.key, self.trajectory, self.clock = key, trajectory, now
        self.tolerances = path_tolerance, goal_tolerance, goal_time
        self.jump = max(self.jump, np.abs(self.desired() - before).max())

    def cancel(self, key):
        """The result is empty, so its error code is that of success."""
        if key == self.key:
            self.give_up(Ending.CANCELED)

    def give_up(self, ending, *result):
        self.end(ending, *result)
        self.hold()

    def hold(self):
        here, self.clock = np.array([self.measured()] * 2), self.rig.time
        self.trajectory = Trajectory(self.arm, self.clock, np.array([0, TICK]), here, 0 * here)
        self.rig.command(self.trajectory)

    def jam(self):
        """The joints stay where they are, whatever the controller desires."""
        trajectory, clock = self.trajectory, self.clock
        self.hold()
        self.jammed, self.trajectory, self.clock = True, trajectory, clock

    def update(self):
        """Check the tolerances, and command the next tick."""
        if self.key:
            self.check()
        if self.key:
            times = np.array([0, TICK])
            positions, velocities = self.trajectory.sample(self.clock + times * self.scaling)
            self.clock += TICK * self.scaling
            self.fastest = max(self.fastest, np.abs(velocities).max() * self.scaling)
            if not self.jammed:
                step = positions, velocities * self.scaling
                self.rig.command(Trajectory(self.arm, self.rig.time, times, *step))

    def check(self):
        path_tolerance, goal_tolerance, goal_time = self.tolerances
        error = np.abs(self.desired() - self.measured()).max()
        late = self.clock - self.trajectory.start - self.trajectory.times[-1]
        if late < 0:
            if error > path_tolerance:
                self.give_up(Ending.FAILED, PATH_TOLERANCE_VIOLATED, "path tolerance")
        elif error <= goal_tolerance:
            self.end(Ending.SUCCEEDED)
        elif late > goal_time:
            self.give_up(Ending.FAILED, GOAL_TOLERANCE_VIOLATED)

    def desired(self):
        return self.trajectory.sample(np.array([self.clock]))[0][0]

    def measured(self):
        positions = self.rig.joint_positions()
        return np.array([positions[joint] for joint in self.joints])


class GripperController(Controller):
    """A stall aborts the goal and keeps the grasp. A goal that is replaced gets no result."""

    def __init__(self, rig, cell, arm, on_end):
        super().__init__(rig, arm, on_end)
        self.joint, self.stalls, self.stall_timeout = cell.gripper_joint(arm), 0, 0.3

    def accept(self, key, grip):
        self.key, self.grip, self.moved = key, grip, (self.rig.time, math.inf)
        self.rig.command(grip)

    def cancel(self, key):
        raise AssertionError("a cancel would loosen the grasp")

    def update(self):
        if not self.key:
            return
        position = self.rig.joint_positions()[self.joint]
        if abs(position - self.grip.position) < 0.001:
            self.end(Ending.SUCCEEDED)
        elif abs(position - self.moved[1]) > 1e-4:
            self.moved = self.rig.time, position
        elif self.rig.time > self.moved[0] + self.stall_timeout:
            self.stalls += 1
            self.end(Ending.FAILED, stalled=True)
