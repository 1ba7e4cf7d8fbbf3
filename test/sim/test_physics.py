import mujoco
import numpy as np
import pytest

from strips_planner.geometry.poses import level, to_matrix, transform
from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.reach import Reach
from strips_planner.motion.reservations import MARGIN, room
from strips_planner.sim.mujoco.physics import Physics
from strips_planner.sim.mujoco.simulated_cell import demo_cell

CELL = demo_cell(1)
HOME = np.array(CELL.robot("left").home)


def move(physics, **targets):
    for arm, pose in targets.items():
        start = np.array([physics.joint_positions()[joint] for joint in CELL.joints(arm)])
        down = to_matrix(pose) @ transform(rpy=(np.pi, 0, 0))
        path = np.array([start, Kinematics(CELL, arm).solve(down[None], start)[0][1]])
        physics.command(Trajectory(arm, physics.time, np.array([0, 1.5]), path, path * 0))
    wait(physics)


def wait(physics):
    for _ in range(80):
        physics.step()


@pytest.fixture
def physics():
    return Physics(CELL, {"a": level(-0.2, 0, 0.02, 0)})


def test_arms_that_are_driven_into_each_other_are_counted(physics):
    move(physics, left=level(0, 0, 0.3, 0))
    assert physics.arm_contacts == 0
    move(physics, right=level(0, 0, 0.3, np.pi))
    assert physics.arm_contacts > 0


def test_only_the_fingers_hold_a_block(physics):
    move(physics, left=level(-0.2, 0, 0.15, 0))
    move(physics, left=level(-0.2, 0, 0.02, 0))
    physics.command(Grip("left", 0, 30))
    wait(physics)
    move(physics, left=level(-0.2, 0, 0.15, 0))
    assert physics.parts()["a"][2] == pytest.approx(0.15, abs=0.002)
    physics.command(Grip("left", 0.04, 30))
    wait(physics)
    assert physics.parts()["a"][2] == pytest.approx(0.02, abs=0.002)
    assert physics.contacts.log == []


def test_a_part_that_is_taken_from_a_still_hand_falls(physics):
    move(physics, left=level(-0.2, 0, 0.15, 0))
    move(physics, left=level(-0.2, 0, 0.02, 0))
    physics.command(Grip("left", 0, 30))
    wait(physics)
    physics.move("a", level(0, 0.3, 0.05, 0))
    wait(physics)
    assert physics.parts()["a"][2] == pytest.approx(0.02, abs=0.002)


def test_a_hand_that_strikes_a_part_or_the_table_is_counted(physics):
    move(physics, left=level(-0.2, 0.05, 0.15))
    move(physics, left=level(-0.2, 0.05, 0.03))
    assert any(each.endswith("touches a") for each in physics.contacts.log)
    move(physics, right=level(0.2, 0, 0, np.pi))
    assert physics.contacts.log[-1].endswith("touches the table")


def test_the_spheres_never_put_two_arms_further_apart_than_mujoco_does(physics):
    model, data, chance = physics.model, physics.data, np.random.default_rng(0)
    arms = {arm: Reach(CELL, arm).collisions for arm in CELL.arms}
    left, right = (
        [g for g in range(model.ngeom) if model.body(model.geom_bodyid[g]).name.startswith(arm)]
        for arm in arms
    )
    near = 0
    for _ in range(300):
        spheres = []
        for arm, collisions in arms.items():
            configuration = HOME + np.array([0, 0.8, 0, 0.3, 0, 0, 0]) + chance.normal(0, 0.3, 7)
            spheres.append(collisions.spheres(configuration[None]).astype(np.float32))
            for joint, position in zip(CELL.joints(arm), configuration, strict=True):
                data.joint(joint).qpos = position
        mujoco.mj_kinematics(model, data)
        distance = min(
            mujoco.mj_geomDistance(model, data, a, b, 0.03, None) for a in left for b in right
        )
        if distance < 0.03:
            near += 1
            assert room(*spheres)[0, 0] + MARGIN <= max(distance, 0)
    assert near > 20
