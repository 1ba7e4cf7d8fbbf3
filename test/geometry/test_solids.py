"""Poses, shapes and their symmetry."""

import math

import numpy as np
import pytest

from strips_planner.geometry.covers import cover
from strips_planner.geometry.meshes import Mesh
from strips_planner.geometry.poses import (
    inverse,
    level,
    placed,
    roll_pitch_yaw,
    to_matrix,
    to_pose,
    transform,
)
from strips_planner.geometry.scene import Place, Zone
from strips_planner.geometry.solids import Shaped
from strips_planner.perception.poses import PoseFilter
from strips_planner.shipped import CONFIG

CUBE, BAR, BRICK = (
    Shaped(box=size).solid for size in [(0.04,) * 3, (0.03, 0.2, 0.03), (0.02, 0.04, 0.06)]
)
CAN = Shaped(cylinder=(0.04, 0.08)).solid
BLANK = Shaped(mesh=str(CONFIG / "cells/machine/blank.obj"), scale=0.001).solid


def test_a_pose_is_the_same_in_every_form():
    for numbers in np.random.default_rng(0).uniform(-3, 3, (100, 6)):
        matrix = transform(numbers[:3], numbers[3:])
        assert to_matrix(to_pose(matrix)) == pytest.approx(matrix)
        assert transform(numbers[:3], roll_pitch_yaw(matrix)) == pytest.approx(matrix)
        assert inverse(matrix) @ matrix == pytest.approx(np.eye(4))


def test_a_shape_has_just_the_turns_that_leave_it_as_it_was():
    assert [len(each.symmetry.turns) for each in (CUBE, BAR, BRICK)] == [24, 8, 4]
    assert [each.symmetry.axis for each in (CUBE, CAN, BLANK)] == [None, 2, 2]
    over = placed((0, 0, 0), (math.pi, 0, 0.7))[3:]
    angles = [each.symmetry.angle(over, (1, 0, 0, 0)) for each in (CUBE, CAN, BLANK)]
    assert angles == pytest.approx([0.7, 0, math.pi], abs=1e-5)


def test_a_can_whose_detections_have_any_yaw_and_either_end_up_stands_still():
    chance, poses = np.random.default_rng(0), PoseFilter({"can": CAN})
    for frame in range(50):
        rpy = math.pi * chance.integers(2), 0, chance.uniform(-3, 3)
        poses.add(frame, {"can": placed((0.3, 0, 0.04), rpy)})
        assert poses.poses["can"] == pytest.approx(level(0.3, 0, 0.04), abs=1e-9)


def test_a_part_is_at_a_place_only_if_it_stands_as_that_does():
    def fits(solid, rpy, **keys):
        place = Place(position=(0, 0, 0), yaw=0.5, **keys)
        return place.misfit(solid, transform((0, 0, solid.size[2] / 2), rpy)) <= 1

    assert fits(BAR, (0, 0, 0.5 + math.pi))
    assert fits(CAN, (0, 0, 2))
    assert not fits(BAR, (0, 0, 2))
    assert fits(BAR, (0, 0, 2), any_yaw=True)
    assert not fits(BLANK, (math.pi, 0, 0), any_yaw=True)


def test_turned_zones_overlap_only_where_they_do():
    diamond = Zone((0, 0), (1, 1), yaw=math.pi / 4)
    assert diamond.overlaps(Zone((1.1, 0), (1, 1)))
    assert not diamond.overlaps(Zone((0.9, 0.9), (1, 1)))
    assert not diamond.overlaps(Zone((0, 0, 0.3), (1, 1)))


@pytest.mark.parametrize("seed", range(5))
def test_the_spheres_of_a_shape_leave_out_no_point_of_it(seed):
    chance = np.random.default_rng(seed)
    hull = Mesh.around(chance.normal(size=(40, 3)) * chance.uniform(0.005, 0.1, 3))
    spheres = cover(hull)
    points = chance.dirichlet([0.05] * len(hull.vertices), 2000) @ hull.vertices
    depths = spheres[:, 3] - np.linalg.norm(points[:, None] - spheres[:, :3], axis=2)
    assert depths.max(axis=1).min() > -1e-9
