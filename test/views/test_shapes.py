"""What RViz is given to draw."""

from pathlib import Path

import numpy as np
import pytest

mujoco = pytest.importorskip("mujoco", reason="needs the extra [sim]")

from strips_planner.geometry.poses import level  # noqa: E402
from strips_planner.model.world import WorldState  # noqa: E402
from strips_planner.motion.cell import read_cell  # noqa: E402
from strips_planner.motion.reservations import Grant, Release, Request  # noqa: E402
from strips_planner.motion.traffic import Traffic  # noqa: E402
from strips_planner.shipped import CONFIG  # noqa: E402
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell  # noqa: E402
from strips_planner.views import shapes  # noqa: E402
from strips_planner.views.robots import Robots  # noqa: E402

CELL = read_cell(CONFIG / "cell.yaml").with_blocks(3)


def test_the_fingers_are_drawn_where_the_simulator_has_them_and_face_each_other():
    rig, robots = SimulatedCell(CELL), Robots(CELL)
    model, data = rig.physics.model, rig.physics.data
    for k, joint in enumerate(CELL.joints("left") + CELL.joints("right")):
        data.joint(joint).qpos += 0.05 * k
    mujoco.mj_kinematics(model, data)
    robots.move(rig.joint_positions() | {"a_stranger": 1.0})
    fingers = [shape for shape in robots.shapes() if shape.content.endswith("finger.dae")]
    links = [f"{arm}_panda_{side}finger" for arm in CELL.arms for side in ("left", "right")]
    assert np.allclose([f.position for f in fingers], [data.body(link).xpos for link in links])
    assert abs(np.dot(fingers[0].turn, data.body(links[0]).xquat)) == pytest.approx(1)
    assert np.dot(fingers[0].turn, fingers[1].turn) == pytest.approx(0, abs=1e-9)  # half a turn


@pytest.mark.parametrize("file", ["cell.yaml", "ur5/cell.yaml"])
def test_every_mesh_of_a_shipped_cell_is_a_file(file):
    meshes = [s.content for s in Robots(read_cell(CONFIG / file)).shapes() if s.kind == "mesh"]
    assert len(meshes) >= 14
    assert all(Path(url.removeprefix("file://")).is_file() for url in meshes)


def test_a_mesh_obstacle_is_drawn_at_its_own_origin():
    [mesh] = [shape for shape in shapes.scenery(read_cell("machine")) if shape.kind == "mesh"]
    assert mesh.position == pytest.approx((0.7, 0, 0))
    assert Path(mesh.content.removeprefix("file://")).is_file()


def test_facts_stand_by_their_block_and_sight_decides_how_a_block_is_drawn():
    poses = {name: level(0, 0, z) for name, z in zip("abc", (0.06, 0.02, 0.5), strict=True)}
    facts = {("reaches", "left", "shared"), ("on", "a", "b"), ("clear", "a"), ("ontable", "b")}
    world = WorldState("", 0, facts=facts, unseen=frozenset("b"), gone=frozenset("c"))
    texts = {shape.content: shape.position[2] for shape in shapes.facts(CELL, poses, world)}
    assert texts == {"(clear a) (on a b)": 0.06, "(ontable b)": 0.02}
    assert [shape.color[3] for shape in shapes.parts(CELL, poses, world)] == [1, 0.3]


def test_the_reserved_space_runs_from_the_arm_to_the_end_of_its_grant():
    space, route = Traffic(), np.float32([[[x, 0, 0, 0.1]] for x in range(9)])

    def after(*messages):
        for message in messages:
            space.hear(message)
        return [point[0] for shape in shapes.reserved(CELL, space) for point in shape.points]

    assert after(Grant("left", 1, 3)) == []
    assert after(Request("left", 1, route, np.arange(9))) == [0, 1, 2, 3]
    assert after(Release("left", 1, 2, 8), Grant("left", 1, 5)) == [2, 3, 4, 5]
    assert after(Release("left", 1, 5, 5), Grant("a_stranger", 1, 1)) == []
