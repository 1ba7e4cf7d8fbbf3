"""Whole cells in MuJoCo, judged by its own poses and its own count of contacts."""

from dataclasses import replace

import numpy as np
import pytest

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.geometry.scene import Zone
from strips_planner.motion.arm import Activity
from strips_planner.motion.cell import read_cell
from strips_planner.sim.mujoco.robot import CellRobot, pursue
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell, demo_cell


class Demo:
    def __init__(self, cell, seed=0, disturb=0):
        self.simulator = SimulatedCell(cell, seed, disturb)
        self.robot, self.events = CellRobot(self.simulator), []

    def run(self, serial=False, until=lambda: False):
        simulator = self.simulator
        return pursue(
            self.robot,
            simulator,
            serial,
            self.events.append,
            lambda: until() or simulator.time > 120,
        )

    def succeeds(self, serial=False):
        run = self.run(serial)
        assert run.code is ResultCode.SUCCEEDED, run.message
        assert (self.simulator.goal_holds(), self.simulator.physics.contacts.log) == (True, [])
        return [event.step for event in run.events if event.kind is EventKind.FINISHED]

    def stays_still(self):
        before = self.simulator.joint_positions()
        for _ in range(50):
            self.robot.advance()
        return self.simulator.joint_positions() == pytest.approx(before, abs=0.002)


def part_of(name, parts, goal):
    return replace(read_cell(name).with_only(parts), goal=goal)


def remounted(cell, **mounts):
    arms = {name: replace(cell.arms["left"], **keys) for name, keys in mounts.items()}
    return replace(cell, arms=arms)


def test_a_part_that_is_in_the_way_on_the_shelf_is_moved_first():
    goal = "(and (at g tray) (not (at x tray)) (not (at y tray)))"
    steps = Demo(part_of("shelf", "gxy", goal)).succeeds()
    assert [step[0] for step in steps] == ["pick", "place", "pick", "put"]


@pytest.mark.parametrize("serial", [False, True])
def test_a_bar_goes_over_the_wall_from_hand_to_hand(serial):
    steps = Demo(part_of("wall", "a", "(at a outbox)")).succeeds(serial)
    assert [step[0] for step in steps] == ["fetch", "take", "give", "put"]


def test_a_handover_that_is_stopped_with_both_hands_on_the_bar_is_finished_by_the_next_goal():
    demo = Demo(part_of("wall", "a", "(at a outbox)"))

    def stop_the_giver():
        closing = demo.simulator.joint_positions()["right_panda_finger_joint1"] < 0.035
        return closing and demo.robot.arms["left"].cancel()

    assert demo.run(until=stop_the_giver).code is ResultCode.INTERRUPTED
    assert demo.stays_still()
    assert [step[0] for step in demo.succeeds()] == ["let-go", "put"]


def test_two_kinds_of_arm_tend_a_machine_though_a_person_interferes():
    goal = "(and (machined a) (at a done) (machined b) (at b done))"
    demo = Demo(part_of("machine", "ab", goal), disturb=2)
    assert ("machine", "a", "fixture") in demo.succeeds()
    assert len(demo.simulator.disturbances) == 2


def test_arms_that_stand_side_by_side_build_a_tower():
    cell = remounted(demo_cell(), left={"base": (0, 0.35, 0)}, right={"base": (0, -0.35, 0)})
    zones = {"shared": Zone((0.42, 0), (0.2, 0.52))}
    zones |= {
        f"{arm}_zone": Zone((0.1, y), (0.68, 0.2)) for arm, y in (("left", 0.8), ("right", -0.8))
    }
    demo = Demo(replace(cell, zones=zones), seed=1001)
    demo.succeeds()
    assert demo.simulator.time < 30


def test_an_arm_that_hangs_from_the_ceiling_builds_a_tower_of_large_cubes():
    mount = {"base": (0, 0, 1.0), "rpy": (np.pi, 0, 0), "home": (0, 0.2, 0, -1.5, 0, 3.2, 0.8)}
    cell = remounted(demo_cell(3), top=mount)
    Demo(replace(cell, block_size=0.065, zones={"bench": Zone((0.3, 0), (0.2, 0.6))})).succeeds()


def test_an_arm_hovers_by_its_next_step_and_a_cancel_is_confirmed_with_that_one_at_rest_too():
    demo = Demo(demo_cell(4))

    def one_moves_with_no_step():
        arms = demo.robot.arms.values()
        return any(each.activity is Activity.MOVING and not each.busy for each in arms)

    ticks = []
    run = demo.run(until=lambda: ticks.append(one_moves_with_no_step()) or sum(ticks[-15:]) == 15)
    assert run.code is ResultCode.CANCELED
    assert demo.stays_still()


def test_what_guards_a_step_keeps_the_arm_from_approaching_it_early(tmp_path):
    def approaches(guard):
        text = read_cell("machine").domain.read_text()
        old = "(forall (?f - place) (imply (screens ?f ?l ?a) (free ?f)))))"
        text = text.replace(
            ":condition (at start (and (at ?p ?l)",
            f":condition (and {guard} (at start (and (at ?p ?l)",
        )
        (tmp_path / "domain.pddl").write_text(text.replace(old, f"{old})", 1))
        cell = part_of("machine", "a", "(and (machined a) (at a done))")
        demo = Demo(replace(cell, domain=tmp_path / "domain.pddl"))
        demo.run(
            until=lambda: any(event.step[:1] == ("machine",) for event in demo.events if event.step)
        )
        return demo.robot.arms["unloader"].spent[Activity.MOVING] > 0

    assert approaches("(at start (machined ?p))")
    assert not approaches("(over all (machined ?p))")


def test_a_hand_that_loses_a_part_just_after_a_handover_is_known_to_be_empty():
    demo = Demo(read_cell("wall"), seed=3002, disturb=2)
    demo.succeeds()
    failed = next(event for event in demo.events if event.kind is EventKind.FAILED)
    assert (failed.step[0], failed.message.endswith("is not in the hand")) == ("put", True)
