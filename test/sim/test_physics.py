import mujoco
import numpy as np
import pytest

from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.reservations import MARGIN, gaps
from strips_planner.sim.mujoco.physics import Physics
from strips_planner.sim.mujoco.simulated_cell import demo_cell

CELL = demo_cell(1)
HOME = np.array(CELL.robot("left").home)


def move(physics, **targets):
    for arm, pose in targets.items():
        start = np.array([physics.joint_positions()[joint] for joint in CELL.joints(arm)])
        path = np.array([start, Kinematics(CELL, arm).solve(np.array(pose), start, 0.0003, 0)])
        physics.command(Trajectory(arm, physics.time, np.array([0, 1.5]), path, path * 0))
    wait(physics)


def wait(physics):
    for _ in range(80):
        physics.step()


@pytest.fixture
def physics():
    return Physics(CELL, {"a": (-0.2, 0, 0.02, 0)})


def test_arms_that_are_driven_into_each_other_are_counted(physics):
    move(physics, left=(0, 0, 0.3, 0))
    assert physics.arm_contacts == 0
    move(physics, right=(0, 0, 0.3, np.pi))
    assert physics.arm_contacts > 0


def test_only_the_fingers_hold_a_block(physics):
    move(physics, left=(-0.2, 0, 0.15, 0))
    move(physics, left=(-0.2, 0, 0.02, 0))
    physics.command(Grip("left", 0, 30))
    wait(physics)
    move(physics, left=(-0.2, 0, 0.15, 0))
    assert physics.blocks()["a"][2] == pytest.approx(0.15, abs=0.002)
    physics.command(Grip("left", 0.04, 30))
    wait(physics)
    assert physics.blocks()["a"][2] == pytest.approx(0.02, abs=0.002)
    assert physics.arm_contacts == 0


def test_the_spheres_never_put_two_arms_further_apart_than_mujoco_does(physics):
    model, data, chance = physics.model, physics.data, np.random.default_rng(0)
    arms = {arm: Kinematics(CELL, arm) for arm in CELL.arms}
    left, right = (
        [g for g in range(model.ngeom) if model.body(model.geom_bodyid[g]).name.startswith(arm)]
        for arm in arms
    )
    near = 0
    for _ in range(300):
        spheres = []
        for arm, kinematics in arms.items():
            configuration = HOME + np.array([0, 0.8, 0, 0.3, 0, 0, 0]) + chance.normal(0, 0.3, 7)
            spheres.append(kinematics.spheres(configuration[None]).astype(np.float32))
            for joint, position in zip(CELL.joints(arm), configuration, strict=True):
                data.joint(joint).qpos = position
        mujoco.mj_kinematics(model, data)
        distance = min(
            mujoco.mj_geomDistance(model, data, a, b, 0.03, None) for a in left for b in right
        )
        if distance < 0.03:
            near += 1
            assert gaps(*spheres)[0, 0] + MARGIN <= max(distance, 0)
    assert near > 20
