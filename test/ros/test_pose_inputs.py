"""`locator` and `camera`, fed as detectors and drivers would feed them."""

import math
import os
import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from harness import CONFIG, System, graph, msg, needs_mujoco
from scenarios import simulator_status
from sensor_msgs.msg import BatteryState, CameraInfo, JointState
from std_msgs.msg import String

from strips_planner.execution.events import ResultCode
from strips_planner.geometry.poses import level
from strips_planner.perception.vision import Picture
from strips_planner.ros.conversions.convert import to_stamp
from strips_planner.ros.conversions.convert_cell import from_detections, to_detections
from strips_planner.ros.conversions.images import CameraTopics
from strips_planner.ros.managed import LATCHED

CELL = (CONFIG / "cell.yaml").read_text()
DOWN = 0.0, 1.0, 0.0, 0.0  # w, x, y, z of an optical frame that looks at the table


class Bench(System):
    """One node, and the detections that it publishes, by stamp."""

    def __init__(self, folder, executable, cell=CELL, **parameters):
        (folder / "cell.yaml").write_text(cell)
        parameters |= {"cell": str(folder / "cell.yaml"), "blocks": 3}
        super().__init__([graph.NodeSpec(executable, executable, parameters)], folder)
        self.frames = []
        note = lambda message: self.frames.append(from_detections(message))  # noqa: E731
        self.node.create_subscription(msg.Detections, "detections", note, 50)
        self.until(lambda: self.health.get(executable, "not active") != "not active")

    def at(self, stamp):
        return next((poses for when, poses, _ in self.frames if when == stamp), None)


def write_files_of_the_manual(folder):
    page = (Path(__file__).parents[2] / "docs/perception.md").read_text()
    for name, text in re.findall(r"(?ms)^`(\S+)`:\n\n```\w+\n(.*?)^```", page):
        (folder / name).write_text(text)


def where(poses):
    return {name: pose[:3] for name, pose in poses.items()}


def link(parent, child, stamp, position, turn=(1.0, 0.0, 0.0, 0.0)):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp = parent, to_stamp(stamp)
    at, rotation = message.transform.translation, message.transform.rotation
    at.x, at.y, at.z = map(float, position)
    rotation.w, rotation.x, rotation.y, rotation.z = turn
    return message


def test_detections_and_tags_from_a_moving_camera_are_placed_as_of_their_stamps(tmp_path):
    tf2_ros, vision = pytest.importorskip("tf2_ros"), pytest.importorskip("vision_msgs.msg")
    write_files_of_the_manual(tmp_path)

    def cubes(stamp, *scored, frame="lens"):
        message = vision.Detection3DArray()
        message.header.frame_id, message.header.stamp = frame, to_stamp(stamp)
        for x, score in scored:
            result = vision.ObjectHypothesisWithPose()
            result.hypothesis.class_id, result.hypothesis.score = "cube", score
            result.pose.pose.position.x, result.pose.pose.position.z = x, 0.98
            message.detections.append(vision.Detection3D(results=[result]))
        return message

    with closing(Bench(tmp_path, "locator", config=str(tmp_path / "objects.yaml"))) as bench:
        tf = tf2_ros.TransformBroadcaster(bench.node)
        detector = bench.node.create_publisher(vision.Detection3DArray, "detections_3d", 10)
        path = [link("world", "lens", 100 + x, (x, 0, 1), DOWN) for x in (0, 1, 2)]
        tag = link("lens", "tag36h11:3", 100.25, (0, 0.1, 0.96), DOWN)
        bench.until(lambda: tf.sendTransform([*path[:2], tag]) or bench.at(100.25))
        assert where(bench.at(100.25)) == {"c": pytest.approx((0.25, -0.1, 0.02))}

        seen = cubes(100.5, (-0.21, 0.9), (-0.5, 0.2), (-0.49, 0.8))
        bench.until(lambda: detector.publish(seen) or bench.at(100.5))
        places = {"a": pytest.approx((0.01, 0, 0.02)), "b": pytest.approx((0.29, 0, 0.02))}
        assert where(bench.at(100.5)) == places

        detector.publish(cubes(101.5, (-1.49, 0.9), (-1.21, 0.8)))  # ahead of its transform
        detector.publish(cubes(100.75))
        bench.until(lambda: bench.at(100.75) == {})
        tf.sendTransform(path[2])
        bench.until(lambda: bench.at(101.5))
        assert where(bench.at(101.5)) == places

        detector.publish(cubes(101.75, (0.0, 0.9), frame="nowhere"))
        bench.until(lambda: bench.health["locator"] == "no transform from 'nowhere' to 'world'")
        assert bench.at(101.75) is None
        assert sum("c" in poses for _, poses, _ in bench.frames) == 1


