"""One arm's geometry: where its tool is, how to put it somewhere, and what it would hit."""

import itertools
import math
from collections.abc import Mapping

import mink
import mujoco
import numpy as np

from strips_planner.model.pose import Pose, yaw_quaternion
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Array
from strips_planner.motion.urdf import attach_arm, follow_mimics, read_limits

CLEARANCE = 0.006
"""The least distance from an arm, or the block that it holds, to any other block."""

_SLICE = 0.05  # a link is covered by one sphere for each such length
_NUDGE = 0.1  # radians between two checks: more takes less time, but the links swing in arcs
_NOWHERE = (0.0, 0.0, 100.0, 0.0)


class Kinematics:
    """An arm's kinematics and collisions, over its joints' positions, with the gripper open."""

    def __init__(self, cell: Cell, arm: str) -> None:
        robot = cell.robot(arm)
        limits = read_limits(robot)
        self.speeds = robot.speed * np.array([limits[joint].velocity for joint in robot.joints])
        self._model = model = _build(cell, arm)
        self._joints = np.array([model.joint(name).qposadr[0] for name in cell.joints(arm)])
        self._tool = model.body(f"{arm}_{robot.tool}").id
        self._load = model.geom("load").id
        self._blocks = list(cell.blocks)
        self._data = mujoco.MjData(model)
        self._data.qpos[model.joint(cell.gripper_joint(arm)).qposadr] = robot.gripper.open
        follow_mimics(model, self._data)
        self._data.qpos[self._joints] = robot.home
        self._solver = mink.Configuration(model, self._data.qpos)
        self._reach = mink.FrameTask(model.body(self._tool).name, "body", 1.0, 0.5)
        costs = np.full(model.nv, 0.01)
        costs[self._joints[[0, -1]]] = 0.04, 0
        self._posture = mink.PostureTask(model, costs)
        self._home = self._data.qpos.copy()
        self._limits = [mink.ConfigurationLimit(model, min_distance_from_limits=0.01)]
        self._bodies, self._centers, self._radii = _cover(model)
        self._axes = np.array([model.joint(name).id for name in cell.joints(arm)])
        self._slides = model.jnt_type[self._axes] == mujoco.mjtJoint.mjJNT_SLIDE
        links = model.jnt_bodyid[self._axes]
        self._carried = np.array([np.isin(links, _chain(model, body)) for body in self._bodies])

    def pose(self, configuration: Array) -> Pose:
        self._place(configuration)
        (x, y, z), rotation = self._data.xpos[self._tool], self._data.xmat[self._tool]
        return x, y, z, math.atan2(rotation[3], rotation[0])

    def solve(self, pose: Array, near: Array, tolerance: float, turn: float) -> Array | None:
        """A configuration within the joint limits that points the tool straight down at `pose`.

        An arm with a joint to spare keeps close to its home posture, turned by `turn` on its base.
        """
        posture = self._home.copy()
        posture[self._joints[0]] += turn
        self._posture.set_target(posture)
        down = [0.0, math.cos(pose[3] / 2), math.sin(pose[3] / 2), 0.0]
        self._reach.set_target(mink.SE3(np.array([*down, *pose[:3]])))
        self._data.qpos[self._joints] = near
        self._solver.update(self._data.qpos)
        for attempt in range(12):
            tasks = [self._reach] if attempt else [self._reach, self._posture]
            try:
                step = mink.solve_ik(self._solver, tasks, 1.0, "daqp", 1e-4, limits=self._limits)
            except mink.NoSolutionFound:
                return None
            self._solver.integrate_inplace(step, 1.0)
            error = self._reach.compute_error(self._solver)
            if math.hypot(*error[:3], *error[3:] / 4) < tolerance:
                return np.array(self._solver.q[self._joints])
        return None

    def obstacle(self, path: Array, blocks: Mapping[str, Pose], loaded: bool) -> str | None:
        """What the arm comes too near along a path: a block, the table or itself.

        It is checked so often that no link can cross the clearance between two checks.
        """
        model, data = self._model, self._data
        poses = [blocks.get(name, _NOWHERE) for name in self._blocks]
        data.mocap_pos[:] = [pose[:3] for pose in poses]
        data.mocap_quat[:] = [yaw_quaternion(pose[3]) for pose in poses]
        model.geom_contype[self._load] = 2 * loaded
        for configuration in self.subdivide(path, _NUDGE, 2 * CLEARANCE):
            self._place(configuration)
            mujoco.mj_collision(model, data)
            if data.ncon:
                names = [model.geom(geom).name for geom in data.contact.geom[0]]
                return next((n for n in names if n in blocks or n == "the table"), "itself")
        return None

    def spheres(self, path: Array, tolerance: float = 0.0) -> Array:
        """For each configuration, spheres (x, y, z, radius) that cover the arm and a held block.

        They still do with every joint off by `tolerance`: a joint moves a sphere by no more than
        that angle times the sphere's distance from its axis.
        """
        model, data = self._model, self._data
        origins = np.empty((len(path), model.nbody, 3))
        rotations = np.empty((len(path), model.nbody, 9))
        anchors, axes = np.empty((2, len(path), model.njnt, 3))
        for index, configuration in enumerate(path):
            self._place(configuration)
            origins[index], rotations[index] = data.xpos, data.xmat
            anchors[index], axes[index] = data.xanchor, data.xaxis
        turns = rotations[:, self._bodies].reshape(len(path), -1, 3, 3)
        centers = origins[:, self._bodies] + np.einsum("nkij,kj->nki", turns, self._centers)
        radii = np.broadcast_to(self._radii, centers.shape[:2])
        if tolerance:
            offsets = centers[:, :, None] - anchors[:, None, self._axes]
            levers = np.linalg.norm(np.cross(offsets, axes[:, None, self._axes]), axis=3)
            levers[..., self._slides] = 1
            radii = radii + tolerance * (levers * self._carried).sum(axis=2)
        return np.dstack([centers, radii])

    def subdivide(self, path: Array, angle: float, distance: float) -> Array:
        """The same path, in steps that turn no joint by over `angle` and move no link by over
        about `distance`."""
        if len(path) > 1:
            path = _split(path, np.abs(np.diff(path, axis=0)).max(axis=1) / angle)
            moves = np.linalg.norm(np.diff(self.spheres(path)[..., :3], axis=0), axis=2)
            path = _split(path, moves.max(axis=1) / distance)
        return path

    def _place(self, configuration: Array) -> None:
        self._data.qpos[self._joints] = configuration
        mujoco.mj_kinematics(self._model, self._data)


