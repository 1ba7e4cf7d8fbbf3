"""The arms in MuJoCo, with the real tracker and reservations but no monitor."""

import itertools
import math
import random

import numpy as np
import pytest

from strips_planner.geometry.poses import level
from strips_planner.model.world import Ending, Observation, StepCommand, StepOutcome
from strips_planner.motion.arm import Arm
from strips_planner.motion.commands import Outcome, Trajectory
from strips_planner.motion.reservations import Reservations
from strips_planner.motion.urdf import read_limits
from strips_planner.perception.tracker import Sight
from strips_planner.sim.mujoco.ground_truth import GroundTruth
from strips_planner.sim.mujoco.physics import TICK
from strips_planner.sim.mujoco.robot import CellRobot
from strips_planner.sim.mujoco.simulated_cell import demo_cell
from strips_planner.sim.mujoco.simulator import Simulator

START = {
    "a": level(-0.5, 0.44, 0.02, 0.2),
    "b": level(0.5, -0.44, 0.02, 0),
    "c": level(0, 0.08, 0.02, 0.4),
}
ASIDE = level(0, -0.4, 0.02, 0)


class Bench:
    def __init__(self, start=START):
        self.cell = demo_cell(len(start))
        self.simulator = Simulator(self.cell, start)
        self.physics, self.robot = self.simulator.physics, CellRobot(self.simulator)
        self.outcomes, self.trace, self.facts = {}, [], set()
        self.wait(0.4)

    def until(self, condition):
        for _ in range(2000):
            if condition():
                return
            for report in self.robot.advance():
                if isinstance(report, StepOutcome):
                    self.outcomes[report.attempt] = report
                elif isinstance(report, Observation):
                    self.facts = report.facts
            self.trace.append(list(self.simulator.joint_positions().values()))
        pytest.fail("it never happened")

    def wait(self, seconds):
        end = self.robot.time + seconds
        self.until(lambda: self.robot.time >= end)

    def start(self, *steps):
        for step in steps:
            self.outcomes.pop(step, None)
            self.robot.start(StepCommand(step.split()[-1], step, tuple(step.split())))

    def outcome(self, step):
        self.until(lambda: step in self.outcomes)
        return self.outcomes[step]

    def do(self, *steps):
        self.start(*steps)
        for step in steps:
            assert self.outcome(step).ending is Ending.SUCCEEDED, self.outcomes[step]

    def stays_still(self):
        self.trace = []
        self.wait(1)
        return np.ptp(self.trace, axis=0).max() < 0.002


@pytest.fixture
def bench():
    return Bench()


def test_nothing_moves_until_a_step_is_sent(bench):
    assert bench.stays_still()


def test_two_arms_stack_on_one_tower_within_the_limits_of_the_urdf(bench):
    bench.do("pickup a left_zone left", "pickup b right_zone right")
    bench.do("stack a c shared left")
    bench.do("stack b a shared right")
    assert {("on", "b", "a"), ("on", "a", "c")} <= GroundTruth(bench.cell, bench.physics).facts
    assert math.dist(bench.physics.parts()["b"][:3], (0, 0.08, 0.1)) < 0.004
    assert bench.simulator.contacts == 0
    limits = [limit.velocity for limit in read_limits(bench.cell.robot("left")).values()]
    assert np.all(np.abs(np.diff(bench.trace, axis=0)) / TICK <= np.array(limits * 2) * 1.01)


def test_an_arm_cannot_reach_the_zone_of_the_other(bench):
    bench.physics.move("a", level(-0.4, 0.44, 0.02))
    bench.wait(0.8)
    bench.start("pickup a left_zone right")
    assert "out of reach" in bench.outcome("pickup a left_zone right").message


def test_cancel_stops_both_arms_and_their_blocks_stay_held(bench):
    bench.do("pickup a left_zone left", "pickup b right_zone right")
    steps = "stack a c shared left", "putdown b shared right"
    bench.start(*steps)
    bench.wait(0.5)
    for step in steps:
        bench.robot.stop(step)
    assert [bench.outcome(step).ending for step in steps] == [Ending.CANCELED] * 2
    assert bench.stays_still()
    assert {("holding", "a", "left"), ("holding", "b", "right")} <= bench.facts
    bench.do(*steps)


