"""The nodes of arms.launch.py, driving two UR5s through the actions of ros2_control."""

from importlib.util import find_spec

import numpy as np
import pytest
from harness import CONFIG, System, graph

if not (find_spec("control_msgs") and find_spec("pinocchio")):
    pytest.skip("needs control_msgs, from rosdep, and the sim extra", allow_module_level=True)

from action_msgs.srv import CancelGoal
from control_msgs.action import GripperCommand, ParallelGripperCommand
from controllers import Hardware

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.geometry.poses import level
from strips_planner.model.world import Ending
from strips_planner.motion.cell import read_cell
from strips_planner.motion.controllers import read_controllers
from strips_planner.ros.conversions.convert import from_stamp
from strips_planner.sim.mujoco.simulator import Simulator

CELL = CONFIG / "ur5/cell.yaml"
CONTROLLERS = """
arms:
  east: {trajectory: scaled/follow_joint_trajectory, gripper_type: gripper_command}
"""
MONITOR = "monitor: {liveness_timeout: 8, max_age: 5, patience: 20}"
START = {"a": level(-0.3, 0.44, 0.02, 0.2), "b": level(0.3, -0.44, 0.02, 0.0)}
FETCH = "(holding a west)"


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder, cell = tmp_path_factory.mktemp("arms"), read_cell(CELL).with_blocks(len(START))
    (controllers := folder / "controllers.yaml").write_text(CONTROLLERS)
    (config := folder / "nodes.yaml").write_text(MONITOR)
    options = {"blocks": len(START), "config": str(config), "use_sim_time": True}
    system = System(graph.real_arms(str(CELL), str(controllers), **options), folder)
    settings, types = read_controllers(controllers, cell), (ParallelGripperCommand, GripperCommand)
    system.hardware = Hardware(system.node, cell, settings, Simulator(cell, START), types)
    system.restore()
    let_pass(system, 1)
    system.goals_at_launch = sent(system)
    yield system
    system.close()


@pytest.fixture
def cell(started):
    started.restore()
    return started


def sent(cell):
    controllers = *cell.hardware.arms.values(), *cell.hardware.grippers.values()
    return sum(len(controller.goals) for controller in controllers)


def let_pass(cell, seconds):
    end = cell.hardware.rig.time + seconds
    cell.until(lambda: cell.hardware.rig.time >= end)


def under_way(cell):
    """Set the west arm going, from wherever it is, and return the goal's key and its controller."""
    arm, rig = cell.hardware.arms["west"], cell.hardware.rig
    far = [level(-0.3, 0.44, 0.02, 0), level(-0.8, 0.44, 0.02, 0)]
    rig.physics.move("a", max(far, key=lambda pose: abs(pose[0] - rig.physics.tools()["west"][0])))
    let_pass(cell, 1)
    start, key = arm.measured(), cell.send(FETCH)
    cell.until(lambda: np.abs(arm.measured() - start).max() > 0.03)
    cell.destination = arm.trajectory.positions[-1]
    return key, arm


def assert_stops_short(cell, arm):
    """It comes to rest well before where it was going, and stays there."""
    cell.until(lambda: not arm.key)
    let_pass(cell, 0.2)
    rest = arm.measured()
    let_pass(cell, 0.5)
    assert arm.measured() == pytest.approx(rest, abs=1e-3)
    assert np.abs(rest - cell.destination).max() > 0.05


def first_failure(cell, key):
    cell.until(lambda: cell.of_kind(EventKind.FAILED))
    cell.cancel(key)
    assert cell.result(key).code is not ResultCode.SUCCEEDED
    return cell.of_kind(EventKind.FAILED)[0].message


def interruption(cell, key):
    """The goal ends by itself, and no controller is sent anything more. Returns its message."""
    assert cell.result(key).code is ResultCode.INTERRUPTED
    before = sent(cell)
    let_pass(cell, 1)
    assert sent(cell) == before
    return cell.result(key).message


def test_nothing_is_commanded_at_launch(cell):
    assert cell.goals_at_launch == 0


def test_a_cancel_brakes_and_is_confirmed_at_rest(cell):
    key, arm = under_way(cell)
    cell.cancel(key)
    assert cell.result(key).code is ResultCode.CANCELED
    rest = arm.measured()
    assert_stops_short(cell, arm)
    assert arm.measured() == pytest.approx(rest, abs=2e-3)


