"""Real arms whose controllers run trajectories at any share of their speed."""

import random

import numpy as np
import pytest
from real_cell import RealCell

from strips_planner.model.world import Ending


@pytest.fixture
def cell():
    return RealCell()


@pytest.mark.parametrize("moved", [0, 0.003, 0.2])
def test_a_cancel_while_paused_leaves_no_goal_to_go_on_later(cell, moved):
    cell.start("pickup a west")
    cell.until(lambda: cell.controllers["west"].key)
    if moved:
        cell.until_moved("west", moved)
    cell.controllers["west"].scaling = 0
    cell.wait(0.5)
    cell.arms["west"].cancel()
    assert cell.outcome("west").ending is Ending.CANCELED
    cell.assert_stopped()
    cell.do("pickup a west")


def test_a_pause_in_the_middle_of_braking_does_not_hold_up_the_stop(cell):
    cell.start("pickup a west")
    controller = cell.until_moved("west", 0.2)
    cell.arms["west"].cancel()
    cell.wait(0.1)
    controller.scaling = 0
    assert cell.outcome("west").ending is Ending.CANCELED
    cell.assert_stopped()


@pytest.mark.parametrize("scaling", [0.1, 0.3, 0.6, 0.9])
def test_a_slowed_arm_brakes_from_where_it_is_and_not_from_where_the_clock_has_it(cell, scaling):
    cell.controllers["west"].scaling = scaling
    cell.start("pickup a west")
    controller = cell.until_moved("west", 0.3)
    where, controller.jump = controller.measured(), 0.0
    cell.arms["west"].cancel()
    assert cell.outcome("west").ending is Ending.CANCELED
    assert np.abs(controller.measured() - where).max() < 0.2
    assert controller.jump < 0.003
    assert controller.fastest < 0.45
    cell.assert_stopped()


def test_a_long_pause_is_waited_out_by_the_arm_and_by_one_that_needs_its_space(cell):
    cell.start("pickup b west")
    cell.wait(0.3)
    cell.start("pickup c east")
    controller = cell.until_moved("west", 0.5)
    controller.scaling = 0
    cell.wait(6)
    sent = len(cell.sent)
    cell.wait(25)
    assert (cell.outcomes, len(cell.sent)) == ({}, sent)
    controller.scaling = 1
    assert {cell.outcome(arm).ending for arm in cell.arms} == {Ending.SUCCEEDED}


def test_a_step_does_not_end_while_its_goal_is_paused_just_short_of_the_end(cell):
    controller = cell.controllers["west"]
    cell.start("pickup a west")
    cell.until(lambda: cell.rig.physics.parts()["a"][2] > 0.03)
    cell.until(
        lambda: np.abs(controller.desired() - controller.trajectory.positions[-1]).max() < 0.002
    )
    controller.scaling = 0
    cell.wait(2)
    assert controller.key
    assert not cell.outcomes
    controller.scaling = 1
    assert cell.outcome("west").ending is Ending.SUCCEEDED


def test_a_step_succeeds_at_a_twentieth_of_the_speed():
    cell = RealCell(speed=1)
    cell.controllers["west"].scaling = 0.05
    cell.do("pickup a west")


@pytest.mark.parametrize("seed", range(3))
def test_arms_share_a_zone_while_their_sliders_move_at_random(cell, seed):
    chance, targets = random.Random(seed), dict.fromkeys(cell.arms, 1)

    def slide():
        for arm, controller in cell.controllers.items():
            if chance.random() < 0.02:
                targets[arm] = chance.choice([0, 0.2, 0.5, 0.9, 1, 1])
            controller.scaling += np.clip(targets[arm] - controller.scaling, -0.2, 0.2)
        return len(cell.outcomes) == 2

    for verb in ("pickup", "putdown"):
        cell.start(f"{verb} b shared west", f"{verb} c shared east")
        cell.until(slide)
        assert {each.ending for each in cell.outcomes.values()} == {Ending.SUCCEEDED}, cell.outcomes
    assert cell.rig.arm_contacts == 0
    assert max(controller.jump for controller in cell.controllers.values()) < 0.015


def test_at_full_speed_an_arm_follows_another_without_a_pause_or_a_jump(cell):
    cell.do("pickup b west")
    cell.do("pickup c east")
    assert Ending.FAILED in cell.controllers["east"].endings  # goals replaced while they ran
    assert cell.controllers["east"].jump < 0.002


def test_a_stop_is_not_confirmed_while_the_grippers_goal_is_open(cell):
    cell.grippers["west"].stall_timeout = 2
    cell.start("pickup a west")
    cell.until(lambda: cell.tracker.sight.held)
    cell.arms["west"].cancel()
    assert cell.outcome("west").ending is Ending.CANCELED
    cell.assert_stopped()


def test_a_stop_that_a_controller_never_confirms_says_so(cell):
    cell.grippers["west"].stall_timeout = 1000
    cell.start("pickup a west")
    cell.until(lambda: cell.tracker.sight.held)
    cell.arms["west"].cancel()
    assert cell.outcome("west").ending is Ending.FAILED
    assert "the stop is not confirmed" in cell.outcome("west").message