def test_a_fault_is_reported_only_when_the_arm_that_made_way_has_stopped_too(bench):
    bench.do("pickup a left_zone left")
    bench.do("stack a c shared left")
    bench.start("unstack a c shared right")
    bench.wait(0.4)
    bench.robot.arms["right"].fault("it fails")
    assert bench.outcome("unstack a c shared right").message == "it fails"
    assert bench.stays_still()


@pytest.mark.parametrize("delay", [0.06, 0.2, 0.4])
def test_a_cancel_is_confirmed_only_when_the_arm_that_made_way_has_stopped_too(bench, delay):
    bench.do("pickup a left_zone left")
    bench.do("stack a c shared left")
    bench.start("unstack a c shared right")
    bench.wait(delay)
    bench.robot.stop("unstack a c shared right")
    assert bench.outcome("unstack a c shared right").ending is Ending.CANCELED
    assert bench.stays_still()


def test_a_cancel_in_the_middle_of_a_grasp_is_confirmed_with_the_block_held(bench):
    bench.start("pickup a left_zone left")
    bench.until(lambda: bench.simulator.joint_positions()["left_panda_finger_joint1"] < 0.039)
    bench.robot.stop("pickup a left_zone left")
    assert bench.outcome("pickup a left_zone left").ending is Ending.CANCELED
    assert ("holding", "a", "left") in bench.facts
    assert bench.stays_still()


def test_an_arm_that_its_controller_holds_back_fails_and_does_not_lunge(bench):
    bench.start("pickup a left_zone left")
    bench.wait(0.3)
    here = np.array([list(bench.simulator.joint_positions().values())[:7]] * 2)
    bench.simulator.command(Trajectory("left", bench.robot.time, np.array([0, 1]), here, 0 * here))
    assert "does not follow" in bench.outcome("pickup a left_zone left").message
    assert bench.stays_still()
    assert bench.trace[-1][:7] == pytest.approx(here[0], abs=0.005)
    bench.do("pickup a left_zone left")


def test_a_block_that_is_moved_ends_the_step_as_failed(bench):
    bench.start("pickup a left_zone left")
    bench.wait(0.3)
    bench.physics.move("a", ASIDE)
    assert bench.outcome("pickup a left_zone left").message == "a has moved"
    assert bench.stays_still()


def test_a_grasp_in_vain_fails_and_leaves_the_hand_open(bench):
    bench.start("pickup a left_zone left")
    bench.until(lambda: bench.simulator.joint_positions()["left_panda_finger_joint1"] < 0.038)
    bench.physics.move("a", ASIDE)
    assert "closed on nothing" in bench.outcome("pickup a left_zone left").message
    assert bench.simulator.joint_positions()["left_panda_finger_joint1"] > 0.035


def test_a_dropped_block_ends_the_step_as_failed(bench):
    bench.do("pickup a left_zone left")
    bench.start("stack a c shared left")
    bench.wait(0.4)
    bench.physics.move("a", ASIDE)
    assert bench.outcome("stack a c shared left").message == "a is not in the hand"


def test_an_arm_goes_elsewhere_when_its_spot_is_taken(bench):
    bench.do("pickup a left_zone left")
    bench.start("putdown a shared left")
    bench.wait(0.1)
    bench.physics.move("b", level(0, 0.425, 0.02, 0))
    assert bench.outcome("putdown a shared left").ending is Ending.SUCCEEDED
    blocks = bench.physics.parts()
    assert math.dist(blocks["b"][:2], (0, 0.425)) < 0.001
    assert math.dist(blocks["a"][:2], (0, 0.425)) > 0.1


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("pickup c shared left", "left is already holding a"),
        ("stack b c shared left", "left is not holding b"),
        ("stack a a shared left", "a is in a hand"),
        ("paint a left", "left has no skill for (paint a left)"),
    ],
)
def test_a_step_that_makes_no_sense_fails_with_no_motion(bench, step, message):
    bench.do("pickup a left_zone left")
    bench.start(step)
    assert bench.stays_still()
    assert bench.outcome(step).message == message