def test_a_cancel_at_a_speed_of_zero_leaves_no_goal_open(cell):
    key, arm = under_way(cell)
    arm.scaling = 0.0
    let_pass(cell, 2)
    assert not cell.of_kind(EventKind.FAILED)
    cell.cancel(key)
    assert cell.result(key).code is ResultCode.CANCELED
    assert not arm.key
    arm.scaling = 1.0
    assert_stops_short(cell, arm)


@pytest.mark.parametrize("fault", ["silent", "restamped"])
def test_stale_joint_states_stop_the_arm(cell, fault):
    key, arm = under_way(cell)
    setattr(cell.hardware, fault, True)
    assert_stops_short(cell, arm)
    assert "stale" in first_failure(cell, key)
    setattr(cell.hardware, fault, False)


def test_a_lost_monitor_stops_the_arm(cell):
    _, arm = under_way(cell)
    cell.hardware.paused = True  # the loss takes steady time to notice
    cell.kill("execution_monitor")
    cell.until(lambda: "hears no monitor" in cell.health["west"])
    cell.hardware.paused = False
    assert_stops_short(cell, arm)


def test_a_jammed_arm_violates_the_path_tolerance_and_interrupts_the_goal(cell):
    key, arm = under_way(cell)
    arm.jam()
    assert "aborted its goal: path tolerance" in interruption(cell, key)
    arm.jammed = False


def test_a_goal_that_someone_else_cancels_is_no_success_though_its_error_code_says_so(cell):
    key, arm = under_way(cell)
    cell.call(CancelGoal, f"{arm.name}/_action/cancel_goal")  # an empty request cancels them all
    assert "canceled its goal" in interruption(cell, key)
    assert arm.endings[-1] is Ending.CANCELED


@pytest.mark.parametrize("kind", ["arms", "grippers"])
def test_an_inactive_controller_is_named(cell, kind):
    controller = getattr(cell.hardware, kind)["west"]
    controller.active = False
    assert f"'{controller.name}' rejected" in interruption(cell, cell.send(FETCH))
    controller.active = True


def test_both_arms_build_a_tower_slowly_and_smoothly_with_grasps_that_stall(cell):
    hardware = cell.hardware
    for arm in hardware.arms.values():
        arm.jump = 0.0
    hardware.arms["east"].scaling = 0.7
    key = cell.send("(and (on a b) (in b shared))")
    deadline = hardware.rig.time + 60  # simulated, since a busy machine may take many minutes
    while key not in cell.results and hardware.rig.time < deadline:
        let_pass(cell, 0.5)
    assert cell.results[key].code is ResultCode.SUCCEEDED
    assert not cell.of_kind(EventKind.FAILED)
    a, b = hardware.rig.physics.parts().values()
    assert a[:3] == pytest.approx((*b[:2], 0.06), abs=0.005)
    assert hardware.rig.arm_contacts == 0
    assert all(gripper.stalls for gripper in hardware.grippers.values())
    for arm in hardware.arms.values():
        assert 0.2 < arm.fastest <= 3.2 * 0.5 * 0.25 * 1.01  # the URDF, the cell, the default
        assert arm.jump < 2e-3
        assert from_stamp(arm.goal.goal_time_tolerance) == 0.5
        assert [each.position for each in arm.goal.goal_tolerance] == [0.004] * 6


def test_a_reset_of_the_world_ends_the_goal_and_the_next_is_reached(cell):
    key, arm = under_way(cell)
    cell.hardware.reset(Simulator(read_cell(CELL).with_blocks(len(START)), START))
    assert "the clock was set back" in cell.result(key).message
    assert not arm.key
    cell.until(lambda: "starting afresh" in cell.log("perception"))
    cell.restore()
    assert cell.achieve(FETCH).code is ResultCode.SUCCEEDED
    assert cell.achieve("(ontable a)").code is ResultCode.SUCCEEDED


def test_ctrl_c_stops_the_arm(cell):
    _, arm = under_way(cell)
    assert cell.interrupt() == dict.fromkeys(cell.specs, 0)
    cell.hardware.silent = True  # or time would wait for the arms that have gone
    assert_stops_short(cell, arm)
