"""The space that an arm reserves and the routes that it checks leave nothing out."""

import itertools

import numpy as np
import pytest
from real_cell import RealCell

from strips_planner.geometry.poses import level, transform
from strips_planner.motion.arm import Arm
from strips_planner.motion.cell import read_cell
from strips_planner.motion.collisions import CLEARANCE, Load
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.jobs import Job, Outlook, Skill
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.reach import NoRoute, Reach
from strips_planner.motion.reservations import Request
from strips_planner.motion.routes import Router, Start
from strips_planner.motion.tolerance import fit_tolerance
from strips_planner.motion.traffic import Crowds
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
    strayed = Reach(cell, arm).collisions.spheres(home + signs * real.controllers.path_tolerance)
    reach = np.linalg.norm(strayed[..., :3] - request.spheres[..., :3], axis=2) + strayed[..., 3]
    assert (reach <= request.spheres[..., 3] + 1e-6).all()
    assert (request.spheres[..., 3] - reach).min(axis=0).max() < real.controllers.path_tolerance


def test_the_tolerance_is_lowered_only_as_far_as_the_cell_needs():
    def fitted(cell):
        return fit_tolerance(Controllers(), cell).path_tolerance

    assert 0.004 <= fitted(read_cell("wall")) < fitted(UR5S) == 0.03


def test_pandas_that_ask_for_a_wide_tolerance_still_get_past_each_other():
    cell = RealCell("cell.yaml", path_tolerance=0.03)
    cell.do("pickup b left")
    cell.do("pickup c right")
    assert cell.rig.arm_contacts == 0


@ARMS
def test_the_chain_has_the_tool_where_pinocchio_has_it_and_finds_its_way_back(cell, arm):
    kinematics, chance, solved = Kinematics(cell, arm), np.random.default_rng(0), 0
    for configuration in kinematics.home + chance.uniform(-0.7, 0.7, (50, len(kinematics.home))):
        tool = kinematics.base @ kinematics.model.links(configuration)[cell.robot(arm).tool]
        assert kinematics.tool(configuration) == pytest.approx(tool)
        found = [each for _, each in kinematics.solve(tool[None], kinematics.home, thorough=True)]
        solved += len(found) > 1
        for each in found:
            assert kinematics.tool(each) == pytest.approx(tool, abs=5e-4)
            assert ((kinematics.low <= each) & (each <= kinematics.high)).all()
    assert solved > 40


@ARMS
def test_a_route_from_any_posture_has_close_waypoints_and_is_the_same_each_time(cell, arm):
    reach, chance, routes = Reach(cell, arm), np.random.default_rng(0), 0
    router, home = Router(cell, {arm: reach}, arm), reach.kinematics.home
    poses = {"a": level(0, 0.2, 0.02)}
    asked = Job((), arm, Skill.PICK, "a"), Outlook(poses, [*poses.items()]), Crowds()
    for start in home + chance.uniform(-1, 1, (20, len(home))) * np.linspace(0.2, 1.4, len(home)):
        try:
            route = router.to_work(Start(start), *asked)
        except NoRoute:
            continue
        routes += 1
        assert np.abs(np.diff(route.path, axis=0)).max() <= 0.125 + 1e-9
        assert np.linalg.norm(np.diff(route.spheres[..., :3], axis=0), axis=2).max() < 0.045
        assert np.array_equal(router.to_work(Start(start), *asked).path, route.path)
    assert routes > 10


@pytest.mark.parametrize(("name", "arm"), [("shelf", "left"), ("machine", "loader")])
def test_a_sweep_that_passes_keeps_the_margin_between_its_checks_too(name, arm):
    reach, chance, verdicts = Reach(read_cell(name), arm), np.random.default_rng(0), []
    load = Load("a", reach.grasps("a").poses[0])
    whole, less = (reach.collisions.checker((), load, margin=each) for each in (CLEARANCE, 0.006))
    posture = reach.kinematics.turned(np.array([0.6, 0.1, 0.4]))
    points = posture + chance.normal(0, 0.6, (300, len(posture)))
    for ends in itertools.pairwise(filter(whole.is_free, points)):
        verdicts.append(whole.is_clear(ends))
        hits = (less.culprit for each in np.linspace(*ends, 150) if not less.is_free(each))
        assert not verdicts[-1] or set(hits) <= {"itself"}
    assert 5 < sum(verdicts) < len(verdicts) - 5


def test_a_hollow_mesh_is_not_filled_and_its_wall_is_not_missed():
    reach = Reach(read_cell("machine"), "unloader")
    checker, facing = reach.collisions.checker(), transform(rpy=(0, np.pi / 2, 0))
    tools = np.array([transform((0.6, y, 0.38)) @ facing for y in (-0.1, -0.3)])
    assert checker.hand_is_free(tools).tolist() == [True, False]
