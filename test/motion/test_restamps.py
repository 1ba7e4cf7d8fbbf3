"""Joint states that repeat old positions with new stamps, as joint_state_publisher's do."""

import pytest
from real_cell import RealCell

from strips_planner.model.world import Ending


@pytest.fixture
def cell():
    return RealCell()


def test_an_arm_that_moves_behind_restamped_joint_states_is_stopped(cell):
    cell.start("pickup a west")
    controller = cell.until_moved("west")
    cell.freeze(cell.cell.joints("west"))
    cell.until(lambda: not controller.key, seconds=0.8)
    assert controller.endings[-1] is Ending.CANCELED
    assert "stale" in cell.outcome("west").message
    cell.start("pickup a west")
    assert "stale" in cell.outcome("west").message
    cell.assert_stopped()
    cell.frozen = {}
    cell.wait(0.2)
    cell.do("pickup a west")


def test_a_paused_arm_may_repeat_its_positions_to_the_last_bit(cell):
    cell.start("pickup a west")
    controller = cell.until_moved("west")
    controller.scaling = 0
    cell.wait(0.5)
    cell.freeze(cell.cell.joints("west"))
    cell.wait(3)
    cell.frozen, controller.scaling = {}, 1
    assert cell.outcome("west").ending is Ending.SUCCEEDED


def test_an_arm_that_was_jogged_behind_restamped_joint_states_does_not_lunge_back(cell):
    controller = cell.controllers["west"]
    cell.freeze(controller.joints)
    cell.rig.physics.data.joint(controller.joints[0]).qpos += 0.3
    controller.hold()
    jogged = controller.measured()
    cell.start("pickup a west")
    assert cell.outcome("west").ending is Ending.INTERRUPTED
    assert controller.measured() == pytest.approx(jogged, abs=0.002)


def test_an_arm_stops_when_only_the_grippers_joint_states_do(cell):
    cell.start("pickup a west")
    cell.until_moved("west")
    arm, update_joints = cell.arms["west"], cell.arms["west"].update_joints
    arm.update_joints = lambda stamp, all_: update_joints(
        stamp, {j: all_[j] for j in cell.cell.joints("west")}
    )
    assert "stale" in cell.outcome("west").message
    cell.assert_stopped()


def test_fingers_that_close_behind_restamped_joint_states_are_stale(cell):
    cell.freeze(["west_finger_joint"])
    cell.start("pickup a west")
    assert "stale" in cell.outcome("west").message
