"""Real arms that someone else stops at a controller."""

import pytest
from real_cell import RealCell

from strips_planner.model.world import Ending
from strips_planner.motion.goals import INVALID_GOAL

STOPS = {
    "aborted its goal: path tolerance": lambda each: each.jam(),
    "canceled its goal": lambda each: each.cancel(each.key),
    "aborted its goal: off": lambda each: each.give_up(Ending.FAILED, INVALID_GOAL, "off"),
}


@pytest.fixture
def cell():
    return RealCell()


def making_way(cell):
    """West has no step, and moves because east needs its space."""
    cell.do("pickup b west")
    cell.start("pickup c east")
    return cell.until_moved("west", 0.05)


@pytest.mark.parametrize("stop", STOPS)
def test_a_stop_at_the_controller_interrupts_the_step_and_only_a_new_one_moves(cell, stop):
    cell.start("pickup a west")
    STOPS[stop](controller := cell.until_moved("west"))
    outcome = cell.outcome("west")
    assert (outcome.ending, outcome.message) == (Ending.INTERRUPTED, f"'arm' {stop}")
    controller.jammed = False
    cell.assert_stopped()
    cell.do("pickup a west")


@pytest.mark.parametrize("stop", STOPS)
def test_stopping_an_arm_that_makes_way_interrupts_the_step_that_it_made_way_for(cell, stop):
    STOPS[stop](controller := making_way(cell))
    sent = len(cell.sent)
    assert cell.outcome("east").ending is Ending.INTERRUPTED
    assert controller.jammed or "west" not in [each.arm for each in cell.sent[sent + 1 :]]
    controller.jammed = False
    cell.assert_stopped()
    cell.do("pickup c east")  # for which west makes way again


def test_an_interrupted_arm_does_not_make_way_for_the_step_that_was_waiting_for_it(cell):
    cell.start("pickup b west")
    cell.wait(0.3)
    cell.start("pickup c east")
    cell.until(lambda: cell.rig.physics.tools()["west"][2] < 0.06)
    cell.controllers["west"].cancel(cell.controllers["west"].key)
    assert {cell.outcome(arm).ending for arm in cell.arms} == {Ending.INTERRUPTED}
    cell.assert_stopped()


def test_a_stop_that_no_step_was_there_to_report_ends_the_next_before_it_moves(cell):
    cell.arms["west"].interrupt("'hand' aborted its goal")
    cell.wait(1)
    cell.start("pickup c east")
    assert cell.outcome("east").ending is Ending.INTERRUPTED
    assert not cell.sent
    cell.do("pickup c east")


def test_a_protective_stop_while_braking_is_not_passed_off_as_our_own_cancel(cell):
    cell.start("pickup a west")
    controller = cell.until_moved("west", 0.2)
    cell.arms["west"].cancel()
    cell.wait(0.1)
    controller.give_up(Ending.FAILED, INVALID_GOAL)
    assert cell.outcome("west").ending is Ending.INTERRUPTED


def test_a_cancel_of_a_goal_whose_successor_is_on_its_way_is_noticed(cell):
    making_way(cell)
    east, goals = cell.controllers["east"], cell.goals["east"]
    cell.until(lambda: Ending.FAILED in east.endings)
    cell.wait(0.06)
    cell.until(lambda: east.key and goals.running[0] != east.key)
    east.cancel(east.key)
    assert cell.outcome("east").ending is Ending.INTERRUPTED
    cell.assert_stopped()


def test_an_older_controller_that_cancels_the_goals_it_replaces_interrupts_nothing(cell):
    east = cell.controllers["east"]
    end = east.end
    east.end = lambda ending, *result: end(Ending.CANCELED if result else ending)
    making_way(cell)
    assert cell.outcome("east").ending is Ending.SUCCEEDED
    assert Ending.CANCELED in east.endings


def test_a_controller_that_was_switched_off_between_two_trajectories_interrupts(cell):
    cell.start("pickup a west")
    cell.until(lambda: cell.rig.joint_positions()["west_finger_joint"] > 0.005)
    cell.controllers["west"].active = False
    assert cell.outcome("west").ending is Ending.INTERRUPTED
    cell.controllers["west"].active = True
    cell.assert_stopped()


@pytest.mark.parametrize("ending", [Ending.FAILED, Ending.CANCELED])
def test_a_gripper_that_gives_up_with_no_stall_interrupts_even_a_finished_lift(cell, ending):
    gripper = cell.grippers["west"]
    gripper.stall_timeout = 1000
    cell.start("pickup a west")
    cell.until(lambda: cell.rig.physics.parts()["a"][2] > 0.04 and not cell.arms["west"].moving)
    cell.wait(0.2)
    gripper.end(ending)
    assert cell.outcome("west").ending is Ending.INTERRUPTED
    assert "'hand'" in cell.outcome("west").message
    cell.assert_stopped()