def test_the_manuals_predicates_reach_the_world_state(tmp_path):
    tf2_ros, vision = pytest.importorskip("tf2_ros"), pytest.importorskip("vision_msgs.msg")
    write_files_of_the_manual(tmp_path)
    domain = {"domain": str(tmp_path / "domain.pddl")}
    sensors = graph.NodeSpec(
        "sensors", "sensors", {**domain, "config": str(tmp_path / "sensors.yaml")}
    )
    specs = [sensors, graph.NodeSpec("world_model", "world_model", domain)]
    with closing(System(specs, tmp_path)) as system:
        node, worlds = system.node, []
        node.create_subscription(msg.WorldState, "world_state", worlds.append, LATCHED)
        node.create_publisher(String, "door", LATCHED).publish(String(data="open"))
        battery = node.create_publisher(BatteryState, "battery_state", 1)
        detector = node.create_publisher(vision.Detection3DArray, "detections_3d", 1)
        tf, parcel = tf2_ros.TransformBroadcaster(node), vision.Detection3D()
        parcel.header.frame_id = "base_link"
        parcel.bbox.center.position.x, parcel.bbox.center.position.z = 0.7, 0.25
        parcel.bbox.center.orientation.x = 1.0  # on its side
        parcel.results = [vision.ObjectHypothesisWithPose()]
        parcel.results[0].hypothesis.class_id = "parcel"

        def publish():
            parcel.header.stamp = to_stamp(now := time.time())
            tf.sendTransform(
                [
                    link("map", "base_link", now, (1, 0, 0)),
                    link("base_link", "tag36h11:0", now, (0.85, 0, 0.2)),
                ]
            )
            detector.publish(vision.Detection3DArray(detections=[parcel]))
            battery.publish(BatteryState(percentage=0.5))

        node.create_timer(0.2, publish)
        system.until(lambda: worlds and sum(not s.awaited for s in worlds[-1].sensed) == 7)
        system.until(lambda: not worlds[-1].unseen)
        assert set(worlds[-1].facts) == {
            *["(robot-in hall)", "(in crate hall)", "(in parcel hall)", "(reachable parcel)"],
            *["(on parcel crate)", "(upright crate)", "(charged)", "(open hall)"],
        }


@pytest.mark.parametrize("mount", ["{position: [0.1, 0, 1], target: [0.1, 0, 0]}", "{}"])
def test_a_camera_is_placed_by_the_cell_file_or_else_by_tf(tmp_path, mount):
    tf2_ros = pytest.importorskip("tf2_ros") if mount == "{}" else None
    cell = re.sub(r"(?m)^cameras:.*\n( +.*\n)*", "", CELL) + f"cameras: {{top: {mount}}}\n"
    color, depth = np.full((60, 80, 3), 120, np.uint8), np.ones((60, 80), np.float32)
    color[10:30, 50:70], depth[10:30, 50:70] = (38, 166, 51), 0.96
    picture = Picture(color, depth, (480, 480, 39.5, 29.5), np.eye(4))
    with closing(Bench(tmp_path, "camera", cell)) as bench:
        assert "nothing on top/image" in bench.health["camera"]
        if tf2_ros:
            tf = tf2_ros.StaticTransformBroadcaster(bench.node)
            tf.sendTransform(link("world", "top_optical_frame", 0, (0.1, 0, 1), DOWN))
        feed = CameraTopics(bench.node, "top")
        bench.until(lambda: feed.publish(5.0, picture) or bench.at(5.0))
        assert list(bench.at(5.0)) == ["b"]
        assert math.dist(bench.at(5.0)["b"][:3], (0.14, 0.02, 0.02)) < 0.002
        color[:], depth[:] = 120, 1
        bench.until(lambda: feed.publish(6.0, picture) or bench.at(6.0) == {})
        assert bench.frames[-1].empty == [pytest.approx((0.14, 0.02, 0.02), abs=0.002)]


def test_a_hidden_block_is_unseen_until_a_person_says_that_it_has_gone(tmp_path):
    cell = {"cell": str(CONFIG / "cell.yaml"), "blocks": 2}
    specs = [
        graph.NodeSpec("perception", "perception", cell),
        graph.NodeSpec("world_model", "world_model", {"domain": str(CONFIG / "cell.pddl")}),
    ]
    with closing(System(specs, tmp_path)) as system:
        node, worlds, empty = system.node, [], []
        poses = {"a": level(0, 0, 0.06), "b": level(0, 0, 0.02)}
        fingers = [f"{arm}_panda_finger_joint1" for arm in ("left", "right")]
        joints = node.create_publisher(JointState, "joint_states", 10)
        detector = node.create_publisher(msg.Detections, "detections", 10)
        node.create_subscription(msg.WorldState, "world_state", worlds.append, LATCHED)
        node.create_subscription(msg.Detections, "detections", lambda m: empty.extend(m.empty), 50)

        def publish():
            frame = to_detections(time.time(), poses)
            joints.publish(JointState(header=frame.header, name=fingers, position=[0.04, 0.04]))
            detector.publish(frame)

        node.create_timer(0.1, publish)
        system.until(lambda: worlds and "(on a b)" in worlds[-1].facts)
        del poses["a"]
        system.until(lambda: worlds[-1].unseen == ["a"])
        assert "(clear b)" not in worlds[-1].facts
        assert system.update(source="user", gone=["a"]).success
        system.until(lambda: "(clear b)" in worlds[-1].facts and empty)
        assert (worlds[-1].gone, worlds[-1].unseen) == (["a"], [])
        assert empty[0].z == pytest.approx(0.06)


@needs_mujoco
def test_the_tower_is_built_from_images_over_ros(tmp_path, monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", os.environ.get("MUJOCO_GL", "osmesa"))
    trial = [sys.executable, "-c", "import mujoco; mujoco.GLContext(8, 8)"]
    if subprocess.run(trial, check=False, capture_output=True).returncode:
        pytest.skip("needs OSMesa, or MUJOCO_GL set to a renderer that works")
    with closing(System(graph.physics_demo("mujoco", 2, 16, 0, camera=True), tmp_path)) as cell:
        cell.restore()
        key = cell.send(simulator_status(cell).goal)
        frames = []
        cell.node.create_subscription(CameraInfo, "front/camera_info", frames.append, 1)
        for _ in range(200):  # rendering may be slow, so the limit is in pictures
            cell.until(lambda: key in cell.results or frames)
            frames.clear()
        assert cell.results[key].code is ResultCode.SUCCEEDED
        cell.until(lambda: simulator_status(cell).tower_stands)
        assert cell.interrupt() == dict.fromkeys(cell.specs, 0)
