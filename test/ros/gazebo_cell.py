"""Two Pandas in the real Gazebo. It is slow, so only `make test-gazebo` runs this file."""

import math
from uuid import uuid4

import pytest
from harness import System, graph
from scenarios import SMALL_CELL, simulator_status

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.sim.gazebo.server import bindings

PATIENCE = 1500  # seconds for the tower, under emulation on a busy machine
SHOVE = 10.0  # newtons for one physics step, which slide a block by some 3 cm


class Bystander:
    """Talks to Gazebo itself, past the bridge."""

    def __init__(self):
        transport, self._kind = bindings()
        self._node, self.poses = transport.Node(), {}
        self.wrenches = self._node.advertise("/world/cell/wrench", self._kind("EntityWrench"))
        slowly = transport.SubscribeOptions()
        slowly.msgs_per_sec = 2
        self._node.subscribe(self._kind("Pose_V"), "/world/cell/pose/info", self._see, slowly)

    def _see(self, message):
        self.poses = {p.name: (p.position.x, p.position.y, p.position.z) for p in message.pose}

    def shove(self, block, axis):
        entity, force = {"name": block, "type": "MODEL"}, {axis: SHOVE}
        self.wrenches.publish(self._kind("EntityWrench")(entity=entity, wrench={"force": force}))

    def close(self):
        self._node.unsubscribe("/world/cell/pose/info")


@pytest.fixture
def cell(tmp_path, monkeypatch):
    monkeypatch.setenv("GZ_PARTITION", uuid4().hex)
    monkeypatch.setenv("GZ_IP", "127.0.0.1")
    system = System(graph.physics_demo("gazebo", **SMALL_CELL), tmp_path)
    system.bystander = Bystander()
    yield system
    system.bystander.close()
    system.close()


def test_both_arms_build_a_tower_though_a_block_is_shoved_away(cell):
    def pickups():
        return [
            event.step for event in cell.of_kind(EventKind.STARTED) if event.step[0] == "pickup"
        ]

    gazebo = cell.bystander
    cell.restore()
    cell.until(lambda: gazebo.poses and gazebo.wrenches.has_connections())
    key = cell.send(simulator_status(cell).goal)
    assert cell.wait(lambda: cell.check() or pickups(), PATIENCE)
    step = _, block, zone, _ = pickups()[0]
    before = gazebo.poses[block]
    gazebo.shove(block, "y" if zone == "shared" else "x")
    cell.until(lambda: math.dist(gazebo.poses[block], before) > 0.01)

    assert cell.wait(lambda: cell.check() or key in cell.results, PATIENCE), cell.events
    result, status = cell.results[key], simulator_status(cell)
    assert (result.code, result.replans) == (ResultCode.SUCCEEDED, 0), (result, cell.events)
    assert step in [event.step for event in cell.of_kind(EventKind.REPEATED)]
    assert status.overlap_seconds > 0.5
    assert status.arm_contacts == 0
    x, y, _ = gazebo.poses["c"]
    assert abs(x) < 0.1
    for level, name in enumerate("cba"):
        assert gazebo.poses[name] == pytest.approx((x, y, 0.02 + 0.04 * level), abs=0.008)
    print(
        f"{status.overlap_seconds:.1f} s of overlap;", {name: gazebo.poses[name] for name in "abc"}
    )
    assert cell.interrupt() == dict.fromkeys(cell.specs, 0)
