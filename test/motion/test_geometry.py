"""The space that an arm reserves and the routes that it checks leave nothing out."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from real_cell import RealCell

from strips_planner.motion.arm import Arm
from strips_planner.motion.cell import read_cell
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.reservations import Request
from strips_planner.motion.routes import NoRoute, Router
from strips_planner.motion.tolerance import fit_tolerance
from strips_planner.shipped import CONFIG

PANDAS, UR5S = (read_cell(CONFIG / file) for file in ("cell.yaml", "ur5/cell.yaml"))
ARMS = pytest.mark.parametrize(("cell", "arm"), [(PANDAS, "left"), (UR5S, "west")])


@ARMS
@pytest.mark.parametrize("asked", [0.004, 0.03, 0.15])
def test_an_arm_reserves_all_that_its_path_tolerance_lets_it_stray_into(cell, arm, asked):
    real, home = Arm(cell, arm, Controllers(path_tolerance=asked)), np.array(cell.robot(arm).home)
    for now in (0.0, 0.1):
        real.update_joints(
            now, dict(zip([*cell.joints(arm), cell.gripper_joint(arm)], [*home, 0], strict=True))
        )
    [request] = real.tick(0.1)
    assert isinstance(request, Request)
    signs = np.array(list(itertools.product((-1, 1), repeat=len(home))))
    strayed = Kinematics(cell, arm).spheres(home + signs * real.controllers.path_tolerance)
    reach = np.linalg.norm(strayed[..., :3] - request.spheres[..., :3], axis=2) + strayed[..., 3]
    assert (reach <= request.spheres[..., 3] + 1e-6).all()
    assert (request.spheres[..., 3] - reach).min(axis=0).max() < real.controllers.path_tolerance


def test_the_tolerance_is_lowered_only_as_far_as_the_cell_needs():
    def fitted(cell):
        return fit_tolerance(Controllers(), cell).path_tolerance

    panda = PANDAS.robots["panda"]
    roomier = replace(PANDAS, robots={"panda": replace(panda, refuge=0.26)})
    assert 0.004 < fitted(PANDAS) < 0.01 < fitted(roomier) < fitted(UR5S) == 0.03


def test_pandas_that_ask_for_a_wide_tolerance_still_get_past_each_other():
    cell = RealCell("cell.yaml", path_tolerance=0.03)
    cell.do("pickup b left")
    cell.do("pickup c right")
    assert cell.rig.arm_contacts == 0


@ARMS
def test_a_route_from_any_posture_has_close_waypoints(cell, arm):
    kinematics, chance = Kinematics(cell, arm), np.random.default_rng(0)
    router, home, routes = Router(cell, arm, kinematics), np.array(cell.robot(arm).home), 0
    for start in home + chance.uniform(-1, 1, (20, len(home))) * np.linspace(0.2, 1.4, len(home)):
        try:
            path = router.to_work(start, (0, 0.2, 0.02, 0), {}, False).path
        except NoRoute:
            continue
        routes += 1
        assert np.abs(np.diff(path, axis=0)).max() <= 0.125 + 1e-9
        moves = np.diff(kinematics.spheres(path)[..., :3], axis=0)
        assert np.linalg.norm(moves, axis=2).max() < 0.05
    assert routes > 5


def test_a_block_between_two_waypoints_is_not_missed():
    kinematics, home = Kinematics(PANDAS, "left"), np.array(PANDAS.robot("left").home)
    blocks, turn = {"a": kinematics.pose(home)}, np.eye(7)[0]
    ends = np.array([home - turn, home + turn])
    assert [kinematics.obstacle(end[None], blocks, True) for end in ends] == [None, None]
    assert kinematics.obstacle(ends, blocks, True) == "a"
