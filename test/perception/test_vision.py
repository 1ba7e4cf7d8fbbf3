"""Pictures are made here by casting rays at boxes, so that no renderer's habits are assumed."""

import math
import random

import numpy as np
import pytest

from strips_planner.geometry.poses import look_at, to_matrix, transform, yaw_of
from strips_planner.model.errors import InputError
from strips_planner.perception.vision import BlockFinder, Picture, is_empty

RED, BLUE, GREY = (0.85, 0.15, 0.15), (0.15, 0.3, 0.9), (0.5, 0.5, 0.5)
CUBE = 0.04, 0.04, 0.04
FINDER = BlockFinder({"red": RED, "blue": BLUE}, 0.04)


def picture(*boxes, eye=(0.3, -0.7, 0.6), noise=0.001):
    """Each box is a pose, a size and a colour."""
    pose, (rows, columns) = look_at(eye, (0, 0, 0)), np.indices((120, 160))
    rays = (
        np.dstack([(columns - 83) / 450, (rows - 55) / 470, np.ones(rows.shape)]) @ pose[:3, :3].T
    )
    depth, color = np.full(rows.shape, np.inf), np.zeros((*rows.shape, 3))
    for (*at, yaw), size, paint in [((0, 0, -0.5, 0.1), (3, 3, 1), RED), *boxes]:
        turn = transform(at, (0, 0, yaw))[:3, :3]
        start, along = np.subtract(eye, at) @ turn, rays @ turn + 1e-12
        entries, exits = ((s * np.sign(along) * size / 2 - start) / along for s in (-1, 1))
        hit = (entries.max(axis=2) < exits.min(axis=2)) & (entries.max(axis=2) < depth)
        depth[hit] = entries.max(axis=2)[hit]
        color[hit] = np.outer(120 + 60 * entries.argmax(axis=2)[hit], paint)
    depth += np.random.default_rng(0).normal(0, noise, depth.shape)
    return Picture(color.astype(np.uint8), depth.astype(np.float32), (450, 470, 83, 55), pose)


def assert_close(found, true):
    assert math.dist(found[:3], true[:3]) < 0.004
    assert abs((math.degrees(yaw_of(to_matrix(found)) - true[3]) + 45) % 90 - 45) < 8


@pytest.mark.parametrize("yaw", np.arange(0, 1.6, 0.2))
def test_both_blocks_of_a_stack_are_found_on_a_table_of_the_same_colour(yaw):
    red, blue = (0.02, 0.01, 0.02, yaw), (0.02, 0.01, 0.06, 0.3)
    found = FINDER.find(picture((red, CUBE, RED), (blue, CUBE, BLUE)))
    assert_close(found["red"], red)
    assert_close(found["blue"], blue)


def test_a_camera_that_looks_straight_down_sees_only_the_top():
    red = 0.01, 0, 0.02, 0.5
    assert_close(FINDER.find(picture((red, CUBE, RED), eye=(0, 0, 0.9)))["red"], red)


def test_a_partly_hidden_block_is_right_or_missing():
    chance, seen = random.Random(0), 0
    for _ in range(100):
        red = 0, 0, 0.02, chance.uniform(0, 2)
        screen = 0.06 + chance.uniform(-0.07, 0.07), -0.14, 0.14 + chance.uniform(-0.08, 0.08), 0.4
        found = FINDER.find(picture((red, CUBE, RED), (screen, (0.08, 0.01, 0.1), GREY)))
        if found:
            seen += 1
            assert_close(found["red"], red)
    assert 30 < seen < 90


def test_other_things_of_a_blocks_colour_are_passed_over():
    red, crate = (-0.08, 0, 0.02, 0.2), ((0.08, 0, 0.035, 0.4), (0.08, 0.08, 0.07), RED)
    crumb = (0, 0, 0.01, 0), (0.02, 0.02, 0.02), BLUE
    assert FINDER.find(picture(crate, crumb)) == {}
    assert_close(FINDER.find(picture(crate, (red, CUBE, RED)))["red"], red)
    assert FINDER.find(picture((red, CUBE, RED), ((0.08, 0, 0.02, 0), CUBE, RED))) == {}


@pytest.mark.parametrize("unknown", [0, math.nan, math.inf])
def test_holes_in_the_depth_do_no_harm(unknown):
    red = 0, 0, 0.02, 0.7
    view = picture((red, CUBE, RED))
    view.depth[np.random.default_rng(1).random(view.depth.shape) < 0.3] = unknown
    assert_close(FINDER.find(view)["red"], red)


@pytest.mark.parametrize("eye", [(0.3, -0.7, 0.6), (0, 0, 0.9)])
@pytest.mark.parametrize("level", [0, 1])
def test_a_place_is_empty_only_if_the_camera_sees_through_it(eye, level):
    red, below = (0, 0, 0.02 + 0.04 * level, 0.6), [((0, 0, 0.02, 0), CUBE, BLUE)] * level
    screen = (*np.add(red[:3], eye) / 2, 0), (0.1, 0.1, 0.01), GREY
    finder = BlockFinder({"red": RED, "blue": BLUE}, 0.04)

    def empty(*boxes):
        return finder.look(picture(*below, *boxes, eye=eye))[1]

    assert empty((red, CUBE, RED)) == []
    assert red[2] not in [pytest.approx(z, abs=0.004) for *_, z in empty(screen)]
    assert red[2] not in [pytest.approx(z, abs=0.004) for *_, z in empty((red, CUBE, GREY))]
    assert empty() == [pytest.approx(red[:3], abs=0.004)]


def test_a_place_with_no_depth_or_outside_the_picture_is_not_empty():
    view = picture()
    assert is_empty(view, (0, 0, 0.02), 0.04)
    assert not any(
        is_empty(view, at, 0.04) for at in [(-0.3, 0, 0.02), (0.3, 0, 0.02), (0.6, -1.4, 1.2)]
    )
    for unknown in (0, math.nan, math.inf):
        view.depth[:] = unknown
        assert not is_empty(view, (0, 0, 0.02), 0.04)


@pytest.mark.parametrize("color", [GREY, (0, 0, 0), (0.425, 0.075, 0.075)])
def test_colours_that_shade_would_confuse_are_refused(color):
    with pytest.raises(InputError, match="cannot tell"):
        BlockFinder({"red": RED, "other": color}, 0.04)