def test_a_block_is_not_pulled_from_under_another():
    bench = Bench(START | {"a": level(0, 0.08, 0.06, 0.4)})
    bench.start("pickup c shared left")
    assert bench.outcome("pickup c shared left").message == "c is blocked by a"


def test_a_block_that_stays_hidden_stays_in_the_way():
    bench = Bench(START | {"a": level(0, 0.08, 0.06, 0.4)})
    detector, capture = bench.simulator.detector, bench.simulator.detector.capture
    detector.capture = lambda now, poses, tools: capture(now, {n: poses[n] for n in "bc"}, tools)
    bench.wait(12)
    assert ("clear", "c") not in bench.facts
    bench.start("pickup c shared left")
    assert bench.outcome("pickup c shared left").message == "c is blocked by a"


def test_arms_work_on_both_sides_of_a_tall_tower_without_touching_it():
    tower = {name: level(0, 0.08, 0.02 + 0.04 * i, 0) for i, name in enumerate("cdefghi")}
    bench = Bench({"a": level(0, 0.25, 0.02, 0), "b": level(0, -0.09, 0.02, 0)} | tower)
    bench.do("pickup a shared left", "pickup b shared right")
    bench.do("putdown a left_zone left", "stack b i shared right")
    blocks = bench.physics.parts()
    assert all(math.dist(blocks[name][:3], pose[:3]) < 0.002 for name, pose in tower.items())


@pytest.mark.parametrize("seed", range(3))
def test_arms_that_crowd_the_shared_zone_and_are_canceled_at_random_never_touch(seed):
    chance = random.Random(seed)
    bench = Bench({name: level(0, 0.17 * i - 0.255, 0.02, 0) for i, name in enumerate("abcd")})
    for _ in range(8):
        held = {fact[2]: fact[1] for fact in bench.facts if fact[0] == "holding"}
        free = chance.sample(sorted(set("abcd") - set(held.values())), 2)
        steps = [
            f"putdown {held[arm]} shared {arm}" if arm in held else f"pickup {block} shared {arm}"
            for arm, block in zip(("left", "right"), free, strict=True)
        ]
        bench.start(*steps)
        bench.wait(chance.uniform(0, 3))
        bench.robot.stop(chance.choice(steps))
        assert Ending.FAILED not in [bench.outcome(step).ending for step in steps], bench.outcomes
        bench.wait(0.8)
    assert bench.simulator.contacts == 0


def test_work_goes_on_after_the_reservations_restart(bench):
    bench.start("pickup c shared left")
    bench.wait(0.4)
    bench.robot._reservations = Reservations(bench.cell.arms)
    assert bench.outcome("pickup c shared left").message == "the reservations were lost"
    bench.do("pickup c shared right")


def test_an_arm_brakes_and_fails_when_its_joint_states_stop():
    cell = demo_cell(3)
    positions = Simulator(cell, START).joint_positions()
    arms, authority = {name: Arm(cell, name) for name in cell.arms}, Reservations(cell.arms)
    outputs = []
    for tick, (name, arm) in itertools.product(range(100), arms.items()):
        if tick < 10:
            arm.update_joints(tick * TICK, positions)
            arm.see(Sight(START))
        if (tick, name) == (8, "left"):
            arm.start(("pickup", "a"))
        for output in arm.tick(tick * TICK):
            if isinstance(output, Trajectory | Outcome):
                outputs.append(output)
            elif hasattr(output, "ticket"):
                authority.receive(output)
        for grant in authority.grants():
            arms[grant.arm].receive(grant)
    whole, braking, outcome = outputs
    assert braking.start + braking.times[-1] < whole.start + whole.times[-1]
    assert outcome.ending is Ending.FAILED
    assert "stale" in outcome.message