def _build(cell: Cell, arm: str) -> mujoco.MjModel:
    """The arm, a block in its hand, the table, and a movable stand-in for each block."""
    spec, half, box = mujoco.MjSpec(), cell.block_size / 2, mujoco.mjtGeom.mjGEOM_BOX
    attach_arm(spec, cell, arm)
    spec.worldbody.add_geom(name="the table", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    # The load is flattened, so that it may be set down on a block.
    spec.body(f"{arm}_{cell.robot(arm).tool}").add_geom(
        name="load", type=box, size=[half, half, half / 4], contype=2, conaffinity=0, mass=0
    )
    for name in cell.blocks:
        body = spec.worldbody.add_body(mocap=True)
        body.add_geom(name=name, type=box, size=[half + CLEARANCE] * 3, contype=0, conaffinity=3)
    return spec.compile()


def _split(path: Array, pieces: Array) -> Array:
    """Cut each segment into at least so many equal pieces."""
    counts = np.maximum(np.ceil(pieces), 1).astype(int)
    segments = np.repeat(np.arange(len(counts)), counts)
    shares = np.concatenate([np.arange(count) / count for count in counts])[:, None]
    return np.vstack([path[segments] + shares * np.diff(path, axis=0)[segments], path[-1:]])


def _chain(model: mujoco.MjModel, body: int) -> list[int]:
    """A body, and those between it and the world."""
    return [body, *_chain(model, model.body_parentid[body])] if body else []


def _cover(model: mujoco.MjModel) -> tuple[list[int], Array, Array]:
    """Spheres that cover the arm's links: their bodies, their centres in them, and their radii."""
    spheres = []
    for body in range(1, model.nbody):
        geoms = np.flatnonzero(model.geom_bodyid == body).tolist()
        if not geoms or model.body_mocapid[body] >= 0:
            continue
        points = np.vstack([_surface(model, geom) for geom in geoms])
        along = points @ np.linalg.eigh(np.cov(points.T))[1][:, -1]
        cuts = np.linspace(along.min(), along.max(), math.ceil(np.ptp(along) / _SLICE) + 1)
        for low, high in itertools.pairwise(cuts):
            part = points[(along >= low - 0.005) & (along <= high + 0.005)]
            center = (part.min(axis=0) + part.max(axis=0)) / 2
            spheres.append((body, center, np.linalg.norm(part - center, axis=1).max()))
    bodies, centers, radii = zip(*spheres, strict=True)
    return list(bodies), np.array(centers), np.array(radii)


def _surface(model: mujoco.MjModel, geom: int) -> Array:
    """Points all over a mesh, or over the bounding box of another shape, in its body's frame."""
    if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
        weights = np.array([(i, j, 6 - i - j) for i in range(7) for j in range(7 - i)]) / 6
        points = (weights @ model.mesh_vert[mesh.vertadr[0] + faces]).reshape(-1, 3)
    else:
        center, half = model.geom_aabb[geom].reshape(2, 3)
        sides = [np.linspace(-h, h, 2 + int(4 * h / _SLICE)) for h in half]
        points = center + np.array(list(itertools.product(*sides)))
    rotation = np.empty(9)
    mujoco.mju_quat2Mat(rotation, model.geom_quat[geom])
    return np.asarray(model.geom_pos[geom] + points @ rotation.reshape(3, 3).T)
