"""The controllers file, and the pace that it sets for real arms."""

import re
from functools import partial

import numpy as np
import pytest

from strips_planner.execution.events import ResultCode
from strips_planner.model.errors import InputError
from strips_planner.motion.arm import Arm
from strips_planner.motion.commands import Hold, Trajectory
from strips_planner.motion.controllers import Controllers, GripperType, read_controllers
from strips_planner.shipped import CONFIG
from strips_planner.sim.mujoco import robot
from strips_planner.sim.mujoco.robot import CellRobot, pursue
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell, demo_cell


def read(folder, text):
    (folder / "controllers.yaml").write_text(text)
    return read_controllers(folder / "controllers.yaml", demo_cell())


def test_the_shipped_file_has_the_defaults():
    assert read_controllers(CONFIG / "controllers.yaml", demo_cell()) == Controllers()


def test_the_file_in_the_docs_names_one_arms_actions_and_leaves_the_others(tmp_path):
    page = (CONFIG.resolve().parent / "docs/hardware.md").read_text()
    controllers = read(tmp_path, re.findall(r"```yaml\n(.*?)```", page, re.S)[0])
    assert controllers.actions("left")[2] is GripperType.CLASSIC
    assert controllers.actions("right")[0] == "right_arm_controller/follow_joint_trajectory"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speed: 25", "'speed' must be at most 1"),
        ("path_tolerance: 0", "'path_tolerance' must be above 0"),
        ("goal_time: 0", "'goal_time' must be above 0"),
        ("goal_tolerance: 0.1", "at most 'path_tolerance'"),
        ("arms: {lefty: {}}", "did you mean 'left'"),
        ("arms: {left: {gripper_type: vacuum}}", "unknown value 'vacuum'"),
        ("arms: {left: {gripper: hand}, right: {gripper: hand}}", "'hand' is given twice"),
    ],
)
def test_a_mistake_in_the_controllers_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


class LateRig(SimulatedCell):
    """Commands take 80 ms to arrive."""

    def __init__(self, *args):
        super().__init__(*args)
        self.under_way, self.running = [], {}
        self.jump = self.fastest = 0.0

    def command(self, goal):
        self.under_way.append((self.time + 0.079, goal))

    def step(self):
        while self.under_way and self.under_way[0][0] <= self.time:
            _, goal = self.under_way.pop(0)
            if isinstance(goal, Trajectory):
                now = np.array([self.time])
                before = self.running.get(goal.arm, goal).sample(now)[1]
                self.jump = max(self.jump, np.abs(goal.sample(now)[1] - before).max())
                self.fastest = max(self.fastest, np.abs(goal.velocities).max())
                self.running[goal.arm] = goal
            super().command(goal)
        return super().step()


def test_late_commands_make_no_jump_in_velocity_and_keep_to_a_quarter_of_the_speed(monkeypatch):
    monkeypatch.setattr(robot, "Arm", partial(Arm, controllers=Controllers()))
    cell = demo_cell(4)
    rig = LateRig(cell, 1, 2)
    assert pursue(CellRobot(rig), rig).code is ResultCode.SUCCEEDED
    assert (rig.goal_holds(), rig.arm_contacts) == (True, 0)
    assert rig.jump < 1e-6
    assert 0.3 < rig.fastest < 2.61 * 0.8 * 0.25 * 1.01


def test_an_arm_that_is_guided_by_hand_is_sent_no_trajectory():
    cell = demo_cell()
    arm, outputs = Arm(cell, "left", Controllers()), []
    for tick in range(100):
        positions = np.array(cell.robot("left").home) + 0.2 + 0.004 * tick
        arm.update_joints(0.02 * tick, dict(zip(cell.joints("left"), positions, strict=True)))
        arm.cancel()  # as its node does while it moves with no monitor
        outputs += arm.tick(0.02 * tick)
    assert {type(each) for each in outputs if isinstance(each, Trajectory)} == {Hold}
