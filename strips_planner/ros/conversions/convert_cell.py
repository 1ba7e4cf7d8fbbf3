"""Between the cell's values and messages: detections, trajectories and reservations."""

import array
import math
from collections.abc import Iterable, Mapping
from dataclasses import fields

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point as PointMessage
from geometry_msgs.msg import Pose as PoseMessage
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

import strips_planner.msg as msg
from strips_planner.geometry.poses import Pose
from strips_planner.motion.cell import Cell, read_cell
from strips_planner.motion.commands import Trajectory
from strips_planner.motion.reservations import Claim, Grant, Interruption, Release, Request
from strips_planner.perception.poses import Frame, Point
from strips_planner.ros.conversions.convert import from_stamp, to_stamp
from strips_planner.ros.managed import Managed


def cell(node: Managed) -> Cell:
    whole = read_cell(node.path("cell", "The cell file."))
    count = node.parameter("blocks", 0, "Use only so many of the cell's blocks. 0 means all.")
    return whole.with_blocks(count) if count and whole.blocks else whole


def to_detections(
    stamp: float, poses: Mapping[str, Pose], empty: Iterable[Point] = ()
) -> msg.Detections:
    places = [PointMessage(x=float(x), y=float(y), z=float(z)) for x, y, z in empty]
    message = msg.Detections(ids=list(poses), empty=places)
    message.header.stamp = to_stamp(stamp)
    for x, y, z, *turn in poses.values():
        pose = PoseMessage()
        pose.position.x, pose.position.y, pose.position.z = float(x), float(y), float(z)
        pose.orientation.w, pose.orientation.x, pose.orientation.y, pose.orientation.z = map(
            float, turn
        )
        message.poses.append(pose)
    return message


def from_detections(message: msg.Detections) -> Frame:
    """The frame of a message. A pose that is not finite counts as not seen."""
    poses = {}
    for name, pose in zip(message.ids, message.poses, strict=False):
        at, turn = pose.position, pose.orientation
        size = math.hypot(turn.w, turn.x, turn.y, turn.z)
        if math.isfinite(at.x + at.y + at.z + size):
            unit = (
                (turn.w / size, turn.x / size, turn.y / size, turn.z / size)
                if size
                else (1, 0, 0, 0)
            )
            poses[name.lower()] = at.x, at.y, at.z, *unit
    empty = [(place.x, place.y, place.z) for place in message.empty]
    return Frame(from_stamp(message.header.stamp), poses, empty)


def from_joint_state(message: JointState) -> tuple[float, dict[str, float]]:
    pairs = zip(message.name, message.position, strict=False)
    return from_stamp(message.header.stamp), {n: q for n, q in pairs if math.isfinite(q)}


def to_trajectory(trajectory: Trajectory, joints: list[str]) -> JointTrajectory:
    message = JointTrajectory(joint_names=joints)
    message.header.stamp = to_stamp(trajectory.start)
    rows = trajectory.times.tolist(), trajectory.positions.tolist(), trajectory.velocities.tolist()
    for time, positions, velocities in zip(*rows, strict=True):
        stamp = to_stamp(time)
        point = JointTrajectoryPoint(time_from_start=Duration(sec=stamp.sec, nanosec=stamp.nanosec))
        point.positions.extend(positions)
        point.velocities.extend(velocities)
        message.points.append(point)
    return message


def from_trajectory(arm: str, message: JointTrajectory) -> Trajectory:
    return Trajectory(
        arm,
        from_stamp(message.header.stamp),
        np.array([from_stamp(point.time_from_start) for point in message.points]),
        np.array([point.positions for point in message.points]),
        np.array([point.velocities for point in message.points]),
    )


def to_claim(claim: Claim) -> msg.SpaceClaim:
    if isinstance(claim, Interruption):
        return msg.SpaceClaim(arm=claim.arm, interruption=True, reason=claim.reason)
    if isinstance(claim, Release):
        return msg.SpaceClaim(**vars(claim))
    spheres, times = (array.array("f", each.tobytes()) for each in (claim.spheres, claim.times))
    waypoint, pose = claim.handover or (0, ())
    message = msg.SpaceClaim(arm=claim.arm, ticket=claim.ticket, times=times, spheres=spheres)
    message.call, message.work, message.handover_waypoint = claim.call, claim.work, waypoint
    message.intent, message.handover = (
        array.array("d", each) for each in (claim.intent or (), pose)
    )
    return message


def from_claim(claim: msg.SpaceClaim) -> Claim:
    if claim.interruption:
        return Interruption(claim.arm, claim.reason)
    if not claim.times:
        return Release(**{field.name: getattr(claim, field.name) for field in fields(Release)})
    times = np.array(claim.times, np.float32)
    spheres = np.array(claim.spheres, np.float32).reshape(len(times), -1, 4)
    handover = (claim.handover_waypoint, tuple(claim.handover)) if claim.handover else None
    about = claim.work, tuple(claim.call), tuple(claim.intent) or None, handover
    return Request(claim.arm, claim.ticket, spheres, times, *about)


def from_grant(grant: msg.SpaceGrant) -> Grant:
    return Grant(**{field.name: getattr(grant, field.name) for field in fields(Grant)})
